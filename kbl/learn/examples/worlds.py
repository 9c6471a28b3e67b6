"""The facts among which an example is seen: its scene, laid over the knowledge base, as the engine answers for them."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace
from typing import Any

from kbl.engine.outcomes import Outcome
from kbl.engine.relations import SMALL, Positions
from kbl.knowledge import KnowledgeBase
from kbl.logic.builtins import FAULTS, evaluate
from kbl.logic.errors import LearningError
from kbl.logic.formulas import Atom, Not, Pred, conjuncts, variables
from kbl.logic.printing import show_pred
from kbl.logic.statements import Example, Fact
from kbl.logic.terms import Compound, Row, is_value
from kbl.logic.unify import map_children, substitute
from kbl.logic.values import sorted_rows

PARTS = "/parts"
"""The role of `f(term, a, b)`, which says that the term is `f(a, b)`, so that terms generalise as facts do."""
_ARGUMENT = "argument "


def with_own_values(atom: Atom) -> Atom:
    """Where the arguments are all there is to an example, each is an object that has one part: its value."""
    return replace(atom, args=tuple(Compound(f"{_ARGUMENT}{i}", (arg,)) for i, arg in enumerate(atom.args, 1)))


def is_argument(name: str) -> bool:
    return name.startswith(_ARGUMENT)


def plain(atom: Atom) -> Atom:
    """The reverse of `with_own_values`."""
    return map_children(atom, lambda arg: arg.args[0] if isinstance(arg, Compound) and is_argument(arg.name) else arg)


def names_pred(name: str, pred: Pred) -> bool:
    return name in (pred.name, f"{pred.name}/{pred.arity}", show_pred(pred)) and not pred.role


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


class EngineWorld:
    def __init__(self, kb: KnowledgeBase) -> None:
        self.kb = kb
        self._known: dict[tuple[Pred, Positions, Row], Collection[Row] | None] = {}

    def rows(self, pred: Pred, positions: Positions, values: Row) -> Collection[Row] | None:
        key = pred, positions, values
        if key not in self._known:
            self._known[key] = self._find(pred, positions, values)
        return self._known[key]

    def _find(self, pred: Pred, positions: Positions, values: Row) -> Collection[Row] | None:
        if pred.role == PARTS:
            if 0 not in positions:
                return None
            term = values[0]
            if not isinstance(term, Compound) or (term.name, 1 + len(term.args)) != pred[:2]:
                return []
            row: Any = (term, *term.args)
            return [row] if values == tuple(row[i] for i in positions) else []
        if (outcome := self._solve(pred, positions, values)) is None:
            return None
        return sorted_rows(outcome.certain) if len(outcome.certain) <= SMALL else outcome.certain

    def _solve(self, pred: Pred, positions: Positions, values: Row) -> Outcome | None:
        state = self.kb.state
        with state.program.lock:
            if not state.program.modes.can_call(pred, positions):
                return None
        return state.outcomes.view(pred).solve(pred, positions, [values])

    def possible(self) -> Doubting:
        return Doubting(self)


class Doubting:
    """The same world with unknown facts taken as true, since `¬p` holds only if p is certainly false."""

    def __init__(self, world: EngineWorld) -> None:
        self._world, self._vocabulary = world, world.kb.state.vocabulary

    def rows(self, pred: Pred, positions: Positions, values: Row) -> Collection[Row] | None:
        rows = self._world.rows(pred, positions, values)
        if rows is None or rows or not (self._vocabulary.open or self._vocabulary.tables) or pred.role:
            return rows
        outcome = self._world._solve(pred, positions, values)
        return outcome and outcome.undecided
