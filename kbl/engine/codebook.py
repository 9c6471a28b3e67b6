"""The numbers that stand for values in columns."""

from __future__ import annotations

import threading
from collections.abc import Collection
from itertools import count
from typing import Any

from kbl.logic.terms import Value

LARGEST_OWN_CODE = 2**30


class Codebook:
    """Small whole numbers are their own codes; other values get -1, -2, … It only grows, so snapshots share it."""

    def __init__(self) -> None:
        self.values: list[Value] = []
        self.codes: dict[Value, int] = {}
        self.sizes: Any = None
        """The column executor's approximations of the values, as floats."""
        self._lock = threading.Lock()

    def find(self, value: Value) -> int | None:
        return value if type(value) is int and 0 <= value <= LARGEST_OWN_CODE else self.codes.get(value)

    def code(self, value: Value) -> int:
        code = self.find(value)
        if code is None:
            self.enter([value])
            return self.codes[value]
        return code

    def enter(self, distinct: Collection[Value]) -> None:
        """Give a code to each of these different values that has none."""
        with self._lock:
            codes = self.codes
            new = distinct
            if not codes.keys().isdisjoint(distinct) or int in set(map(type, distinct)):
                new = [v for v in distinct if v not in codes and not (type(v) is int and 0 <= v <= LARGEST_OWN_CODE)]
            first = -1 - len(self.values)
            self.values += new
            codes.update(zip(new, count(first, -1)))

    def value(self, code: int) -> Value:
        return code if code >= 0 else self.values[-1 - code]
