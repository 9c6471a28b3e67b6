"""Values to arrays of codes, and back."""

from __future__ import annotations

import math
from collections.abc import Collection, Sequence
from decimal import Decimal
from typing import Any

import numpy as np

from kbl.engine.codebook import LARGEST_OWN_CODE, Codebook
from kbl.engine.columns.keys import Array, sorted_distinct
from kbl.logic.terms import Value, is_number

_LARGEST = 10**18
_FEW = 100


def encode(values: Sequence[Any], book: Codebook) -> Array:
    if type(values) is range and values.start >= 0 and values.stop <= LARGEST_OWN_CODE:
        return np.arange(values.start, values.stop, dtype=np.int32)
    kinds = set(map(type, values))
    if kinds == {int} and min(values) >= 0 and max(values) <= LARGEST_OWN_CODE:
        return np.fromiter(values, np.int32, len(values))
    distinct = dict.fromkeys(values)
    codes = encode_distinct(distinct, book)
    if len(distinct) == len(values):
        return codes
    return np.fromiter(map(dict(zip(distinct, codes.tolist(), strict=True)).get, values), np.int32, len(values))


def encode_distinct(values: Collection[Value | float], book: Codebook) -> Array:
    codes = book.enter(values)
    if isinstance(codes, range):
        return np.arange(codes.start, codes.stop, codes.step, dtype=np.int32)
    return np.fromiter(codes, np.int32, len(codes))


def encode_numbers(distinct: Array, book: Codebook) -> Array:
    """From integers, or from doubles that stand for the decimals that they print as."""
    floats = distinct.dtype.kind == "f"
    whole = distinct == np.floor(distinct) if floats else np.ones(len(distinct), dtype=bool)
    own = whole & (distinct >= 0) & (distinct <= LARGEST_OWN_CODE)
    codes = np.where(own, distinct, 0).astype(np.int32)
    if not own.all():
        others = distinct[~own]
        values = others.tolist()
        for position in np.flatnonzero(whole[~own]).tolist() if floats else ():
            values[position] = int(Decimal(repr(values[position])))
        codes[~own] = entered = encode_distinct(values, book)
        _sizes(book)[:, ~entered] = others
    return codes


def decode(codes: Array, book: Codebook) -> list[Value]:
    if not len(codes) or codes.min() >= 0:
        numbers: list[Value] = codes.tolist()
        return numbers
    if codes.max() < 0:
        values = list(map(book.values.__getitem__, (~codes).tolist()))
        if not book.has_floats or float not in map(type, values):
            return values
    elif len(codes) > _FEW:
        mixed, entered = codes.astype(object), np.flatnonzero(codes < 0)
        mixed[entered] = np.fromiter(decode(codes.take(entered), book), object, len(entered))
        return list(mixed.tolist())
    return list(map(book.value, codes.tolist()))


def approximate(value: Value) -> float:
    """Rounding keeps order, so two values whose approximations differ are ordered as those are. Text gives NaN."""
    return float(value) if is_number(value) and -_LARGEST < value < _LARGEST else math.nan


def approximations(codes: Array, book: Codebook, exact: bool = False) -> Array:
    """With `exact`, a decimal that its float does not print as gives NaN too."""
    if codes.min() >= 0:
        return codes
    sizes = _sizes(book)
    found: Array = sizes[int(exact)].take(~codes, mode="clip")
    if codes.max() >= 0:
        np.copyto(found, codes, where=codes >= 0)
    if found.max() < np.inf or not len(new := codes.compress(found == np.inf)):
        return found
    values = decode(new := sorted_distinct(new), book)
    near = list(map(approximate, values))
    faithful = [type(v) is not Decimal or Decimal(repr(x)) == v for v, x in zip(values, near, strict=True)]
    sizes[:, ~new] = near, np.where(faithful, near, np.nan)
    return approximations(codes, book, exact)


def _sizes(book: Codebook) -> Array:
    """The approximations, and below them the exact ones, with room for every value. Infinity is "not worked out"."""
    known: Array = np.empty((2, 0)) if book.sizes is None else book.sizes
    if (count := known.shape[1]) < len(book.values):
        known = book.sizes = np.hstack([known, np.full((2, 2 * len(book.values) - count), np.inf)])
    return known
