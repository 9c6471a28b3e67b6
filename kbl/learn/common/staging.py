"""An `@example` as plain facts, and a case in which they hold."""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import replace
from typing import Any

from kbl.knowledge import KnowledgeBase
from kbl.logic.builtins import FAULTS, evaluate
from kbl.logic.errors import LearningError
from kbl.logic.formulas import Atom, Not, conjuncts, variables
from kbl.logic.statements import Example, Fact
from kbl.logic.terms import is_value
from kbl.logic.unify import map_children, substitute

_OBJECT_NAME = re.compile(r"[a-z]|.*\d")


def looks_like_object(value: Any) -> bool:
    """As `a`, `c1` and `block7` do."""
    return type(value) is str and bool(_OBJECT_NAME.fullmatch(value))


def is_placeholder(value: Any) -> bool:
    """Whether the value stands for a variable in an example."""
    return type(value) is str and value.startswith("?")


def grounded(example: Example) -> tuple[Atom, list[Atom]]:
    """The conclusion and the facts of the scene."""
    found = [example.atom]
    for part in () if example.scene is None else conjuncts(example.scene):
        atom = replace(part.part, denied=True) if isinstance(part, Not) and isinstance(part.part, Atom) else part
        if not isinstance(atom, Atom):
            hint = "a scene is facts joined by ∧; write one @example for each alternative"
            raise LearningError.of("bad-scene", f"{part} is not a fact", example.place, hint)
        found.append(atom)
    names = {var: f"?{var.name}" for var in variables(*found)}
    try:
        found = [map_children(substitute(atom, names), evaluate) for atom in found]
    except FAULTS as fault:
        raise LearningError.of("bad-scene", f"the scene cannot be worked out: {fault}", example.place) from None
    for atom in found:
        if not all(map(is_value, atom.args)):
            raise LearningError.of("bad-scene", f"{atom} is not a fact", example.place, "give each argument a value")
    return found[0], list(dict.fromkeys(found[1:]))


def stage(kb: KnowledgeBase, facts: Collection[Atom]) -> KnowledgeBase:
    """A case in which these facts hold."""
    case = kb.case()
    if facts:
        case.add(map(Fact, facts))
    return case
