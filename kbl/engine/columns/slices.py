"""Where a recursion hands one argument on unchanged, rows that differ in it never meet.

The recursion can then run on one slice of that argument's values at a time: each slice stays in the processor's
cache, and slices run on separate cores.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator

from kbl.engine.columns.index import CHUNK
from kbl.engine.columns.keys import sorting_order
from kbl.engine.columns.relation import ColumnSet, PackedSet
from kbl.engine.columns.threads import for_each
from kbl.engine.relations import Relation

_ROUND = CHUNK // 2
"""The new rows that a slice should have in an average round."""


def in_slices(first: ColumnSet, position: int, finish: Callable[[ColumnSet], tuple[Relation, int]]) -> ColumnSet:
    """`finish` runs the recursion from some of the first rows, and gives its result and its number of rounds."""
    low, high = first.bounds(position)
    order = sorting_order(first.columns[position] - low, high - low + 1)
    columns = [column.take(order) for column in first.columns]
    results: list[Relation] = []
    size = max(len(first) // 64, 1)

    def slices() -> Iterator[ColumnSet]:
        start, keys = 0, columns[position]
        while start < len(first):
            end = int(keys.searchsorted(keys[min(start + size, len(first)) - 1], side="right"))
            yield ColumnSet(first.arity, [column[start:end] for column in columns], first.book)
            start = end

    def work(rows: ColumnSet) -> None:
        nonlocal size
        result, rounds = finish(rows)
        results.append(result)
        size = max(1, int(len(rows) * min(8, _ROUND * rounds / len(result))))

    for_each(slices(), work)
    return PackedSet.joining(results, first.arity, first.book)
