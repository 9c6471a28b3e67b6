"""The stages that answer one kind of call, in order."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from kbl.analysis.demand import Rewritten, Use
from kbl.analysis.stages import Stage
from kbl.engine.budget import Budget, out_of_memory
from kbl.engine.codebook import Codebook
from kbl.engine.fixpoint import Fixpoint
from kbl.engine.relations import Relation
from kbl.logic.formulas import Pred

_NONE = Pred("", 0)


@dataclass
class Evaluation:
    relations: dict[Pred, Relation]
    unfinished: set[Pred] = field(default_factory=set)
    """Those of a stage that stopped at the first proof."""


class Schedule:
    def __init__(self, stages: Sequence[Stage], rewritten: Rewritten | None = None) -> None:
        self.stages = stages
        derived = {pred for stage in stages for pred in stage.preds}
        self.inputs = list(dict.fromkeys(pred for stage in stages for pred in stage.inputs if pred not in derived))
        self.seeds, self.answers = (rewritten.seeds, rewritten.root.answers) if rewritten else (_NONE, _NONE)
        uses = rewritten.uses.values() if rewritten else ()
        self.uses = [use for use in uses if use.bound]
        self.calls = [use for use in rewritten.calls if use.bound] if rewritten else []
        self.whole = frozenset(use.pred for use in uses if use == Use(use.pred))
        self.derives = frozenset(use.pred for use in uses)
        self.relied_on = frozenset(rewritten.relied_on if rewritten else ())

    def run(self, relations: dict[Pred, Relation], book: Codebook, budget: Budget) -> Evaluation:
        """`relations` has the inputs, and gains all that is derived."""
        evaluation = Evaluation(relations)
        for stage in self.stages:
            fixpoint = Fixpoint(stage, relations, book, budget)
            try:
                relations.update(fixpoint.run())
            except MemoryError as error:
                del fixpoint
                error.__traceback__ = None  # its frames hold what filled the memory
                raise out_of_memory(stage.rules[-1]) from None
            if fixpoint.stopped_early:
                evaluation.unfinished.update(stage.preds)
        return evaluation
