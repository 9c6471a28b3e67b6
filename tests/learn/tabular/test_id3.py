from itertools import product
from pathlib import Path

import polars as pl
import pytest

import kbl
import kbl.learn
from kbl.learn.tabular.scoring import score

SAMPLES = Path(__file__).parents[3] / "kb"


@pytest.fixture
def insurance():
    return kbl.load(SAMPLES / "insurance.csv")


def paths(learned):
    return {
        ("".join(str(atom.args[1]) for atom in getattr(r.body, "parts", [r.body])), r.heads[0].args[1]) for r in learned
    }


def beside(learned, **columns):
    kb = kbl.KnowledgeBase()
    kb.add_table("new", pl.DataFrame(columns))
    kb.tell(str(learned))
    return kb


def test_insurance_gives_seven_rules(insurance):
    assert paths(kbl.learn.id3(insurance, "保险类别")) == {
        *[("女大", "A"), ("女中", "A"), ("女小", "C"), ("男已", "B")],
        *[("男未大", "B"), ("男未中", "C"), ("男未小", "C")],
    }


def test_a_forced_order_gives_the_books_eight_rules(insurance):
    assert paths(kbl.learn.id3(insurance, "保险类别", order=["性别", "年龄段", "婚状"])) == {
        *[("女大", "A"), ("女中", "A"), ("女小", "C"), ("男大", "B")],
        *[("男中未", "C"), ("男中已", "B"), ("男小未", "C"), ("男小已", "B")],
    }


def test_each_node_shows_its_entropies(insurance):
    learned = kbl.learn.id3(insurance, "保险类别")
    assert learned.trace[:2] == (
        "all: 12 rows (A 4, B 4, C 4), H = 1.5850",
        "  H given 性别 0.9183, 年龄段 1.1038, 婚状 1.4591: split on 性别",
    )
    assert "    H given 年龄段 0.6667, 婚状 0.4591: split on 婚状" in learned.trace
    graph = learned.details["graph"]
    assert graph.nodes[0] == {"text": "性别", "note": "12 rows (A 4, B 4, C 4), H = 1.5850", "kind": "split"}
    assert sum(kind == "leaf" for _, kind in graph.nodes(data="kind")) == 7


def test_a_tie_goes_to_the_earliest_column():
    learned = kbl.learn.id3(kbl.load(SAMPLES / "courses.csv"), "y")
    assert paths(learned) == {("1", "y3"), ("211", "y1"), ("212", "y2"), ("221", "y2"), ("222", "y3")}
    assert "    H given x1 1.0000, x2 1.0000: split on x1" in learned.trace


def test_the_printed_rules_classify_a_table_without_the_class(insurance):
    table = pl.read_csv(SAMPLES / "insurance.csv")
    kb = beside(kbl.learn.id3(insurance, "保险类别"), **table.drop("保险类别").to_dict())
    answers = {answer["x"]: answer["c"] for answer in kb.query("保险类别(?x, ?c)")}
    assert answers == {f"new_{row}": stated for row, stated in enumerate(table["保险类别"], 1)}


def test_unseen_values_and_empty_cells_stay_unknown(insurance):
    kb = beside(kbl.learn.id3(insurance, "保险类别"), 性别=["女", "女"], 年龄段=["老", None], 婚状=["已", "已"])
    assert [kb.ask("保险类别(?x, ?c)", x=row) for row in ("new_1", "new_2")] == [kbl.Truth.UNKNOWN] * 2
    assert "老" in str(kb.why("保险类别(new_1, ?c)"))


def test_it_splits_even_where_no_attribute_gains():
    a, b, c = zip(*product("01", repeat=3), strict=True)
    kb = kbl.KnowledgeBase()
    kb.add_table(
        "t", pl.DataFrame({"a": a, "b": b, "c": c, "odd": [row.count("1") % 2 for row in zip(a, b, c, strict=True)]})
    )
    kb.add(kbl.learn.id3(kb, "odd"))
    assert score(kb, "odd").accuracy == 1
