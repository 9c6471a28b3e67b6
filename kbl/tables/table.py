"""A table as kbl reads it: typed, dictionary-coded columns."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count
from operator import is_
from typing import Any, Literal, TypeAlias

from kbl.logic.errors import Diagnostic, InputError, LimitError, Place, Source
from kbl.logic.printing import show_number
from kbl.logic.statements import ColumnType

Integers: TypeAlias = Any
"""A NumPy array, or a list or range: a small file is read without importing NumPy."""

Declared: TypeAlias = Mapping[str, str]
"""Each column's `ColumnType`."""

Form: TypeAlias = Literal["spelled", "words", "labels", "objects", "values"]
"""What a column holds: text that may spell anything (CSV), text that is no number (JSON), text that is to stay as it
is (ARFF), Python objects (a database), or kbl's own values."""

MANY = 1000
"""From this many cells on, NumPy is worth importing."""
_MOST_CELLS = 50_000_000


@dataclass(frozen=True)
class Column:
    name: str
    values: Sequence[Any]
    """Distinct. Many numbers come as `arrays.Numbers`, which makes Python objects only on demand."""
    codes: Integers
    """For each row, the position of its value in `values`, or -1 for an empty cell."""
    form: Form = "values"
    kind: ColumnType = "any"
    own_numbers: Collection[str] = ()
    """The cells that a sheet held as numbers. They are spelled with a point, whatever the sheet showed."""

    @classmethod
    def of(cls, name: str, cells: Sequence[Any], form: Form) -> Column:
        """From hashable cells, of which None is an empty one."""
        positions = defaultdict(count().__next__, {None: -1})
        codes = list(map(positions.__getitem__, cells))
        return cls(name, list(positions)[1:], codes, form)

    def replacing(self, values: Sequence[Any], kind: ColumnType = "any") -> Column:
        """With a new value, or None, in place of each old one. Values that have become equal are merged."""
        if all(map(is_, values, self.values)):
            return Column(self.name, values, self.codes, kind=kind)
        merged = Column.of(self.name, values, "values")
        if len(merged.values) == len(values):
            return Column(self.name, values, self.codes, kind=kind)
        moves = [*merged.codes, -1]
        if isinstance(self.codes, Sequence):
            return Column(self.name, merged.values, list(map(moves.__getitem__, self.codes)), kind=kind)
        import numpy as np

        return Column(self.name, merged.values, np.array(moves, dtype=np.int32).take(self.codes), kind=kind)

    def without(self, values: Collection[Any]) -> Column:
        """With empty cells in their place."""
        return self.replacing([None if value in values else value for value in self.values]) if values else self

    def cells(self) -> list[Any]:
        """Each row's value, or None."""
        return list(map([*self.values, None].__getitem__, self.codes))

    def rows_with(self, codes: Collection[int]) -> list[int]:
        if isinstance(self.codes, Sequence):
            return [row for row, code in enumerate(self.codes) if code in codes]
        import numpy as np

        return list(np.flatnonzero(np.isin(self.codes, list(codes))).tolist())


@dataclass
class Table:
    source: Source
    columns: Sequence[Column]
    lines: Integers
    """For each row, the number by which its owner knows it: the line of a file, the row of a sheet or frame."""
    diagnostics: list[Diagnostic] = field(default_factory=list)
    separator: str = ","
    """What stood between the cells, which tells how the numbers in them are likely to be written."""

    def problem(
        self, code: str, row: int, column: Column, message: str, hint: str = "", severity: Any = "error"
    ) -> Diagnostic:
        line = int(self.lines[row])
        return Diagnostic(
            code, Place(self.source, line), f"row {line}, column {column.name}: {message}", hint, severity
        )

    def column(self, name: str, named_at: Place | None = None) -> Column:
        """Case matters only where it tells two columns apart."""
        alike = [column for column in self.columns if column.name.casefold() == name.casefold()]
        for column in alike:
            if column.name == name or len(alike) == 1:
                return column
        names = ", ".join(column.name for column in self.columns)
        hint = f"its columns are {names}"
        raise InputError.of("no-column", f"{self.source.name} has no column {name}", named_at, hint)


def require_room(rows: int, columns: int, stated: int, place: Place) -> None:
    """For a form of table that leaves empty cells out, so that a small file may stand for a vast one."""
    if rows * columns > max(_MOST_CELLS, 4 * stated):
        message = f"{rows:,} rows of {columns:,} columns, nearly all empty, are more than {_MOST_CELLS:,} cells"
        hint = "delete stray cells, or list the filled ones as rows of key, column and value for @facts"
        raise LimitError.of("limit", message, place, hint)


def spelled(cell: object) -> str:
    return show_number(cell) if type(cell) is int else str(cell)


def quoted(cell: object) -> str:
    """A cell as a message shows it."""
    text = spelled(cell)
    return repr(text if len(text) <= 60 else f"{text[:60]}…")
