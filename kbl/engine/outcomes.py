"""Three-valued answers: finds the doubts that a call can meet, and evaluates the variant that allows for them."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import replace
from typing import NamedTuple, TypeVar

from kbl.analysis.core import Apply, CoreRule, Positions, helper_pred, placeholders
from kbl.analysis.definitions import clash, shortcut
from kbl.analysis.unknowns.three_valued import Doubts
from kbl.engine.budget import Fault
from kbl.engine.model import Model
from kbl.engine.program import Variant
from kbl.engine.relations import Relation, RowSet, matching
from kbl.logic.builtins import Builtin
from kbl.logic.formulas import DENIED, Pred
from kbl.logic.statements import Rule
from kbl.logic.terms import ANY, Row

T = TypeVar("T")


class Outcome(NamedTuple):
    certain: Collection[Row]
    undecided: list[Row]
    """Possible but not certain. These rows may hold ANY."""


def _select(relation: Relation, bound: Positions, seeds: Collection[Row], arity: int) -> Collection[Row]:
    if not bound:
        return relation
    if len(bound) == arity:
        return [seed for seed in seeds if seed in relation]
    if len(seeds) == 1:
        return matching(relation, bound, *seeds)
    return [row for seed in seeds for row in matching(relation, bound, seed)]


class Outcomes:
    def __init__(self, model: Model) -> None:
        self.model = model
        self._views: dict[Pred, Outcomes | None] = {}
        """None stands for this object, which would otherwise outlive its use in a cycle of references."""
        self._through_closed: Outcomes | None = None

    def retrying(self, work: Callable[[], T]) -> T:
        """After a fault, do the work again with rules that take that fault as a doubt."""
        while True:
            try:
                return work()
            except Fault as fault:
                if fault.source is None or fault.source in self.model.variant.doubts.faulty:
                    raise
                self._doubt(faulty=[fault.source])

    def _doubt(self, gappy: Iterable[Pred] = (), denied: Iterable[Pred] = (), faulty: Iterable[Rule] = ()) -> None:
        model, program = self.model, self.model.program
        program.doubt(gappy, denied, faulty)
        own = model.variant.doubts
        doubts = replace(program.variant.doubts, clashing=own.clashing, through_closed=own.through_closed)
        model.adopt(program.variant if doubts == program.variant.doubts else Variant(program, doubts))

    def _beside(self, facts: Mapping[Pred, Relation], doubts: Doubts) -> Outcomes:
        side = Model(self.model.program, facts, self.model.book, self.model.limits)
        side.adopt(Variant(side.program, doubts))
        return Outcomes(side)

    def through_closed(self, pred: Pred) -> Outcomes | None:
        """If a `@closed` predicate may hide a fault or a contradiction from `pred`, a view in which it does not."""
        model, doubts = self.model, self.model.variant.doubts
        if not (doubts.faulty or doubts.clashing) or model.program.reach(pred).preds.isdisjoint(
            model.program.vocabulary.closed
        ):
            return None
        self._through_closed = self._through_closed or self._beside(model.facts, replace(doubts, through_closed=True))
        return self._through_closed

    def first_fault(self, pred: Pred, bound: Positions, seeds: Collection[Row]) -> Fault | None:
        """What stops the call if no fault is taken as a doubt."""
        side = self._beside(self.model.facts, replace(self.model.variant.doubts, faulty=frozenset()))
        try:
            side._solve(pred, bound, seeds)
        except Fault as fault:
            return fault
        return None

    def solve(self, pred: Pred, bound: Positions, seeds: Collection[Row]) -> Outcome:
        """The rows of `pred` whose values at `bound` are one of the distinct seeds. Call it on `view(pred)`."""
        return self.retrying(lambda: self._solve(pred, bound, seeds))

    def _solve(self, pred: Pred, bound: Positions, seeds: Collection[Row]) -> Outcome:
        model = self.model
        if (
            pred in model.program.definitions.with_shortcut
            and len(bound) == pred.arity
            and not model.variant.doubts.clashing
        ):
            known = model.solve(shortcut(pred), bound, seeds)
            if all(seed in known for seed in seeds):
                return Outcome(list(seeds), [])
        certain = _select(model.solve(pred, bound, seeds), bound, seeds, pred.arity)
        if len(bound) == pred.arity and len(certain) == len(seeds):
            return Outcome(certain, [])
        with model.program.lock:
            if pred not in model.variant.three_valued.uncertain:
                return Outcome(certain, [])
        return Outcome(certain, list(set(self.possible_rows(pred, bound, seeds)).difference(certain)))

    def possible_rows(self, pred: Pred, bound: Positions, seeds: Collection[Row]) -> Collection[Row]:
        """The certain rows are among them. A seed may hold ANY. Raises `Fault`."""
        soft = tuple([position for i, position in enumerate(bound) if any(seed[i] is ANY for seed in seeds)])
        with self.model.program.lock:
            three_valued = self.model.variant.three_valued
            possible = three_valued.possible(pred, tuple(sorted({*three_valued.inputs_for(pred, bound), *soft})), soft)
        rows = _select(self.model.solve(possible, bound, seeds), bound, seeds, possible.arity)
        return rows if possible.arity == pred.arity else {row[: pred.arity] for row in rows}

    def view(self, pred: Pred) -> Outcomes:
        """What answers for `pred`: this object, or one in which the contradictions that it can meet are doubts."""
        if pred not in self._views:
            self._views[pred] = self.retrying(lambda: self._find_view(pred))
        return self._views[pred] or self

    def _find_view(self, pred: Pred) -> Outcomes | None:
        model, program = self.model, self.model.program
        reach = program.reach(pred)
        denied = [
            p
            for key, rows in model.facts.items()
            if key.role == DENIED and len(rows) and (p := Pred(*key[:2])) in reach.preds
        ]
        suspects = dict.fromkeys([*denied, *reach.concluded_twice])
        if reach.columns:
            self._find_gaps(reach.columns, [p for p in reach.columns if p in denied or p.denial in reach.preds])
        clashes = {suspect: rows for suspect in suspects if (rows := self._contradictory(suspect))}
        if not clashes:
            return None
        facts = {**model.facts, **{name: rows for name, rows in clashes.values() if rows is not None}}
        clashing = frozenset((suspect, name) for suspect, (name, _) in clashes.items())
        return self._beside(facts, replace(model.variant.doubts, clashing=clashing))

    def _find_gaps(self, columns: tuple[Pred, ...], denied: list[Pred]) -> None:
        doubts = self.model.variant.doubts
        unsure = tuple([column for column in columns if column not in doubts.gappy])
        names = self.model.relation(self.model.program.gap_finder(unsure)) if unsure else ()
        gappy = [column for column in unsure if (column.name,) in names] if len(names) else []
        if gappy or not doubts.denied.issuperset(denied):
            self._doubt(gappy=gappy, denied=denied)

    def _contradictory(self, pred: Pred) -> tuple[Pred, Relation | None] | None:
        """A predicate for the contradictory rows of `pred`, with those rows if they can be listed."""
        model, program = self.model, self.model.program
        with program.lock:
            enumerable = program.modes.enumerable(clash(pred))
        if enumerable:
            rows = model.relation(clash(pred))
            return (pred.as_role("contradictory"), RowSet(rows)) if len(rows) else None
        everywhere, args = tuple(range(pred.arity)), placeholders(pred.arity)
        test = Builtin(
            "contradictory",
            "test",
            lambda *row: row in self.retrying(lambda: model.solve(clash(pred), everywhere, [row])),
        )
        name = helper_pred("contradictory", pred.arity)
        with program.lock:
            program.definitions.add([CoreRule(name, args, (Apply(args, None, test),))])
        return name, None
