"""Chooses the set of candidate rules with the least description length."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np

from kbl.engine.columns.keys import Array
from kbl.learn.relational.coding import INEXACT, Code, Fit
from kbl.learn.relational.conditions import Body
from kbl.learn.relational.effort import Effort

Chosen = tuple[int, ...]
"""Places in the pool."""


class Candidate(NamedTuple):
    body: Body
    bits: float
    positive: int
    negative: int
    """The examples that it covers, as sets."""


class Pool:
    """The candidates, also as arrays, so that all can be weighed at once."""

    def __init__(self, code: Code) -> None:
        self.candidates: list[Candidate] = []
        self.bits: Array = np.zeros(0)
        self._shortest: dict[tuple[int, int], float] = {}
        self._words = [np.zeros((0, count // 64 + 1), np.uint64) for count in (code.positives, code.negatives)]

    def add(self, candidates: Iterable[Candidate]) -> list[int]:
        """Gives the places of those that are the shortest for their coverage."""
        first = len(self.candidates)
        for candidate in candidates:
            if candidate.bits < self._shortest.get(candidate[2:], math.inf):
                self._shortest[candidate[2:]] = candidate.bits
                self.candidates.append(candidate)
        if new := self.candidates[first:]:
            added = (self._as_words(candidate[2:]) for candidate in new)
            self._words = [np.vstack(rows) for rows in zip(self._words, *added, strict=True)]
            self.bits = np.append(self.bits, [candidate.bits for candidate in new])
        return list(range(first, len(self.candidates)))

    def _as_words(self, coverage: tuple[int, int]) -> list[Array]:
        pairs = zip(coverage, self._words, strict=True)
        return [np.frombuffer(own.to_bytes(8 * words.shape[1], "little"), np.uint64) for own, words in pairs]

    def coverage(self, chosen: Chosen) -> tuple[int, int]:
        positive = negative = 0
        for place in chosen:
            positive |= self.candidates[place].positive
            negative |= self.candidates[place].negative
        return positive, negative

    def measure(self, chosen: Chosen) -> tuple[float, int, int]:
        """The length of a program, and how many positive and negative examples it covers."""
        positive, negative = self.coverage(chosen)
        return sum(self.candidates[place].bits for place in chosen), positive.bit_count(), negative.bit_count()

    def counts_with(self, chosen: Chosen) -> list[Array]:
        """How many positive and negative examples the program covers together with each candidate."""
        pairs = zip(self._words, self._as_words(self.coverage(chosen)), strict=True)
        return [np.bitwise_count(words | own).sum(axis=1, dtype=np.int64) for words, own in pairs]


class _Descent:
    """Local search for the best program, under one price for misfits."""

    def __init__(self, pool: Pool, price: Callable[[Any, Any], Any], most_rules: int, effort: Effort) -> None:
        self._pool, self._price, self._most, self._effort = pool, price, most_rules, effort
        self.chosen: Chosen = ()

    def _cost(self, chosen: Chosen) -> float:
        self._effort.spend(4 + len(chosen) / 2)
        length, true, false = self._pool.measure(chosen)
        return round(length + float(self._price(true, false)), 6)

    def improve(self, new: list[int], rival: Chosen = ()) -> None:
        """Take in a new rule, then keep replacing one rule by whatever does its job best."""
        starts = [self._trimmed(rival), *(self._trimmed((*self.chosen, place), place) for place in new)]
        while (best := min([self.chosen, *starts], key=self._cost)) != self.chosen:
            self.chosen = best
            starts = [self._filled(best), *(self._filled(without(best, place), place) for place in best)]

    def _filled(self, chosen: Chosen, banned: int | None = None) -> Chosen:
        """Greedily, and on past a loss: the last rule of an exact program may pay for the one before it."""
        best = start = chosen
        while len(chosen) < self._most:
            self._effort.scan(40 * len(self._pool.bits), 4)
            true, false = self._pool.counts_with(chosen)
            adds = true > self._pool.measure(chosen)[1]
            if banned is not None:
                adds[banned] = False
            if not adds.any():
                break
            chosen = (*chosen, int(np.where(adds, self._pool.bits + self._price(true, false), math.inf).argmin()))
            if self._cost(chosen) > self._cost(best) + INEXACT:
                break
            best = min(best, chosen, key=self._cost)
        return best if best == start else self._trimmed(best)

    def _trimmed(self, chosen: Chosen, kept: int | None = None) -> Chosen:
        while fewer := [without(chosen, place) for place in chosen if place != kept]:
            best = min(fewer, key=self._cost)
            if len(chosen) <= self._most and self._cost(best) > self._cost(chosen):
                break
            chosen = best
        return chosen


def without(chosen: Chosen, place: int) -> Chosen:
    return tuple([own for own in chosen if own != place])


class Selection:
    """Keeps two programs: the best that allows for noise, and a `pure` one that works towards an exact fit."""

    def __init__(self, code: Code, most_rules: int, effort: Effort) -> None:
        self._code, self.pool = code, Pool(code)
        self._noisy = _Descent(self.pool, code.with_noise, most_rules, effort)
        self._pure = _Descent(self.pool, code.without_noise, most_rules, effort)

    def fit(self, chosen: Chosen, more_bits: float = 0) -> Fit:
        length, true, false = self.pool.measure(chosen)
        return self._code.fit(length + more_bits, true, false)

    @property
    def best(self) -> Chosen:
        pure, noisy = self._pure.chosen, self._noisy.chosen
        return pure if self.fit(pure).beats(self.fit(noisy)) else noisy

    @property
    def pure(self) -> Chosen:
        """It is given up once it is too long to win, unless shorter rules turn up for it."""
        is_hopeful = self.pool.measure(self._pure.chosen)[0] < self.fit(self._noisy.chosen).bound + INEXACT
        return self._pure.chosen if is_hopeful else self.best

    def offer(self, candidates: Iterable[Candidate]) -> list[int]:
        """Choose again, with these as well. Gives the places of those that are new."""
        if new := self.pool.add(candidates):
            before = self._pure.chosen
            self._pure.improve([place for place in new if not self.pool.candidates[place].negative])
            self._noisy.improve(new, self._pure.chosen if self._pure.chosen != before else ())
        return new
