"""Decides what each column holds, for every format alike. It looks at each distinct cell once."""

from __future__ import annotations

import datetime
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import islice
from typing import Any

from kbl.logic.errors import InputError, raise_errors
from kbl.logic.limits import MAX_DIGITS
from kbl.logic.printing import show, show_name
from kbl.logic.statements import ColumnType
from kbl.logic.terms import is_number
from kbl.logic.values import from_python
from kbl.tables import dates, numerals
from kbl.tables.doubts import doubts
from kbl.tables.table import MANY, Column, Declared, Table, quoted
from kbl.tables.tidying import composed, tidied

_NEVER_A_WORD = frozenset({"?", "N/A", "n/a", "#N/A", "NULL", "\\N"})
_NO_VALUE = _NEVER_A_WORD | {"NA", "na", "n.a.", "NaN", "nan", "NaT", "null", "None", "-", "--", "–", "—", "."}
_BOOLEANS = {spell(word): word for word in ("true", "false") for spell in (str.lower, str.upper, str.title)}
_KNOWN_BY_THEIR_TEXT = {"UUID", "Interval", "Period", "Timedelta", "timedelta"}
_STRAY_SHARE = 0.05


def typed(table: Table, declared: Declared, as_facts: bool = False) -> Table:
    """The table in kbl's values. With `as_facts` a column may mix words and numbers, and no word means "empty"."""

    @cache
    def marks() -> set[str | None]:
        spelled = (column.values for column in table.columns if column.form == "spelled")
        pointed = ("." for column in table.columns if getattr(column.values, "has_point", False))  # read in bulk
        return {*map(numerals.proven_mark, spelled), *pointed} - {None}

    columns = [_Typing(table, column, declared.get(column.name), as_facts, marks).result() for column in table.columns]
    raise_errors(table.diagnostics)
    result = replace(table, columns=columns)
    result.diagnostics += list(doubts(table, result, declared))
    return result


def _are_dates(cells: Sequence[Any]) -> bool:
    return len(cells) > 0 and all(isinstance(cell, datetime.date) for cell in cells)


class _Typing:
    """Of one column. Each step replaces `column`, and adds what it has to say to the table's diagnostics."""

    def __init__(self, table: Table, column: Column, declared: Any, as_facts: bool, marks: Callable[[], Any]) -> None:
        self.table, self.column, self.as_facts, self.marks = table, column, as_facts, marks
        self.mark, self.own_numbers = numerals.MARKS.get(declared), column.own_numbers
        self.declared: Any = "number" if self.mark else declared

    def result(self) -> Column:
        """A column that shows no type is given none, or it would settle how the table's next file is read."""
        column = self._typed()
        blank = not self.declared and column.kind != "number" and all(map(_NO_VALUE.__contains__, column.values))
        return replace(column, kind="") if blank else column

    def _typed(self) -> Column:
        column = self.column
        if self.declared in dates.DAY_FIRST or (self.declared == "date" and not _are_dates(column.values)):
            return self._declared_dates(dates.DAY_FIRST.get(self.declared))
        if self.declared == "boolean":
            return self._declared_booleans()
        if column.form == "values" and self.declared in (None, column.kind):
            return column
        if column.form in ("values", "objects"):
            return self._from_objects()
        if column.form != "labels":
            self.column = tidied(column)
        else:
            self.column = column.replacing(composed(list(column.values)))
        cells = self.column.values
        if not cells or self.declared == "any":
            plain = numerals.plain_readings(cells) if column.form == "spelled" else {}
            return self.column.replacing(list(map(plain.get, cells, cells)), self.declared or "any")
        numeric = self.declared == "number" or (column.form == "spelled" and not self.declared)
        if numeric and (numbers := self._as_numbers()):
            return numbers
        return (column.form != "labels" and self._as_dates()) or self._as_text(column.form == "labels")

    def _as_words(self) -> Sequence[str]:
        """The cells of a column that is declared to hold dates or booleans, whatever form they came in."""
        if self.column.form in ("values", "objects"):
            self.declared = "text"
            self.column = self._from_objects()
        self.column = tidied(self.column)
        self._empty([cell for cell in self.column.values if cell in _NO_VALUE])
        return self.column.values

    def _declared_booleans(self) -> Column:
        cells, meanings = self._as_words(), _BOOLEANS | {"1": "true", "0": "false"}
        if others := [cell for cell in cells if cell not in meanings]:
            hint = f"correct or empty the cell; or {self._declare('text')}"
            self._report("stray-cell", others, "is neither true nor false, as @columns declares", hint)
        return self.column.replacing(list(map(meanings.get, cells)), "boolean")

    def _declared_dates(self, day_first: bool | None) -> Column:
        """Whether a file spells them or a frame holds them as text. With no order, the cells must bear one out."""
        cells = self._as_words()
        if not (moments := dates.serial_readings(cells)) and day_first is not None:
            moments = dates.declared_readings(cells, day_first)
        elif not moments:
            moments, rivals = dates.likeliest_readings(cells)
            self._report_order(moments, rivals)
        if others := [cell for cell in cells if cell not in moments]:
            order = "" if day_first is None else f" with the {'day' if day_first else 'month'} first"
            hint = "correct or empty the cell, and write years in full"
            hint += "" if order else f"; or {self._declare('text')}"
            self._report("stray-cell", others, f"is not a date{order}, as @columns declares", hint)
        read = dict(zip(moments, dates.as_iso(list(moments.values())), strict=True))
        return self.column.replacing(list(map(read.get, cells)), "date")

    def _report_order(self, moments: Mapping[str, dates.Moment], rivals: Mapping[str, dates.Moment]) -> None:
        for cell in islice(rivals, 1):
            hint = f"{self._declare('day_first')}, or month_first; or text, to keep them as they are"
            self._report("ambiguous-date", [cell], f"may be {moments[cell].date()} or {rivals[cell].date()}", hint)

    def _from_objects(self) -> Column:
        objects = self.column.values
        kinds = set(map(type, objects))
        if kinds == {str} or (kinds == {int} and max(map(int.bit_length, objects)) < MAX_DIGITS):
            values: list[Any] = composed(list(objects)) if str in kinds else list(objects)
        elif all(issubclass(kind, datetime.datetime) for kind in kinds) and all(map(dates.is_in_range, objects)):
            values = dates.as_iso(objects)
        else:
            values = list(map(self._value, objects))
        self.column = self.column.replacing(values)
        values = list(self.column.values)
        if self.declared in (None, "date") and _are_dates(objects):
            return replace(self.column, kind="date")
        if self.declared == "text":
            return self.column.replacing([value if type(value) is str else show(value) for value in values], "text")
        if self.declared == "any" or not values:
            return replace(self.column, kind=self.declared or "any")
        if self.declared == "number":
            read = numerals.readings((value for value in values if type(value) is str), self.mark or ".")
            self._note_codes(read)
            self.column = self.column.replacing([read.get(value, value) for value in values])
        elif set(map(type, values)) == {str}:
            return replace(self.column, kind="text")
        numbers = {value: value for value in self.column.values if is_number(value)}
        lenient = self.as_facts and not self.declared
        return (not lenient and self._uniform(numbers, "number", "as they are")) or self.column

    def _value(self, thing: Any) -> Any:
        if type(thing).__name__ in _KNOWN_BY_THEIR_TEXT:
            return str(thing)
        try:
            absent = not isinstance(thing, str | int) and str(thing) in ("nan", "NaN", "NaT")
            return None if absent else from_python(thing)
        except (InputError, RecursionError):
            if not any(problem.code == "bad-value" for problem in self.table.diagnostics):
                hint = "a cell holds text, a finite number, a boolean, a date or a list of these"
                self._report("bad-value", [thing], "is not a value", hint)
            return None

    def _as_numbers(self) -> Column | None:
        cells = self.column.values
        likely = numerals.candidates(cells)
        if len(likely) >= MANY and not self.mark and (plain := self._as_plain_numbers()):
            return plain
        if not self.declared:
            if not likely:
                return None
            if code := numerals.first_code(likely):
                return self._cell_by_cell(likely, code) if self.as_facts else None
            if self.as_facts and (len(likely) < len(cells) or numerals.has_units(cells)):
                return self._cell_by_cell(likely)
            if numerals.mixes_currencies(cells):
                return None
        numbers = self._numbers(cells)
        if self.as_facts and not self.declared and len(numbers) < len(cells):
            return self._cell_by_cell(likely)
        self._note_codes(numbers)
        return self._uniform(numbers, "number")

    def _note_codes(self, numbers: Mapping[str, Any]) -> None:
        """The declaration may be a learner's, or that of the table's first file, which had no such cell."""
        if self.declared and (code := numerals.first_code(numbers)):
            complaint = f"is read as {show(numbers[code])}, because the column holds numbers"
            self._report("code-as-number", [code], complaint, f"to keep it as it is, {self._declare('text')}", "note")

    def _as_plain_numbers(self) -> Column | None:
        from kbl.tables.plain_numbers import from_text

        markers = [] if self.as_facts else list(filter(_NO_VALUE.__contains__, self.column.values))
        if numbers := from_text(self.column.without(markers)):
            self._empty(markers)
        return numbers

    def _numbers(self, cells: Sequence[str]) -> dict[str, Any]:
        """The cells that are numbers, under the decimal mark that the column, or else the file, bears out."""
        if own := list(filter(self.own_numbers.__contains__, cells)):
            return self._numbers([cell for cell in cells if cell not in self.own_numbers]) | numerals.readings(own, ".")
        if self.mark:
            return numerals.readings(cells, self.mark)
        with_point = numerals.readings(cells, ".")
        doubtful = list(filter(numerals.reads_either_way, with_point))
        marked = [cell for cell in cells if "." in cell or "," in cell]
        if not marked or (len(doubtful) < len(marked) and all(map(with_point.__contains__, marked))):
            return with_point
        with_comma = numerals.readings(cells, ",")
        if with_point.keys() != with_comma.keys() or not doubtful:
            return max(with_point, with_comma, key=len)
        marks, separator = self.marks(), self.table.separator
        if marks == {","} and separator != ",":
            return with_comma
        usual = separator == "," or (separator != ";" and "," not in doubtful[0])
        if not (marks == {"."} or (usual and not marks)):
            first, second = with_point[doubtful[0]], with_comma[doubtful[0]]
            hint = f"for {first}, {self._declare('decimal_point')}; for {second}, decimal_comma"
            self._report("ambiguous-number", doubtful[:1], f"may be {first} or {second}", hint)
        return with_point

    def _cell_by_cell(self, likely: Sequence[str], code: str | None = None) -> Column | None:
        cells, numbers = self.column.values, numerals.plain_readings(likely)
        words = [cell for cell in cells if cell not in numbers] if numbers else cells
        if code and (twin := next((cell for cell in likely if cell.isdigit() and cell[0] != "0"), None)):
            hint = f"to have both as text, {self._declare('text')}"
            self._report("mixed-column", [code], f"is text, while {twin} is a number", hint, "warning")
        elif (
            numbers
            and not code
            and (formatted := numerals.first_formatted(cell for cell in likely if cell not in numbers))
        ):
            hint = f"write it as a plain number, or {self._declare('number')}, or any"
            self._report("mixed-column", [formatted], "is text, while other cells are numbers", hint, "warning")
        elif len(words) == 1 == len(rows := self._rows(words)) and len(cells) > (5 if rows[0] else 2):
            hint = "correct it; if this row is a header, pick the columns by it, as in @facts edge(src, dst)"
            self._report("mixed-column", words, "is the one word among numbers", hint, "warning")
        return self.column.replacing(list(map(numbers.get, cells, cells))) if numbers else None

    def _as_dates(self) -> Column | None:
        cells = self.column.values
        if not dates.may_hold_dates(cells):
            if all(map(dates.has_short_year, cells)):
                hint = "write years in full" + ("" if self.declared else f", or {self._declare('text')}")
                severity = "note" if self.declared else "warning"
                self._report("short-year", cells[:1], "has no century, so these dates stay text", hint, severity)
            return None
        moments, rivals = dates.likeliest_readings(cells)
        unclear = [*rivals, *(cell for cell in cells if cell not in moments and cell not in _NO_VALUE)]
        if self.declared and unclear:
            if len(moments) > len(cells) / 2 and not dates.are_as_read(list(moments)):
                hint = f"for dates, {self._declare('day_first')}, or month_first"
                complaint = "is no clear date, so the dates of this text column stay as they are written"
                self._report("dates-as-text", unclear[:1], complaint, hint, "note")
            return None
        self._report_order(moments, rivals)
        if rivals or (self.as_facts and unclear):
            return None
        return self._uniform(dict(zip(moments, dates.as_iso(list(moments.values())), strict=True)), "date")

    def _as_text(self, verbatim: bool) -> Column:
        if not self.as_facts:
            if not verbatim:
                self._empty(list(filter(_NEVER_A_WORD.__contains__, self.column.values)))
            cells = self.column.values
            if all(cell in _BOOLEANS for cell in cells) and (odd := [cell for cell in cells if not cell.islower()]):
                self._report("booleans", odd, f"is read as {_BOOLEANS[odd[0]]}", "", "note")
                return self.column.replacing([_BOOLEANS[cell] for cell in cells], "text")
        return replace(self.column, kind="text")

    def _uniform(self, read: Mapping[Any, Any], what: ColumnType, otherwise: str = "as text") -> Column | None:
        """The column as numbers or dates, if those are what it is meant to hold. A few other cells are an error."""
        if not read and not self.declared:
            return None
        cells = self.column.values
        others = [cell for cell in cells if cell not in read] if len(read) < len(cells) else []
        if words := [cell for cell in others if cell not in _NO_VALUE]:
            stray, regular = len(self._rows(words)), len(self._rows(read))
            complaint = f"is not a {what}, unlike {regular:,} other cell{'s' * (regular != 1)}"
            if self.declared or stray <= max(1, _STRAY_SHARE * regular):
                hint = "correct or empty the cell, or delete a row of units or totals"
                if self.declared:
                    complaint = "is not a number, as @columns declares"
                self._report("stray-cell", words, complaint, f"{hint}; or {self._declare('text')}")
            else:
                if regular >= stray:
                    hint = f"correct such cells, or {self._declare('text')}"
                    self._report("mixed-column", words, f"{complaint}; all are read {otherwise}", hint, "warning")
                return None
        self._empty([cell for cell in others if cell in _NO_VALUE])
        return self.column.replacing(list(map(read.get, self.column.values)), self.declared or what)

    def _empty(self, markers: Collection[str]) -> None:
        if markers:
            hint = f"to keep it as a word, {self._declare('any')}"
            self._report("missing-value", markers, "is read as an empty cell", hint, "warning")
            self.column = self.column.without(markers)

    def _declare(self, kind: str) -> str:
        return f"declare @columns ({show_name(self.column.name)}: {kind})"

    def _rows(self, cells: Collection[Any]) -> list[int]:
        """`cells` are some of the column's own objects, which need not be hashable."""
        chosen = set(map(id, cells))
        return self.column.rows_with({code for code, cell in enumerate(self.column.values) if id(cell) in chosen})

    def _report(self, code: str, cells: Collection[Any], complaint: str, hint: str, severity: str = "error") -> None:
        first, *more = self._rows(cells)
        message = f"{quoted(self.column.values[self.column.codes[first]])} {complaint}"
        message += f" ({len(more):,} more like it)" if more else ""
        self.table.diagnostics.append(self.table.problem(code, first, self.column, message, hint, severity))
