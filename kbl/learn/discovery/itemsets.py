"""Frequent itemsets: Zaki's Eclat, with many intersections of bit sets in each NumPy call."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from kbl.learn.tabular.dataset import Array

_CACHED_WORDS = 1 << 15
"""Intersections are made this many words at a time, which stay in the processor's cache."""
_BATCH_WORDS = 1 << 21


class Level(NamedTuple):
    """The frequent itemsets of one size, in lexical order. Each is an itemset of the level before plus one item."""

    parent: Array
    item: Array
    count: Array  # type: ignore[assignment]


class TooManyItemsets(Exception):
    pass


def pack(flags: Array) -> Array:
    """Booleans, along the last axis, as 64-bit words."""
    padding = [(0, 0)] * (flags.ndim - 1) + [(0, -flags.shape[-1] % 64)]
    return np.ascontiguousarray(np.packbits(np.pad(flags, padding), axis=-1, bitorder="little")).view(np.uint64)


def unpack(bits: Array) -> Array:
    """The positions of the bits that are set."""
    words = np.flatnonzero(bits)
    places = np.flatnonzero(np.unpackbits(bits[words].view(np.uint8), bitorder="little").view(bool))
    positions: Array = 64 * words[places >> 6] + (places & 63)
    return positions


def ones(bits: Array) -> Array:
    counts: Array = np.bitwise_count(bits).sum(axis=-1, dtype=np.uint32)
    return counts


class Itemsets:
    """Every set of at most `size` items that at least `least` rows have. `bits` holds the rows of each item.

    Raises `TooManyItemsets` past `limit` itemsets, or `work` words of intersections.
    """

    def __init__(self, bits: Array, least: int, limit: int, size: int | None = None, work: float = np.inf) -> None:
        counts = ones(bits)
        rarest_first = np.argsort(counts, kind="stable")
        self.items = rarest_first[counts[rarest_first] >= least]
        """The row of `bits` for each item number in `levels`. Rare items go first, which keeps the candidates few."""
        self._least, self._size, self._room, self._work = least, size, limit, work
        self._found: list[list[Level]] = []
        self._totals: list[int] = []
        singles = Level(np.zeros(len(self.items), np.int64), np.arange(len(self.items)), counts[self.items])
        self._extend(0, singles, bits[self.items])
        self.levels = [Level(*map(np.concatenate, zip(*parts, strict=True))) for parts in self._found]

    def __len__(self) -> int:
        return sum(self._totals)

    def members(self, depth: int, index: int) -> list[int]:
        """The items of one itemset of `levels[depth]`."""
        members = []
        for level in self.levels[depth::-1]:
            members.append(int(self.items[level.item[index]]))
            index = level.parent[index]
        return members[::-1]

    def _extend(self, depth: int, batch: Level, bits: Array) -> None:
        """Record a batch of itemsets, then join each with the later ones that have its parent. Depth first."""
        if not len(bits):
            return
        if depth == len(self._found):
            self._found.append([])
            self._totals.append(0)
        first = self._totals[depth]
        self._found[depth].append(batch)
        self._totals[depth] += len(bits)
        self._room -= len(bits)
        # All the subsets of an itemset are frequent too, so one long itemset already shows that there are too many.
        if self._room < 0 or 2**depth > self._room + len(self):
            raise TooManyItemsets
        if depth + 1 == self._size:
            return
        partners = np.searchsorted(batch.parent, batch.parent, side="right") - np.arange(1, len(bits) + 1)
        if not depth:
            partners[: self._extend_rare(batch.count, bits)] = 0
        self._spend(int(partners.sum()) * bits.shape[1])
        for left, right in _pairs(partners, min(_BATCH_WORDS // bits.shape[1], 1 << 15)):
            kept, counts, joined = self._frequent(bits, left, right)
            self._extend(depth + 1, Level(first + left[kept], batch.item[right[kept]], counts), joined)

    def _extend_rare(self, counts: Array, bits: Array) -> int:
        """A rare item meets few others, and most of its words are zero: skip both. Returns how many items are rare."""
        rare = int(counts.searchsorted(0.7 * bits.shape[1]))
        for item, meetings in enumerate(_meetings(bits[:rare]) if rare else ()):
            partners = np.append(np.flatnonzero(meetings >= self._least), np.arange(rare, len(bits)))
            partners, words = partners[partners > item], np.flatnonzero(bits[item])
            self._spend(len(partners) * len(words))
            both = bits[partners[:, None], words] & bits[item, words]
            kept = np.flatnonzero((shared := ones(both)) >= self._least)
            self._extend(1, Level(np.full(len(kept), item), partners[kept], shared[kept]), both[kept])
        return rare

    def _spend(self, words: int) -> None:
        self._work -= words
        if self._work < 0:
            raise TooManyItemsets

    def _frequent(self, bits: Array, left: Array, right: Array) -> tuple[Array, Array, Array]:
        """Which intersections have enough rows, how many each has, and which."""
        step = max(1, _CACHED_WORDS // bits.shape[1])
        counts, survivors = np.empty(len(left), np.uint32), []
        for start in range(0, len(left), step):
            part = slice(start, start + step)
            both = bits.take(left[part], axis=0)
            both &= bits.take(right[part], axis=0)
            counts[part] = ones(both)
            survivors.append(both.compress(counts[part] >= self._least, axis=0))
        kept = np.flatnonzero(counts >= self._least)
        return kept, counts[kept], np.concatenate(survivors)


def _meetings(bits: Array) -> Iterator[Array]:
    """For each item, how many rows it shares with each. Counted from the items of its own rows."""
    rows_of = list(map(unpack, bits))
    rows = np.concatenate(rows_of)
    by_row = np.repeat(np.arange(len(bits)), list(map(len, rows_of)))[rows.argsort()]
    sizes = np.bincount(rows)
    ends = sizes.cumsum()
    for own in rows_of:
        positions = np.repeat(ends[own] - sizes[own].cumsum(), sizes[own])
        yield np.bincount(by_row[positions + np.arange(len(positions))], minlength=len(bits))


def _pairs(partners: Array, batch: int) -> Iterator[tuple[Array, Array]]:
    """Each position `i` with the `partners[i]` that follow it, in batches that never part the pairs of one `i`."""
    before = np.cumsum(partners) - partners
    for group in np.split(np.arange(len(partners)), np.flatnonzero(np.diff(before // max(1, batch))) + 1):
        left = np.repeat(group, partners[group])
        if len(left):
            yield left, left + 1 + np.arange(len(left)) - (before[left] - before[group[0]])
