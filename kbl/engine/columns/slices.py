"""Runs a recursion that carries arguments unchanged (`analysis/carrying.py`) in the cheapest of three ways.

Passengers become one number, their ticket. If the rest of a row has few possible values, tickets travel as bits.
Otherwise the recursion runs on one slice of a carried argument's values at a time: each slice stays in the
processor's cache, and slices run on separate cores.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Protocol

import numpy as np

from kbl.analysis.carrying import passengers, with_tickets
from kbl.analysis.stages import Stage
from kbl.engine.columns.bits import GrowingBits, words_for
from kbl.engine.columns.keys import CHUNK, Columns, distinct_rows, sorting_order
from kbl.engine.columns.relation import ColumnSet, LazySet, as_columns
from kbl.engine.relations import Relation
from kbl.engine.rows.codegen import Relations
from kbl.logic.threads import for_each

_ROUND = CHUNK // 2
"""The new rows that a slice should have in an average round."""
_PROBE = 4096
"""The first slice is this small a part, since a few values may lead to most of the rows."""


class Finish(Protocol):
    def __call__(self, stage: Stage, first: ColumnSet, growing: GrowingBits | None = None) -> tuple[Relation, int]:
        """Runs the recursion from these rows, and gives its result and its number of rounds."""


def in_parts(stage: Stage, first: ColumnSet, inputs: Relations, finish: Finish) -> ColumnSet:
    (pred,) = stage.preds
    riding = passengers(pred, stage.rules)
    if not riding:
        return _in_slices(stage, first, stage.carried[0], finish)
    if "ticketed" not in stage.compiled:
        rules = with_tickets(pred, stage.rules, riding)
        stage.compiled["ticketed"] = Stage((rules[0].head,), rules)
    stage = stage.compiled["ticketed"]
    holders, tickets = distinct_rows([first.columns[i] for i in riding])
    rest = [column for i, column in enumerate(first.columns) if i not in riding]
    first = ColumnSet(1 + len(rest), [tickets, *rest], first.book)
    if words := words_for(stage.rules, first, inputs):
        result = as_columns(finish(stage, first, GrowingBits(words, first.book))[0], first.arity, first.book)
    else:
        result = _in_slices(stage, first, 0, finish)

    def pieces() -> Iterator[Columns]:
        for numbers, *columns in result.pieces():
            for position, values in zip(riding, holders, strict=True):
                columns.insert(position, values.take(numbers))
            yield columns

    return LazySet(pred.arity, len(result), pieces, first.book)


def _in_slices(stage: Stage, first: ColumnSet, position: int, finish: Finish) -> ColumnSet:
    low, high = first.bounds(position)
    order = sorting_order(np.subtract(first.columns[position], low, dtype=np.int64), high - low + 1)
    columns = [column.take(order) for column in first.columns]
    results: list[ColumnSet] = []
    size = max(len(first) // _PROBE, 1)

    def slices() -> Iterator[ColumnSet]:
        start, keys = 0, columns[position]
        while start < len(first):
            end = int(keys.searchsorted(keys[min(start + size, len(first)) - 1], side="right"))
            yield ColumnSet(first.arity, [column[start:end] for column in columns], first.book)
            start = end

    def work(rows: ColumnSet) -> None:
        nonlocal size
        result, rounds = finish(stage, rows)
        results.append(as_columns(result, first.arity, first.book))
        size = max(1, int(len(rows) * min(8, _ROUND * rounds / len(result))))

    for_each(slices(), work)
    size = sum(map(len, results))
    return LazySet(first.arity, size, lambda: (piece for result in results for piece in result.pieces()), first.book)
