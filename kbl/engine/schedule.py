"""The stages that answer one kind of call, in order."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from kbl.analysis.core import Apply, storage_key
from kbl.analysis.demand import Rewritten, Use
from kbl.analysis.stages import Stage
from kbl.engine.budget import Budget
from kbl.engine.codebook import Codebook
from kbl.engine.fixpoint import Fixpoint
from kbl.engine.planner import plan
from kbl.engine.relations import Relation
from kbl.engine.rows.codegen import Relations, compile_sequence
from kbl.logic.builtins import FAULTS
from kbl.logic.formulas import Pred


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
        self.stored = [(pred, storage_key(pred)) for pred in self.inputs]
        self.seeds, self.answers = (rewritten.seeds, rewritten.root.answers) if rewritten else (None, None)
        uses = rewritten.uses.values() if rewritten else ()
        self.whole = frozenset(use.pred for use in uses if use == Use(use.pred))
        self.derives = frozenset(use.pred for use in uses)
        self.relied_on = frozenset(rewritten.relied_on if rewritten else ())
        self._runs_on_little = 0
        self._sequence: Callable[[Relations], dict[Pred, Relation]] | None = None

    def run(self, relations: dict[Pred, Relation], book: Codebook, budget: Budget) -> Evaluation:
        """`relations` has the inputs, and gains all that is derived."""
        evaluation = Evaluation(relations)
        for stage in self.stages:
            fixpoint = Fixpoint(stage, relations, book, budget)
            relations.update(fixpoint.run())
            if fixpoint.stopped_early:
                evaluation.unfinished.update(stage.preds)
        return evaluation

    def run_on_little(self, relations: dict[Pred, Relation], book: Codebook, budget: Budget) -> dict[Pred, Relation]:
        """For a few facts and no recursion. From the third time on, all the stages run as one function."""
        if self._sequence is not None:
            try:
                return self._sequence(relations)
            except FAULTS:
                pass  # the stages, run one by one, will tell in which rule
        self.run(relations, book, budget)
        self._runs_on_little += 1
        if self._runs_on_little == 2:
            plans = [(stage.preds[0], [plan(rule, relations, ()) for rule in stage.rules]) for stage in self.stages]
            self._sequence = compile_sequence(plans)
        return {pred: relations[pred] for pred in self.whole}

    def is_shallow(self) -> bool:
        """Whether it has no recursion, no Python code and only joins around one variable, so cannot blow up."""
        for stage in self.stages:
            for rule in stage.rules:
                joined = [goal.variables for goal in rule.readings if goal.variables]
                if stage.recursive or (joined and not frozenset.intersection(*joined)) or rule.head.arity > 3:
                    return False
                if any(
                    type(goal) is Apply and (goal.builtin.external or goal.builtin.name == "range")
                    for goal in rule.body
                ):
                    return False
        return True
