"""A stage's growing relations, held as rows."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from kbl.engine.budget import Budget, Fault
from kbl.engine.relations import Relation, RowSet, group_into
from kbl.engine.rows.codegen import Relations
from kbl.logic.builtins import FAULTS
from kbl.logic.formulas import Pred
from kbl.logic.terms import Row

if TYPE_CHECKING:
    from kbl.engine.staged import Planned


class GrowingRows:
    def __init__(self, total: Iterable[Row] = (), offered: Iterable[Row] = ()) -> None:
        self._total, self.offered = RowSet(total), set(offered)
        self._indexes = self._total.memo()

    def __len__(self) -> int:
        return len(self._total)

    def offer(self, rows: Relation) -> None:
        self.offered.update(rows)

    def advance(self) -> Any:
        """Move what was offered into the total, and return the part of it that is new."""
        new = self.offered - self._total
        self.offered.clear()
        self._total |= new
        for positions, groups in self._indexes.items():
            group_into(groups, new, positions)
        return new

    def total(self) -> Relation:
        return self._total

    def waiting(self) -> Relation:
        return RowSet(self.offered)


class RowWorkspace:
    def __init__(self, growing: dict[Pred, GrowingRows], inputs: Relations, budget: Budget) -> None:
        self.growing = growing
        self._inputs, self._budget = inputs, budget

    def __getitem__(self, pred: Pred) -> Relation:
        return self.growing[pred].total() if pred in self.growing else self._inputs[pred]

    def start(self, plans: Sequence[Planned]) -> None:
        for planned in plans:
            try:
                self.step(planned)(None)
            except FAULTS as fault:
                raise Fault(planned.plan.rule.source) from fault

    def step(self, planned: Planned) -> Callable[[Any], None]:
        return partial(planned.row_code(self, self._budget), self.growing[planned.plan.rule.head].offered.add)
