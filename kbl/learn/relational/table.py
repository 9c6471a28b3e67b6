"""The bindings of a rule's body on every example, and for each further test the rows that pass it.

A set of rows is a Python integer, so that a conjunction of tests costs one `&`. A spare bit follows each example's
rows. Adding all the rows to a set carries into that bit just if the set has a row there, which counts the examples.
"""

from __future__ import annotations

import itertools
import math
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from kbl.engine.columns.keys import Array, run_starts
from kbl.learn.common.bitsets import as_mask, as_set
from kbl.learn.relational.conditions import (
    EXAMPLE,
    JOIN,
    LITERAL,
    Bindings,
    Body,
    Comparison,
    Join,
    Lookup,
    Test,
    taking,
)
from kbl.learn.relational.effort import WIDE, Effort, Scope
from kbl.learn.relational.language import Constant, Language
from kbl.logic.terms import Var

_DEPTH = 3
_OF_ONE_KIND = 8
_ATTRIBUTES = 100
"""These three limit the variables that determinate joins add to a table."""
_CUTS = 64
"""Thresholds are first tried at about so many places in all, and moved from there."""
_CONSIDERED = 50_000


class Option(NamedTuple):
    positive: int
    negative: int
    """The rows that pass, among those of the positive and of the negative examples."""
    needs: int
    """The determinate joins that the test rests on, as a set of places in `Table.determinate`."""
    bits: float
    test: Test


class Branch(NamedTuple):
    """A join that multiplies the rows, and so needs a table of its own."""

    join: Join
    needs: int
    rows: int
    positives: int


class Table:
    """A join with at most one match a row adds no rows. All such joins are made at once, and paid for when used."""

    def __init__(
        self,
        language: Language,
        body: Body,
        bindings: Bindings,
        head_constants: dict[Var, list[Constant]],
        positives: int,
        scope: Scope,
        effort: Effort,
    ) -> None:
        self.language, self.body, self.scope, self._effort = language, body, scope, effort
        self.is_cut_short = False
        """Whether a wider scope would try more."""
        last = np.roll(run_starts(bindings[EXAMPLE]), -1)
        self.columns = taking(bindings, np.repeat(np.arange(len(last)), last + 1))
        self._examples = self.columns.pop(EXAMPLE)
        self._spare = np.roll(run_starts(self._examples), -1)
        self.size, self._split = len(self._spare), int(self._examples.searchsorted(positives))
        self.rows, self.spares = self._halves(as_set(~self._spare)), self._halves(as_set(self._spare))
        self.determinate: list[Join] = []
        self.branches: list[Branch] = []
        self.needs = dict.fromkeys(self.columns, 0)
        self._defined = dict.fromkeys(self.columns, ~self._spare)
        self._defined_sets = dict.fromkeys(self.columns, as_set(~self._spare))
        self.backward = 0
        """The determinate joins that call a predicate with its result given, which only a recursive step may do."""
        self._follow_joins()
        self.options = self._options(head_constants)

    def _halves(self, rows: int) -> tuple[int, int]:
        return rows & ((1 << self._split) - 1), rows >> self._split

    def rows_of(self, examples: Array) -> tuple[int, int]:
        return self._halves(as_set(examples.take(self._examples) & ~self._spare))

    def examples_passing(self, options: Iterable[Option]) -> Array:
        self._effort.scan(self.size, 2)
        positive, negative = self.rows
        for option in options:
            positive, negative = positive & option.positive, negative & option.negative
        return self._examples.compress(as_mask(positive | negative << self._split, self.size))

    def joins_in(self, needs: int) -> Body:
        return tuple(join for place, join in enumerate(self.determinate) if needs >> place & 1)

    def needs_of(self, inputs: tuple[Var, ...]) -> int:
        needs = 0
        for var in inputs:
            needs |= self.needs[var]
        return needs

    def _usable(self) -> list[Var]:
        return [var for var in self.columns if not self.needs[var] & self.backward]

    def _follow_joins(self) -> None:
        tried: set[Join] = set()
        for depth in range(_DEPTH):
            if len(self.determinate) >= self.scope.variables:
                self.is_cut_short = True
                break
            for join in [join for join in self.language.joins(self._usable(), self.body) if join not in tried]:
                tried.add(join)
                if (needs := self.needs_of(join.inputs)).bit_count() <= depth + 1:
                    self._follow(join, needs)

    def _follow(self, join: Join, needs: int) -> None:
        self._effort.scan(self.size, 3)
        starts, counts = join.spans(self.columns)
        for var in join.inputs:
            counts = counts * self._defined[var]
        matched = counts > 0
        positives = ((self._halves(as_set(matched))[0] + self.rows[0]) & self.spares[0]).bit_count()
        if positives < 2:
            return
        forward = self.language.can_run(join.pattern)
        if counts.max() == 1:
            values = {var: own for var, own in join.values(starts).items() if self._is_new(var, own, matched)}
            crowd = Counter(self.language.kind(var) for var in self.columns if self.needs[var])
            is_measure = self.language.is_measure
            roomy = all(crowd[self.language.kind(var)] < _OF_ONE_KIND or is_measure(var) for var in values)
            if not values:
                return
            if roomy and crowd.total() < (WIDE.variables if needs else _ATTRIBUTES):
                own = 1 << len(self.determinate)
                self.determinate.append(join)
                self.backward |= 0 if forward else own
                self.columns |= values
                self.needs |= dict.fromkeys(values, needs | own)
                self._defined |= dict.fromkeys(values, matched)
                self._defined_sets |= dict.fromkeys(values, as_set(matched))
                return
        if forward:
            self.branches.append(Branch(join, needs, int(counts.sum()), positives))

    def _is_new(self, var: Var, values: Array, matched: Array) -> bool:
        """Whether it varies, and is not an older variable over again."""
        own, kind = values.compress(matched), self.language.kind(var)
        twins = [other for other in self.columns if self.language.kind(other) == kind]
        self._effort.scan(self.size, 1 + len(twins) // 2)
        return own.min() < own.max() and not any(
            (self.columns[other].compress(matched) == own).all() and self._defined[other].compress(matched).all()
            for other in twins
        )

    def option(self, test: Test, passing: int | None = None) -> Option:
        if passing is None:
            self._effort.scan(self.size)
            passing = as_set(test.holds(self.columns))
        for var in test.inputs:
            passing &= self._defined_sets[var]
        return Option(*self._halves(passing), self.needs_of(test.inputs), test.bits, test)

    def _options(self, head_constants: dict[Var, list[Constant]]) -> list[Option]:
        """Of the shortest tests, those that a positive example passes and a row fails; one for each set of rows."""
        probes = self.language.probes(self._usable())
        tests: list[Test] = [
            *itertools.islice(itertools.starmap(Lookup, probes), _CONSIDERED),
            *self._comparisons(head_constants),
        ]
        self._effort.spend(3 * len(tests))
        plain = sum(self._length(test) <= LITERAL for test in tests)
        self.is_cut_short |= len(tests) > max(plain, self.scope.tests)
        options = list(map(self.option, self._shortest_first(tests)[: max(plain, self.scope.tests)]))
        options += [
            self.option(test._replace(negated=True), ~(positive | negative << self._split))
            for positive, negative, _, _, test in options
            if isinstance(test, Lookup) and test.pattern.negatable
        ]
        shortest: dict[tuple[int, int], Option] = {}
        for option in sorted(options, key=lambda option: self._length(option.test)):
            if option.positive and option[:2] != self.rows:
                shortest.setdefault(option[:2], option)
        return list(shortest.values())

    def _shortest_first(self, tests: list[Test]) -> list[Test]:
        """After the plain literals, tests of a numerous sort give way, so that they cannot crowd out the others."""
        earlier: Counter[tuple[type, bool]] = Counter()

        def priority(test: Test) -> float:
            sort, length = (type(test), len(test.inputs) > 1), self._length(test)
            earlier[sort] += 1
            return length if length <= LITERAL else length + 2 * math.log2(earlier[sort])

        return sorted(sorted(tests, key=self._length), key=priority)

    def _length(self, test: Test) -> float:
        return test.bits + JOIN * self.needs_of(test.inputs).bit_count()

    def _comparisons(self, head_constants: dict[Var, list[Constant]]) -> Iterator[Comparison]:
        language, variables = self.language, self._usable()
        cuts = int(np.clip(_CUTS // max(1, sum(map(language.is_measure, variables))), 3, 8))
        for var in variables:
            # A determinate variable's constants are lookups already, unless its join has other outputs to tie them to.
            alone = any(join.outputs == (var,) for join in self.determinate)
            for value, code, bits in head_constants[var] if var in head_constants else language.constants(var):
                if not alone or language.origin[var][0] in language.background.computed:
                    yield Comparison("=", (var,), bits + 1, value, code)
                if language.bias.negation and not language.is_measure(var) and not alone:
                    yield Comparison("≠", (var,), LITERAL + bits, value, code)
            if language.is_measure(var) and language.bias.constants:
                ranks = self.ranks(var)
                for rank in dict.fromkeys(ranks[np.arange(1, cuts) * len(ranks) // cuts].tolist()):
                    yield from (language.threshold(op, var, rank) for op in "≤≥")
        for pair in itertools.combinations(variables, 2):
            if language.kind(pair[0]) == language.kind(pair[1]):
                if language.may_be_equal(pair):
                    yield Comparison("=", pair, LITERAL + 1)
                yield Comparison("≠", pair, LITERAL)
                if all(map(language.is_measure, pair)):
                    yield from (Comparison(op, pair, LITERAL + 1, scale=language.scale) for op in "<≤>≥")

    def ranks(self, var: Var) -> Array:
        """The different values of a measure, as places on the scale."""
        self._effort.scan(self.size, 3)
        return np.sort(self.language.scale.rank(np.unique(self.columns[var].compress(self._defined[var]))))
