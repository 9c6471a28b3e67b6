"""Which reading a column gets, by its declared type and the form of its cells."""

from __future__ import annotations

from dataclasses import replace
from functools import cache

from kbl.logic.errors import raise_errors
from kbl.tables import dates, numerals
from kbl.tables.inference.doubts import doubts
from kbl.tables.inference.moments import as_dates, declared_dates
from kbl.tables.inference.numbers import as_numbers
from kbl.tables.inference.objects import are_dates, from_objects
from kbl.tables.inference.words import as_text, declared_booleans
from kbl.tables.inference.work import NO_VALUE, Work
from kbl.tables.table import Column, Declared, Table
from kbl.tables.tidying import composed, tidied


def typed(table: Table, declared: Declared, as_facts: bool = False) -> Table:
    """The table in kbl's values. With `as_facts` a column may mix words and numbers, and no word means "empty"."""

    @cache
    def marks() -> set[str | None]:
        spelled = (column.values for column in table.columns if column.form == "spelled")
        pointed = ("." for column in table.columns if getattr(column.values, "has_point", False))  # read in bulk
        return {*map(numerals.proven_mark, spelled), *pointed} - {None}

    columns = [_column(Work(table, own, declared.get(own.name), as_facts, marks)) for own in table.columns]
    raise_errors(table.diagnostics)
    result = replace(table, columns=columns)
    result.diagnostics += list(doubts(table, result, declared))
    return result


def _column(work: Work) -> Column:
    """A column that shows no type is given none, or it would settle how the table's next file is read."""
    column = _read(work)
    blank = not work.declared and column.kind != "number" and all(map(NO_VALUE.__contains__, column.values))
    return replace(column, kind="") if blank else column


def _read(work: Work) -> Column:
    column = work.column
    if work.declared in dates.DAY_FIRST or (work.declared == "date" and not are_dates(column.values)):
        return declared_dates(work, dates.DAY_FIRST.get(work.declared))
    if work.declared == "boolean":
        return declared_booleans(work)
    if column.form == "values" and work.declared in (None, column.kind):
        return column
    if column.form in ("values", "objects"):
        return from_objects(work)
    if column.form != "labels":
        work.column = tidied(column)
    else:
        work.column = column.replacing(composed(list(column.values)))
    cells = work.column.values
    if not cells or work.declared == "any":
        plain = numerals.plain_readings(cells) if column.form == "spelled" else {}
        return work.column.replacing(list(map(plain.get, cells, cells)), work.declared or "any")
    numeric = work.declared == "number" or (column.form == "spelled" and not work.declared)
    if numeric and (numbers := as_numbers(work)):
        return numbers
    return (column.form != "labels" and as_dates(work)) or as_text(work, column.form == "labels")
