"""Finds the rows that have given keys, many keys at a time."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from kbl.engine.columns.hashing import KeyTable
from kbl.engine.columns.keys import CHUNK, Array, Bounds, Columns, Packer, sorting_order

_ANY_SPAN, _SPAN_PER_ROW = 4096, 16


class KeyIndex:
    """Rows in key order, and where each key's rows begin.

    Each key has a slot: the key itself if the keys lie close together, and otherwise its number in a hash table.
    Slot -1 stands for "no rows". Where every slot has one row, as in a table's column, slots are the row numbers.
    """

    def __init__(self, keys: Columns, bounds: Sequence[Bounds]) -> None:
        self._packer = Packer(bounds)
        slots = self._packer.pack(keys)
        dense = self._packer.span <= _SPAN_PER_ROW * len(slots) + _ANY_SPAN
        self._table = None if dense else KeyTable.of(slots)
        if self._table is None:
            count = 1 + int(self._packer.key_of([high for _, high in bounds]))
        else:
            count = len(self._table.keys)
            slots = np.arange(count) if count == len(slots) else self._table.find(slots)
        self._order = None if (slots[1:] >= slots[:-1]).all() else sorting_order(slots, count)
        counts = np.bincount(slots, minlength=count + 1).astype(np.int32)
        self.unique = bool(counts.max() <= 1)
        one_each = self.unique and count == len(slots)
        self._spans = None if one_each else ((np.cumsum(counts, dtype=np.int32) - counts) * (counts > 0), counts)
        self._sorted: dict[int, Array] = {}

    def in_key_order(self, position: int, column: Array) -> Array:
        if position not in self._sorted:
            self._sorted[position] = column if self._order is None else column.take(self._order)
        return self._sorted[position]

    def _slots(self, keys: Columns) -> Array:
        outside = None
        for column, (low, high) in zip(keys, self._packer.bounds, strict=True):
            if column.min() < low or column.max() > high:
                beyond = (column < low) | (column > high)
                outside = beyond if outside is None else outside | beyond
        slots = self._packer.pack(keys)
        if self._table is not None:
            slots = self._table.find(slots)
        if outside is not None:
            np.putmask(slots, outside, -1)
        return slots

    def counts(self, keys: Columns) -> Array:
        slots = self._slots(keys)
        return (slots >= 0).astype(np.int32) if self._spans is None else self._spans[1].take(slots)

    def spans(self, keys: Columns) -> tuple[Array, Array]:
        """Where the rows of each key begin, and how many there are. A key without rows gets some row's number."""
        slots = self._slots(keys)
        if self._spans is None:
            return slots, (slots >= 0).astype(np.int32)
        return self._spans[0].take(slots), self._spans[1].take(slots)

    def span(self, codes: Sequence[int]) -> slice:
        """The rows of one key."""
        slot = self._packer.key_of(codes)
        if slot is None:
            return slice(0)
        if self._table is not None:
            (slot,) = self._table.find(np.array([slot], self._table.keys.dtype))
        start, count = (slot, slot >= 0) if self._spans is None else (self._spans[0][slot], self._spans[1][slot])
        return slice(start, start + count)

    def pairs(self, keys: Columns) -> Iterator[tuple[Array | None, Array]]:
        """For each match, which key it is and which row in key order. None means every key, once."""
        starts, counts = self.spans(keys)
        if not self.unique:
            yield from expand(starts, counts)
        elif counts.all():
            yield None, starts
        elif len(found := np.flatnonzero(counts > 0)):
            yield found, starts.take(found)


def expand(starts: Array, counts: Array) -> Iterator[tuple[Array, Array]]:
    """Pairs each i with starts[i], starts[i] + 1, … (counts[i] of them), about a chunk at a time."""
    ends = np.cumsum(counts, dtype=np.int64)
    shifts = starts - ends + counts
    first = done = 0
    while done < ends[-1]:
        last = min(int(ends.searchsorted(done + CHUNK)) + 1, len(ends))
        # The same as np.repeat, which takes four times as long when the counts are small.
        owners = np.bincount(ends[first:last] - done)[:-1]
        owners[0] += first
        np.cumsum(owners, out=owners)
        rows = shifts.take(owners)
        rows += np.arange(done, done + len(owners))
        yield owners, rows
        first, done = last, done + len(owners)
