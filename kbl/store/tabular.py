"""Turns a table into facts."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import islice

from kbl.engine.relations import SMALL, Relation
from kbl.logic.errors import InputError, Place
from kbl.logic.formulas import Pred
from kbl.logic.printing import show, show_name, show_number
from kbl.logic.statements import Columns
from kbl.logic.terms import is_number
from kbl.store.draft import Draft
from kbl.store.history import Batch
from kbl.store.row_names import highest_number, names_after
from kbl.tables.numerals import plain_readings
from kbl.tables.table import Column, Table, quoted
from kbl.tables.tidying import tidy


def add_table(
    draft: Draft, name: str, table: Table, key: str | None, place: Place | None = None, names: Iterable[str] = ()
) -> None:
    """An attribute table: `name(row)` for each row, and `column(row, value)` for each cell that is not empty.

    With no `key` the rows get the `names`, or go on from the table's highest number.
    """
    if key is None:
        names, rows = names or names_after(name, highest_number(draft, name)), len(table.lines)
        keys = Column(name, list(islice(names, rows)), range(rows), kind="text")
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
    if not len(earlier):
        return
    as_numbers = plain_readings(key for key in keys.values if type(key) is str)
    for code, key in enumerate(keys.values):
        twin = show_number(key) if is_number(key) else as_numbers.get(key)
        if twin is not None and (twin,) in earlier and (key,) not in earlier:
            message = f"the key {show(key)} is not the {show(twin)} of the table's earlier rows: one of them is text"
            hint = f"declare @columns ({show_name(keys.name)}: text) before both are read"
            raise InputError(table.problem("key-type", keys.rows_with([code])[0], keys, message, hint))
