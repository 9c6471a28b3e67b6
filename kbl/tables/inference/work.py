"""One column while its type is being found, and the remarks on its cells."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping
from typing import Any

from kbl.logic.printing import show_name
from kbl.logic.statements import ColumnType
from kbl.tables import numerals
from kbl.tables.table import Column, Table, quoted

NEVER_A_WORD = frozenset({"?", "N/A", "n/a", "#N/A", "NULL", "\\N"})
NO_VALUE = NEVER_A_WORD | {"NA", "na", "n.a.", "NaN", "nan", "NaT", "null", "None", "-", "--", "–", "—", "."}
_STRAY_SHARE = 0.05


class Work:
    """Each step replaces `column`, and adds what it has to say to the table's diagnostics."""

    def __init__(self, table: Table, column: Column, declared: Any, as_facts: bool, marks: Callable[[], Any]) -> None:
        self.table, self.column, self.as_facts, self.marks = table, column, as_facts, marks
        self.mark, self.own_numbers = numerals.MARKS.get(declared), column.own_numbers
        self.declared: Any = "number" if self.mark else declared

    def uniform(self, read: Mapping[Any, Any], what: ColumnType, otherwise: str = "as text") -> Column | None:
        """The column as numbers or dates, if those are what it is meant to hold. A few other cells are an error."""
        if not read and not self.declared:
            return None
        cells = self.column.values
        others = [cell for cell in cells if cell not in read] if len(read) < len(cells) else []
        if words := [cell for cell in others if cell not in NO_VALUE]:
            stray, regular = len(self.rows(words)), len(self.rows(read))
            complaint = f"is not a {what}, unlike {regular:,} other cell{'s' * (regular != 1)}"
            if self.declared or stray <= max(1, _STRAY_SHARE * regular):
                hint = "correct or empty the cell, or delete a row of units or totals"
                if self.declared:
                    complaint = "is not a number, as @columns declares"
                self.report("stray-cell", words, complaint, f"{hint}; or {self.declare('text')}")
            else:
                if regular >= stray:
                    hint = f"correct such cells, or {self.declare('text')}"
                    self.report("mixed-column", words, f"{complaint}; all are read {otherwise}", hint, "warning")
                return None
        self.empty([cell for cell in others if cell in NO_VALUE])
        return self.column.replacing(list(map(read.get, self.column.values)), self.declared or what)

    def empty(self, markers: Collection[str]) -> None:
        if markers:
            hint = f"to keep it as a word, {self.declare('any')}"
            self.report("missing-value", markers, "is read as an empty cell", hint, "warning")
            self.column = self.column.without(markers)

    def declare(self, kind: str) -> str:
        return f"declare @columns ({show_name(self.column.name)}: {kind})"

    def rows(self, cells: Collection[Any]) -> list[int]:
        """`cells` are some of the column's own objects, which need not be hashable."""
        chosen = set(map(id, cells))
        return self.column.rows_with({code for code, cell in enumerate(self.column.values) if id(cell) in chosen})

    def report(self, code: str, cells: Collection[Any], complaint: str, hint: str, severity: str = "error") -> None:
        first, *more = self.rows(cells)
        message = f"{quoted(self.column.values[self.column.codes[first]])} {complaint}"
        message += f" ({len(more):,} more like it)" if more else ""
        self.table.diagnostics.append(self.table.problem(code, first, self.column, message, hint, severity))
