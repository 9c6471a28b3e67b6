"""A stage's growing relations, held as columns."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence

from kbl.analysis.stages import Stage
from kbl.engine.budget import Budget, Fault
from kbl.engine.codebook import Codebook
from kbl.engine.columns.executor import PlanRun
from kbl.engine.columns.frames import Frame
from kbl.engine.columns.growing import GrowingColumns
from kbl.engine.columns.keys import CHUNK
from kbl.engine.columns.relation import ColumnSet, as_columns
from kbl.engine.relations import Relation
from kbl.engine.rows.codegen import Relations
from kbl.engine.staged import Planned
from kbl.logic.builtins import FAULTS
from kbl.logic.formulas import Pred
from kbl.logic.threads import CORES, for_each


class ColumnWorkspace:
    """`carried` has each predicate's total and offered rows, when the stage was begun elsewhere."""

    def __init__(
        self,
        stage: Stage,
        inputs: Relations,
        carried: Mapping[Pred, tuple[Relation, Relation]],
        book: Codebook,
        budget: Budget,
        threads: int | None,
    ) -> None:
        self._inputs, self._book, self._budget = inputs, book, budget
        self._threads = 1 if stage.calls_python else threads or CORES
        self.growing = {pred: GrowingColumns(pred.arity, book) for pred in stage.preds}
        for pred, (total, waiting) in carried.items():
            self.growing[pred].offer(total)
            self.growing[pred].advance()
            self.growing[pred].offer(waiting)

    def _parts(self, pred: Pred) -> Sequence[ColumnSet]:
        if pred in self.growing:
            return self.growing[pred].parts()
        return [as_columns(self._inputs[pred], pred.arity, self._book)]

    def start(self, plans: Sequence[Planned]) -> None:
        runs = [PlanRun(planned.plan, self._parts, self._book, self._budget) for planned in plans]
        self._run(runs, None, sum(planned.plan.cost for planned in plans))

    def step(self, planned: Planned) -> Callable[[ColumnSet], None]:
        runs = [PlanRun(planned.plan, self._parts, self._book, self._budget)]
        return lambda delta: self._run(runs, delta, len(delta) * 2)

    def _run(self, runs: Sequence[PlanRun], delta: ColumnSet | None, cost: float) -> None:
        threads = self._threads if cost > 4 * CHUNK else 1
        # One chunk of first bindings may lead to all the work, and the threads need something to share.
        parts = 2 * threads if threads > 1 and len(runs) == 1 and cost > 16 * CHUNK else 1

        def tasks() -> Iterator[tuple[PlanRun, Frame]]:
            for run in runs:
                try:
                    for frame in run.starts(delta):
                        yield from ((run, part) for part in frame.split(parts))
                except FAULTS as fault:
                    raise Fault(run.rule.source) from fault

        for_each(tasks(), lambda task: self._finish(*task), threads)

    def _finish(self, run: PlanRun, start: Frame) -> None:
        head = self.growing[run.rule.head]
        try:
            for columns in run.conclusions(start):
                head.offer_columns(columns)
                self._budget.afford(head.surely_offered, run.rule)
        except FAULTS as fault:
            raise Fault(run.rule.source) from fault
