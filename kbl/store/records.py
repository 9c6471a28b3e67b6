"""Takes facts and tables from Python: tuples, data frames and database queries."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from itertools import chain
from typing import Any

from kbl.logic.errors import InputError
from kbl.logic.formulas import Pred
from kbl.logic.terms import Row
from kbl.logic.values import from_python
from kbl.store import tabular
from kbl.store.draft import Draft
from kbl.store.history import Batch
from kbl.tables.reading import table_from_frame, table_from_sql
from kbl.tables.table import Table

_PLAIN = frozenset([int, str])
_FEW = 16


def add_facts(draft: Draft, name: str, source: Any, sql: str | None = None) -> None:
    name = _checked_name(name)
    if sql is not None or hasattr(source, "columns") or hasattr(source, "fetchall"):
        table = _table(draft, name, source, sql, as_facts=True)
        tabular.add_rows(draft, Pred(name, len(table.columns)), table)
    elif rows := _rows(name, source):
        draft.add_batch(Batch(Pred(name, len(rows[0])), rows))


def add_many(draft: Draft, facts: Mapping[str, Any]) -> None:
    for name, source in facts.items():
        add_facts(draft, name, source)


def add_table(draft: Draft, name: str, source: Any, key: str | None, sql: str | None) -> None:
    name = _checked_name(name)
    tabular.add_table(draft, name, _table(draft, name, source, sql, as_facts=False), key)


def _table(draft: Draft, name: str, source: Any, sql: str | None, as_facts: bool) -> Table:
    declared = tabular.declared_types(draft, name)
    if sql is None:
        return table_from_frame(source, name, declared, as_facts)
    return table_from_sql(source, sql, name, declared, as_facts)


def _checked_name(name: object) -> str:
    if not isinstance(name, str) or not name:
        raise InputError.of("bad-name", f"{name!r} cannot name a predicate", hint="give the name first, as text")
    return str(from_python(name))


def _rows(name: str, source: Any) -> list[Row]:
    """A value that stands alone is a row of one."""
    if type(source) is not list and (isinstance(source, str | bytes | Mapping) or not isinstance(source, Iterable)):
        message = f"the facts of {name} must be rows, and not {type(source).__name__}"
        raise InputError.of("bad-rows", message, hint="pass a list of tuples or a data frame")
    given = source.tolist() if hasattr(source, "tolist") else source
    rows = [row if type(row) is tuple else tuple(row) if _is_row(row) else (row,) for row in given]
    if len(rows) > 1 and len(set(map(len, rows))) > 1:
        number = next(number for number, row in enumerate(rows) if len(row) != len(rows[0]))
        message = f"row {number + 1} of {name} has {len(rows[number])} values, but row 1 has {len(rows[0])}"
        raise InputError.of("wrong-width", message, hint="give every row the same length")
    if len(rows) > _FEW and _are_values(rows):
        return rows
    for number, row in enumerate(rows):
        try:
            rows[number] = tuple(map(from_python, row))
        except InputError as error:
            (cause,) = error.diagnostics
            hint = "use add_table, where an empty cell is unknown" if None in row else cause.hint
            raise InputError.of(cause.code, f"row {number + 1} of {name}: {cause.message}", hint=hint) from None
    return rows


def _is_row(thing: object) -> bool:
    return isinstance(thing, Iterable) and not isinstance(thing, str | bytes | Mapping | set | frozenset)


def _are_values(rows: list[Row]) -> bool:
    kinds = set(map(type, chain.from_iterable(rows)))
    if not kinds <= _PLAIN:
        return False
    return str not in kinds or all(from_python(value) == value for value in set(chain.from_iterable(rows)))
