"""ID3 (Quinlan, 1986): split on the attribute that leaves the least entropy, until each leaf has one class."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from kbl.learn.common.options import Progress
from kbl.learn.datasets.dataset import Array, Dataset, require_classes
from kbl.learn.datasets.gathering import labelled_dataset, require_among
from kbl.learn.tabular.showing import tree_graph, tree_trace
from kbl.learn.tabular.splits import TIE, Splits
from kbl.learn.tabular.tree import LEAF, Tree, grow
from kbl.learn.tabular.writing import Writer
from kbl.logic.learned import Learned
from kbl.logic.memory import collector_paused
from kbl.logic.printing import show_name
from kbl.logic.wording import names_in

if TYPE_CHECKING:
    from kbl.knowledge import KnowledgeBase

_MANY_NUMBERS = 10


def id3(
    kb: KnowledgeBase,
    target: str | None = None,
    *,
    order: Sequence[str] = (),
    attributes: Sequence[str] = (),
    ignore: Sequence[str] = (),
    progress: Progress = None,
) -> Learned:
    """The textbook decision tree: one branch for each value, one rule for each leaf.

    Ties go to the earliest column. `order` names attributes to split on first, whatever their entropy. A row with a
    value that the tree never saw stays unknown.
    """
    data = require_classes(labelled_dataset(kb, target, attributes, ignore))
    order = names_in(order)
    tree = id3_tree(data, order, progress)
    with collector_paused():
        rules = list(tree.leaves())
        tested = np.unique(tree.attribute)
        comments = [
            f"Each number in {show_name(attribute.name)} is a category of its own; c45 finds thresholds."
            for position, attribute in enumerate(data.attributes)
            if position in tested and attribute.numeric and len(attribute.values) > _MANY_NUMBERS
        ]
        writer = Writer(data, "id3", **({"order": list(order)} if order else {}))
        return writer.disjoint(
            rules, comments=comments, trace=tuple(tree_trace(tree)), details={"graph": tree_graph(tree)}
        )


def id3_tree(data: Dataset, order: Sequence[str] = (), progress: Progress = None) -> Tree:
    names = [attribute.name for attribute in data.attributes]
    for name in order:
        require_among(name, names, "attribute")

    def least_entropy(splits: Splits, _entropy: Array, _sizes: Array) -> Array:
        cost = np.where(splits.choices > 0, splits.entropy, np.inf)
        for rank, position in enumerate(map(names.index, order)):
            cost[position, splits.choices[position] > 0] = rank - len(order)
        least = cost.min(axis=0)
        return np.where(np.isinf(least), LEAF, (cost <= least + TIE).argmax(axis=0))

    return grow(data, least_entropy, thresholds=False, progress=progress)
