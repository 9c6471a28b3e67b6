"""Finds the table among the rows of a text file or a sheet: its header, its data, and what stands around them."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from math import isclose
from typing import NamedTuple

from kbl.logic.errors import Diagnostic, InputError, Place, Source
from kbl.tables.baskets import are_baskets, basket_table
from kbl.tables.numerals import read_number
from kbl.tables.table import Column, Table, quoted
from kbl.tables.tidying import tidy

HEAD_ROWS = 50
_MAX_REPORTS = 10
_TOTAL = re.compile(r"(?:grand )?totals?|sum(?:me)?|gesamt|合计|总计|合計|總計", re.IGNORECASE)


class Record(NamedTuple):
    line: int
    cells: Sequence[str]

    @property
    def filled(self) -> list[str]:
        return [cell.strip() for cell in self.cells if cell.strip()]

    @property
    def is_comment(self) -> bool:
        return self.cells[0].startswith("# ")

    @property
    def numbers(self) -> int:
        return sum(any(read_number(cell, mark) is not None for mark in ".,") for cell in self.filled)


class Heading(NamedTuple):
    names: list[str]
    """An empty one for each column that has none."""
    line: int
    """The data stand below this line."""
    notes: list[Diagnostic]


def usual_width(records: Iterable[Record]) -> int:
    """Of widths that are equally common, the first."""
    return Counter(len(record.cells) for record in records).most_common(1)[0][0]


def find_heading(source: Source, head: Sequence[Record], header: bool) -> Heading:
    """`head` holds the first rows that are not empty. With no `header`, only comments can stand above the data."""
    if header and not head:
        raise InputError.of("empty-table", "the file is empty", Place(source), "a table needs at least a header row")
    if header:
        width = usual_width(head)
        start = next(n for n, record in enumerate(head) if not record.is_comment or len(record.cells) == width)
        start += _header_position(head[start:])
        names, line = tidy(head[start].cells), head[start].line
    else:
        start = next((n for n, record in enumerate(head) if not record.is_comment), 0)
        names, line = [""] * usual_width(head[start:]) if head else [], head[start - 1].line if start else 0
    notes = []
    if start:
        rows = f"rows {head[0].line} to {head[start - 1].line} are" if start > 1 else f"row {head[0].line} is"
        message = f"{rows} taken as a title and left out: {quoted(' '.join(head[0].filled))}"
        notes.append(Diagnostic("title-row", Place(source, head[0].line), message, severity="note"))
    if header and head[start].numbers == len(head[start].filled):
        hint = "add a row of column names, or read the file with @facts name/N"
        notes.append(Diagnostic("no-header", Place(source, line), "the header holds only numbers", hint, "warning"))
    return Heading(names, line, notes)


def _header_position(head: Sequence[Record]) -> int:
    """The first row that fills the table's width, if it reads as names and those above it are much emptier."""
    width = usual_width(sorted(head, key=lambda record: -len(record.cells)))
    sizes = [len(record.filled) for record in head]
    full = max(size for size, record in zip(sizes, head, strict=True) if len(record.cells) == width)
    position = next(n for n, record in enumerate(head) if sizes[n] + (not record.cells[0].strip()) >= full)
    above, numbers = max(sizes[:position], default=0), head[position].numbers
    set_apart = position and head[position].line > head[position - 1].line + 1
    set_apart = set_apart or (len(head[position - 1].cells) < width and head[-1].numbers > 0)
    emptier = 2 * above <= sizes[position] or (set_apart and above < sizes[position])
    names = not numbers or (above == 1 and numbers < sizes[position])
    if emptier and names and sorted(sizes[position:])[(len(head) - position) // 2] > above:
        return position
    return next(n for n, size in enumerate(sizes) if size > 1) if full > 2 else 0


def table_of_rows(source: Source, rows: Sequence[Sequence[str]], lines: Sequence[int], header: bool) -> Table:
    """From all the rows, of which the empty ones are passed over."""
    kept = [number for number, row in enumerate(rows) if (row and row[0].strip()) or "".join(row).strip()]
    if header and are_baskets([rows[number] for number in kept]):
        return basket_table(source, [rows[number] for number in kept], [lines[number] for number in kept])
    heading = find_heading(source, [Record(lines[n], rows[n]) for n in kept[:HEAD_ROWS]], header)
    kept = [number for number in kept if lines[number] > heading.line]
    rows, lines = [rows[number] for number in kept], [lines[number] for number in kept]
    width = len(heading.names)
    if set(map(len, rows)) - {width}:
        _refuse_ragged(source, heading, rows, lines)
        rows = [[*row, *[""] * (width - len(row))] for row in rows]
    cells = [[row[position] for row in rows] for position in range(width)]
    return assemble(source, heading, [Column.of("", column, "spelled") for column in cells], lines)


def _refuse_ragged(source: Source, heading: Heading, rows: Sequence[Sequence[str]], lines: Sequence[int]) -> None:
    """A separator too many may end the header, or every row. On one row alone it means that cells have shifted."""
    names = heading.names
    named = max((position for position, name in enumerate(names, 1) if name), default=len(names))
    alike = len(set(map(len, rows))) == 1
    problems = []
    for line, row in zip(lines, rows, strict=True):
        if len(row) < named:
            fault = f"column {names[len(row)] or len(row) + 1}: the cell is missing"
            hint = "give every row all its separators, even where a cell is empty"
        elif len(row) > len(names) and (not alike or "".join(row[len(names) :]).strip()):
            fault = f"column {len(names) + 1}: {quoted(row[len(names)])} stands beyond the last column"
            hint = 'put "quotes" around a cell that holds the separator'
        else:
            continue
        message = f"row {line}, {fault}; the row has {len(row)} of {len(names)} cells"
        problems.append(Diagnostic("ragged-row", Place(source, line), message, hint))
        if len(problems) == _MAX_REPORTS:
            break
    if problems:
        raise InputError(*heading.notes, *problems)


def assemble(source: Source, heading: Heading, columns: Sequence[Column], lines: Sequence[int]) -> Table:
    """Names the columns. One with neither name nor cells is what a trailing separator leaves."""
    table = Table(source, [], lines, list(heading.notes))
    header = any(heading.names)
    named = []
    for position, (name, column) in enumerate(zip(heading.names, columns, strict=True), 1):
        if not name and all(type(cell) is str and not cell.strip() for cell in column.values[:HEAD_ROWS]):
            if header or position == len(columns):
                continue
        elif header and not name:
            message = f"row {heading.line}, column {position}: the column has no name, so it is called column{position}"
            place = Place(source, heading.line)
            table.diagnostics.append(Diagnostic("unnamed-column", place, message, "name it", "warning"))
        named.append(replace(column, name=name or f"{'column' * header}{position}"))
    table.columns = named
    require_distinct([column.name for column in named], Place(source, heading.line))
    if not header or len(lines) < 2:
        return table
    _notice_repeated_header(table)
    return _without_totals(table)


def _notice_repeated_header(table: Table) -> None:
    """As is left when files are joined."""
    columns = table.columns
    worded = [column for column in columns if read_number(column.name, ".") is None]
    if len(columns) < 2 or not worded or not all(c.form == "spelled" and c.name in c.values for c in worded):
        return
    for row in worded[0].rows_with([worded[0].values.index(worded[0].name)]):
        if all(_holds_its_name(column, row) for column in columns):
            place = Place(table.source, int(table.lines[row]))
            message = f"row {place.line} repeats the header"
            table.diagnostics.append(Diagnostic("repeated-header", place, message, "delete it"))
            return


def _holds_its_name(column: Column, row: int) -> bool:
    name = column.name if column.form == "spelled" else read_number(column.name, ".")
    return bool(column.codes[row] >= 0 and column.values[column.codes[row]] == name)


def require_distinct(names: Sequence[str], place: Place) -> None:
    first: dict[str, int] = {}
    for position, name in enumerate(names, 1):
        if first.setdefault(name, position) != position:
            row = f"row {place.line}, " if place.line else ""
            message = f"{row}column {position}: the name {quoted(name)} is also that of column {first[name]}"
            raise InputError.of("duplicate-column", message, place, "give each column its own name")


def _without_totals(table: Table) -> Table:
    """A last row that says "Total", and holds the sum of a column, is no row of the table."""
    last = [str(column.values[column.codes[-1]]).strip(" :：") for column in table.columns if column.codes[-1] >= 0]
    label = next(filter(_TOTAL.fullmatch, last), None)
    if not label:
        return table
    place = Place(table.source, int(table.lines[-1]))
    if not any(_ends_in_its_sum(column, mark) for column in table.columns for mark in ".,"):
        message = f"row {place.line} says {quoted(label)} but holds no column's sum, so it is read as data"
        table.diagnostics.append(Diagnostic("total-row", place, message, "delete it if it holds totals", "warning"))
        return table
    message = f"row {place.line} holds totals and is left out"
    table.diagnostics.append(Diagnostic("total-row", place, message, severity="note"))
    return replace(table, columns=list(map(_without_last_row, table.columns)), lines=table.lines[:-1])


def _ends_in_its_sum(column: Column, mark: str) -> bool:
    def size(cell: object) -> float:
        return float(str((read_number(cell.strip(), mark) or 0) if isinstance(cell, str) else cell))

    if column.codes[-1] < 0 or not (total := size(column.values[column.codes[-1]])):
        return False
    sizes = [*map(size, column.values), 0]
    return isclose(sum(map(sizes.__getitem__, column.codes[:-1])), total, rel_tol=1e-3)


def _without_last_row(column: Column) -> Column:
    last, above = column.codes[-1], replace(column, codes=column.codes[:-1])
    if last < 0 or last in above.codes:
        return above
    spelled = [None if code == last else str(cell) for code, cell in enumerate(column.values)]
    return replace(above.replacing(spelled), form="spelled")
