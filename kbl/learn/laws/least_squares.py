"""Laws that pass near the points. A further coefficient has to buy more than chance would give it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import islice
from math import comb, gcd, inf, isfinite, log
from typing import Any, NamedTuple

import numpy as np

from kbl.learn.laws.forms import (
    MAX_COEFFICIENTS,
    Law,
    Matrix,
    Monomial,
    Sum,
    degree_of,
    design,
    monomials,
    scaled,
    signed_monomials,
)
from kbl.logic.terms import Number

_MAX_DEGREE = 6
_MAX_EXPONENT = 12
_PRECISION = 1e-12


class Candidate(NamedTuple):
    law: Law
    score: float
    """Lower is better."""


def _digits(number: Fraction | float, digits: int) -> Fraction:
    return Fraction(f"{float(number):.{digits}g}")


class LeastSquares:
    def __init__(self, rows: Sequence[tuple[Number, ...]]) -> None:
        table = np.array(rows, float)
        self._x: Matrix = table[:, :-1]
        self._y: Matrix = table[:, -1]
        self._count, self._inputs = len(rows), len(rows[0]) - 1
        self._floor = _PRECISION * (float(abs(self._y).max()) or 1)

    def determines(self, degree: int) -> bool:
        """Whether the points fix every coefficient of a full polynomial."""
        terms = monomials(self._inputs, degree)
        spread = scaled(self._x - self._x.mean(axis=0))[0]
        return bool(np.linalg.matrix_rank(scaled(design(spread, terms))[0], tol=1e-10) == len(terms))

    def errors(self, law: Law) -> Matrix:
        return law.predict(self._x) - self._y

    def rms(self, law: Law) -> float:
        return float(np.sqrt(np.mean(self.errors(law) ** 2)))

    def r_squared(self, law: Law) -> float:
        return 1 - self.rms(law) ** 2 / max(float(self._y.var()), self._floor**2)

    def relative_error(self, law: Law) -> float:
        """The largest."""
        return float(abs(self.errors(law) / self._y).max()) if self._y.all() else inf

    def _score(self, rms: float, terms: Sequence[Monomial]) -> float:
        """The Bayesian information criterion, with a surcharge for few points and for high powers."""
        n, k = self._count, len(terms)
        if n <= k or not isfinite(rms):
            return inf
        powers = sum(degree_of(term) + 3 * (min(term) < 0) for term in terms)
        return 2 * n * log(max(rms, self._floor)) + k * (log(n) + 3 * n / (n - k)) + powers

    def candidates(self) -> list[Candidate]:
        """The best first."""
        found = [*self.power_laws(), *self._polynomials(), *self._ratios()]
        return sorted((own for own in found if own.score < inf), key=lambda own: own.score)

    def polynomial(self, degree: int) -> Law:
        terms = monomials(self._inputs, degree)
        return self._rounded(Law(_sum(terms, _solve(design(self._x, terms), self._y))))

    def _bases(self) -> Iterator[list[Monomial]]:
        """Full polynomials, and short ones that also divide by the inputs."""
        room = min(self._count - 1, MAX_COEFFICIENTS)
        degrees = (own for own in range(1, _MAX_DEGREE + 1) if own == 1 or comb(self._inputs + own, own) < room)
        yield from (monomials(self._inputs, degree) for degree in degrees)
        signed = list(islice(signed_monomials(self._inputs), MAX_COEFFICIENTS))
        for degree in (1, 2) if (self._x > 0).all() else ():
            if len(terms := [term for term in signed if degree_of(term) <= degree]) < room:
                yield terms

    def _polynomials(self) -> Iterator[Candidate]:
        for terms in self._bases():
            columns, lengths = scaled(design(self._x, terms))
            if not np.isfinite(columns).all():
                continue
            # The triangle stands for all the points while terms are tried and dropped.
            triangle: Any = np.linalg.qr(np.c_[columns, self._y], mode="r")
            kept = self._pruned(triangle, terms)
            if len(terms) > self._inputs + 1 and all(degree_of(terms[i]) == sum(terms[i]) <= 1 for i in kept):
                continue  # a linear law is on offer already
            weights = _solve(triangle[:, kept], triangle[:, -1]) / lengths[kept]
            law = self._rounded(Law(_sum([terms[i] for i in kept], weights)))
            yield Candidate(law, self._score(self.rms(law), [terms[i] for i in kept]))

    def _pruned(self, triangle: Matrix, terms: list[Monomial]) -> list[int]:
        """Backward elimination. A linear law keeps its constant, as a regression does."""

        def score(kept: list[int]) -> float:
            errors = triangle[:, kept] @ _solve(triangle[:, kept], triangle[:, -1]) - triangle[:, -1]
            return self._score(float(np.linalg.norm(errors)) / self._count**0.5, [terms[i] for i in kept])

        kept = list(range(len(terms)))
        while len(kept) > 1:
            inverse = np.linalg.pinv(triangle[:, kept])
            loss = (inverse @ triangle[:, -1]) ** 2 / (inverse**2).sum(axis=1)
            weakest = [kept[i] for i in np.argsort(loss)[:4] if kept[i] or len(terms) > self._inputs + 1]
            fewer = min(([i for i in kept if i != gone] for gone in weakest), key=score)
            if score(fewer) > score(kept):
                break
            kept = fewer
        return kept

    def _ratios(self) -> Iterator[Candidate]:
        for high, low in ((0, 1), (1, 1), (0, 2), (1, 2), (2, 1)) if self._inputs <= 3 else ():
            above, below = monomials(self._inputs, high), monomials(self._inputs, low)[1:]
            lower = design(self._x, below)
            columns, divisor = np.c_[design(self._x, above), -lower * self._y[:, None]], np.ones(self._count)
            for _ in range(8):  # multiplying out weights each error by the denominator; dividing by it undoes that
                weights = _solve(columns / divisor[:, None], self._y / divisor)
                divisor = 1 + lower @ weights[len(above) :]
            if divisor.min() * divisor.max() > 0:
                law = self._rounded(Law(_sum(above, weights), _sum([above[0], *below], [1, *weights[len(above) :]])))
                yield Candidate(law, self._score(self.rms(law), [*above, *below]) + 4)

    def power_laws(self) -> Iterator[Candidate]:
        """A constant times powers of the inputs: a straight line through the logarithms, with simple exponents."""
        positive = [i for i in range(self._inputs) if self._x[:, i].min() > 0]
        if self._y.min() <= 0 or not positive:
            return
        logs, result = np.log(self._x[:, positive]), np.log(self._y)
        subsets = dict.fromkeys([tuple(range(len(positive))), *((i,) for i in range(len(positive)))])
        for subset in (list(own) for own in subsets if len(own) + 2 <= self._count):
            slopes = _solve(np.c_[logs[:, subset], np.ones(self._count)], result)[:-1]
            for root in (1, 2, 3, 4):
                powers = np.round(slopes * root).astype(int)
                if not powers.any() or gcd(root, *powers) > 1 or abs(powers).max() > _MAX_EXPONENT:
                    continue
                exponents = dict(zip((positive[i] for i in subset), powers.tolist(), strict=True))
                term = tuple(exponents.get(i, 0) for i in range(self._inputs))
                if root > 1 or not degree_of(term) == sum(term) == 1:  # a straight line is left to the polynomials
                    yield from self._power_law(term, root, root * result - logs[:, subset] @ powers)

    def _power_law(self, term: Monomial, root: int, logs: Matrix) -> Iterator[Candidate]:
        """Its constant has no more digits than the points can tell apart."""
        if not 0 < (constant := float(np.exp(logs.mean()))) < inf:
            return
        doubt = 3 * logs.std(ddof=1) / self._count**0.5 + _PRECISION
        # Only 1 is so likely in itself that it may take the place of a better fit.
        simple = [Fraction(1)] + [_digits(constant, digits) for digits in range(4, 16)]
        law = Law({term: next(c for c in simple if abs(log(c / constant)) <= min(doubt, 0.02))}, root=root)
        spread = np.sqrt(np.mean(np.log(law.predict(self._x) / self._y) ** 2)) * np.exp(np.log(self._y).mean())
        spread = min(spread, self.rms(law))  # errors may grow with the result, or not
        yield Candidate(law, self._score(float(spread), [term]) + root + log(self._count) * np.count_nonzero(term) / 2)

    def _rounded(self, law: Law) -> Law:
        """With as few digits as leave its error the same, and at least six."""
        allowed = max(self.rms(law) * 1.0001, self._floor)
        for digits in range(6, 17):
            above, below = ({m: _digits(c, digits) for m, c in own.items()} for own in (law.numerator, law.denominator))
            if self.rms(short := replace(law, numerator=above, denominator=below)) <= allowed:
                return short
        return law


def _solve(columns: Matrix, results: Matrix) -> Matrix:
    unit, lengths = scaled(columns)
    if not (np.isfinite(unit).all() and np.isfinite(results).all()):
        return np.zeros(columns.shape[1])
    return np.linalg.lstsq(unit, results, rcond=None)[0] / lengths


def _sum(terms: Sequence[Monomial], weights: Sequence[float] | Matrix) -> Sum:
    return {term: Fraction(float(weight)) for term, weight in zip(terms, weights, strict=False) if weight}
