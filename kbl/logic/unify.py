"""Substitution and unification."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar, cast

from kbl.logic.formulas import And, Atom, Compare, Exists, ForAll, Node, Not, Or, walk
from kbl.logic.terms import CONS, Aggregate, Call, Compound, Term, Var, make_list, split_list

N = TypeVar("N", bound=Node)


def map_children(node: N, change: Callable[[Any], Any]) -> N:
    """The same node with `change` applied to each direct part. A list's parts are its items and its tail."""
    result: Node = node
    match node:
        case Atom():
            result = Atom(node.name, tuple(map(change, node.args)), node.denied, node.place)
        case Compare():
            result = Compare(node.op, change(node.left), change(node.right), node.place)
        case And() | Or():
            result = type(node)(tuple(map(change, node.parts)))
        case Compound() if node.name == CONS and len(node.args) == 2:
            items, tail = split_list(node)
            result = make_list(map(change, items), change(tail))
        case Compound() | Call():
            result = type(node)(node.name, tuple(map(change, node.args)))
        case Not():
            result = Not(change(node.part))
        case Exists():
            result = Exists(node.variables, change(node.part))
        case ForAll():
            result = ForAll(node.variables, change(node.premise), change(node.conclusion))
        case Aggregate():
            result = Aggregate(node.name, tuple(map(change, node.terms)), change(node.condition))
    return result  # type: ignore[return-value]


def substitute(node: N, binding: Mapping[Var, Term]) -> N:
    """Replace variables, all at once. Quantified variables are left alone."""
    if isinstance(node, Var):
        return cast(N, binding.get(node, node))
    if isinstance(node, str | int) or (isinstance(node, Compound) and node.ground):
        return node
    if isinstance(node, Exists | ForAll):
        binding = {var: term for var, term in binding.items() if var not in node.variables}
    return map_children(node, lambda child: substitute(child, binding))


def unify(pairs: Iterable[tuple[Term, Term]], binding: Mapping[Var, Term] | None = None) -> dict[Var, Term] | None:
    """The most general unifier that extends `binding`, ready for `substitute`; None if there is none."""
    result = dict(binding or {})
    waiting = list(pairs)
    while waiting:
        left, right = (substitute(term, result) for term in waiting.pop())
        if left == right:
            continue
        if type(left) is not Var:
            left, right = right, left
        if type(left) is Var:
            if left in walk(right):
                return None
            result = {var: substitute(term, {left: right}) for var, term in result.items()}
            result[left] = right
        elif isinstance(left, Compound | Call) and isinstance(right, type(left)):
            if left.name != right.name or len(left.args) != len(right.args):
                return None
            waiting += zip(left.args, right.args, strict=True)
        else:
            return None
    return result
