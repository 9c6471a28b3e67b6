"""Columns of numbers that stay in NumPy until a value is asked for."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from typing import Any

import numpy as np

from kbl.logic.terms import Number
from kbl.logic.threads import CORES, for_each
from kbl.logic.values import canonical_number
from kbl.tables.table import Column, Integers

Array = np.ndarray[Any, Any]

_WORTH_THREADS = 700_000


class Numbers(Sequence[Number]):
    """Distinct and ascending. A float stands for the decimal that it prints as."""

    def __init__(self, array: Array) -> None:
        self.array = array

    def __len__(self) -> int:
        return len(self.array)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.array(self.array, dtype=dtype, copy=copy)

    def __getitem__(self, position: Any) -> Any:
        found = self.array[position]
        return Numbers(found) if found.ndim else canonical_number(Decimal(str(found)))

    @property
    def has_point(self) -> bool:
        return bool(self.array.dtype.kind == "f")

    def __iter__(self) -> Iterator[Number]:
        if not self.has_point:
            whole: list[int] = self.array.tolist()
            return iter(whole)
        spellings = map(repr, self.array.tolist()) if self.array.dtype == np.float64 else map(str, self.array)
        numbers: list[Any] = list(map(Decimal, spellings))
        for position in np.flatnonzero(self.array == np.floor(self.array)).tolist():
            numbers[position] = int(numbers[position])
        return iter(numbers)


def each_column(convert: Callable[[Any], Column], parts: Sequence[Any], rows: int) -> list[Column]:
    """NumPy and polars let go of the interpreter's lock, so each core can take a column."""
    columns: dict[int, Column] = {}
    threads = CORES if rows >= _WORTH_THREADS else 1
    for_each(range(len(parts)), lambda position: columns.update({position: convert(parts[position])}), threads)
    return [columns[position] for position in range(len(parts))]


def as_array(integers: Integers) -> Array:
    if type(integers) is range:
        return np.arange(integers.start, integers.stop, dtype=np.int32)
    return np.asarray(integers, dtype=np.int32)


def number_column(name: str, cells: Array, empty: Array | None = None) -> Column:
    """From whole numbers or floats. NaN is an empty cell too."""
    if cells.dtype.kind == "f":
        empty = np.isnan(cells) if empty is None else empty | np.isnan(cells)
    if empty is None or not empty.any():
        distinct, codes = _coded(cells)
    else:
        codes = np.full(len(cells), -1, dtype=np.int32)
        distinct, codes[~empty] = _coded(cells[~empty])
    if np.isfinite(distinct).all():
        return Column(name, Numbers(distinct), codes, kind="number" if len(distinct) else "any")
    return Column(name, distinct.tolist(), codes, "objects")


def _coded(cells: Array) -> tuple[Array, Array]:
    if cells.dtype.kind != "f" and len(cells):
        low, high = int(cells.min()), int(cells.max())
        if high - low < 8 * len(cells) and high < 2**63:  # a table of flags is several times quicker than a sort
            offsets = np.subtract(cells, low, dtype=np.int32 if cells.itemsize < 4 else None)
            present = np.zeros(high - low + 1, dtype=bool)
            present[offsets] = True
            distinct = np.flatnonzero(present)
            if len(distinct) < len(present):
                positions = np.empty(len(present), dtype=np.int32)
                positions[distinct] = np.arange(len(distinct), dtype=np.int32)
                offsets = positions[offsets]
            distinct += low
            return distinct, offsets.astype(np.int32, copy=False)
    distinct, codes = np.unique(cells, return_inverse=True)
    return distinct, codes.astype(np.int32)
