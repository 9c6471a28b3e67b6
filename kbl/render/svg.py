"""A graph as an SVG picture."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from itertools import islice, pairwise
from math import ceil
from typing import NamedTuple

from kbl.render.labels import ems, wrapped
from kbl.render.layout import Cell, Layout, lay_out
from kbl.render.markup import Markup, tag
from kbl.render.outline import Graph
from kbl.render.theme import INK, LINE, MONOSPACE, MUTED, SANS, tone_of

MAX_EDGES, MAX_LEVELS = 400, 30
_COMFORTABLE_WIDTH, _MARGIN, _TITLE_HEIGHT, _LEADING, _ARROW = 1200, 16, 30, 1.4, 7

Point = tuple[float, float]


class _Line(NamedTuple):
    text: str
    font_size: float
    colour: str


class _Block:
    """Centred lines of text with padding around them."""

    def __init__(self, text: object, note: object, padding: Point) -> None:
        self.lines = [_Line(line, 13, INK) for line in wrapped(text, 24)]
        self.lines += [_Line(line, 11, MUTED) for line in wrapped(note, 28)]
        self.width = max((ems(line.text) * line.font_size + 2 * padding[0] for line in self.lines), default=0)
        self.height = sum(line.font_size * _LEADING for line in self.lines) + 2 * padding[1]
        self._top = padding[1] - self.height / 2

    def drawn(self, centre: Point, fill: str, border: str) -> Markup:
        x, y = centre
        corner = {"x": x - self.width / 2, "y": y - self.height / 2}
        parts = [tag("rect", **corner, width=self.width, height=self.height, rx=6, fill=fill, stroke=border)]
        y += self._top
        for text, font_size, colour in self.lines:
            parts.append(tag("text", text, x=x, y=y + font_size * 1.05, font_size=font_size, fill=colour))
            y += font_size * _LEADING
        return tag("g", *parts)


def canvas(width: float, height: float, *parts: Markup) -> Markup:
    width, height = ceil(width), ceil(height)
    size = {"width": width, "height": height, "viewBox": f"0 0 {width} {height}"}
    size["style"] = f"min-width: {0.7 * width:.0f}px"  # a page may shrink it, but not until it is illegible
    paper = tag("rect", width="100%", height="100%", fill="#fff")
    return tag("svg", paper, *parts, xmlns="http://www.w3.org/2000/svg", **size, font_family=MONOSPACE, role="img")


def to_svg(graph: Graph) -> Markup:
    """Grows downwards, or to the right if that fits a page better. Of a large graph it shows the top."""
    graph = _top_of(graph)
    boxes = {node: _Block(data["text"], data.get("note") or "", (11, 7)) for node, data in graph.nodes(data=True)}
    labels = {(tail, head): _Block("", label, (3, 0)) for tail, head, label in graph.edges(data="label", default="")}
    for node in graph:
        if (loop := labels.get((node, node))) and not loop.lines:
            loop.width = loop.height = 3 * _ARROW
    titles = {root: title for root in graph.graph["roots"] if (title := graph.nodes[root].get("title"))}

    def arranged(sideways: bool) -> Layout:
        def size(block: _Block) -> Point:
            return (block.height, block.width) if sideways else (block.width, block.height)

        return lay_out(graph, {n: size(box) for n, box in boxes.items()}, {e: size(box) for e, box in labels.items()})

    layout, sideways = arranged(False), False
    if layout.size[0] > _COMFORTABLE_WIDTH and not titles and (turned := arranged(True)).size[1] < layout.size[0]:
        layout, sideways = turned, True
    top = _MARGIN + _TITLE_HEIGHT * bool(titles)

    def point(across: float, along: float) -> Point:
        return (along + _MARGIN, across + top) if sideways else (across + _MARGIN, along + top)

    def path(commands: list[tuple[str, list[Point]]]) -> str:
        return "".join(name + " ".join("{:.1f},{:.1f}".format(*point(*p)) for p in ps) for name, ps in commands)

    parts = []
    for edge, route in layout.routes.items():
        line, head = _arrow(route, graph.has_edge(*edge[::-1]))
        parts += [tag("path", d=path(line), fill="none", stroke=LINE), tag("path", d=path(head), fill=LINE)]
    for edge, route in layout.routes.items():
        if labels[edge].lines:
            cell = min(route[1:-1], key=lambda cell: cell.layer)
            parts.append(labels[edge].drawn(point(cell.across, cell.along), "#fff", "none"))
    for node, cell in layout.boxes.items():
        parts.append(boxes[node].drawn(point(cell.across, cell.along), *tone_of(graph.nodes[node].get("kind"))))
    for root, title in titles.items():
        x = point(layout.boxes[root].across, 0)[0]
        parts.append(tag("text", title, x=x, y=top - 14, font_size=14, font_family=SANS, font_weight=600, fill=INK))
    width, height = point(*layout.size)
    return canvas(width + _MARGIN, height + _MARGIN, tag("g", *parts, text_anchor="middle"))


def _arrow(route: list[Cell], two_way: bool) -> tuple[list[tuple[str, list[Point]]], ...]:
    """The path commands for an edge's line and for its head. It runs straight within a layer, and bends between."""
    tail, head = route[0], route[-1]
    leaving, arriving = route[1].layer - tail.layer, head.layer - route[-2].layer
    aside = min(tail.size[0], head.size[0], 40) / 4 if two_way or arriving < 0 else 0.0
    start, end = (tail.across - aside * leaving, head.across - aside * arriving)
    tip = head.along - arriving * head.size[1] / 2
    base = tip - arriving * _ARROW
    line = [("M", [(start, tail.along + leaving * tail.size[1] / 2)])]
    stops = [(start, tail), *((cell.across, cell) for cell in route[1:-1]), (end, head)]
    if tail is head:
        turn, reach = route[1].across, route[1].band[0] + _ARROW
        line.append(("C", [(turn - 3 * aside, reach), (turn + 3 * aside, reach), (end, base)]))
        stops = []
    elif len(route) == 3 and route[1].band[0] == route[1].band[1]:
        del stops[1]
    for number, ((here, cell), (there, following)) in enumerate(pairwise(stops), 2):
        down = following.layer > cell.layer
        out, into = cell.band[down], following.band[not down]
        if number == len(stops):
            into = min(into, base) if down else max(into, base)
        middle = (out + into) / 2
        line += [("L", [(here, out)]), ("C", [(here, middle), (there, middle), (there, into)])]
    return [*line, ("L", [(end, base)])], [("M", [(end, tip), (end - 3.5, base), (end + 3.5, base)])]


def _top_of(graph: Graph) -> Graph:
    """As much as a picture can hold, level by level. A box says how many branches were left out below each node."""
    import networkx as nx

    roots = graph.graph["roots"]
    top: Graph = nx.DiGraph(roots=roots[:MAX_EDGES])
    top.add_nodes_from((root, graph.nodes[root]) for root in top.graph["roots"])
    for tail, head in islice(_edges_by_level(graph, top.graph["roots"]), MAX_EDGES):
        top.add_node(head, **graph.nodes[head])
        top.add_edge(tail, head, **graph.edges[tail, head])
    for node in list(top):
        if hidden := len(graph[node]) - len(top[node]):
            top.add_node(rest := object(), text=f"… {hidden:,} more")
            top.add_edge(node, rest)
    if len(roots) > MAX_EDGES:
        top.add_node(rest := object(), text=f"… {len(roots) - MAX_EDGES:,} more")
        top.graph["roots"] = [*top.graph["roots"], rest]
    return top


def _edges_by_level(graph: Graph, roots: list[Hashable]) -> Iterator[tuple[Hashable, Hashable]]:
    import networkx as nx

    for level in islice(nx.bfs_layers(graph, roots), MAX_LEVELS):
        yield from graph.edges(level)
