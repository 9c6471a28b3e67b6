"""A stage's plans, kept for as long as its inputs stay about the same size."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from kbl.analysis.core import CoreRule, Match
from kbl.analysis.stages import Stage
from kbl.engine.planner import Plan, plan
from kbl.engine.rows.codegen import Relations, Step, compile_plan
from kbl.logic.formulas import Pred


class Planned:
    __slots__ = ("_row_code", "plan")

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self._row_code: Callable[[Any], Step] | None = None

    def row_code(self, relations: Any) -> Step:
        if self._row_code is None:
            self._row_code = compile_plan(self.plan)
        return self._row_code(relations)


class Trigger:
    """A rule, as it runs when the predicate of one of its goals gains rows."""

    def __init__(self, rule: CoreRule, goal: Match, own: frozenset[Pred]) -> None:
        self.rule, self._goal, self._own = rule, goal, own
        self.reads = [other.pred for other in rule.readings if type(other) is Match and other.pred in own]
        self._planned: Planned | None = None

    def planned(self, relations: Relations) -> Planned:
        self._planned = self._planned or Planned(plan(self.rule, relations, self._own, self._goal))
        return self._planned


class StagePlans:
    """`initial` plans run once; `triggers` run whenever a predicate of the stage gains rows."""

    def __init__(self, stage: Stage, relations: Relations) -> None:
        own = frozenset(stage.preds)
        self.triggers: dict[Pred, list[Trigger]] = {pred: [] for pred in own}
        self.initial: list[Planned] = []
        for rule in stage.rules:
            matches = [goal for goal in rule.readings if type(goal) is Match]
            if not all(goal.pred in own or len(relations[goal.pred]) for goal in matches):
                continue
            recursive = [goal for goal in matches if goal.pred in own]
            for goal in recursive:
                self.triggers[goal.pred].append(Trigger(rule, goal, own))
            if not recursive:
                self.initial.append(Planned(plan(rule, relations, own)))
        self.cost = sum(planned.plan.cost for planned in self.initial)


def plans_for(stage: Stage, relations: Relations) -> StagePlans:
    # Sizes within a factor of four share their plans. Empty is a class of its own, as rules that read it are left out.
    sizes = tuple([(len(relations[pred]).bit_length() + 1) // 2 for pred in stage.inputs])
    plans = stage.compiled.get(sizes)
    if plans is None:
        if len(stage.compiled) > 64:
            stage.compiled.clear()
        plans = stage.compiled[sizes] = StagePlans(stage, relations)
    return plans
