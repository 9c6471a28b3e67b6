"""The search for rules that do not call the target: which joins to make, and which examples to aim at."""

from __future__ import annotations

import heapq
import itertools
import math
from collections.abc import Callable
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np

from kbl.engine.columns.keys import Array
from kbl.learn.common.bitsets import as_set
from kbl.learn.relational.beam import Beam, Focus
from kbl.learn.relational.coding import Code
from kbl.learn.relational.conditions import (
    EXAMPLE,
    LITERAL,
    MOST_ROWS,
    Bindings,
    Body,
    Join,
    bits_of,
    literals_in,
    only_joins,
    satisfying,
)
from kbl.learn.relational.effort import GLANCE, NARROW, WIDE, Effort, Scope, Turns
from kbl.learn.relational.language import Language
from kbl.learn.relational.selection import Candidate, Chosen, Selection, without
from kbl.learn.relational.table import Branch, Table

_TABLES_KEPT = 12
_WIDENING = 2.0
"""The distance from a table to the same with a wide scope."""

Source = tuple[Body, Scope]
"""What a table is made from."""
_START: Source = (), NARROW


class Node(NamedTuple):
    priority: float
    order: int
    source: Source
    distance: float
    """How far it is from the empty body."""


class Goal(NamedTuple):
    """To find one more rule."""

    beside: Chosen
    pure: bool


class Search:
    """Shares its work among three lines of attack.

    The simplest bodies, in order, lead to chains of joins that pay off only together. Extending the most promising
    rule leads to long rules that pay off step by step. And once the program changes, the tables that gave its rules
    may have better ones. `root` binds the head's variables, and may have several rows for one example.
    """

    def __init__(self, language: Language, root: Bindings, code: Code, effort: Effort, steps: int = 0) -> None:
        self._language, self._root, self._code, self._effort = language, root, code, effort
        self.selection = Selection(code, (language.bias.rules or code.positives) - steps, effort)
        self.on_table: Callable[[Table], object] = lambda table: None
        self._simplest: list[Node] = [Node(0, 0, _START, 0)]
        self._promising: list[Node] = []
        self._revisits: list[tuple[Source, Goal]] = []
        self._turns, self._order, self._explored = Turns(effort), itertools.count(), 0
        self._programs: tuple[Chosen, Chosen] = (), ()
        self._seen: set[object] = set()
        self._foci: dict[tuple[tuple[int, int], bool], Focus] = {}
        self._sources: dict[int, Source] = {}
        """Of each candidate rule."""
        self._table = lru_cache(_TABLES_KEPT)(self._new_table)
        positive = root[EXAMPLE] < code.positives
        self._constants = {var: language.recurring(root[var][positive], language.origin[var]) for var in language.head}

    def glance(self) -> None:
        """Look only for a few very short rules."""
        before = None
        while before != self.selection.best:
            before = self.selection.best
            self._aim(((), GLANCE), Goal(before, False))

    def advance(self, bound: float) -> bool:
        """Do one piece of work, unless no program shorter than `bound` bits is left to find."""
        return self._turns.take(
            revisit=self._revisits and self._revisit,
            simplest=self._simplest and partial(self._explore, self._simplest, bound),
            promising=self._promising and partial(self._explore, self._promising, bound),
        )

    def _is_new(self, key: object) -> bool:
        is_new = key not in self._seen
        self._seen.add(key)
        return is_new

    def _bindings(self, body: Body) -> Bindings:
        bindings = satisfying(body, self._root)
        self._effort.scan(len(bindings[EXAMPLE]), 6 * len(body))
        return bindings

    def _new_table(self, body: Body, scope: Scope) -> Table:
        bindings = self._bindings(body)
        return Table(self._language, body, bindings, self._constants, self._code.positives, scope, self._effort)

    def _explore(self, queue: list[Node], bound: float) -> None:
        node = heapq.heappop(queue)
        body, scope = node.source
        if bits_of(body) >= bound or not self._is_new((frozenset(body), scope)):
            return
        # Bodies that differ only in which of two like variables they go on from have the same sums.
        bindings = self._bindings(body)
        weights = bindings[EXAMPLE].astype(np.int64) + 1
        if not len(weights) or not self._is_new((scope, *sorted(int(weights @ own) for own in bindings.values()))):
            return
        self._explored += 1
        table, goals = self._table(body, scope), self._goals()
        self.on_table(table)
        for source, step in self._successors(body, table) if only_joins(body) else ():
            heapq.heappush(self._simplest, Node(node.distance + step, next(self._order), source, node.distance + step))
        for goal in *goals[:2], goals[2 + self._explored % (len(goals) - 2)]:
            self._aim(node.source, goal, node.distance)
        self._plan_revisits(node.source)

    def _goals(self) -> list[Goal]:
        """To extend the best program, to extend the pure one, to start afresh, and to replace each rule."""
        best, pure = self.selection.best, self.selection.pure
        others = [Goal((), True), Goal((), False), *(Goal(without(best, place), best == pure) for place in best)]
        if not self.selection.fit(pure).misfits:
            others += (Goal(without(pure, place), True) for place in pure)
        return [Goal(best, False), Goal(pure, True), *dict.fromkeys(others)]

    def _plan_revisits(self, latest: Source) -> None:
        best, pure = self.selection.best, self.selection.pure
        if self._programs == (best, pure):
            return
        self._programs, self._revisits = (best, pure), []
        for number, goal in enumerate(self._goals()):
            program = pure if goal.pure else best
            places = goal.beside if number < 2 else [place for place in program if place not in goal.beside]
            self._revisits += ((own, goal) for own in [_START, latest, *map(self._sources.__getitem__, places)])
        for place in *best, *pure:
            self._offer_shorter(place)

    def _revisit(self) -> None:
        source, goal = self._revisits.pop(0)
        self._aim(source, goal, len(source[0]))
        self._plan_revisits(source)

    def _aim(self, source: Source, goal: Goal, distance: float = 0) -> None:
        covered = self.selection.pool.coverage(goal.beside)
        if (covered, goal.pure) not in self._foci:
            self._foci[covered, goal.pure] = Focus(self._code, *covered, goal.pure)
        focus = self._foci[covered, goal.pure]
        if not focus.positives or (goal.pure and covered[1]) or not self._is_new((source, focus)):
            return
        table = self._table(*source)
        beam = Beam(table, focus, self._effort)
        found = {beam.body(own): own for own in beam.search()}
        self._offer([(body, table.examples_passing(own.options)) for body, own in found.items()], source)
        if found and source[1] != GLANCE and (best := max(found.values(), key=lambda own: own.saving)).negative:
            # The shortfall from the best rule for these examples is comparable across all foci.
            shortfall = max(0, focus.best - best.saving) / max(LITERAL, focus.best / 4)
            for successor, step in self._successors(beam.body(best), table) + self._successors(table.body, table):
                priority = shortfall + step + (distance + step) / 3
                heapq.heappush(self._promising, Node(priority, next(self._order), successor, distance + step))

    def _successors(self, body: Body, table: Table) -> list[tuple[Source, float]]:
        """Each with its distance. `body` is the table's own, or that with some of its tests."""
        found = [((body, WIDE), _WIDENING)] if table.is_cut_short else []
        for branch in table.branches:
            extended = tuple(dict.fromkeys([*body, *table.joins_in(branch.needs), branch.join]))
            if branch.rows <= MOST_ROWS and literals_in(extended) < self._language.bias.conditions:
                found.append(((extended, NARROW), _distance(table, branch)))
        return found

    def _offer_shorter(self, place: int) -> None:
        """Conditions that were chosen before a later join may have become idle."""
        body = self.selection.pool.candidates[place].body
        for dropped in body if self._is_new(place) else ():
            lost = set(dropped.outputs) if isinstance(dropped, Join) else set()
            rest = tuple(condition for condition in body if condition is not dropped)
            if all(lost.isdisjoint(condition.inputs) for condition in rest):
                self._offer([(rest, self._bindings(rest)[EXAMPLE])], self._sources[place])

    def _offer(self, found: list[tuple[Body, Array]], source: Source) -> None:
        """Each body comes with the examples that it covers."""
        candidates, split = [], self._code.positives
        for body, examples in found:
            covered = np.bincount(examples, minlength=split + self._code.negatives) > 0
            if covered[:split].sum() > 1:  # a rule for one example would only memorise it
                candidates.append(Candidate(body, bits_of(body), as_set(covered[:split]), as_set(covered[split:])))
        self._sources |= dict.fromkeys(self.selection.offer(candidates), source)


def _distance(table: Table, branch: Branch) -> float:
    """A join is the further away the more literals and rows it adds, and the more positive examples it loses."""
    growth = max(1, branch.rows / table.size)
    kept = branch.positives / table.spares[0].bit_count()
    # A join from a value to all that share it seldom pays, unlike one from a subject to its parts.
    spread = math.log2(growth) * (0.6 if branch.join.pattern.bound[0] else 0.1)
    return 1 + branch.needs.bit_count() + spread - math.log2(kept) / 2
