"""What both deductive learners start from: the user's goal, and the theory without earlier shortcuts."""

from __future__ import annotations

from collections.abc import Iterable

from kbl.engine.program import Program
from kbl.knowledge import KnowledgeBase
from kbl.logic.errors import LearningError
from kbl.logic.formulas import Atom, Compare, Formula, Not, conjoin
from kbl.logic.statements import Rule
from kbl.logic.terms import Var
from kbl.syntax.parser import parse_query


def parse_goal(text: str) -> Atom:
    goal = parse_query(text).goal
    if isinstance(goal, Not) and isinstance(goal.part, Atom):
        return Atom(goal.part.name, goal.part.args, denied=True)
    if not isinstance(goal, Atom):
        raise LearningError.of("bad-target", f"{goal} is not a single goal", hint="write one, such as cup(obj1)")
    return goal


def concluding(head: Atom, body: Formula) -> tuple[Formula, list[str]]:
    """A query for the ways in which a rule concludes an atom, and the parameters that take the atom's values."""
    names = [f"#{position}" for position in range(len(head.args))]
    equal = (Compare("=", Var(name), arg) for name, arg in zip(names, head.args, strict=True))
    return conjoin([*equal, body]), names


def with_rules(kb: KnowledgeBase, rules: Iterable[Rule]) -> KnowledgeBase:
    """The same facts under other rules, which are not checked as a user's would be."""
    state = kb.state
    return KnowledgeBase.over(state.remade(kb.limits, program=Program(tuple(rules), state.vocabulary)))
