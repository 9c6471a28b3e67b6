"""What both deductive learners start from: the user's goal, and the theory without earlier shortcuts."""

from __future__ import annotations

from collections.abc import Iterable

from kbl.engine.program import Program
from kbl.knowledge import KnowledgeBase
from kbl.logic.errors import LearningError
from kbl.logic.formulas import Atom, Not
from kbl.logic.statements import Rule
from kbl.syntax.parser import parse_query


def parse_goal(text: str) -> Atom:
    goal = parse_query(text).goal
    if isinstance(goal, Not) and isinstance(goal.part, Atom):
        return Atom(goal.part.name, goal.part.args, denied=True)
    if not isinstance(goal, Atom):
        raise LearningError.of("bad-target", f"{goal} is not a single goal", hint="write one, such as cup(obj1)")
    return goal


def with_rules(kb: KnowledgeBase, rules: Iterable[Rule]) -> KnowledgeBase:
    """The same facts under other rules, which are not checked as a user's would be."""
    state = kb.state
    return KnowledgeBase.over(state.remade(kb.limits, program=Program(tuple(rules), state.vocabulary)))
