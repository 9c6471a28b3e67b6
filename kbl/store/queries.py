"""Prepares each query once for a set of rules, and forgets them when there have been too many."""

from __future__ import annotations

from collections.abc import Collection

from kbl.engine.goals import Goal, prepare
from kbl.engine.program import Program
from kbl.logic.formulas import Formula, variables
from kbl.logic.statements import Query
from kbl.logic.terms import Var
from kbl.store.arguments import checked
from kbl.store.state import State
from kbl.syntax.parser import parse_query

MAX_PREPARED = 2_000


def prepared(program: Program, goal: str | Formula | Query, parameters: Collection[str]) -> tuple[Query, Goal]:
    if isinstance(goal, Query):  # equal queries differ in their places
        return goal, prepare(program, goal.goal, parameters, goal.place)
    known: dict[object, tuple[Query, Goal]] = program.memo.get(prepared) or program.memo.setdefault(prepared, {})
    if type(goal) is not str:
        checked(goal, str | Formula, "a goal", "pass its text")
    found = known.get(key := (goal, *parameters))
    if found is None:
        if len(known) >= MAX_PREPARED:
            known.clear()
        query = parse_query(goal) if isinstance(goal, str) else Query(goal)
        found = known[key] = query, prepare(program, query.goal, parameters, query.place)
    return found


def has_variable(goal: str | Formula | Query, name: str) -> bool:
    checked(goal, str | Formula | Query, "a goal", "pass its text")
    query = parse_query(goal) if isinstance(goal, str) else goal
    return Var(name) in variables(query.goal if isinstance(query, Query) else query)


def is_cluttered(state: State) -> bool:
    """Each new shape of query leaves helper predicates in the compiled rules."""
    program = state.outcomes.model.program
    return len(program.memo) > MAX_PREPARED + 20 * len(program.rules)


def uncluttered(state: State) -> State:
    old = state.program
    return state.remade(state.model.limits, state.model, Program(old.rules, old.vocabulary, old))
