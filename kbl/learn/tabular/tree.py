"""The one tree grower. It splits a whole level at a time; the learner only says which attribute each node takes."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Final, TypeAlias

import numpy as np

from kbl.learn.common.options import Progress
from kbl.learn.datasets.dataset import EMPTY, Array, Dataset, distinct
from kbl.learn.tabular.conditions import Condition, Conditions, TableRule, threshold
from kbl.learn.tabular.splits import Level, Splits, entropy, measure

LEAF: Final = -1
SHOWN: Final = 300
"""Traces and pictures show this many nodes."""
_BLOCK = 1 << 16
"""Attributes are measured together, about this many cells at a time."""
_EXACT_ROWS, _BIN_BITS = 20_000, 9
"""In a longer table, numeric attributes compete on 512 quantiles. The winner's threshold is still exact."""

Chooser: TypeAlias = Callable[[Splits, Array, Array], Array]
"""From the splits, and each node's entropy and size, to each node's attribute or `LEAF`."""


@dataclass(frozen=True, eq=False)
class Tree:
    """Nodes are numbered level by level, and each array has an entry for each node."""

    data: Dataset
    ordered: Array
    """For each attribute, whether it is cut at thresholds."""
    levels: list[slice]
    counts: Array
    parent: Array
    branch: Array
    """The code of the value that leads here. Under a threshold, 0 is the lower side and 1 the upper."""
    attribute: Array
    gap: Array
    """The codes on either side of the node's threshold."""
    ends: Array
    """For each row, the node at which it ended when the tree was grown."""
    entropies: dict[int, Array]
    """For the first nodes, the entropy that each attribute would leave; NaN if it cannot split the node."""

    @cached_property
    def _first_children(self) -> list[int]:
        firsts: list[int] = self.parent.searchsorted(np.arange(len(self.parent) + 1)).tolist()
        return firsts

    def children(self, node: int) -> range:
        return range(0) if self.attribute[node] == LEAF else range(*self._first_children[node : node + 2])

    def condition(self, node: int) -> Condition:
        """What leads to a node from its parent."""
        parent, branch = self.parent[node], self.branch[node]
        position = int(self.attribute[parent])
        attribute = self.data.attributes[position]
        if branch == EMPTY:
            return Condition(position, "empty")
        if self.ordered[position]:
            return Condition(position, ">" if branch else "≤", (threshold(attribute, *self.gap[parent]),))
        return Condition(position, "∈", (attribute.values[branch],))

    def leaves(self, in_order: bool = False) -> Iterator[TableRule]:
        """A rule for each leaf, from left to right.

        No rule can ask whether a derived attribute is undecided. Leaves on such a branch are left out, unless the rules
        will be tried `in_order`: the branch comes last, and so needs no test.
        """
        sizes, labels = self.counts.sum(axis=1), self.counts.argmax(axis=1).tolist()
        covers, errors = sizes.tolist(), (sizes - self.counts.max(axis=1)).tolist()
        attribute, branch, firsts = self.attribute.tolist(), self.branch.tolist(), self._first_children
        known: dict[tuple[int, int], Condition] = {}
        waiting: list[tuple[int, Conditions]] = [(0, ())]
        while waiting:
            node, path = waiting.pop()
            if (position := attribute[node]) == LEAF:
                yield TableRule(path, labels[node], covers[node], errors[node])
                continue
            for child in reversed(range(firsts[node], firsts[node + 1])):
                if (key := (position, branch[child])) not in known or self.ordered[position]:
                    known[key] = self.condition(child)
                if branch[child] != EMPTY or self.data.attributes[position].plain:
                    waiting.append((child, (*path, known[key])))
                elif in_order:
                    waiting.append((child, path))

    def leaf_of_rows(self) -> Array:
        """For each row, the first leaf on its way down."""
        leaf = np.arange(len(self.parent))
        for level in self.levels[1:]:
            above = leaf[self.parent[level]]
            leaf[level] = np.where(self.attribute[above] == LEAF, above, leaf[level])
        return leaf.take(self.ends)


def grow(data: Dataset, choose: Chooser, *, thresholds: bool, fewest: int = 1, progress: Progress = None) -> Tree:
    """A split must send `fewest` rows down each of two branches."""
    cells, classes, labels = _Cells(data, thresholds), len(data.classes.values), data.classes.codes
    rows, (nodes, ends) = np.arange(len(data)), np.zeros((2, len(data)), dtype=np.int64)
    parent, branch = np.array([-1]), np.array([0])
    levels, parts, entropies, first = list[slice](), [], {}, 0
    while len(parent):
        if progress:
            progress(f"growing level {len(levels) + 1} of the tree: {len(rows):,} rows left")
        counts = np.bincount(nodes * classes + labels, minlength=len(parent) * classes).reshape(-1, classes)
        attribute, gap = np.full(len(parent), LEAF), np.zeros((len(parent), 2), dtype=np.int64)
        levels.append(slice(first, first + len(parent)))
        parts.append((counts.astype(np.int32), parent, branch, attribute, gap))
        ends[rows], sizes = first + nodes, counts.sum(axis=1)
        if not (impure := counts.max(axis=1) < sizes).any():
            break
        rows, labels, nodes = _within(impure, nodes, rows, labels)
        numbers, level = first + np.flatnonzero(impure), Level(nodes, labels, sizes[impure], classes, fewest)
        splits = cells.measure(level, rows)
        attribute[impure] = chosen = choose(splits, entropy(counts[impure]), level.sizes)
        for column in np.flatnonzero(numbers < SHOWN):
            entropies[numbers[column]] = np.where(splits.choices[:, column], splits.entropy[:, column], np.nan)
        gap[impure], ways = cells.divide(level, splits, chosen, rows, nodes)
        rows, labels, ways, nodes = _within(chosen != LEAF, nodes, rows, labels, ways)
        parent, branch, nodes = _branches(nodes, ways)
        parent, first = numbers[chosen != LEAF][parent], levels[-1].stop
    counts, parent, branch, attribute, gap = map(np.concatenate, zip(*parts, strict=True))
    return Tree(data, cells.ordered, levels, counts, parent, branch, attribute, gap, ends, entropies)


class _Cells:
    """The codes of all attributes, with 0 for an empty cell."""

    def __init__(self, data: Dataset, thresholds: bool) -> None:
        self._attributes = data.attributes
        self.ordered = np.array([thresholds and attribute.ordered for attribute in data.attributes])
        bits = np.array([len(attribute.values).bit_length() for attribute in data.attributes])
        self._shifts = (bits - _BIN_BITS).clip(0) * self.ordered * (len(data) > _EXACT_ROWS)
        self._codes = np.empty((len(bits), len(data)), dtype=np.min_scalar_type(1 << (bits - self._shifts).max()))
        for line, attribute, shift in zip(self._codes, data.attributes, self._shifts.tolist(), strict=True):
            np.add(attribute.codes >> shift if shift else attribute.codes, 1, out=line, casting="unsafe")

    def measure(self, level: Level, rows: Array) -> Splits:
        shape, step = (len(self._codes), len(level.sizes)), max(1, _BLOCK // len(rows))
        splits = Splits(*np.empty((2, *shape)), *np.empty((3, *shape), dtype=np.int32))
        for ordered in (False, True):
            positions = np.flatnonzero(self.ordered == ordered)
            for block in (positions[start : start + step] for start in range(0, len(positions), step)):
                codes = self._codes[block] if len(rows) == self._codes.shape[1] else self._codes[block].take(rows, 1)
                for whole, part in zip(splits, measure(level, codes, ordered), strict=True):
                    whole[block] = part
        return splits

    def divide(self, level: Level, splits: Splits, chosen: Array, rows: Array, nodes: Array) -> tuple[Array, Array]:
        """The codes around each node's threshold, and the branch that each row takes."""
        own, columns = chosen.take(nodes), np.arange(len(chosen))
        codes = self._codes.take(own * self._codes.shape[1] + rows).astype(np.int32)
        below, above = splits.below[chosen, columns], splits.above[chosen, columns]
        if len(binned := np.unique(chosen[(self._shifts[chosen] > 0) & (chosen != LEAF)])):
            for position in binned:
                affected = np.flatnonzero(own == position)
                codes[affected] = self._attributes[position].codes.take(rows.take(affected)) + 1
            (below,), (above,) = measure(level, codes[None], ordered=True)[3:]
        if self.ordered.any():
            codes = np.where(self.ordered.take(own) & (codes > 0), 1 + (codes > below.take(nodes)), codes)
        return np.stack([below, above], axis=1) - 1, codes - 1


def _within(kept: Array, nodes: Array, *arrays: Array) -> tuple[Array, ...]:
    """The arrays for the rows of the kept nodes, and then those rows' nodes, numbered anew."""
    if kept.all():
        return *arrays, nodes
    rows = np.flatnonzero(kept.take(nodes))
    return *(array.take(rows) for array in arrays), (kept.cumsum() - 1).take(nodes.take(rows))


def _branches(nodes: Array, codes: Array) -> tuple[Array, Array, Array]:
    """The children that get rows, as their parents and branches, and each row's child. Empty cells come last."""
    width = int(codes.max(initial=0)) + 2
    keys, children = distinct(nodes * width + codes % width)
    return keys // width, (keys + 1) % width - 1, children.astype(np.int64)
