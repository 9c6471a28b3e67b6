"""Turns a table into facts."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from kbl.engine.columns.coding import encode
from kbl.engine.columns.keys import Array
from kbl.engine.columns.relation import ColumnSet
from kbl.engine.relations import SMALL, RowSet
from kbl.logic.errors import InputError, Place
from kbl.logic.formulas import Pred
from kbl.logic.statements import Columns
from kbl.store.draft import Draft
from kbl.store.history import Batch
from kbl.tables.table import Column, Table


def _named(table: Table, name: str, place: Place | None) -> Column:
    for column in table.columns:
        if column.name == name:
            return column
    names = ", ".join(column.name for column in table.columns)
    raise InputError.of("no-column", f"{table.source.name} has no column {name}", place, f"its columns are {names}")


def _codes(draft: Draft, column: Column) -> Array:
    """The column in the knowledge base's codes. What it holds for an empty cell means nothing."""
    return encode(column.values or [0], draft.state.model.book).take(column.codes)


def _require_filled(table: Table, column: Column, hint: str) -> None:
    if len(empty := np.flatnonzero(column.codes < 0)):
        place = Place(table.source, int(table.lines[empty[0]]))
        raise InputError.of("empty-cell", f"the cell in column {column.name} is empty", place, hint)


def _add(draft: Draft, pred: Pred, table: Table, columns: Sequence[Array], lines: Any, distinct: bool) -> None:
    book = draft.state.model.book
    rows = ColumnSet(pred.arity, columns, book)
    relation: Any = rows if distinct else ColumnSet.of_repeating(pred.arity, columns, book)
    batch = Batch(pred, rows, table.source, lines, table_rows=True)
    draft.add_batch(batch, RowSet(rows) if len(rows) <= SMALL else relation)


def add_table(draft: Draft, name: str, table: Table, key: str | None, place: Place | None = None) -> None:
    """An attribute table: `name(row)` for each row, and `column(row, value)` for each cell that is not empty."""
    if key is None:
        taken = len(draft.facts_of(Pred(name, 1)))
        keys = encode([f"{name}_{taken + number}" for number in range(1, len(table.lines) + 1)], draft.state.model.book)
    else:
        key_column = _named(table, key, place)
        _require_filled(table, key_column, "give every row a key")
        keys = _codes(draft, key_column)
        if np.bincount(key_column.codes, minlength=1).max() > 1:
            repeated = np.bincount(key_column.codes).argmax()
            first, second = table.lines[key_column.codes == repeated][:2]
            message = f"the key {key_column.values[repeated]} in column {key} is also in row {first}"
            raise InputError.of("duplicate-key", message, Place(table.source, int(second)), "make the keys distinct")
    attributes = [column for column in table.columns if column.name != key]
    draft.diagnostics += table.diagnostics
    draft.add([Columns(name, tuple((column.name, column.kind) for column in attributes), place=place)])
    _add(draft, Pred(name, 1), table, [keys], table.lines, distinct=True)
    for column in attributes:
        filled = slice(None) if (column.codes >= 0).all() else column.codes >= 0
        cells = [keys if isinstance(filled, slice) else keys[filled], _codes(draft, column)[filled]]
        _add(draft, Pred(column.name, 2), table, cells, table.lines[filled], distinct=True)


def add_rows(draft: Draft, pred: Pred, table: Table, picked: Sequence[str] | None, place: Place | None = None) -> None:
    """Each row is one fact."""
    columns = table.columns if picked is None else [_named(table, name, place) for name in picked]
    draft.diagnostics += table.diagnostics
    if not len(table.lines):
        draft.add_batch(Batch(pred, []))
        return
    if len(columns) != pred.arity:
        message = f"{table.source.name} has {len(columns)} columns, but {pred} needs {pred.arity}"
        raise InputError.of(
            "wrong-width", message, place, f"write {pred.name}/{len(columns)}, or pick columns by header"
        )
    for column in columns:
        _require_filled(table, column, "fill it in, or read the file with @table, where an empty cell is unknown")
    _add(draft, pred, table, [_codes(draft, column) for column in columns], table.lines, distinct=False)
