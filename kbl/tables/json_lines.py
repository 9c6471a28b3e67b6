"""JSON Lines."""

from __future__ import annotations

import json
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from itertools import compress, count
from typing import Any

from kbl.logic.errors import InputError, Place, Source
from kbl.tables.records import record_columns
from kbl.tables.table import Column, Table, quoted


def read_json_lines(source: Source, text: str, header: bool) -> Table:
    """An object a line. With no header, arrays will do too."""
    contents = text.split("\n")
    lines = list(compress(count(1), map(str.strip, contents)))
    if header and not lines:
        raise InputError.of("empty-table", "the file is empty", Place(source), "a table needs at least one object")
    if header and contents[lines[0] - 1].lstrip().startswith("["):
        hint = "write each object on a line of its own, with no brackets round them and no commas between them"
        raise InputError.of(
            "bad-json", "the file holds a JSON array, which is not an object", Place(source, lines[0]), hint
        )
    decode = json.JSONDecoder(parse_float=_number, object_pairs_hook=_flattened).decode

    def row(line: int) -> dict[str, Any]:
        try:
            found = decode(contents[line - 1])
            return found if type(found) is dict else _positional(found, header)
        except (ValueError, ArithmeticError, RecursionError) as error:
            reason = "it nests too deeply" if isinstance(error, RecursionError) else getattr(error, "msg", error)
            message, place = f"row {line}: {reason}", Place(source, line, getattr(error, "colno", 0))
            hint = 'write one JSON object on each line, as in {"name": "Ann", "age": 31}'
            raise InputError.of("bad-json", message, place, hint) from None

    columns = record_columns(map(row, lines), Place(source))
    return Table(source, [replace(c, form="words") if _all_text(c) else c for c in columns], lines)


def _number(text: str) -> float | Decimal:
    """A float is far cheaper, and will do if it prints as the same number."""
    near = float(text)
    return near if (len(text) <= 15 and 1e-99 < abs(near) < 1e15) or repr(near) == text else Decimal(text)


def _all_text(column: Column) -> bool:
    return column.form == "objects" and set(map(type, column.values)) == {str}


def _positional(found: Any, header: bool) -> dict[str, Any]:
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
