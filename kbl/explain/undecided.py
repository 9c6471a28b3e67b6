"""Why a row is undecided: the missing facts, faults and contradictions that its possible derivations pass through."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from kbl.analysis.core import Apply, CoreRule, Goal, Positions, Reduce, copy_rule, helper_pred, pick
from kbl.engine.budget import Budget
from kbl.engine.outcomes import Outcomes
from kbl.explain.faults import fault_error
from kbl.explain.steps import depth_first
from kbl.logic.builtins import FAULTS
from kbl.logic.errors import EvaluationError
from kbl.logic.formulas import Atom, Pred
from kbl.logic.printing import show
from kbl.logic.terms import ANY, Row, Var
from kbl.logic.values import row_key, sorted_rows

_COMPARED_ATTEMPTS = 256


class Attempt(NamedTuple):
    """An instance of a rule that is not ruled out, with those of its conditions that may be undecided."""

    rule: CoreRule
    binding: dict[Var, Any]
    conditions: list[tuple[Goal, Pending]]

    def needs(self) -> set[object]:
        """Its undecided conditions, in a form that is equal across attempts only where the conditions are."""
        needs: set[object] = {(type(goal), pending) for goal, pending in self.conditions if pending.is_open}
        if soft := {var for var, value in self.binding.items() if value is ANY}:
            known = {var: value for var, value in self.binding.items() if var not in soft}
            unsettled = (goal for goal in self.rule.body if not soft.isdisjoint(goal.variables))
            needs.update((goal, tuple(known.get(term) for term in goal.terms)) for goal in unsettled)
        return needs


@dataclass(eq=False)
class Pending:
    """An atom, perhaps with ANY in it. If it turns out to be decided after all, it has nothing below it."""

    pred: Pred
    row: Row
    attempts: list[Attempt] = field(default_factory=list)
    instances: list[Pending] = field(default_factory=list)
    """For an atom with ANY in it, the ground atoms that its rules may give."""
    denial: Pending | None = None
    missing: list[Atom] = field(default_factory=list)
    faults: list[EvaluationError] = field(default_factory=list)
    contradictory: list[Row] = field(default_factory=list)

    @property
    def is_open(self) -> bool:
        return bool(self.attempts or self.instances or self.missing or self.contradictory)

    @cached_property
    def live_attempts(self) -> list[Attempt]:
        """Without those that need more than another does: in `(a ∨ b) ∧ c`, once a holds, b no longer matters."""
        if not 1 < len(self.attempts) <= _COMPARED_ATTEMPTS or ANY in self.row:
            return self.attempts
        needs = [attempt.needs() for attempt in self.attempts]
        return [
            a for a, own in zip(self.attempts, needs, strict=True) if not any(len(n) > 0 and n < own for n in needs)
        ]

    def below(self, live_only: bool = True) -> list[Pending]:
        attempts = self.live_attempts if live_only and len(self.attempts) > 1 else self.attempts
        found = [pending for attempt in attempts for _, pending in attempt.conditions] + self.instances
        return [*found, self.denial] if self.denial else found


def reachable(roots: Iterable[Pending], live_only: bool = True) -> list[Pending]:
    """Depth first, in the order of the rules' conditions."""
    return list(depth_first(roots, lambda pending: pending.below(live_only)))


def missing_below(roots: Sequence[Pending]) -> list[list[str]]:
    """For each root. The search starts from the side that has fewer atoms, since many may share one long chain."""
    branches: dict[Pending, list[Pending]] = {}
    for pending in depth_first(roots, branches.__getitem__):
        branches[pending] = pending.below()
    gaps = {pending: list(map(show, pending.missing)) for pending in branches if pending.missing}
    if len(roots) <= len(gaps):
        reached = (depth_first([root], branches.__getitem__) for root in roots)
        return [sorted({text for below in own for text in gaps.get(below, ())}) for own in reached]
    above: dict[Pending, list[Pending]] = {pending: [] for pending in branches}
    for pending, own in branches.items():
        for below in own:
            above[below].append(pending)
    found: dict[Pending, set[str]] = {root: set() for root in roots}
    for gap, texts in gaps.items():
        for root in filter(found.__contains__, depth_first([gap], above.__getitem__)):
            found[root].update(texts)
    return [sorted(found[root]) for root in roots]


class Undecided:
    """Explores a level at a time, so that the engine sees whole sets of atoms."""

    def __init__(self, outcomes: Outcomes) -> None:
        self._outcomes, self._program = outcomes, outcomes.model.program
        self._known: dict[tuple[Pred, Row], Pending] = {}
        self._new: dict[tuple[Pred, Positions], list[Pending]] = {}
        self._budget = Budget(outcomes.model.limits)

    def explore(self, pred: Pred, rows: Sequence[Row]) -> list[Pending]:
        def work() -> list[Pending]:
            self._known, self._new = {}, {}
            roots = [self._pending(pred, row) for row in rows]
            while self._new:
                call = next(iter(self._new))
                self._expand(*call, self._new.pop(call))
            return roots

        return self._outcomes.retrying(work)

    def _pending(self, pred: Pred, row: Row) -> Pending:
        pending = self._known.get((pred, row))
        if pending is None:
            pending = self._known[pred, row] = Pending(pred, row)
            bound = tuple([i for i, value in enumerate(row) if value is not ANY])
            self._new.setdefault((pred, bound), []).append(pending)
        return pending

    def _expand(self, pred: Pred, bound: Positions, group: list[Pending]) -> None:
        model = self._outcomes.model
        three_valued = model.variant.three_valued
        if len(bound) == pred.arity:
            certain = model.solve(pred, bound, [pending.row for pending in group])
            group = [pending for pending in group if pending.row not in certain]
        with self._program.lock:
            guess, rules = three_valued.guess(pred), self._program.definitions.rules(pred)
        value_position = self._program.vocabulary.value_positions.get(pred)
        if guess:
            for pending, binding in self._instances(guess, bound, group):
                row = [ANY if i == value_position else binding[arg] for i, arg in enumerate(guess.args)]
                pending.missing.append(Atom.of(pred, tuple(row)))
                if pred.denial in self._program.definitions.written:
                    pending.denial = self._pending(pred.denial, pending.row)
        if clashing := dict(three_valued.doubts.clashing).get(pred):
            for pending, binding in self._instances(copy_rule(pred, clashing), bound, group):
                pending.contradictory.append(tuple(binding.values()))
        asked = {position: {pending.row[position] for pending in group} for position in bound} if len(rules) > 1 else {}
        for rule in rules:
            fits = all(type(rule.args[i]) is Var or rule.args[i] in values for i, values in asked.items())
            if fits and (rule.source or pred.role):
                possible = three_valued.unless_ruled_out(rule) if guess else rule
                for pending, binding in self._instances(possible, bound, group):
                    self._attempt(pending, rule, binding)

    def _instances(
        self, rule: CoreRule, bound: Positions, group: list[Pending]
    ) -> Iterator[tuple[Pending, dict[Var, Any]]]:
        """The possible solutions of the rule's body for each of these heads."""
        program, names = self._program, rule.variables
        with program.lock:
            key = "instances", rule, id(rule.source)
            if key not in program.memo:
                pred = helper_pred("instance", len(rule.args) + len(names))
                program.definitions.add([CoreRule(pred, (*rule.args, *names), rule.body, rule.source)])
                program.memo[key] = pred
            pred = program.memo[key]
            given = bound if program.modes.can_call(pred, bound) else tuple(range(len(rule.args)))
        for i in bound:
            if type(rule.args[i]) is not Var:
                group = [pending for pending in group if pending.row[i] == rule.args[i]]
        self._budget.spend(len(group), rule)
        by_seed = {pick(pending.row, given): pending for pending in group}
        for row in sorted_rows(self._outcomes.possible_rows(pred, given, by_seed.keys()) if by_seed else ()):
            yield by_seed[pick(row, given)], dict(zip(names, row[len(rule.args) :], strict=True))

    def _attempt(self, pending: Pending, rule: CoreRule, binding: dict[Var, Any]) -> None:
        model = self._outcomes.model
        three_valued = model.variant.three_valued
        head: tuple[Any, ...] = tuple(map(binding.get, rule.args, rule.args))
        if head != pending.row and ANY not in head:  # an instance of a pattern, which may be certain by another rule
            pending.instances.append(self._pending(rule.head, head))
            return
        conditions = []
        for goal in rule.body:
            args: tuple[Any, ...] = tuple([ANY if arg is None else binding.get(arg, arg) for arg in goal.args])
            if isinstance(goal, Apply | Reduce) and ANY not in args and three_valued.is_faulty(rule):
                pending.faults += self._fault(goal, args, rule, binding)
            with self._program.lock:
                if hasattr(goal, "pred") and goal.pred in three_valued.uncertain:
                    conditions.append((goal, self._pending(goal.pred, args + (ANY,) * (goal.pred.arity - len(args)))))
        pending.attempts.append(Attempt(rule, binding, conditions))

    def _fault(self, goal: Apply | Reduce, args: Row, rule: CoreRule, binding: dict[Var, Any]) -> list[EvaluationError]:
        arguments: tuple[Any, ...] = args
        if isinstance(goal, Reduce):
            outcome = self._outcomes.solve(goal.pred, tuple(range(len(args))), [args])
            arguments = ([] if outcome.undecided else [row[-1] for row in sorted(outcome.certain, key=row_key)],)
        try:
            goal.builtin.run(*arguments)
        except FAULTS as fault:
            return [fault_error(fault, goal, args, rule, binding)]
        return []
