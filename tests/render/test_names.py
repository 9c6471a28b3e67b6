"""Whatever the names and values, a picture or report has the same elements, and shows them as text."""

import subprocess
from html.parser import HTMLParser
from xml.etree import ElementTree

import networkx as nx
import pytest

import kbl
from kbl.learn.discovery import discover
from kbl.render.charts import line_chart
from kbl.render.labels import visible
from kbl.render.pictures import to_dot, to_html, to_svg, to_text
from tests.render.awkward import awkward_texts

seeded = pytest.mark.parametrize("seed", range(5))


class Page(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.vocabulary, self.text = set(), ""
        self.feed(source)

    def handle_starttag(self, tag, attributes):
        self.vocabulary |= {tag, *(f"{tag} {name}" for name, _ in attributes)}

    def handle_data(self, data):
        self.text += data


def squeezed(text):
    return "".join(text.split())


def text_of(svg):
    return "".join(element.text or "" for element in ElementTree.fromstring(svg).iterfind(".//{*}text"))


def assert_shows(shown, texts):
    assert [text for text in texts if squeezed(visible(text)) not in squeezed(shown)] == []


def star(texts):
    """The texts as a title, a root, and the label, text and note of each branch."""
    title, root, *rest = texts
    graph = nx.DiGraph(roots=[0])
    graph.add_node(0, text=root, title=title)
    for node, (label, text, note) in enumerate(zip(rest[::3], rest[1::3], rest[2::3], strict=True), 1):
        graph.add_node(node, text=text, note=note, kind=text)
        graph.add_edge(0, node, label=label)
    return graph


@seeded
def test_pictures(seed):
    texts = awkward_texts(seed, 92)
    graph, page = star(texts), Page(to_html(star(texts)))
    assert_shows(text_of(to_svg(graph)), texts)
    assert_shows(text_of(line_chart({text: [1, 2] for text in texts[2:]}, *texts[:2])), texts)
    assert_shows(page.text, texts)
    assert page.vocabulary == Page(to_html(star(list(map(str, range(92)))))).vocabulary
    assert to_text(graph).replace("\n", "").isprintable()


@seeded
def test_graphviz(peer, seed):
    texts = awkward_texts(seed, 92)
    drawn = subprocess.run([peer("dot"), "-Tsvg"], input=to_dot(star(texts)).encode(), capture_output=True, check=True)
    assert_shows(text_of(drawn.stdout), texts)
    assert (drawn.stdout.count(b'class="node"'), drawn.stdout.count(b'class="edge"')) == (31, 30)


def discovered(texts):
    """From a table with these names and values, in which there is something of every kind to find."""
    table, key, first, second, target, *values = (f"n{number}{text}." for number, text in enumerate(texts))
    rows = [
        {key: values[6 + row], first: values[row % 2], second: values[2 + (row % 2 if row else 1)], "size": row % 7}
        | {target: values[4 + row % 2]}
        for row in range(80)
    ]
    kb = kbl.KnowledgeBase()
    kb.add_table(table, rows, key=key)
    return discover(kb, kb.state.vocabulary.tables[0].columns[-1][0])


@seeded
def test_the_report_and_its_knowledge(seed):
    found = discovered(texts := awkward_texts(seed, 91))
    plain = discovered([""] * 91)
    assert len(found.findings) == 4
    assert Page(found.html(texts[0])).vocabulary == Page(plain.html()).vocabulary
    kb = kbl.KnowledgeBase()
    kb.tell(str(found))
    assert list(kb.state.rules) == [rule for learned in found.findings for rule in learned]
    assert not any(kb.state.facts.values())
    assert str(found).replace("\n", "").isprintable()
