"""Splits a large delimited file without a Python object for each cell.

Only a regular file is taken: each row with all its cells, and no stray quote. Any other goes the slow way, which can
say what is wrong with it.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

import numpy as np

from kbl.tables.arrays import Array, each_column
from kbl.tables.spans import Spans, column_of
from kbl.tables.table import Column, Integers

CHUNK = 1 << 17
_LINE_FEED, _SPACE, _QUOTE = b'\n "'
_SPACE_BYTES = np.zeros(256, dtype=bool)
"""Each byte that may occur in the UTF-8 of what `str.isspace` accepts."""
_SPACE_BYTES[list(b"\t\n\v\f\x1c\x1d\x1e\x1f \xc2\xe1\xe2\xe3")] = _SPACE_BYTES[0x80:0xB0] = True


def split_regular(
    data: bytes, start: int, separator: str, numeric: Sequence[bool], first_line: int
) -> tuple[list[Column], Integers] | None:
    """The columns from byte `start` on, and each row's line. `numeric` says which columns may be numbers."""
    found = b"\0" not in data and len(data) < 2**31 and _borders(data, start, ord(separator), len(numeric), first_line)
    if not found:
        return None
    (borders, lines), quoted = found, b'"' in data

    def column(position: int) -> Column:
        starts = borders[position] + 1
        lengths = borders[position + 1] - starts
        if quoted:
            inside = np.frombuffer(data, np.uint8).take(starts, mode="clip") == _QUOTE
            starts += inside
            lengths -= 2 * inside.view(np.int8)
        return column_of(Spans(data, starts, lengths), numeric[position])

    return each_column(column, range(len(numeric)), len(lines)), lines


def _borders(data: bytes, start: int, separator: int, width: int, first_line: int) -> tuple[Array, Integers] | None:
    """Where each row's cells are divided, from the line feed before it to the one after, and each row's line."""
    most = min(data.count(b"\n", start), (len(data) - start) // width) + 1
    borders, lines = np.empty((width + 1, most), dtype=np.int32), np.empty(most, dtype=np.int32)
    rows = 0
    for begin, end in _chunks(data, start):
        text = b"".join([b"\n", memoryview(data)[begin:end], b"\n" * (data[end - 1] != _LINE_FEED)])
        if not (found := _rows(text, separator, width)):
            return None
        own, own_lines, line_count = found
        np.add(own, begin - 1, out=borders[:, rows : rows + len(own_lines)], casting="unsafe")
        lines[rows : rows + len(own_lines)] = own_lines + first_line
        rows, first_line = rows + len(own_lines), first_line + line_count
    if not rows:
        return None
    unbroken = range(lines[0], lines[rows - 1] + 1)
    return borders[:, :rows], unbroken if len(unbroken) == rows else lines[:rows]


def _chunks(data: bytes, start: int) -> Iterator[tuple[int, int]]:
    """Each ends with a row: after a line feed that stands outside quotes."""
    while start < len(data):
        end = data.find(b"\n", start + CHUNK) + 1 or len(data)
        unclosed = data.find(b'"', start, end) >= 0 and data.count(b'"', start, end) % 2
        while unclosed and end < len(data):
            closing = data.find(b'"', end) + 1 or len(data)
            end, before = data.find(b"\n", closing) + 1 or len(data), end
            unclosed ^= data.count(b'"', before, end) % 2
        yield start, end
        start = end


def _rows(text: bytes, separator: int, width: int) -> tuple[Array, Array, int] | None:
    """Of a chunk between line feeds: the borders and lines of the rows that are not empty, and its count of lines."""
    chunk = np.frombuffer(text, np.uint8)
    feeds = chunk == _LINE_FEED
    dividing = feeds | (chunk == separator)
    if b'"' in text and not _keep_unquoted(dividing, chunk):
        return None
    borders = np.flatnonzero(dividing)
    if separator == _SPACE and (np.diff(borders) == 1).any():  # several spaces are one separator
        return None
    breaks = np.flatnonzero(feeds.take(borders))
    ends, line_count = borders.take(breaks), int(np.count_nonzero(feeds)) - 1
    lines = np.arange(line_count) if len(ends) > line_count else np.flatnonzero(feeds).searchsorted(ends[:-1])
    firsts, sizes = breaks[:-1], np.diff(breaks)
    if empty := _empty_rows(text, ends, separator):
        firsts, sizes, lines = (np.delete(each, empty) for each in (firsts, sizes, lines))
    if (sizes != width).any():
        return None
    return borders.take(np.arange(width + 1)[:, None] + firsts), lines, line_count


def _keep_unquoted(borders: Array, chunk: Array) -> bool:
    """Clears the borders inside quotes. Says whether each quote begins a cell, ends one, or is doubled."""
    is_quote = chunk == _QUOTE
    quotes, may_touch = np.flatnonzero(is_quote), borders | is_quote
    borders &= ~np.logical_xor.accumulate(is_quote)
    return bool(len(quotes) % 2 == 0 and may_touch[quotes[::2] - 1].all() and may_touch[quotes[1::2] + 1].all())


def _empty_rows(text: bytes, ends: Array, separator: int) -> list[int]:
    """Nearly every other row shows that it is filled by one of its first or last bytes."""
    chunk, may_be_blank = np.frombuffer(text, np.uint8), _SPACE_BYTES.copy()
    may_be_blank[separator] = may_be_blank[_QUOTE] = True
    rows = np.flatnonzero(may_be_blank.take(chunk[1:].take(ends[:-1])))
    if not len(rows):
        return []
    for borders, offset in (ends[1:], -1), (ends[:-1], 2), (ends[1:], -2):
        rows = rows[may_be_blank.take(chunk.take(borders.take(rows) + offset, mode="clip"))]
    rows = np.append(rows, np.flatnonzero(np.diff(ends) == 1))  # too short to have a second byte
    mark = re.escape(chr(separator))
    is_blank = re.compile(rf'(?:[\s{mark}]|"\s*+"(?:{mark}|$))*+').fullmatch
    return [row for row in rows.tolist() if is_blank(text[ends[row] : ends[row + 1]].decode())]
