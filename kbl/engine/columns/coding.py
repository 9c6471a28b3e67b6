"""Values to arrays of codes, and back."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from kbl.engine.codebook import LARGEST_OWN_CODE, Codebook
from kbl.engine.columns.keys import Array
from kbl.logic.terms import Value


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
