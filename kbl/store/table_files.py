"""Reads the table that a directive names, and reads it again as it did at first.

What was told before the first reading shapes a table's types and row names. A reload tells it only afterwards, so each
reading leaves a note of what the files alone would not bring about.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from kbl.logic.formulas import Pred
from kbl.logic.statements import FactsFile, Statement, TableFile
from kbl.logic.terms import Row
from kbl.store.column_types import declared_types, types_on_reload
from kbl.store.draft import Draft
from kbl.store.history import Batch, NamingFile, Reading
from kbl.store.row_names import highest_number, names_after, numbers_in, numbers_stated
from kbl.store.tabular import add_rows, add_table
from kbl.tables.reading import read_table


class Earlier(NamedTuple):
    """What a reload knows of the knowledge base that it replaces."""

    readings: Mapping[NamingFile, Reading] = {}
    told_rows: Callable[[Pred], Iterable[Row]] = lambda _: ()


class Filed(NamedTuple):
    """What files have said so far."""

    statements: Sequence[Statement]
    batches: Sequence[Batch]
    later: Sequence[Batch]
    """Those of the batches that stand after the directive."""


def load_table(draft: Draft, directive: TableFile | FactsFile, path: Path, filed: Filed, earlier: Earlier) -> Reading:
    """`directive` has its real path, and `path` is as the user wrote it."""
    place, then = directive.place, earlier.readings.get(directive)
    name, as_facts = (directive.name, False) if isinstance(directive, TableFile) else (directive.pred.name, True)
    by_files = declared_types(filed.statements, name, as_facts)
    if then:
        types = types_on_reload(by_files, then.filed_types, then.types)
    else:
        types = declared_types(draft.written, name, as_facts)
    if isinstance(directive, FactsFile):
        picked = directive.columns or ()
        table = read_table(path, bool(picked), place, declared=types, picked=picked, width=directive.pred.arity)
        add_rows(draft, directive.pred, table, place)
        return Reading(by_files, types)
    table = read_table(path, named_at=place, declared=types)
    if directive.key is not None:
        add_table(draft, name, table, directive.key, place)
        return Reading(by_files, types)
    # The rows step over those that were added after them, so that both keep their names.
    taken = numbers_stated(name, filed.later) | numbers_in(name, earlier.told_rows(Pred(name, 1)))
    highest = max(numbers_stated(name, filed.batches) - taken, default=0)
    gap = then.gap if then else highest_number(draft, name, taken) - highest
    add_table(draft, name, table, None, place, names_after(name, highest + gap, taken))
    return Reading(by_files, types, gap)
