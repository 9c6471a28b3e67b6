"""Conditions and conclusions, as the user wrote them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import field
from functools import lru_cache
from operator import attrgetter
from typing import Any, Final, NamedTuple, TypeAlias

from kbl.logic.errors import Place
from kbl.logic.immutable import immutable
from kbl.logic.terms import Aggregate, Call, Compound, Printable, Term, Var


class Pred(NamedTuple):
    """A predicate. The role marks `¬p` and the helpers that rewrites make, so that no name can clash with them."""

    name: str
    arity: int
    role: str = ""

    def as_role(self, role: str, arity: int | None = None) -> Pred:
        return Pred(self.name, self.arity if arity is None else arity, f"{self.role}/{role}")

    @property
    def denial(self) -> Pred:
        """The predicate that holds what is stated or concluded with `¬`."""
        return Pred(self.name, self.arity, DENIED)

    def __str__(self) -> str:
        return f"{'¬' if self.role == DENIED else ''}{self.name}/{self.arity}"


DENIED: Final = "¬"

_shared_pred = lru_cache(maxsize=1 << 14)(Pred)  # a dictionary finds the very same object soonest


@immutable
class Atom(Printable):
    """`p(args…)`. `denied` marks a stated or concluded `¬p(…)`; a negated condition is a `Not`."""

    name: str
    args: tuple[Term, ...] = ()
    denied: bool = False
    place: Place | None = field(default=None, compare=False, repr=False)

    @property
    def pred(self) -> Pred:
        return _shared_pred(self.name, len(self.args), DENIED if self.denied else "")

    @classmethod
    def of(cls, pred: Pred, args: tuple[Term, ...]) -> Atom:
        return cls(pred.name, args, pred.role.startswith(DENIED))


@immutable
class Compare(Printable):
    """`op` is one of `= ≠ < ≤ > ≥ ∈ ∉`. The right side of `∈` is a list, or a `Call("{}", items)`."""

    op: str
    left: Term
    right: Term
    place: Place | None = field(default=None, compare=False, repr=False)


@immutable
class Not(Printable):
    part: Formula


@immutable
class And(Printable):
    parts: tuple[Formula, ...]


@immutable
class Or(Printable):
    parts: tuple[Formula, ...]


@immutable
class Exists(Printable):
    variables: tuple[Var, ...]
    part: Formula


@immutable
class ForAll(Printable):
    """`∀y(premise → conclusion)`."""

    variables: tuple[Var, ...]
    premise: Formula
    conclusion: Formula


Formula: TypeAlias = Atom | Compare | Not | And | Or | Exists | ForAll
Node: TypeAlias = Formula | Term

TRUE: Final = And(())
FALSE: Final = Or(())
SET: Final = "{}"


def conjuncts(formula: Formula) -> tuple[Formula, ...]:
    return formula.parts if isinstance(formula, And) else (formula,)


def conjoin(parts: Iterable[Formula]) -> Formula:
    return _joined(And, parts)


def disjoin(parts: Iterable[Formula]) -> Formula:
    return _joined(Or, parts)


def _joined(connective: type[And | Or], parts: Iterable[Any]) -> Formula:
    flat: list[Formula] = []
    for part in parts:
        flat += part.parts if type(part) is connective else (part,)
    return flat[0] if len(flat) == 1 else connective(tuple(flat))


_CHILDREN: dict[type, Callable[[Any], tuple[Node, ...]]] = {
    **dict.fromkeys([Atom, Call], attrgetter("args")),
    **dict.fromkeys([And, Or], attrgetter("parts")),
    **dict.fromkeys([Not, Exists], lambda node: (node.part,)),
    Compare: attrgetter("left", "right"),
    ForAll: attrgetter("premise", "conclusion"),
    Compound: lambda node: () if node.ground else node.args,
    Aggregate: lambda node: (*node.terms, node.condition),
}
_GUARDS = frozenset([Not, ForAll, Aggregate])


def children(node: Node) -> tuple[Node, ...]:
    parts_of = _CHILDREN.get(type(node))
    return parts_of(node) if parts_of else ()


def walk(*nodes: Node) -> list[Node]:
    """Every part of the nodes, in reading order. Ground compounds are not entered."""
    found, waiting = [], list(nodes[::-1])
    while waiting:
        found.append(node := waiting.pop())
        if type(node) in _CHILDREN:
            waiting += _CHILDREN[type(node)](node)[::-1]
    return found


def variables(*nodes: Node) -> list[Var]:
    """In order of first appearance, quantified ones included."""
    return list({node: None for node in walk(*nodes) if type(node) is Var})


def free_variables(*nodes: Node) -> set[Var]:
    """Those that stand somewhere outside every quantifier of their own."""
    found = set()
    waiting = [(node, frozenset[Var]()) for node in nodes]
    for node, bound in waiting:  # which grows
        if type(node) is Var and node not in bound:
            found.add(node)
        elif type(node) is Exists or type(node) is ForAll:
            bound = bound.union(node.variables)
        waiting += [(child, bound) for child in children(node)]
    return found


def exposed_variables(*nodes: Node) -> list[Var]:
    """The variables that occur outside every `¬`, `∀` and aggregate, and that no `∃` claims."""
    found: dict[Var, None] = {}
    waiting = list(nodes[::-1])
    while waiting:
        node = waiting.pop()
        if type(node) is Var:
            found[node] = None
        elif type(node) is Exists:
            found.update((var, None) for var in exposed_variables(node.part) if var not in node.variables)
        elif type(node) in _CHILDREN and type(node) not in _GUARDS:
            waiting += _CHILDREN[type(node)](node)[::-1]
    return list(found)


def atoms(formula: Node) -> Iterator[tuple[Atom, bool]]:
    """Each atom, and whether it stands under a `¬`, a `∀` or an aggregate."""
    waiting = [formula]
    while waiting:
        node = waiting.pop()
        if type(node) is Atom:
            yield node, False
            waiting += node.args[::-1]
        elif type(node) in _GUARDS:
            for part in walk(node):
                if type(part) is Atom:
                    yield part, True
        elif type(node) in _CHILDREN:
            waiting += _CHILDREN[type(node)](node)[::-1]
