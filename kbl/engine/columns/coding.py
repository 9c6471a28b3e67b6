"""Values to arrays of codes, and back."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from kbl.engine.codebook import LARGEST_OWN_CODE, Codebook
from kbl.engine.columns.keys import Array, sorted_distinct
from kbl.logic.terms import Value, is_number

_LARGEST = 10**18


def encode(values: Sequence[Any], book: Codebook) -> Array:
    if type(values) is range and values.start >= 0 and values.stop <= LARGEST_OWN_CODE:
        return np.arange(values.start, values.stop, dtype=np.int32)
    kinds = set(map(type, values))
    if kinds == {int} and min(values) >= 0 and max(values) <= LARGEST_OWN_CODE:
        return np.fromiter(values, np.int32, len(values))
    book.enter(dict.fromkeys(values))
    return np.fromiter(map(book.codes.get, values, values), np.int32, len(values))


def decode(codes: Array, book: Codebook) -> list[Value]:
    numbers: list[Any] = codes.tolist()
    if not numbers or codes.min() >= 0:
        return numbers
    if codes.max() < 0:
        return list(map(book.values.__getitem__, (~codes).tolist()))
    return list(map(book.value, numbers))


def approximate(value: Value) -> float:
    """Rounding keeps order, so two values whose approximations differ are ordered as those are. Text gives NaN."""
    return float(value) if is_number(value) and -_LARGEST < value < _LARGEST else math.nan


def approximations(codes: Array, book: Codebook) -> Array:
    if codes.min() >= 0:
        return codes
    sizes = book.sizes
    if sizes is None or len(sizes) < len(book.values):  # infinity marks what is not worked out yet
        grown = np.full(2 * len(book.values), np.inf)
        grown[: 0 if sizes is None else len(sizes)] = () if sizes is None else sizes
        sizes = book.sizes = grown
    found = np.where(codes < 0, sizes.take(~codes, mode="clip"), codes)
    if len(new := codes.compress(found == np.inf)):
        new = sorted_distinct(new)
        sizes[~new] = list(map(approximate, decode(new, book)))
        return approximations(codes, book)
    return found
