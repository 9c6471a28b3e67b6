"""The large stages that outlive a change of facts, and are brought up to date when they are next needed."""

from __future__ import annotations

from collections.abc import Container, Iterator
from typing import NamedTuple

from kbl.analysis.graph import Components
from kbl.analysis.stages import Stage
from kbl.engine.budget import Budget
from kbl.engine.codebook import Codebook
from kbl.engine.fixpoint import Fixpoint
from kbl.engine.program import Program, Variant
from kbl.engine.relations import Relation
from kbl.engine.upkeep import Upkeep
from kbl.logic.formulas import Pred

HEAVY = 500
"""A stage that reads or derives this many rows is kept up to date; a lighter one is simply run again."""


def is_whole_component(stage: Stage, components: Components) -> bool:
    """Part of a recursion runs alone if the rest is at hand. It cannot be updated alone, since the rest reads it."""
    return set(stage.preds) == set(components[stage.preds[0]].preds)


class Kept(NamedTuple):
    """A stage with the inputs that it last had, and what it derived from them."""

    stage: Stage
    relations: dict[Pred, Relation]

    def updated(self, inputs: dict[Pred, Relation], book: Codebook, budget: Budget) -> dict[Pred, Relation]:
        stage, old = self
        if all(old[pred] is relation for pred, relation in inputs.items()):
            return {pred: old[pred] for pred in stage.preds}
        if "upkeep" not in stage.compiled:
            stage.compiled["upkeep"] = Upkeep(stage)
        upkeep: Upkeep = stage.compiled["upkeep"]
        return upkeep.update(old, inputs, book, budget) or Fixpoint(stage, inputs, book, budget).run()


class KeptStages(dict[Pred, Kept]):
    """By each predicate that they derive."""

    def remember(self, stage: Stage, relations: dict[Pred, Relation]) -> None:
        if stage.preds[0] in self or sum(map(len, relations.values())) >= HEAVY:
            self.update(dict.fromkeys(stage.preds, Kept(stage, relations)))

    def under(self, program: Program, variant: Variant) -> KeptStages:
        """Those whose own rules are the same in this variant."""
        rules, components = variant.scheduler.rules.rules, variant.scheduler.components
        kept, written = list(self.items()), program.definitions.rules

        def stands(stage: Stage) -> bool:
            return (
                all(map(written, stage.preds))  # the rewrites' own predicates may not exist in this variant
                and stage.rules == tuple(rule for pred in stage.preds for rule in rules(pred))
                and is_whole_component(stage, components)
            )

        with program.lock:
            same = set(filter(stands, {own.stage for _, own in kept}))
        return KeptStages((pred, own) for pred, own in kept if own.stage in same)

    def stale_below(self, pred: Pred, fresh: Container[Pred]) -> Iterator[Kept]:
        """The stages to bring up to date for this predicate, lowest first. Each must be `fresh` before the next."""
        waiting = [pred]
        while waiting:
            kept = self[waiting[-1]]
            if stale := [own for own in kept.stage.inputs if own in self and own not in fresh]:
                waiting += stale
            elif waiting.pop() not in fresh:
                yield kept
