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


class StagePlans:
    """`initial` plans run once; the others run whenever a predicate of the stage gains rows."""

    def __init__(self, stage: Stage, relations: Relations) -> None:
        self._own = own = frozenset(stage.preds)
        self._readers: dict[Pred, list[tuple[CoreRule, Match]]] = {pred: [] for pred in own}
        self._triggered: dict[Pred, list[Planned]] = {}
        self.initial: list[Planned] = []
        for rule in stage.rules:
            matches = [goal for goal in rule.body if type(goal) is Match]
            if not all(goal.pred in own or len(relations[goal.pred]) for goal in matches):
                continue
            recursive = [goal for goal in matches if goal.pred in own]
            for goal in recursive:
                self._readers[goal.pred].append((rule, goal))
            if not recursive:
                self.initial.append(Planned(plan(rule, relations, own)))
        self.cost = sum(planned.plan.cost for planned in self.initial)

    def triggered_by(self, pred: Pred, relations: Relations) -> list[Planned]:
        if pred not in self._triggered:
            self._triggered[pred] = [Planned(plan(r, relations, self._own, goal)) for r, goal in self._readers[pred]]
        return self._triggered[pred]


def plans_for(stage: Stage, relations: Relations) -> StagePlans:
    # Sizes within a factor of four share their plans. Empty is a class of its own, as rules that read it are left out.
    sizes = tuple([(len(relations[pred]).bit_length() + 1) // 2 for pred in stage.inputs])
    plans = stage.compiled.get(sizes)
    if plans is None:
        if len(stage.compiled) > 64:
            stage.compiled.clear()
        plans = stage.compiled[sizes] = StagePlans(stage, relations)
    return plans
