"""The relations that a program and one set of facts give, computed when they are asked for."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from collections.abc import Set as AbstractSet

from kbl.analysis.core import Positions, is_instance, is_query, storage_key
from kbl.analysis.demand import Use
from kbl.engine.budget import Budget
from kbl.engine.codebook import Codebook
from kbl.engine.keeping import KeptStages, is_whole_component
from kbl.engine.little import Fused
from kbl.engine.program import Program, Scheduler, Variant
from kbl.engine.relations import EMPTY, SMALL, Relation, RowSet
from kbl.engine.schedule import Evaluation, Schedule
from kbl.engine.tabling import Table, Tables
from kbl.logic.formulas import Pred
from kbl.logic.limits import Limits
from kbl.logic.memory import collector_paused
from kbl.logic.terms import Row

_DEEP = 6
"""A query over more layers of rules than this is answered from the tables where it can be."""


class Model:
    """Two-valued, over the rules of one variant. Raises `Fault`; `Outcomes` is the face that deals with those."""

    def __init__(
        self,
        program: Program,
        facts: Mapping[Pred, Relation],
        book: Codebook,
        limits: Limits,
        earlier: Model | None = None,
    ) -> None:
        self.program, self.facts, self.book, self.limits = program, facts, book, limits
        self.variant: Variant = earlier.variant if earlier else program.variant
        self._kept: KeptStages = KeptStages(earlier._kept if earlier else ())
        self._fresh: dict[Pred, Relation] = {}
        self._tables = Tables()
        self._fused_results: list[tuple[Fused, tuple[Collection[Row], ...]]] = []
        self._little: bool | None = None
        self.adopt(program.variant)

    def adopt(self, variant: Variant) -> None:
        """Take other rules. A kept stage stays only if its own rules are the same."""
        if variant is not self.variant:
            self._kept, self.variant = self._kept.under(self.program, variant), variant

    def at_hand(self, pred: Pred) -> Relation | None:
        """The whole relation, if having it takes no work."""
        relation = self._fresh.get(pred)
        if relation is None and not self._is_derived(pred):
            relation = self._fresh[pred] = self.stored(storage_key(pred))
        return relation

    def stored(self, pred: Pred) -> Relation:
        return self.facts[pred] if pred in self.facts else self.program.remembered.get(pred, EMPTY)

    def _is_derived(self, pred: Pred) -> bool:
        with self.program.lock:
            return bool(self.variant.scheduler.rules.rules(pred))

    def relation(self, pred: Pred) -> Relation:
        return self.solve(pred, (), ())

    def solve(self, pred: Pred, bound: Positions, seeds: Collection[Row]) -> Relation:
        """Has every row of `pred` whose values at `bound` are one of the seeds, and perhaps other true rows."""
        relation = self.at_hand(pred)
        if relation is not None:
            return relation
        if pred in self._kept:
            self._refresh(pred)
            return self._fresh[pred]
        if not is_instance(pred) and (relation := self._on_little(pred)) is not None:
            return relation
        use = Use(pred, bound, len(seeds) == 1)
        if bound and (relation := self._tables.answers(use, seeds)) is not None:
            return relation
        if self._tables and self._is_asked_in_passing(pred):
            return self._from_tables(use, seeds)
        evaluation, schedule = self.evaluate(use, seeds)
        return evaluation.relations[schedule.answers]

    def _on_little(self, pred: Pred) -> Relation | None:
        for fused, results in self._fused_results:
            if pred in fused.positions:
                relation = self._fresh[pred] = RowSet(results[fused.positions[pred]])
                return relation
        if self._little is None:
            self._little = sum(map(len, self.facts.values())) <= SMALL
        found = self.variant.scheduler.fused(pred) if self._little else None
        if found is None:
            return None
        rows = found.run({**self.facts, **self.program.remembered} if self.program.remembered else self.facts)
        if rows is None:
            return self.evaluate(Use(pred), ())[0].relations[pred]
        self._fused_results.append((found, rows))
        return self._on_little(pred)

    def _is_asked_in_passing(self, pred: Pred) -> bool:
        """Explanations ask about one rule after another, all resting on what the first query derived."""
        with self.program.lock:
            deep = self.variant.scheduler.components[pred].level > _DEEP
        return is_instance(pred) or (deep and is_query(pred))

    def _from_tables(self, use: Use, seeds: Collection[Row]) -> Relation:
        """Run only the predicate's own rules. If they ask for something that is not tabled, derive it and run again."""
        schedule = self.variant.scheduler.schedule(use, self._complete({}), one_level=True)
        known = {call: self._tables.of(call) for call in schedule.calls}
        while True:
            given = {call.answers: table.answers for call, table in known.items()}
            relations = self._run(schedule, {**given, schedule.seeds: RowSet(seeds)}, self.limits).relations
            for call, table in known.items():
                if any(row not in table.wanted for row in relations[call.wanted]):
                    wanted = RowSet([*table.wanted, *relations[call.wanted]])
                    known[call] = Table(wanted, self.solve(call.pred, call.bound, wanted))
                    break
            else:
                return relations[schedule.answers]

    def evaluate(self, use: Use, seeds: Collection[Row]) -> tuple[Evaluation, Schedule]:
        """Run one call, and keep what it derives."""
        first_proof = use.single and len(use.bound) == use.pred.arity
        schedule = self.variant.scheduler.schedule(use, self._complete({}), first_proof)
        evaluation = self._run(schedule, {schedule.seeds: RowSet(seeds)}, self.limits)
        self._keep(schedule, evaluation)
        return evaluation, schedule

    def evaluate_beside(
        self, scheduler: Scheduler, pred: Pred, given: Mapping[Pred, Relation], limits: Limits
    ) -> dict[Pred, Relation]:
        """Derive a predicate of a rule set that extends this model's, and that reads the `given` relations."""
        return self._run(scheduler.schedule(Use(pred), self._complete(given)), given, limits).relations

    def _complete(self, given: Mapping[Pred, Relation]) -> AbstractSet[Pred]:
        return self._fresh.keys() | self._kept.keys() | given.keys() if self._kept or given else self._fresh.keys()

    def _run(self, schedule: Schedule, given: Mapping[Pred, Relation], limits: Limits) -> Evaluation:
        relations = dict(given)
        for pred in schedule.inputs:
            if pred not in relations:
                relations[pred] = self.relation(pred)
        with collector_paused():
            return schedule.run(relations, self.book, Budget(limits))

    def _keep(self, schedule: Schedule, evaluation: Evaluation) -> None:
        relations, whole = evaluation.relations, schedule.whole - evaluation.unfinished
        for use in () if evaluation.unfinished else schedule.uses:
            self._tables.add(use, Table(relations[use.wanted], relations[use.answers]))
        if not whole:
            return
        self._fresh.update((pred, relations[pred]) for pred in whole)
        plain = whole.union(schedule.inputs)
        stages = [s for s in schedule.stages if whole.issuperset(s.preds) and plain.issuperset(s.inputs) and not s.goal]
        with self.program.lock:
            stages = [stage for stage in stages if is_whole_component(stage, self.variant.scheduler.components)]
        for stage in stages:
            self._kept.remember(stage, {pred: relations[pred] for pred in (*stage.inputs, *stage.preds)})

    def _refresh(self, pred: Pred) -> None:
        for kept in self._kept.stale_below(pred, self._fresh):
            inputs = {own: self.relation(own) for own in kept.stage.inputs}
            results = kept.updated(inputs, self.book, Budget(self.limits))
            self._kept.remember(kept.stage, inputs | results)
            self._fresh.update(results)
