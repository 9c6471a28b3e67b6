"""A column of Python objects, from a frame or a database."""

from __future__ import annotations

import datetime
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from kbl.logic.errors import InputError
from kbl.logic.limits import MAX_DIGITS
from kbl.logic.printing import show
from kbl.logic.terms import is_number
from kbl.logic.values import from_python
from kbl.tables import dates, numerals
from kbl.tables.inference.numbers import note_codes
from kbl.tables.inference.work import Work
from kbl.tables.table import Column
from kbl.tables.tidying import composed

_KNOWN_BY_THEIR_TEXT = {"UUID", "Interval", "Period", "Timedelta", "timedelta"}


def are_dates(cells: Sequence[Any]) -> bool:
    return len(cells) > 0 and all(isinstance(cell, datetime.date) for cell in cells)


def from_objects(work: Work) -> Column:
    objects = work.column.values
    kinds = set(map(type, objects))
    if kinds == {str} or (kinds == {int} and max(map(int.bit_length, objects)) < MAX_DIGITS):
        values: list[Any] = composed(list(objects)) if str in kinds else list(objects)
    elif all(issubclass(kind, datetime.datetime) for kind in kinds) and all(map(dates.is_in_range, objects)):
        values = dates.as_iso(objects)
    else:
        values = list(map(partial(_value, work), objects))
    work.column = work.column.replacing(values)
    values = list(work.column.values)
    if work.declared in (None, "date") and are_dates(objects):
        return replace(work.column, kind="date")
    if work.declared == "text":
        return work.column.replacing([value if type(value) is str else show(value) for value in values], "text")
    if work.declared == "any" or not values:
        return replace(work.column, kind=work.declared or "any")
    if work.declared == "number":
        read = numerals.readings((value for value in values if type(value) is str), work.mark or ".")
        note_codes(work, read)
        work.column = work.column.replacing([read.get(value, value) for value in values])
    elif set(map(type, values)) == {str}:
        return replace(work.column, kind="text")
    numbers = {value: value for value in work.column.values if is_number(value)}
    lenient = work.as_facts and not work.declared
    return (not lenient and work.uniform(numbers, "number", "as they are")) or work.column


def _value(work: Work, thing: Any) -> Any:
    if type(thing).__name__ in _KNOWN_BY_THEIR_TEXT:
        return str(thing)
    try:
        absent = not isinstance(thing, str | int) and str(thing) in ("nan", "NaN", "NaT")
        return None if absent else from_python(thing)
    except (InputError, RecursionError):
        if not any(problem.code == "bad-value" for problem in work.table.diagnostics):
            hint = "a cell holds text, a finite number, a boolean, a date or a list of these"
            work.report("bad-value", [thing], "is not a value", hint)
        return None
