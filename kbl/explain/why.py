"""Explains the answers to a query."""

from __future__ import annotations

from kbl.explain.answers import Answers
from kbl.explain.explanation import Explanation
from kbl.explain.proofs import Prover
from kbl.logic.values import sorted_rows


def explain(answers: Answers, limit: int) -> Explanation:
    """The proofs of the first `limit` answers."""
    view, goal, rows = answers.view, answers.goal, sorted_rows(answers.certain)[:limit]
    roots = view.retrying(lambda: Prover(view.model, answers.state.history).prove(goal.pred, rows))
    for number, (root, row) in enumerate(zip(roots, rows, strict=True)):
        if root.kind == "query":
            root.claim = goal.instance(row)
            roots[number] = root.premises[0] if [step.claim for step in root.premises] == [root.claim] else root
    return Explanation(answers.truth, roots)
