"""Splits a rule into branches: one conclusion and one conjunction each, to regress a goal through."""

from __future__ import annotations

from collections.abc import Container, Iterator
from dataclasses import dataclass
from itertools import count
from math import prod
from typing import Any

from kbl.analysis.library import UNKNOWN
from kbl.logic.formulas import And, Atom, Compare, Exists, ForAll, Formula, Or, atoms, conjoin, variables
from kbl.logic.statements import Rule
from kbl.logic.terms import Aggregate, Call, Compound, Term, Var
from kbl.logic.unify import N, map_children, substitute

MAX_BRANCHES = 256
"""Past this many for one rule, its further disjunctions stay whole."""

Functions = Container[tuple[str, int]]


@dataclass(frozen=True, eq=False)
class Branch:
    """What is computed stands in `=` conditions, so that atoms can be unified as they are."""

    source: Rule
    head: Atom
    conditions: tuple[Formula, ...]
    pinned: frozenset[Var]
    """Variables that `unknown(v)` tests. The test refers to the condition that reads v, so v must stay as it is."""

    @property
    def rule(self) -> Rule:
        return Rule(conjoin(self.conditions), (self.head,), self.source.label, place=self.source.place)


def stem(var: Var) -> str:
    """The name that the rule gave to a variable, or none."""
    return var.name.partition("#")[0].lstrip("_")


def rename(node: N, names: dict[Var, Var]) -> N:
    """Quantified variables too."""
    if isinstance(node, Exists | ForAll):
        inside: Any = map_children(node, lambda child: rename(child, names))
        bound = tuple(names.get(var, var) for var in node.variables)
        return type(node)(bound, *(getattr(inside, part) for part in node.__match_args__[1:]))
    if isinstance(node, Var):
        return substitute(node, names)
    return node if isinstance(node, Compound) and node.ground else map_children(node, lambda part: rename(part, names))


def computes(term: Term, functions: Functions) -> bool:
    """Whether the term has a call or an aggregate in it."""
    waiting = [term]
    while waiting:
        part = waiting.pop()
        if isinstance(part, Call | Aggregate) or _calls_python(part, functions):
            return True
        if isinstance(part, Compound) and (functions or not part.ground):
            waiting += part.args
    return False


def _calls_python(term: Term, functions: Functions) -> bool:
    return isinstance(term, Compound) and (term.name, len(term.args)) in functions


def _tested(formula: Formula) -> list[Var]:
    return variables(*(atom for atom, _ in atoms(formula) if atom.pred == UNKNOWN))


class _Splitter:
    def __init__(self, rule: Rule, functions: Functions) -> None:
        self._rule, self._functions, self._serials = rule, functions, count()

    def _fresh(self, like: Var | None = None) -> Var:
        return Var(f"{stem(like) if like else ''}#b{next(self._serials)}")

    def _apart(self, node: Any) -> Any:
        """Gives each quantifier variables of its own, so that no later substitution can be captured."""
        if isinstance(node, Exists | ForAll):
            node = rename(node, {var: self._fresh(var) for var in node.variables})
        return node if isinstance(node, Compound) else map_children(node, self._apart)

    def _ways(self, formula: Formula) -> list[tuple[Formula, ...]]:
        match formula:
            case And(parts):
                options = [self._ways(part) for part in parts]
                while prod(map(len, options)) > MAX_BRANCHES:
                    last = max(i for i, option in enumerate(options) if len(option) > 1)
                    options[last] = [(parts[last],)]
                ways: list[tuple[Formula, ...]] = [()]
                for option in options:
                    ways = [way + more for way in ways for more in option]
                return ways
            case Or(parts) if not _tested(formula):
                return [way for part in parts for way in self._ways(part)]
            case Exists(_, part) if not _tested(formula):
                return self._ways(part)
        return [(formula,)]

    def _plain(self, node: Any, pinned: Container[Var], definitions: list[Formula]) -> Any:
        if isinstance(node, Call | Aggregate) or _calls_python(node, self._functions) or node in pinned:
            definitions.append(Compare("=", var := self._fresh(), node))
            return var
        if isinstance(node, Compound) and node.ground and not self._functions:
            return node
        return map_children(node, lambda child: self._plain(child, pinned, definitions))

    def branches(self) -> Iterator[Branch]:
        named = {var: self._fresh() for var in variables(self._rule.body, *self._rule.heads) if var.anonymous}
        body = self._apart(rename(self._rule.body, named))
        pinned = frozenset(_tested(body))
        for head in self._rule.heads:
            for way in self._ways(body):
                conditions: list[Formula] = []
                for part in way:
                    plain = isinstance(part, Atom) and pinned.isdisjoint(variables(part))
                    conditions.append(self._plain(part, (), conditions) if plain else part)
                conclusion = self._plain(rename(head, named), pinned, conditions)
                yield Branch(self._rule, conclusion, tuple(conditions), pinned)


def branches_of(rule: Rule, functions: Functions) -> list[Branch]:
    return list(_Splitter(rule, functions).branches())


def concluding(head: Atom, body: Formula) -> tuple[Formula, list[str]]:
    """A query for the ways in which a rule concludes an atom, and the parameters that take the atom's values."""
    names = [f"#{position}" for position in range(len(head.args))]
    equal = (Compare("=", Var(name), arg) for name, arg in zip(names, head.args, strict=True))
    return conjoin([*equal, body]), names
