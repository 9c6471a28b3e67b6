"""Argument types, inferred from the values in each column.

Columns that share a symbol hold one kind of thing. Numbers are shared by accident (scene 7 has a piece of size 7),
so columns of numbers go by their ranges, and numbers that name things are kept apart from those that measure them.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Mapping
from decimal import Decimal

import numpy as np

from kbl.engine.columns.coding import decode
from kbl.engine.columns.keys import Array, sorted_distinct
from kbl.engine.columns.relation import ColumnSet
from kbl.logic.formulas import Pred
from kbl.logic.terms import is_number

Column = tuple[Pred, int]


class Kinds:
    """`relations` has the examples as the rows of `target`."""

    def __init__(self, relations: Mapping[Pred, ColumnSet], target: Pred) -> None:
        self.relations, self._target, self._book = relations, target, relations[target].book
        self.codes: dict[Column, Array] = {
            (pred, i): sorted_distinct(column.copy())
            for pred, relation in relations.items()
            for i, column in enumerate(relation.columns)
        }
        self.of: dict[Column, int] = {column: kind for kind, column in enumerate(self.codes)}
        self._ranges: dict[Column, tuple[Decimal, Decimal]] = {}
        self._of_kind: dict[int, Array] = {}
        self._all_numbers: set[Column] = set()
        self._join_by_symbols()
        self._join_by_ranges()
        keys = {self.of[pred, 0] for pred in relations if pred.arity > 1 and pred != target}
        self.measures = {column for column in self._all_numbers if self._is_measure(column, keys)}
        """The columns on which an order makes sense."""

    def values(self, columns: Iterable[Column]) -> Array:
        return sorted_distinct(np.concatenate([self.codes[column] for column in columns]))

    def of_kind(self, kind: int) -> Array:
        if kind not in self._of_kind:
            self._of_kind[kind] = self.values(column for column, own in self.of.items() if own == kind)
        return self._of_kind[kind]

    def _join(self, first: Column, second: Column) -> None:
        kept, dropped = self.of[first], self.of[second]
        if kept != dropped:
            self.of = {column: kept if kind == dropped else kind for column, kind in self.of.items()}

    def _join_by_symbols(self) -> None:
        columns = list(self.codes)
        entered = self.values(columns)
        entered = entered[entered < 0]
        numeric = np.zeros(len(self._book.values) + 1, dtype=bool)
        numeric[entered] = list(map(is_number, decode(entered, self._book)))
        last_seen_in = np.full(len(numeric), -1)
        for number, (column, codes) in enumerate(self.codes.items()):
            is_symbol = (codes < 0) & ~numeric[np.minimum(codes, 0)]
            for other in set(last_seen_in[codes[is_symbol]].tolist()) - {-1}:
                self._join(columns[other], column)
            last_seen_in[codes[is_symbol]] = number
            if numbers := decode(codes[~is_symbol], self._book):
                self._ranges[column] = Decimal(min(numbers)), Decimal(max(numbers))  # type: ignore[type-var,arg-type]
            if not is_symbol.any():
                self._all_numbers.add(column)

    def _overlap(self, first: Column, second: Column) -> float:
        """The share of their joint range that both have, which is negative if they do not meet."""
        lows, highs = zip(self._ranges[first], self._ranges[second], strict=True)
        return float((min(highs) - max(lows)) / (max(highs) - min(lows))) if max(highs) > min(lows) else 1.0

    def _join_by_ranges(self) -> None:
        meeting = [pair for pair in itertools.permutations(self._ranges, 2) if self._overlap(*pair) >= 0]
        for pair in meeting:
            if self._overlap(*pair) >= 0.5:
                self._join(*pair)
        mixed = [
            pred
            for pred in self.relations
            if pred != self._target and len({self.of[pred, i] for i in range(pred.arity)}) > 1
        ]
        naming = {self.of[pred, 0] for pred in mixed}
        measuring = {self.of[pred, i] for pred in mixed for i in range(pred.arity)} - naming
        names = {column for column in self._ranges if self.of[column] in naming}
        amounts = {column for column in self._ranges if self.of[column] in measuring}
        # The rest, such as `small` and `successor`, speak of amounts if they meet any, and otherwise of names.
        general = self._ranges.keys() - names - amounts
        of_amounts = {first for first, second in meeting if first in general and second in amounts}
        if any(first == (self._target, 0) and second in names for first, second in meeting):
            of_amounts.discard((self._target, 0))
        for first, second in meeting:
            about_amounts = second in amounts or second in of_amounts
            if first not in amounts and (first in of_amounts) == about_amounts:
                self._join(first, second)

    def _is_measure(self, column: Column, keys: set[int]) -> bool:
        pred, position = column
        relation, distinct = self.relations[pred], len(self.codes[column])
        if self.of[column] not in keys:
            return distinct > 2
        if pred == self._target or not position:
            return False
        # Ages may have the range of the people's numbers; but each person has one age, and people share ages.
        return (
            2 < distinct < len(relation)
            and relation.by_key(tuple(i for i in range(pred.arity) if i != position)).unique
        )
