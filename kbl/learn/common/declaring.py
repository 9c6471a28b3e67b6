"""How learnt rules fit beside a knowledge base: the columns that they declare, and the names that they add."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import count

from kbl.logic.formulas import Pred
from kbl.logic.statements import Columns, ColumnType
from kbl.logic.terms import Var
from kbl.store.state import State

ROW = Var("x")


def declared_kind(state: State, column: Pred, otherwise: ColumnType = "any") -> ColumnType:
    """`otherwise` is for a predicate that is no column, or on whose type the tables differ."""
    kinds = {dict(table.columns)[column.name] for table in state.vocabulary.columns.get(column, ())}
    return kinds.pop() if len(kinds) == 1 else otherwise


def columns_among(state: State, preds: Iterable[Pred]) -> tuple[Columns, ...]:
    """A declaration of those that are columns, if any are. It names no table."""
    columns = [pred for pred in dict.fromkeys(preds) if pred in state.vocabulary.columns]
    return (Columns("", tuple((pred.name, declared_kind(state, pred)) for pred in columns)),) if columns else ()


def unused_name(state: State, name: str) -> str:
    taken = {pred.name for pred in (*state.facts, *state.program.definitions.written, *state.vocabulary.declared)}
    return next(free for number in count(1) if (free := f"{name}{number if number > 1 else ''}") not in taken)
