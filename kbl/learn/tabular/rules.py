"""A short list of rules with exceptions, found by local search on the length of its description."""

from __future__ import annotations

from collections.abc import Sequence
from math import log2
from typing import TYPE_CHECKING

from kbl.learn.common.options import Progress, require_range
from kbl.learn.datasets.dataset import Dataset, require_classes, sample
from kbl.learn.datasets.gathering import labelled_dataset
from kbl.learn.tabular.c45 import c45_list, c45_tree
from kbl.learn.tabular.chance import unless_chance
from kbl.learn.tabular.conditions import TableRule
from kbl.learn.tabular.growing import MOST_ROWS, Grower, candidates
from kbl.learn.tabular.lists import Judge
from kbl.learn.tabular.revising import MOST_TO_REORDER, merged, placed, reordered, revised, settled, sharpened
from kbl.learn.tabular.writing import Writer
from kbl.logic.learned import Learned

if TYPE_CHECKING:
    from kbl.knowledge import KnowledgeBase

_CELLS, _FEWEST_ROWS = 4_000_000, 3000
"""The size of the sample that is searched."""
_REDUNDANCY = 0.7
"""Many candidate conditions say nearly the same, so picking one takes fewer bits than their number suggests."""


def rules(
    kb: KnowledgeBase,
    target: str | None = None,
    *,
    simplicity: float = 1.0,
    attributes: Sequence[str] = (),
    ignore: Sequence[str] = (),
    progress: Progress = None,
) -> Learned:
    """A compact list of rules with exceptions and a default, for noisy tables with any number of classes.

    `simplicity` scales the price of a condition: 2 gives fewer rules, 0.5 more.
    """
    data = require_classes(labelled_dataset(kb, target, attributes, ignore, thresholds=True))
    return Writer(data, "rules").ordered(kb.state, learn_list(data, simplicity, progress))


def learn_list(data: Dataset, simplicity: float = 1.0, progress: Progress = None) -> list[TableRule]:
    """Improve two lists, one grown rule by rule and one from a tree, and keep the one that costs less.

    In a large table the search runs on a sample. Thresholds and the final choice rest on all the rows.
    """
    require_range(1e-6, 1e6, simplicity=simplicity)
    judge, from_tree = Judge(data), c45_list(c45_tree(data, progress=progress), progress)
    rows = sample(data.classes.codes, min(MOST_ROWS, max(_FEWEST_ROWS, _CELLS // len(data.attributes))))
    searched = Judge(data.take(rows))
    if not (conditions := list(candidates(searched.data))):
        return from_tree
    grower, bits = Grower(searched, conditions), simplicity * _REDUNDANCY * log2(len(conditions) + 1)

    # The price depends on how noisy the data is, which only a first list can tell.
    grown = [TableRule((), searched.commonest(searched.everyone))]
    searched.set_price(bits / 2, searched.errors(grown))
    grown = _extended(grown, grower, progress)
    searched.set_price(bits, searched.errors(grown))
    judge.set_price(bits, judge.errors(grown))

    def step(rules: list[TableRule]) -> list[TableRule]:
        return revised(reordered(_extended(rules, grower, progress), searched), searched, grower.regrown)

    found = [settled(start, searched, step) for start in (grown, from_tree) if len(start) < MOST_TO_REORDER]
    found = [revised(sharpened(rules, judge), judge, judge.shortened) for rules in found or [grown]]
    return unless_chance(judge.counted(merged(min([*found, from_tree], key=judge.cost), judge)), judge)


def _extended(rules: list[TableRule], grower: Grower, progress: Progress) -> list[TableRule]:
    """Add a rule for each class in turn, grown as an exception to all rules or to the default, while any pays."""
    judge = grower.judge
    waiting = sorted(range(len(judge.of_class)), key=lambda label: -judge.of_class[label].bit_count())
    while waiting and len(rules) < MOST_TO_REORDER:
        label, reach, right = waiting.pop(0), judge.reaching(rules), judge.right_from(rules)
        grown = dict.fromkeys(grower.grown(judge.stakes(label, reach[end], right[end])) for end in (0, -1))
        if longer := [placed(TableRule(conditions, label), rules, judge) for conditions in grown if conditions]:
            rules = min(longer, key=judge.cost)
            waiting.append(label)
            if progress:
                progress(f"searching: {len(rules)} rules")
    return rules
