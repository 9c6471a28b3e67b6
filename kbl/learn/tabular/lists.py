"""Ordered rule lists: the first rule that fits a row decides, and the last has no conditions.

A set of rows is a Python integer with one bit a row.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import accumulate
from math import log2, sqrt
from operator import and_
from typing import NamedTuple

import numpy as np

from kbl.learn.common.bitsets import as_set
from kbl.learn.datasets.dataset import Array, Dataset
from kbl.learn.tabular.conditions import Condition, Conditions, TableRule

_CACHED_BITS = 1 << 31
_TINY = 1 / 120
"""Caps the price in a table of a few dozen rows, where there is no room for a rule to cover many."""


def size(conditions: Iterable[Condition]) -> int:
    return sum(condition.size for condition in conditions)


class Stakes(NamedTuple):
    """The rows that a rule at some place in a list would put right by covering them, and those it would spoil."""

    wins: int
    losses: int

    def net(self, rows: int) -> int:
        return (rows & self.wins).bit_count() - (rows & self.losses).bit_count()


class Judge:
    """Weighs lists on one dataset: a list costs its errors, plus `price` for each condition."""

    def __init__(self, data: Dataset, price: float = 0) -> None:
        self.data, self.price, self.everyone = data, price, (1 << len(data)) - 1
        self.of_class = [as_set(data.classes.codes == label) for label in range(len(data.classes.values))]
        self.passing = lru_cache(_CACHED_BITS // len(data))(lambda condition: as_set(condition.passes(data)))

    def set_price(self, bits: float, errors: int) -> None:
        """A condition takes so many bits to state. So does correcting some errors: many in noisy data, few in clean."""
        odds = (len(self.data) - errors + 1) * max(1, len(self.of_class) - 1) / (errors + 1)
        self.price = min(bits / log2(1 + odds) + chance_gain(errors), bits * len(self.data) * _TINY)

    def covered(self, conditions: Iterable[Condition]) -> int:
        rows = self.everyone
        for condition in conditions:
            rows &= self.passing(condition)
        return rows

    def reaching(self, rules: Sequence[TableRule]) -> list[int]:
        """For each rule, the rows that no earlier rule fits."""
        reach = [self.everyone]
        for rule in rules[:-1]:
            reach.append(reach[-1] & ~self.covered(rule.conditions))
        return reach

    def right_from(self, rules: Sequence[TableRule]) -> list[int]:
        """For each rule, the rows that the list would get right if it began there."""
        right = [0]
        for rule in reversed(rules):
            right.append(self._right_with(rule, right[-1]))
        return right[:0:-1]

    def _right_with(self, rule: TableRule, right_without: int) -> int:
        return right_without ^ (self.covered(rule.conditions) & (right_without ^ self.of_class[rule.label]))

    def stakes(self, label: int, reach: int, right: int) -> Stakes:
        changed = reach & (right ^ self.of_class[label])
        return Stakes(wins := changed & self.of_class[label], changed ^ wins)

    def worth(self, conditions: Sequence[Condition], stakes: Stakes) -> float:
        return stakes.net(self.covered(conditions)) - self.price * size(conditions)

    def errors(self, rules: Sequence[TableRule]) -> int:
        right = 0
        for rule in reversed(rules):
            right = self._right_with(rule, right)
        return len(self.data) - right.bit_count()

    def cost(self, rules: Sequence[TableRule]) -> float:
        return self.errors(rules) + self.price * sum(size(rule.conditions) for rule in rules)

    def shortened(self, conditions: Conditions, stakes: Stakes) -> Conditions:
        """Without the conditions that do not earn their price, the least useful going first."""
        while len(conditions) > 1:
            passing = list(map(self.passing, conditions))
            before = list(accumulate(passing, and_, initial=self.everyone))
            after = list(accumulate(reversed(passing), and_, initial=self.everyone))
            gains = [
                stakes.net(before[i] & after[-2 - i]) + self.price * condition.size
                for i, condition in enumerate(conditions)
            ]
            if max(gains) < stakes.net(before[-1]):
                break
            dropped = gains.index(max(gains))
            conditions = conditions[:dropped] + conditions[dropped + 1 :]
        return conditions

    def commonest(self, rows: int) -> int:
        """Ties go to the class that is commoner overall."""
        counts = [((rows & own).bit_count(), own.bit_count()) for own in self.of_class]
        return counts.index(max(counts))

    def counted(self, rules: Sequence[TableRule]) -> list[TableRule]:
        """Each rule with the number of rows that it decides, and of those that it gets wrong."""
        counted, reach = [], self.everyone
        for rule in rules:
            decided = reach & self.covered(rule.conditions)
            covers, right = decided.bit_count(), (decided & self.of_class[rule.label]).bit_count()
            counted.append(rule._replace(covers=covers, errors=covers - right))
            reach ^= decided
        return counted


def chance_gain(errors: int) -> float:
    """About how many of so many errors a test can remove by luck."""
    return sqrt(errors) / 30


def deciding(rules: Sequence[TableRule], data: Dataset) -> Array:
    """For each row, the position of the first rule that fits it, or -1."""
    positions = np.full(len(data), -1)
    # Neighbouring leaves of a tree begin alike, so the rows that pass each beginning are kept.
    passing: list[tuple[Condition | None, Array]] = [(None, np.arange(len(data)))]
    for position, rule in enumerate(rules):
        for depth, condition in enumerate(rule.conditions, 1):
            if depth == len(passing) or passing[depth][0] != condition:
                rows = passing[depth - 1][1]
                passing[depth:] = [(condition, rows[condition.passes(data, rows)] if len(rows) else rows)]
        rows = passing[len(rule.conditions)][1]
        positions[rows[positions[rows] < 0]] = position
    return positions


def predict(rules: Sequence[TableRule], data: Dataset) -> Array:
    """The code of each row's class."""
    labels: Array = np.array([rule.label for rule in rules])[deciding(rules, data)]
    return labels
