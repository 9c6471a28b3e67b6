"""Makes every rule bind its own variables, for targets that only list whole relations.

A predicate that needs values from its caller is copied for each call. The copy reads them from an `asked` predicate,
which holds the solutions of the caller's earlier conditions.
"""

from __future__ import annotations

from dataclasses import replace

from kbl.analysis.core import (
    READING,
    Absent,
    CoreRule,
    Goal,
    Match,
    Reduce,
    helper_pred,
    pick,
    positions_bound,
    variables_in,
)
from kbl.analysis.graph import Components, callees, upstream
from kbl.analysis.modes import Call, Modes, run_greedily
from kbl.export.flat import is_from_library
from kbl.export.goals import in_order
from kbl.export.program import FlatProgram
from kbl.logic.formulas import Pred
from kbl.logic.terms import Var

Copies = dict[Call, tuple[Pred, Pred]]
"""For each call that is being copied, the copy and its `asked` predicate."""


def self_supplied(program: FlatProgram) -> FlatProgram:
    """Raises for a predicate that needs a value which no rule supplies."""
    supplier = _Supplier(program)
    modes = supplier.modes
    listed = [pred for pred in program.wanted if modes.enumerable(pred)]
    used = upstream(program, listed)
    for pred in program.wanted:
        if pred not in used:
            modes.require(pred, ())
    reports = [pred for pred in program.reports if modes.enumerable(pred)]
    for pred in upstream(program, [*listed, *reports]):
        if pred in program.derived and modes.enumerable(pred):
            supplier.derived[pred] = [supplier.supplying(rule, pred, {}) for rule in program.rules(pred)]
    return FlatProgram(listed, reports, supplier.derived)


class _Supplier:
    def __init__(self, program: FlatProgram) -> None:
        self._program, self._components = program, Components(program)
        self.modes = Modes(program)
        self.derived: dict[Pred, list[CoreRule]] = {}

    def supplying(self, rule: CoreRule, original: Pred, copies: Copies) -> CoreRule:
        if all(map(self.modes.enumerable, callees([rule]))):
            return rule
        body: list[Goal] = []
        for goal in in_order(rule.body, self.modes):
            if isinstance(goal, READING) and not self.modes.enumerable(goal.pred):
                goal = replace(goal, pred=self._copy(goal, body, replace(rule, head=original), copies))
            body.append(goal)
        return replace(rule, body=tuple(body))

    def _copy(self, goal: Match | Absent | Reduce, before: list[Goal], caller: CoreRule, copies: Copies) -> Pred:
        pred, given = goal.pred, positions_bound(goal.args, {var for other in before for var in other.variables})
        for position in reversed(given):
            if self.modes.can_call(pred, fewer := tuple(i for i in given if i != position)):
                given = fewer
        if (pred, given) not in copies:
            serial = helper_pred("", 0).name
            copy, asked = pred.as_role(serial), pred.as_role(f"asked{serial}", len(given))
            copies = {**copies, (pred, given): (copy, asked)}
            self.derived[asked], self.derived[copy] = [], []
            for rule in self._program.rules(pred):
                source = caller.source if is_from_library(rule.source) or not rule.source else rule.source
                guarded = CoreRule(copy, rule.args, (Match(asked, pick(rule.args, given)), *rule.body), source)
                self.derived[copy].append(self.supplying(guarded, pred, copies))
        copy, asked = copies[pred, given]
        args = pick(goal.args, given)
        self.derived[asked].append(
            CoreRule(asked, args, self._binding(variables_in(args), before, caller), caller.source)
        )
        return copy

    def _binding(self, needed: frozenset[Var], goals: list[Goal], caller: CoreRule) -> tuple[Goal, ...]:
        """The goals, without recursive calls where possible: those would put the copy on its caller's cycle."""
        component = self._components[caller.head]
        kept = [goal for goal in goals if not (isinstance(goal, READING) and goal.pred in component.preds)]
        bound: set[Var] = set()
        stuck = run_greedily(kept, bound, self.modes.ready)
        return tuple(goal for goal in kept if goal not in stuck) if needed <= bound else tuple(goals)
