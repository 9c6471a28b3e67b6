"""Why something cannot be retracted: it is derived, or it is not there."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from kbl.explain.answers import Answers
from kbl.explain.explanation import Explanation
from kbl.explain.steps import Step, steps_below
from kbl.logic import statements as st
from kbl.logic.errors import Diagnostic, InputError, KblError
from kbl.logic.formulas import TRUE, Atom
from kbl.logic.truth import Truth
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
            yield Diagnostic("still-derived", None, message, _facts_behind(proof), "warning")


def _refusal(state: State, wanted: str | st.Statement) -> Diagnostic:
    if isinstance(wanted, str):
        return Diagnostic("absent", None, f"nothing has the label {wanted}", "check the label")
    atom = wanted.atom if isinstance(wanted, st.Fact) else None
    if isinstance(wanted, st.Rule) and wanted.body == TRUE and wanted.heads:
        atom = wanted.heads[0]
    if atom and (proof := _derivation(state, atom)):
        message = f"{proof[0].claim} is derived, so it cannot be retracted:{Explanation(Truth.YES, proof).indented()}"
        return Diagnostic("derived", wanted.place, message, _facts_behind(proof))
    message = f"{atom or wanted} is not in the knowledge base"
    return Diagnostic("absent", wanted.place, message, "check its spelling; in a pattern, write ?x or _ for any value")


def _derivation(state: State, atom: Atom) -> list[Step]:
    with state.program.lock:
        if not state.program.definitions.rules(atom.pred):
            return []
    with suppress(KblError):
        return Answers.to(state, atom).first_proofs(1)
    return []


def _facts_behind(proof: list[Step]) -> str:
    facts = [str(step.claim) for step in steps_below(proof) if step.kind == "fact"]
    listed = ", ".join(facts[:_LISTED]) + (", …" if len(facts) > _LISTED else "")
    return f"retract a rule that gives it, or a fact behind it: {listed}" if facts else "retract the rule that gives it"
