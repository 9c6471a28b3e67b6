"""Association rules from transactions: how low the support can go, and which rules come first."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from kbl.learn.datasets.dataset import Array
from kbl.learn.discovery.implications import Implications, implications
from kbl.learn.discovery.items import Item, Transactions
from kbl.learn.discovery.itemsets import Itemsets, TooManyItemsets, ones
from kbl.logic.errors import LearningError

MAX_ITEMSETS = 1_000_000
_MAX_WORK = 1e10
"""Words of intersections, which take about a second for each 1e9."""
_COMFORTABLE = 50_000
"""With no support given, it goes down while there are at most this many itemsets."""
_SUPPORTS = (
    1,
    0.95,
    0.9,
    0.8,
    0.6,
    0.5,
    0.4,
    *(step / 10**power for power in range(2, 9) for step in (30, 20, 15, 10, 7, 5)),
)
_CONFIDENCES = (0.8, 0.5, 0.2)
_SAMPLE_ROWS, _SAMPLE_HITS = 4096, 30


class Association(NamedTuple):
    """The items are positions in `Transactions.items`, and the rest are numbers of rows."""

    conditions: tuple[int, ...]
    conclusion: int
    rows: int
    covers: int
    holds: int
    usual: int
    """The rows that have the conclusion, whatever else they have."""

    @classmethod
    def counted(cls, conditions: tuple[int, ...], conclusion: int, among: Transactions) -> Association:
        counts = (int(ones(among.having(items))) for items in (conditions, (*conditions, conclusion), (conclusion,)))
        return cls(conditions, conclusion, len(among), *counts)

    @property
    def support(self) -> float:
        return self.holds / self.rows

    @property
    def confidence(self) -> float:
        return self.holds / max(self.covers, 1)

    @property
    def lift(self) -> float:
        return self.confidence * self.rows / max(self.usual, 1)

    def sides(self, among: Transactions) -> tuple[list[Item], Item]:
        return [among.items[item] for item in self.conditions], among.items[self.conclusion]

    def text(self, among: Transactions) -> str:
        conditions, conclusion = self.sides(among)
        return f"{' ∧ '.join(map(str, conditions))} → {conclusion}"


Ranking = Callable[[Array, Array, Array, int], Array]
"""From each rule's `covers`, `holds` and `usual`, and the number of rows, to its merit."""


def _correlation(covers: Array, holds: Array, usual: Array, rows: int) -> Array:
    merit: Array = (holds * rows - covers * usual) / np.sqrt(covers * usual * (rows - covers) * (rows - usual) + 1e-9)
    return merit


def least_confidence(covers: Array, holds: Array, *_: object) -> Array:
    """The lower end of Wilson's 95% interval, so that 99 of 100 rows count for more than 9 of 9."""
    least: Array = (holds + 1.92 - 1.96 * np.sqrt(holds * (1 - holds / covers) + 0.96)) / (covers + 3.84)
    return least


RANKINGS: dict[str, Ranking] = {
    "correlation": _correlation,
    "confidence": lambda covers, holds, usual, rows: holds / covers,
    "lift": lambda covers, holds, usual, rows: holds / covers / usual,
    "support": lambda covers, holds, usual, rows: holds,
}


@dataclass(frozen=True)
class Mined:
    among: Transactions
    itemsets: Itemsets
    support: float
    confidence: float
    found: Implications
    redundant: int

    def __len__(self) -> int:
        return len(self.found.holds)

    def ranked(self, ranking: Ranking = _correlation) -> Iterator[Association]:
        """The best first; of equals, the shortest and then the commonest."""
        found, rows = self.found, len(self.among)
        usual = ones(self.among.bits & self.among.mined)[found.conclusion]
        merit = ranking(found.covers.astype(float), found.holds.astype(float), usual.astype(float), rows)
        for rule in np.lexsort((found.conclusion, -found.holds, found.depth, -merit.round(12))):
            conditions = tuple(sorted(self.itemsets.members(found.depth[rule], found.conditions[rule])))
            counts = (int(column[rule]) for column in (found.covers, found.holds, usual))
            yield Association(conditions, int(found.conclusion[rule]), rows, *counts)


class Frequent(NamedTuple):
    among: Transactions
    itemsets: Itemsets
    support: float

    def rules(self, confidence: float | None, improvement: float, about: str | None = None) -> Mined:
        """With `about`, only those that conclude that predicate. With no `confidence`, the highest that finds any."""
        wanted = np.array([about in (None, item.family.name) for item in self.among.items], bool)
        for least in _CONFIDENCES if confidence is None else [confidence]:
            found, redundant = implications(self.itemsets, len(self.among), least, improvement, wanted)
            if len(found.holds):
                break
        return Mined(*self, least, found, redundant)


def frequent(among: Transactions, support: float | None, size: int | None = None) -> Frequent:
    """The itemsets of at most `size` items. Too low a support is refused, with one that works."""
    if support is None:
        size, too_few = size or 4, min(4, max(1, len(among) // 10))
        floor = 0.001 if among.items and among.items[0].family.kind == "basket" else 0.01
        support = _lowest(among, max(floor, (too_few + 0.01) / len(among)), size, _COMFORTABLE) or 1
    with suppress(TooManyItemsets):
        # If a long table has many itemsets, a sample at a support no lower shows an explosion in an eighth of the time.
        trial = max(support, 8 * _SAMPLE_HITS / len(among))
        if (step := _sampling_step(among, trial)) > 3:
            with suppress(TooManyItemsets):
                return Frequent(among, _itemsets(among, support, size, _COMFORTABLE), support)
            _itemsets(among, trial, size, 2 * MAX_ITEMSETS, step)
        return Frequent(among, _itemsets(among, support, size, MAX_ITEMSETS), support)
    workable = _lowest(among, support * 1.01, size, MAX_ITEMSETS // 4)
    message = f"a support of {support:g} gives too many itemsets to try or to keep (at most {MAX_ITEMSETS:,})"
    hint = f"a support of {workable:g} works; or allow fewer conditions" if workable else "allow fewer conditions"
    raise LearningError.of("support-too-low", message, hint=hint)


def _lowest(among: Transactions, floor: float, size: int | None, limit: int) -> float | None:
    """The lowest round support with few enough itemsets. Their number grows so fast that the last try costs most."""
    lowest = None
    with suppress(TooManyItemsets):
        for support in _SUPPORTS:
            if support < floor:
                break
            _itemsets(among, support, size, limit, _sampling_step(among, support))
            lowest = support
    return lowest


def _sampling_step(among: Transactions, support: float) -> int:
    """One row in this many tells about how many itemsets there are."""
    return max(1, int(len(among) / max(_SAMPLE_ROWS, _SAMPLE_HITS / support)))


def _rows_for(support: float, rows: int) -> int:
    return max(1, math.ceil(round(support * rows, 6)))


def _itemsets(among: Transactions, support: float, size: int | None, limit: int, step: int = 1) -> Itemsets:
    if _rows_for(support, len(among)) < among.fewest:
        raise TooManyItemsets
    mined = among.mined[::step]
    work = _MAX_WORK * max(limit / MAX_ITEMSETS, 0.2) / step
    return Itemsets(among.bits[:, ::step] & mined, _rows_for(support, int(ones(mined))), limit, size, work)
