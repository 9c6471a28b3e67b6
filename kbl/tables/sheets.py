"""Spreadsheets. Their cells are spelt out, and then read as those of a CSV file are."""

from __future__ import annotations

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from kbl.logic.errors import Diagnostic, InputError, Place, Source
from kbl.tables.grid import table_of_rows
from kbl.tables.table import Table

_EXACT_BELOW = 2**53
_UNCALCULATED = re.compile(rb"</f>(?:</c>|<v ?/></c>)")


def read_sheet(source: Source, data: bytes, name: str, header: bool) -> Table:
    """The sheet of this name, or with no name the first visible one that holds a table."""
    try:
        sheet, others = _chosen(source, CalamineWorkbook.from_filelike(io.BytesIO(data)), name)
        cells: list[Any] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    except CalamineError as error:
        hint = "save it again as a workbook, with no password"
        raise InputError.of(
            "unreadable", f"this cannot be read as a spreadsheet: {error}", Place(source), hint
        ) from None
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        for row in cells[top + 1 : bottom + 1]:  # a cell merged downwards belongs to each of its rows
            row[left : left + 1] = cells[top][left : left + 1]
    first = 0 if header or not sheet.start else sheet.start[1]
    rows = [[cell if type(cell) is str else _spelled(cell) for cell in row[first:]] for row in cells]
    table = table_of_rows(source, rows, range(1, len(rows) + 1), header)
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
    with suppress(zipfile.BadZipFile, zlib.error), zipfile.ZipFile(io.BytesIO(data)) as parts:
        for name in parts.namelist():
            if name.startswith("xl/worksheets/") and _UNCALCULATED.search(parts.read(name)):
                message = "the workbook has formulas that were never calculated, and they are read as empty cells"
                yield Diagnostic(
                    "no-results", Place(source), message, "open it in a spreadsheet and save it", "warning"
                )
                return


def _chosen(source: Source, workbook: CalamineWorkbook, name: str) -> tuple[CalamineSheet, list[str]]:
    if name in workbook.sheet_names:
        return workbook.get_sheet_by_name(name, load_merged_cells=True), []
    usable = (SheetTypeEnum.WorkSheet, SheetVisibleEnum.Visible)
    names = [sheet.name for sheet in workbook.sheets_metadata if (sheet.typ, sheet.visible) == usable]
    if names and not name:
        sheets = (workbook.get_sheet_by_name(each, load_merged_cells=True) for each in names)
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
