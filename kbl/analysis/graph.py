"""The dependency graph of core rules, and its strongly connected components."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from graphlib import CycleError, TopologicalSorter

from kbl.analysis.core import Apply, Build, CoreRule, Match, RuleSet
from kbl.logic.formulas import Pred
from kbl.logic.terms import Var


def callees(rules: Iterable[CoreRule]) -> list[Pred]:
    return list({goal.pred: None for rule in rules for goal in rule.readings})


def upstream(rules: RuleSet, roots: Iterable[Pred], known: Container[Pred] = ()) -> dict[Pred, list[Pred]]:
    """Every predicate that the roots depend on, with its callees. `known` ones are left out and not entered."""
    edges: dict[Pred, list[Pred]] = {}
    waiting = list(roots)
    while waiting:
        pred = waiting.pop()
        if pred not in edges and pred not in known:
            edges[pred] = callees(rules.rules(pred))
            waiting += edges[pred]
    return edges


def ordered_components(edges: Mapping[Pred, Sequence[Pred]]) -> list[tuple[Pred, ...]]:
    """Callees before callers. Only the keys of `edges` are nodes."""
    others = {
        pred: [callee for callee in called if callee != pred and callee in edges] for pred, called in edges.items()
    }
    with suppress(CycleError):  # without mutual recursion there is no need for networkx, which is slow to import
        return [(pred,) for pred in TopologicalSorter(others).static_order()]
    import networkx as nx

    graph: nx.DiGraph[Pred] = nx.DiGraph()
    graph.add_nodes_from(edges)
    graph.add_edges_from((callee, caller) for caller, called in others.items() for callee in called)
    condensed = nx.condensation(graph)
    return [tuple(sorted(condensed.nodes[node]["members"])) for node in nx.topological_sort(condensed)]


def invents(rule: CoreRule, recursive: Container[Pred]) -> bool:
    """Whether a recursive rule can conclude a value that no relation holds, and so may never finish."""
    if not any(type(goal) is Match and goal.pred in recursive for goal in rule.body):
        return False
    held = {var for goal in rule.body if type(goal) is Match for var in goal.variables}
    for _ in rule.body:
        held.update(var for goal in rule.body if type(goal) is Build and goal.result in held for var in goal.variables)
    computed = any(isinstance(goal, Apply | Build) and goal.args and goal.result is not None for goal in rule.body)
    return computed and any(type(arg) is Var and arg not in held for arg in rule.args)


class Component:
    """Predicates that call each other. `level` is above that of every component they call."""

    def __init__(self, preds: tuple[Pred, ...], rules: RuleSet, below: Sequence[Component], recursive: bool) -> None:
        self.preds, self.recursive, self._rules = preds, recursive, rules
        self.level: int = 1 + max((component.level for component in below), default=0)
        self.costly: bool = (
            recursive or any(c.costly for c in below) or any(r.calls_python for r in rules.rules(preds[0]))
        )
        """Whether it rests on recursion or on Python code, so that needless calls are worth avoiding."""

    @cached_property
    def inventing(self) -> bool:
        return any(invents(rule, self.preds) for pred in self.preds for rule in self._rules.rules(pred))


class Components:
    """Finds each predicate's component on first use."""

    def __init__(self, rules: RuleSet) -> None:
        self._rules = rules
        self._found: dict[Pred, Component] = {}

    def __getitem__(self, pred: Pred) -> Component:
        if pred not in self._found:
            self.find([pred])
        return self._found[pred]

    def find(self, roots: Iterable[Pred]) -> None:
        edges = upstream(self._rules, roots, self._found)
        for preds in ordered_components(edges):
            below = [self._found[callee] for own in preds for callee in edges[own] if callee in self._found]
            recursive = len(preds) > 1 or preds[0] in edges[preds[0]]
            self._found.update(dict.fromkeys(preds, Component(preds, self._rules, below, recursive)))


class Downstream:
    """Which predicates are marked or depend on a marked one, other than through `barriers`; found on first use."""

    def __init__(self, rules: RuleSet, marked: Callable[[Pred], bool], barriers: Iterable[Pred] = ()) -> None:
        self._rules, self._marked = rules, marked
        self._found: dict[Pred, bool] = dict.fromkeys(barriers, False)

    def __contains__(self, pred: Pred) -> bool:
        if pred not in self._found:
            edges = upstream(self._rules, [pred], self._found)
            callers: dict[Pred, list[Pred]] = {}
            for caller, called in edges.items():
                for callee in called:
                    callers.setdefault(callee, []).append(caller)
            waiting = [own for own in edges if self._marked(own)] + [own for own in callers if self._found.get(own)]
            found = dict.fromkeys(edges, False) | dict.fromkeys(waiting, True)
            while waiting:
                reached = [caller for caller in callers.get(waiting.pop(), ()) if not found[caller]]
                found.update(dict.fromkeys(reached, True))
                waiting += reached
            self._found.update(found)
        return self._found[pred]
