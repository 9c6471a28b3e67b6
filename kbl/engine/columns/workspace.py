"""A stage's growing relations, held as columns."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence

from kbl.analysis.stages import Stage
from kbl.engine.budget import Budget
from kbl.engine.codebook import Codebook
from kbl.engine.columns.executor import PlanRun
from kbl.engine.columns.growing import GrowingColumns
from kbl.engine.columns.relation import ColumnSet, as_columns
from kbl.engine.relations import Relation
from kbl.engine.rows.codegen import Relations
from kbl.engine.staged import Planned
from kbl.logic.formulas import Pred


class ColumnWorkspace:
    """`carried` has each predicate's total and offered rows, when the stage was begun in rows."""

    def __init__(
        self,
        stage: Stage,
        inputs: Relations,
        carried: Mapping[Pred, tuple[Relation, Relation]],
        book: Codebook,
        budget: Budget,
    ) -> None:
        self._inputs, self._book, self._budget = inputs, book, budget
        self.growing = {pred: GrowingColumns(pred.arity, book) for pred in stage.preds}
        for pred, (total, waiting) in carried.items():
            self.growing[pred].offer(total)
            self.growing[pred].advance()
            self.growing[pred].offer(waiting)

    def _parts(self, pred: Pred) -> Sequence[ColumnSet]:
        if pred in self.growing:
            return self.growing[pred].parts()
        return [as_columns(self._inputs[pred], pred.arity, self._book)]

    def step(self, planned: Planned) -> Callable[[ColumnSet | None], None]:
        rule = planned.plan.rule
        run, head = PlanRun(planned.plan, self._parts, self._book), self.growing[rule.head]

        def step(delta: ColumnSet | None) -> None:
            for columns in run.conclusions(delta):
                head.offer_columns(columns)
                self._budget.afford(head.compacted, rule)

        return step
