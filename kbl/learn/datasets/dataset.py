"""A table as learners see it: for each attribute, its values in order and one small number a row."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property
from math import sqrt
from typing import Any, Final, Self, TypeAlias

import numpy as np

from kbl.logic.errors import LearningError
from kbl.logic.printing import show_name
from kbl.logic.statements import ColumnType
from kbl.logic.terms import Value
from kbl.logic.values import sort_key
from kbl.tables import dates
from kbl.tables.arrays import Numbers

Array: TypeAlias = np.ndarray[Any, Any]

EMPTY: Final = -1
MAX_CLASSES: Final = 1000
_DATE = re.compile(r"\d{4}-\d\d-\d\d([T ]\d\d:.*)?")


@dataclass(frozen=True, eq=False)
class Attribute:
    name: str
    kind: ColumnType
    values: Sequence[Value]
    """Distinct and ascending."""
    codes: Array
    """For each row, the position of its value, or `EMPTY`."""
    arity: int = 2
    """A predicate of one argument has the values `false` and `true`."""
    plain: bool = True
    """Whether it is a column that no rule fills, so that `unknown` tells its empty cells from the others."""

    @classmethod
    def of(cls, name: str, values: Sequence[Value], codes: Array) -> Self:
        """From distinct values in any order. Those that no row has are dropped."""
        used = np.flatnonzero(occurrences(codes, len(values)) > 0)
        kind: ColumnType = "number"
        if isinstance(values, Numbers):
            kept: Sequence[Value] = values if len(used) == len(values) else values[used]
        else:
            listed: list[Any] = [values[position] for position in used.tolist()]
            types = set(map(type, listed))
            kind = "text" if types == {str} else "number" if types and types <= {int, Decimal} else "any"
            order = sorted(range(len(used)), key=(list(map(sort_key, listed)) if kind == "any" else listed).__getitem__)
            used, kept = used[order], [listed[position] for position in order]
        if kept is values:
            return cls(name, kind, kept, codes.astype(np.int32, copy=False))
        ranks = np.full(len(values) + 1, EMPTY, dtype=np.int32)
        ranks[used] = np.arange(len(used))
        return cls(name, kind, kept, ranks.take(codes))

    @property
    def numeric(self) -> bool:
        return self.kind == "number"

    @cached_property
    def ordered(self) -> bool:
        """Whether thresholds make sense: for numbers, and for dates, whose ISO text sorts as they do."""
        return self.numeric or (self.kind == "text" and all(_DATE.fullmatch(str(value)) for value in self.values))

    @property
    def declared(self) -> ColumnType:
        """The type that makes a new table's cells like these."""
        if self.kind == "text" and list(self.values[:3]) == ["false", "true"]:
            return "boolean"
        dated = self.kind == "text" and self.ordered and dates.are_as_read(list(map(str, self.values)))
        return "date" if dated else self.kind

    def numbers(self) -> Array:
        """A numeric attribute as one float a row, NaN for an empty cell."""
        return np.append(np.array(self.values, dtype=float), np.nan).take(self.codes)

    def counts(self, rows: Array | slice = slice(None)) -> Array:
        """How many of these rows have each value."""
        return occurrences(self.codes[rows], len(self.values))

    def above(self, bound: Value) -> int:
        """The code of the first value that exceeds a bound."""
        return bisect_right(self.values, sort_key(bound), key=sort_key)

    def among(self, values: Iterable[Value]) -> Array:
        """For each code, and lastly for `EMPTY`, whether it stands for one of these values."""
        found = np.zeros(len(self.values) + 1, dtype=bool)
        found[[code for value in values if (code := self.above(value) - 1) >= 0 and self.values[code] == value]] = True
        return found

    def take(self, rows: Array) -> Self:
        return replace(self, codes=self.codes[rows])


@dataclass(frozen=True, eq=False)
class Dataset:
    attributes: tuple[Attribute, ...]
    target: Attribute | None = None
    """It has no empty cell."""
    keys: Sequence[Value] = ()
    """What the knowledge base calls each row."""
    table: str = ""
    notes: tuple[str, ...] = ()
    """What was left out, and why."""
    columns: tuple[tuple[str, ColumnType], ...] = ()
    """The columns that derived attributes rest on."""

    def __len__(self) -> int:
        return len(self.attributes[0].codes)

    @cached_property
    def classes(self) -> Attribute:
        assert self.target is not None
        return self.target

    def take(self, rows: Array) -> Dataset:
        """Some of the rows, without their keys. Codes keep their meaning."""
        attributes = tuple(attribute.take(rows) for attribute in self.attributes)
        return replace(self, attributes=attributes, target=self.target and self.target.take(rows), keys=())


def require_classes(data: Dataset) -> Dataset:
    """Refuse a target that holds measurements, or that names nearly every row."""
    target = data.classes
    name, count = show_name(target.name), len(target.values)
    # Whole numbers may be codes for many classes, if there are rows enough for each.
    most = max(30, sqrt(len(data))) if all(type(value) is int for value in target.values[:30]) else 30
    if target.numeric and count > min(most, max(5, len(data) / 2)):
        message = f"{name} holds {count:,} different numbers, not classes"
        hint = "group them into bands, or find a formula for them with the learner fit"
        raise LearningError.of("numeric-target", message, hint=hint)
    if count > MAX_CLASSES:
        message = f"{name} has {count:,} different values, and the limit is {MAX_CLASSES:,} classes"
        raise LearningError.of("many-classes", message, hint="choose a column that sorts the rows into groups")
    if count == 1:
        rows = "there is only one row" if len(data) == 1 else f"every row has the same {name}"
        return replace(data, notes=(*data.notes, f"Nothing to tell apart: {rows}."))
    return data


def occurrences(codes: Array, values: int) -> Array:
    """Of each code but `EMPTY`."""
    return np.bincount(codes + 1, minlength=values + 1)[1:]


def distinct(codes: Array) -> tuple[Array, Array]:
    """Like `np.unique` with its inverse, but without sorting codes that lie close together."""
    if len(codes) and int(codes.max()) - (low := int(codes.min())) < 4 * len(codes):
        offsets = codes - low
        used = np.bincount(offsets) > 0
        return np.flatnonzero(used) + low, (used.cumsum(dtype=np.int32) - 1).take(offsets)
    return np.unique(codes, return_inverse=True)


def sample(groups: Array, limit: int) -> Array:
    """At most `limit` rows, sorted by group. Some of the room is shared out equally, so that no group goes missing."""
    if len(groups) <= limit:
        return groups.argsort(kind="stable")
    sizes = np.bincount(groups)
    quota = (sizes / len(groups) * 0.8 + 0.1 / np.count_nonzero(sizes)) * limit
    rows = np.flatnonzero(np.random.default_rng(0).random(len(groups)) * sizes.take(groups) < quota.take(groups))
    return rows[groups[rows].argsort(kind="stable")]


def training_fit(right: int, rows: int) -> str:
    return f"Right on {right:,} of {rows:,} training rows ({right / rows:.1%})."
