import pytest

import kbl
from kbl.learn import rote
from kbl.learn.deductive.memory import Memory
from kbl.logic.errors import LearningError

ROUTES = """
flight(x, y) ∧ ¬shut(y) → route(x, y)
route(x, y) ∧ route(y, z) → route(x, z)
flight(oslo, rome). flight(rome, cairo). shut(lima). weather(oslo, snow).
"""


def told(text):
    kb = kbl.KnowledgeBase()
    kb.tell(text)
    return kb


def remembered(kb):
    return sorted(str(rule.heads[0]) for rule in kb.state.rules if rule.origin)


def with_function(kb, calls):
    @kb.function
    def f(x, y):
        calls.append((x, y))
        return 2 * x + 3 * y + 1

    return kb


@pytest.fixture
def routes():
    kb = told(ROUTES)
    kb.add(rote(kb, "route(oslo, ?to)"))
    assert remembered(kb) == ["route(oslo, cairo)", "route(oslo, rome)"]
    return kb


def test_the_textbook_calls_of_a_python_function():
    calls = []
    memory = Memory(with_function(kbl.KnowledgeBase(), calls), "f")
    assert [memory(0, 2), memory(6, -1), memory(0, 2)] == [7, 10, 7]
    assert (memory.evaluations, memory.hits, len(memory), calls) == (2, 1, 2, [(0, 2), (6, -1)])


@pytest.mark.parametrize(
    ("target", "calls"),
    [
        ("f(0, 2, ?z); f(6, -1, ?z); f(0, 2, ?z)", ()),
        ("f", [(0, 2), (6, -1), (0, 2)]),
        ("f/3", "f(0, 2); f(6, -1); f(0, 2)"),
    ],
)
def test_the_textbook_calls_of_a_predicate(target, calls):
    learned = rote(told("z = 2*x + 3*y + 1 → f(x, y, z)"), target, calls=calls)
    assert learned.details == {"evaluations": 2, "hits": 1, "stored": 2}
    assert [(str(rule.heads[0]), dict(rule.notes)["hits"]) for rule in learned] == [
        ("f(0, 2, 7)", 1),
        ("f(6, -1, 10)", 0),
    ]


def test_a_name_alone_remembers_every_answer():
    assert len(rote(told(ROUTES), "route")) == 3


def test_rules_look_up_a_saved_function_call(tmp_path):
    kb = with_function(told("point(x, y) → height(f(x, y))\npoint(0, 2). point(1, 1)."), [])
    kb.add(rote(kb, "f(0, 2)"))
    kb.save(tmp_path / "saved.kb")
    calls = []
    again = with_function(kbl.load(tmp_path / "saved.kb"), calls)
    assert [answer["h"] for answer in again.query("height(?h)")] == [6, 7]
    assert set(calls) == {(1, 1)}


def test_another_function_of_the_same_name_starts_afresh():
    kb = kbl.KnowledgeBase()

    def adding(step):
        return lambda x: x + step

    kb.function(adding(1), name="f")
    kb.add(rote(kb, "f(1)"))
    kb.function(adding(2), name="f")
    assert not remembered(kb)
    assert list(kb.query("?y = f(1)")) == [{"y": 3}]


def test_hits_add_up_through_save_and_load(routes, tmp_path):
    for hits in (1, 2):
        routes.save(tmp_path / "saved.kb")
        routes = kbl.load(tmp_path / "saved.kb")
        routes.add(learned := rote(routes, "route(oslo, ?to)"))
        assert learned.details["evaluations"] == 0
        assert [dict(rule.notes)["hits"] for rule in routes.state.rules if rule.origin] == [hits, hits]


def test_an_unrelated_change_keeps_the_memory(routes):
    routes.tell("weather(rome, sun).\nweather(x, sun) → warm(x)")
    assert len(remembered(routes)) == 2


@pytest.mark.parametrize(
    "change",
    [
        lambda kb: kb.retract("flight(rome, cairo)."),
        lambda kb: kb.tell("shut(cairo)."),
        lambda kb: kb.retract("route(x, y) ∧ route(y, z) → route(x, z)"),
        lambda kb: kb.tell("@open shut/1"),
    ],
    ids=["fact", "negated fact", "rule", "declaration"],
)
def test_a_change_in_its_grounds_drops_it_until_undone(routes, change):
    change(routes)
    assert not remembered(routes)
    assert routes.ask("route(oslo, cairo)") is not kbl.Truth.YES
    routes.undo()
    assert len(remembered(routes)) == 2


def test_a_case_drops_it_for_itself_alone(routes):
    assert not routes.case({"shut": [("cairo",)]}).ask("route(oslo, cairo)")
    assert len(remembered(routes)) == 2


def test_a_memory_saved_from_other_facts_is_inactive(routes, tmp_path):
    routes.save(path := tmp_path / "saved.kb")
    path.write_text(path.read_text(encoding="utf-8").replace("shut(lima)", "shut(cairo)"), encoding="utf-8")
    edited = kbl.load(path)
    assert not edited.ask("route(oslo, cairo)")
    assert [warning.code for warning in edited.diagnostics] == ["inactive-rule"]


def test_a_live_memory_forgets():
    memory = Memory(kb := told(ROUTES), "route")
    assert len(memory.solve("route(oslo, ?to)")) == 2
    kb.tell("flight(cairo, doha).")
    assert (len(memory.solve("route(oslo, ?to)")), memory.hits) == (3, 0)


@pytest.mark.parametrize("target", [None, "nothing", "route(?x, ?x)", "route(1, 2, 3)", "route(1, 2) ∧ shut(1)"])
def test_unusable_targets(target):
    with pytest.raises(LearningError):
        rote(told(ROUTES), target)


def test_examples_are_the_calls():
    kb = kbl.KnowledgeBase()
    kb.tell("z = 2*x + 3*y + 1 → f(x, y, z)\n@example f(0, 2, ?z)\n@example f(6, -1, ?z)")
    assert [rule.heads[0].args for rule in kbl.learn.rote(kb, "f")] == [(0, 2, 7), (6, -1, 10)]
