"""Which of the user's tables the stored predicates are read from, and which facts go into the script instead."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from kbl.analysis.core import storage_key
from kbl.analysis.graph import upstream
from kbl.analysis.lowering import unstated
from kbl.export.flat import facts_of, undefined_preds
from kbl.export.names import unused
from kbl.export.program import FlatProgram
from kbl.export.refusals import ExportError
from kbl.logic.formulas import Atom, Pred
from kbl.logic.statements import ColumnType, FactsFile, TableFile
from kbl.logic.terms import Row
from kbl.logic.values import row_key
from kbl.store.state import State

_NAMELESS, _KEY = "data", "id"


@dataclass(frozen=True, eq=False)
class Table:
    pred: Pred
    """The predicate that it is named after."""
    keyed: bool
    """Whether it is an attribute table, whose first column names the row."""


class Reading(NamedTuple):
    """A predicate as the rows of a table in which `columns` are filled and `empty` are NULL."""

    table: Table
    columns: tuple[str, ...]
    empty: tuple[str, ...] = ()
    gaps_too: bool = False
    """Whether an empty cell counts as well, standing for any value."""


class Layout:
    def __init__(self, state: State) -> None:
        self._state = state
        self._readings: dict[Pred, list[Reading]] = {}
        self._fileless: set[Pred] = set()
        self.types: dict[tuple[Pred, int], ColumnType] = {}
        self.written = cache(self._written)
        self._add_attribute_tables()
        headers = {file.pred: file.columns for file in state.history.followed if isinstance(file, FactsFile)}
        for pred in [*headers, *state.vocabulary.inputs, *undefined_preds(state)]:
            columns = headers.get(pred) or numbered_columns(pred.arity)
            self._readings.setdefault(pred, [Reading(Table(pred, keyed=False), columns)])

    def _add_attribute_tables(self) -> None:
        state = self._state
        files = {file.name for file in state.history.followed if isinstance(file, TableFile)}
        keys = {table.name: table.key for table in state.vocabulary.tables}
        named = {table.name: dict(table.columns) for table in state.vocabulary.tables if table.name}
        owned = {column for columns in named.values() for column in columns}
        for table in state.vocabulary.tables:
            self.types.update({(Pred(name, 2), 1): kind for name, kind in table.columns})
            if not table.name and owned.isdisjoint(dict(table.columns)):
                given = [
                    column for column in table.columns if Pred(column[0], 2) not in state.program.definitions.written
                ]
                named.setdefault("", {}).update(given)
        for name, columns in named.items():
            own = Table(Pred(name or _NAMELESS, 1), keyed=True)
            key = keys.get(name) or unused(_KEY, set(map(str.casefold, columns)))
            readings = {Pred(column, 2): Reading(own, (key, column)) for column in columns}
            for pred, reading in (readings | ({own.pred: Reading(own, (key,))} if name else {})).items():
                self._readings.setdefault(pred, []).append(reading)
                if name and name not in files:
                    self._fileless.add(pred)

    def readings(self, pred: Pred) -> list[Reading]:
        return self._readings.get(storage_key(pred), [])

    def _written(self, pred: Pred) -> Collection[Row]:
        """The facts that did not come from a table."""
        facts, key = facts_of(self._state, pred), storage_key(pred)
        if key in self._fileless:
            return ()
        read = [batch.rows for batch in self._state.history.batches.get(key, ()) if batch.table_rows]
        if len(read) == 1 and read[0] is facts:
            return ()
        own, filed = set(facts), set[Row]().union(*read)
        if retracted := filed - own:
            fact = Atom.of(key, min(retracted, key=row_key))
            message = f"{fact} has been retracted, but the script would still read it from its table"
            raise ExportError.of("not-exportable", message, hint="correct the table itself, and reload")
        return own - filed

    def may_have_rows(self, pred: Pred) -> bool:
        return bool(self.readings(pred) or self.written(pred))

    def in_place(self, pred: Pred, program: FlatProgram) -> Reading | None:
        """How to read the predicate straight from one table, with no view of its own."""
        if pred not in program.derived:
            return self.readings(pred)[0] if len(self.readings(pred)) == 1 and not self.written(pred) else None
        if pred.role == "/possible" and (cells := self._plain_column(pred, program)):
            return cells._replace(gaps_too=True)
        is_table = not pred.role and bool(self.readings(pred)) and pred not in self._state.program.definitions.written
        if not (is_table or pred.role in ("/rows", "/unstated")):
            return None
        sources = [self.in_place(p, program) for p in upstream(program, [pred]) if p not in program.derived]
        readings = [reading for reading in sources if reading]
        if len(readings) < len(sources) or len({reading.table for reading in readings}) != 1:
            return None
        empty = (pred.name,) if pred.role == "/unstated" and self.readings(Pred(pred.name, 2)) else ()
        return Reading(readings[0].table, readings[0].columns[:1], empty)

    def _plain_column(self, pred: Pred, program: FlatProgram) -> Reading | None:
        """The cells of a column about which nothing is known but what its one table says."""
        column, vocabulary = Pred(pred.name, pred.arity), self._state.vocabulary
        others = column.denial in program.wanted or column.denial in self._state.facts or column in vocabulary.open
        if column not in vocabulary.columns or others or not self.in_place(unstated(column), program):
            return None
        return self.in_place(column, program)


def numbered_columns(arity: int) -> tuple[str, ...]:
    return tuple(f"arg{i + 1}" for i in range(arity))
