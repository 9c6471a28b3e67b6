"""A graph unfolded into trees, for the forms that show it as an indented list."""

from __future__ import annotations

from collections import deque
from collections.abc import Hashable, Iterator
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

if TYPE_CHECKING:
    import networkx as nx

Graph: TypeAlias = "nx.DiGraph[Any]"
"""Has `roots`. Nodes have `text`, and perhaps `note`, `kind` and (a root) `title`. Edges may have a `label`."""

MAX_DEPTH = 20


class Entry(NamedTuple):
    node: Hashable
    depth: int
    label: str
    last: bool
    """Whether it is the last of its siblings."""
    opens: bool
    """Whether its branches follow it."""
    repeated: bool
    """Whether its branches were shown earlier."""
    section: int
    """The number of the section that it heads, at depth 0, or else goes on in. 0 for none."""


def unfold(graph: Graph) -> Iterator[list[Entry]]:
    """For each root, its tree in reading order.

    A shared node is opened once. A branch deeper than `MAX_DEPTH` goes on in a section below, so that indented text
    grows with the number of nodes and not with its square.
    """
    opened: set[Hashable] = set()
    branches = dict(graph.adjacency())
    continued = 0
    for root in graph.graph["roots"]:
        entries = []
        sections = deque([(root, 0)])
        while sections:
            head, number = sections.popleft()
            waiting = [(head, 0, "", True)]
            while waiting:
                node, depth, label, last = waiting.pop()
                below, section = branches[node], 0 if depth else number
                repeated = bool(below) and node in opened and not section
                opens = bool(below) and not repeated and depth < MAX_DEPTH
                if opens:
                    waiting += (
                        (child, depth + 1, edge.get("label", ""), not position)
                        for position, (child, edge) in enumerate(reversed(list(below.items())))
                    )
                elif below and not repeated:
                    section = continued = continued + 1
                    sections.append((node, section))
                opened.add(node)
                entries.append(Entry(node, depth, label, last, opens, repeated, section))
        yield entries
