"""A file with no header in which each row lists some things, as a till records baskets."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import zip_longest

from kbl.logic.errors import Diagnostic, Place, Source
from kbl.tables.table import Column, Table, require_room

_SAMPLE = 200
"""So many rows of one length make an ordinary table."""


def are_baskets(rows: Sequence[Sequence[str]]) -> bool:
    """Rows of different lengths, with no gaps and no repeats, of which the first names things that others hold too."""
    first = set(_things(rows[0])) if rows else set()
    if not first or not all(any(map(str.isalpha, thing)) for thing in first):
        return False
    lengths, recurring = set[int](), set[str]()
    for number, row in enumerate(rows):
        things = _things(row)
        if "" in things or len(own := set(things)) < len(things) or (number == _SAMPLE and len(lengths) == 1):
            return False
        lengths.add(len(things))
        if own != first:  # a header that is repeated is no sign
            recurring |= own & first
    return len(lengths) > 1 and 2 * len(recurring) > len(first)


def basket_table(source: Source, rows: Sequence[Sequence[str]], lines: Sequence[int]) -> Table:
    require_room(len(rows), max(map(len, rows)), sum(map(len, rows)), Place(source))
    cells = zip_longest(*map(_things, rows), fillvalue="")
    columns = [Column.of(f"item{number}", own, "spelled") for number, own in enumerate(cells, 1)]
    message = f"row {lines[0]} lists things like the other rows, so the columns are called item1 to item{len(columns)}"
    return Table(source, columns, lines, [Diagnostic("no-header", Place(source, lines[0]), message, severity="note")])


def _things(row: Sequence[str]) -> list[str]:
    things = [cell.strip() for cell in row]
    while things and not things[-1]:
        things.pop()
    return things
