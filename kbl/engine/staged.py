"""A stage's plans, kept for as long as its inputs stay about the same size."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from math import prod
from typing import Any

from kbl.analysis.core import CoreRule, Match
from kbl.analysis.stages import Stage
from kbl.engine.budget import Budget
from kbl.engine.planner import Plan, plan
from kbl.engine.rows.codegen import Relations, Step
from kbl.engine.rows.shapes import shape_of
from kbl.logic.formulas import Pred

_TRIFLE = 10_000
"""With no more combinations of rows than this, no order of goals is slow."""


def _size_class(size: int) -> int:
    """Sizes within a factor of four share their plans. Empty is a class of its own."""
    return (size.bit_length() + 1) // 2


class Planned:
    __slots__ = ("_fillers", "_shape", "plan")

    def __init__(self, rule: CoreRule, make: Callable[[], Plan], sizes: Sequence[int] | None = None) -> None:
        """`sizes` are those of the relations that the rule matches, if none of them grows."""
        self._shape, self._fillers = shape_of(rule)
        if sizes is None or prod(sizes) > _TRIFLE:
            self.plan = make()
        else:
            plans, key = self._shape.plans, tuple(map(_size_class, sizes))
            shared = plans.get(key) or plans.setdefault(key, make()._replace(rule=self._shape.rule))
            self.plan = Plan(rule, shared.order, False, shared.cost)

    def row_code(self, relations: Any, budget: Budget) -> Step:
        return self._shape.step(self.plan, self._fillers, relations, budget)


class Trigger:
    """A rule, as it runs when the predicate of one of its goals gains rows."""

    def __init__(self, rule: CoreRule, goal: Match, own: frozenset[Pred]) -> None:
        self.rule, self._goal, self._own = rule, goal, own
        self.reads = [other.pred for other in rule.readings if type(other) is Match and other.pred in own]
        self._planned: Planned | None = None

    def planned(self, relations: Relations) -> Planned:
        self._planned = self._planned or Planned(self.rule, partial(plan, self.rule, relations, self._own, self._goal))
        return self._planned


class StagePlans:
    """`initial` plans run once; `triggers` run whenever a predicate of the stage gains rows."""

    def __init__(self, stage: Stage, relations: Relations) -> None:
        own = frozenset(stage.preds)
        self.triggers: dict[Pred, list[Trigger]] = {pred: [] for pred in own}
        self.initial: list[Planned] = []
        for rule in stage.rules:
            matches = [goal for goal in rule.readings if type(goal) is Match]
            sizes = [len(relations[goal.pred]) for goal in matches if goal.pred not in own]
            if not all(sizes):
                continue
            if len(sizes) == len(matches):
                self.initial.append(Planned(rule, partial(plan, rule, relations, own), sizes))
                continue
            for goal in matches:
                if goal.pred in own:
                    self.triggers[goal.pred].append(Trigger(rule, goal, own))
        self.cost = sum(planned.plan.cost for planned in self.initial)


def plans_for(stage: Stage, relations: Relations) -> StagePlans:
    sizes = tuple([_size_class(len(relations[pred])) for pred in stage.inputs])
    plans = stage.compiled.get(sizes)
    if plans is None:
        if len(stage.compiled) > 64:
            stage.compiled.clear()
        plans = stage.compiled[sizes] = StagePlans(stage, relations)
    return plans
