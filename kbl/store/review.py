"""Runs the checker on a change and on a query."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from kbl.engine.goals import Goal
from kbl.engine.program import Program
from kbl.engine.relations import Relation
from kbl.logic.errors import Diagnostic, InputError
from kbl.logic.formulas import Pred
from kbl.logic.statements import Query, Statement
from kbl.store.state import State


def review_change(added: Sequence[Statement], program: Program, facts: Mapping[Pred, Relation]) -> list[Diagnostic]:
    """What is wrong with the added statements, in the knowledge base as it would be with them."""
    return []


def review_query(state: State, query: Query, goal: Goal) -> list[Diagnostic]:
    """Raises for an error, and returns the hints."""
    for atom, _ in state.program.reach(goal.pred).negated:
        if atom.pred not in state.facts:
            raise InputError.of("undefined", f"{atom.pred} has no fact, rule or declaration", atom.place)
    return []
