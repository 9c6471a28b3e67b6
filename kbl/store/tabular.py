"""Turns a table into facts."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from itertools import count, filterfalse, islice
from pathlib import Path

from kbl.engine.relations import SMALL, Relation
from kbl.logic.errors import InputError, Place
from kbl.logic.formulas import Pred
from kbl.logic.printing import show, show_name
from kbl.logic.statements import Columns, FactsFile, TableFile
from kbl.logic.terms import Row
from kbl.store.draft import Draft
from kbl.store.history import Batch
from kbl.tables.dates import DAY_FIRST
from kbl.tables.numerals import MARKS
from kbl.tables.reading import read_table
from kbl.tables.table import Column, Table, quoted, spelled
from kbl.tables.tidying import tidy

_OUTRANKED_BY = {"number": {*MARKS}, "text": {*DAY_FIRST}, "date": {"text", *DAY_FIRST}, "boolean": {"text"}}
"""kbl writes these types for a table that it has read. That must not undo what a user has settled."""


def declared_types(draft: Draft, name: str, as_facts: bool = False) -> dict[str, str]:
    """What learnt rules expect, then what `@columns` has said for every table, and then for this one."""
    written = [own for own in draft.written if isinstance(own, Columns)] if draft.vocabulary.tables else []
    types: dict[str, str] = {}
    learnt: dict[str, str] = {}
    for own in (own for owner in ("", name) for own in written if own.name == owner):
        found = learnt if own.origin else types
        for column, kind in own.columns:
            if kind and found.get(column) not in _OUTRANKED_BY.get(kind, ()):
                found[column] = kind
    # Learnt rules read a column as a predicate. The facts of another predicate are none of their business.
    return {column: kind for column, kind in learnt.items() if not as_facts or column == name} | types


def load_table(draft: Draft, statement: TableFile | FactsFile, path: Path, later: Collection[Row]) -> None:
    """`later` are the keys of the table's rows that are stated after this directive."""
    place = statement.place
    if isinstance(statement, TableFile):
        table = read_table(path, named_at=place, declared=declared_types(draft, statement.name))
        add_table(draft, statement.name, table, statement.key, place, later)
    else:
        pred, picked = statement.pred, statement.columns or ()
        declared = declared_types(draft, pred.name, as_facts=True)
        table = read_table(path, bool(picked), place, declared=declared, picked=picked, width=pred.arity)
        add_rows(draft, pred, table, place)


def add_table(
    draft: Draft, name: str, table: Table, key: str | None, place: Place | None = None, later: Collection[Row] = ()
) -> None:
    """An attribute table: `name(row)` for each row, and `column(row, value)` for each cell that is not empty."""
    if key is None:
        keys = _row_names(draft, name, len(table.lines), later)
    else:
        keys = _keys(table, table.column(tidy([str(key)])[0], place))
        _require_keys_alike(draft.facts_of(Pred(name, 1)), table, keys)
        key = keys.name
    attributes = [column for column in table.columns if column is not keys]
    draft.diagnostics += table.diagnostics
    draft.add([Columns(name, tuple((column.name, column.kind) for column in attributes), key, place=place)])
    if len(table.lines) > SMALL:
        from kbl.store.coded_tables import add_coded_table

        add_coded_table(draft, name, table, keys, attributes)
        return
    _add_tuples(draft, Pred(name, 1), table, [keys])
    for column in attributes:
        _add_tuples(draft, Pred(column.name, 2), table, [keys, column])


def add_rows(draft: Draft, pred: Pred, table: Table, place: Place | None = None) -> None:
    """Each row is one fact."""
    columns = table.columns
    draft.diagnostics += table.diagnostics
    if len(table.lines) and len(columns) != pred.arity:
        message = f"{table.source.name} has {len(columns)} columns, but {pred} needs {pred.arity}"
        hint = f"write {pred.name}/{len(columns)}, or pick columns by header"
        raise InputError.of("wrong-width", message, place, hint)
    for column in columns:
        _require_filled(table, column, "fill it in or delete the row; or use @table, where an empty cell is unknown")
    if len(table.lines) > SMALL:
        from kbl.store.coded_tables import add_coded_rows

        add_coded_rows(draft, pred, table, columns)
    else:
        _add_tuples(draft, pred, table, columns)


def _add_tuples(draft: Draft, pred: Pred, table: Table, columns: Sequence[Column]) -> None:
    rows = zip(*(column.cells() for column in columns), strict=True)
    filled = {line: row for line, row in zip(table.lines, rows, strict=True) if None not in row}
    draft.add_batch(Batch(pred, list(filled.values()), table.source, list(filled), table_rows=True))


def _require_filled(table: Table, column: Column, hint: str) -> None:
    if empty := column.rows_with([-1]):
        raise InputError(table.problem("empty-cell", empty[0], column, "the cell is empty", hint))


def _keys(table: Table, column: Column) -> Column:
    _require_filled(table, column, "give every row a key")
    if len(column.values) < len(table.lines):
        repeated = next(code for code, rows in Counter(map(int, column.codes)).items() if rows > 1)
        first, second, *_ = column.rows_with([repeated])
        message = f"the key {quoted(column.values[repeated])} is also that of row {table.lines[first]}"
        hint = "make the keys distinct, or leave out `key` to have the rows numbered"
        raise InputError(table.problem("duplicate-key", second, column, message, hint))
    return column


def _require_keys_alike(earlier: Relation, table: Table, keys: Column) -> None:
    """One file's `007` makes its `120` text, while in another file of the same table `120` is a number."""
    if not len(earlier) or not len(keys.values) or (type(next(iter(earlier))[0]) is str) == (keys.kind == "text"):
        return
    spellings = {spelled(key): key for (key,) in earlier}
    for code, key in enumerate(keys.values):
        if (twin := spellings.get(spelled(key), key)) != key:
            message = f"the key {show(key)} is not the {show(twin)} of the table's earlier rows: one of them is text"
            hint = f"declare @columns ({show_name(keys.name)}: text) before both are read"
            raise InputError(table.problem("key-type", keys.rows_with([code])[0], keys, message, hint))


def _row_names(draft: Draft, name: str, rows: int, later: Collection[Row]) -> Column:
    """They go on from the highest number before them, so that a new row never takes an old one's name.

    They step over the `later` ones, so that a file's rows keep their names when rows are added to the table.
    """
    numbered = re.compile(rf"{re.escape(name)}_([0-9]{{1,18}})")

    def numbers(keys: Iterable[Row]) -> set[int]:
        return {int(found[1]) for (key,) in keys if (found := numbered.fullmatch(str(key)))}

    taken = numbers(later)
    first = max(numbers(draft.facts_of(Pred(name, 1))) - taken, default=0) + 1
    free = islice(filterfalse(taken.__contains__, count(first)), rows)
    return Column(name, [f"{name}_{number}" for number in free], range(rows), kind="text")
