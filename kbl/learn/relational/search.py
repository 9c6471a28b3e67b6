"""The search for rules that do not call the target: which joins to make, and which examples to aim at."""

from __future__ import annotations

import heapq
import itertools
import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from kbl.engine.columns.keys import Array
from kbl.learn.relational.beam import Beam, Focus
from kbl.learn.relational.coding import INEXACT, Code
from kbl.learn.relational.conditions import (
    EXAMPLE,
    LITERAL,
    MOST_ROWS,
    Bindings,
    Body,
    Join,
    bits_of,
    literals_in,
    satisfying,
)
from kbl.learn.relational.effort import Effort
from kbl.learn.relational.language import Language
from kbl.learn.relational.selection import Candidate, Chosen, Selection, without
from kbl.learn.relational.table import Branch, Option, Table, as_set

_TABLES_KEPT = 12


class Node(NamedTuple):
    priority: float
    order: int
    body: Body
    distance: float
    """How far it is from the simplest bodies."""


class Goal(NamedTuple):
    """To find one more rule."""

    beside: Chosen
    pure: bool


class Search:
    """Takes bodies by turns from two queues: the simplest, and those that extend the most promising rule.

    The first finds chains of joins that pay off only together; the second finds long rules that pay off step by step.
    `root` binds the head's variables, and may have several rows for one example.
    """

    def __init__(self, language: Language, root: Bindings, code: Code, effort: Effort, steps: int = 0) -> None:
        self._language, self._root, self._code, self._effort = language, root, code, effort
        self.selection = Selection(code, (language.bias.rules or code.positives) - steps, effort)
        self.bodies_tried = 0
        self._order = itertools.count()
        self._queues: list[list[Node]] = [[Node(0, 0, (), 0)], []]
        self._seen: set[object] = set()
        self._foci: dict[tuple[tuple[int, int], bool], Focus] = {}
        self._sources: dict[int, Body] = {}
        """The body of the table that each candidate rule came from."""
        self._table = lru_cache(_TABLES_KEPT)(self._new_table)
        positive = root[EXAMPLE] < code.positives
        self._constants = {var: language.recurring(root[var][positive]) for var in language.head}

    def advance(self, bound: float) -> tuple[Table, list[Option]] | None:
        """Try one more body. Gives its table, or None if no program shorter than `bound` bits is left to find."""
        while queues := [queue for queue in self._queues if queue]:
            node = heapq.heappop(queues[self.bodies_tried % len(queues)])
            if bits_of(node.body) >= bound or not self._is_new(frozenset(node.body)):
                continue
            bindings = self._bindings(node.body)
            # Bodies that differ only in which of two like variables they go on from have the same sums.
            weights = bindings[EXAMPLE].astype(np.int64) + 1
            if len(weights) and self._is_new(tuple(sorted(int(weights @ column) for column in bindings.values()))):
                self.bodies_tried += 1
                return self._explore(node)
        return None

    def _is_new(self, key: object) -> bool:
        is_new = key not in self._seen
        self._seen.add(key)
        return is_new

    def _new_table(self, body: Body) -> tuple[Table, list[Option]]:
        table = Table(self._language, body, satisfying(body, self._root), self._code.positives, self._effort)
        return table, table.options(self._constants)

    def _explore(self, node: Node) -> tuple[Table, list[Option]]:
        selection, (table, options) = self.selection, self._table(node.body)
        best, pure, goals = selection.best, selection.pure, self._goals()
        for goal in *goals[:2], goals[2 + self.bodies_tried % (len(goals) - 2)]:
            self._aim(node.body, goal, node)
        # Once the program changes, the tables that have given rules may have better ones for what is left.
        while (best, pure) != (selection.best, selection.pure):
            goals = self._goals() if best != selection.best else [Goal(selection.pure, True)]
            best, pure = selection.best, selection.pure
            for place in best:
                self._offer_shorter(place)
            for goal in goals:
                left_out = [place for place in best if place not in goal.beside]
                for body in [
                    node.body,
                    *(self._sources[place] for place in (goal.beside if goal in goals[:2] else left_out)),
                ]:
                    if selection.best == best:
                        self._aim(body, goal, node)
        for branch in table.branches:
            self._push(0, self._extended(node.body, table, branch), node.distance + _step(table, branch))
        return table, options

    def _goals(self) -> list[Goal]:
        """To extend the best program, to extend the pure one, to start afresh, and to replace each rule."""
        best, pure = self.selection.best, self.selection.pure
        is_exact = not self.selection.fit(best).misfits
        others = [Goal((), True), *(Goal(own, is_exact) for own in [(), *(without(best, place) for place in best)])]
        return [Goal(best, False), Goal(pure, True), *dict.fromkeys(others)]

    def _offer_shorter(self, place: int) -> None:
        """Conditions that were chosen before a later join may have become idle."""
        body = self.selection.pool.candidates[place].body
        for dropped in body if self._is_new(place) else ():
            lost = set(dropped.outputs) if isinstance(dropped, Join) else set()
            rest = tuple(condition for condition in body if condition is not dropped)
            if all(lost.isdisjoint(condition.inputs) for condition in rest):
                self._offer([(rest, self._bindings(rest)[EXAMPLE])], self._sources[place])

    def _bindings(self, body: Body) -> Bindings:
        bindings = satisfying(body, self._root)
        self._effort.scan(len(bindings[EXAMPLE]), 6 * len(body))
        return bindings

    def _offer(self, found: list[tuple[Body, Array]], source: Body) -> None:
        """Each body comes with the examples that it covers."""
        candidates, split = [], self._code.positives
        for body, examples in found:
            covered = np.bincount(examples, minlength=split + self._code.negatives) > 0
            if covered[:split].sum() > 1:  # a rule for one example would only memorise it
                candidates.append(Candidate(body, bits_of(body), as_set(covered[:split]), as_set(covered[split:])))
        self._sources |= dict.fromkeys(self.selection.offer(candidates), source)

    def _aim(self, source: Body, goal: Goal, node: Node) -> None:
        code, covered = self._code, self.selection.pool.coverage(goal.beside)
        positives, negatives = code.positives - covered[0].bit_count(), code.negatives - covered[1].bit_count()
        if not positives or (goal.pure and covered[1]) or not self._is_new((source, covered, goal.pure)):
            return
        table, options = self._table(source)
        if (covered, goal.pure) not in self._foci:
            left = ~np.append(_as_mask(covered[0], code.positives), _as_mask(covered[1], code.negatives))
            self._foci[covered, goal.pure] = Focus(left, positives, negatives, goal.pure, 0 if covered[1] else INEXACT)
        focus = self._foci[covered, goal.pure]
        beam = Beam(table, focus, code, self._effort)
        found = {beam.body(own): own for own in beam.search(options)}
        self._offer([(body, table.examples_passing(own.options)) for body, own in found.items()], source)
        if found and (best := max(found.values(), key=lambda own: own.saving)).negative:
            # The shortfall from the best rule for these examples is comparable across all foci.
            shortfall = max(0, focus.best - best.saving) / max(LITERAL, focus.best / 4)
            for branch in table.branches:
                step = _step(table, branch)
                for body in (beam.body(best), table.body):
                    self._push(1, self._extended(body, table, branch), node.distance + step, shortfall + step)

    def _extended(self, body: Body, table: Table, branch: Branch) -> Body | None:
        extended = tuple(dict.fromkeys([*body, *table.joins_in(branch.needs), branch.join]))
        return extended if branch.rows <= MOST_ROWS and literals_in(extended) < self._language.bias.conditions else None

    def _push(self, queue: int, body: Body | None, distance: float, priority: float | None = None) -> None:
        if body is not None:
            node = Node(distance if priority is None else priority + distance / 3, next(self._order), body, distance)
            heapq.heappush(self._queues[queue], node)


def _step(table: Table, branch: Branch) -> float:
    """A join is the further away the more literals and rows it adds, and the more positive examples it loses."""
    growth = max(1, branch.rows / table.size)
    kept = branch.positives / table.spares[0].bit_count()
    # A join from a value to all that share it seldom pays, unlike one from a subject to its parts.
    spread = math.log2(growth) * (0.6 if branch.join.pattern.bound[0] else 0.1)
    return 1 + branch.needs.bit_count() + spread - math.log2(kept) / 2


def _as_mask(members: int, count: int) -> Array:
    data = np.frombuffer(members.to_bytes(count // 8 + 1, "little"), np.uint8)
    return np.unpackbits(data, count=count, bitorder="little").view(bool)
