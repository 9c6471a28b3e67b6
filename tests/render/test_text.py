from itertools import pairwise

import pytest

import kbl
from kbl.render.networks import dependency_graph, scene_graph
from kbl.render.pictures import renderer_for, to_dot, to_html, to_svg, to_text
from kbl.render.tree import tree_lines
from kbl.syntax.parser import parse_query, parse_statements


def test_labels_notes_and_texts_of_several_lines(graph_of):
    graph = graph_of(("a", "b", "≤ 5"), ("a", "c", "> 5"), text={"a": "size\nH = 1"}, note={"b": "3 rows"})
    assert list(tree_lines(graph)) == ["size", "│  H = 1", "├─ ≤ 5: b   3 rows", "└─ > 5: c"]


def test_a_shared_node_is_opened_once(graph_of):
    assert to_text(graph_of("ab", "ac", "bc", "cd")) == "a\n├─ b\n│  └─ c\n│     └─ d\n└─ c   see above\n"


def test_two_trees_stand_side_by_side_if_they_fit(graph_of):
    graph = graph_of("甲乙", "xy", roots=["甲", "x"], title={"甲": "L", "x": "R"})
    assert list(tree_lines(graph)) == ["L        R", "甲       x", "└─ 乙    └─ y"]
    assert list(tree_lines(graph, width=10)) == ["L", "甲", "└─ 乙", "", "R", "x", "└─ y"]


def test_a_terminal_is_sent_no_control_characters(graph_of):
    assert to_text(graph_of(("\x1b[2J", "\u202e", "\r"))) == "\\x1b[2J\n└─ \\r: \\u202e\n"


def test_a_long_proof_grows_in_step_with_its_length(graph_of):
    graph = graph_of(*pairwise(range(5000)))
    assert max(map(len, tree_lines(graph))) < 100
    for draw in (to_text, to_html, to_dot):
        assert "4999" in (drawn := draw(graph))
        assert len(drawn) < 200 * len(graph)
    assert "… 1 more" in to_svg(graph)


def test_a_scene_as_a_semantic_network():
    scene = parse_query("on(a, b) ∧ ¬touch(a, b) ∧ under(b, a) ∧ red(a) ∧ between(c, a, b)").goal
    assert to_text(scene_graph(scene)).splitlines() == [
        "between",
        "├─ 1: c",
        "├─ 2: a   red",
        "│  └─ on, ¬touch: b",
        "│     └─ under: a   see above",
        "└─ 3: b   see above",
    ]


def test_rule_dependencies_reach_cycles_that_nothing_calls():
    rules = parse_statements("p(x) ∧ ¬r(x) → q(x). q(x) → p(x). r(x) → p(x). s(x) → ⊥.")
    assert to_text(dependency_graph(rules)).splitlines() == [
        "q/1   1 rule",
        "├─ p/1   2 rules",
        "│  ├─ q/1   see above",
        "│  └─ r/1",
        "└─ not: r/1",
        "⊥   1 rule",
        "└─ s/1",
    ]


def test_a_graph_with_no_nodes_can_be_drawn():
    graph = scene_graph([])
    assert to_text(graph) == ""
    assert "->" not in to_dot(graph)
    assert "<text" not in to_html(graph)


def test_the_suffix_picks_the_form():
    assert renderer_for("图.SVG") is to_svg
    with pytest.raises(kbl.InputError, match=r"\.svg, \.html, \.dot"):
        renderer_for("a.png")
