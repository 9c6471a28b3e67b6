"""The goal that counts a group of rows, or aggregates their last column."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from kbl.analysis.core import Positions, Reduce
from kbl.engine.codebook import Codebook
from kbl.engine.columns.coding import decode, encode
from kbl.engine.columns.frames import Frame, Live
from kbl.engine.columns.index import expand
from kbl.engine.columns.joins import keys_of, match_counts, selected
from kbl.engine.columns.keys import Array, Columns, distinct_rows
from kbl.engine.columns.numbers import FOLDS, folded
from kbl.engine.columns.relation import ColumnSet
from kbl.logic.builtins import AGGREGATES, Builtin

_UNKNOWN, _NO_RESULT = 2**31 - 1, 2**31 - 2
"""No value has these codes."""


def reduce(goal: Reduce, parts: Sequence[ColumnSet], frame: Frame, live: Live) -> Frame:
    if goal.builtin is AGGREGATES["count"]:
        return frame.binding([goal.result], [match_counts(goal, parts, frame)], live)
    positions, keys = keys_of(goal, frame)
    results = np.full(frame.size, _encoded([goal.builtin.run([])], frame.book)[0])
    if parts := selected(goal, parts, frame):
        rows = parts[0] if len(parts) == 1 else _asked_for(parts, positions, keys)
        starts, counts, values = _groups(rows, positions, keys, frame.size)
        # A group is worked out once, however many chunks ask for it, and is kept at the number of its first row.
        known = rows.cached((goal.builtin, positions), lambda: np.full(len(rows), _UNKNOWN, dtype=np.int32))
        found = np.flatnonzero(counts > 0)
        if len(new := found.compress(known.take(starts.take(found)) == _UNKNOWN)):
            (firsts, sizes), _ = distinct_rows([starts.take(new), counts.take(new)])
            members = np.concatenate([values.take(numbers) for _, numbers in expand(firsts, sizes)])
            known[firsts] = _aggregated(goal.builtin, members, sizes, frame.book)
        results[found] = known.take(starts.take(found))
    defined = results != _NO_RESULT
    return frame.keeping(defined, frame.columns).binding([goal.result], [results.compress(defined)], live)


def _groups(rows: ColumnSet, positions: Positions, keys: Columns, size: int) -> tuple[Array, Array, Array]:
    """Where the group of each key begins, its size, and the values to aggregate, in the order of the keys."""
    if not positions or not len(rows):
        return np.zeros(size, dtype=np.int32), np.full(size, len(rows), dtype=np.int32), rows.columns[-1]
    index = rows.by_key(positions)
    return *index.spans(keys), index.in_key_order(rows.arity - 1, rows.columns[-1])


def _asked_for(parts: Sequence[ColumnSet], positions: Positions, keys: Columns) -> ColumnSet:
    """The rows with these keys, from the parts of a relation that is still growing."""
    pieces = [[column[:0] for column in parts[0].columns]]
    for part in parts:
        if not positions:
            pieces.append(list(part.columns))
            continue
        index = part.by_key(positions)
        for _, numbers in index.pairs(distinct_rows(keys)[0]):
            pieces.append([index.in_key_order(*pair).take(numbers) for pair in enumerate(part.columns)])
    return ColumnSet(parts[0].arity, list(map(np.concatenate, zip(*pieces, strict=True))), parts[0].book)


def _aggregated(builtin: Builtin, members: Array, sizes: Array, book: Codebook) -> Array:
    if builtin in FOLDS and (codes := folded(builtin, members, sizes, book)) is not None:
        return codes
    values = decode(members, book)
    return _encoded([builtin.run(values[start:end]) for start, end in pairwise([0, *np.cumsum(sizes).tolist()])], book)


def _encoded(results: list[object], book: Codebook) -> Array:
    codes = encode([0 if result is None else result for result in results], book)
    return np.where([result is None for result in results], np.int32(_NO_RESULT), codes)
