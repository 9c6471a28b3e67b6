"""Finds the values that a recursion may compute for ever, so that only its facts can stop it.

`manager(x, y) ∧ level(y, n) → level(x, n + 1)` ends at the top of a firm, but not on a cycle. Nor does it if the
manager of the top is missing and could be anyone, which is why the possible copy then has ANY for `n + 1`.
"""

from __future__ import annotations

from collections.abc import Container, Sequence
from typing import NamedTuple

from kbl.analysis.core import Apply, Build, CoreRule, Match
from kbl.logic.formulas import Pred
from kbl.logic.terms import Var

_NEVER_GROWING = {"mod", "rem", "sign", "min", "max", "gcd"}


class Recursion(NamedTuple):
    calls: Sequence[Match] = ()
    growers: Sequence[Apply | Build] = ()
    """The goals that can compute ever new values, with no comparison to hold them back."""


def _can_grow(goal: Apply | Build) -> bool:
    return isinstance(goal, Build) or (goal.builtin.kind == "function" and goal.builtin.name not in _NEVER_GROWING)


def _compared(goals: list[Apply]) -> set[Var]:
    """The variables that an order comparison reads, also within an expression."""
    found = {var for goal in goals if goal.builtin.ordering for var in goal.variables}
    for goal in reversed(goals):  # an expression's parts come before it
        if goal.result in found:
            found |= goal.variables
    return found


def recursion_in(rule: CoreRule, own: Container[Pred]) -> Recursion:
    """`own` has the predicates of the rule's component."""
    calls = [goal for goal in rule.readings if type(goal) is Match and goal.pred in own]
    compared = _compared([goal for goal in rule.body if type(goal) is Apply])
    fed_back = set(rule.args).union(*(call.variables for call in calls)) if calls else set()
    producers = [goal for goal in rule.body if isinstance(goal, Apply | Build) and goal.result in fed_back]
    return Recursion(calls, [goal for goal in producers if _can_grow(goal) and compared.isdisjoint(goal.variables)])


def is_unconditional(rule: CoreRule, recursion: Recursion) -> bool:
    """Whether it makes a new value of whatever facts it reads, as `p(x) ∧ p(y) → p(x + y)` does."""
    matched = [var for goal in rule.readings for var in goal.variables]
    computing = sum(isinstance(goal, Apply | Build) and goal.result not in (None, *matched) for goal in rule.body)
    joins = len(set(matched)) < len(matched)
    return bool(recursion.growers) and not joins and len(rule.readings) + computing == len(rule.body)
