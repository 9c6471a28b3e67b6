"""Exact arithmetic on whole columns, for numbers of up to 15 digits. Each function gives None for what does not fit,
and the built-in's own definition then does the work."""

from __future__ import annotations

import sys
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from kbl.engine.codebook import LARGEST_OWN_CODE, Codebook
from kbl.engine.columns.coding import approximations, encode_numbers
from kbl.engine.columns.keys import Array, Columns, sorted_distinct
from kbl.logic.builtins import AGGREGATES, FUNCTIONS, Builtin

_DIGITS = sys.float_info.dig
"""A float holds a decimal of this many digits faithfully."""
_LIMIT = 10**_DIGITS


class Scaled(NamedTuple):
    """The numbers `units` / 10**`places`, with no unit further from zero than `top`."""

    units: Array
    places: int
    top: int

    @classmethod
    def of(cls, codes: Array, book: Codebook) -> Scaled | None:
        if codes.min() >= 0:
            return cls(codes.astype(np.int64), 0, int(codes.max()))
        floats = approximations(codes, book, exact=True)
        top = float(np.abs(floats).max())  # NaN for text, and for a number that no float stands for
        for places in range(_DIGITS + 1):
            if not top * 10**places < _LIMIT:
                break
            units = np.rint(floats * 10**places)
            if (units / 10**places == floats).all():
                return cls(units.astype(np.int64), places, round(top * 10**places))
        return None

    def at(self, places: int) -> Scaled | None:
        factor = 10 ** (places - self.places)
        return Scaled(self.units * factor, places, self.top * factor) if self.top * factor < _LIMIT else None

    def codes(self, book: Codebook) -> Array | None:
        low, high = int(self.units.min()), int(self.units.max())
        if not self.places and low >= 0 and high <= LARGEST_OWN_CODE:
            return self.units.astype(np.int32)
        if max(-low, high) >= _LIMIT or self.places > _DIGITS:
            return None
        distinct = sorted_distinct(self.units.copy())
        codes = encode_numbers(distinct / 10**self.places if self.places else distinct, book)
        return codes.take(distinct.searchsorted(self.units))


def _product(a: Scaled, b: Scaled) -> Scaled | None:
    return Scaled(a.units * b.units, a.places + b.places, top) if (top := a.top * b.top) < 2**63 else None


def _aligned(run: np.ufunc, divides: bool = False, whole: bool = False) -> Callable[[Scaled, Scaled], Scaled | None]:
    def operation(a: Scaled, b: Scaled) -> Scaled | None:
        places = max(a.places, b.places)
        left, right = a.at(places), b.at(places)
        if left is None or right is None or (divides and not right.units.all()):
            return None
        return Scaled(run(left.units, right.units), 0 if whole else places, left.top + right.top)

    return operation


OPERATIONS: dict[Builtin, Callable[[Scaled, Scaled], Scaled | None]] = {
    FUNCTIONS["+", 2]: _aligned(np.add),
    FUNCTIONS["-", 2]: _aligned(np.subtract),
    FUNCTIONS["*", 2]: _product,
    FUNCTIONS["//", 2]: _aligned(np.floor_divide, divides=True, whole=True),
    FUNCTIONS["mod", 2]: _aligned(np.mod, divides=True),
}
FOLDS: dict[Builtin, np.ufunc] = {
    AGGREGATES["sum"]: np.add,
    AGGREGATES["min"]: np.minimum,
    AGGREGATES["max"]: np.maximum,
}


def computed(builtin: Builtin, columns: Columns, book: Codebook) -> Array | None:
    """The codes of one of the `OPERATIONS` on two columns."""
    a, b = (Scaled.of(column, book) for column in columns)
    result = None if a is None or b is None else OPERATIONS[builtin](a, b)
    return None if result is None else result.codes(book)


def folded(builtin: Builtin, codes: Array, counts: Array, book: Codebook) -> Array | None:
    """The codes of one of the `FOLDS` of groups that lie side by side. No group is empty."""
    values = Scaled.of(codes, book)
    if values is None or (top := values.top * int(counts.max())) >= 2**63:
        return None
    return Scaled(FOLDS[builtin].reduceat(values.units, np.cumsum(counts) - counts), values.places, top).codes(book)
