"""A test of one attribute, and a rule made of such tests."""

from __future__ import annotations

from collections.abc import Iterable
from decimal import ROUND_HALF_DOWN, Decimal
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np

from kbl.learn.datasets.dataset import EMPTY, Array, Attribute, Dataset
from kbl.logic.terms import Value
from kbl.logic.values import EXACT, canonical_number


class Condition(NamedTuple):
    """An empty cell passes only the test `empty`."""

    attribute: int
    op: Literal["∈", "≠", ">", "≤", "empty"]
    values: tuple[Any, ...] = ()

    @property
    def size(self) -> int:
        """A choice among three values counts as three conditions."""
        return len(self.values) or 1

    def passes(self, data: Dataset, rows: Array | slice = slice(None)) -> Array:
        attribute = data.attributes[self.attribute]
        codes = attribute.codes[rows]
        if self.op == "empty":
            return np.equal(codes, EMPTY)
        if self.op in ("≤", ">"):
            beyond = codes >= attribute.above(self.values[0])
        else:
            beyond = attribute.among(self.values).take(codes)
        passing: Array = beyond if self.op in ("∈", ">") else ~beyond & (codes != EMPTY)
        return passing


Conditions: TypeAlias = tuple[Condition, ...]


class TableRule(NamedTuple):
    conditions: Conditions
    label: int
    """The code of the class that it concludes."""
    covers: int = 0
    errors: int = 0


def tightest(conditions: Iterable[Condition]) -> Conditions:
    """Without the bounds that other bounds imply."""
    kept: dict[Any, Condition] = {}
    for condition in conditions:
        key = condition[:2] if condition.op in ("≤", ">") else condition
        kept[key] = (min if condition.op == "≤" else max)(kept.get(key, condition), condition)
    return tuple(kept.values())


def threshold(attribute: Attribute, below: int, above: int) -> Value:
    """The roundest number near the middle of the gap between two codes: at least the lower value, below the upper."""
    if not attribute.numeric:
        return attribute.values[below]
    low, high = (Decimal(attribute.values[code]) for code in (below, above))  # type: ignore[arg-type]
    gap = EXACT.subtract(high, low)
    middle = EXACT.fma(gap, Decimal("0.5"), low)
    finest = min(0, *(int(number.as_tuple().exponent) for number in (low, high)))
    for place in range(gap.adjusted() + 1, finest - 1, -1):
        rounded = middle.quantize(Decimal(1).scaleb(place), ROUND_HALF_DOWN, EXACT)
        if 4 * abs(EXACT.subtract(rounded, middle)) <= gap:
            return canonical_number(rounded)
    return canonical_number(low)
