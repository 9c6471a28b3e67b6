"""How much each attribute would tell at each node of one level of a tree, for all of them at once."""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from kbl.engine.columns.keys import run_starts
from kbl.learn.tabular.dataset import Array

TIE = 1e-8
"""Entropies that differ by less are equal."""
_BIT = 1 << 30
"""Information is added up in whole multiples of 1/_BIT bits, so that no sum depends on its order."""


class Level(NamedTuple):
    """The rows that are still to be split."""

    nodes: Array
    labels: Array
    sizes: Array
    """The number of rows in each node."""
    classes: int
    fewest: Array
    """For each node, how many rows each of two branches must get."""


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
    shape = len(codes), len(level.sizes)
    class_bits, value_bits = (level.classes - 1).bit_length(), int(codes.max()).bit_length()
    # A key is (attribute, node, value, class). A pair is (attribute, node), and a group is (attribute, node, value).
    keys = np.left_shift(codes, class_bits, dtype=np.int64)
    keys += level.nodes << (value_bits + class_bits) | level.labels
    if len(codes) > 1:
        keys += (np.arange(len(codes)) * shape[1] << (value_bits + class_bits))[:, None]
    keys, counts = tally(keys.ravel(), shape[0] * shape[1] << (value_bits + class_bits))

    f, total = _n_log_n(1 << len(level.nodes).bit_length()).take, np.tile(level.sizes, shape[0])
    groups = _starts(keys >> class_bits)
    sizes, group_keys = np.add.reduceat(counts, groups), keys.take(groups) >> class_bits
    pair = group_keys >> value_bits
    pairs, fewest = _starts(pair), np.tile(level.fewest, shape[0]).take(pair)
    mixing = f(sizes) - np.add.reduceat(f(counts), groups)
    if not ordered:
        left_over, branching = np.add.reduceat(mixing, pairs), np.add.reduceat(f(sizes), pairs)
        choices = np.add.reduceat(sizes >= fewest, pairs) >= 2
        below = above = np.zeros_like(pairs)
    else:
        value = group_keys & ((1 << value_bits) - 1)
        has_empty = value.take(pairs) == 0
        empty = sizes.take(pairs) * has_empty
        left = sizes.cumsum() - (total.cumsum() - total + empty).take(pair)
        right = (total - empty).take(pair) - left
        filled = counts * (keys >> class_bits & ((1 << value_bits) - 1) > 0) if has_empty.any() else counts
        gained, lost = _moving_left(keys, filled, value_bits, class_bits, len(level.nodes))
        moved = (gained - lost).cumsum().take(np.append(groups[1:], len(keys)) - 1)
        allowed = (left >= fewest) & (right >= fewest)
        cost = np.where(allowed, f(left) + f(right) - moved, 1 << 62)
        least = np.minimum.reduceat(cost, pairs)
        best = np.flatnonzero(cost == least.take(pair))
        best = best.take(_starts(pair.take(best)))
        choices = np.add.reduceat(allowed, pairs)
        left_over = least - np.add.reduceat(gained, groups.take(pairs)) + mixing.take(pairs) * has_empty
        branching = f(left.take(best)) + f(right.take(best)) + f(empty)
        below, above = value.take(best), value.take(best + 1, mode="clip")
    fields = left_over / _BIT / total, (f(total) - branching) / _BIT / total, choices, below, above
    return Splits(*(field.reshape(shape) for field in fields))


def _moving_left(keys: Array, counts: Array, value_bits: int, class_bits: int, rows: int) -> tuple[Array, Array]:
    """As the threshold passes each key's rows: what n log n of their class gains on the left and loses on the right."""
    f, labels = _n_log_n(1 << rows.bit_length()).take, keys & ((1 << class_bits) - 1)
    order = labels.astype(np.uint8 if class_bits <= 8 else np.uint32).argsort(kind="stable")
    counts = counts.take(order)
    runs = _starts((keys >> (value_bits + class_bits) << class_bits | labels).take(order))
    lengths, ends, passed = np.diff(runs, append=len(keys)), np.add.reduceat(counts, runs).cumsum(), counts.cumsum()
    left, right = passed - np.append(0, ends[:-1]).repeat(lengths), ends.repeat(lengths) - passed
    gained, lost = np.empty((2, len(keys)), dtype=np.int64)
    gained[order], lost[order] = f(left) - f(left - counts), f(right + counts) - f(right)
    return gained, lost
