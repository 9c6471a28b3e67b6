"""A graph as an indented tree of text."""

from __future__ import annotations

from collections import deque
from collections.abc import Hashable, Iterator
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import networkx as nx

MAX_DEPTH = 20


def tree_lines(graph: nx.DiGraph[Any]) -> Iterator[str]:
    """Nodes have `text` and perhaps `note`; the graph has `roots`.

    A shared node is opened once. A branch deeper than `MAX_DEPTH` goes on below, so that the text grows with the
    number of nodes and not with its square.
    """
    opened: set[Hashable] = set()
    sections = deque((root, "") for root in graph.graph["roots"])
    continued = 0
    while sections:
        root, heading = sections.popleft()
        waiting = [(root, heading, "", 0)]
        while waiting:
            node, lead, indent, depth = waiting.pop()
            text, note, below = graph.nodes[node]["text"], graph.nodes[node].get("note"), list(graph.successors(node))
            if below and node in opened:
                yield f"{lead}{text}   see above"
            elif below and depth == MAX_DEPTH:
                continued += 1
                sections.append((node, f"({continued}) "))
                yield f"{lead}{text}   see ({continued}) below"
            else:
                opened.add(node)
                yield f"{lead}{text}   {note}" if note else f"{lead}{text}"
                for number, child in enumerate(reversed(below)):
                    branch, under = ("├─ ", "│  ") if number else ("└─ ", "   ")
                    waiting.append((child, indent + branch, indent + under, depth + 1))
