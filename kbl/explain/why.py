"""Explains the answers to a query: proofs for a yes, near misses for a no, and what is missing for an unknown."""

from __future__ import annotations

from kbl.explain.answers import Answers
from kbl.explain.doubts import Doubts
from kbl.explain.explanation import Explanation
from kbl.explain.failures import Failures
from kbl.explain.reasons import first_proofs
from kbl.logic.errors import InputError
from kbl.logic.formulas import Not
from kbl.logic.memory import collector_paused
from kbl.logic.truth import Truth


@collector_paused()
def explain(answers: Answers, limit: int = 20) -> Explanation:
    """At most `limit` answers are explained, the certain ones first."""
    if not isinstance(limit, int) or limit < 1:
        raise InputError.of("bad-limit", "at least one answer must be explained", hint="give a limit of 1 or more")
    state = answers.state
    if answers.truth is Truth.NO:
        return Explanation(Truth.NO, [Failures(state).step(answers.question, {})])
    roots = first_proofs(answers, limit)
    for root in roots:
        if root.kind == "absent" and isinstance(root.claim, Not):  # here the failure is all that there is to explain
            root.premises = [Failures(state).step(root.claim.part, {})]
    doubts = Doubts(state)
    roots += (
        doubts.step(root, answers.goal.instance(root.row))
        for root in answers.explore(answers.open_rows[: limit - len(roots)])
    )
    return Explanation(answers.truth, roots, len(answers) + len(answers.open_rows) - len(roots))
