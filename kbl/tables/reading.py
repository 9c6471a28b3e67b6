"""The one path by which every command and Python read a table."""

from __future__ import annotations

import io
import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kbl.logic.errors import Place, Source
from kbl.logic.values import from_python, parse_number
from kbl.tables.text import read_text

if TYPE_CHECKING:
    from kbl.tables.table import Column, Table

TABLE_SUFFIXES = {".csv", ".tsv"}
_NUMBER = re.compile(r"-?(0|[1-9]\d*)(\.\d+)?")


def _column(name: str, cells: list[Any], from_text: bool) -> Column:
    import numpy as np

    from kbl.tables.table import Column

    spellings = [cell for cell in dict.fromkeys(cells) if cell is not None and cell == cell]
    numeric = from_text and all(map(_NUMBER.fullmatch, spellings))
    values = list(map(parse_number if numeric else from_python, spellings))
    positions = {value: position for position, value in enumerate(dict.fromkeys(values))}
    code = {spelling: positions[value] for spelling, value in zip(spellings, values, strict=True)}
    kind: Any = "text" if all(type(value) is str for value in values) else "number"
    return Column(name, kind, list(positions), np.array([code.get(cell, -1) for cell in cells], dtype=np.int32))


def read_table(path: Path, header: bool = True, named_at: Place | None = None) -> Table:
    import numpy as np
    import polars as pl

    from kbl.tables.table import Table

    separator = "\t" if path.suffix == ".tsv" else ","
    frame = pl.read_csv(
        io.StringIO(read_text(path, named_at)), separator=separator, has_header=header, infer_schema=False
    )
    columns = [_column(name, frame[name].to_list(), True) for name in frame.columns]
    return Table(Source(str(path)), columns, np.arange(len(frame)) + 1 + header)


def table_from_frame(frame: Any, name: str) -> Table:
    import numpy as np

    from kbl.tables.table import Table

    columns = [_column(str(column), list(frame[column]), False) for column in frame.columns]
    return Table(Source(f"<{name}>"), columns, np.arange(len(frame)) + 1)
