"""A set of rules, compiled. It holds no facts, so every snapshot and case with the same rules shares it."""

from __future__ import annotations

import threading
from collections.abc import Collection, Iterable, Sequence
from collections.abc import Set as AbstractSet
from dataclasses import dataclass, replace
from typing import Any

from kbl.analysis.closure import Linearised
from kbl.analysis.core import RuleSet
from kbl.analysis.definitions import Definitions
from kbl.analysis.demand import Demand, Use
from kbl.analysis.graph import Components, Downstream, upstream
from kbl.analysis.modes import Modes
from kbl.analysis.stages import demand_stages
from kbl.analysis.unknowns.three_valued import Doubts, ThreeValued
from kbl.analysis.vocabulary import Vocabulary
from kbl.engine.little import Fused, may_blow_up
from kbl.engine.planner import demand_order
from kbl.engine.relations import RowSet
from kbl.engine.schedule import Schedule
from kbl.logic.formulas import Pred, atoms
from kbl.logic.statements import Rule

_FAULTS_ONE_BY_ONE = 8


class Scheduler:
    """Makes and keeps the schedules for one set of core rules."""

    def __init__(self, rules: RuleSet, lock: Any, focus: Collection[Pred] = ()) -> None:
        self.rules, self.lock, self._focus = rules, lock, focus
        self.modes, self.components = Modes(rules), Components(rules)
        self._order = demand_order(rules, self.modes)
        self._schedules: dict[tuple[Use, bool, bool], list[Schedule]] = {}
        self._unruly = Downstream(
            rules, lambda p: not self.modes.enumerable(p) or any(map(may_blow_up, rules.rules(p)))
        )
        self._fused: dict[Pred, Fused | None] = {}

    def schedule(
        self, use: Use, complete: AbstractSet[Pred], first_proof: bool = False, one_level: bool = False
    ) -> Schedule:
        """`complete` predicates are at hand and need not be derived."""
        kept = self._schedules.setdefault((use, first_proof, one_level), [])
        for schedule in kept:
            if schedule.relied_on <= complete and complete.isdisjoint(schedule.derives):
                return schedule
        with self.lock:
            self.modes.require(use.pred, use.bound)
            rewritten = Demand(self.rules, self.modes, self.components, self._order, complete, self._focus).rewrite(
                use, one_level
            )
            schedule = Schedule(demand_stages(rewritten, self.components, first_proof), rewritten)
        kept[:] = [schedule, *kept[:3]]
        return schedule

    def fused(self, pred: Pred) -> Fused | None:
        """For the whole predicate, if on a few facts that is surely cheaper than demand."""
        if pred not in self._fused:
            with self.lock:
                shallow = pred not in self._unruly and not self.components[pred].costly
                self._fused[pred] = Fused(lambda: self.schedule(Use(pred), frozenset())) if shallow else None
        return self._fused[pred]


class Variant:
    """The rules as they are rewritten for one set of doubts."""

    def __init__(self, program: Program, doubts: Doubts) -> None:
        self.doubts = doubts
        self.three_valued = ThreeValued(program.definitions, program.modes, doubts)
        self.linearised = Linearised(self.three_valued)
        self.scheduler = Scheduler(self.linearised, program.lock)


@dataclass(frozen=True)
class Reach:
    """What the answers of a predicate can depend on."""

    preds: frozenset[Pred]
    columns: tuple[Pred, ...]
    concluded_twice: tuple[Pred, ...]
    """Those that rules alone can make contradictory."""
    negated: tuple[tuple[Any, Rule], ...]
    """Atoms under `¬` that no rule or declaration defines, each with its rule."""


class Program:
    def __init__(self, rules: Sequence[Rule], vocabulary: Vocabulary, earlier: Program | None = None) -> None:
        self.rules, self.vocabulary = rules, vocabulary
        self.definitions: Definitions = Definitions(rules, vocabulary, earlier.definitions if earlier else None)
        self.modes = Modes(self.definitions)
        self.remembered = {pred: RowSet(rows) for pred, rows in self.definitions.remembered.items()}  # type: ignore[arg-type]
        self.lock = threading.RLock()
        """Held while any of the lazily filled analyses is extended."""
        gappy = earlier.variant.doubts.gappy.intersection(vocabulary.columns) if earlier else frozenset()
        self.variant: Variant = Variant(self, Doubts(gappy))
        self.memo: dict[Any, Any] = {}
        """For what others work out from these rules alone."""
        self._reach: dict[Pred, Reach] = {}

    def doubt(self, gappy: Iterable[Pred] = (), denied: Iterable[Pred] = (), faulty: Iterable[Rule] = ()) -> None:
        """Doubts only grow, so that facts which come and go do not keep recompiling the rules."""
        with self.lock:
            old = self.variant.doubts
            new = replace(
                old, gappy=old.gappy.union(gappy), denied=old.denied.union(denied), faulty=old.faulty.union(faulty)
            )
            if len(new.faulty) > _FAULTS_ONE_BY_ONE:
                new = replace(new, faulty=new.faulty.union(self.rules))
            if new != old:
                self.variant = Variant(self, new)

    def gap_finder(self, columns: tuple[Pred, ...]) -> Pred:
        with self.lock:
            if ("gaps", columns) not in self.memo:
                self.memo["gaps", columns] = self.definitions.gap_finder(columns)
            return self.memo["gaps", columns]  # type: ignore[no-any-return]

    def reach(self, pred: Pred) -> Reach:
        if pred not in self._reach:
            with self.lock:
                self._reach[pred] = self._find_reach(pred)
        return self._reach[pred]

    def _find_reach(self, pred: Pred) -> Reach:
        definitions, vocabulary = self.definitions, self.vocabulary
        preds = upstream(definitions, [pred])
        # Whether an open atom or a cell is settled also depends on the rules that deny it.
        while denials := [
            p.denial for p in preds if not p.role and p.denial in definitions.written and p.denial not in preds
        ]:
            preds |= upstream(definitions, denials, preds)
        stored = {own for own, called in preds.items() if not called and not own.role}
        above = [own for own, called in preds.items() if not stored.isdisjoint(called)]
        sources = {id(rule.source): rule.source for own in above for rule in definitions.rules(own) if rule.source}
        guarded = [(atom, rule) for rule in sources.values() for atom, under in atoms(rule.body) if under]
        written = definitions.written
        return Reach(
            frozenset(preds),
            tuple(own for own in preds if own in vocabulary.columns),
            tuple(
                p
                for p in preds
                if not p.role and (p.denial in written or (p in written and p in vocabulary.value_positions))
            ),
            tuple((a, rule) for a, rule in guarded if a.pred in stored and a.pred not in vocabulary.declared),
        )
