"""Splits a large delimited file without a Python object for each cell.

Only a regular file is taken: one line a row, each with all its cells. Any other goes the slow way, which can say what
is wrong with it.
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

_EXACT_DIGITS = 15
"""A float keeps any decimal of this many digits."""


def split_regular(body: bytes, separator: str, numeric: list[bool], first_line: int) -> Split | None:
    """The columns, and each row's line. `body` ends in a line feed. `numeric` says which columns may be numbers."""
    width = len(numeric)
    if columns := _whole_numbers(body, separator.encode(), width):
        return columns, range(first_line, first_line + len(columns[0].codes))
    import polars as pl

    mark = f"\\x{ord(separator):02x}"
    cell = rf'(?:[^"{mark}]*|"(?:[^"]|"")*")'
    line = pl.first().str
    lines = pl.read_lines(body).select(
        regular=line.contains(rf"^{cell}(?:{mark}{cell}){{{width - 1}}}$" if width < 1000 else "^$"),
        empty=line.contains(rf'^(?:[\s{mark}]|"\s*"(?:{mark}|$))*$'),
    )
    if not (lines["regular"] | lines["empty"]).all():
        return None
    schema = dict.fromkeys(map(str, range(width)), pl.String)
    try:
        frame = pl.read_csv(body, has_header=False, separator=separator, schema=schema).filter(~lines["empty"])
    except pl.exceptions.PolarsError:
        return None
    columns = [
        (may_be and _plain_numbers(series, separator)) or _spellings(series)
        for series, may_be in zip(frame, numeric, strict=True)
    ]
    return columns, np.flatnonzero(~lines["empty"].to_numpy()) + first_line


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


def _spellings(series: pl.Series) -> Column:
    from kbl.tables.frames import polars_text

    return polars_text(series, "spelled")


def _plain_numbers(series: pl.Series, separator: str) -> Column | None:
    """The column as `inference` would read it, if each cell is a number that a machine word holds exactly."""
    import polars as pl

    from kbl.tables.frames import polars_column

    plain = r"^-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][-+]?[0-9]{1,2})?$"
    if not series.head(20).str.contains(plain).all() or not series.str.contains(plain).all():
        return None
    whole = series.cast(pl.Int64, strict=False)
    if whole.null_count() == series.null_count():
        return polars_column(whole)
    if separator != "," or series.head(20).str.contains(f"^{EITHER_WAY}$").all():
        pointed = series.filter(series.str.contains(".", literal=True))
        if pointed.str.contains(f"^{EITHER_WAY}$").all():
            return None
    floats = series.cast(pl.Float64)
    long = series.filter(series.str.len_bytes() > _EXACT_DIGITS)
    rounded = long.filter(long != long.cast(pl.Float64).cast(pl.String))
    return polars_column(floats) if all(Decimal(cell) == Decimal(repr(float(cell))) for cell in rounded) else None
