"""The relations that rules may use, as the engine derives them."""

from __future__ import annotations

import itertools
from collections.abc import Collection, Sequence
from typing import Any

from kbl.analysis.core import Positions, placeholders
from kbl.analysis.library import library_rules
from kbl.engine.columns.relation import ColumnSet, as_columns
from kbl.engine.goals import prepare
from kbl.learn.common.options import names_pred
from kbl.learn.relational.examples import NEGATIVE, POSITIVE, Examples
from kbl.logic.errors import KblError, LearningError
from kbl.logic.formulas import Atom, Pred
from kbl.logic.terms import Compound, Row, Value, is_number
from kbl.logic.values import sort_key
from kbl.store.state import State

_CALLS = 40_000
"""Of one predicate that needs inputs."""
_ROUNDS = 200


class Background:
    """Only rows that are certain count. A predicate that needs inputs is called on the values that can reach it."""

    def __init__(self, state: State, examples: Examples, allowed: Sequence[str] | None) -> None:
        self.state, self.book = state, state.model.book
        self.relations: dict[Pred, ColumnSet] = {}
        self.undecided: set[Pred] = set(state.vocabulary.open)
        """Those for which a missing row may be unknown, and not false."""
        self.left_out: dict[Pred, str] = {}
        """Each with the reason."""
        preds = _usable(state, examples.target, allowed)
        self._calls = {pred: _call_of(state, pred) for pred in preds}
        self.computed = [pred for pred in preds if not self.can_call(pred, ())]
        for pred in preds:
            if pred not in self.computed:
                self._keep(pred, self._solve(pred, (), [()]))
        if self.computed:
            self._compute({value for row in itertools.chain(examples.rows, *self.relations.values()) for value in row})

    def can_call(self, pred: Pred, bound: Positions) -> bool:
        with self.state.program.lock:
            return self.state.program.modes.can_call(self._calls[pred], bound)

    def _keep(self, pred: Pred, rows: Collection[Row]) -> None:
        if len(rows) and pred not in self.left_out:
            self.relations[pred] = as_columns(rows, pred.arity, self.book)

    def _solve(self, pred: Pred, bound: Positions, seeds: Collection[Row]) -> Collection[Row]:
        try:
            outcome = self.state.outcomes.view(self._calls[pred]).solve(self._calls[pred], bound, seeds)
        except KblError as error:
            self.left_out[pred] = error.diagnostics[0].message
            return ()
        # Calls on values of the wrong kind are undecided too, but no rule will make those.
        if outcome.undecided and not bound:
            self.undecided.add(pred)
        return outcome.certain

    def _compute(self, values: set[Value]) -> None:
        """Results are fed back if they are parts of a known value, or numbers within the known range."""
        parts = _with_parts(values)
        numbers = [0, *filter(is_number, parts)]
        low, high = min(numbers), max(numbers)
        inputs = {pred: self._fewest_inputs(pred) for pred in self.computed}
        rows: dict[Pred, set[Row]] = {pred: set() for pred in self.computed}
        known: list[Value] = []
        new = parts | {0}
        for _ in range(_ROUNDS):
            fresh = sorted(new, key=sort_key)[: _CALLS - len(known)]
            known += fresh
            found: set[Value] = set()
            for pred in (pred for pred in self.computed if len(inputs[pred]) == 1 and pred not in self.left_out):
                results = self._solve(pred, inputs[pred], [(value,) for value in fresh])
                rows[pred].update(results)
                found.update(value for row in results for value in row if type(value) is int and low <= value <= high)
            if not (new := found.difference(known)) or len(known) == _CALLS:
                break
        for pred, bound in inputs.items():
            if len(bound) > 1:
                first = sorted(known, key=sort_key)[: int(_CALLS ** (1 / len(bound)))]
                rows[pred].update(self._solve(pred, bound, list(itertools.product(first, repeat=len(bound)))))
            self._keep(pred, rows[pred])

    def _fewest_inputs(self, pred: Pred) -> Positions:
        everywhere = range(pred.arity)
        choices = (bound for count in everywhere for bound in itertools.combinations(everywhere, count))
        return next((bound for bound in choices if self.can_call(pred, bound)), tuple(everywhere))


def _call_of(state: State, pred: Pred) -> Pred:
    """What the engine solves for a query of the predicate: another one, for a Python or a library predicate."""
    args = placeholders(pred.arity)
    return prepare(state.program, Atom.of(pred, args), [var.name for var in args]).pred


def _with_parts(values: set[Value]) -> set[Value]:
    found, waiting = set(values), list(values)
    for value in waiting:
        if type(value) is Compound:
            parts: set[Any] = set(value.args).difference(found)
            found |= parts
            waiting += parts
    return found


def _usable(state: State, target: Pred, allowed: Sequence[str] | None) -> list[Pred]:
    """The user's own predicates, or the allowed ones, without those that depend on the target."""
    own = {*state.facts, *(head.pred for rule in state.rules for head in rule.heads), *state.vocabulary.tests}
    own -= {Pred(table.name, 1) for table in state.vocabulary.columns.get(target, ())}  # rules fit any such table
    if allowed is not None:
        own |= library_rules().keys()
        for name in allowed:
            if not any(names_pred(name, pred) for pred in [*own, target]):
                raise LearningError.of("no-predicate", f"the allowed predicate {name} has no fact and no rule")
        own = {pred for pred in own if any(names_pred(name, pred) for name in allowed)}
    labels = {target, POSITIVE, NEGATIVE}
    return sorted(p for p in own if p.arity and not p.role and labels.isdisjoint(state.program.reach(p).preds))
