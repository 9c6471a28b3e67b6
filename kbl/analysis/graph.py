"""The dependency graph of core rules, and its strongly connected components."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from functools import cached_property
from itertools import filterfalse

from kbl.analysis.core import Apply, Build, CoreRule, Match, RuleSet
from kbl.logic.formulas import Pred
from kbl.logic.terms import Var


def callees(rules: Iterable[CoreRule]) -> list[Pred]:
    if type(rules) is Definition:
        return rules.callees
    return list({goal.pred: None for rule in rules for goal in rule.readings})


class Definition(tuple[CoreRule, ...]):
    """A predicate's rules, with the callees that every analysis asks for."""

    def __init__(self, rules: Iterable[CoreRule]) -> None:
        self.callees = callees(iter(self))


def calling(pred: Pred, rules: Iterable[CoreRule]) -> list[CoreRule]:
    return [rule for rule in rules if any(goal.pred == pred for goal in rule.readings)]


def upstream(rules: RuleSet, roots: Iterable[Pred], known: Container[Pred] = ()) -> dict[Pred, list[Pred]]:
    """Every predicate that the roots depend on, with its callees. `known` ones are left out and not entered."""
    edges: dict[Pred, list[Pred]] = {}
    waiting = list(roots)
    while waiting:
        pred = waiting.pop()
        if pred not in edges and pred not in known:
            called = edges[pred] = callees(rules.rules(pred))
            waiting += filterfalse(edges.__contains__, called)
    return edges


def _without_cycles(edges: Mapping[Pred, Sequence[Pred]]) -> list[tuple[Pred, ...]] | None:
    """Depth first; None for mutual recursion. Most programs have none, and networkx is slow to import."""
    order: list[tuple[Pred, ...]] = []
    unplaced, path = set(edges), {}
    for root in edges:
        if root in unplaced:
            path[root] = filter(unplaced.__contains__, edges[root])
        while path:
            caller = next(reversed(path))
            callee = next(path[caller], None)
            if callee is None:
                unplaced.remove(path.popitem()[0])
                order.append((caller,))
            elif callee not in path:
                path[callee] = filter(unplaced.__contains__, edges[callee])
            elif callee != caller:
                return None
    return order


def ordered_components(edges: Mapping[Pred, Sequence[Pred]]) -> list[tuple[Pred, ...]]:
    """Callees before callers. Only the keys of `edges` are nodes."""
    if (order := _without_cycles(edges)) is not None:
        return order
    import networkx as nx

    graph: nx.DiGraph[Pred] = nx.DiGraph()
    graph.add_nodes_from(edges)
    graph.add_edges_from((callee, caller) for caller, called in edges.items() for callee in called if callee in edges)
    condensed = nx.condensation(graph)
    return [tuple(sorted(condensed.nodes[node]["members"])) for node in nx.topological_sort(condensed)]


def is_recursive(preds: tuple[Pred, ...], edges: Mapping[Pred, Sequence[Pred]]) -> bool:
    return len(preds) > 1 or preds[0] in edges[preds[0]]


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
        self.level: int = 1 + max([component.level for component in below], default=0)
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
            below = [found for own in preds for found in map(self._found.get, edges[own]) if found]
            self._found.update(dict.fromkeys(preds, Component(preds, self._rules, below, is_recursive(preds, edges))))


class Downstream:
    """Which predicates are marked or depend on a marked one, other than through `barriers`; found on first use."""

    def __init__(self, rules: RuleSet, marked: Callable[[Pred], bool], barriers: Iterable[Pred] = ()) -> None:
        self._rules, self._marked = rules, marked
        self._found: dict[Pred, bool] = dict.fromkeys(barriers, False)

    def __contains__(self, pred: Pred) -> bool:
        if pred not in self._found:
            edges = upstream(self._rules, [pred], self._found)
            waiting = [own for own, called in edges.items() if self._marked(own) or any(map(self._found.get, called))]
            found = dict.fromkeys(edges, False) | dict.fromkeys(waiting, True)
            callers: dict[Pred, list[Pred]] = {}
            for caller, called in edges.items() if waiting else ():
                for callee in called:
                    callers.setdefault(callee, []).append(caller)
            while waiting:
                reached = [caller for caller in callers.get(waiting.pop(), ()) if not found[caller]]
                found.update(dict.fromkeys(reached, True))
                waiting += reached
            self._found.update(found)
        return self._found[pred]
