"""Semi-naive evaluation of one stage: the only inference loop, whichever executor does the work."""

from __future__ import annotations

import sys
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Protocol

from kbl.analysis.core import CoreRule
from kbl.analysis.stages import Stage
from kbl.engine.budget import Budget, Fault, Invention
from kbl.engine.codebook import Codebook
from kbl.engine.relations import Relation, RowSet
from kbl.engine.rows.codegen import Relations
from kbl.engine.rows.workspace import GrowingRows, RowWorkspace
from kbl.engine.staged import Planned, plans_for
from kbl.logic.builtins import FAULTS
from kbl.logic.formulas import Pred

BULK = 1500.0
"""The rows of work in one round from which NumPy repays its cost per call."""
_IMPORT_COST = 20
"""How many times more it takes to repay importing NumPy as well."""


class Growing(Protocol):
    """A relation under construction. An offered row is new for exactly one round, and then only in the total."""

    offered: Any

    def __len__(self) -> int: ...

    def offer(self, rows: Relation) -> None: ...

    def advance(self) -> Any: ...

    def total(self) -> Relation: ...

    def waiting(self) -> Relation: ...


class Workspace(Protocol):
    @property
    def growing(self) -> dict[Pred, Any]: ...

    def start(self, plans: Sequence[Planned]) -> None:
        """Run the plans that do not start from new rows, and offer their conclusions."""

    def step(self, planned: Planned) -> Callable[[Any], None]:
        """A function that runs the plan on some new rows, and offers its conclusions."""


def _bulk() -> float:
    return BULK if "numpy" in sys.modules else BULK * _IMPORT_COST


class Fixpoint:
    def __init__(
        self, stage: Stage, inputs: Relations, book: Codebook, budget: Budget, threads: int | None = None
    ) -> None:
        self._stage, self._inputs, self._book, self._budget = stage, inputs, book, budget
        self._plans = plans_for(stage, inputs)
        self._threads = threads
        overhead = max(_bulk(), len(self._plans.initial) * BULK / 10)  # NumPy is called for each rule
        self._in_columns = threads is not None or self._plans.cost >= overhead
        self._workspace: Workspace = self._new_workspace({})
        self._steps: dict[Pred, list[tuple[CoreRule, Callable[[Any], None], Growing]]] = defaultdict(list)
        self._dormant = dict(self._plans.triggers)
        self._pending: dict[Pred, CoreRule] = {}
        self._rounds = self._derived = 0
        self._invention: Invention | None = None
        self.stopped_early = False
        # The demand that waits behind each gate, by the gate's `done` and, the same lists, by its `wanted`.
        self._behind: dict[Pred, list[Relation]] = {}
        self._arriving: dict[Pred, list[Relation]] = {}
        for _, done, wanted in stage.gates:
            if wanted is not None and wanted in stage.preds:
                self._behind[done] = self._arriving[wanted] = []
            else:
                self._behind[done] = [RowSet([()]) if wanted is None else inputs[wanted]]

    def run(self) -> dict[Pred, Relation]:
        self._workspace.start(self._plans.initial)
        self._pending = {planned.plan.rule.head: planned.plan.rule for planned in self._plans.initial}
        if not self._stage.recursive:
            for pred, rule in self._pending.items():
                self._budget.spend(len(self._workspace.growing[pred].advance()), rule)
        elif self._is_worth_splitting() and self._stage.carried:
            return {self._stage.preds[0]: self._in_parts()}
        else:
            self._iterate()
            while not self.stopped_early and self._open_gate():
                self._iterate()
        return {pred: growing.total() for pred, growing in self._workspace.growing.items()}

    def _is_worth_splitting(self) -> bool:
        return self._plans.cost >= BULK and bool(self._workspace.growing[self._stage.preds[0]].offered)

    def _in_parts(self) -> Relation:
        from kbl.engine.columns.relation import as_columns
        from kbl.engine.columns.slices import in_parts

        (pred,) = self._stage.preds
        first = as_columns(self._workspace.growing[pred].waiting(), pred.arity, self._book)
        return in_parts(self._stage, first, self._inputs, self._finish)

    def _finish(self, stage: Stage, first: Relation, growing: Growing | None = None) -> tuple[Relation, int]:
        part, (pred,) = Fixpoint(stage, self._inputs, self._book, self._budget, threads=1), stage.preds
        if growing is not None:
            part._workspace.growing[pred] = growing
        part._workspace.growing[pred].offer(first)
        part._pending = {pred: stage.rules[-1]}
        part._iterate()
        return part._workspace.growing[pred].total(), part._rounds

    def _iterate(self) -> None:
        pending, goal, bulk = self._pending, self._stage.goal, _bulk()
        thin_rounds = unspent = 0
        allowance = min(1000, self._budget.limits.steps // 10)  # accounts are kept in batches
        while pending:
            pred = next(iter(pending))
            growing = self._workspace.growing[pred]
            if not self._in_columns and len(growing.offered) >= bulk:
                self._switch()
                continue
            held = len(growing) if self._in_columns else None  # there, one new row may stand for many facts
            rule, new = pending.pop(pred), growing.advance()
            size = len(new)
            if not size:
                continue
            if pred == goal:
                self.stopped_early = True
                return
            if pred in self._arriving:
                self._arriving[pred].append(new)
            self._rounds += 1
            unspent += size if held is None else len(growing) - held
            if unspent > allowance:
                self._spend(unspent, rule, new)
                unspent = 0
            if self._dormant[pred]:
                self._wake(pred)
            for rule, step, head in self._steps[pred]:
                try:
                    step(new)
                except FAULTS as fault:
                    raise Fault(rule.source) from fault
                if head.offered:
                    pending[rule.head] = rule
            # Go back to rows once thin rounds have cost more than the conversion will.
            if self._in_columns and size < BULK / 20:
                thin_rounds += 1
                if thin_rounds * BULK / 10 > self._derived + unspent + BULK:
                    thin_rounds = 0
                    self._switch()
        if unspent:
            self._budget.spend(unspent, rule)

    def _spend(self, facts: int, rule: CoreRule, latest: Any) -> None:
        self._derived += facts
        self._budget.spend(facts, rule)
        if self._stage.inventor:
            self._invention = self._invention or Invention(self._stage, self._stage.inventor, self._budget.limits)
            example = next(iter(latest.sample(1) if hasattr(latest, "sample") else latest))
            self._invention.add(facts, example, self._rounds)

    def _wake(self, pred: Pred) -> None:
        """Plan and compile a rule only once all the relations that it reads have rows. Many never do."""
        workspace, dormant = self._workspace, []
        for trigger in self._dormant[pred]:
            if all(len(workspace.growing[other]) for other in trigger.reads):
                head = workspace.growing[trigger.rule.head]
                self._steps[pred].append((trigger.rule, workspace.step(trigger.planned(self._inputs)), head))
            else:
                dormant.append(trigger)
        self._dormant[pred] = dormant

    def _open_gate(self) -> bool:
        gate = next((gate for gate in self._stage.gates if self._behind[gate.done]), None)
        if gate is None:
            return False
        for rows in self._behind[gate.done]:
            self._workspace.growing[gate.done].offer(rows)
        self._behind[gate.done].clear()
        self._pending[gate.done] = self._stage.rules[0]
        return True

    def _new_workspace(self, carried: Mapping[Pred, tuple[Relation, Relation]]) -> Workspace:
        if self._in_columns:
            from kbl.engine.columns.workspace import ColumnWorkspace

            return ColumnWorkspace(self._stage, self._inputs, carried, self._book, self._budget, self._threads)
        growing = {pred: GrowingRows(*carried.get(pred, ())) for pred in self._stage.preds}
        return RowWorkspace(growing, self._inputs, self._budget)

    def _switch(self) -> None:
        carried = {pred: (growing.total(), growing.waiting()) for pred, growing in self._workspace.growing.items()}
        self._in_columns = not self._in_columns
        self._workspace = self._new_workspace(carried)
        self._steps.clear()
        self._dormant = dict(self._plans.triggers)
