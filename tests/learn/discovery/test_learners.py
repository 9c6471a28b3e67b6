import re
import sys
from decimal import Decimal
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import kbl
from kbl import learn
from kbl.learn.discovery import discover
from kbl.logic.errors import LearningError

SAMPLES = Path(__file__).parents[3] / "kb" / "discovery"
BASKETS = [
    "bread butter jam",
    "bread butter",
    "bread butter tea",
    "bread butter jam",
    "tea lemon",
    "bread",
    "tea lemon",
]
THINGS = ["bread", "butter", "jam", "tea", "lemon"]


def holding(frame):
    kb = kbl.KnowledgeBase()
    kb.add_table("t", pl.DataFrame(frame))
    return kb


def customers():
    return kbl.load(SAMPLES / "customers.csv", key="customer")


def shaped(shape):
    baskets = [basket.split() for basket in BASKETS]
    pairs = [(number, thing) for number, basket in enumerate(baskets) for thing in basket]
    if shape == "facts":
        kb = kbl.KnowledgeBase()
        kb.add_facts("bought", pairs)
        return kb
    return holding(
        {
            "pairs": pl.DataFrame(pairs, orient="row", schema=["order", "thing"]),
            "marks": {thing: ["t" if thing in basket else None for basket in baskets] for thing in THINGS},
            "flags": {thing: [int(thing in basket) for basket in baskets] for thing in THINGS},
            "lists": {f"item{i}": [(b[:: (-1) ** n] + [None] * 2)[i] for n, b in enumerate(baskets)] for i in range(3)},
        }[shape]
    )


@pytest.mark.parametrize("shape", ["facts", "pairs", "marks", "flags", "lists"])
def test_every_shape_of_baskets_gives_the_same_rules(shape):
    kb = shaped(shape)
    learned = learn.associations(kb, support=0.25, confidence=0.8)
    found = {
        tuple(re.findall("|".join(THINGS), str(rule))): tuple(float(value) for _, value in rule.notes)
        for rule in learned
        if rule.label
    }
    assert found == {
        ("bread", "butter"): (0.571, 0.8, 1.4),
        ("butter", "bread"): (0.571, 1, 1.4),
        ("jam", "bread"): (0.286, 1, 1.4),
        ("jam", "butter"): (0.286, 1, 1.75),
        ("lemon", "tea"): (0.286, 1, 2.33),
    }
    kb.tell(str(learned))
    likely = kb.query("likely(?x, ?column, ?value, 0.8)")
    assert (len(likely), likely.unknown) == (5, [])


def test_a_column_can_be_named_as_the_basket():
    kb = holding({"price": [1, 2, 1, 2, 3], "thing": list("ababc"), "order": [1, 1, 2, 2, 3]})
    assert len(learn.associations(kb, "thing", basket="order").details["associations"]) == 2
    with pytest.raises(LearningError, match="which column holds the items"):
        learn.associations(kb, basket="order")


def test_a_tendency_is_no_fact_until_it_is_accepted():
    kb = kbl.load(SAMPLES / "baskets.kb")
    kb.add(learned := learn.associations(kb))
    assert kb.ask("bought(b7, butter)") is kbl.Truth.NO
    assert list(kb.query("likely(b7, bought, butter, ?c)")) == [{"c": Decimal("0.8")}]
    (label,) = (rule.label for rule in learned if "(x, bread) → likely(x, bought, butter" in str(rule))
    kb.add(accepted := learn.associations(kb, accept=True, only=[label]))
    assert len(accepted) == 1
    assert kb.ask("bought(b7, butter)") is kbl.Truth.YES


def test_a_tendency_fills_no_cell():
    kb = customers()
    learned = learn.associations(kb)
    kb.add(learned)
    kb.tell("occupation(new, retired).")
    assert kb.ask("plan(new, basic)") is kbl.Truth.UNKNOWN
    assert kb.ask("likely(new, plan, basic, _)") is kbl.Truth.YES


def test_each_rule_covers_in_the_engine_the_rows_that_the_miner_counted():
    kb = customers()
    learned = learn.associations(kb, top=30, confidence=0.6)
    assert any("≤" in str(rule.body) for rule in learned)
    for rule, counted in zip(learned, learned.details["associations"], strict=True):
        assert len({answer["x"] for answer in kb.query(rule.body)}) == counted.covers


def test_the_target_is_the_only_conclusion_and_redundant_rules_can_be_kept():
    pruned, whole = (learn.associations(customers(), "renewed", top=0, improvement=i) for i in (0, -1))
    assert {rule.heads[0].args[1] for rule in whole} == {"renewed"}
    assert 0 < len(pruned) < len(whole) / 2


@pytest.mark.parametrize("rows", [300, 40_000])
def test_too_low_a_support_is_refused_with_one_that_works(rows):
    kb = holding((np.random.default_rng(0).random((rows, 40)) < 0.7).astype(int))
    with pytest.raises(LearningError, match="support-too-low") as refusal:
        learn.associations(kb, support=0.01)
    workable = float(re.search(r"support of ([\d.]+) works", refusal.value.diagnostics[0].hint)[1])
    assert learn.associations(kb, support=workable).details["itemsets"] > 5000


def test_deviations_are_the_planted_rows_each_with_its_rule():
    random = np.random.default_rng(0)
    city = random.choice(["Lyon", "Porto", "Turin"], 300)
    country = [{"Lyon": "FR", "Porto": "PT", "Turin": "IT"}[name] for name in city]
    wrong, empty = np.flatnonzero(city == "Lyon")[:2]
    country[wrong], country[empty] = "PT", None
    kb = holding({"city": city, "country": country, "noise": random.random(300)})
    learned = learn.deviations(kb, "country")
    (found,) = learned.details["deviations"]
    assert (found.key, found.found, found.rule) == (f"t_{wrong + 1}", "country = PT", "city = Lyon → country = FR")
    kb.add(learned)
    deviants = kb.query("deviates(?x, ?column, ?expected)")
    assert (list(deviants), deviants.unknown) == ([{"x": found.key, "column": "country", "expected": "FR"}], [])


@pytest.mark.parametrize("source", ["table", "facts", "pairs", "marks", "flags", "lists"])
def test_the_rules_find_the_deviations_that_are_listed(source):
    kb = customers() if source == "table" else shaped(source)
    learned = learn.deviations(kb, confidence=0.8, top=30)
    kb.tell(str(learned))
    listed = {one.key for one in learned.details["deviations"]}
    assert {answer["x"] for answer in kb.query("deviates(?x, _, _)")} == listed != set()


def blobs(rows, seed):
    groups = np.arange(rows) % 3
    numbers = np.random.default_rng(seed).normal(size=(2, rows)) + np.array([[0, 15, 0], [0, 0, 15]])[:, groups]
    return {"width": numbers[0], "cost": 1000 * numbers[1], "kind": np.array(["a", "b", "b"])[groups]}


@pytest.mark.parametrize("algorithm", ["kmeans", "hierarchical", "gaussian", "density"])
def test_clusters_of_mixed_rows_are_found_and_their_rules_assign_new_rows(peer, algorithm):
    peer.module("sklearn")
    learned = learn.clusters(holding(blobs(90, 0)), algorithm=algorithm)
    kb = kbl.KnowledgeBase()
    kb.add_table("new", pl.DataFrame(blobs(30, 1)).with_row_index(), key="index")
    kb.tell(str(learned))
    assert len(learned) == 3
    assert [answer["k"] for answer in kb.query("cluster(?x, ?k)")] == [1, 2, 3] * 10


def test_without_scikit_learn_clusters_say_so_and_discovery_goes_on(monkeypatch):
    monkeypatch.setitem(sys.modules, "sklearn", None)
    with pytest.raises(LearningError, match="needs scikit-learn"):
        learn.clusters(customers())
    found = discover(customers())
    assert "needs scikit-learn" in found.html()
    assert found.tendencies.rules


@pytest.mark.parametrize("learner", [learn.associations, learn.deviations, learn.clusters, learn.competitive, discover])
@pytest.mark.parametrize(
    ("cells", "message"),
    [({"a": [], "b": []}, "no rows"), ({"a": [1], "b": [2]}, "only one row"), ({"a": [1, 1], "b": [2, 2]}, "constant")],
)
def test_tables_with_nothing_to_find_get_a_clear_message(learner, cells, message):
    with pytest.raises(LearningError, match=message):
        learner(holding(cells))


def test_a_basket_may_be_a_list():
    kb = kbl.KnowledgeBase()
    kb.tell("".join(f"basket(b{n}, [{', '.join(things.split())}]).\n" for n, things in enumerate(BASKETS)))
    new = kbl.KnowledgeBase()
    new.tell(f"{learn.associations(kb)}\nbasket(mine, [bread]).")
    assert list(new.query("likely(mine, contains, ?thing, ?confidence)")) == [
        {"thing": "butter", "confidence": Decimal("0.8")}
    ]


def test_rules_no_better_than_chance_are_not_called_rare():
    kb = holding({"order": [1, 1, 2, 2, 3, 3, 4, 4], "item": list("ababcaba")})
    assert "No rule does better than chance" in str(learn.associations(kb))
    assert learn.associations(kb, improvement=-1).rules


def test_a_basket_may_be_one_cell():
    kb = holding({"tid": range(len(BASKETS)), "items": [things.replace(" ", ", ") for things in BASKETS]})
    learned = learn.associations(kb)
    assert "contains(x, bread) → likely(x, contains, butter, 0.8)" in str(learned)
    assert discover(kb).tendencies.rules
