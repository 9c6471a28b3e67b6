"""Why something cannot be retracted: it is derived, or it is not there."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from kbl.engine.relations import EMPTY, matching
from kbl.explain.answers import Answers
from kbl.explain.explanation import Explanation
from kbl.explain.reasons import first_proofs
from kbl.explain.steps import Step, steps_below
from kbl.logic import statements as st
from kbl.logic.errors import Diagnostic, InputError, KblError
from kbl.logic.formulas import TRUE, Atom, Formula, Pred
from kbl.logic.truth import Truth
from kbl.store.history import NamingFile
from kbl.store.retracting import named
from kbl.store.state import State

_LISTED = 10


def retractable(state: State, text: str) -> list[st.Statement]:
    """What the text names. Raises if any part of it names nothing."""
    matches = list(named(state, text))
    if missing := [wanted for wanted, found in matches if not found]:
        raise InputError(*(_refusal(state, wanted) for wanted in missing[:_LISTED]))
    return [statement for _, found in matches for statement in found]


def still_derived(state: State, removed: list[st.Statement]) -> Iterator[Diagnostic]:
    """A warning for each retracted fact that still follows from the rest."""
    for statement in removed[:_LISTED]:
        if isinstance(statement, st.Facts) and len(statement.rows) == 1:
            statement = st.Fact(Atom.of(statement.pred, statement.rows[0]))
        if isinstance(statement, st.Fact) and (proof := _derivation(state, statement.atom)):
            message = f"{statement.atom} is no longer stated, but it still follows"
            yield Diagnostic("still-derived", None, message, _remedy(state, proof), "warning")


def _refusal(state: State, wanted: str | st.Statement) -> Diagnostic:
    if isinstance(wanted, str):
        return Diagnostic("absent", None, f"nothing has the label {wanted}", "check the label")
    if isinstance(wanted, NamingFile):
        hint = "retract the facts and rules that it brought, or take the line out of its file and reload"
        return Diagnostic("absent", wanted.place, "a directive that reads a file cannot be retracted", hint)
    atom = wanted.atom if isinstance(wanted, st.Fact) else None
    if isinstance(wanted, st.Rule) and wanted.body == TRUE and wanted.heads:
        atom = wanted.heads[0]
    if atom and (proof := _derivation(state, atom)):
        message = f"{proof[0].claim} is derived, so it cannot be retracted:{Explanation(Truth.YES, proof).indented()}"
        return Diagnostic("derived", wanted.place, message, _remedy(state, proof))
    message = f"{atom or wanted} is not in the knowledge base"
    return Diagnostic("absent", wanted.place, message, "check its spelling; in a pattern, write ?x or _ for any value")


def _derivation(state: State, atom: Atom) -> list[Step]:
    with state.program.lock:
        if not state.program.definitions.rules(atom.pred):
            return []
    with suppress(KblError):
        return first_proofs(Answers.to(state, atom))
    return []


def _remedy(state: State, proof: list[Step]) -> str:
    if cells := _cells_of_row(state, proof[0].claim):
        return f"a value in any column makes it a row, so retract its cells: {_listed(cells)}"
    if facts := [step.claim for step in steps_below(proof) if step.kind == "fact"]:
        return f"retract a rule that gives it, or a fact behind it: {_listed(facts)}"
    return "retract the rule that gives it"


def _cells_of_row(state: State, claim: Formula) -> list[Formula]:
    if not isinstance(claim, Atom):
        return []
    columns = (pred for table in state.vocabulary.tables if claim.pred == Pred(table.name, 1) for pred in table.preds)
    key: Any = claim.args
    return [Atom.of(pred, row) for pred in columns for row in matching(state.facts.get(pred, EMPTY), (0,), key)]


def _listed(facts: list[Formula]) -> str:
    return ", ".join(map(str, facts[:_LISTED])) + (", …" if len(facts) > _LISTED else "")
