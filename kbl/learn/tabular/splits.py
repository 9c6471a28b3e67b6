"""How much each attribute would tell at each node of one level of a tree, for all of them at once."""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from kbl.engine.columns.keys import run_starts
from kbl.learn.datasets.dataset import Array

TIE = 1e-8
"""Entropies that differ by less are equal."""
_BIT = 1 << 30
"""Information is added up in whole multiples of 1/_BIT bits, so that no sum depends on its order."""


class Level:
    """The rows that are still to be split: each one's node and class, and the number of rows in each node."""

    def __init__(self, nodes: Array, labels: Array, sizes: Array, classes: int, fewest: int) -> None:
        """A split must send `fewest` rows down each of two branches."""
        self.sizes, self.fewest, self.class_bits = sizes, fewest, (classes - 1).bit_length()
        self.n_log_n = _n_log_n(1 << len(nodes).bit_length()).take
        self.keys = lru_cache(4)(lambda value_bits: nodes << (value_bits + self.class_bits) | labels)


class Splits(NamedTuple):
    """Each field has a line for each attribute and a column for each node."""

    entropy: Array
    """Of the class once the attribute is known, in bits a row. Empty cells are a branch of their own."""
    spread: Array
    """The entropy of the branch that a row takes."""
    choices: Array
    """How many ways to split there were: 0, 1, or the number of thresholds."""
    below: Array
    above: Array
    """The codes on either side of the best threshold."""


@lru_cache(maxsize=1)
def _n_log_n(limit: int) -> Array:
    n = np.arange(limit + 1)
    table: Array = np.rint(n * np.log2(np.maximum(n, 1)) * _BIT).astype(np.int64)
    return table


def entropy(counts: Array) -> Array:
    """In bits, along the last axis."""
    shares = counts / counts.sum(axis=-1, keepdims=True)
    bits: Array = (shares * np.log2(1 / np.where(shares > 0, shares, 1))).sum(axis=-1)
    return bits


def tally(keys: Array, span: int) -> tuple[Array, Array]:
    """The distinct keys in order, and how often each occurs."""
    if span <= 4 * len(keys):
        counts = np.bincount(keys)
        return (used := np.flatnonzero(counts > 0)), counts.take(used)
    keys = np.sort(keys.astype(np.int32) if span < 2**31 else keys)
    firsts = _starts(keys)
    return keys.take(firsts), np.diff(firsts, append=len(keys))


def _starts(keys: Array) -> Array:
    return np.flatnonzero(run_starts(keys))


def measure(level: Level, codes: Array, ordered: bool) -> Splits:
    """`codes` has a line for each attribute; 0 is an empty cell. `ordered` attributes are cut at a threshold."""
    groups, f = _Groups(level, codes), level.n_log_n
    mixing = f(groups.sizes) - np.add.reduceat(f(groups.counts), groups.starts)
    left_over, branching, *rest = (_at_thresholds if ordered else _by_value)(level, groups, mixing)
    fields = left_over / _BIT / groups.totals, (f(groups.totals) - branching) / _BIT / groups.totals, *rest
    return Splits(*(field.reshape(len(codes), -1) for field in fields))


class _Groups:
    """A key is (attribute, node, value, class). A group is its first three parts, and a pair its first two."""

    def __init__(self, level: Level, codes: Array) -> None:
        self.value_bits, nodes = int(codes.max()).bit_length(), len(level.sizes)
        pair_shift = self.value_bits + level.class_bits
        keys = np.left_shift(codes, level.class_bits, dtype=np.int64)
        keys += level.keys(self.value_bits)
        if len(codes) > 1:
            keys += (np.arange(len(codes)) * nodes << pair_shift)[:, None]
        self.keys, self.counts = tally(keys.ravel(), len(codes) * nodes << pair_shift)
        self.starts = _starts(self.keys >> level.class_bits)
        self.sizes = np.add.reduceat(self.counts, self.starts)
        self.pair = self.keys.take(self.starts) >> pair_shift
        self.pair_starts, self.totals = _starts(self.pair), np.tile(level.sizes, len(codes))

    def by_pair(self, numbers: Array) -> Array:
        sums: Array = np.add.reduceat(numbers, self.pair_starts)
        return sums


def _by_value(level: Level, groups: _Groups, mixing: Array) -> tuple[Array, ...]:
    choices, none = groups.by_pair(groups.sizes >= level.fewest) >= 2, np.zeros_like(groups.totals)
    return groups.by_pair(mixing), groups.by_pair(level.n_log_n(groups.sizes)), choices, none, none


def _at_thresholds(level: Level, groups: _Groups, mixing: Array) -> tuple[Array, ...]:
    f, pair, firsts, totals = level.n_log_n, groups.pair, groups.pair_starts, groups.totals
    values = groups.keys >> level.class_bits & ((1 << groups.value_bits) - 1)
    gained, lost = _moving_left(level, groups, groups.counts * (values > 0))
    values = values.take(groups.starts)
    empty = groups.sizes.take(firsts) * (values.take(firsts) == 0)
    left = groups.sizes.cumsum() - (totals.cumsum() - totals + empty).take(pair)
    right = (totals - empty).take(pair) - left
    # Within a pair, gains and losses cancel out exactly, so one running sum serves all pairs.
    moved = (gained - lost).cumsum().take(np.append(groups.starts[1:], len(gained)) - 1)
    allowed = (left >= level.fewest) & (right >= level.fewest)
    cost = np.where(allowed, f(left) + f(right) - moved, 1 << 62)
    least = np.minimum.reduceat(cost, firsts)
    best = np.flatnonzero(cost == least.take(pair))
    best = best.take(_starts(pair.take(best)))
    left_over = least - np.add.reduceat(gained, groups.starts.take(firsts)) + mixing.take(firsts) * (empty > 0)
    branching = f(left.take(best)) + f(right.take(best)) + f(empty)
    return left_over, branching, groups.by_pair(allowed), values.take(best), values.take(best + 1, mode="clip")


def _moving_left(level: Level, groups: _Groups, counts: Array) -> tuple[Array, Array]:
    """As the threshold passes each key's rows: what n log n of their class gains on the left and loses on the right."""
    f, keys, class_bits = level.n_log_n, groups.keys, level.class_bits
    labels = keys & ((1 << class_bits) - 1)
    order = labels.astype(np.min_scalar_type(1 << class_bits)).argsort(kind="stable")
    counts = counts.take(order)
    runs = _starts((keys >> (groups.value_bits + class_bits) << class_bits | labels).take(order))
    lengths, ends, passed = np.diff(runs, append=len(keys)), np.add.reduceat(counts, runs).cumsum(), counts.cumsum()
    left, right = passed - np.append(0, ends[:-1]).repeat(lengths), ends.repeat(lengths) - passed
    gained, lost = np.empty((2, len(keys)), dtype=np.int64)
    gained[order], lost[order] = f(left) - f(left - counts), f(right + counts) - f(right)
    return gained, lost
