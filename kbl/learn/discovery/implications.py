"""From frequent itemsets to the rules `conditions → one item` that say something new."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from kbl.learn.datasets.dataset import Array
from kbl.learn.discovery.itemsets import Itemsets


class Implications(NamedTuple):
    """One entry for each rule. The conditions are itemset number `conditions` of level `depth`."""

    depth: Array
    conditions: Array
    conclusion: Array
    """A row of the mined bit sets."""
    covers: Array
    """How many rows meet the conditions."""
    holds: Array
    """How many of them also have the conclusion."""


def implications(
    itemsets: Itemsets, rows: int, confidence: float, improvement: float, wanted: Array
) -> tuple[Implications, int]:
    """The confident rules for the `wanted` items that are not redundant, and the number that are.

    After Bayardo, Agrawal and Gunopulos: a rule is redundant unless its confidence beats, by more than `improvement`,
    that of every rule with the same conclusion and only some of its conditions, or none of them.
    """
    found, redundant = [Implications(*[np.zeros(0, np.int64)] * 5)], 0
    if not itemsets.levels:
        return found[0], 0
    # For each itemset and each of its members as the conclusion: the best confidence of that rule or a simpler one.
    best = itemsets.levels[0].count[:, None] / rows
    members = itemsets.items[:, None]
    for depth, subsets in enumerate(_subsets(itemsets), 1):
        level = itemsets.levels[depth]
        members = np.column_stack([members[level.parent], itemsets.items[level.item]])
        covers = itemsets.levels[depth - 1].count[subsets]
        confidences, simpler = level.count[:, None] / covers, np.zeros(subsets.shape)
        for dropped in range(depth + 1):
            inherited = np.insert(best[subsets[:, dropped]], dropped, 0, axis=1)
            np.maximum(simpler, inherited, out=simpler)
        best, confident = np.maximum(confidences, simpler), (confidences >= confidence) & wanted[members]
        kept = np.nonzero(confident & (confidences > simpler + improvement + 1e-12))
        redundant += int(confident.sum()) - len(kept[0])
        depths = np.full(len(kept[0]), depth - 1)
        found.append(Implications(depths, subsets[kept], members[kept], covers[kept], level.count[kept[0]]))
    return Implications(*map(np.concatenate, zip(*found, strict=True))), redundant


def _subsets(itemsets: Itemsets) -> Iterator[Array]:
    """For each level after the first: where each itemset, less its first, second… member, is in the level before."""
    width = len(itemsets.items)
    subsets = np.zeros((width, 1), np.int64)
    for before, level in zip(itemsets.levels, itemsets.levels[1:], strict=False):
        # Less an earlier member, an itemset is its parent less that member, with its own last item.
        sought = subsets[level.parent] * width + level.item[:, None]
        subsets = np.column_stack([np.searchsorted(before.parent * width + before.item, sought), level.parent])
        yield subsets
