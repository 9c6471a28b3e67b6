"""The numbers that stand for values in columns."""

from __future__ import annotations

import sys
import threading
from collections.abc import Collection, Hashable, Iterable, Sequence
from decimal import Decimal
from itertools import compress, count
from typing import Any

from kbl.logic.terms import Value

LARGEST_OWN_CODE = 2**30


class Codebook:
    """Small whole numbers are their own codes; other values get -1, -2, … It only grows, so snapshots share it.

    Decimals are slow to make and to hash, so one that a float prints as is filed under that float. A table hands its
    floats over as they are, and each becomes a decimal when it is first asked for.
    """

    def __init__(self) -> None:
        self.values: list[Any] = []
        self.codes: dict[Hashable, int] = {}
        self.has_floats = False
        self.sizes: Any = None
        """The column executor's approximations of the values, as floats."""
        self._lock = threading.Lock()

    def find(self, value: Value) -> int | None:
        return value if type(value) is int and 0 <= value <= LARGEST_OWN_CODE else self.codes.get(_key(value))

    def code(self, value: Value) -> int:
        code = self.find(value)
        return self.enter([value])[0] if code is None else code

    def enter(self, distinct: Collection[Value | float]) -> Sequence[int]:
        """The codes of these different values, of which any that had none gets one. A float is not whole."""
        kinds = set(map(type, distinct))
        keys: Collection[Any] = list(map(_key, distinct)) if Decimal in kinds else distinct
        with self._lock:
            self.has_floats |= float in kinds
            if int not in kinds and self.codes.keys().isdisjoint(keys):
                return self._append(distinct, keys)
            known = self.codes
            new = [key not in known and not (type(key) is int and 0 <= key <= LARGEST_OWN_CODE) for key in keys]
            self._append(compress(distinct, new), compress(keys, new))
            return list(map(known.get, keys, keys))

    def _append(self, values: Iterable[Value | float], keys: Iterable[Hashable]) -> range:
        first = -1 - len(self.values)
        self.values += values
        self.codes.update(zip(keys, count(first, -1)))
        return range(first, -1 - len(self.values), -1)

    def value(self, code: int) -> Value:
        found: Value | float = code if code >= 0 else self.values[-1 - code]
        if isinstance(found, float):
            found = self.values[-1 - code] = Decimal(repr(found))
        return found


def _key(value: Value | float) -> Hashable:
    if type(value) is not Decimal:
        return value
    near = float(text := str(value))
    if (len(text) <= sys.float_info.dig and "E" not in text) or Decimal(repr(near)) == value:
        return near
    return (value,)  # by itself it could equal a float that prints as something else
