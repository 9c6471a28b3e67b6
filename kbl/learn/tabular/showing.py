"""A decision tree for people: as a graph, and as the story of its choices."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator

import networkx as nx
import numpy as np

from kbl.learn.tabular.conditions import Condition
from kbl.learn.tabular.splits import entropy
from kbl.learn.tabular.tree import SHOWN, Tree
from kbl.logic.printing import show, show_name
from kbl.logic.wording import counted


def _outcome(condition: Condition) -> str:
    return "is empty" if condition.op == "empty" else f"{condition.op.replace('∈', '=')} {show(condition.values[0])}"


def _name(tree: Tree, position: int) -> str:
    return show_name(tree.data.attributes[position].name)


def _counts(tree: Tree, node: int) -> str:
    counts, classes = tree.counts[node], tree.data.classes.values
    size, more = int(counts.sum()), ", …" if np.count_nonzero(counts) > 6 else ""
    common = np.sort(np.argsort(-counts, kind="stable")[:6])
    listed = ", ".join(f"{show(classes[label])} {counts[label]}" for label in common if counts[label])
    return f"{counted(size, 'row')} ({listed}{more}), H = {entropy(counts):.4f}"


def tree_graph(tree: Tree) -> nx.DiGraph[int]:
    """A large tree is cut off below its first levels."""
    graph: nx.DiGraph[int] = nx.DiGraph(roots=[0])
    graph.add_node(0)
    waiting = deque([0])
    while waiting:
        node = waiting.popleft()
        children, note = tree.children(node), _counts(tree, node)
        if not children:
            graph.add_node(
                node, text=show(tree.data.classes.values[tree.counts[node].argmax()]), note=note, kind="leaf"
            )
            continue
        if len(graph) + len(children) > SHOWN:
            children, note = range(0), f"{note}; {len(children)} branches not shown"
        graph.add_node(node, text=_name(tree, tree.attribute[node]), note=note, kind="split")
        graph.add_edges_from((node, child, {"label": _outcome(tree.condition(child))}) for child in children)
        waiting += children
    return graph


def tree_trace(tree: Tree) -> Iterator[str]:
    """Each node with its entropy and, if it is split, the entropy that each attribute would leave."""
    waiting = [(0, "all", "")]
    while waiting:
        node, title, indent = waiting.pop()
        children = tree.children(node)
        verdict = "" if children else f" → {show(tree.data.classes.values[tree.counts[node].argmax()])}"
        yield f"{indent}{title}: {_counts(tree, node)}{verdict}"
        if children:
            given, name = tree.entropies[node], _name(tree, tree.attribute[node])
            options = ", ".join(f"{_name(tree, p)} {given[p]:.4f}" for p in np.flatnonzero(~np.isnan(given)).tolist())
            hidden = " (not all branches are shown)" * (children.stop > SHOWN)
            yield f"{indent}  H given {options}: split on {name}{hidden}"
            shown = reversed(range(children.start, min(children.stop, SHOWN)))
            waiting += ((child, f"{name} {_outcome(tree.condition(child))}", indent + "  ") for child in shown)
