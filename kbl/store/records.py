"""Takes facts and tables from Python: tuples, data frames and database queries."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any
from unicodedata import is_normalized

from kbl.logic.errors import InputError
from kbl.logic.formulas import Pred
from kbl.logic.statements import TableFile
from kbl.logic.terms import Row
from kbl.logic.values import from_python
from kbl.store import tabular
from kbl.store.column_types import declared_types
from kbl.store.draft import Draft
from kbl.store.expectations import Expectations
from kbl.store.history import Root
from kbl.store.loading import load_roots
from kbl.tables.reading import table_from_frame, table_from_sql
from kbl.tables.table import Table

CITED_FRAMES = 100
"""For each predicate, so that a program which adds frames for ever does not keep them all."""


def add_facts(draft: Draft, facts: Mapping[str, Any], sql: str | None = None) -> None:
    """`facts` maps predicate names to their rows. Every case passes through here, so the usual way is short."""
    expectations = Expectations.of(draft.state.program)
    sole_preds = expectations.sole_preds
    for name, source in facts.items():
        pred = sole_preds.get(name)
        if pred and type(source) is list and sql is None and _are_rows(source, pred.arity):
            draft.add_rows(pred, source)
        else:
            name = _checked_name(name)
            _add_any(draft, name, source, sql, expectations.arities.get(name, ()))


def _add_any(draft: Draft, name: str, source: Any, sql: str | None, expected: Collection[int]) -> None:
    if sql is not None or _is_table(source):
        table = _table(draft, name, source, sql, as_facts=True)
        with _cited(draft):
            tabular.add_rows(draft, Pred(name, len(table.columns)), table)
    elif rows := _rows(name, source, expected):
        draft.add_rows(Pred(name, len(rows[0])), rows)
    else:  # that there are none today is knowledge too: `¬` of them holds
        for arity in expected:
            draft.add_rows(Pred(name, arity), [])


def add_table(draft: Draft, name: str, source: Any, key: str | None, sql: str | None) -> None:
    name = _checked_name(name)
    if isinstance(source, str | os.PathLike) and sql is None:
        load_roots(draft, [Root(TableFile(name, os.fspath(source), key), Path(), Path.cwd())])
    else:
        with _cited(draft):
            tabular.add_table(draft, name, _table(draft, name, source, sql, as_facts=False), key)


@contextmanager
def _cited(draft: Draft) -> Iterator[None]:
    """Keeps the rows that are added meanwhile, for proofs to cite."""
    start = len(draft.batches)
    yield
    frames = dict(draft.history.frames)
    for batch in draft.batches[start:]:
        frames[batch.pred] = (batch, *frames.get(batch.pred, ())[: CITED_FRAMES - 1])
    draft.history = replace(draft.history, frames=frames)


def _is_table(source: Any) -> bool:
    if isinstance(source, list):
        return bool(source) and isinstance(source[0], Mapping)
    return hasattr(source, "columns") or hasattr(source, "fetchall")


def _table(draft: Draft, name: str, source: Any, sql: str | None, as_facts: bool) -> Table:
    declared = declared_types(draft.state.written, name, as_facts) if draft.vocabulary.tables else {}
    if sql is None:
        return table_from_frame(source, name, declared, as_facts)
    return table_from_sql(source, sql, name, declared, as_facts)


def _checked_name(name: object) -> str:
    if not isinstance(name, str) or not name:
        raise InputError.of("bad-name", f"{name!r} cannot name a predicate", hint="give the name first, as text")
    if (signature := name.rpartition("/"))[0].isidentifier() and signature[2].isdigit():
        hint = f"write {signature[0]!r}: the rows tell how many arguments there are"
        raise InputError.of("bad-name", f"{name!r} is a name and a number of arguments", hint=hint)
    return str(from_python(name))


def _are_rows(rows: list[Any], width: int) -> bool:
    """Whether they need no converting, which is the usual case and much the quicker."""
    for row in rows:
        if type(row) is not tuple or len(row) != width:
            return False
        for value in row:
            if type(value) is not int and not (type(value) is str and is_normalized("NFC", value)):
                return False
    return True


def _rows(name: str, source: Any, arities: Collection[int]) -> list[Row]:
    """A value that stands alone is a row of one."""
    if isinstance(source, str | bytes | Mapping) or not isinstance(source, Iterable):
        message = f"the facts of {name} must be rows, and not {type(source).__name__}"
        raise InputError.of("bad-rows", message, hint="pass a list of tuples or a data frame")
    if type(source) is tuple and len(source) in arities and 1 not in arities and not any(map(_is_row, source)):
        message = f"the facts of {name} must be rows, and this is one row"
        raise InputError.of("bad-rows", message, hint=f"put it in a list: [{source!r}]")
    given = source.tolist() if hasattr(source, "tolist") else source
    rows = [row if type(row) is tuple else tuple(row) if _is_row(row) else (row,) for row in given]
    if not rows or _are_rows(rows, len(rows[0])):
        return rows
    for number, row in enumerate(rows):
        if len(row) != len(rows[0]):
            message = f"row {number + 1} of {name} has {len(row)} values, but row 1 has {len(rows[0])}"
            raise InputError.of("wrong-width", message, hint="give every row the same length")
        try:
            rows[number] = tuple(map(from_python, row))
        except InputError as error:
            (cause,) = error.diagnostics
            hint = "use add_table, where an empty cell is unknown" if None in row else cause.hint
            raise InputError.of(cause.code, f"row {number + 1} of {name}: {cause.message}", hint=hint) from None
    return rows


def _is_row(thing: object) -> bool:
    return hasattr(thing, "__getitem__") and hasattr(thing, "__len__") and not isinstance(thing, str | bytes | Mapping)
