"""Makes every rule bind its own variables, for targets that only list whole relations.

A predicate that needs values from its caller is copied for its calls. The copy reads them from an `asked` predicate,
which holds the solutions of the caller's earlier conditions.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from kbl.analysis.core import (
    READING,
    Absent,
    CoreRule,
    Goal,
    Match,
    Reduce,
    describe,
    pick,
    positions_bound,
    variables_in,
)
from kbl.analysis.graph import Components, callees, upstream
from kbl.analysis.modes import Call, Modes, has_inputs, run_greedily
from kbl.export.flat import is_from_library
from kbl.export.goals import in_order
from kbl.export.program import FlatProgram, merge_twins, trimmed
from kbl.logic.errors import EvaluationError, LimitError
from kbl.logic.formulas import Pred
from kbl.logic.terms import Var

_MOST_COPIES = 1000
Key = tuple[Pred, tuple[int, ...], frozenset[Pred]]
Copies = dict[Call, tuple[Pred, Pred]]
"""For each call that is being copied, the copy and its `asked` predicate."""


def self_supplied(program: FlatProgram, may_have_rows: Callable[[Pred], bool]) -> FlatProgram:
    """Raises for a predicate that needs a value which no rule supplies, even if its rule has nothing to fire on."""
    _require_supply(program)
    supplier = _Supplier(program := trimmed(program, may_have_rows))
    modes = supplier.modes
    listed, reports = (list(filter(modes.enumerable, preds)) for preds in (program.wanted, program.reports))
    for pred in upstream(program, [*listed, *reports]):
        if pred in program.derived and modes.enumerable(pred):
            supplier.derived[pred] = [supplier.supplying(rule, pred, {}) for rule in program.rules(pred)]
    supplied = FlatProgram(listed, reports, supplier.derived)
    merge_twins(supplied)
    return supplied


def _require_supply(program: FlatProgram) -> None:
    modes = Modes(program)
    used = upstream(program, filter(modes.enumerable, program.wanted))
    for pred in program.wanted:
        if pred not in used:
            try:
                modes.require(pred, ())
            except EvaluationError as error:
                hint = "mention it in a condition that is not negated, or export to Prolog, where callers can give it"
                raise EvaluationError(replace(error.diagnostics[0], hint=hint)) from None


class _Supplier:
    def __init__(self, program: FlatProgram) -> None:
        self._program, self._components = program, Components(program)
        self.modes = Modes(program)
        self._shared: dict[Key, tuple[Pred, Pred]] = {}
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
        args = pick(goal.args, given)
        binding = self._binding(variables_in(args), before, caller, self._components[pred].costly)
        # Calls whose values come from the same predicates can share a copy without closing a cycle.
        key = pred, given, frozenset(other.pred for other in binding if isinstance(other, READING))
        copy, asked = copies.get((pred, given)) or self._shared.get(key) or self._new_copy(key, caller, copies)
        self.derived[asked].append(CoreRule(asked, args, binding, caller.source))
        return copy

    def _new_copy(self, key: Key, caller: CoreRule, copies: Copies) -> tuple[Pred, Pred]:
        pred, given, _ = key
        if len(self._shared) >= _MOST_COPIES:
            message = f"exporting {describe(caller.source)} takes more than {_MOST_COPIES:,} copies of other rules"
            hint = "let each rule bind its own variables"
            raise LimitError.of("export-too-large", message, caller.source.place if caller.source else None, hint)
        serial = str(len(self._shared))
        copy, asked = self._shared[key] = pred.as_role(serial), pred.as_role(f"asked{serial}", len(given))
        self.derived[asked], self.derived[copy] = [], []
        for rule in self._program.rules(pred):
            source = caller.source if is_from_library(rule.source) or not rule.source else rule.source
            guarded = CoreRule(copy, rule.args, (Match(asked, pick(rule.args, given)), *rule.body), source)
            self.derived[copy].append(self.supplying(guarded, pred, {**copies, (pred, given): (copy, asked)}))
        return copy, asked

    def _binding(self, needed: frozenset[Var], goals: list[Goal], caller: CoreRule, costly: bool) -> tuple[Goal, ...]:
        """Enough of the goals to bind `needed`. A costly callee keeps its guards, since they may end a recursion.

        Recursive calls go first: they would put the copy on its caller's cycle.
        """
        cycle = self._components[caller.head].preds
        recursive = [goal for goal in goals if isinstance(goal, READING) and goal.pred in cycle]
        for spare in [*recursive, *([] if costly else reversed(goals))]:
            fewer, bound = [goal for goal in goals if goal is not spare], set[Var]()
            stuck = run_greedily(fewer, bound, has_inputs)
            if needed <= bound:
                goals = [goal for goal in fewer if goal not in stuck]
        return tuple(goals)
