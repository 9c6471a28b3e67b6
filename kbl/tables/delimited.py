"""CSV, TSV and their relatives."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from kbl.logic.errors import InputError, Place, Source
from kbl.logic.limits import MAX_TEXT
from kbl.tables.baskets import are_baskets
from kbl.tables.grid import HEAD_ROWS, Record, assemble, find_heading, table_of_rows, usual_width
from kbl.tables.inference import Declared
from kbl.tables.table import Table

BULK = 300_000
"""From this many characters on, splitting all the rows at once pays."""

_SEPARATORS = "\t;,|，"
_EXCEL_HINT = re.compile(r'"?sep=([^\w\n"])"?\n')


def read_delimited(source: Source, text: str, usual: str, width: int | None, declared: Declared) -> Table:
    """`usual` is the separator that the file's name promises. With a `width` to expect, there is no header."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_TEXT))
    if hinted := _EXCEL_HINT.match(text):
        separator, text = hinted[1], text[hinted.end() - 1 :]
    else:
        separator = _separator(text[: 2**20], usual, width)
    table = len(text) >= BULK and _read_in_bulk(source, text, separator, width is None, declared)
    table = table or table_of_rows(source, *_split(source, text, separator), header=width is None)
    table.separator = separator
    return table


def _rows(text: str, separator: str, **dialect: Any) -> Iterator[tuple[int, list[str]]]:
    """Each row with the line on which it begins."""
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, **dialect)
    line = 1
    for cells in reader:
        yield line, cells
        line = reader.line_num + 1


def _head(text: str, separator: str) -> list[Record]:
    records = map(Record._make, _rows(text[: 2**20], separator))
    return list(islice((record for record in records if record.filled), HEAD_ROWS))


def _separator(text: str, usual: str, width: int | None) -> str:
    """The one that cuts the most rows into equally many cells."""
    if width == 1:
        return usual
    scores = {usual: (False, 0.0)}
    for separator in _SEPARATORS + " " * bool(width):
        if separator in text and (head := _head(text, separator)):
            body = head[len(head) // 2 :] if width is None else head
            cells = max(usual_width(head), usual_width(body))
            share = sum(len(record.cells) == cells for record in head) / len(head)
            if cells > 1 and (
                separator == usual or share == 1 or (usual == "," and separator.isascii() and share >= 0.5)
            ):
                scores[separator] = (separator != " " and (cells == width or separator == usual == "\t"), share)
    return max(sorted(scores, key=f"{_SEPARATORS} ".index), key=scores.__getitem__)


def _split(source: Source, text: str, separator: str) -> tuple[list[list[str]], list[int]]:
    attempts: list[tuple[str, int]] = [(text, csv.QUOTE_MINIMAL)]
    if '" ' in text:  # stray spaces after a closing quote
        attempts.append((re.sub(rf'(?m)" +(?={re.escape(separator)}|$)', '"', text), csv.QUOTE_MINIMAL))
    if separator == "\t":  # many programs write TSV in which a quote is an ordinary character
        attempts.append((text, csv.QUOTE_NONE))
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


def _read_in_bulk(source: Source, text: str, separator: str, header: bool, declared: Declared) -> Table | None:
    from kbl.tables.bulk import split_regular

    if not (head := _head(text, separator)) or (header and are_baskets([record.cells for record in head])):
        return None
    heading = find_heading(source, head, header)
    *above, body = text.encode().split(b"\n", heading.line)
    unfinished = len(above) < heading.line or b"".join(above).count(b'"') % 2
    if unfinished or not separator.isascii() or separator == " ":
        return None
    numeric = [declared.get(name, "number") == "number" for name in heading.names]
    found = split_regular(body.rstrip(b"\n") + b"\n", separator, numeric, heading.line + 1)
    return found and assemble(source, heading, *found)
