"""A table as kbl reads it: typed, dictionary-coded columns."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from kbl.logic.errors import Diagnostic, Source
from kbl.logic.statements import ColumnType
from kbl.logic.terms import Value


@dataclass(frozen=True)
class Column:
    name: str
    kind: ColumnType
    values: Sequence[Value]
    """Distinct. A `range` is the quick way to give whole numbers that lie close together."""
    codes: np.ndarray[Any, Any]
    """For each row, the position of its value in `values`, or -1 for an empty cell."""


@dataclass(frozen=True)
class Table:
    source: Source
    columns: Sequence[Column]
    lines: np.ndarray[Any, Any]
    """For each row, the number by which its owner knows it: the line of a file, the row of a sheet or frame."""
    diagnostics: Sequence[Diagnostic] = ()
