"""A graph in Graphviz's language."""

from __future__ import annotations

from functools import cache

from kbl.render.labels import wrapped
from kbl.render.outline import Graph
from kbl.render.theme import INK, LINE, MUTED, tone_of

_WIDTH = 40
_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;"})  # Graphviz reads entities in any label


def to_dot(graph: Graph) -> str:
    """The whole graph, however large. Each tree with a title is a cluster."""
    import networkx as nx

    @cache
    def escaped(text: object) -> str:
        return "\\n".join(line.translate(_ESCAPES) for line in wrapped(text, _WIDTH))

    names = {node: f"n{number}" for number, node in enumerate(graph)}
    lines = [
        "digraph {",
        "  ordering=out",
        f'  node [shape=box, style="rounded,filled", fontname=monospace, fontsize=11, fontcolor="{INK}"]',
        f'  edge [color="{LINE}", arrowsize=0.7, fontname=monospace, fontsize=10, fontcolor="{MUTED}"]',
    ]
    for node, attributes in graph.nodes(data=True):
        label = "\\n".join(escaped(text) for text in (attributes["text"], attributes.get("note")) if text)
        fill, border = tone_of(attributes.get("kind"))
        lines.append(f'  {names[node]} [label="{label}", fillcolor="{fill}", color="{border}"]')
    for tail, head, label in graph.edges(data="label", default=""):
        lines.append(f"  {names[tail]} -> {names[head]}" + (f' [label="{escaped(label)}"]' if label else ""))
    for root in graph.graph["roots"]:
        if title := graph.nodes[root].get("title"):
            members = " ".join(names[node] for node in nx.dfs_preorder_nodes(graph, root))
            lines.append(f'  subgraph cluster_{names[root]} {{ label="{escaped(title)}" color="{LINE}" {members} }}')
    return "\n".join([*lines, "}\n"])
