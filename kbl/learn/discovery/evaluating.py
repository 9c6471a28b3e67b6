"""Findings, put to the test on the rows that were held out."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import NamedTuple

import numpy as np

from kbl.learn.datasets.dataset import Array, Dataset
from kbl.learn.discovery.items import Transactions
from kbl.learn.discovery.itemsets import ones
from kbl.learn.discovery.mining import Association, Mined, least_confidence
from kbl.learn.tabular.conditions import TableRule
from kbl.learn.tabular.lists import Judge, deciding
from kbl.logic.learned import Learned

_FEWEST_TO_TELL, _TOLERANCE = 5, 0.05
_CONSIDERED, _FRESH = 3000, 0.3


class Tested(NamedTuple):
    mined: Association
    held_out: Association

    @property
    def verdict(self) -> str:
        """Confirmed if its held-out confidence is clearly above chance, and not clearly below what was mined."""
        rule = self.held_out
        if rule.covers < _FEWEST_TO_TELL:
            return "untested"
        holding, failing = least_confidence(np.array(rule.covers), np.array([rule.holds, rule.covers - rule.holds]))
        sound = holding > rule.usual / rule.rows and 1 - failing >= self.mined.confidence - _TOLERANCE
        return "confirmed" if sound else "not confirmed"


def best_tested(mined: Mined, held_out: Transactions, count: int, without: str | None = None) -> list[Tested]:
    """The best rules that do not mention the predicate `without`, and that do not repeat each other."""
    best = islice(_fresh(mined, without), count)
    return [Tested(rule, Association.counted(rule.conditions, rule.conclusion, held_out)) for rule in best]


def _fresh(mined: Mined, without: str | None) -> Iterator[Association]:
    """A rule is passed over if earlier ones have its items, or give its conclusion for most of its rows."""
    among, said = mined.among, set()
    explained = defaultdict[int, Array](lambda: np.zeros_like(among.mined))
    for rule in islice(mined.ranked(), _CONSIDERED):
        items = (*rule.conditions, rule.conclusion)
        if frozenset(items) in said or any(among.items[item].family.name == without for item in items):
            continue
        if ones((rows := among.having(items)) & ~explained[rule.conclusion]) >= _FRESH * rule.holds:
            said.add(frozenset(items))
            explained[rule.conclusion] |= rows
            yield rule


@dataclass(frozen=True)
class Model:
    """Rules that conclude the target of `data`. The first that fits a row decides."""

    data: Dataset
    training: Array
    rules: Sequence[TableRule]
    learned: Learned

    @property
    def tested(self) -> Dataset:
        """The held-out rows or, if there are none, all."""
        return self.data if self.training.all() else self.data.take(np.flatnonzero(~self.training))

    def tested_rules(self) -> list[TableRule]:
        return Judge(self.tested).counted(self.rules)

    def confusion(self) -> Array:
        """A line for each class, a column for each answer, and a last column for no answer."""
        tested, classes = self.tested, len(self.data.classes.values)
        answers = np.array([*(rule.label for rule in self.rules), classes])[deciding(self.rules, tested)]
        cells = np.bincount(tested.classes.codes * (classes + 1) + answers, minlength=classes * (classes + 1))
        return cells.reshape(classes, classes + 1)

    def accuracy(self) -> float:
        return float(self.confusion().trace() / len(self.tested))

    def baseline(self) -> float:
        """The accuracy of always answering the class that is commonest in the mined rows."""
        return float((self.tested.classes.codes == np.bincount(self.data.classes.codes[self.training]).argmax()).mean())

    def noted(self) -> Learned:
        if self.training.all():
            return self.learned
        remark = f"Right on {self.accuracy():.1%} of {len(self.tested):,} held-out rows."
        return replace(self.learned, comments=(*self.learned.comments, remark))
