"""Which types a table is read with."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from kbl.logic.statements import Columns, Statement
from kbl.tables.dates import DAY_FIRST
from kbl.tables.numerals import MARKS

_OUTRANKED_BY = {"number": {*MARKS}, "text": {*DAY_FIRST}, "date": {"text", *DAY_FIRST}, "boolean": {"text"}}
"""kbl writes these types for a table that it has read. That must not undo what a user has settled."""


def declared_types(statements: Iterable[Statement], name: str, as_facts: bool) -> dict[str, str]:
    """What learnt rules expect, then what `@columns` has said for every table, and then for this one."""
    written = {own: None for own in statements if type(own) is Columns}
    types: dict[str, str] = {}
    learnt: dict[str, str] = {}
    for own in (own for owner in ("", name) for own in written if own.name == owner):
        found = learnt if own.origin else types
        for column, kind in own.columns:
            if kind and found.get(column) not in _OUTRANKED_BY.get(kind, ()):
                found[column] = kind
    # Learnt rules read a column as a predicate. The facts of another predicate are none of their business.
    return {column: kind for column, kind in learnt.items() if not as_facts or column == name} | types


def types_on_reload(filed: Mapping[str, str], filed_then: Mapping[str, str], used: Mapping[str, str]) -> dict[str, str]:
    """A column keeps the type that it was read with, unless the files now say something else about it."""
    sources = {column: used if filed.get(column) == filed_then.get(column) else filed for column in (*used, *filed)}
    return {column: source[column] for column, source in sources.items() if column in source}
