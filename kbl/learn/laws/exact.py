"""Laws that pass through every point. Floating point screens the candidates, and sympy solves those that are left."""

from __future__ import annotations

import random
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cached_property
from itertools import combinations, islice
from math import comb
from typing import Any

import numpy as np
from sympy import QQ
from sympy.polys.matrices import DomainMatrix

from kbl.learn.laws.forms import (
    MAX_COEFFICIENTS,
    Law,
    Matrix,
    Monomial,
    degree_of,
    design,
    monomials,
    scaled,
    signed_monomials,
    value_of,
)
from kbl.logic.terms import Number

_NOISE = 1e-9
_POOLS = {1: 3000, 2: 150, 3: 40}
"""For sums of this many terms, how many monomials are drawn from."""
_MAX_EXPONENT = 6


class Exact:
    def __init__(self, rows: Sequence[tuple[Number, ...]]) -> None:
        self._rows = list(dict.fromkeys(rows))
        self._passed: list[Law] = []
        random.Random(0).shuffle(self._rows)  # so that the first few are a fair sample
        self.count, self.inputs = len(self._rows), len(rows[0]) - 1
        self._floats: Matrix = np.array(self._rows[: 5 * MAX_COEFFICIENTS], float)
        self._one: Monomial = (0,) * self.inputs

    @cached_property
    def _points(self) -> list[list[Fraction]]:
        return [list(map(Fraction, row)) for row in self._rows[: 5 * MAX_COEFFICIENTS]]

    def fits(self, law: Law) -> bool:
        if law not in self._passed and all(law.passes_through(list(map(Fraction, row))) for row in self._rows):
            self._passed.append(law)
        return law in self._passed

    def solve(self, above: Sequence[Monomial], below: Sequence[Monomial] = (), root: int = 1) -> Law | None:
        """The law with these terms, if there is just one."""
        below = below or [self._one]
        sample = 4 * (len(above) + len(below)) + 8
        inputs, results = self._floats[:sample, :-1], self._floats[:sample, -1:] ** root
        columns = np.hstack([design(inputs, above), design(inputs, below) * results])
        if not np.isfinite(columns).all():
            return None
        if len(columns) >= columns.shape[1] and np.linalg.svd(scaled(columns)[0], compute_uv=False)[-1] > _NOISE:
            return None
        rows = [
            [
                *(value_of(term, point) for term in above),
                *(-value_of(term, point) * point[-1] ** root for term in below),
            ]
            for point in self._points[:sample]
        ]
        solutions = DomainMatrix.from_list([[x.as_integer_ratio() for x in row] for row in rows], QQ).nullspace()
        if solutions.shape[0] != 1:
            return None
        found = [Fraction(int(x.numerator), int(x.denominator)) for x in solutions.to_list()[0]]
        if not (unit := next(filter(None, found[len(above) :]), None)):
            return None
        numerator = {term: c / unit for term, c in zip(above, found, strict=False) if c}
        denominator = {term: c / unit for term, c in zip(below, found[len(above) :], strict=True) if c}
        law = Law(numerator, {} if list(denominator) == [self._one] else denominator, root)
        return law if self.fits(law) else None

    def polynomial(self, degree: int) -> Law | None:
        return self.solve(monomials(self.inputs, degree))

    def confirmed(self) -> list[Law]:
        """Laws with points to spare: more than it takes to fix their coefficients."""
        return [law for law in (next(self._full(), None), *self._sparse()) if law]

    def _full(self) -> Iterator[Law]:
        """Ratios of full polynomials, those with the fewest coefficients first."""
        sizes = [comb(self.inputs + degree, degree) for degree in range(11)]
        for needed, low, high in sorted((sizes[p] + sizes[q] - 1, q, p) for p in range(11) for q in range(5)):
            spare = needed < min(self.count, MAX_COEFFICIENTS)
            if spare and (law := self.solve(monomials(self.inputs, high), monomials(self.inputs, low))):
                yield law

    def _sparse(self) -> list[Law]:
        """Sums of a few monomials that give the result, its square or its reciprocal."""
        found: list[Law] = []
        for size, pool in _POOLS.items():
            if found or self.count < size + 2:  # one spare point would be met by chance, with so many sums to try
                break
            terms = list(islice(signed_monomials(self.inputs), min(pool, (2 * _MAX_EXPONENT + 1) ** self.inputs)))
            for power in (1, -1, 2) if self._floats[:, -1].min() >= 0 else (1, -1):
                for chosen in islice(self._screened(terms, size, power), 5):
                    law = self.solve([self._one], chosen) if power < 0 else self.solve(chosen, root=power)
                    found += [law] if law else []
        return found

    def _screened(self, terms: list[Monomial], size: int, power: int) -> Iterator[list[Monomial]]:
        sample = self._floats[: size + 5]
        columns, results = design(sample[:, :-1], terms), scaled(sample[:, -1:] ** power)[0]
        usable = np.flatnonzero(np.isfinite(columns).all(axis=0))
        if len(usable) < size or not np.isfinite(results).all():
            return
        picks = np.array(list(combinations(usable, size)))
        stacked = np.hstack([scaled(np.nan_to_num(columns))[0], results]).T[np.c_[picks, np.full(len(picks), -1)]]
        triangles: Any = np.linalg.qr(stacked.transpose(0, 2, 1), mode="r")
        pivots = abs(triangles.diagonal(axis1=1, axis2=2))
        passed = picks[(pivots[:, -1] < _NOISE) & (pivots[:, :-1] > _NOISE).all(axis=1)]
        yield from sorted(([terms[i] for i in pick] for pick in passed), key=lambda own: sum(map(degree_of, own)))
