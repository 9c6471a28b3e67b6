import subprocess
from itertools import combinations
from xml.etree import ElementTree

import networkx as nx
from hypothesis import given
from hypothesis import strategies as st

from kbl.render.charts import line_chart
from kbl.render.pictures import to_dot, to_svg
from kbl.render.svg import MAX_EDGES

SVG = "{http://www.w3.org/2000/svg}"


def elements(svg, name):
    return list(ElementTree.fromstring(svg).iter(SVG + name))


def texts(svg):
    return [element.text for element in elements(svg, "text")]


@given(st.lists(st.tuples(st.integers(0, 9), st.integers(0, 9), st.text(max_size=40)), min_size=1, max_size=20))
def test_no_box_or_label_overlaps_another_or_leaves_the_picture(edges):
    graph = nx.DiGraph()
    graph.add_weighted_edges_from(edges, "label")
    nx.set_node_attributes(graph, {node: "字" * 4 * node + "x" for node in graph}, "text")
    graph.graph["roots"] = list(graph)
    svg = to_svg(graph)
    boxes = [[float(box.get(key)) for key in ("x", "y", "width", "height")] for box in elements(svg, "rect")[1:]]
    assert len(boxes) == len(graph) + sum(bool(label) for *_, label in graph.edges(data="label"))
    width, height = (float(elements(svg, "svg")[0].get(key)) for key in ("width", "height"))
    assert all(0 < x < x + w < width and 0 < y < y + h < height for x, y, w, h in boxes)
    for (x, y, w, h), (x2, y2, w2, h2) in combinations(boxes, 2):
        assert x + w < x2 or x2 + w2 < x or y + h < y2 or y2 + h2 < y


def test_premises_keep_their_order_and_titled_trees_stand_side_by_side(graph_of):
    svg = to_svg(graph_of("ab", "ac", "xy", "xz", roots=["a", "x"], title={"a": "L", "x": "R"}))
    across = {text.text: float(text.get("x")) for text in elements(svg, "text")}
    assert across["b"] < across["a"] == across["L"] < across["c"] < across["y"] < across["R"] < across["z"]


def test_a_wide_tree_is_turned_and_says_what_it_leaves_out(graph_of):
    svg = to_svg(graph_of(*(("all", number) for number in range(MAX_EDGES + 1234))))
    assert "… 1,234 more" in texts(svg)
    assert float(elements(svg, "svg")[0].get("width")) < 400


def test_graphviz_shows_names_as_they_are(peer, graph_of, hostile):
    graph = graph_of((hostile, "张三\0", '"\\'), ("x", "y"), roots=[hostile, "x"], title={"x": '"}<b>'})
    drawn = subprocess.run([peer("dot"), "-Tsvg"], input=to_dot(graph).encode(), capture_output=True, check=True)
    shown = "".join(texts(drawn.stdout)).replace(" ", "")
    for name in (hostile, "张三\\x00", '"\\', '"}<b>'):
        assert name.replace(" ", "") in shown


def test_a_long_curve_stays_small_and_keeps_its_spike():
    errors = [0.1] * 100_000
    errors[54_321], errors[7] = 1.0, float("nan")
    svg = line_chart({"<train>": errors})
    points = [tuple(map(float, point.split(","))) for point in elements(svg, "polyline")[0].get("points").split()]
    assert len(points) < 1200
    assert min(y for _, y in points) == min(float(line.get("y1")) for line in elements(svg, "line"))
    assert {"<train>", "100,000", "0.2", "1"} <= set(texts(svg))


def test_a_chart_of_nothing_or_of_zeros_has_axes():
    assert all("0" in texts(line_chart(series)) for series in ({}, {"a": []}, {"a": [0.0]}))
