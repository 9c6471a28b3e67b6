"""How learnt rules fit beside a knowledge base: the columns that they declare, and the names that they add."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import count

from kbl.logic.formulas import Pred
from kbl.logic.statements import Columns, ColumnType
from kbl.logic.terms import Var
from kbl.store.state import State
from kbl.tables.dates import DAY_FIRST

ROW = Var("x")


def declared_kind(state: State, column: Pred, otherwise: ColumnType = "any") -> ColumnType:
    """`otherwise` is for a predicate that is no column, or on whose type the tables differ."""
    kinds = {dict(table.columns)[column.name] for table in state.vocabulary.columns.get(column, ())}
    return kinds.pop() if len(kinds) == 1 else otherwise


def redeclared(state: State, columns: Iterable[Pred]) -> tuple[tuple[str, ColumnType], ...]:
    """Each with the type that makes a new table's cells like those at hand. The vocabulary knows dates only as text."""
    stated = {pair for own in state.written if isinstance(own, Columns) for pair in own.columns}

    def kind(column: Pred) -> ColumnType:
        stored = declared_kind(state, column)
        if stored == "text" and any((column.name, own) in stated for own in ("date", *DAY_FIRST)):
            return "date"
        return "" if stored == "any" and (column.name, "any") not in stated else stored

    return tuple((column.name, kind(column)) for column in columns)


def columns_among(state: State, preds: Iterable[Pred]) -> tuple[Columns, ...]:
    """A declaration of those that are columns, if any are. It names no table."""
    columns = [pred for pred in dict.fromkeys(preds) if pred in state.vocabulary.columns]
    return (Columns("", redeclared(state, columns)),) if columns else ()


def unused_name(state: State, name: str) -> str:
    taken = {pred.name for pred in (*state.facts, *state.program.definitions.written, *state.vocabulary.declared)}
    return next(free for number in count(1) if (free := f"{name}{number if number > 1 else ''}") not in taken)
