"""Rows as sets of items. An item is a value of a column, a band of its numbers, or a thing in a basket."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

import numpy as np

from kbl.learn.common.declaring import ROW
from kbl.learn.datasets.dataset import EMPTY, Array, Attribute, Dataset, occurrences
from kbl.learn.discovery.itemsets import ones, pack
from kbl.learn.tabular.conditions import threshold
from kbl.logic.formulas import And, Atom, Compare, Formula, Not, Or, conjoin
from kbl.logic.printing import show, show_name
from kbl.logic.statements import Columns, Rule, Statement
from kbl.logic.terms import Compound, Number, Value, Var

_MAX_ITEMS, _MAX_WORDS = 20_000, 1 << 24
_ON: dict[tuple[Value, ...], Value] = {(0, 1): 1, ("false", "true"): "true", ("False", "True"): "True"}


@dataclass(frozen=True, eq=False)
class Family:
    """The items of one predicate, and which rows have each."""

    name: str
    kind: Literal["values", "bands", "flag", "mark", "basket"]
    """A flag is a predicate of one argument. A mark is a column's only value, so that an empty cell lacks it."""
    values: Sequence[Value]
    """For bands, the numbers that part them."""
    codes: Array
    rows: Array | None = None
    """The row that goes with each code, if not the row at the same position."""


class Item(NamedTuple):
    family: Family
    code: int

    @property
    def value(self) -> Value:
        """A band is `at_most(a)`, `between(a, b)` or `above(b)`. It includes its upper end."""
        if self.family.kind != "bands":
            return self.family.values[self.code]
        low, high = self._bounds(0)
        name = "at_most" if low is None else "above" if high is None else "between"
        return Compound(name, tuple(bound for bound in (low, high) if bound is not None))

    def _bounds(self, slack: int) -> tuple[Number | None, Number | None]:
        cuts: dict[int, Any] = dict(enumerate(self.family.values))
        return cuts.get(self.code - 1 - slack), cuts.get(self.code + slack)

    def holds(self, var: Var) -> Formula:
        """As a condition on `ROW`, which may use `var`."""
        name, kind = self.family.name, self.family.kind
        if kind == "flag":
            return Atom(name, (ROW,)) if self.value == "true" else Not(Atom(name, (ROW,)))
        if kind != "bands":
            return Atom(name, (ROW, self.value))
        return And((Atom(name, (ROW, var)), *self._tests(var, ">≤", 0)))

    def fails(self, var: Var) -> Formula:
        """A number fails a band only if it is not in the next band either: the cuts between them are arbitrary."""
        cell = Atom(self.family.name, (ROW, var))
        match self.family.kind:
            case "values":
                return And((cell, Compare("≠", var, self.value)))
            case "mark":
                return And((cell, Atom("unknown", (var,))))
            case "bands":
                tests = self._tests(var, "≤>", 1)
                return And((cell, conjoin(tests) if len(tests) == 1 else Or(tests)))
        holds = self.holds(var)
        return holds.part if isinstance(holds, Not) else Not(holds)

    def _tests(self, var: Var, signs: str, slack: int) -> tuple[Formula, ...]:
        bounds = zip(signs, self._bounds(slack), strict=True)
        return tuple(Compare(sign, var, bound) for sign, bound in bounds if bound is not None)

    def __str__(self) -> str:
        name = show_name(self.family.name)
        if self.family.kind == "bands":
            low, high = self._bounds(0)
            if high is None:
                return f"{name} > {show(low)}"
            return f"{'' if low is None else f'{show(low)} < '}{name} ≤ {show(high)}"
        return {"mark": name, "basket": show(self.value)}.get(self.family.kind, f"{name} = {show(self.value)}")


@dataclass(frozen=True, eq=False)
class Transactions:
    items: Sequence[Item]
    bits: Array
    """For each item, the rows that have it."""
    mined: Array
    """The rows that count, as bits."""
    keys: Sequence[Value]
    fewest: int
    """Items in fewer rows than this were too many to keep."""
    support: Sequence[Statement] = ()
    rules: Sequence[Rule] = ()
    """The declarations and rules that conditions on the items rest on."""
    notes: Sequence[str] = ()

    @classmethod
    def of(cls, items: Sequence[Item], keys: Sequence[Value]) -> Transactions:
        families = dict.fromkeys(item.family for item in items)
        tallies = {family: occurrences(family.codes, len(family.values) + 1) for family in families}
        counts = np.array([tallies[family][code] for family, code in items])
        everyone = pack(np.ones(len(keys), bool))
        room = min(_MAX_ITEMS, _MAX_WORDS // len(everyone))
        fewest = int(np.sort(counts)[-room - 1]) + 1 if len(items) > room else 1
        items = [item for item, count in zip(items, counts, strict=True) if count >= fewest]
        bits = np.zeros((len(items), len(everyone)), np.uint64)
        positions = {family: np.full(len(tallies[family]), -1) for family in families if family.rows is not None}
        for position, (family, code) in enumerate(items):
            if family.rows is None:
                bits[position] = pack(family.codes == code)
            else:
                positions[family][code] = position
        for family, position_of in positions.items():
            kept = position_of[family.codes] >= 0
            rows = np.asarray(family.rows)[kept].astype(np.uint64)
            np.bitwise_or.at(bits, (position_of[family.codes[kept]], rows >> 6), np.uint64(1) << (rows & 63))
        return cls(items, bits, everyone, keys, fewest)

    def __len__(self) -> int:
        return int(ones(self.mined))

    def within(self, flags: Array) -> Transactions:
        return replace(self, mined=pack(flags))

    def having(self, items: Sequence[int]) -> Array:
        rows: Array = np.bitwise_and.reduce(self.bits[list(items)], axis=0) & self.mined
        return rows

    def failing(self, item: int) -> Array:
        """The rows for which `Item.fails` holds."""
        family, code = self.items[item]
        if family.kind in ("mark", "basket"):
            return np.invert(self.having([item]))
        return pack((family.codes != EMPTY) & (np.abs(family.codes - code) > (family.kind == "bands")))


def table_transactions(data: Dataset, bands: int, absent: bool = False, cut_from: Array | None = None) -> Transactions:
    """Numbers are cut into `bands` that hold about as many rows each, of those picked by `cut_from`."""
    families = [_family(attribute, bands, cut_from) for attribute in data.attributes]
    items = [item for family in families for item in _items(family)]
    notes = list(data.notes)
    flags = [_ON.get(tuple(family.values[:3])) for family in families if family.kind != "mark"]
    if not absent and len(flags) > 2 and all(flags) and not any(family.kind == "bands" for family in families):
        items = [item for item in items if item.family.kind == "mark" or item.value in flags]
        notes.append("Every column is on or off, so only what is on is an item; the option absent adds the rest.")
    if data.target:
        items += _items(_family(data.target, max(bands, 20 * (len(data.target.values) <= 20)), cut_from))
    stored = [attribute for attribute in (*data.attributes, data.target) if attribute and attribute.plain]
    columns = {attribute.name: attribute.declared for attribute in stored} | dict(data.columns)
    return replace(Transactions.of(items, data.keys), support=[Columns("", tuple(columns.items()))], notes=notes)


def _items(family: Family) -> list[Item]:
    return [Item(family, code) for code in range(len(family.values) + (family.kind == "bands"))]


def _family(attribute: Attribute, bands: int, cut_from: Array | None) -> Family:
    codes = attribute.codes
    if not attribute.numeric or len(attribute.values) <= bands + 1:
        marks = attribute.plain and len(attribute.values) == 1
        kind: Literal["flag", "mark", "values"] = "flag" if attribute.arity == 1 else "mark" if marks else "values"
        return Family(attribute.name, kind, attribute.values, codes)
    below = attribute.counts(slice(None) if cut_from is None else cut_from).cumsum()
    lasts = np.unique([np.abs(below[:-1] - below[-1] * band / bands).argmin() for band in range(1, bands)])
    cuts = [threshold(attribute, last, last + 1) for last in lasts.tolist()]
    return Family(attribute.name, "bands", cuts, np.where(codes == EMPTY, EMPTY, lasts.searchsorted(codes)))
