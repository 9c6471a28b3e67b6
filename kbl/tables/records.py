"""Tables that come as rows of Python objects: records, and the results of SQL queries."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime
from decimal import Decimal
from itertools import chain, islice
from typing import Any

from kbl.logic.errors import InputError, Place
from kbl.logic.terms import Compound
from kbl.tables.table import MANY, Column, quoted, require_room

_BATCH = 1000
_QUERY = re.compile(r"\s*(?:\(|--|/\*|(?:select|with|values|from|table)\s)", re.IGNORECASE)


def object_column(name: str, cells: Sequence[Any]) -> Column:
    kinds = set(map(type, cells)) - {type(None)}
    if absent := {kind for kind in kinds if kind.__name__ in ("NAType", "NaTType")}:  # from a frame's `to_dict`
        return object_column(name, [None if type(cell) in absent else cell for cell in cells])
    if kinds and kinds <= {int, float} and len(cells) >= MANY and (numbers := _numbers(name, cells, float in kinds)):
        return numbers
    if kinds <= {str, int, Decimal, Compound} or kinds <= {str, float} or kinds in ({bool}, {date}, {datetime}):
        with suppress(TypeError):  # a signalling NaN has no hash
            return Column.of(name, cells, "objects")
    # Other objects may be unhashable, or equal and yet different values, as True and 1 are, or 1e23 and int(1e23).
    by_identity = Column.of(name, [None if cell is None else id(cell) for cell in cells], "objects")
    return replace(by_identity, values=list({id(cell): cell for cell in cells if cell is not None}.values()))


def _numbers(name: str, cells: Sequence[Any], any_float: bool) -> Column | None:
    """None if one is so large that a float might round it."""
    import numpy as np

    from kbl.tables.arrays import number_column

    try:
        floats = np.array(cells, dtype=float)
    except OverflowError:
        return None
    if (abs(floats) >= 2**53).any():
        return None
    empty = np.isnan(floats)
    return number_column(name, floats if any_float else np.where(empty, 0, floats).astype(np.int64), empty)


def record_columns(records: Iterable[Mapping[Any, Any]], place: Place) -> list[Column]:
    """A key that a record lacks is an empty cell."""
    cells: dict[Any, list[Any]] = {}
    records, rows, stated = iter(records), 0, 0
    while batch := list(islice(records, _BATCH)):
        names = dict.fromkeys(chain(cells, *batch))
        require_room(rows + len(batch), len(names), stated := stated + sum(map(len, batch)), place)
        for name in names:
            if name not in cells:
                cells[name] = [None] * rows
            cells[name] += [record.get(name) for record in batch]
        rows += len(batch)
    return [object_column(str(name), cells.pop(name)) for name in list(cells)]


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
