"""The form of a law: a power of the result is one sum of monomials over another."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import combinations_with_replacement, count
from math import prod
from typing import Any, TypeAlias

import numpy as np

Monomial: TypeAlias = tuple[int, ...]
"""The exponent of each input."""
Sum: TypeAlias = Mapping[Monomial, Fraction]
Matrix: TypeAlias = np.ndarray[Any, np.dtype[np.float64]]

MAX_COEFFICIENTS = 70


def degree_of(monomial: Monomial) -> int:
    return sum(map(abs, monomial))


def monomials(inputs: int, degree: int) -> list[Monomial]:
    """Those of a full polynomial, the constant first."""
    picks = (pick for size in range(degree + 1) for pick in combinations_with_replacement(range(inputs), size))
    return [tuple(map(pick.count, range(inputs))) for pick in picks]


def signed_monomials(inputs: int) -> Iterator[Monomial]:
    """Endless, by degree, with negative exponents too."""
    for size in count():
        for pick in combinations_with_replacement(range(2 * inputs), size):
            monomial = tuple(pick.count(i) - pick.count(inputs + i) for i in range(inputs))
            if degree_of(monomial) == size:
                yield monomial


def value_of(monomial: Monomial, point: Sequence[Fraction]) -> Fraction:
    return prod((x**power for x, power in zip(point, monomial, strict=False) if power), start=Fraction(1))


def design(inputs: Matrix, terms: Sequence[Monomial]) -> Matrix:
    """A column for each monomial."""
    ones = np.ones(len(inputs))
    return np.column_stack([prod((inputs[:, i] ** e for i, e in enumerate(term) if e), start=ones) for term in terms])


def scaled(columns: Matrix) -> tuple[Matrix, Matrix]:
    """Columns of length one, and the lengths that they had."""
    lengths = np.linalg.norm(columns, axis=0)
    lengths[lengths == 0] = 1
    return columns / lengths, lengths


@dataclass(frozen=True)
class Law:
    """`result ** root = numerator / denominator`, where an empty denominator is 1."""

    numerator: Sum
    denominator: Sum = field(default_factory=dict)
    root: int = 1

    @property
    def coefficients(self) -> int:
        return len(self.numerator) + max(len(self.denominator) - 1, 0)

    @property
    def complexity(self) -> int:
        return sum(1 + degree_of(term) for term in (*self.numerator, *self.denominator)) + self.root - 1

    def passes_through(self, point: Sequence[Fraction]) -> bool:
        try:
            above, below = (
                sum(c * value_of(m, point) for m, c in own.items()) for own in (self.numerator, self.denominator)
            )
            return above / Fraction(below if self.denominator else 1) == point[-1] ** self.root
        except ZeroDivisionError:
            return False

    def predict(self, inputs: Matrix) -> Matrix:
        above, below = (
            design(inputs, list(own)) @ np.array(list(own.values()), float) if own else np.full(len(inputs), empty)
            for own, empty in ((self.numerator, 0.0), (self.denominator, 1.0))
        )
        results: Matrix = (above / below) ** (1 / self.root)
        return results
