"""Finds every broken constraint and contradiction."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from kbl.analysis.core import describe
from kbl.analysis.definitions import clash
from kbl.explain.answers import Answers
from kbl.explain.contradictions import contradiction
from kbl.explain.explanation import Explanation
from kbl.explain.reasons import first_proofs
from kbl.logic.errors import Diagnostic, KblError, Place
from kbl.logic.formulas import DENIED, Exists, Or, Pred, conjuncts, exposed_variables
from kbl.logic.statements import Rule
from kbl.logic.truth import Truth
from kbl.logic.values import sorted_rows
from kbl.store.state import State

SHOWN = 10
"""Proofs for each constraint or predicate; the rest are counted."""


def check(state: State) -> list[Diagnostic]:
    written, cells = state.program.definitions.written, state.vocabulary.value_positions
    denied = {Pred(pred.name, pred.arity) for pred in (*state.facts, *written) if pred.role == DENIED}
    searches: list[tuple[Iterator[Diagnostic], Place | None]] = [
        *((_contradictions(state, pred), None) for pred in sorted(denied | (cells.keys() & written.keys()))),
        *((_violations(state, rule), rule.place) for rule in state.rules if not rule.heads),
    ]
    found: list[Diagnostic] = []
    for search, place in searches:
        try:
            found += search
        except KblError as error:
            found += (replace(problem, place=problem.place or place) for problem in error.diagnostics)
    return list(dict.fromkeys(found))


def _violations(state: State, constraint: Rule) -> Iterator[Diagnostic]:
    # A variable that stands only within a ∨ may have no value in some branch, so it cannot be part of an answer.
    body = constraint.body
    firm = exposed_variables(*(part for part in conjuncts(body) if not isinstance(part, Or)))
    loose = tuple(var for var in exposed_variables(body) if var not in firm)
    answers = Answers.to(state, Exists(loose, body) if loose else body)
    name, hint = describe(constraint).replace("the rule", "the constraint", 1), "correct a fact or rule in the proof"
    for proof in first_proofs(answers, SHOWN):
        message = f"{name} is broken:{Explanation(Truth.YES, [proof]).indented()}"
        yield Diagnostic("constraint", constraint.place, message, hint)
    if len(answers) > SHOWN:
        message = f"{name} is broken in {len(answers) - SHOWN:,} more ways"
        yield Diagnostic("constraint", constraint.place, message, f"list them with the query {constraint.body}?")


def _contradictions(state: State, pred: Pred) -> Iterator[Diagnostic]:
    outcomes, program = state.outcomes, state.program
    with program.lock:
        if not program.modes.enumerable(clash(pred)):
            return  # both sides need their arguments given, so only a query can meet the contradiction
    outcomes.view(pred)
    rows = sorted_rows(outcomes.retrying(lambda: outcomes.model.relation(clash(pred))))
    yield from (contradiction(state, pred, row) for row in rows[:SHOWN])
    if len(rows) > SHOWN:
        message = f"{len(rows) - SHOWN:,} more atoms of {pred} are contradicted"
        yield Diagnostic("contradiction", None, message, "correct those above, and check again")
