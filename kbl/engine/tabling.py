"""What has been derived on demand, kept for later calls on the same facts."""

from __future__ import annotations

from collections.abc import Collection
from typing import NamedTuple

from kbl.analysis.core import Positions
from kbl.analysis.demand import Use
from kbl.engine.relations import EMPTY, Relation, RowSet
from kbl.logic.formulas import Pred
from kbl.logic.terms import Row

_MERGED_UP_TO = 32


class Table(NamedTuple):
    wanted: Relation
    answers: Relation
    """Complete for the arguments in `wanted`."""


class Tables(dict[tuple[Pred, Positions], Table]):
    """The latest table of each kind of call, together with the one before it if both are small."""

    def of(self, use: Use) -> Table:
        return self.get((use.pred, use.bound)) or Table(EMPTY, EMPTY)

    def add(self, use: Use, table: Table) -> None:
        if len(table.wanted):
            old = self.get((use.pred, use.bound))
            if old and len(old.wanted) + len(old.answers) + len(table.wanted) + len(table.answers) <= _MERGED_UP_TO:
                table = Table(RowSet([*old.wanted, *table.wanted]), RowSet([*old.answers, *table.answers]))
            self[use.pred, use.bound] = table

    def answers(self, use: Use, seeds: Collection[Row]) -> Relation | None:
        wanted, answers = self.of(use)
        return answers if all(seed in wanted for seed in seeds) else None
