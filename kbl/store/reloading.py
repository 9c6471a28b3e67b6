"""A reload starts from nothing, reads the files, and makes once more the changes that were made since."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from kbl.engine.model import Model
from kbl.engine.outcomes import Outcomes
from kbl.engine.program import Program
from kbl.logic.statements import Fact, Facts, Statement
from kbl.store.draft import Draft
from kbl.store.edits import retracted, told, told_rows
from kbl.store.history import History, Root
from kbl.store.loading import load_roots
from kbl.store.state import State
from kbl.store.table_files import Earlier


def blank(state: State) -> Draft:
    """A draft that has nothing of the state but the embedding program's functions."""
    model = Model(Program((), state.vocabulary.undeclared()), {}, state.model.book, state.model.limits)
    return Draft(State(Outcomes(model), {}, History(), state.edition))


def reload(draft: Draft, state: State, more: list[Root]) -> list[Statement]:
    """Fill a blank draft, and return the statements of the files. `more` are files to read besides."""
    earlier = Earlier(state.history.readings, partial(told_rows, state))
    statements = load_roots(draft, [*state.history.roots, *more], earlier)
    if state.edition is None:
        return statements
    for statement in retracted(state):
        if isinstance(statement, Facts):
            draft.remove_rows(statement.pred, statement.rows)
        elif isinstance(statement, Fact):
            draft.labelled.pop((statement.atom.pred, statement.row), None)
        elif statement in draft.written:
            draft.erase(statement)
    draft.add(told(state, state.history))
    draft.history = replace(draft.history, frames=state.history.frames)
    return statements
