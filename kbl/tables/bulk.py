"""Splits a large delimited file without a Python object for each cell.

Only a regular file is taken: each row with all its cells, and no stray quote. Any other goes the slow way, which can
say what is wrong with it.
"""

from __future__ import annotations

import re
from decimal import Decimal
from typing import TYPE_CHECKING

import numpy as np

from kbl.tables.arrays import number_column
from kbl.tables.numerals import EITHER_WAY
from kbl.tables.table import Column, Integers

if TYPE_CHECKING:
    import polars as pl

Split = tuple[list[Column], Integers]

POLARS_FROM = 6_000_000
_WIDEST = 1000
"""With more columns, the pattern of a row is too large to compile."""
_EXACT_DIGITS = 15
"""A float keeps any decimal of this many digits."""


def split_regular(body: bytes, separator: str, numeric: list[bool], first_line: int) -> Split | None:
    """The columns, and each row's line. `body` ends in a line feed. `numeric` says which columns may be numbers."""
    width = len(numeric)
    if columns := _whole_numbers(body, separator.encode(), width) or _unquoted(body, separator, width):
        return columns, range(first_line, first_line + len(columns[0].codes))
    import polars as pl

    from kbl.tables.frames import in_parallel, polars_text

    rows = _rows(body, separator, width)
    if rows is None:
        return None
    schema = dict.fromkeys(map(str, range(width)), pl.String)
    try:
        frame = pl.read_csv(body, has_header=False, separator=separator, schema=schema).filter(~rows["empty"])
    except pl.exceptions.PolarsError:
        return None

    def column(series: pl.Series) -> Column:
        return (numeric[int(series.name)] and _plain_numbers(series)) or polars_text(series, "spelled")

    return in_parallel(column, frame), rows.filter(~pl.col("empty"))["index"].to_numpy() + first_line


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
        empty=text.contains(rf'^(?:[\s{mark}]|"\s*"(?:{mark}|$))*$'),
    )
    return rows if (rows["regular"] | rows["empty"]).all() else None


def _whole_numbers(body: bytes, separator: bytes, width: int) -> list[Column] | None:
    """A file of nothing else, as graphs are kept, is read in less time than polars takes to import."""
    row = separator * (width - 1) + b"\n"
    if body[:200].translate(None, b"0123456789" + row):
        return None
    skeleton = body.translate(None, b"0123456789")
    rows = len(skeleton) // width
    spaced = b" " + body.translate(bytes.maketrans(separator + b"\n", b"  "))
    if skeleton != row * rows or b"  " in spaced or re.search(rb" 0\d", spaced):
        return None
    cells = np.fromstring(spaced, dtype=np.int64, sep=" ").reshape(rows, width)
    return [number_column("", column) for column in cells.T] if cells.max() < 10**18 else None


def _unquoted(body: bytes, separator: str, width: int) -> list[Column] | None:
    """A file of moderate size with no quote and no empty row is also split in less time, and less memory."""
    if len(body) > POLARS_FROM or b'"' in body:
        return None
    row = separator.encode() * (width - 1) + b"\n"
    skeleton = body.translate(None, bytes(set(range(256)) - {ord(separator), ord("\n")}))
    text = body.decode()
    if skeleton != row * (len(skeleton) // width) or re.search(rf"\n[\s{re.escape(separator)}]*?\n", "\n" + text):
        return None
    cells = text[:-1].replace("\n", separator).split(separator)
    return [Column.of("", cells[position::width], "spelled") for position in range(width)]


def _plain_numbers(series: pl.Series) -> Column | None:
    """The column as `inference` would read it, if each cell is a number that a machine word holds exactly."""
    import polars as pl

    from kbl.tables.frames import polars_column

    plain = r"^-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][-+]?[0-9]{1,2})?$"
    if not series.head(20).str.contains(plain).all() or not series.str.contains(plain).all():
        return None
    whole = series.cast(pl.Int64, strict=False)
    if whole.null_count() == series.null_count():
        return polars_column(whole)
    pointed = series.filter(series.str.contains(".", literal=True))
    if all(part.str.contains(f"^{EITHER_WAY}$").all() for part in (pointed.head(20), pointed)):
        return None
    floats = series.cast(pl.Float64)
    long = series.filter(series.str.len_bytes() > _EXACT_DIGITS)
    rounded = long.filter(long != long.cast(pl.Float64).cast(pl.String))
    return polars_column(floats) if all(Decimal(cell) == Decimal(repr(float(cell))) for cell in rounded) else None
