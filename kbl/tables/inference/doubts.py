"""Warns of columns that are read just as they stand, and yet are probably not what the rules expect."""

from __future__ import annotations

import re
from collections.abc import Iterator

from kbl.logic.errors import Diagnostic, Place
from kbl.logic.printing import show_name
from kbl.tables import dates, numerals
from kbl.tables.table import Column, Declared, Table, quoted, spelled

_SAMPLE = 200
_NAMES_A_DATE = re.compile(
    r"(?:^|[\W_])(?i:date|day|time|timestamp|birthday|dob|born|created|updated|fecha)(?:$|[\W_A-Z])"
    r"|[a-z](?:Date|Day|At|_at|_on)$|(?i:datum)|日期|日付|生日"
)


def doubts(raw: Table, typed: Table, declared: Declared) -> Iterator[Diagnostic]:
    """`raw` is the same table before its columns were typed."""
    absent = {name.casefold(): name for name in declared.keys() - {column.name for column in typed.columns}}
    for before, column in zip(raw.columns, typed.columns, strict=True):
        kind, name = declared.get(column.name), show_name(column.name)
        if not kind and (meant := absent.get(column.name.casefold())):
            message = f"the column {name} is not the declared {show_name(meant)}, because their case differs"
            yield Diagnostic("column-case", Place(raw.source), message, "spell them alike", "warning")
        if kind in (None, "text") and _NAMES_A_DATE.search(column.name) and _holds_serials(column):
            day = dates.from_serial(spelled(_first(column)[1])).date()
            complaint = f"may be a spreadsheet's number for {day}, and is not read as a date"
            hint = f"for dates, declare @columns ({name}: date); or else number"
            yield _warning(typed, column, "date-serial", complaint, hint)
        elif not kind and before.form == "words" and _holds_numerals(column):
            hint = f"declare @columns ({name}: number); or else text"
            yield _warning(typed, column, "quoted-numbers", "is in quotes, so the column holds text, not numbers", hint)


def _holds_serials(column: Column) -> bool:
    return len(column.values) > 0 and all(dates.is_serial(spelled(value)) for value in column.values)


def _holds_numerals(column: Column) -> bool:
    sample = column.values[:_SAMPLE]
    return 0 < len(sample) == len(numerals.plain_readings(sample)) and not numerals.first_code(column.values)


def _first(column: Column) -> tuple[int, object]:
    """The first row that is filled, and its value."""
    return next((row, column.values[code]) for row, code in enumerate(column.codes) if code >= 0)


def _warning(table: Table, column: Column, code: str, complaint: str, hint: str) -> Diagnostic:
    row, value = _first(column)
    return table.problem(code, row, column, f"{quoted(value)} {complaint}", hint, "warning")
