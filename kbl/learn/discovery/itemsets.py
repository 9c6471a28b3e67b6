"""Frequent itemsets: Zaki's Eclat, with many intersections of bit sets in each NumPy call."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from kbl.learn.datasets.dataset import Array

_CACHED_WORDS = 1 << 15
"""Intersections are made this many words at a time, which stay in the processor's cache."""
_BATCH_WORDS = 1 << 21
_RARE, _SPARSE = 0.04, 0.3
"""Shares of the rows. Rare items are quicker to count row by row than to intersect."""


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
        self.levels = list(map(_joined, self._found))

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
            partners[: self._extend_sparse(batch.count, bits)] = 0
        self._spend(int(partners.sum()) * bits.shape[1])
        for left, right in _pairs(partners, min(_BATCH_WORDS // bits.shape[1], 1 << 15)):
            kept, counts, joined = self._frequent(bits, left, right)
            self._extend(depth + 1, Level(first + left[kept], batch.item[right[kept]], counts), joined)

    def _extend_sparse(self, counts: Array, bits: Array) -> int:
        """Each sparse item's itemsets are mined on its own rows, in shorter bit sets. Returns how many there are."""
        rare, sparse = counts.searchsorted(np.array([_RARE, _SPARSE]) * 64 * bits.shape[1]).tolist()
        rows_of = list(map(unpack, bits[:rare]))
        meetings = _meetings(rows_of)
        waiting: list[tuple[Level, Array]] = []
        width = held = 0
        for item in range(sparse):
            rows, first = (rows_of[item], rare) if item < rare else (unpack(bits[item]), item + 1)
            words = np.flatnonzero(bits[item])
            shared = ones(bits[first:].take(words, axis=1) & bits[item].take(words))
            shared = np.concatenate([next(meetings), shared]) if item < rare else shared
            partners = item + 1 + (kept := np.flatnonzero(shared >= self._least))
            self._spend((len(bits) - first) * len(words) + len(kept) * len(rows))
            if len(rows) > 64 * width or held > _BATCH_WORDS:  # neighbours have about as many rows, and go together
                self._extend_pairs(waiting)
                waiting, width, held = [], len(rows) // 50 + 1, 0
            if len(kept):
                level = Level(np.full(len(kept), item), partners, shared[kept].astype(np.uint32))
                waiting.append((level, _at(bits[partners], rows, width)))
                held += len(kept) * width
        self._extend_pairs(waiting)
        return int(sparse)

    def _extend_pairs(self, parts: list[tuple[Level, Array]]) -> None:
        if parts:
            levels, bits = zip(*parts, strict=True)
            self._extend(1, _joined(levels), np.concatenate(bits))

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


def _joined(parts: Iterable[Level]) -> Level:
    return Level(*map(np.concatenate, zip(*parts, strict=True)))


def _at(bits: Array, rows: Array, words: int) -> Array:
    """The bits of these rows alone, in so many words."""
    picked = bits.view(np.uint8).take(rows >> 3, axis=1)
    picked &= (1 << (rows & 7)).astype(np.uint8)
    packed = np.zeros((len(bits), 8 * words), np.uint8)
    packed[:, : (len(rows) + 7) // 8] = np.packbits(picked, axis=1)
    return packed.view(np.uint64)


def _meetings(rows_of: list[Array]) -> Iterator[Array]:
    """For each item, how many rows it shares with each later one. Counted from the items of its own rows."""
    sizes = np.bincount(np.concatenate(rows_of))
    ends = sizes.cumsum()
    free, by_row, places = ends - sizes, np.empty(ends[-1], np.intp), []
    for item, rows in enumerate(rows_of):
        by_row[own := free[rows]] = item
        free[rows] = own = own + 1
        places.append(own)
    for item, (rows, starts) in enumerate(zip(rows_of, places, strict=True)):
        later = ends[rows] - starts
        positions = np.repeat(ends[rows] - later.cumsum(), later)
        yield np.bincount(by_row[positions + np.arange(len(positions))], minlength=len(rows_of))[item + 1 :]


def _pairs(partners: Array, batch: int) -> Iterator[tuple[Array, Array]]:
    """Each position `i` with the `partners[i]` that follow it, in batches that never part the pairs of one `i`."""
    before = np.cumsum(partners) - partners
    for group in np.split(np.arange(len(partners)), np.flatnonzero(np.diff(before // max(1, batch))) + 1):
        left = np.repeat(group, partners[group])
        if len(left):
            yield left, left + 1 + np.arange(len(left)) - (before[left] - before[group[0]])
