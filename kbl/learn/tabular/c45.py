"""C4.5 (Quinlan, 1993): a tree by gain ratio, pruned, and then simplified as a list of rules."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from statistics import NormalDist
from typing import TYPE_CHECKING

import numpy as np

from kbl.learn.common.options import Progress, require_range
from kbl.learn.datasets.dataset import EMPTY, Array, Dataset, require_classes, sample
from kbl.learn.datasets.gathering import labelled_dataset
from kbl.learn.tabular.chance import unless_chance
from kbl.learn.tabular.conditions import TableRule, tightest
from kbl.learn.tabular.lists import Judge, chance_gain
from kbl.learn.tabular.revising import MOST_TO_REORDER, merged, reordered, revised, settled
from kbl.learn.tabular.showing import tree_graph, tree_trace
from kbl.learn.tabular.splits import TIE, Splits
from kbl.learn.tabular.tree import LEAF, Tree, grow
from kbl.learn.tabular.writing import Writer
from kbl.logic.learned import Learned

if TYPE_CHECKING:
    from kbl.knowledge import KnowledgeBase

_CONDITION_BITS = 3
_SIMPLIFYING_ROWS = 30_000
_MOST_TO_SIMPLIFY = 1500
_AFFORDABLE = 20_000_000
"""Rules times rows, for a second pass over all the rows of a long table."""


def c45(
    kb: KnowledgeBase,
    target: str | None = None,
    *,
    confidence: float = 0.25,
    min_rows: int = 2,
    attributes: Sequence[str] = (),
    ignore: Sequence[str] = (),
    progress: Progress = None,
) -> Learned:
    """A pruned decision tree with numeric thresholds, simplified to a list of rules with a default.

    A lower `confidence` prunes more. A split must send `min_rows` rows down each of two branches.
    """
    data = require_classes(labelled_dataset(kb, target, attributes, ignore, thresholds=True))
    tree = c45_tree(data, confidence, min_rows, progress)
    shown = {"trace": tuple(tree_trace(tree)), "details": {"graph": tree_graph(tree)}}
    return Writer(data, "c45").ordered(kb.state, c45_list(tree, progress), **shown)


def c45_tree(data: Dataset, confidence: float = 0.25, min_rows: int = 2, progress: Progress = None) -> Tree:
    require_range(1e-9, 0.5, confidence=confidence)
    require_range(1, min_rows=min_rows)
    fewest = min(min_rows, len(data))
    return _pruned(grow(data, _best_ratio, thresholds=True, fewest=fewest, progress=progress), confidence)


def c45_list(tree: Tree, progress: Progress = None) -> list[TableRule]:
    """The leaves as a list, without the conditions and rules that the order and a default make needless."""
    data, judge = tree.data, Judge(tree.data)
    leaves = [leaf._replace(conditions=tightest(leaf.conditions)) for leaf in tree.leaves(in_order=True)]
    judge.set_price(_CONDITION_BITS, sum(leaf.errors for leaf in leaves))
    default = TableRule((), judge.commonest(judge.everyone)) if leaves[-1].conditions else leaves.pop()
    rules = plain = [*leaves, default]
    if all(attribute.plain or EMPTY not in attribute.codes for attribute in data.attributes):  # no two leaves overlap
        leaves = _siblings_joined(leaves) if len(leaves) > MOST_TO_REORDER else leaves
        rules = [*sorted(leaves, key=lambda leaf: -leaf.covers), default]
        plain = [*(rule for rule in rules if rule.label != default.label), default]
    if len(rules) > _MOST_TO_SIMPLIFY:
        return unless_chance(judge.counted(plain), judge)
    if progress:
        progress(f"simplifying {len(rules):,} rules")
    if len(data) > _SIMPLIFYING_ROWS:
        rules = min(_simplified(rules, _stand_in(tree)), plain, key=judge.cost)
    if len(data) <= _SIMPLIFYING_ROWS or len(rules) * len(data) <= _AFFORDABLE:
        rules = _simplified(rules, judge)
    return unless_chance(judge.counted(merged(rules, judge)), judge)


def _siblings_joined(leaves: list[TableRule]) -> list[TableRule]:
    """One rule for the values of a node that all lead to leaves of one class."""
    families: dict[object, list[TableRule]] = {}
    for leaf in leaves:
        *path, last = leaf.conditions
        families.setdefault((*path, last.attribute, leaf.label) if last.op == "∈" else leaf, []).append(leaf)
    joined = []
    for family in families.values():
        paths, labels, covers, errors = zip(*family, strict=True)
        last = paths[0][-1]._replace(values=tuple(value for path in paths for value in path[-1].values))
        joined.append(TableRule((*paths[0][:-1], last), labels[0], sum(covers), sum(errors)))
    return joined


def _simplified(rules: list[TableRule], judge: Judge) -> list[TableRule]:
    return settled(rules, judge, lambda rules: reordered(revised(rules, judge, judge.shortened), judge))


def _stand_in(tree: Tree) -> Judge:
    """For a long table: some rows from every leaf, with the tree's own answers, which are all to be kept."""
    leaves = tree.leaf_of_rows()
    rows = sample(leaves, _SIMPLIFYING_ROWS)
    answers = replace(tree.data.classes, codes=tree.counts[leaves[rows]].argmax(axis=1))
    return Judge(replace(tree.data.take(rows), target=answers), price=1e-3)


def _best_ratio(splits: Splits, entropy: Array, sizes: Array) -> Array:
    """The best gain ratio among gains of at least the average. A threshold pays for having been picked from many."""
    gain = entropy - splits.entropy - np.log2(np.maximum(splits.choices, 1)) / sizes
    usable = (splits.choices > 0) & (gain > -TIE)
    average = (gain * usable).sum(axis=0) / np.maximum(usable.sum(axis=0), 1)
    ratio = np.where(usable & (gain >= average - 1e-3), gain / np.maximum(splits.spread, TIE), -1)
    return np.where(usable.any(axis=0), ratio.round(8).argmax(axis=0), LEAF)


def _pruned(tree: Tree, confidence: float) -> Tree:
    """A node becomes a leaf if that is expected to make no more errors than its branches."""
    sizes = tree.counts.sum(axis=1)
    errors = sizes - tree.counts.max(axis=1)
    # Confidence limits alone leave a tree that grows with a noisy table's length, so there a leaf costs extra.
    surcharge = max(0, chance_gain(errors[tree.attribute == LEAF].sum()) - 0.5)
    expected = _error_bound(errors, sizes, confidence) + surcharge
    attribute, below = tree.attribute.copy(), np.zeros(len(sizes))
    for level in reversed(tree.levels):
        attribute[level][expected[level] <= below[level] + 0.1] = LEAF
        np.add.at(below, tree.parent[level], np.where(attribute[level] == LEAF, expected[level], below[level]))
    return replace(tree, attribute=attribute)


def _error_bound(errors: Array, sizes: Array, confidence: float) -> Array:
    """The upper confidence limit on the errors of each node: exact where it has none, else Wilson's."""
    z, rate = NormalDist().inv_cdf(1 - confidence), np.minimum((errors + 0.5) / sizes, 1)
    slack = z**2 / sizes
    wilson = (rate + slack / 2 + np.sqrt(rate * (1 - rate) * slack + slack**2 / 4)) / (1 + slack)
    bound: Array = sizes * np.where(errors == 0, 1 - confidence ** (1 / sizes), wilson)
    return bound
