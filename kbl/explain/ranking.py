"""Sorts many answers in NumPy, without a Python object for each."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from typing import Any

import numpy as np

from kbl.engine.codebook import Codebook
from kbl.engine.columns.coding import decode
from kbl.engine.columns.keys import CHUNK, Array, Packer, distinct_rows, sorted_distinct
from kbl.engine.columns.relation import as_columns
from kbl.logic.terms import Row, Value
from kbl.logic.values import sort_key


def ranked_columns(
    rows: Collection[Row], arity: int, positions: Sequence[int], book: Codebook
) -> tuple[list[list[Value]], list[Array]]:
    """For each position its distinct values in order, and the rank of the value in each of the sorted rows."""
    columns = as_columns(rows, arity, book).columns
    ordered, ranks = [], []
    for position in positions:
        (codes,), numbers = distinct_rows([columns[position]])
        values = decode(codes, book)
        keys: list[Any] = values if set(map(type, values)) in ({str}, {int}) else list(map(sort_key, values))
        order = sorted(range(len(values)), key=keys.__getitem__)
        ordered.append([values[number] for number in order])
        ranks.append(np.argsort(order).take(numbers))
    packer = Packer([(0, len(values) - 1) for values in ordered])
    return ordered, packer.unpack(sorted_distinct(packer.pack(ranks)))


def rows_in_order(rows: Collection[Row], arity: int, book: Codebook) -> Iterator[Row]:
    ordered, ranks = ranked_columns(rows, arity, range(arity), book)
    for start in range(0, len(rows), CHUNK):
        pairs = zip(ordered, ranks, strict=True)
        yield from zip(
            *(map(values.__getitem__, rank[start : start + CHUNK].tolist()) for values, rank in pairs), strict=True
        )
