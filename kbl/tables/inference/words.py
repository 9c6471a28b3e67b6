"""A column of text or of booleans."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from kbl.tables.inference.objects import from_objects
from kbl.tables.inference.work import NEVER_A_WORD, NO_VALUE, Work
from kbl.tables.table import Column
from kbl.tables.tidying import tidied

_BOOLEANS = {spell(word): word for word in ("true", "false") for spell in (str.lower, str.upper, str.title)}


def as_text(work: Work, verbatim: bool) -> Column:
    if not work.as_facts:
        if not verbatim:
            work.empty(list(filter(NEVER_A_WORD.__contains__, work.column.values)))
        cells = work.column.values
        if all(cell in _BOOLEANS for cell in cells) and (odd := [cell for cell in cells if not cell.islower()]):
            work.report("booleans", odd, f"is read as {_BOOLEANS[odd[0]]}", "", "note")
            return work.column.replacing([_BOOLEANS[cell] for cell in cells], "text")
    return replace(work.column, kind="text")


def as_words(work: Work) -> Sequence[str]:
    """The cells of a column that is declared to hold dates or booleans, whatever form they came in."""
    if work.column.form in ("values", "objects"):
        work.declared = "text"
        work.column = from_objects(work)
    work.column = tidied(work.column)
    work.empty([cell for cell in work.column.values if cell in NO_VALUE])
    return work.column.values


def declared_booleans(work: Work) -> Column:
    cells, meanings = as_words(work), _BOOLEANS | {"1": "true", "0": "false"}
    if others := [cell for cell in cells if cell not in meanings]:
        hint = f"correct or empty the cell; or {work.declare('text')}"
        work.report("stray-cell", others, "is neither true nor false, as @columns declares", hint)
    return work.column.replacing(list(map(meanings.get, cells)), "boolean")
