"""Turns a large table into facts that are held in columns, without making its rows."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from kbl.engine.codebook import Codebook
from kbl.engine.columns.coding import encode_distinct, encode_numbers
from kbl.engine.columns.keys import Array
from kbl.engine.columns.relation import ColumnSet
from kbl.logic.formulas import Pred
from kbl.store.draft import Draft
from kbl.store.history import Batch
from kbl.tables.arrays import Numbers, as_array
from kbl.tables.table import Column, Table


class Cells(Sequence[Array]):
    """The keys and values of one attribute. The values get their codes on first use: most rules read few columns."""

    def __init__(self, keys: Array, column: Column, book: Codebook) -> None:
        self.keys, self.column, self._book = keys, column, book

    @cached_property
    def _values(self) -> Array:
        return _codes(self.column, self._book)

    def __len__(self) -> int:
        return 2

    def __getitem__(self, position: Any) -> Any:
        return self.keys if position == 0 else (self.keys, self._values)[position]


def add_coded_table(draft: Draft, name: str, table: Table, keys: Column, attributes: Sequence[Column]) -> None:
    book = draft.state.model.book
    key_codes, lines = _codes(keys, book), as_array(table.lines)

    def add(pred: Pred, columns: Sequence[Array], lines: Any) -> None:
        rows = ColumnSet(pred.arity, columns, book)
        rows.memo()["unique", (0,)] = True
        draft.add_batch(Batch(pred, rows, table.source, lines, table_rows=True), rows)

    add(Pred(name, 1), [key_codes], lines)
    for column in attributes:
        codes = as_array(column.codes)
        if (filled := codes >= 0).all():
            add(Pred(column.name, 2), Cells(key_codes, column, book), lines)
        elif filled.any():
            stated = Column(column.name, column.values, codes[filled], kind=column.kind)
            add(Pred(column.name, 2), Cells(key_codes[filled], stated, book), lines[filled])


def add_coded_rows(draft: Draft, pred: Pred, table: Table, columns: Sequence[Column]) -> None:
    book = draft.state.model.book
    codes = [_codes(column, book) for column in columns]
    batch = Batch(pred, ColumnSet(pred.arity, codes, book), table.source, table.lines, table_rows=True)
    draft.add_batch(batch, ColumnSet.of_repeating(pred.arity, codes, book))


def _codes(column: Column, book: Codebook) -> Array:
    values = column.values
    if type(values) is Numbers and (not values.has_point or values.array.dtype == np.float64):
        codes = encode_numbers(values.array, book)
    else:  # backwards, so that new keys get ascending codes, which need no index
        codes = encode_distinct(list(values)[::-1], book)[::-1]
    return codes[as_array(column.codes)]
