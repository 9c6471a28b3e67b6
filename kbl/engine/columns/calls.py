"""The goals that call Python: built-ins and compound terms. Each runs once for each distinct set of arguments."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from itertools import chain, compress, repeat
from typing import Any

import numpy as np

from kbl.analysis.core import Apply, Arg, Build
from kbl.engine.columns.coding import approximate, approximations, decode, encode
from kbl.engine.columns.frames import Frame, Live
from kbl.engine.columns.index import expand
from kbl.engine.columns.keys import Array, distinct_rows
from kbl.engine.columns.numbers import OPERATIONS, computed
from kbl.logic.builtins import COMPARISONS, negated
from kbl.logic.terms import Compound, Var

# Equal values have equal codes.
_ON_CODES = {
    COMPARISONS["≠"]: np.not_equal,
    negated(COMPARISONS["="]): np.not_equal,
    negated(COMPARISONS["≠"]): np.equal,
}


def _for_each_distinct(run: Callable[..., Any], args: Sequence[Arg], frame: Frame) -> tuple[list[Any], Array]:
    """The results, and for each binding the number of its own among them."""
    varying = list(dict.fromkeys(arg for arg in args if type(arg) is Var))
    if not varying:
        return [run(*args)], np.zeros(frame.size, dtype=np.int32)
    distinct, numbers = distinct_rows([frame.columns[var] for var in varying])
    values = {var: decode(column, frame.book) for var, column in zip(varying, distinct, strict=True)}
    return list(map(run, *(values[arg] if type(arg) is Var else repeat(arg) for arg in args))), numbers


def _holds(run: Callable[..., Any], args: Sequence[Arg], frame: Frame) -> Array:
    results, numbers = _for_each_distinct(run, args, frame)
    return np.array(results, dtype=bool).take(numbers)


def _test(goal: Apply, frame: Frame) -> Array:
    builtin = goal.builtin
    if builtin in _ON_CODES:
        return _ON_CODES[builtin](*map(frame.column, goal.args))
    if builtin.ordering is None or not goal.variables:
        return _holds(builtin.run, goal.args, frame)
    # Approximations decide where they differ; ties and text go to the built-in itself.
    left, right = (
        approximations(frame.columns[a], frame.book) if type(a) is Var else approximate(a) for a in goal.args
    )
    holds: Array = builtin.ordering(left, right)
    if len(unsure := np.flatnonzero(holds == builtin.ordering(right, left))):
        holds[unsure] = _holds(builtin.run, goal.args, frame.taking(unsure, goal.variables))
    return holds


def apply(goal: Apply, frame: Frame, live: Live) -> Iterable[Frame]:
    run = goal.builtin.run
    if goal.builtin.kind == "test":
        return [frame.keeping(_test(goal, frame), live)]
    if goal.builtin.kind == "generator" and frame.has(goal.result):
        among = _holds(lambda result, *args: result in run(*args), (goal.result, *goal.args), frame)
        return [frame.keeping(among, live)]
    if goal.builtin in OPERATIONS:
        codes = computed(goal.builtin, list(map(frame.column, goal.args)), frame.book)
        if codes is not None:
            return [frame.binding([goal.result], [codes], live)]
    results, numbers = _for_each_distinct(run, goal.args, frame)
    if goal.builtin.kind == "function":
        return _bind_results(goal.result, results, numbers, frame, live)
    counts = np.fromiter(map(len, results), np.int64, len(results))
    codes = encode(list(chain.from_iterable(results)), frame.book)
    pairs = expand((np.cumsum(counts) - counts).take(numbers), counts.take(numbers))
    return (frame.taking(left, live).binding([goal.result], [codes.take(right)], live) for left, right in pairs)


def build(goal: Build, frame: Frame, live: Live) -> list[Frame]:
    def parts(whole: Any) -> Any:
        fits = type(whole) is Compound and whole.name == goal.name and len(whole.args) == len(goal.args)
        return whole.args if fits else None

    if frame.has(goal.result):
        return _bind_rows(goal.args, *_for_each_distinct(parts, [goal.result], frame), frame, live)
    wholes, numbers = _for_each_distinct(lambda *args: Compound(goal.name, args), goal.args, frame)
    return _bind_results(goal.result, wholes, numbers, frame, live)


def _bind_results(arg: Arg, results: list[Any], numbers: Array, frame: Frame, live: Live) -> list[Frame]:
    return _bind_rows([arg], [None if result is None else (result,) for result in results], numbers, frame, live)


def _bind_rows(args: Sequence[Arg], rows: list[Any], numbers: Array, frame: Frame, live: Live) -> list[Frame]:
    """Bind `args` to the row that each binding has in `rows`, dropping the bindings whose row is None."""
    found = np.fromiter(map(bool, rows), bool, len(rows))
    if not found.all():
        mask = found.take(numbers)
        frame, numbers = frame.keeping(mask, frame.columns), (np.cumsum(found) - 1).take(numbers.compress(mask))
    if not frame.size:
        return []
    columns = [encode(values, frame.book).take(numbers) for values in zip(*compress(rows, rows), strict=True)]
    return [frame.binding(args, columns, live)]
