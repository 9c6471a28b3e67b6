"""A graph as an indented tree of text."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain, zip_longest

from kbl.render.labels import visible
from kbl.render.outline import Entry, Graph, unfold

_GUTTER = 4


def tree_lines(graph: Graph, width: int = 160) -> Iterator[str]:
    """Two trees with titles stand side by side if they fit in `width` columns."""
    trees = [_lines(graph, entries) for entries in unfold(graph)]
    if len(trees) == 2 and all("title" in graph.nodes[root] for root in graph.graph["roots"]):
        return _side_by_side(list(trees[0]), list(trees[1]), width)
    return chain.from_iterable(trees)


def _lines(graph: Graph, entries: list[Entry]) -> Iterator[str]:
    nodes = graph.nodes
    if title := nodes[entries[0].node].get("title"):
        yield visible(title)
    indents = [""]
    for node, depth, label, last, opens, repeated, section in entries:
        if depth:
            lead = indents[depth - 1] + ("└─ " if last else "├─ ")
            indents[depth:] = [indents[depth - 1] + ("   " if last else "│  ")]
        else:
            lead = f"({section}) " if section else ""
        attributes = nodes[node]
        note = "see above" if repeated else f"see ({section}) below" if section and depth else attributes.get("note")
        text = f"{attributes['text']}   {note}" if note else attributes["text"]
        line = visible(f"{label}: {text}" if label else text)
        first, *rest = line.split("\n")
        yield lead + first
        for more in rest:
            yield f"{indents[depth]}{'│  ' if opens else '   '}{more}"


def _side_by_side(left: list[str], right: list[str], width: int) -> Iterator[str]:
    from wcwidth import wcswidth

    column = max(map(wcswidth, left)) + _GUTTER
    if column + max(map(wcswidth, right)) > width:
        return chain(left, [""], right)
    return ((a + " " * (column - wcswidth(a)) + b).rstrip() for a, b in zip_longest(left, right, fillvalue=""))
