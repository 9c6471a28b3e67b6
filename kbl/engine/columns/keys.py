"""Packs the codes of a row into one sortable key."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np

Array: TypeAlias = np.ndarray[Any, Any]
Columns: TypeAlias = Sequence[Array]
Bounds: TypeAlias = tuple[int, int]
"""The lowest and highest code of a column."""


# Once glibc has freed a block this large, it keeps smaller ones for reuse rather than faulting fresh pages in for
# every temporary array, which otherwise takes half the time. The block is never touched, so it costs nothing.
np.empty(16 << 20, dtype=np.uint8)

CHUNK = 1 << 16
"""Rows handled at a time: few enough to stay in the processor's cache."""


def words_of(keys: Array) -> Sequence[Array]:
    """The integers that the keys are made of."""
    return list(keys.view(">i8").reshape(len(keys), keys.itemsize // 8).T) if keys.dtype.kind == "S" else [keys]


def bounds_of(column: Array) -> Bounds:
    return (int(column.min()), int(column.max())) if len(column) else (0, 0)


class Packer:
    """A row too wide for one integer becomes a byte string of several."""

    def __init__(self, bounds: Sequence[Bounds]) -> None:
        self.bounds = list(bounds)
        self._bits = [(high - low).bit_length() for low, high in bounds]
        self.span = 1 << sum(self._bits)
        self._words: list[list[int]] = [[]]
        for position, bits in enumerate(self._bits):
            if bits + sum(self._bits[i] for i in self._words[-1]) > 63:
                self._words.append([])
            self._words[-1].append(position)
        self.wide = len(self._words) > 1
        self._type = np.int32 if self.span <= 2**31 else np.int64

    def covers(self, bounds: Sequence[Bounds]) -> bool:
        return all(own[0] <= low and high <= own[1] for own, (low, high) in zip(self.bounds, bounds, strict=True))

    def _word(self, columns: Columns, positions: list[int]) -> Array:
        keys = np.subtract(columns[positions[0]], self.bounds[positions[0]][0], dtype=self._type)
        for position in positions[1:]:
            keys <<= self._bits[position]
            keys += columns[position]
            if low := self.bounds[position][0]:
                keys -= low
        return keys

    def pack(self, columns: Columns) -> Array:
        if not self.wide:
            return self._word(columns, self._words[0])
        words = np.empty((len(columns[0]), len(self._words)), dtype=">i8")
        for number, positions in enumerate(self._words):
            words[:, number] = self._word(columns, positions)
        return words.view(f"S{8 * len(self._words)}").ravel()

    def key_of(self, codes: Sequence[int]) -> Any:
        """The key of one row, or None if it is out of bounds."""
        key = 0
        for code, (low, high), bits in zip(codes, self.bounds, self._bits, strict=True):
            if not low <= code <= high:
                return None
            key = key << bits | code - low
        return self.pack([np.array([code]) for code in codes])[0] if self.wide else self._type(key)

    def unpack(self, keys: Array) -> list[Array]:
        columns = []
        for word, positions in zip(words_of(keys), self._words, strict=True):
            shift = sum(self._bits[position] for position in positions)
            for position in positions:
                shift -= self._bits[position]
                column = (word >> shift) if shift else word
                if position != positions[0]:
                    column = column & ((1 << self._bits[position]) - 1)
                columns.append(np.add(column, self.bounds[position][0], dtype=np.int32, casting="unsafe"))
        return columns


def run_starts(ordered: Array) -> Array:
    """True where a sorted array changes its value."""
    starts = np.empty(len(ordered), dtype=bool)
    starts[:1] = True
    np.not_equal(ordered[1:], ordered[:-1], out=starts[1:])
    return starts


def kept(array: Array, mask: Array) -> Array:
    """`array[mask]`, which is quick only when nearly all is kept; `compress` is when the mask is hard to predict."""
    count = np.count_nonzero(mask)
    return array if count == len(array) else array[mask] if count > 0.9 * len(array) else array.compress(mask)


def sorted_distinct(keys: Array) -> Array:
    """May sort `keys` in place."""
    keys.sort()
    return kept(keys, run_starts(keys))


def sorting_order(keys: Array, span: int) -> Array:
    if span * 2 * len(keys) >= 2**63:
        return np.argsort(keys)
    # Sorting each key together with its position is several times quicker than argsort.
    bits = len(keys).bit_length()
    tagged = keys.astype(np.int64)
    tagged <<= bits
    tagged |= np.arange(len(keys))
    tagged.sort()
    tagged &= (1 << bits) - 1
    return tagged


def distinct_rows(columns: Columns) -> tuple[list[Array], Array]:
    """The different rows, and for each row its number among them."""
    packer = Packer([bounds_of(column) for column in columns])
    keys = packer.pack(columns)
    if packer.span <= 4 * len(keys):
        present = np.zeros(packer.span, dtype=bool)
        present[keys] = True
        return packer.unpack(np.flatnonzero(present)), (np.cumsum(present, dtype=np.int32) - 1).take(keys)
    order = sorting_order(keys, packer.span)
    keys = keys.take(order)
    starts = run_starts(keys)
    numbers = np.empty(len(keys), dtype=np.int32)
    numbers[order] = np.cumsum(starts, dtype=np.int32) - 1
    return packer.unpack(keys.compress(starts)), numbers
