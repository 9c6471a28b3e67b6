"""The classes that the knowledge base puts values in: is-a links, and predicates of one argument."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Sequence
from functools import cache
from typing import Any, NamedTuple

import networkx as nx

from kbl.learn.common.options import names_pred
from kbl.learn.common.subsumption import Test
from kbl.learn.examples.worlds import EngineWorld
from kbl.logic.errors import LearningError
from kbl.logic.formulas import And, Atom, Compare, Formula, Or, Pred
from kbl.logic.statements import Rule
from kbl.logic.terms import Value, Var
from kbl.logic.values import sort_key

_IS_A = re.compile(
    r"isan?|ako|(isa?|a)?(kind|type|instance|sort)of|(is)?sub(class|type|category)(of)?|是(一[种个类])?|属于|[子父上]类",
    re.IGNORECASE,
)
_SPECIMENS = 30


class Class(NamedTuple):
    name: Value | Pred
    """A node of the is-a links, or a predicate of one argument."""
    inclusive: bool = False
    """Whether the node itself is a member, besides those below it."""


def is_chosen_link(pred: Pred, names: Sequence[str]) -> bool:
    """Whether it is one of those named or, if none is, its own name says is-a."""
    says_so = bool(_IS_A.fullmatch(re.sub(r"[-_ ]", "", pred.name)))
    return pred.arity == 2 and not pred.role and (any(names_pred(name, pred) for name in names) if names else says_so)


class Hierarchy:
    def __init__(self, background: EngineWorld, preds: Sequence[Pred]) -> None:
        self._background, self._state, self._preds = background, background.kb.state, preds
        self._up: nx.DiGraph[Any] = nx.DiGraph()
        self.links: dict[Pred, bool] = {}
        """Each is-a predicate, and whether it names the class first."""
        self.closures: dict[Pred, list[Rule]] = {}
        """The predicates that were made up to follow links any number of steps, with their rules."""
        self._above = cache(lambda value: nx.descendants(self._up, value) if value in self._up else set())

    def choose_links(self, names: Sequence[str]) -> bool:
        """The predicates that are named, or else those whose own name says is-a. Returns whether there are any."""
        for name in names:
            if not any(names_pred(name, pred) and pred.arity == 2 for pred in self._preds):
                message = f"{name} is not a predicate of two arguments in the knowledge base"
                raise LearningError.of("bad-option", message, hint="name one such as isa, in isa(brick, block)")
        for pred in self._preds:
            if is_chosen_link(pred, names):
                self._link(pred, bool(names) and self._names_class_first(pred))
        return bool(self.links)

    def guess_links(self, preds: Iterable[Pred], deep: bool) -> None:
        """Those that are shaped like a taxonomy: no cycle, and several names under one. If `deep`, two levels up."""
        for pred in preds:
            rows: Any = self._state.facts.get(pred, ()) if pred.arity == 2 else ()
            if pred in self._state.vocabulary.columns or not all(type(value) is str for row in rows for value in row):
                continue
            graph: nx.DiGraph[Any] = nx.DiGraph(list(rows))
            backwards = bool(rows) and self._names_class_first(pred)
            branching = any(degree > 1 for _, degree in (graph.out_degree if backwards else graph.in_degree))
            if not branching or not nx.is_directed_acyclic_graph(graph):
                continue
            if not deep or (not backwards and any(graph.in_degree(node) and graph.out_degree(node) for node in graph)):
                self._link(pred, backwards)

    def _names_class_first(self, pred: Pred) -> bool:
        rows = self._state.facts.get(pred, ())
        return len({row[0] for row in rows}) < len({row[1] for row in rows})

    def _link(self, pred: Pred, backwards: bool) -> None:
        if rows := self._state.facts.get(pred):
            self.links[pred] = backwards
            self._up.add_edges_from((row[::-1] if backwards else row for row in rows), pred=pred)  # type: ignore[misc]

    def __contains__(self, value: Value) -> bool:
        return value in self._up

    def is_class(self, value: Value) -> bool:
        return value in self._up and bool(self._up.in_degree(value))

    def specimens(self, group: Value) -> list[Value]:
        """Some of its lowest members, spread over its subclasses."""
        lowest = [member for member in self._members(Class(group)) if not self.is_class(member)] or [group]
        lowest.sort(key=lambda member: (sorted(map(sort_key, self._above(member))), sort_key(member)))
        return lowest[:: 1 + len(lowest) // _SPECIMENS]

    def classes(self, value: Value) -> list[Class]:
        """The lowest first."""
        nodes = sorted(self._above(value), key=lambda node: (-len(self._above(node)), sort_key(node)))
        found = [Class(value, True)] if self.is_class(value) else []
        found += (Class(node, inclusive) for node in nodes for inclusive in (False, True))
        return found + [Class(p) for p in self._preds if p.arity == 1 and self._background.rows(p, (0,), (value,))]

    def implies(self, narrow: Class, wide: Class) -> bool:
        if isinstance(narrow.name, Pred) or isinstance(wide.name, Pred):
            members = self._members(narrow)
            return bool(members) and all(self._has(wide, member, self._background) for member in members)
        return wide.name in self._above(narrow.name) or (narrow.name == wide.name and wide.inclusive)

    def _members(self, group: Class) -> Collection[Value]:
        if isinstance(group.name, Pred):
            return [row[0] for row in self._background.rows(group.name, (), ()) or ()]
        return nx.ancestors(self._up, group.name) | ({group.name} if group.inclusive else set())

    def _has(self, group: Class, value: Value, world: EngineWorld) -> bool:
        if isinstance(group.name, Pred):
            return bool(world.rows(group.name, (0,), (value,)))
        return group.name in self._above(value) or (group.inclusive and value == group.name)

    def test(self, var: Var, group: Class) -> Test:
        written = cache(lambda: self._written(var, group))
        return Test((var,), lambda binding, world: self._has(group, binding[var], world), written, "climb")

    def _written(self, var: Var, group: Class) -> Formula:
        if isinstance(group.name, Pred):
            return Atom(group.name.name, (var,))
        if group.inclusive:
            return Or((Compare("=", var, group.name), self._written(var, Class(group.name))))
        members = set(self._members(group))
        for pred in sorted((p for p in self._preds if p.arity == 2), key=lambda pred: pred not in self.links):
            place = 0 if self.links.get(pred) else 1
            if members == {row[1 - place] for row in self._background.rows(pred, (place,), (group.name,)) or ()}:
                return self._step(pred, var, group.name)
        used = sorted({*nx.get_edge_attributes(self._up.subgraph([*members, group.name]), "pred").values()})
        name = "_".join(pred.name for pred in used) + "_chain"
        x, y, z = map(Var, "xyz")
        self.closures[Pred(name, 2)] = [
            Rule(body, (Atom(name, (x, z)),))
            for pred in used
            for body in (self._step(pred, x, z), And((self._step(pred, x, y), Atom(name, (y, z)))))
        ]
        return Atom(name, (var, group.name))

    def _step(self, pred: Pred, lower: Any, upper: Any) -> Atom:
        return Atom(pred.name, (upper, lower) if self.links.get(pred) else (lower, upper))
