"""Description length: the bits of a program's rules, plus the bits that correct its predictions."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

INEXACT = 16.0
"""The bits that it takes to say that there are misfits at all. They let a few clean examples support a short rule."""
MISFIT = 10.0
"""The bits that an exact program may spend on each misfit of its rival. A rule for one stray example takes more."""
_LONGER = 1.3
"""Nor may it be longer than so many times its rival's description."""


class Fit(NamedTuple):
    bits: float
    """The description length."""
    misfits: int
    bound: float
    """The length below which an exact program is better."""

    def beats(self, other: Fit) -> bool:
        if bool(self.misfits) == bool(other.misfits):
            return self.bits < other.bits
        return self.bound < other.bound


class Code:
    """For a set of examples, in which the positive ones are numbered first. Counts may be arrays of counts."""

    def __init__(self, positives: int, negatives: int, closed: bool) -> None:
        self.positives, self.negatives, self._closed = positives, negatives, closed
        self._factorials = np.append(0, np.log2(np.arange(1, positives + negatives + 1)).cumsum())
        self.factorials: list[float] = self._factorials.tolist()
        """log2(n!)"""
        listing = float(self._choose(positives, negatives)) + INEXACT
        self.without_rules = Fit(listing, positives, listing)

    def _choose(self, some: Any, others: Any) -> Any:
        return self._factorials[some + others] - self._factorials[some] - self._factorials[others]

    def _errors(self, wrong: Any, right: Any) -> Any:
        """Being wrong more often than right must not become cheap again."""
        excess = (wrong - right) * (wrong > right)
        return self._choose(wrong - excess, right) + 2 * excess

    def with_noise(self, true: Any, false: Any) -> Any:
        """The corrections to a program that covers so many positive and negative examples."""
        missed = self.positives - true
        # In a closed world, most of what a right rule covers may just not have been listed.
        covered = self._choose(false, true) if self._closed else self._errors(false, true)
        return covered + self._errors(missed, self.negatives - false) + INEXACT * (missed + false > 0)

    def without_noise(self, true: Any, false: Any) -> Any:
        """The same on the way to an exact program, where a misfit is no cheaper for there being many."""
        missed = self.positives - true
        return INEXACT * (missed + (missed > 0) + false * (self.positives + 1))

    def fit(self, length: float, true: int, false: int) -> Fit:
        bits, misfits = round(length + float(self.with_noise(true, false)), 6), self.positives - true + false
        return Fit(bits, misfits, max(bits, min(length + MISFIT * misfits, _LONGER * bits, self.without_rules.bits)))
