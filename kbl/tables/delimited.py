"""CSV, TSV and their relatives."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from kbl.logic.errors import InputError, Place, Source
from kbl.logic.limits import MAX_TEXT
from kbl.tables.baskets import are_baskets
from kbl.tables.grid import HEAD_ROWS, Record, assemble, find_heading, table_of_rows, usual_width
from kbl.tables.table import Declared, Table

BULK = 200
"""From this many lines on, splitting them all at once pays: the facts will be held in NumPy anyway."""

_SEPARATORS = "\t;,|，"
_EXCEL_HINT = re.compile(r'"?sep=([^\w\n"])"?\n')


def read_delimited(source: Source, data: bytes, usual: str, width: int | None, declared: Declared) -> Table:
    """`data` is UTF-8. The file's name promises the `usual` separator. With a `width` to expect, there is no header."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_TEXT))
    if hinted := _EXCEL_HINT.match(data[:12].decode(errors="ignore")):
        separator, data = hinted[1], data[data.index(b"\n") :]
    else:
        separator = _separator(data, usual, width)
    large = next(islice(io.BytesIO(data), BULK, None), None)
    table = large and separator.isascii() and _read_in_bulk(source, data, separator, width is None, declared)
    table = table or table_of_rows(source, *_split(source, data, separator), header=width is None)
    table.separator = separator
    return table


def _rows(data: bytes, separator: str, **dialect: Any) -> Iterator[tuple[int, list[str]]]:
    """Each row with the line on which it begins."""
    reader = csv.reader(map(bytes.decode, io.BytesIO(data)), delimiter=separator, skipinitialspace=True, **dialect)
    line = 1
    for cells in reader:
        yield line, cells
        line = reader.line_num + 1


def _head(data: bytes, separator: str) -> list[Record]:
    head: list[Record] = []
    with suppress(csv.Error):  # a cell past the limit, which `_split` reports
        head += islice((record for record in map(Record._make, _rows(data, separator)) if record.filled), HEAD_ROWS)
    return head


def _separator(data: bytes, usual: str, width: int | None) -> str:
    """The one that cuts the most rows into equally many cells."""
    if width == 1:
        return usual
    scores = {usual: (False, 0.0)}
    for separator in _SEPARATORS + " " * bool(width):
        if data.find(separator.encode(), 0, 2**20) >= 0 and (head := _head(data, separator)):
            body = head[len(head) // 2 :] if width is None else head
            cells = max(usual_width(head), usual_width(body))
            share = sum(len(record.cells) == cells for record in head) / len(head)
            if cells > 1 and (
                separator == usual or share == 1 or (usual == "," and separator.isascii() and share >= 0.5)
            ):
                scores[separator] = (separator != " " and (cells == width or separator == usual == "\t"), share)
    return max(sorted(scores, key=f"{_SEPARATORS} ".index), key=scores.__getitem__)


def _split(source: Source, data: bytes, separator: str) -> tuple[list[list[str]], list[int]]:
    attempts: list[tuple[bytes, int]] = [(data, csv.QUOTE_MINIMAL)]
    if b'" ' in data:  # stray spaces after a closing quote
        attempts.append((re.sub(rf'(?m)" +(?={re.escape(separator)}|$)'.encode(), b'"', data), csv.QUOTE_MINIMAL))
    if separator == "\t":  # many programs write TSV in which a quote is an ordinary character
        attempts.append((data, csv.QUOTE_NONE))
    for attempt, quoting in attempts:
        rows, lines = [], []
        try:
            for line, cells in _rows(attempt, separator, strict=True, quoting=quoting):
                rows.append(cells)
                lines.append(line)
            return rows, lines
        except csv.Error as error:
            reason = str(error)
    line = lines[-1] + 1 + "".join(rows[-1]).count("\n") if lines else 1
    hint = 'end each quoted cell with ", and write "" for a quote inside it'
    raise InputError.of("bad-quotes", f"row {line}: a quoted cell is broken ({reason})", Place(source, line), hint)


def _read_in_bulk(source: Source, data: bytes, separator: str, header: bool, declared: Declared) -> Table | None:
    from kbl.tables.bulk import split_regular

    if not (head := _head(data, separator)) or (header and are_baskets([record.cells for record in head])):
        return None
    heading = find_heading(source, head, header)
    above = b"".join(islice(io.BytesIO(data), heading.line))
    try:
        list(_rows(above, separator, strict=True))
    except csv.Error:  # a stray quote, or a name that goes on in the next line
        return None
    numeric = [declared.get(name or str(n), "number") == "number" for n, name in enumerate(heading.names, 1)]
    found = split_regular(data[len(above) :], separator, numeric, heading.line + 1)
    return found and assemble(source, heading, *found)
