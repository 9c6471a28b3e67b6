"""The goals that read relations. A relation comes as one or more disjoint `parts`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from kbl.analysis.core import Match, Positions, Reading
from kbl.engine.columns.frames import Frame, Live
from kbl.engine.columns.index import expand
from kbl.engine.columns.keys import CHUNK, Array
from kbl.engine.columns.relation import ColumnSet
from kbl.logic.terms import Var


def selected(goal: Reading, parts: Sequence[ColumnSet], frame: Frame) -> list[ColumnSet]:
    """The rows that agree with the goal's constants and with its repeated variables."""
    args = list(enumerate(goal.args))
    constants = tuple((i, frame.book.code(arg)) for i, arg in args if type(arg) is not Var and arg is not None)
    repeats = tuple((goal.args.index(arg), i) for i, arg in args if type(arg) is Var and goal.args.index(arg) < i)
    return [rows for part in parts if len(part) and len(rows := part.where(constants, repeats))]


def keys_of(goal: Reading, frame: Frame) -> tuple[Positions, list[Array]]:
    shared = {goal.args.index(var): column for var, column in frame.columns.items() if var in goal.args}
    return tuple(sorted(shared)), [shared[position] for position in sorted(shared)]


def match_counts(goal: Reading, parts: Sequence[ColumnSet], frame: Frame) -> Array:
    """How many rows agree with each binding."""
    positions, keys = keys_of(goal, frame)
    counts = np.zeros(frame.size, dtype=np.int32)
    for part in selected(goal, parts, frame):
        counts += part.by_key(positions).counts(keys) if positions else len(part)
    return counts


def join(goal: Match, parts: Sequence[ColumnSet], frame: Frame, live: Live) -> Iterator[Frame]:
    new = {var: goal.args.index(var) for var in goal.variables if var in live and var not in frame.columns}
    if not new:
        yield frame.keeping(match_counts(goal, parts, frame) > 0, live)
        return
    positions, keys = keys_of(goal, frame)
    for part in selected(goal, parts, frame):
        columns = {var: part.columns[position] for var, position in new.items()}
        if positions:
            index = part.by_key(positions)
            columns = {var: index.in_key_order(new[var], column) for var, column in columns.items()}
            pairs = index.pairs(keys)
        elif any(var in live for var in frame.columns):
            pairs = expand(np.zeros(frame.size, dtype=np.int64), np.full(frame.size, len(part)))
        else:
            yield from Frame(len(part), columns, frame.book).split(1 + len(part) // CHUNK)
            continue
        for left, right in pairs:
            joined = frame.taking(left, live)
            joined.columns.update((var, column.take(right)) for var, column in columns.items())
            yield joined
