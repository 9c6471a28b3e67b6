"""Inputs large enough that the engine chooses its own methods. Nothing here is timed."""

import random
from pathlib import Path

import networkx as nx
import pytest

import kbl
from kbl.engine.columns.relation import ColumnSet
from kbl.logic.formulas import Pred

CLOSURE = "e(x,y) → p(x,y)\ne(x,y) ∧ p(y,z) → p(x,z)"


def with_edges(edges, rules, **limits):
    kb = kbl.KnowledgeBase(kbl.Limits(**limits))
    kb.add_facts("e", edges)
    kb.tell(rules)
    return kb


def random_edges(nodes, count, name=int):
    rng = random.Random(count)
    return [(name(int(nodes * rng.random() ** 2)), name(rng.randrange(nodes))) for _ in range(count)]


def test_a_recursion_of_200000_steps_is_answered_and_explained():
    kb = with_edges([(n, n + 1) for n in range(200_000)], "e(0,y) → p(y)\np(y) ∧ e(y,z) → p(z)")
    step, depth = kb.why("p(200000)").roots[0], 0
    while step.kind == "rule":
        step, depth = step.premises[0], depth + 1
    assert depth == 200_000


def test_an_endless_recursion_stops_by_default():
    kb = kbl.KnowledgeBase()
    kb.tell("nat(0)\nnat(x) → nat(x+1)")
    with pytest.raises(kbl.LimitError, match=r"nat\(x\) → nat"):
        kb.query("nat(?n)")


@pytest.mark.parametrize("goal", ["p(10, ?y)", "p(?x, 4990)"])
@pytest.mark.parametrize("rule", ["p(x,y) ∧ e(y,z)", "e(x,y) ∧ p(y,z)", "p(x,y) ∧ p(y,z)"])
def test_a_bound_query_derives_what_it_touches_and_not_the_closure(rule, goal):
    kb = with_edges([(n, n + 1) for n in range(5000)], f"e(x,y) → p(x,y)\n{rule} → p(x,z)", facts=30_000)
    assert len(kb.query(goal)) == 4990


@pytest.mark.parametrize(("length", "height"), [(16, 5), (1000, 1000)])
def test_a_transitive_rule_has_a_least_proof_until_there_are_too_many_to_compare(length, height):
    kb = with_edges([(n, n + 1) for n in range(length)], "e(x,y) → p(x,y)\np(x,y) ∧ p(y,z) → p(x,z)")
    assert nx.dag_longest_path_length(kb.why(f"p(0, {length})").graph) == height


def test_a_long_list_needs_no_deep_stack():
    kb = kbl.KnowledgeBase()
    assert [answer["r"][:2] for answer in kb.query("reverse(?l, ?r)", l=list(range(20_000)))] == [[19_999, 19_998]]


def test_a_long_chain_of_predicates_needs_no_deep_stack():
    kb = kbl.KnowledgeBase()
    kb.tell("@open p0/1\np0(1).\n" + "\n".join(f"p{n}(x) → p{n + 1}(x)" for n in range(1500)))
    assert (kb.ask("p1500(1)"), len(kb.why("p1500(1)").graph)) == (kbl.Truth.YES, 1501)


@pytest.mark.parametrize("name", [int, str, lambda n: n * 500_000])
def test_a_bulk_closure_equals_networkx(name):
    edges = random_edges(2000, 2200, name)
    kb = with_edges(edges, CLOSURE)
    expected = set(nx.transitive_closure(nx.DiGraph(edges), reflexive=False).edges)
    assert {(answer["x"], answer["y"]) for answer in kb.query("p(?x, ?y)")} == expected
    assert isinstance(kb.state.model.relation(Pred("p", 2)), ColumnSet)


@pytest.mark.parametrize("rule", ["p(x) ∧ e(x,y)", "p(x) ∧ e(x,y) ∧ e(z,y) ∧ p(z)"])
def test_a_recursion_that_thins_out_and_widens_again(rule):
    bursts = [(hub, leaf) for hub in (0, 2000) for leaf in range(10_000 + 10 * hub, 15_000 + 10 * hub)]
    kb = with_edges([*bursts, *((n, n + 1) for n in range(4000)), (7000, 7001)], f"p(0).\n{rule} → p(y)")
    assert len(kb.query("p(?x)")) == 14_001


def test_bulk_triangles_equal_a_plain_loop():
    edges = set(random_edges(2000, 80_000))
    onward = nx.DiGraph(list(edges))
    expected = sum((z, x) in edges for x, y in edges for z in onward[y])
    assert len(with_edges(edges, "e(x,y) ∧ e(y,z) ∧ e(z,x) → t(x,y,z)").query("t(?x, ?y, ?z)")) == expected


def test_a_small_change_patches_a_large_result():
    edges = [(n, n // 2) for n in range(1, 5000)]
    kb = with_edges(edges, CLOSURE)
    before = len(kb.query("p(?x, ?y)"))
    whole = kb.state.model.relation(Pred("p", 2))
    kb.tell("e(leaf, 4999).")
    assert len(kb.query("p(?x, ?y)")) == before + 14
    assert kb.state.model.relation(Pred("p", 2)).base is whole
    kb.retract("e(leaf, 4999).")
    assert len(kb.query("p(?x, ?y)")) == before


def test_wordnet(peer, capsys):
    from examples import wordnet

    if not Path(wordnet.NOUNS).exists():
        peer.missing("wordnet-base")
    wordnet.main(wordnet.NOUNS)
    printed = capsys.readouterr().out
    assert "743,241 ancestor pairs" in printed
    assert "kind_of('domestic_animal.01317541', 'animal.00015388')" in printed
