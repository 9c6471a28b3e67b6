"""A cell holds one value."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator

from kbl.analysis.core import pick
from kbl.engine.relations import SMALL, Relation, matching
from kbl.logic.terms import Row


def crowded_cells(
    relation: Relation, arity: int, position: int, suspects: Iterable[Collection[Row]]
) -> Iterator[tuple[Row, Collection[Row]]]:
    """Each suspect whose cell has several values, with all the rows of that cell. `position` holds the value."""
    key = tuple(i for i in range(arity) if i != position)
    if relation.memo().get(("unique", key)):  # a table's keys are checked as it is read
        return
    if key and len(relation) > SMALL and hasattr(relation, "by_key") and relation.by_key(key).unique:
        return
    for row in (row for rows in suspects for row in rows):
        rivals: Collection[Row] = matching(relation, key, pick(row, key)) if key else relation
        if len(rivals) > 1:
            yield row, rivals
