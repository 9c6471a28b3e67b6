"""Evaluates many rules on a few facts, as in one case of an expert system, where the work is less than any overhead."""

from __future__ import annotations

from collections.abc import Callable, Collection
from contextlib import suppress
from functools import cached_property
from typing import Any

from kbl.analysis.core import Apply, CoreRule, copy_rule, stated, storage_key
from kbl.engine.planner import plan
from kbl.engine.relations import EMPTY, Relation
from kbl.engine.rows.codegen import MAX_LOOPS, Relations, compile_sequence
from kbl.engine.schedule import Schedule
from kbl.logic.builtins import FAULTS
from kbl.logic.formulas import Pred
from kbl.logic.terms import Row

_RUNS_BEFORE_FUSING, _MAX_SEQUENCES = 2, 16


def may_blow_up(rule: CoreRule) -> bool:
    """False for a rule that only joins around one variable: on a few facts it has few solutions."""
    joined = [goal.variables for goal in rule.readings if goal.variables]
    loops = sum(not isinstance(goal, Apply) or goal.builtin.kind == "generator" for goal in rule.body)
    return rule.head.arity > 3 or loops >= MAX_LOOPS or (bool(joined) and not frozenset.intersection(*joined))


class Fused:
    """Once a predicate without recursion has been wanted a few times, all its stages become one function."""

    def __init__(self, make_schedule: Callable[[], Schedule]) -> None:
        self._make_schedule = make_schedule
        self._runs = 0
        self._sequences: dict[frozenset[Pred], Callable[[Any], tuple[Collection[Row], ...]]] = {}

    @cached_property
    def schedule(self) -> Schedule:
        return self._make_schedule()

    @cached_property
    def positions(self) -> dict[Pred, int]:
        return {stage.preds[0]: position for position, stage in enumerate(self.schedule.stages)}

    def run(self, facts: Relations) -> tuple[Collection[Row], ...] | None:
        """The rows of each predicate, at its position. None leaves the work to the stages, which can place a fault."""
        self._runs += 1
        if self._runs <= _RUNS_BEFORE_FUSING:
            return None
        with_facts = self.schedule.whole.intersection(facts)
        if with_facts not in self._sequences:
            if len(self._sequences) == _MAX_SEQUENCES:
                return None
            self._sequences[with_facts] = self._compile(facts, with_facts)
        with suppress(*FAULTS):
            return self._sequences[with_facts](facts)
        return None

    def _compile(self, facts: Relations, with_facts: frozenset[Pred]) -> Callable[[Any], tuple[Collection[Row], ...]]:
        # Most derived predicates of a case are empty, so plans that start from them are over soonest.
        sizes: dict[Pred, Relation] = {pred: facts.get(storage_key(pred), EMPTY) for pred in self.schedule.inputs}
        sizes |= dict.fromkeys(self.positions, EMPTY)
        stages = []
        for stage in self.schedule.stages:
            (pred,) = stage.preds
            needless = None if pred in with_facts else copy_rule(pred, stated(pred))
            stages.append((pred, [plan(rule, sizes, ()) for rule in stage.rules if rule != needless]))
        return compile_sequence(stages)
