"""Splits a large delimited file by whichever library is done soonest, its import included.

Only a regular file is taken: each row with all its cells, and no stray quote. Any other goes the slow way, which can
say what is wrong with it.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from kbl.tables.arrays import as_array, each_column, number_column
from kbl.tables.table import Column, Integers

if TYPE_CHECKING:
    import polars as pl

Split = tuple[list[Column], Integers]

POLARS_FROM = 6_000_000
_DIGITS = b"0123456789"
_BLANK = r"\s\x1c-\x1f"
"""What `str.strip` removes."""
_WIDEST = 1000
"""With more columns, the pattern of a row is too large to compile."""


def split_regular(body: bytes, separator: str, numeric: Sequence[bool], first_line: int) -> Split | None:
    """The columns, and each row's line. `numeric` says which columns may be numbers."""
    if b"\0" in body or (separator == " " and re.search(rb"(?m)^ |  | $", body)):  # several spaces are one separator
        return None
    body, width = body if body.endswith(b"\n") else body + b"\n", len(numeric)
    if columns := (all(numeric) and _whole_numbers(body, separator, width)) or _unquoted(body, separator, width):
        return columns, range(first_line, first_line + len(columns[0].codes))
    return _with_polars(body, separator, numeric, first_line)


def _with_polars(body: bytes, separator: str, numeric: Sequence[bool], first_line: int) -> Split | None:
    import polars as pl

    from kbl.tables.frames import polars_column, polars_text

    schema = dict.fromkeys(map(str, range(len(numeric))), pl.String)
    try:
        frame = pl.read_csv(body, has_header=False, separator=separator, schema=schema)
        lines: Integers = range(first_line, first_line + frame.height)
        if not _is_evidently_regular(body, separator, frame):
            if (rows := _rows(body, separator, frame.width)) is None:
                return None
            frame, lines = frame.filter(~rows["empty"]), rows.filter(~pl.col("empty"))["index"].to_numpy() + first_line
    except pl.exceptions.PolarsError:
        return None

    def column(series: pl.Series) -> Column:
        if numeric[int(series.name)] and _are_whole(series.head(20)) and _are_whole(series):
            return polars_column(series.cast(pl.Int64))
        return polars_text(series, "spelled")

    return (each_column(column, frame.get_columns(), frame.height), lines) if frame.height else None


def _is_evidently_regular(body: bytes, separator: str, frame: pl.DataFrame) -> bool:
    """No quote, no separator too many, and something in each row's last cell."""
    separators, lines = body.count(separator.encode()), body.count(b"\n")
    if b'"' in body or lines != frame.height or separators != lines * (frame.width - 1):
        return False
    last = frame.get_columns()[-1]
    return not last.has_nulls() and last.str.contains(f"[^{_BLANK}]").all()


def _are_whole(cells: pl.Series) -> bool:
    return cells.null_count() < len(cells) and cells.str.contains("^(?:0|-?[1-9][0-9]{0,17})$").all()


def _rows(body: bytes, separator: str, width: int) -> pl.DataFrame | None:
    """The `index` of each row's first line, and whether it is `empty`. polars would pad a short row in silence."""
    import polars as pl

    rows, text = pl.read_lines(body, name="text").with_row_index(), pl.col("text").str
    closed = rows["text"].str.count_matches('"', literal=True).cum_sum() % 2 == 0 if b'"' in body else None
    if closed is not None and not closed.all():  # a quoted cell goes on over several lines
        row_numbers = closed.shift(fill_value=True).cum_sum().alias("row")
        rows = rows.group_by(row_numbers, maintain_order=True).agg(pl.first("index"), text.join("\n"))
    mark = f"\\x{ord(separator):02x}"
    cell = rf'(?:[^"\n{mark}]*|"(?:[^"]|"")*")'
    rows = rows.select(
        "index",
        regular=text.contains(rf"^{cell}(?:{mark}{cell}){{{width - 1}}}$" if width < _WIDEST else "^$"),
        empty=text.contains(rf'^(?:[{_BLANK}{mark}]|"[{_BLANK}]*"(?:{mark}|$))*$'),
    )
    return rows if (rows["regular"] | rows["empty"]).all() else None


def _only_rows(marks: bytes, separator: str, width: int) -> bool:
    """Whether what is left of a file without its cells is whole rows of separators."""
    return marks == (separator.encode() * (width - 1) + b"\n") * (len(marks) // width)


def _whole_numbers(body: bytes, separator: str, width: int) -> list[Column] | None:
    """A file of nothing else, as graphs are kept, is read in less time than polars takes to import."""
    if body[:200].translate(None, _DIGITS + separator.encode() + b"\n"):
        return None
    if not _only_rows(marks := body.translate(None, _DIGITS), separator, width):
        return None
    cells = np.fromstring(body.translate(bytes.maketrans(separator.encode(), b" ")), dtype=np.int64, sep=" ")
    if len(cells) != len(marks) or (top := cells.max()) >= 10**18:
        return None
    digits = len(cells) + sum(np.count_nonzero(cells >= 10**n) for n in range(1, len(str(top))))
    if digits + len(marks) != len(body):  # as when 007, which is text, has more digits than its number
        return None
    return [number_column("", column) for column in cells.reshape(-1, width).T]


def _unquoted(body: bytes, separator: str, width: int) -> list[Column] | None:
    """A file of moderate size with no quote and no empty row is also split in less time, and less memory."""
    if len(body) > POLARS_FROM or b'"' in body:
        return None
    marks, text = body.translate(None, bytes(set(range(256)) - {ord(separator), ord("\n")})), body.decode()
    if not _only_rows(marks, separator, width) or re.search(rf"\n[\s{re.escape(separator)}]*?\n", "\n" + text):
        return None
    cells = text[:-1].replace("\n", separator).split(separator)
    columns = (Column.of("", cells[position::width], "spelled") for position in range(width))
    return [replace(column, codes=as_array(column.codes)) for column in columns]
