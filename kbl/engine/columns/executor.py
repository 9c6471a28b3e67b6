"""Runs a plan as a pipeline of chunks of bindings."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

from kbl.analysis.core import Absent, Apply, Build, Goal, Match, Same, variables_in
from kbl.engine.budget import Budget
from kbl.engine.codebook import Codebook
from kbl.engine.columns import aggregates, calls, joins
from kbl.engine.columns.frames import Frame, Live
from kbl.engine.columns.keys import Array
from kbl.engine.columns.relation import ColumnSet
from kbl.engine.planner import Plan
from kbl.logic.formulas import Pred
from kbl.logic.terms import Var

Parts = Callable[[Pred], Sequence[ColumnSet]]
"""Gives a predicate's rows, as one or more disjoint relations."""

_FEW_REPEATS = 256


def _crossings(goals: Sequence[Goal]) -> set[int]:
    """The first of each two goals in a row that are linked to what is bound, and have the same new variables."""
    found: set[int] = set()
    bound: set[Var] = set()
    for number, (goal, following) in enumerate(pairwise(goals)):
        new = goal.variables - bound
        linked = new and new == following.variables - bound and new not in (goal.variables, following.variables)
        if linked and type(goal) is type(following) is Match and number - 1 not in found:
            found.add(number)
        bound |= new
    return found


class PlanRun:
    def __init__(self, plan: Plan, parts: Parts, book: Codebook, budget: Budget) -> None:
        self.rule, self._goals, self._parts, self._book, self._budget = plan.rule, plan.goals, parts, book, budget
        later = [plan.goals[number + 1 :] for number in range(len(plan.goals))]
        self._live = [variables_in(plan.rule.args).union(*(goal.variables for goal in goals)) for goals in later]
        self._crossings = _crossings(plan.goals)
        self._repeating = {
            number
            for number, goal in enumerate(plan.goals)
            if not goal.variables <= self._live[number] and Match in map(type, later[number])
        }

    def starts(self, delta: ColumnSet | None) -> Iterable[Frame]:
        """The bindings after the first goal, in chunks that can be finished independently."""
        nothing_bound = [Frame(1, {}, self._book)]
        return self._through(0, nothing_bound, delta) if self._goals else nothing_bound

    def conclusions(self, start: Frame) -> Iterator[list[Array]]:
        frames: Iterable[Frame] = [start]
        for number in range(1, len(self._goals)):
            if number in self._crossings:
                frames = self._from_the_smaller_side(number, frames)
            elif number - 1 not in self._crossings:
                frames = self._through(number, frames, None)
        for frame in frames:
            yield [frame.column(arg) for arg in self.rule.args or (0,)]

    def _through(self, number: int, frames: Iterable[Frame], delta: ColumnSet | None) -> Iterator[Frame]:
        for frame in frames:
            for result in self._goal(self._goals[number], frame, self._live[number], delta):
                thin = number in self._repeating and result.size > _FEW_REPEATS
                yield self._thinned(number, result) if thin else result

    def _from_the_smaller_side(self, number: int, frames: Iterable[Frame]) -> Iterator[Frame]:
        """Two goals must agree on a new variable. Each binding lists the goal with fewer rows and checks the other.

        This keeps the hubs of a skewed graph from making a cyclic join quadratic.
        """
        pair: list[Any] = list(self._goals[number : number + 2])
        live = self._live[number + 1].union(*(goal.variables for goal in pair))
        for frame in frames:
            first, second = (joins.match_counts(goal, self._parts(goal.pred), frame) for goal in pair)
            for (listed, checked), mask in [(pair, first <= second), (pair[::-1], first > second)]:
                for joined in self._goal(listed, frame.keeping(mask, live), live) if mask.any() else ():
                    yield from self._goal(checked, joined, self._live[number + 1])

    def _thinned(self, number: int, frame: Frame) -> Frame:
        """Without the repeats that dropping a variable leaves, for as long as looking for them pays."""
        if not frame.columns:
            return frame._replace(size=1)
        rows = ColumnSet.of_repeating(len(frame.columns), list(frame.columns.values()), self._book)
        if len(rows) > 0.7 * frame.size:
            self._repeating.discard(number)
        return Frame(len(rows), dict(zip(frame.columns, rows.columns, strict=True)), self._book)

    def _goal(self, goal: Goal, frame: Frame, live: Live, delta: ColumnSet | None = None) -> Iterator[Frame]:
        self._budget.afford(0, self.rule)
        results: Iterable[Frame]
        match goal:
            case Match():
                results = joins.join(goal, self._parts(goal.pred) if delta is None else [delta], frame, live)
            case Absent():
                results = [frame.keeping(joins.match_counts(goal, self._parts(goal.pred), frame) == 0, live)]
            case Same():
                given, other = goal.args if frame.has(goal.args[0]) else goal.args[::-1]
                results = [frame.binding([other], [frame.column(given)], live)]
            case Build():
                results = calls.build(goal, frame, live)
            case Apply() if goal.builtin.external:
                watched = replace(goal.builtin, run=self._budget.watching(self.rule, goal.builtin.run))
                results = calls.apply(replace(goal, builtin=watched), frame, live)
            case Apply():
                results = calls.apply(goal, frame, live)
            case _:
                results = [aggregates.reduce(goal, self._parts(goal.pred), frame, live)]
        return (result for result in results if result.size)
