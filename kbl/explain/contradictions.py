"""Reports an atom that is also denied, or a cell with two values, with the proof of each side."""

from __future__ import annotations

from kbl.analysis.core import pick
from kbl.explain.explanation import Explanation
from kbl.explain.proofs import Prover
from kbl.explain.steps import Step
from kbl.logic.errors import Diagnostic, Place
from kbl.logic.formulas import Atom, Pred
from kbl.logic.terms import Row
from kbl.logic.truth import Truth
from kbl.logic.values import row_key, sorted_rows
from kbl.store.state import State


def contradiction(state: State, pred: Pred, row: Row) -> Diagnostic:
    outcomes, everywhere = state.outcomes, tuple(range(pred.arity))
    sides = [(pred, row), (pred.denial, row)]
    if not outcomes.solve(pred.denial, everywhere, [row]).certain:
        key = tuple(i for i in everywhere if i != state.vocabulary.value_positions[pred])
        values = outcomes.solve(pred, key, [pick(row, key)]).certain
        rival = next(other for other in sorted_rows(values) if other != row)
        sides = [(pred, own) for own in sorted([row, rival], key=row_key)]
    prover = Prover(outcomes.model, state.history)
    proofs = outcomes.retrying(lambda: [step for side, own in sides for step in prover.prove(side, [own])])
    message = f"{Atom.of(*sides[0])} contradicts {Atom.of(*sides[1])}:{Explanation(Truth.YES, proofs).indented()}"
    place = _place(proofs[1]) or _place(proofs[0])
    return Diagnostic("contradiction", place, message, "retract a fact or correct a rule in one of the proofs")


def _place(step: Step) -> Place | None:
    return step.citation.place if step.citation else step.rule.place if step.rule else None
