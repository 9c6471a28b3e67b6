"""Whether a rule, or a list of them, says more than a search would find in noise."""

from __future__ import annotations

from collections.abc import Sequence
from math import lgamma, log, log2

from kbl.learn.datasets.dataset import Dataset
from kbl.learn.tabular.conditions import Condition, TableRule
from kbl.learn.tabular.lists import Judge

_FEWEST_TO_JUDGE = 30
"""In a shorter table, such as a textbook's, even true rules could be chance."""
_MARGIN = 3
"""In bits. A few tables of noise in a hundred still give a rule."""
_DISTINCT_CUTS = 16
"""Thresholds that lie close together pick nearly the same rows."""


def unless_chance(rules: list[TableRule], judge: Judge) -> list[TableRule]:
    """The default alone, if the rules make mistakes and luck would have given as good ones."""
    if len(judge.data) < _FEWEST_TO_JUDGE or not judge.errors(rules) or beat_chance(rules, judge):
        return rules
    return judge.counted([TableRule((), judge.commonest(judge.everyone))])


def beat_chance(rules: Sequence[TableRule], judge: Judge) -> bool:
    """Whether some rule, alone or in its place, tells more bits about its class than it takes to pick it."""
    reach = judge.everyone
    for rule in rules[:-1]:
        covered, own = judge.covered(rule.conditions), judge.of_class[rule.label]
        for rows in (judge.everyone, reach):
            total, covers, holds, usual = map(int.bit_count, (rows, rows & covered, rows & covered & own, rows & own))
            if beats_luck(total, covers, holds, usual, _bits_to_pick(rule, judge.data)):
                return True
        reach &= ~covered
    return False


def beats_luck(rows: int, covers: int, holds: int, usual: int, picking: float) -> bool:
    """For a conclusion that `holds` in some of the rows that a rule `covers`, and in `usual` of all `rows`.

    Luck gives b bits of mutual information about once in 2**b tries, and the rule was the best of 2**`picking`.
    """

    def spread(some: int, among: int) -> float:
        return sum(part * log2(among / part) for part in (some, among - some) if part)

    return spread(usual, rows) - spread(holds, covers) - spread(usual - holds, rows - covers) > picking + _MARGIN


def _bits_to_pick(rule: TableRule, data: Dataset) -> float:
    """From all rules of its length."""

    def choices(condition: Condition) -> int:
        attribute = data.attributes[condition.attribute]
        values = min(len(attribute.values), _DISTINCT_CUTS) if attribute.ordered else len(attribute.values)
        signs = 2 if values > 2 else 1
        return len(data.attributes) * signs * int(values**condition.size)

    orders = lgamma(len(rule.conditions) + 1) / log(2)
    return sum(log2(choices(condition)) for condition in rule.conditions) - orders + log2(len(data.classes.values))
