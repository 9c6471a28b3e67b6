"""The one path by which every command and Python read a table."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kbl.logic.errors import Diagnostic, InputError, Place, Source
from kbl.logic.memory import collector_paused
from kbl.tables.text import read_bytes, read_text

if TYPE_CHECKING:
    from kbl.tables.table import Column, Declared, Table

_TABBED, _JSON, _SHEETS = {".tsv", ".tab"}, {".jsonl", ".ndjson"}, {".xlsx", ".xlsm", ".xls", ".ods"}
TABLE_SUFFIXES = {".csv", ".arff", ".parquet", *_TABBED, *_JSON, *_SHEETS}


def read_table(
    path: Path,
    header: bool = True,
    named_at: Place | None = None,
    *,
    declared: Declared | None = None,
    picked: Sequence[str] = (),
    width: int = 0,
) -> Table:
    """`declared` gives columns' types, which are then not inferred.

    The rows are read as facts if columns are `picked`, or if there is no header. `width` is how many are expected.
    """
    with collector_paused():
        table = _cells(path, named_at, None if header else width, declared or {})
        return _finished(table, declared, bool(picked) or not header, picked, named_at)


def table_from_frame(frame: Any, name: str, declared: Declared | None = None, as_facts: bool = False) -> Table:
    """From a pandas or polars frame, a list of dicts, a dict of lists, or a DB-API cursor that has run a query."""
    if hasattr(frame, "itertuples") or hasattr(frame, "lazy"):
        from kbl.tables.frames import frame_columns

        columns = frame_columns(frame)
    elif hasattr(frame, "fetchall") and getattr(frame, "description", None):
        from kbl.tables.records import cursor_columns

        columns = cursor_columns(frame)
    elif isinstance(frame, list) and all(isinstance(row, Mapping) for row in frame):
        from kbl.tables.records import record_columns

        columns = record_columns(frame, Place(Source(f"<{name}>")))
    elif isinstance(frame, Mapping) and all(isinstance(cells, list | tuple) for cells in frame.values()):
        from kbl.tables.records import object_column

        if len(set(map(len, frame.values()))) > 1:
            raise InputError.of(
                "wrong-width", f"the columns of {name} differ in length", hint="put None in empty cells"
            )
        columns = [object_column(str(column), cells) for column, cells in frame.items()]
    else:
        hint = "pass a pandas or polars frame, a list of dicts, a dict of lists, or a cursor that has run a query"
        raise InputError.of("not-a-table", f"a {type(frame).__name__} is not a table", hint=hint)
    return _finished(_numbered(Source(f"<{name}>"), columns), declared, as_facts)


def table_from_sql(
    connection: Any, sql: str, name: str, declared: Declared | None = None, as_facts: bool = False, parameters: Any = ()
) -> Table:
    """`sql` is a query, or the name of a table or view, on a DB-API connection."""
    from kbl.tables.records import sql_columns

    return _finished(_numbered(Source(f"<{name}>"), sql_columns(connection, sql, parameters)), declared, as_facts)


def _cells(path: Path, named_at: Place | None, width: int | None, declared: Declared) -> Table:
    """Each format's module is imported only for a file of that format."""
    source, suffix = Source(str(path)), path.suffix.lower()
    if suffix == ".parquet":
        from kbl.tables.frames import read_parquet

        return _numbered(source, read_parquet(source, read_bytes(path, named_at)))
    book, _, sheet = (path.name, "", "") if suffix in _SHEETS else path.name.rpartition("#")
    if Path(book).suffix.lower() in _SHEETS:
        from kbl.tables.sheets import read_sheet

        return read_sheet(source, read_bytes(path.with_name(book), named_at), sheet, header=width is None)
    warnings: list[Diagnostic] = []
    table = _text_cells(source, suffix, partial(read_text, path, named_at, warnings.append), width, declared)
    table.diagnostics[:0] = warnings
    return table


def _text_cells(source: Source, suffix: str, text: Callable[[], str], width: int | None, declared: Declared) -> Table:
    """The text is fetched by a call, so that nothing here keeps it alive."""
    if suffix == ".arff":
        from kbl.tables.arff import read_arff

        return read_arff(source, text())
    if suffix in _JSON:
        from kbl.tables.json_lines import read_json_lines

        return read_json_lines(source, text(), header=width is None)
    from kbl.tables.delimited import read_delimited

    return read_delimited(source, text().encode(), "\t" if suffix in _TABBED else ",", width, declared)


def _numbered(source: Source, columns: Sequence[Column]) -> Table:
    from kbl.tables.table import Table

    return Table(source, columns, range(1, 1 + (len(columns[0].codes) if columns else 0)))


def _finished(
    table: Table, declared: Declared | None, as_facts: bool, picked: Sequence[str] = (), named_at: Place | None = None
) -> Table:
    from kbl.tables.grid import require_distinct
    from kbl.tables.inference.choosing import typed
    from kbl.tables.tidying import tidy

    names = tidy([column.name for column in table.columns])
    require_distinct(names, Place(table.source))
    table.columns = [replace(column, name=name) for column, name in zip(table.columns, names, strict=True)]
    if picked:
        table.columns = [table.column(name, named_at) for name in picked]
    return typed(table, declared or {}, as_facts)
