"""Spreadsheets. Their cells are spelt out, and then read as those of a CSV file are."""

from __future__ import annotations

import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    MergedCellsNotSupported,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from kbl.logic.errors import Diagnostic, InputError, Place, Source
from kbl.tables.grid import table_of_rows
from kbl.tables.table import Table, require_room

_EXACT_BELOW = 2**53
_MOST_XML = 500_000_000
_VAST = re.compile(rb'<dimension ref="\w+:(?:[A-Z]+\d{7}|[A-Z]{2}\d{6}|[A-Z]{3}\d{4})')
"""A sheet that may span tens of millions of cells, for each of which calamine sets memory aside."""
_MERGED_IN_ODS = re.compile(rb'number-rows-spanned="(?!1")')
_UNCALCULATED = re.compile(rb"</f>(?:</c>|<v ?/></c>)")


def read_sheet(source: Source, data: bytes, name: str, header: bool) -> Table:
    """The sheet of this name, or with no name the first visible one that holds a table."""
    if not any(map(_VAST.search, _sheet_parts(data, 2000))):
        return _read(source, data, name, header)
    from kbl.tables.isolation import isolated

    hint = "delete the stray cells far below or beside the table"
    failure = InputError.of("unreadable", "a sheet has too many cells to hold", Place(source), hint)
    return isolated(failure, _read, source, data, name, header)


def _read(source: Source, data: bytes, name: str, header: bool) -> Table:
    try:
        sheet, others = _chosen(source, CalamineWorkbook.from_filelike(io.BytesIO(data)), name)
        require_room(sheet.total_height + 1, sheet.total_width + 1, len(data), Place(source))
        cells: list[Any] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    except CalamineError as error:
        hint = "save it again as a workbook, with no password and no stray cells far from the table"
        raise InputError.of(
            "unreadable", f"this cannot be read as a spreadsheet: {error}", Place(source), hint
        ) from None
    with suppress(MergedCellsNotSupported):
        for (top, left), (bottom, _) in sheet.merged_cell_ranges:
            for row in cells[top + 1 : bottom + 1]:  # a cell merged downwards belongs to each of its rows
                row[left : left + 1] = cells[top][left : left + 1]
    first = 0 if header or not sheet.start else sheet.start[1]
    rows = [[cell if type(cell) is str else _spelled(cell) for cell in row[first:]] for row in cells]
    table = table_of_rows(source, rows, range(1, len(rows) + 1), header)
    pairs = (zip(row[first:], texts, strict=True) for row, texts in zip(cells, rows, strict=True))
    numbers = {id(text) for row in pairs for cell, text in row if type(cell) is float}  # equal text may be no number
    table.columns = [replace(c, own_numbers={v for v in c.values if id(v) in numbers}) for c in table.columns]
    table.diagnostics += _losses(source, data, cells)
    if others:
        message = f"the sheet {sheet.name} is read, and not {', '.join(others)}"
        hint = f'name another as in @table t from "{source.name}#{others[0]}"'
        table.diagnostics.append(Diagnostic("other-sheets", Place(source), message, hint, "note"))
    return table


def _losses(source: Source, data: bytes, cells: list[list[Any]]) -> Iterator[Diagnostic]:
    """What the workbook itself lacks, though it may seem to hold it."""
    for line, row in enumerate(cells, 1):
        if rounded := [n for n, cell in enumerate(row, 1) if type(cell) is float and _EXACT_BELOW <= cell < 1e20]:
            message = f"row {line}, column {rounded[0]}: the sheet has kept only the first 15 digits of this number"
            hint = "if it is an identifier, format the column as text and enter it again"
            yield Diagnostic("lost-digits", Place(source, line), message, hint, "warning")
            break
    for part in _sheet_parts(data):
        if _UNCALCULATED.search(part):
            message = "the workbook has formulas that were never calculated, and they are read as empty cells"
            yield Diagnostic("no-results", Place(source), message, "open it in a spreadsheet and save it", "warning")
            break
        if _MERGED_IN_ODS.search(part):
            message = "the workbook has cells that are merged downwards, and only their top rows get their values"
            yield Diagnostic("merged-cells", Place(source), message, "save it as .xlsx", "warning")


def _sheet_parts(data: bytes, size: int = _MOST_XML) -> Iterator[bytes]:
    """The XML of the sheets. What is wrong with the file is for calamine to say."""
    with suppress(Exception), zipfile.ZipFile(io.BytesIO(data)) as parts:
        for name in parts.namelist():
            if name.startswith(("xl/worksheets/", "content.xml")):
                with parts.open(name) as part:
                    yield part.read(size)


def _sheet(workbook: CalamineWorkbook, name: str) -> CalamineSheet:
    try:
        return workbook.get_sheet_by_name(name, load_merged_cells=True)
    except MergedCellsNotSupported:
        return workbook.get_sheet_by_name(name, load_merged_cells=False)


def _chosen(source: Source, workbook: CalamineWorkbook, name: str) -> tuple[CalamineSheet, list[str]]:
    if name in workbook.sheet_names:
        return _sheet(workbook, name), []
    usable = (SheetTypeEnum.WorkSheet, SheetVisibleEnum.Visible)
    names = [sheet.name for sheet in workbook.sheets_metadata if (sheet.typ, sheet.visible) == usable]
    if names and not name:
        sheets = (_sheet(workbook, each) for each in names)
        passed = []
        for sheet in sheets:
            passed.append(sheet)
            if min(sheet.height, sheet.width) > 1:
                break
        else:
            sheet = max(passed, key=lambda sheet: sheet.height)
        return sheet, [other for other in names if other != sheet.name]
    hint = f"its sheets are {', '.join(workbook.sheet_names)}"
    raise InputError.of("no-sheet", f"the workbook has no sheet {name or 'that is visible'}", Place(source), hint)


def _spelled(cell: Any) -> str:
    if type(cell) is float:  # a sheet shows 15 digits; more are the noise of binary arithmetic
        return str(int(cell)) if cell.is_integer() and abs(cell) < _EXACT_BELOW else f"{cell:.15g}"
    return cell.value if type(cell) is CellError else str(cell).lower()
