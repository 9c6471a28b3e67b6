"""Small changes to a rule list, each judged by what it does to the whole list."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from math import sqrt
from typing import TypeAlias

import numpy as np

from kbl.learn.common.bitsets import as_mask
from kbl.learn.tabular.conditions import Condition, Conditions, TableRule, threshold
from kbl.learn.tabular.lists import Judge, Stakes
from kbl.logic.values import sort_key

Revision: TypeAlias = Callable[[Conditions, Stakes], Conditions]

_ROUNDS = 4
MOST_TO_REORDER = 150


def settled(
    rules: list[TableRule], judge: Judge, step: Callable[[list[TableRule]], list[TableRule]]
) -> list[TableRule]:
    """Repeat a step while it lowers the list's cost."""
    for _ in range(_ROUNDS):
        cost, rules = judge.cost(rules), step(rules)
        if judge.cost(rules) >= cost:
            break
    return rules


def revised(rules: Sequence[TableRule], judge: Judge, revise: Revision) -> list[TableRule]:
    """Revise each rule where it stands, drop those that do not earn their price, and choose the default anew."""
    kept, reach = [], judge.everyone
    for rule, right in zip(rules[:-1], judge.right_from(rules)[1:], strict=True):
        stakes = judge.stakes(rule.label, reach, right)
        conditions = revise(rule.conditions, stakes)
        covered = judge.covered(conditions)
        # A rule that spoils many rows may be ahead by luck alone.
        luck = 3 * max(0, sqrt((covered & stakes.losses).bit_count()) - 2)
        if judge.worth(conditions, stakes) > luck:
            kept.append(TableRule(conditions, rule.label))
            reach &= ~covered
    return [*kept, TableRule((), judge.commonest(reach))]


def placed(rule: TableRule, rules: Sequence[TableRule], judge: Judge) -> list[TableRule]:
    """The list with the rule where it does most good; of equal places, the last."""
    covered, places = judge.covered(rule.conditions), zip(judge.reaching(rules), judge.right_from(rules), strict=True)
    _, place = max((judge.stakes(rule.label, *context).net(covered), place) for place, context in enumerate(places))
    return [*rules[:place], rule, *rules[place:]]


def reordered(rules: list[TableRule], judge: Judge) -> list[TableRule]:
    for rule in rules[:-1] if len(rules) <= MOST_TO_REORDER else ():
        rules = placed(rule, [other for other in rules if other is not rule], judge)
    return rules


def merged(rules: list[TableRule], judge: Judge) -> list[TableRule]:
    """Join rules that differ in one value, as `v ∈ {a, b}`, where that makes no more errors."""
    return rules if len(rules) > MOST_TO_REORDER else settled(rules, judge, lambda rules: _merged_once(rules, judge))


def _merged_once(rules: list[TableRule], judge: Judge) -> list[TableRule]:
    errors, first_with = judge.errors(rules), dict[object, tuple[int, Condition]]()
    kept = dict(enumerate(rules))
    for position, rule in enumerate(rules):
        for own in (condition for condition in rule.conditions if condition.op == "∈"):
            rest = rule.label, own.attribute, frozenset(rule.conditions) - {own}
            first, other = first_with.setdefault(rest, (position, own))
            if first == position or first not in kept or {*kept[first].conditions} - {other} != rest[2]:
                continue
            both = own._replace(values=tuple(sorted({*other.values, *own.values}, key=sort_key)))
            joined = TableRule(tuple(both if c == own else c for c in rule.conditions), rule.label)
            trial = {p: joined if p == first else r for p, r in kept.items() if p != position}
            if judge.data.attributes[own.attribute].arity == 2 and judge.errors(list(trial.values())) <= errors:
                kept, first_with[rest] = trial, (first, both)
                break
    return list(kept.values())


def sharpened(rules: Sequence[TableRule], judge: Judge) -> list[TableRule]:
    """With each threshold in the middle of the best gap between the rows that it decides."""

    def sharpen(conditions: Conditions, stakes: Stakes) -> Conditions:
        for i, condition in enumerate(conditions):
            if condition.op in ("≤", ">"):
                rows = judge.covered(conditions[:i] + conditions[i + 1 :])
                moved = _best_bound(condition, Stakes(stakes.wins & rows, stakes.losses & rows), judge)
                conditions = (*conditions[:i], moved, *conditions[i + 1 :])
        return conditions

    return revised(rules, judge, sharpen)


def _best_bound(condition: Condition, stakes: Stakes, judge: Judge) -> Condition:
    attribute = judge.data.attributes[condition.attribute]
    wins, losses = (attribute.counts(as_mask(side, len(judge.data))) for side in stakes)
    used = np.flatnonzero(wins + losses)
    if len(used) < 2:
        return condition
    below = (wins - losses)[used].cumsum()
    net = (below if condition.op == "≤" else below[-1] - below)[:-1]
    now = stakes.net(judge.passing(condition))
    cut = int(used.searchsorted(attribute.above(condition.values[0]))) - 1
    if net.max() > now + judge.price / 2:
        cut = int(net.argmax())
    if not 0 <= cut < len(net):
        return condition
    return condition._replace(values=(threshold(attribute, used[cut], used[cut + 1]),))
