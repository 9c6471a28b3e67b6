"""Places the boxes of any directed graph in layers, as a tidy tree where it is one.

Nodes stand in the even layers. An edge has a cell of its own in each layer that it crosses, the first of which holds
its label, so that no line or label runs into a box.
"""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from itertools import accumulate, pairwise
from operator import add
from typing import NamedTuple

from kbl.render.outline import Graph

Edge = tuple[Hashable, Hashable]
Size = tuple[float, float]
"""Across the layers' direction of growth, then along it."""

_GAP_ACROSS, _GAP_ALONG, _GAP_BETWEEN_TREES = 16, 20, 56
_SWEEPS = 12


@dataclass(eq=False)
class Cell:
    size: Size
    layer: int
    across: float = 0
    along: float = 0
    """With `across`, its centre."""
    band: tuple[float, float] = (0, 0)
    """Where its layer begins and ends."""
    neighbours: list[Cell] = field(default_factory=list)
    children: list[Cell] = field(default_factory=list)
    """In a tree that spans the cells."""


class Layout(NamedTuple):
    boxes: dict[Hashable, Cell]
    routes: dict[Edge, list[Cell]]
    """From the tail's box to the head's."""
    size: Size


def lay_out(graph: Graph, sizes: Mapping[Hashable, Size], labels: Mapping[Edge, Size]) -> Layout:
    import networkx as nx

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
    for route in routes.values():
        for cell, following in pairwise(route):
            cell.neighbours.append(following)
            following.neighbours.append(cell)
    order = {node: number for number, node in enumerate(boxes)}
    edge, everything = 0.0, []
    for part in sorted(nx.weakly_connected_components(graph), key=lambda part: min(map(order.__getitem__, part))):
        tops = [boxes[node] for node in sorted(part, key=order.__getitem__) if not entering[boxes[node]]]
        cells = _tidy(tops)
        if sum(len(cell.neighbours) for cell in cells) > 2 * (len(cells) - 1) or len(tops) > 1:
            _untangle(cells)
        shift = edge - min(cell.across - cell.size[0] / 2 for cell in cells)
        for cell in cells:
            cell.across += shift
        edge = max(cell.across + cell.size[0] / 2 for cell in cells) + _GAP_BETWEEN_TREES
        everything += cells
    return Layout(boxes, routes, (max(0, edge - _GAP_BETWEEN_TREES), _place_along(everything)))


def _ranks(graph: Graph) -> dict[Hashable, int]:
    """Each edge leads to a higher rank, except those that close a cycle. The roots come first, in their order."""
    import networkx as nx

    start = object()
    search: Graph = nx.DiGraph({start: graph.graph["roots"]})
    search.add_edges_from(graph.edges)
    finished = {node: number for number, node in enumerate(nx.dfs_postorder_nodes(search, start))}
    ranks = dict.fromkeys([*graph.graph["roots"], *graph], 0)
    for node in sorted(graph, key=finished.__getitem__, reverse=True):
        for neighbour in nx.all_neighbors(graph, node):
            if finished[neighbour] < finished[node]:
                ranks[neighbour] = max(ranks[neighbour], ranks[node] + 1)
    return ranks


def _tidy(tops: list[Cell]) -> list[Cell]:
    """Packs sibling subtrees by their outlines, and centres each cell over its children. Returns all the cells."""
    cells = [Cell((0, 0), -1, children=tops)]
    for cell in cells:
        cells += cell.children
    outlines: dict[Cell, list[tuple[float, float]]] = {}
    for cell in reversed(cells):
        packed: list[tuple[float, float]] = []
        for child in cell.children:
            outline = outlines.pop(child)
            child.across = max((a[1] - b[0] + _GAP_ACROSS for a, b in zip(packed, outline, strict=False)), default=0)
            for level, (left, right) in enumerate(outline):
                leftmost = packed[level][0] if level < len(packed) else left + child.across
                packed[level : level + 1] = [(leftmost, right + child.across)]
        middle = cell.children[-1].across / 2 if packed else 0
        for child in cell.children:
            child.across -= middle
        outlines[cell] = [(-cell.size[0] / 2, cell.size[0] / 2), *((a - middle, b - middle) for a, b in packed)]
    for cell in cells:
        for child in cell.children:
            child.across += cell.across
    return cells[1:]


def _untangle(cells: list[Cell]) -> None:
    """Sweeps down and up, drawing each cell towards its neighbours in the layer before, and at last towards all."""
    layers: dict[int, list[Cell]] = {}
    for cell in sorted(cells, key=lambda cell: cell.layer):
        layers.setdefault(cell.layer, []).append(cell)
    for sweep in range(2 * _SWEEPS):
        step = -1 if sweep % 2 else 1
        for layer in list(layers.values())[::step]:
            for cell in layer:
                pulling = [n.across for n in cell.neighbours if sweep > _SWEEPS or n.layer == cell.layer - step]
                cell.across = sum(pulling) / len(pulling) if pulling else cell.across
            layer.sort(key=lambda cell: cell.across)
            _separate(layer)
    for layer in list(layers.values())[1::2]:  # a label stands over the head of its edge, as in a tree
        for cell in layer:
            cell.across = max(cell.neighbours, key=lambda neighbour: neighbour.layer).across
        layer.sort(key=lambda cell: cell.across)
        _separate(layer)


def _separate(layer: list[Cell]) -> None:
    """Moves cells as little as will stop them overlapping, by pooling those that crowd each other."""
    offsets = [0, *accumulate((a.size[0] + b.size[0]) / 2 + _GAP_ACROSS for a, b in pairwise(layer))]
    pools: list[tuple[float, int]] = []
    for cell, offset in zip(layer, offsets, strict=True):
        total, count = cell.across - offset, 1
        while pools and pools[-1][0] / pools[-1][1] > total / count:
            earlier, more = pools.pop()
            total, count = total + earlier, count + more
        pools.append((total, count))
    starts = [total / count for total, count in pools for _ in range(count)]
    for cell, start, offset in zip(layer, starts, offsets, strict=True):
        cell.across = start + offset


def _place_along(cells: list[Cell]) -> float:
    """Layers stand further apart where edges have far to go across."""
    depths = [0.0] * (1 + max((cell.layer for cell in cells), default=0))
    gaps = [float(_GAP_ALONG)] * len(depths)
    for cell in cells:
        depths[cell.layer] = max(depths[cell.layer], cell.size[1])
        for below in cell.neighbours:
            if below.layer > cell.layer:
                gaps[cell.layer] = max(gaps[cell.layer], min(abs(below.across - cell.across) / 4, 3 * _GAP_ALONG))
    starts = [0, *accumulate(map(add, depths, gaps))]
    for cell in cells:
        start, depth = starts[cell.layer], depths[cell.layer]
        cell.band, cell.along = (start, start + depth), start + (depth if cell.layer % 2 else cell.size[1]) / 2
    return starts[-2] + depths[-1]
