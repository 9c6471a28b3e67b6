"""Reads a long column of plainly written numbers all at once, to the same values as `numerals` would one by one."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from kbl.logic.terms import Number
from kbl.logic.values import parse_number
from kbl.tables.arrays import Array, Numbers, as_array, number_column
from kbl.tables.numerals import reads_either_way
from kbl.tables.table import Column, Integers

_WHOLE_DIGITS, _FLOAT_DIGITS = 18, 15
"""An int64, and a float, keeps any number of this many digits."""
_LONGEST = 40
_PLAIN = re.compile(rb"(?:-?+(?:0|[1-9][0-9]*+)(?:\.[0-9]++)?+(?:[eE][-+]?[0-9]{1,2})?+\r)++")


class _LongNumbers(Numbers):
    """With more digits than a float has. The floats only put them in order."""

    def __init__(self, array: Array, spellings: Array) -> None:
        self.array, self._spellings = array, spellings

    def __getitem__(self, position: Any) -> Any:
        found = self._spellings[position]
        return _LongNumbers(self.array[position], found) if found.ndim else parse_number(found.decode())

    def __iter__(self) -> Iterator[Number]:
        return iter(_exactly(self._spellings))


def _joined(spellings: Array) -> bytes:
    """Each byte string followed by a carriage return."""
    padded = spellings.view(np.uint8).reshape(len(spellings), spellings.itemsize)
    return np.hstack([padded, np.full((len(padded), 1), ord("\r"), np.uint8)]).tobytes().translate(None, b"\0")


def from_text(column: Column, decimal_commas: bool = True) -> Column | None:
    """None if some cell is not plain. Where no cell has a point, a comma may stand for one."""
    text = "".join(column.values)
    if not text.isascii() or not text.isprintable() or max(map(len, column.values), default=0) > _LONGEST:
        return None
    spellings = np.array(column.values, dtype="S")
    if decimal_commas and "," in text and not re.search("[.eE]", text):
        spellings = np.strings.replace(spellings, b",", b".")
    return _from_bytes(column.name, spellings, column.codes)


def _from_bytes(name: str, spellings: Array, codes: Integers) -> Column | None:
    """The column holds floats only if a cell proves that its mark precedes decimals."""
    filled = spellings[is_filled := spellings != b""]
    if not _PLAIN.fullmatch(_joined(filled[:20])) or not _PLAIN.fullmatch(text := _joined(filled)):
        return None
    longest, pointed = int(np.strings.str_len(filled).max()), np.strings.find(filled, b".") >= 0
    numbers: Column | None = None
    if not pointed.any() and longest <= _WHOLE_DIGITS and b"e" not in text.lower():
        numbers = number_column(name, filled.astype(np.int64))
    elif longest <= _LONGEST and not all(reads_either_way(cell.decode()) for cell in filled[pointed]):
        floats = number_column(name, filled.astype(np.float64))
        numbers = floats if longest <= _FLOAT_DIGITS else _with_all_digits(floats, filled)
    if not numbers:
        return None
    moves = np.full(len(spellings) + 1, -1, dtype=np.int32)
    moves[:-1][is_filled] = numbers.codes
    return replace(numbers, codes=moves[as_array(codes)])


def _with_all_digits(floats: Column, spellings: Array) -> Column | None:
    """`floats` has a row for each spelling. None if two different numbers have become one float."""
    kept = np.empty(len(floats.values), dtype=spellings.dtype)
    kept[floats.codes] = spellings
    twins = np.flatnonzero(kept.take(floats.codes) != spellings)
    if _exactly(spellings.take(twins)) != _exactly(kept.take(floats.codes.take(twins))):
        return None
    return replace(floats, values=_LongNumbers(np.asarray(floats.values), kept))


def _exactly(spellings: Array) -> list[Number]:
    return list(map(parse_number, map(bytes.decode, spellings.tolist())))
