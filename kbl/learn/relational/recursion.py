"""The search for recursive programs.

A step is a rule such as `parent(x, z) ∧ ancestor(z, y) → ancestor(x, y)`. The engine follows a set of steps backwards
from each example to all its subgoals. The example is covered if a base rule holds for any of these, so the ordinary
search finds the base rules, and no example of the base case or of any subgoal is needed.
"""

from __future__ import annotations

import heapq
import itertools
import math
import operator
from typing import NamedTuple

import numpy as np

from kbl.analysis.library import provided
from kbl.analysis.vocabulary import Vocabulary
from kbl.engine.budget import Fault
from kbl.engine.columns.relation import ColumnSet, as_columns
from kbl.engine.model import Model
from kbl.engine.program import Program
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
    taking,
)
from kbl.learn.relational.effort import Effort
from kbl.learn.relational.language import Language
from kbl.learn.relational.search import Search
from kbl.learn.relational.table import Option, Table
from kbl.learn.relational.writing import written
from kbl.logic.errors import LimitError
from kbl.logic.formulas import Atom, Pred
from kbl.logic.limits import Limits
from kbl.logic.terms import Var

_JOINS = 3
_GUARDS = 6
_CALLS = 2000
_SUBGOAL = "#subgoal"


class Step(NamedTuple):
    body: Body
    call: tuple[Var, ...]
    """The arguments of the recursive call."""

    @property
    def bits(self) -> float:
        return bits_of(self.body) + LITERAL


Steps = tuple[Step, ...]


class Recursion:
    """Sets of steps wait in the order of their distance, which is about the number of their conditions."""

    def __init__(self, language: Language, root: Bindings, code: Code, effort: Effort) -> None:
        self._language, self._root, self._code, self._effort = language, root, code, effort
        background = language.background
        self._subgoal = Pred(_SUBGOAL, len(root))
        start = ColumnSet(len(root), [root[var] for var in (EXAMPLE, *language.head)], background.book)
        self._facts = {**background.relations, self._subgoal: start}
        self._guarded: dict[Step, list[Step]] = {}
        """Each plain step, with its variants that have a test."""
        self._waiting: list[tuple[float, int, Steps]] = []
        self._order = itertools.count()
        self._seen: set[frozenset[Step]] = set()
        self._least = math.inf
        self._leader: tuple[Steps, Search | None] = (), None
        """The steps that have done best, with the search for their base rules."""

    def propose(self, table: Table) -> None:
        """Queue the steps that lead from the head's variables to others of the same kinds in this table."""
        language = self._language
        if len(table.body) > _JOINS or not only_joins(table.body):
            return
        guards = self._guards(table)
        for branch in [None, *(table.branches if not table.body else ())]:
            last = (branch.join,) if branch else ()
            variables = [*table.columns, *(branch.join.outputs if branch else ())]
            choices = [[var for var in variables if language.kind(var) == language.kind(own)] for own in language.head]
            for call in itertools.islice(itertools.product(*choices), _CALLS):
                needs = table.needs_of(tuple(filter(table.needs.__contains__, call))) | (branch.needs if branch else 0)
                if len(table.body) + needs.bit_count() + len(last) > _JOINS or call == language.head:
                    continue
                step = Step((*table.body, *table.joins_in(needs), *last), call)
                if len(set(call)) == len(call) and _is_lean(step, language.head) and self._fits(step):
                    variants = (
                        Step((*table.body, *table.joins_in(needs | g.needs), *last, g.test), call) for g in guards
                    )
                    self._enter(step, [own for own in variants if self._fits(own)])

    def _enter(self, step: Step, guarded: list[Step]) -> None:
        distance = self._distance(step)
        if step not in self._guarded:
            self._push(distance, (step,))
            for other in self._guarded if distance == 1 else ():  # mothers beside fathers
                if self._distance(other) == 1 and self._kept(other) == self._kept(step):
                    self._push(1.8, (other, step))
        for place, own in enumerate(guarded[:_GUARDS]):
            self._push(distance + len(own.body) - len(step.body) + place / 2, (own,))
        self._guarded[step] = guarded
        if step in self._leader[0]:
            self._extend(self._leader[0])

    def _kept(self, step: Step) -> list[bool]:
        return list(map(operator.is_, step.call, self._language.head))

    def _distance(self, step: Step) -> float:
        """Steps that use one relation twice are often right, and those that shuffle the arguments seldom."""
        head = self._language.head
        places = {var: {place} for place, var in enumerate(head)}
        for join in step.body:
            if isinstance(join, Join):
                places |= dict.fromkeys(join.outputs, set().union(*(places[var] for var in join.inputs)))
        repeats = len(step.body) - len({join[0] for join in step.body})
        shuffles = any(place not in places[var] for place, var in enumerate(step.call))
        return len(step.body) - 0.6 * repeats + 1.5 * shuffles

    def _fits(self, step: Step) -> bool:
        return literals_in(step.body) < self._language.bias.conditions

    def _guards(self, table: Table) -> list[Option]:
        """The tests that best tell positive examples from negative ones; then the shortest of new variables."""

        def merit(option: Option) -> float:
            true, false = (
                ((own + rows) & spares).bit_count() / max(1, spares.bit_count())
                for own, rows, spares in zip(option[:2], table.rows, table.spares, strict=True)
            )
            return 2 * true - false - 1 - (option.bits / LITERAL + option.needs.bit_count()) / 30

        self._effort.spend(3 * len(table.options))
        options = [option for option in table.options if literals_in((option.test,)) < 2]
        telling = [option for option in heapq.nlargest(_GUARDS, options, key=merit) if merit(option) > -0.2]
        head = set(self._language.head)
        return telling + [option for option in options if head.isdisjoint(option.test.inputs)][: 2 * _GUARDS]

    def _push(self, priority: float, steps: Steps) -> None:
        heapq.heappush(self._waiting, (priority, next(self._order), steps))

    @property
    def is_waiting(self) -> bool:
        return bool(self._waiting)

    def advance(self, bound: float) -> tuple[Steps, Search] | None:
        """Glance at one more set of steps, or go on with the base rules of a promising one."""
        if self._least == math.inf:  # steps are promising only if they do better than none
            plain = Search(self._language, self._root, self._code, self._effort)
            plain.glance()
            self._least = plain.selection.fit(plain.selection.best).bits
        priority, _, steps = heapq.heappop(self._waiting)
        room = bound - sum(step.bits for step in steps)
        if room <= LITERAL or len(steps) >= (self._language.bias.rules or len(steps) + 1):
            return None
        if steps == self._leader[0] and (search := self._leader[1]):
            if not search.advance(room):
                return None
        elif frozenset(steps) not in self._seen and (subgoals := self._subgoals(steps)):
            search = Search(self._language, subgoals, self._code, self._effort, len(steps))
            search.glance()
        else:
            return None
        bits = search.selection.fit(search.selection.best, bound - room).bits
        if bits < self._least:
            if steps != self._leader[0]:
                self._extend(steps)
            self._least, self._leader = bits, (steps, search)
        if steps == self._leader[0]:
            self._push(priority + 0.25, steps)
        return steps, search

    def _extend(self, steps: Steps) -> None:
        """The best steps so far may do better with a test, or with another step beside them."""
        for i, step in enumerate(steps):
            for place, guarded in enumerate(self._guarded.get(step, ())):
                more_joins = len(guarded.body) - len(step.body) - 1
                self._push(self._distance(step) + more_joins + 0.2 + place / 10, (*steps[:i], guarded, *steps[i + 1 :]))
        for other in self._guarded:
            if other not in steps:
                alike = self._kept(other) == self._kept(steps[0])
                self._push(self._distance(other) + (1 if alike else 2), (*steps, other))

    def _subgoals(self, steps: Steps) -> Bindings | None:
        self._seen.add(frozenset(steps))
        head, book, example = self._language.head, self._language.background.book, Var("example")
        rules = [
            written(step.body, Atom(_SUBGOAL, (example, *step.call)), [Atom(_SUBGOAL, (example, *head))])
            for step in steps
        ]
        program = Program(rules, Vocabulary(overridden=provided().intersection(self._facts)))
        limits = Limits(facts=MOST_ROWS, seconds=self._effort.seconds_left)
        try:
            rows = Model(program, self._facts, book, limits).relation(self._subgoal)
        except (LimitError, Fault):  # too many subgoals, or a comparison that one of them does not allow
            self._effort.spend(MOST_ROWS / 8)
            return None
        self._effort.spend(3000 + len(rows) / 4)
        if len(rows) == len(self._facts[self._subgoal]):
            return None
        columns = as_columns(rows, self._subgoal.arity, book).columns
        return taking(dict(zip((EXAMPLE, *head), columns, strict=True)), np.argsort(columns[0]))


def _is_lean(step: Step, head: tuple[Var, ...]) -> bool:
    """Whether each join leads to an argument of the call, and no argument of the head is ignored."""
    used = {*step.call, *(var for condition in step.body for var in condition.inputs)}
    outputs = (join.outputs for join in step.body if isinstance(join, Join))
    return used.issuperset(head) and not any(map(used.isdisjoint, outputs))
