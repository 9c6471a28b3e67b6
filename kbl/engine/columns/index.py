"""Finds the rows that have given keys, many keys at a time."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from kbl.engine.columns.keys import Array, Bounds, Columns, Packer, Sieve, run_starts, sorting_order

CHUNK = 1 << 16
"""Rows handled at a time: few enough to stay in the processor's cache."""


class KeyIndex:
    """Rows in key order, and where each key's rows begin. Keys that lie close together index that table directly."""

    def __init__(self, keys: Columns, bounds: Sequence[Bounds]) -> None:
        self._packer = Packer(bounds)
        packed = self._packer.pack(keys)
        self._order = None if (packed[1:] >= packed[:-1]).all() else sorting_order(packed, self._packer.span)
        packed = packed if self._order is None else packed.take(self._order)
        firsts = np.flatnonzero(run_starts(packed))
        self.unique = len(firsts) == len(packed)
        self._keys: Array | None = packed.take(firsts)
        self._starts = np.append(firsts, 0)
        self._counts = np.append(np.diff(firsts, append=len(packed)), 0)
        if self._packer.span <= 16 * len(packed) + 4096:
            starts, counts = np.zeros((2, self._packer.span + 1), dtype=np.int32)
            starts[self._keys], counts[self._keys] = self._starts[:-1], self._counts[:-1]
            self._keys, self._starts, self._counts = None, starts, counts
        self._sieve: Sieve | None = None
        self._sorted: dict[int, Array] = {}

    def in_key_order(self, position: int, column: Array) -> Array:
        if position not in self._sorted:
            self._sorted[position] = column if self._order is None else column.take(self._order)
        return self._sorted[position]

    def _slots(self, keys: Columns) -> Array:
        """Each key's place in the tables, whose last place stands for "no rows"."""
        outside = None
        for column, (low, high) in zip(keys, self._packer.bounds, strict=True):
            if column.min() < low or column.max() > high:
                beyond = (column < low) | (column > high)
                outside = beyond if outside is None else outside | beyond
        slots = self._packer.pack(keys)
        if self._keys is not None:
            slots = self._search(self._keys, slots)
        if outside is not None:
            np.putmask(slots, outside, len(self._counts) - 1)
        return slots

    def _search(self, known: Array, keys: Array) -> Array:
        slots = np.full(len(keys), len(known))
        suspects = np.arange(len(keys))
        if len(keys) > 1000:
            if self._sieve is None:
                sieve = Sieve(2 * len(known))
                sieve.add(known)
                self._sieve = sieve
            suspects = self._sieve.suspects(keys)
            if len(known) > CHUNK and not self._packer.wide:  # searching in order stays in the cache
                suspects = suspects.take(
                    sorting_order(keys.take(suspects) & (self._packer.span - 1), self._packer.span)
                )
            keys = keys.take(suspects)
        places = known.searchsorted(keys)
        found = known.take(places, mode="clip") == keys
        slots[suspects.compress(found)] = places.compress(found)
        return slots

    def counts(self, keys: Columns) -> Array:
        return self._counts.take(self._slots(keys))

    def spans(self, keys: Columns) -> tuple[Array, Array]:
        slots = self._slots(keys)
        return self._starts.take(slots), self._counts.take(slots)

    def span(self, codes: Sequence[int]) -> slice:
        """The rows of one key."""
        slot = self._packer.key_of(codes)
        if slot is not None and self._keys is not None:
            key, slot = slot, int(self._keys.searchsorted(slot))
            slot = slot if slot < len(self._keys) and self._keys[slot] == key else None
        return slice(0) if slot is None else slice(start := self._starts[slot], start + self._counts[slot])

    def pairs(self, keys: Columns) -> Iterator[tuple[Array | None, Array]]:
        """For each match, which key it is and which row in key order. None means every key, once."""
        starts, counts = self.spans(keys)
        if not self.unique:
            yield from expand(starts, counts)
        elif counts.all():
            yield None, starts
        elif len(found := np.flatnonzero(counts)):
            yield found, starts.take(found)


def expand(starts: Array, counts: Array) -> Iterator[tuple[Array, Array]]:
    """Pairs each i with starts[i], starts[i] + 1, … (counts[i] of them), about a chunk at a time."""
    ends = np.cumsum(counts, dtype=np.int64)
    shifts = starts - ends + counts
    first = done = 0
    while done < ends[-1]:
        last = int(ends.searchsorted(done + 2 * CHUNK)) + 1
        last = min(last, len(ends))
        owners = np.repeat(np.arange(first, last), counts[first:last])
        rows = shifts.take(owners)
        rows += np.arange(done, done + len(owners))
        yield owners, rows
        first, done = last, done + len(owners)
