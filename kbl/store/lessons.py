"""The statements that `add` and `remove` are about: what a learner found, or statements that need no parsing."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

from kbl.logic import statements as st
from kbl.logic.errors import InputError
from kbl.logic.formulas import Pred, atoms
from kbl.logic.learned import Learned
from kbl.store.arguments import checked
from kbl.store.state import State


def added(knowledge: Learned | Iterable[st.Statement]) -> tuple[str, list[st.Statement]]:
    """A title for it, and its statements."""
    if isinstance(knowledge, Learned):
        return f"the rules learnt by {knowledge.method}", knowledge.statements()
    if isinstance(knowledge, str):
        raise InputError.of("not-statements", "add and remove take no text", hint="use tell or retract")
    hint = "pass what a learner returned; for text, use tell or retract"
    parts = checked(knowledge, Iterable, "knowledge", hint)
    return "statements", [checked(statement, st.Statement, "a statement", hint) for statement in parts]


def removed(state: State, knowledge: Learned | Iterable[st.Statement]) -> tuple[str, list[st.Statement]]:
    title, statements = added(knowledge)
    return title, _brought_by(state, knowledge) if isinstance(knowledge, Learned) else statements


def _brought_by(state: State, learned: Learned) -> list[st.Statement]:
    """The learnt rules, and their support unless a file states it too or other rules still need it."""
    brought = [rule for rule in learned.statements() if isinstance(rule, st.Rule)]
    own = {rule for rule in brought if getattr(state.written.get(rule), "origin", None) == learned.origin}
    others = [rule for rule in state.written if isinstance(rule, st.Rule) and rule not in own]
    needed, needed_by_twins = _mentioned(others), _mentioned(rule for rule in others if rule.origin == learned.origin)

    def is_spare(statement: st.Statement) -> bool:
        if isinstance(statement, st.Columns | st.Declare):
            return statement not in state.history.statements and needed_by_twins.isdisjoint(statement.preds)
        if isinstance(statement, st.Fact | st.Facts):
            pred = statement.pred if isinstance(statement, st.Facts) else statement.atom.pred
            return pred not in needed and pred not in state.history.batches
        return False

    support = [
        replace(part, origin=learned.origin) if isinstance(part, st.Columns | st.Declare) else part
        for part in learned.support
    ]
    return [*own, *filter(is_spare, support)] if own or not brought else []


def _mentioned(rules: Iterable[st.Rule]) -> set[Pred]:
    return {atom.pred for rule in rules for part in (rule.body, *rule.heads) for atom, _ in atoms(part)}
