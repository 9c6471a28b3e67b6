"""A graph as a page: its picture, and the whole of it as an outline that folds."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from itertools import takewhile

from kbl.render.markup import Markup, escaped, page, scrolling, tag
from kbl.render.outline import Entry, Graph, unfold
from kbl.render.svg import to_svg
from kbl.render.theme import OUTLINE_STYLE, TONES

_OPEN_LINES = 60


def to_html(graph: Graph) -> str:
    """The page's heading is the graph's `title`, or else its root's text. A large graph has its outline first."""
    roots = graph.graph["roots"]
    title = graph.graph.get("title") or (str(graph.nodes[roots[0]]["text"]).split("\n")[0] if roots else "Nothing")
    picture = scrolling(to_svg(graph))
    if len(graph) > _OPEN_LINES:
        return page(title, outline(graph), tag("h2", "Picture"), picture)
    return page(title, picture, tag("h2", "Outline"), outline(graph))


def outline(graph: Graph) -> Markup:
    """Nested `details` elements, which fold without a script, with their own style: any page can hold them.

    The upper levels are open, as far as they fit on a screen.
    """
    trees = list(unfold(graph))
    linked = dict.fromkeys(entry.node for tree in trees for entry in tree if entry.section or entry.repeated)
    anchors = {node: f"n{number}" for number, node in enumerate(linked)}
    depths = sorted(entry.depth for tree in trees for entry in takewhile(lambda e: e.depth or not e.section, tree))
    open_levels = depths[_OPEN_LINES] - 1 if len(depths) > _OPEN_LINES else len(depths)
    parts = [Markup("".join(_tree(graph, tree, anchors, open_levels))) for tree in trees]
    titles = [graph.nodes[root].get("title") for root in graph.graph["roots"]]
    sections = [tag("section", *parts)]
    if all(titles):
        sections = [tag("section", tag("h3", title), part) for title, part in zip(titles, parts, strict=True)]
    return tag("div", tag("style", Markup(OUTLINE_STYLE)), *sections, class_="outline")


def _tree(graph: Graph, entries: list[Entry], anchors: dict[Hashable, str], open_levels: int) -> Iterator[str]:
    nesting, continued = 0, False
    for node, depth, label, _, opens, repeated, section in entries:
        yield "</div></details>" * (nesting - depth)
        if section and not depth and not continued:
            continued = True
            yield "<details><summary><span>deeper branches, continued</span></summary><div>"
        attributes = graph.nodes[node]
        line = f"<b class={attributes['kind']}>" if attributes.get("kind") in TONES else "<b>"
        line += f"{escaped(attributes['text'])}</b>"
        if label or (section and not depth):
            line = f"{escaped(label)}: {line}" if label else f"({section}) {line}"
        if repeated or (section and depth):
            line += f" <a href=#{anchors[node]}>see {'above' if repeated else f'({section}) below'}</a>"
        elif note := attributes.get("note"):
            line += f" <span>{escaped(note)}</span>"
        if opens:
            # A link to the branches, and not to the summary, makes the browser unfold them.
            anchor = f" id={anchors[node]}" if node in anchors else ""
            state = " open" if (depth if continued else depth < open_levels) else ""
            yield f"<details{state}><summary>{line}</summary><div{anchor}>"
        else:
            yield f"<p>{line}</p>"
        nesting = depth + opens
    yield "</div></details>" * (nesting + continued)
