"""Plain graphs of what a knowledge base holds: scenes as semantic networks, and how rules depend on each other."""

from __future__ import annotations

from collections.abc import Hashable, Iterable

import networkx as nx

from kbl.logic.formulas import Atom, Formula, Not, Pred, atoms, conjuncts
from kbl.logic.printing import show, show_name, show_pred
from kbl.logic.statements import Rule
from kbl.logic.wording import counted
from kbl.render.outline import Graph


def scene_graph(scene: Formula | Iterable[Formula]) -> Graph:
    """`p(a, b)` is an edge from a to b, `p(a)` a note on a. Any other atom is a node with an edge to each term."""
    graph: Graph = nx.DiGraph(title="Semantic network")
    for part in dict.fromkeys(scene if isinstance(scene, Iterable) else conjuncts(scene)):
        atom = part.part if isinstance(part, Not) else part
        if not isinstance(atom, Atom):
            graph.add_node(part, text=show(part), kind="test")
            continue
        name = ("¬" if atom.denied or atom is not part else "") + show_name(atom.name)
        graph.add_nodes_from((arg, {"text": show(arg), "kind": "rule"}) for arg in atom.args)
        if len(atom.args) == 1:
            _append(graph.nodes[atom.args[0]], "note", name)
        elif len(atom.args) == 2:
            _link(graph, *atom.args, name)
        else:
            graph.add_node(part, text=name, kind="test")
            for position, arg in enumerate(atom.args, 1):
                _link(graph, part, arg, str(position))
    for node in graph:
        if not graph.out_degree(node) and graph.nodes[node]["kind"] == "rule":
            graph.nodes[node]["kind"] = "leaf"
    return _rooted(graph)


def dependency_graph(rules: Iterable[Rule]) -> Graph:
    """An edge leads from each conclusion to each of its conditions, marked `not` under a ¬, ∀ or aggregate."""
    graph: Graph = nx.DiGraph(title="Rule dependencies")
    counts: dict[Pred | None, int] = {}
    for rule in rules:
        for head in dict.fromkeys(head.pred for head in rule.heads) or [None]:
            counts[head] = counts.get(head, 0) + 1
            note = counted(counts[head], "rule")
            graph.add_node(head or "⊥", text=show_pred(head) if head else "⊥", kind="rule", note=note)
            for atom, guarded in atoms(rule.body):
                if atom.pred not in graph:
                    graph.add_node(atom.pred, text=show_pred(atom.pred), kind="fact")
                graph.add_edge(head or "⊥", atom.pred, **({"label": "not"} if guarded else {}))
    return _rooted(graph)


def _append(attributes: dict[str, str], key: str, word: str) -> None:
    attributes[key] = f"{attributes[key]}, {word}" if key in attributes else word


def _link(graph: Graph, tail: Hashable, head: Hashable, label: str) -> None:
    graph.add_edge(tail, head)
    _append(graph.edges[tail, head], "label", label)


def _rooted(graph: Graph) -> Graph:
    """The roots are the nodes that nothing points at, and the first node of each cycle that nothing leads into."""
    condensed = nx.condensation(graph)
    roots: dict[int, Hashable] = {}
    for node in graph:
        if not condensed.in_degree(component := condensed.graph["mapping"][node]):
            roots.setdefault(component, node)
    graph.graph["roots"] = list(roots.values())
    return graph
