"""Reads what a knowledge base says about many rows at once."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from kbl.engine.columns.coding import decode, encode
from kbl.engine.columns.relation import ColumnSet, as_columns
from kbl.engine.outcomes import Outcome
from kbl.learn.datasets.dataset import EMPTY, Array, Attribute, distinct
from kbl.logic.formulas import Pred
from kbl.logic.terms import ANY, Row, Value
from kbl.logic.values import sort_key
from kbl.store.coded_tables import Cells
from kbl.store.state import State
from kbl.tables.arrays import as_array


class Keys(Sequence[Value]):
    """The rows of a table, decoded only when someone asks for them."""

    def __init__(self, state: State, codes: Array) -> None:
        self.codes, self._book = codes, state.model.book

    @classmethod
    def of(cls, state: State, rows: Collection[Row]) -> Keys:
        """The first arguments, which are distinct. A set has no order, so it gets one with `t_9` before `t_10`."""
        if type(rows) is ColumnSet:
            return cls(state, rows.columns[0])
        keys = sorted((row[0] for row in rows), key=lambda key: (len(key) if type(key) is str else 0, sort_key(key)))
        return cls(state, encode(keys, state.model.book))

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, position: Any) -> Any:
        return self._values[position]

    @cached_property
    def _values(self) -> list[Value]:
        return decode(self.codes, self._book)

    def look_up(self, keys: Array, codes: Array, absent: int = EMPTY) -> Array:
        """For each row, the code that stands beside its key."""
        if keys is self.codes or np.array_equal(keys, self.codes):
            return codes
        order, ascending = self._sorted
        places = ascending.searchsorted(keys).clip(max=len(self) - 1)
        found = ascending[places] == keys
        result = np.full(len(self), absent, dtype=np.int32)
        result[order[places[found]]] = codes[found]
        return result

    @cached_property
    def _sorted(self) -> tuple[Array, Array]:
        order = self.codes.argsort(kind="stable")
        return order, self.codes[order]


def solve(state: State, pred: Pred, keys: Keys) -> Outcome:
    """At least the rows of `pred` that begin with one of the keys."""
    if pred not in state.vocabulary.columns or not state.program.modes.enumerable(pred):
        return state.outcomes.view(pred).solve(pred, (0,), [(key,) for key in keys])
    written = state.program.definitions.written
    if pred in written or pred.denial in written or pred.denial in state.facts:
        return state.outcomes.view(pred).solve(pred, (), ())
    return Outcome(state.facts.get(pred, ()), [])


def values_of(state: State, name: str, rows: Collection[Row], keys: Keys) -> Attribute | None:
    """The second argument that goes with each key, or None if some key has several."""
    relation = as_columns(rows, 2, state.model.book)
    if len(rows) and Pred(name, 2) not in state.vocabulary.columns and not relation.by_key((0,)).unique:
        return None
    if isinstance(cells := relation.columns, Cells):  # as they were read, with no object made for each number
        return Attribute.of(name, cells.column.values, keys.look_up(cells.keys, as_array(cells.column.codes)))
    used, positions = distinct(relation.columns[1])
    return Attribute.of(name, decode(used, state.model.book), keys.look_up(relation.columns[0], positions))


def truths_of(state: State, name: str, outcome: Outcome, keys: Keys) -> Attribute:
    """`true` or `false` for each key, or empty where the predicate is undecided."""
    undecided = [row for row in outcome.undecided if ANY not in row]
    holds, open_ = (as_columns(rows, 1, state.model.book).columns[0] for rows in (outcome.certain, undecided))
    codes = np.repeat([1, EMPTY], [len(holds), len(open_)])
    otherwise = 0 if len(undecided) == len(outcome.undecided) else EMPTY
    truths = Attribute.of(name, ["false", "true"], keys.look_up(np.concatenate([holds, open_]), codes, otherwise))
    return replace(truths, arity=1)
