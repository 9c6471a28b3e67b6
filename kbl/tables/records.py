"""Tables that come as rows of Python objects: JSON Lines, and the results of SQL queries."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date, datetime
from decimal import Decimal
from functools import cache
from itertools import chain
from typing import Any

from kbl.logic.errors import InputError, Place, Source
from kbl.logic.terms import Compound
from kbl.tables.table import Column, Table, quoted

_MANY = 10_000
_QUERY = re.compile(r"\s*(?:\(|--|/\*|(?:select|with|values|from|table)\s)", re.IGNORECASE)


def object_column(name: str, cells: Sequence[Any]) -> Column:
    kinds = set(map(type, cells)) - {type(None)}
    if absent := {kind for kind in kinds if kind.__name__ in ("NAType", "NaTType")}:  # from a frame's `to_dict`
        return object_column(name, [None if type(cell) in absent else cell for cell in cells])
    if kinds == {float} and len(cells) > _MANY:
        import numpy as np

        from kbl.tables.arrays import number_column

        return number_column(name, np.array(cells, dtype=float))
    if kinds <= {str, int, float, Decimal, Compound} or kinds in ({bool}, {date}, {datetime}):
        return Column.of(name, cells, "objects")
    # Other objects may be unhashable, and as keys of a dict True and 1 would be one.
    by_identity = Column.of(name, [None if cell is None else id(cell) for cell in cells], "objects")
    return replace(by_identity, values=list({id(cell): cell for cell in cells if cell is not None}.values()))


def record_columns(rows: Sequence[Mapping[Any, Any]]) -> list[Column]:
    """A key that a row lacks is an empty cell."""
    names = dict.fromkeys(chain.from_iterable(rows))
    return [object_column(str(name), [row.get(name) for row in rows]) for name in names]


def read_json_lines(source: Source, text: str, header: bool) -> Table:
    """An object a line. With no header, arrays will do too."""
    decoder = json.JSONDecoder(parse_float=cache(Decimal), object_pairs_hook=_flattened)
    rows, lines = [], []
    for line, content in enumerate(text.split("\n"), 1):
        if content.strip():
            try:
                rows.append(_row(decoder.decode(content), header))
            except (ValueError, ArithmeticError, RecursionError) as error:
                column = getattr(error, "colno", 0)
                message = f"row {line}: {getattr(error, 'msg', error)}"
                hint = 'write one JSON object on each line, as in {"name": "Ann", "age": 31}'
                raise InputError.of("bad-json", message, Place(source, line, column), hint) from None
            lines.append(line)
    if header and not rows:
        raise InputError.of("empty-table", "the file is empty", Place(source), "a table needs at least one object")
    columns = record_columns(rows)
    return Table(source, [replace(c, form="words") if _all_text(c) else c for c in columns], lines)


def _all_text(column: Column) -> bool:
    return set(map(type, column.values)) == {str}


def _row(found: Any, header: bool) -> dict[str, Any]:
    if isinstance(found, dict):
        return found
    if header or not isinstance(found, list):
        raise ValueError("this is not an object")
    return {str(position): cell for position, cell in enumerate(found, 1)}


def _flattened(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """The key `city` of an inner object `address` becomes `address.city`."""
    flat = dict(pairs)
    if dict in map(type, flat.values()):
        flat = dict(pairs := list(_leaves(pairs)))
    if len(flat) < len(pairs):
        keys = [key for key, _ in pairs]
        raise ValueError(f"the key {quoted(max(flat, key=keys.count))} stands twice")
    return flat


def _leaves(pairs: list[tuple[str, Any]]) -> Iterator[tuple[str, Any]]:
    for key, value in pairs:
        yield from ((f"{key}.{k}", v) for k, v in value.items()) if type(value) is dict else [(key, value)]


def sql_columns(connection: Any, sql: str, parameters: Any = ()) -> list[Column]:
    """`sql` is a query, or the name of a table or view."""
    if not _QUERY.match(sql):
        sql = "SELECT * FROM " + ".".join('"' + part.replace('"', '""') + '"' for part in sql.split("."))
    # A DuckDB cursor is another connection, which does not see temporary tables; hence the shortcut.
    runner = connection if hasattr(connection, "execute") else connection.cursor()
    try:
        cursor = (runner.execute(sql, parameters) if parameters else runner.execute(sql)) or runner
        return cursor_columns(cursor if hasattr(cursor, "description") else runner)
    except Exception as error:  # each driver has its own root of errors
        raise InputError.of("sql-error", f"the database refused {quoted(sql)}: {error}") from error


def cursor_columns(cursor: Any) -> list[Column]:
    names = [entry[0] for entry in cursor.description]
    rows = [tuple(row.values()) if isinstance(row, dict) else row for row in cursor.fetchall()]
    return [object_column(name, [row[position] for row in rows]) for position, name in enumerate(names)]
