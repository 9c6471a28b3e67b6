"""Conditions and conclusions, as the user wrote them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Final, NamedTuple, TypeAlias

from kbl.logic.errors import Place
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


@dataclass(frozen=True, slots=True)
class Atom(Printable):
    """`p(args…)`. `denied` marks a stated or concluded `¬p(…)`; a negated condition is a `Not`."""

    name: str
    args: tuple[Term, ...] = ()
    denied: bool = False
    place: Place | None = field(default=None, compare=False, repr=False)

    @property
    def pred(self) -> Pred:
        return Pred(self.name, len(self.args), DENIED if self.denied else "")

    @classmethod
    def of(cls, pred: Pred, args: tuple[Term, ...]) -> Atom:
        return cls(pred.name, args, pred.role.startswith(DENIED))


@dataclass(frozen=True, slots=True)
class Compare(Printable):
    """`op` is one of `= ≠ < ≤ > ≥ ∈ ∉`. The right side of `∈` is a list, or a `Call("{}", items)`."""

    op: str
    left: Term
    right: Term
    place: Place | None = field(default=None, compare=False, repr=False)


@dataclass(frozen=True, slots=True)
class Not(Printable):
    part: Formula


@dataclass(frozen=True, slots=True)
class And(Printable):
    parts: tuple[Formula, ...]


@dataclass(frozen=True, slots=True)
class Or(Printable):
    parts: tuple[Formula, ...]


@dataclass(frozen=True, slots=True)
class Exists(Printable):
    variables: tuple[Var, ...]
    part: Formula


@dataclass(frozen=True, slots=True)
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
    flat = tuple(conjunct for part in parts for conjunct in conjuncts(part))
    return flat[0] if len(flat) == 1 else And(flat)


def disjoin(parts: Iterable[Formula]) -> Formula:
    flat = tuple(branch for part in parts for branch in (part.parts if isinstance(part, Or) else (part,)))
    return flat[0] if len(flat) == 1 else Or(flat)


def children(node: Node) -> tuple[Node, ...]:
    match node:
        case Atom() | Call():
            return node.args
        case Var() | str() | int():
            return ()
        case And() | Or():
            return node.parts
        case Compare():
            return node.left, node.right
        case Compound():
            return () if node.ground else node.args
        case Not() | Exists():
            return (node.part,)
        case ForAll():
            return node.premise, node.conclusion
        case Aggregate():
            return *node.terms, node.condition
    return ()


def walk(*nodes: Node) -> Iterator[Node]:
    """Every part of the nodes, in reading order. Ground compounds are not entered."""
    waiting = list(reversed(nodes))
    while waiting:
        node = waiting.pop()
        yield node
        waiting += reversed(children(node))


def variables(*nodes: Node) -> list[Var]:
    """In order of first appearance, quantified ones included."""
    return list(dict.fromkeys(node for node in walk(*nodes) if type(node) is Var))


def exposed_variables(*nodes: Node) -> list[Var]:
    """The variables that occur outside every `¬`, `∀` and aggregate, and that no `∃` claims."""
    found: dict[Var, None] = {}
    waiting = list(reversed(nodes))
    while waiting:
        node = waiting.pop()
        if type(node) is Var:
            found[node] = None
        elif type(node) is Exists:
            found.update((var, None) for var in exposed_variables(node.part) if var not in node.variables)
        elif not isinstance(node, Not | ForAll | Aggregate):
            waiting += reversed(children(node))
    return list(found)


def atoms(formula: Node) -> Iterator[tuple[Atom, bool]]:
    """Each atom, and whether it stands under a `¬`, a `∀` or an aggregate."""
    waiting: list[tuple[Node, bool]] = [(formula, False)]
    while waiting:
        node, guarded = waiting.pop()
        if type(node) is Atom:
            yield node, guarded
        guarded = guarded or isinstance(node, Not | ForAll | Aggregate)
        waiting += ((child, guarded) for child in reversed(children(node)) if type(child) is not Var)
