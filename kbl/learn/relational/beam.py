"""Finds the conjunctions of a table's tests that best tell the remaining positive examples from the negative ones."""

from __future__ import annotations

import heapq
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import islice
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from kbl.learn.common.bitsets import as_mask
from kbl.learn.relational.coding import INEXACT, Code
from kbl.learn.relational.conditions import JOIN, LITERAL, Body, Comparison, bits_of, literals_in
from kbl.learn.relational.effort import Effort
from kbl.learn.relational.table import Option, Table

_WIDTHS = 6, 24
_KEPT = 3


class Focus:
    """The examples that some rules leave uncovered. With `pure`, the next rule may cover no negative one."""

    def __init__(self, code: Code, positive: int, negative: int, pure: bool) -> None:
        self.examples = ~np.append(as_mask(positive, code.positives), as_mask(negative, code.negatives))
        self.positives, self.negatives = code.positives - positive.bit_count(), code.negatives - negative.bit_count()
        self.pure, self._log = pure, code.factorials
        self.best = -1.5 * INEXACT
        """The most bits that one more rule has been found to save."""
        self._if_exact = 0 if negative else INEXACT
        self._listing = self._choose(self.positives, self.negatives)
        self.gain = cache(self._gain)

    def _choose(self, some: int, others: int) -> float:
        return self._log[some + others] - self._log[some] - self._log[others]

    def _gain(self, true: int, false: int) -> float:
        """The bits saved by knowing which examples are covered; negative if positives are rarer among those."""
        missed, excluded = self.positives - true, self.negatives - false
        gain = self._listing - self._choose(true, false) - self._choose(missed, excluded)
        return (gain if true * excluded >= false * missed else -gain) + (0 if missed or false else self._if_exact)

    @property
    def floor(self) -> float:
        """A rule that saves less is of no use."""
        return self.best - 2 * LITERAL


class Conjunction(NamedTuple):
    saving: float
    precision: float
    positive: int
    negative: int
    needs: int
    bits: float
    """Of all but the determinate joins."""
    options: tuple[Option, ...]


Entry = tuple[Conjunction, list[Option]]
"""With the options that may still extend it."""


class Beam:
    def __init__(self, table: Table, focus: Focus, effort: Effort) -> None:
        self._table, self._focus, self._effort = table, focus, effort
        self._start = table.rows_of(focus.examples)

    def conjunction(self, options: tuple[Option, ...]) -> Conjunction:
        table, (positive, negative), needs = self._table, self._start, 0
        for option in options:
            positive, negative, needs = positive & option.positive, negative & option.negative, needs | option.needs
        counts = [((own + table.rows[i]) & table.spares[i]).bit_count() for i, own in enumerate((positive, negative))]
        bits = bits_of(table.body) + sum(option.bits for option in options)
        saving = self._focus.gain(*counts) - bits - JOIN * needs.bit_count()
        return Conjunction(saving, 0, positive, negative, needs, bits, options)

    def body(self, conjunction: Conjunction) -> Body:
        tests = (option.test for option in conjunction.options)
        return *self._table.body, *self._table.joins_in(conjunction.needs), *tests

    def search(self) -> list[Conjunction]:
        """The best few, and the best few that cover no negative example."""
        focus, table = self._focus, self._table
        width = int(np.clip(table.scope.trials / (1 + len(table.options)), *_WIDTHS))
        found = [self.conjunction(())]
        beam = [(found[0], table.options)] if found[0].negative else []
        for _ in range(table.scope.depth):
            level: dict[tuple[float, int], Entry] = {}
            for parent, viable in beam:
                still_viable: list[Option] = []
                for child in self._children(parent, viable, still_viable):
                    # Conjunctions that differ only in which of two like variables they test are told by their counts.
                    level.setdefault((child.saving, child.positive.bit_count()), (child, still_viable))
            ranked = sorted(level.values(), key=lambda entry: -entry[0].saving)
            pure = self._first((entry for entry in ranked if not entry[0].negative), _KEPT)
            impure = [entry for entry in ranked if entry[0].negative]
            beam = self._first(impure, width // 2 if focus.pure else width)
            if focus.pure:
                beam += self._first(sorted(impure[len(beam) :], key=lambda entry: -entry[0].precision), width // 2)
            found += (own for own, _ in pure + beam)
            focus.best = max([focus.best, *(own.saving for own, _ in (pure if focus.pure else pure + beam))])
        groups = found, [own for own in found if not own.negative]
        finalists = [own for group in groups for own in heapq.nlargest(_KEPT, group, key=itemgetter(0))]
        return [self._polished(own) for own in finalists if own.positive]

    def _first(self, entries: Iterable[Entry], count: int) -> list[Entry]:
        most = self._table.language.bias.conditions
        return list(islice((entry for entry in entries if literals_in(self.body(entry[0])) <= most), count))

    def _children(self, parent: Conjunction, options: list[Option], viable: list[Option]) -> Iterator[Conjunction]:
        """Leaves in `viable` the options that could still pay in a longer conjunction."""
        self._effort.spend(len(options) * (2 + self._table.size / 2500))
        (positive_rows, negative_rows), (positive_spares, negative_spares) = self._table.rows, self._table.spares
        floor, gain, least = self._focus.floor, self._focus.gain, 1 if self._focus.positives <= 2 else 2
        for option in options:
            positive = parent.positive & option.positive
            true = ((positive + positive_rows) & positive_spares).bit_count()
            needs, bits = parent.needs | option.needs, parent.bits + option.bits
            length = bits + JOIN * needs.bit_count()
            if true < least or gain(true, 0) - length < floor:
                continue
            negative = parent.negative & option.negative
            if negative != parent.negative:
                viable.append(option)
                false = ((negative + negative_rows) & negative_spares).bit_count()
                saving, precision = gain(true, false) - length, true / (true + false + length / LITERAL)
                yield Conjunction(saving, precision, positive, negative, needs, bits, (*parent.options, option))

    def _polished(self, best: Conjunction) -> Conjunction:
        """Without the tests that later ones made idle, and with each threshold at its best place."""
        while True:
            options = best.options
            rivals = [
                self.conjunction((*options[:i], *replacement, *options[i + 1 :]))
                for i, option in enumerate(options)
                for replacement in [(), *((moved,) for moved in self._moved(option))]
            ]
            rivals = [own for own in rivals if best.negative or not own.negative]
            better = max([best, *rivals], key=_merit)
            if better is best:
                return best
            best = better

    def _moved(self, option: Option) -> list[Option]:
        """A threshold, 1, 2, 4… values further up and down."""
        test, table = option.test, self._table
        if not isinstance(test, Comparison) or test.scale is None or len(test.inputs) > 1:
            return []
        ranks = table.ranks(test.inputs[0])
        place = int(ranks.searchsorted(test.scale.rank(test.code)))
        places = [place + (sign << power) for power in range((len(ranks) // 4 + 1).bit_length()) for sign in (-1, 1)]
        moved = (table.language.threshold(test.op, test.inputs[0], ranks[i]) for i in places if 0 <= i < len(ranks))
        return list(map(table.option, moved))


def _merit(conjunction: Conjunction) -> tuple[float, int]:
    """Of thresholds that do equally well, the tightest is a value that a positive example has."""
    passing = sum(option.positive.bit_count() + option.negative.bit_count() for option in conjunction.options)
    return conjunction.saving, -passing
