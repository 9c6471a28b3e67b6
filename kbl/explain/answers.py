"""The answers to a query. A query that rests on a fault or a contradiction raises that instead."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from kbl.engine.goals import Goal
from kbl.explain.explanation import Explanation
from kbl.explain.proofs import Prover
from kbl.explain.undecided import Pending, Undecided, reachable
from kbl.logic.errors import ContradictionError
from kbl.logic.formulas import Atom, Pred
from kbl.logic.terms import ANY, COMPOUNDS, Row
from kbl.logic.truth import Truth
from kbl.logic.values import sorted_rows, to_python
from kbl.store.state import State

if TYPE_CHECKING:
    import polars as pl


class UnknownAnswer(NamedTuple):
    answer: dict[str, Any]
    """`kbl.ANY` stands where any value might do."""
    missing: list[str]


class Answers:
    """Iterating gives the `yes` answers in sorted order, each a dict from variable to value."""

    def __init__(self, state: State, goal: Goal, seed: Row) -> None:
        self.state, self.goal, self.seed = state, goal, seed
        self.view = state.outcomes.view(goal.pred)
        self.certain, self._undecided = self.view.solve(goal.pred, goal.bound, [seed])
        if self._undecided:
            doubts = self.view.model.variant.doubts
            if doubts.faulty or doubts.clashing:
                self._raise_obstacle()

    @property
    def truth(self) -> Truth:
        return Truth.YES if len(self.certain) else Truth.UNKNOWN if self._undecided else Truth.NO

    @property
    def variables(self) -> list[str]:
        return list(self.goal.answer)

    def __len__(self) -> int:
        return len(self.certain)

    def __bool__(self) -> bool:
        return bool(self.truth)

    def __iter__(self) -> Iterator[dict[str, Any]]:
        return self._as_dicts(sorted_rows(self.certain))

    def _as_dicts(self, rows: list[Row]) -> Iterator[dict[str, Any]]:
        positions = self.goal.answer.items()
        if len(COMPOUNDS) > 1:
            return ({name: to_python(row[position]) for name, position in positions} for row in rows)
        return ({name: row[position] for name, position in positions} for row in rows)

    @cached_property
    def pending(self) -> list[Pending]:
        """What lies below each undecided row."""
        return Undecided(self.view).explore(self.goal.pred, sorted_rows(self._undecided))

    @cached_property
    def unknown(self) -> list[UnknownAnswer]:
        """An answer that is an instance of another unknown answer, which has `_` in its place, is left out."""
        masks = {tuple(value is ANY for value in row) for row in self._undecided if ANY in row}
        rows = set(self._undecided)

        def is_covered(row: Row) -> bool:
            general = (
                tuple(ANY if hidden else value for value, hidden in zip(row, mask, strict=True)) for mask in masks
            )
            return any(other != row and other in rows for other in general)

        shown = [pending for pending in self.pending if not is_covered(pending.row)]
        missing = (sorted({str(atom) for below in reachable([pending]) for atom in below.missing}) for pending in shown)
        return list(map(UnknownAnswer, self._as_dicts([pending.row for pending in shown]), missing))

    def to_polars(self) -> pl.DataFrame:
        import polars as pl

        answers = list(self)
        return pl.DataFrame({name: [answer[name] for answer in answers] for name in self.variables}, strict=False)

    def _raise_obstacle(self) -> None:
        for pending in reachable(self.pending):
            if pending.contradictory:
                raise contradiction(self.state, pending.pred, pending.contradictory[0])
            if pending.faults:
                raise pending.faults[0]


def contradiction(state: State, pred: Pred, row: Row) -> ContradictionError:
    """For a row that is also denied, or whose cell has another value."""
    outcomes, everywhere = state.outcomes, tuple(range(pred.arity))
    rival = pred.denial, row
    if not outcomes.solve(pred.denial, everywhere, [row]).certain:
        key = tuple(i for i in everywhere if i != state.vocabulary.value_positions[pred])
        values = outcomes.solve(pred, key, [tuple(row[i] for i in key)]).certain
        rival = pred, next(other for other in sorted_rows(values) if other != row)
    prover = Prover(outcomes.model, state.history)
    proofs = Explanation(
        Truth.YES, outcomes.retrying(lambda: prover.prove(pred, [row]) + prover.prove(rival[0], [rival[1]]))
    )
    text = "".join(f"\n    {line}" for line in str(proofs).splitlines())
    message = f"{Atom.of(pred, row)} contradicts {Atom.of(*rival)}:{text}"
    return ContradictionError.of("contradiction", message, hint="retract a fact or correct a rule in one of the proofs")
