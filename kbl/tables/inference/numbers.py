"""A column of cells that may spell numbers."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from kbl.logic.printing import show
from kbl.tables import numerals
from kbl.tables.inference.work import NO_VALUE, Work
from kbl.tables.table import MANY, Column


def as_numbers(work: Work) -> Column | None:
    cells = work.column.values
    likely = numerals.candidates(cells)
    if len(likely) >= MANY and not work.mark and (plain := _as_plain_numbers(work)):
        return plain
    if not work.declared:
        if not likely:
            return None
        if code := numerals.first_code(likely):
            return _cell_by_cell(work, likely, code) if work.as_facts else None
        if work.as_facts and (len(likely) < len(cells) or numerals.has_units(cells)):
            return _cell_by_cell(work, likely)
        if numerals.mixes_currencies(cells):
            return None
    numbers = _numbers(work, cells)
    if work.as_facts and not work.declared and len(numbers) < len(cells):
        return _cell_by_cell(work, likely)
    note_codes(work, numbers)
    return work.uniform(numbers, "number")


def note_codes(work: Work, numbers: Mapping[str, Any]) -> None:
    """The declaration may be a learner's, or that of the table's first file, which had no such cell."""
    if work.declared and (code := numerals.first_code(numbers)):
        complaint = f"is read as {show(numbers[code])}, because the column holds numbers"
        work.report("code-as-number", [code], complaint, f"to keep it as it is, {work.declare('text')}", "note")


def _as_plain_numbers(work: Work) -> Column | None:
    from kbl.tables.plain_numbers import from_text

    markers = [] if work.as_facts else list(filter(NO_VALUE.__contains__, work.column.values))
    if numbers := from_text(work.column.without(markers)):
        work.empty(markers)
    return numbers


def _numbers(work: Work, cells: Sequence[str]) -> dict[str, Any]:
    """The cells that are numbers, under the decimal mark that the column, or else the file, bears out."""
    if own := list(filter(work.own_numbers.__contains__, cells)):
        return _numbers(work, [cell for cell in cells if cell not in work.own_numbers]) | numerals.readings(own, ".")
    if work.mark:
        return numerals.readings(cells, work.mark)
    with_point = numerals.readings(cells, ".")
    doubtful = list(filter(numerals.reads_either_way, with_point))
    marked = [cell for cell in cells if "." in cell or "," in cell]
    if not marked or (len(doubtful) < len(marked) and all(map(with_point.__contains__, marked))):
        return with_point
    with_comma = numerals.readings(cells, ",")
    if with_point.keys() != with_comma.keys() or not doubtful:
        return max(with_point, with_comma, key=len)
    marks, separator = work.marks(), work.table.separator
    if marks == {","} and separator != ",":
        return with_comma
    usual = separator == "," or (separator != ";" and "," not in doubtful[0])
    if not (marks == {"."} or (usual and not marks)):
        first, second = with_point[doubtful[0]], with_comma[doubtful[0]]
        hint = f"for {first}, {work.declare('decimal_point')}; for {second}, decimal_comma"
        work.report("ambiguous-number", doubtful[:1], f"may be {first} or {second}", hint)
    return with_point


def _cell_by_cell(work: Work, likely: Sequence[str], code: str | None = None) -> Column | None:
    cells, numbers = work.column.values, numerals.plain_readings(likely)
    words = [cell for cell in cells if cell not in numbers] if numbers else cells
    if code and (twin := next((cell for cell in likely if cell.isdigit() and cell[0] != "0"), None)):
        hint = f"to have both as text, {work.declare('text')}"
        work.report("mixed-column", [code], f"is text, while {twin} is a number", hint, "warning")
    elif (
        numbers and not code and (formatted := numerals.first_formatted(cell for cell in likely if cell not in numbers))
    ):
        hint = f"write it as a plain number, or {work.declare('number')}, or any"
        work.report("mixed-column", [formatted], "is text, while other cells are numbers", hint, "warning")
    elif len(words) == 1 == len(rows := work.rows(words)) and len(cells) > (5 if rows[0] else 2):
        hint = "correct it; if this row is a header, pick the columns by it, as in @facts edge(src, dst)"
        work.report("mixed-column", words, "is the one word among numbers", hint, "warning")
    return work.column.replacing(list(map(numbers.get, cells, cells))) if numbers else None
