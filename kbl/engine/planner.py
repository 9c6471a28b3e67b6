"""Chooses the order of a rule's goals."""

from __future__ import annotations

import math
from collections.abc import Callable, Container, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from kbl.analysis.core import READING, Absent, Apply, Build, CoreRule, Goal, Match, Reading, Same, pick, positions_bound
from kbl.analysis.core import RuleSet as Rules
from kbl.analysis.demand import Order
from kbl.analysis.modes import Modes, has_inputs
from kbl.engine.relations import Relation, fanout
from kbl.logic.builtins import IN_RANGE
from kbl.logic.formulas import Pred
from kbl.logic.terms import Var

Estimate = Callable[[Reading, tuple[int, ...]], float]
"""The rows that a goal yields for each row before it, given its bound positions."""

_TEST, _FILTER, _GENERATED = 0.4, 0.5, 3.0
_GROWING_FANOUT, _GROWING_SIZE = 8.0, 1e7
_RANGE = 200.0
"""Enough that a range within a range goes to the columns, which mind the limits as they work."""
_STARTS_TRIED, _WORTH_TRYING = 6, 1000


class Plan(NamedTuple):
    rule: CoreRule
    order: tuple[int, ...]
    """The numbers of the rule's goals."""
    from_delta: bool
    """Whether the first goal reads only the rows that are new."""
    cost: float
    """An estimate of the rows handled."""

    @property
    def goals(self) -> tuple[Goal, ...]:
        return pick(self.rule.body, self.order)


def _rank(goal: Goal, bound: set[Var], others: Sequence[Goal], estimate: Estimate) -> tuple[float, float]:
    """How soon a goal should run, and how many rows it yields for each row that it gets."""
    if isinstance(goal, READING):
        rows = estimate(goal, positions_bound(goal.args, bound))
        return rows, rows
    external = type(goal) is Apply and goal.builtin.external
    if goal.variables <= bound:
        return (1.5 if external else 0), _TEST
    if type(goal) is Same or (type(goal) is Build and goal.result in bound):
        return 0.1, 1
    if type(goal) is Apply and goal.builtin is IN_RANGE:  # it may be huge, and testing a value against it is free
        return _GROWING_SIZE, _RANGE
    if type(goal) is Apply and goal.builtin.kind == "generator":
        return _GENERATED if goal.args else _GROWING_FANOUT, _GENERATED
    # A value that only the conclusion needs is computed last, for the fewest rows.
    needed = any(not other.variables.isdisjoint(goal.variables - bound) for other in others if other is not goal)
    return (1.5 if external else 0.9) if needed else math.inf, 1


def _greedy(
    goals: Sequence[Goal], bound: set[Var], rows: float, estimate: Estimate, ready: Callable[[Goal, set[Var]], bool]
) -> tuple[list[Goal], float]:
    order: list[Goal] = []
    waiting, cost = list(goals), rows
    while waiting:
        ranks = [(*_rank(goal, bound, waiting, estimate), i) for i, goal in enumerate(waiting) if ready(goal, bound)]
        _, factor, position = min(ranks)
        order.append(waiting.pop(position))
        bound |= order[-1].variables
        rows *= factor
        cost += rows
    return order, cost


def plan(
    rule: CoreRule, relations: Mapping[Pred, Relation], growing: Container[Pred], delta: Match | None = None
) -> Plan:
    """Starts from `delta` if there is one, and otherwise from whichever relation looks cheapest in the end."""

    def estimate(goal: Reading, positions: tuple[int, ...]) -> float:
        if type(goal) is not Match:
            return _FILTER if type(goal) is Absent else 0.95
        if len(positions) == len(goal.args):
            return _FILTER
        if goal.pred in growing:
            return _GROWING_FANOUT / len(positions) if positions else _GROWING_SIZE
        return fanout(relations[goal.pred], positions) if positions else len(relations[goal.pred])

    def numbers(goals: Sequence[Goal]) -> tuple[int, ...]:
        return tuple(map(list(map(id, rule.body)).index, map(id, goals)))

    def starting_with(first: Goal, rows: float) -> Plan:
        rest = [goal for goal in rule.body if goal is not first]
        order, cost = _greedy(rest, set(first.variables), rows, estimate, has_inputs)
        return Plan(rule, numbers([first, *order]), delta is not None, cost)

    if delta is not None:
        return starting_with(delta, 1)
    order, cost = _greedy(rule.body, set(), 1, estimate, has_inputs)
    best = Plan(rule, numbers(order), False, cost)
    if cost > _WORTH_TRYING:
        starts = [(estimate(g, positions_bound(g.args, set())), g) for g in rule.body if type(g) is Match]
        for rows, goal in sorted(starts, key=lambda start: start[0])[:_STARTS_TRIED]:
            best = min(best, starting_with(goal, rows), key=lambda candidate: candidate.cost)
    return best


def demand_order(rules: Rules, modes: Modes) -> Order:
    """The order in which demand passes through a rule. It looks at no facts, so that it holds for all of them."""

    @cache
    def order(goals: tuple[Goal, ...], bound: frozenset[Var], own: tuple[Pred, ...]) -> list[Goal]:
        def estimate(goal: Reading, positions: tuple[int, ...]) -> float:
            # Recursive calls come after every condition that could stop them.
            kind = 20 if goal.pred in own else 10 if rules.rules(goal.pred) else 1
            free = len(goal.args) - len(positions) if type(goal) is Match else 0
            if not free:
                return kind - 0.5
            if not positions:
                return 1000 + kind
            return kind + (free / 10 if any(type(goal.args[i]) is Var for i in positions) else 25)

        return _greedy(goals, set(bound), 1, estimate, modes.ready)[0]

    return order
