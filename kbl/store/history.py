"""Where each stated fact came from."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from kbl.logic.errors import Place, Source
from kbl.logic.formulas import Pred
from kbl.logic.terms import Row


class Citation(NamedTuple):
    place: Place | None
    """None for a fact that was given in Python."""
    table_row: bool = False
    label: str = ""


@dataclass(eq=False)
class Batch:
    """Rows that were added together, in their original order, or that were retracted."""

    pred: Pred
    rows: Collection[Row]
    source: Source | None = None
    lines: Sequence[int] = ()
    table_rows: bool = False
    label: str = ""
    retracted: bool = False

    @cached_property
    def _positions(self) -> dict[Row, int]:
        return dict(zip(reversed(list(self.rows)), range(len(self.rows) - 1, -1, -1), strict=True))

    def cite(self, row: Row) -> Citation | None:
        position = self.rows.position_of(row) if hasattr(self.rows, "position_of") else self._positions.get(row)
        if position is None:
            return None
        return Citation(self.source and Place(self.source, int(self.lines[position])), self.table_rows, self.label)


class History:
    """A chain of changes. Each snapshot shares all the links before its own."""

    def __init__(self, batches: Sequence[Batch] = (), earlier: History | None = None) -> None:
        self.batches, self.earlier = batches, earlier

    @cached_property
    def _index(self) -> dict[tuple[Pred, Row | None], list[tuple[int, Batch]]]:
        """Small batches by each of their rows; large ones, which can search themselves, under None."""
        index: dict[tuple[Pred, Row | None], list[tuple[int, Batch]]] = {}
        link: History | None = self
        age = 0
        while link:
            for batch in reversed(link.batches):
                age += 1
                for row in batch.rows if len(batch.rows) <= 50_000 and not hasattr(batch.rows, "book") else [None]:
                    index.setdefault((batch.pred, row), []).append((age, batch))
            link = link.earlier
        return index

    def cite(self, pred: Pred, row: Row) -> Citation:
        """The first statement of the fact since it was last retracted."""
        found = Citation(None)
        for _, batch in sorted([*self._index.get((pred, row), ()), *self._index.get((pred, None), ())], key=_age):
            if citation := batch.cite(row):
                if batch.retracted:
                    break
                found = citation
        return found


def _age(entry: tuple[int, Batch]) -> int:
    return entry[0]
