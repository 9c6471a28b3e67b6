"""The proofs of a query's answers, in the query's own terms."""

from __future__ import annotations

from itertools import islice

from kbl.analysis.library import provided
from kbl.explain.answers import Answers
from kbl.explain.proofs import Prover
from kbl.explain.steps import Step, steps_below
from kbl.logic.formulas import Atom, ForAll, Formula, Not, Pred
from kbl.store.state import State


def first_proofs(answers: Answers, limit: int = 1) -> list[Step]:
    """One for each of the first `yes` answers."""
    state, view, goal = answers.state, answers.view, answers.goal
    rows = list(islice(answers.in_order(), limit))
    roots = view.retrying(lambda: Prover(view.model, state.history).prove(goal.pred, rows))
    for number, (root, row) in enumerate(zip(roots, rows, strict=True)):
        if root.kind == "query":
            root.claim = goal.instance(row)
            first, *others = root.premises or [root]
            same = first.claim == root.claim or (type(root.claim) is Not and str(first.claim) == str(root.claim))
            if not others and (same or (isinstance(root.claim, Atom) and first.kind != "test")):
                roots[number] = first
    for step in steps_below(roots):
        if step.kind == "absent":
            step.remark = _meaning_of_absence(state, step.claim)
    return roots


def is_built_in(state: State, pred: Pred) -> bool:
    return pred in state.vocabulary.tests or (pred in provided() and pred not in state.vocabulary.overridden)


def _meaning_of_absence(state: State, claim: Formula) -> str:
    if isinstance(claim, ForAll):
        return "there is no exception"
    if not (isinstance(claim, Not) and isinstance(claim.part, Atom)):
        return "holds, since what is negated does not"
    if claim.part.pred in state.program.definitions.written:
        return f"holds, since no fact or rule gives {claim.part}"
    return "holds" if is_built_in(state, claim.part.pred) else "holds, since there is no such fact"
