"""Rote learning (Samuel, 1959): keep each solved call, and answer a repeated one by look-up."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Annotated, Any

from kbl.knowledge import KnowledgeBase
from kbl.learn.common.options import names_pred
from kbl.learn.deductive.memory import Memory
from kbl.logic.errors import LearningError
from kbl.logic.formulas import Atom, Or
from kbl.logic.learned import Learned
from kbl.logic.values import from_python
from kbl.syntax.parser import parse_query


def rote(
    kb: KnowledgeBase,
    target: str | None = None,
    *,
    calls: Annotated[str | Iterable[Any], "the calls to solve, in order, as in 'f(0, 2, ?z); f(6, -1, ?z)'"] = (),
) -> Learned:
    """Remember the solved calls of a predicate or Python function as facts, with how often each was looked up.

    The target is the calls themselves, or a name. With a name and no calls, the calls are its `@example`s or, if it
    has none, every answer is remembered.
    """
    if not target:
        raise LearningError.of("no-target", "there is nothing to remember", hint="give a call, such as f(0, 2, ?z)")
    named = "(" not in target
    name, _, arity = target.partition("/") if named else ("", "", "")
    wanted = [calls] if isinstance(calls, str) else list(calls)
    goals = [goal for call in (wanted if named else [target, *wanted]) for goal in _goals(call, name)]
    name = name or goals[0].name
    if named and not goals:
        goals = [own.atom for own in kb.state.examples if names_pred(target, own.atom.pred) and own.scene is None]
    memory = Memory(kb, name, int(arity) if arity.isdecimal() else None, len(goals[0].args) if goals else 0)
    trace: list[str] = []
    memory.log = trace.append
    for goal in goals or [Atom(name)]:
        memory.solve(goal)
    return replace(memory.learned(), trace=tuple(trace))


def _goals(call: Any, name: str) -> list[Atom]:
    """From text, or from the leading arguments as a tuple."""
    if not isinstance(call, str):
        return [Atom(name, tuple(map(from_python, call if isinstance(call, tuple) else [call])))]
    goal = parse_query(call).goal
    parts = goal.parts if isinstance(goal, Or) else (goal,)
    goals = [part for part in parts if isinstance(part, Atom)]
    if not goals or len(goals) < len(parts):
        raise LearningError.of("bad-call", f"{call} is not a list of calls", hint="write f(0, 2, ?z); f(6, -1, ?z)")
    return goals
