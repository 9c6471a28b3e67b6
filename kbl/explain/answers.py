"""The answers to a query. A query that rests on a fault or a contradiction raises that instead."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from kbl.engine.goals import Goal, prepare
from kbl.engine.outcomes import Outcomes
from kbl.logic.errors import ContradictionError, Diagnostic
from kbl.logic.formulas import Formula, variables
from kbl.logic.memory import collector_paused
from kbl.logic.printing import show
from kbl.logic.terms import ANY, Compound, Row, Value, Var, is_number
from kbl.logic.truth import Truth
from kbl.logic.values import sorted_rows, to_python
from kbl.store.arguments import not_unicode
from kbl.store.state import State

if TYPE_CHECKING:
    import polars as pl

    from kbl.explain.undecided import Pending

_MANY = 50_000


class UnknownAnswer(NamedTuple):
    answer: dict[str, Any]
    """`kbl.ANY` stands where any value might do."""
    missing: list[str]


class Answers:
    """Iterating gives the `yes` answers in sorted order, each a dict from variable to value."""

    hints: Sequence[Diagnostic] = ()
    """Signs that the query may not mean what was intended."""

    def __init__(self, state: State, goal: Goal, seed: Row) -> None:
        self.state, self.goal, self.seed = state, goal, seed
        self.view = view = state.outcomes.view(goal.pred)
        self.certain, self.undecided = view.solve(goal.pred, goal.bound, [seed])
        doubts = view.model.variant.doubts
        if doubts.faulty or doubts.clashing:
            self._raise_obstacle(view, self.undecided)
            if side := view.through_closed(goal.pred):
                self._raise_obstacle(side, side.solve(goal.pred, goal.bound, [seed]).undecided)

    @classmethod
    def to(cls, state: State, formula: Formula, binding: Mapping[Var, Value] | None = None) -> Self:
        """The answers to a part of a rule, given the values of some of the rule's variables."""
        values = {var.name: binding[var] for var in variables(formula) if var in binding} if binding else {}
        goal = prepare(state.program, formula, values)
        return cls(state, goal, goal.seed(values))

    @property
    def truth(self) -> Truth:
        return Truth.YES if len(self.certain) else Truth.UNKNOWN if self.undecided else Truth.NO

    @property
    def variables(self) -> list[str]:
        return list(self.goal.answer)

    @property
    def question(self) -> Formula:
        """The query with its parameters filled in."""
        row: list[Any] = [None] * self.goal.pred.arity
        for name, position in self.goal.answer.items():
            row[position] = Var(name)
        for position, value in zip(self.goal.bound, self.seed, strict=True):
            row[position] = value
        return self.goal.instance(tuple(row))

    def __len__(self) -> int:
        return len(self.certain)

    def __bool__(self) -> bool:
        return bool(self.truth)

    def __iter__(self) -> Iterator[dict[str, Any]]:
        return self.as_dicts(self.in_order())

    def __getitem__(self, position: int | slice) -> Any:
        return self._listed[position]

    @cached_property
    def _listed(self) -> list[dict[str, Any]]:
        return list(self)

    def in_order(self) -> Iterable[Row]:
        if len(self.certain) < _MANY:
            return sorted_rows(self.certain)
        from kbl.explain.ranking import rows_in_order  # imports NumPy

        return rows_in_order(self.certain, self.goal.pred.arity, self.state.model.book)

    def __repr__(self) -> str:
        return f"<Answers to {self.question}: {len(self):,} yes, {len(self.undecided):,} undecided>"

    def as_dicts(self, rows: Iterable[Row]) -> Iterator[dict[str, Any]]:
        positions = self.goal.answer.items()
        for row in rows:
            yield {name: to_python(row[i]) if type(row[i]) is Compound else row[i] for name, i in positions}

    @cached_property
    def open_rows(self) -> list[Row]:
        """The undecided rows in order, but for one that is an instance of another with `_` in its place."""
        masks = {tuple(value is ANY for value in row) for row in self.undecided if ANY in row}
        rows = set(self.undecided)

        def is_covered(row: Row) -> bool:
            general = (tuple(ANY if hide else value for value, hide in zip(row, mask, strict=True)) for mask in masks)
            return any(other != row and other in rows for other in general)

        return sorted_rows([row for row in rows if not is_covered(row)] if masks else rows)

    def explore(self, rows: Sequence[Row]) -> list[Pending]:
        """What lies below each of these undecided rows."""
        from kbl.explain.undecided import Undecided

        with collector_paused():
            return Undecided(self.view).explore(self.goal.pred, rows)

    @cached_property
    def unknown(self) -> list[UnknownAnswer]:
        if not self.undecided:
            return []
        from kbl.explain.undecided import missing_below

        with collector_paused():
            answers = self.as_dicts(self.open_rows)
            return list(map(UnknownAnswer, answers, missing_below(self.explore(self.open_rows))))

    def to_json(self) -> dict[str, Any]:
        """For `json.dumps`: a fraction becomes a float, a compound term its text, and `kbl.ANY` None."""
        unknown = [{"answer": _plain(answer), "missing": missing} for answer, missing in self.unknown]
        return {"truth": self.truth.value, "answers": list(map(_plain, self)), "unknown": unknown}

    def to_polars(self) -> pl.DataFrame:
        """A column of whole numbers is Int64, one of numbers Float64, and any other text."""
        import polars as pl

        from kbl.explain.ranking import ranked_columns

        names, positions = self.variables, list(self.goal.answer.values())
        if not (len(self) and names):
            return pl.DataFrame(schema=dict.fromkeys(names, pl.String))
        columns = ranked_columns(self.certain, self.goal.pred.arity, positions, self.state.model.book)
        return pl.DataFrame(
            [_series(name, own).gather(ranks) for name, own, ranks in zip(names, *columns, strict=True)]
        )

    def _raise_obstacle(self, view: Outcomes, undecided: list[Row]) -> None:
        if not undecided:
            return
        from kbl.explain.contradictions import contradiction
        from kbl.explain.faults import rule_error
        from kbl.explain.undecided import Undecided, reachable

        roots = Undecided(view).explore(self.goal.pred, sorted_rows(undecided))
        for pending in (below := reachable(roots, live_only=False)):
            if pending.contradictory:
                raise ContradictionError(contradiction(self.state, pending.pred, pending.contradictory[0]))
            if pending.faults:
                raise pending.faults[0]
        # A value that a recursion accumulates is not traced, so a fault in it is known only by its rule.
        if not any(pending.missing for pending in below):
            fault = view.first_fault(self.goal.pred, self.goal.bound, [self.seed])
            if fault and fault.__cause__:
                raise rule_error(fault.__cause__, fault.source)


def _plain(thing: Any) -> Any:
    if isinstance(thing, dict):
        return {name: _plain(value) for name, value in thing.items()}
    if isinstance(thing, list):
        return list(map(_plain, thing))
    if type(thing) is Decimal:
        return float(thing)
    return None if thing is ANY else show(thing) if type(thing) is Compound else thing


def _series(name: str, values: list[Any]) -> pl.Series:
    import polars as pl

    kinds = set(map(type, values))
    if kinds == {int} and min(values) >= -(2**63) and max(values) < 2**63:
        return pl.Series(name, values, pl.Int64)
    # A whole number that a float would round is given as text.
    if all(is_number(value) and (type(value) is not int or abs(value) <= 2**53) for value in values):
        return pl.Series(name, list(map(float, values)), pl.Float64)
    try:
        return pl.Series(name, [value if type(value) is str else show(value) for value in values], pl.String)
    except UnicodeEncodeError as error:
        raise not_unicode(error, "a frame") from None
