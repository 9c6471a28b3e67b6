"""Places the boxes of any directed graph in layers, as a tidy tree where it is one.

Nodes stand in the even layers. An edge has a cell of its own in each layer that it crosses, the first of which holds
its label, so that no line or label runs into a box.
"""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from itertools import accumulate, pairwise
from typing import NamedTuple

from kbl.render.outline import Graph

Edge = tuple[Hashable, Hashable]
Size = tuple[float, float]
"""Across the layers' direction of growth, then along it."""

_GAP_ACROSS, _GAP_ALONG, _GAP_BETWEEN_TREES = 16, 22, 56


@dataclass(eq=False)
class Cell:
    size: Size
    layer: int
    across: float = 0
    along: float = 0
    """With `across`, its centre."""
    band: tuple[float, float] = (0, 0)
    """Where its layer begins and ends."""
    children: list[Cell] = field(default_factory=list)


class Layout(NamedTuple):
    boxes: dict[Hashable, Cell]
    routes: dict[Edge, list[Cell]]
    """From the tail's box to the head's."""
    size: Size


def lay_out(graph: Graph, sizes: Mapping[Hashable, Size], labels: Mapping[Edge, Size]) -> Layout:
    boxes = {node: Cell(sizes[node], 2 * rank) for node, rank in _ranks(graph).items()}
    routes, entering = {}, {box: list[Cell]() for box in boxes.values()}
    for tail, head in graph.edges:
        upper, lower = sorted([boxes[tail], boxes[head]], key=lambda box: box.layer)
        route = [upper, Cell(labels[tail, head], upper.layer + 1)]
        route += (Cell((0, 0), layer) for layer in range(upper.layer + 2, lower.layer))
        for above, below in pairwise(route):
            above.children.append(below)
        if lower is not upper:
            entering[lower].append(route[-1])
        routes[tail, head] = [*route, lower] if upper is boxes[tail] else [lower, *reversed(route)]
    for box, ends in entering.items():
        if ends:
            ends[(len(ends) - 1) // 2].children.append(box)
    top = Cell((0, 0), -1, children=[box for box, ends in entering.items() if not ends])
    cells = [top]
    for cell in cells:
        cells += cell.children
    return Layout(boxes, routes, (_place_across(cells), _place_along(cells[1:])))


def _ranks(graph: Graph) -> dict[Hashable, int]:
    """Each edge leads to a higher rank, except those that close a cycle. The roots come first, in their order."""
    import networkx as nx

    start = object()
    search: Graph = nx.DiGraph([*((start, root) for root in graph.graph["roots"]), *graph.edges])
    finished = {node: number for number, node in enumerate(nx.dfs_postorder_nodes(search, start))}
    ranks = dict.fromkeys([*graph.graph["roots"], *graph], 0)
    for node in sorted(graph, key=finished.__getitem__, reverse=True):
        for neighbour in nx.all_neighbors(graph, node):
            if finished[neighbour] < finished[node]:
                ranks[neighbour] = max(ranks[neighbour], ranks[node] + 1)
    return ranks


def _place_across(cells: list[Cell]) -> float:
    """Packs sibling subtrees by their outlines and centres each cell over its children. Parents come first."""
    outlines: dict[Cell, list[tuple[float, float]]] = {}
    for cell in reversed(cells):
        packed: list[tuple[float, float]] = []
        for child in cell.children:
            outline = outlines.pop(child)
            if cell is cells[0]:
                shift = max((right for _, right in packed), default=-_GAP_BETWEEN_TREES) + _GAP_BETWEEN_TREES
                shift -= min(left for left, _ in outline)
            else:
                shift = max((a[1] - b[0] + _GAP_ACROSS for a, b in zip(packed, outline, strict=False)), default=0)
            child.across = shift
            for level, (left, right) in enumerate(outline):
                packed[level : level + 1] = [(packed[level][0] if level < len(packed) else left + shift, right + shift)]
        middle = (cell.children[0].across + cell.children[-1].across) / 2 if packed and cell is not cells[0] else 0
        for child in cell.children:
            child.across -= middle
        outlines[cell] = [(-cell.size[0] / 2, cell.size[0] / 2), *((a - middle, b - middle) for a, b in packed)]
    for cell in cells:
        for child in cell.children:
            child.across += cell.across
    return max(right for _, right in outlines[cells[0]])


def _place_along(cells: list[Cell]) -> float:
    depths = [0.0] * (1 + max((cell.layer for cell in cells), default=0))
    for cell in cells:
        depths[cell.layer] = max(depths[cell.layer], cell.size[1])
    starts = list(accumulate((depth + _GAP_ALONG for depth in depths), initial=0.0))
    for cell in cells:
        start = starts[cell.layer]
        cell.band, cell.along = (start, start + depths[cell.layer]), start + cell.size[1] / 2
    return starts[-1] - _GAP_ALONG
