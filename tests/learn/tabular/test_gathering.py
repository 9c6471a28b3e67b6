"""Which rows and attributes a learner gets, and what it says when there are none."""

import os
import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest

import kbl
import kbl.learn
from kbl.learn.datasets.gathering import dataset_of
from kbl.logic.errors import LearningError

SAMPLES = Path(__file__).parents[3] / "kb"
LEARNERS = pytest.mark.parametrize("method", ["id3", "c45", "rules"])


def table(**columns):
    kb = kbl.KnowledgeBase()
    kb.add_table("t", pl.DataFrame(columns))
    return kb


def cells(data):
    return {a.name: [[*a.values, None][code] for code in a.codes] for a in data.attributes}


def test_derived_predicates_are_attributes_unless_they_depend_on_the_target():
    kb = table(size=[1, 5, None], y=["p", "q", "p"])
    kb.tell("""
        size(x, s) ∧ s > 2 → big(x)
        size(x, s) → double(x, 2*s)
        size(x, s) ∧ n ∈ {1, 2} → several(x, n)
        y(x, p) → leak(x)
        t(x) ∧ ¬leak(x) → indirect(x)
        elsewhere(z).
    """)
    data = dataset_of(kb, "y")
    assert cells(data) == {"size": [1, 5, None], "big": ["false", "true", None], "double": [2, 10, None]}
    assert data.notes == (
        "indirect is left out: it depends on y.",
        "leak is left out: it depends on y.",
        "several is left out: a row has several values for it.",
    )


@pytest.mark.parametrize("rows", [20, 300])
def test_identifiers_are_left_out_with_a_note(rows):
    numbers = list(range(1, rows + 1))
    kb = table(
        n=numbers,
        name=[f"p{i}" for i in numbers],
        customer_id=[7 * i for i in numbers],
        income=[900 + 13 * i for i in numbers],
        y=[i % 2 for i in numbers],
    )
    assert list(cells(dataset_of(kb, "y"))) == ["income"]
    assert "% customer_id is left out: it identifies the rows." in str(kbl.learn.c45(kb, "y"))
    assert list(cells(dataset_of(kb, "y", attributes=["name", "n"]))) == ["n", "name"]


@pytest.mark.parametrize("repeats", [1, 100])
def test_rows_are_matched_by_key_and_those_without_a_class_are_left_out(repeats):
    kb = table(a=["u", None, "v", "w"] * repeats, b=[0.5, 2, None, 3] * repeats, y=["p", "q", "p", None] * repeats)
    assert cells(dataset_of(kb, "y")) == {"a": ["u", None, "v"] * repeats, "b": [0.5, 2, None] * repeats}
    assert len(dataset_of(kb)) == 4 * repeats


@LEARNERS
@pytest.mark.parametrize(
    ("kb", "target", "message"),
    [
        (kbl.KnowledgeBase, "y", "there is no table"),
        (lambda: table(a=[1], y=[1]), None, "name the column"),
        (lambda: table(colour=[1], y=[1]), "color", "did you mean colour"),
        (lambda: table(a=[], y=[]), "y", "no row has a value"),
        (lambda: table(a=[1], y=[None]), "y", "no row has a value"),
        (lambda: table(y=["p", "q"]), "y", "no attribute"),
        (lambda: table(a=["u", "v"] * 5, y=[i / 4 for i in range(10)]), "y", "10 different numbers, not classes"),
        (lambda: table(a=[1] * 1001, y=[f"c{i}" for i in range(1001)]), "y", "limit is 1,000 classes"),
    ],
)
def test_unusable_input_is_explained(method, kb, target, message):
    with pytest.raises(LearningError, match=message):
        getattr(kbl.learn, method)(kb(), target)


@pytest.mark.parametrize(
    ("method", "option", "value"),
    [
        ("c45", "confidence", 0),
        ("c45", "min_rows", 0),
        ("rules", "simplicity", float("nan")),
        ("rules", "ignore", ["nothing"]),
        ("id3", "order", ["nothing"]),
    ],
)
def test_bad_options_are_refused(method, option, value):
    with pytest.raises(LearningError, match=f"{option}|no attribute nothing"):
        getattr(kbl.learn, method)(table(a=[1, 2], y=["p", "q"]), "y", **{option: value})


@LEARNERS
@pytest.mark.parametrize(
    ("a", "y", "remark"),
    [([1], ["p"], "only one row"), ([1, 2], ["p", "p"], "same y"), ([1, 1, 1], ["p", "q", "p"], "No attribute")],
)
def test_with_nothing_to_learn_every_row_gets_the_commonest_class(method, a, y, remark):
    text = str(getattr(kbl.learn, method)(table(a=a, y=y), "y"))
    assert remark in text
    kb = table(a=[7])
    kb.tell(text)
    assert list(kb.query("y(t_1, ?c)")) == [{"c": "p"}]


def test_the_rules_do_not_depend_on_the_hash_seed():
    script = "import kbl, kbl.learn, sys; print(kbl.learn.rules(kbl.load(sys.argv[1]), '保险类别'))"
    command = [sys.executable, "-X", "utf8", "-c", script, SAMPLES / "insurance.csv"]
    printed = subprocess.check_output(command, env=os.environ | {"PYTHONHASHSEED": "1"}, encoding="utf-8")
    assert printed == f"{kbl.learn.rules(kbl.load(SAMPLES / 'insurance.csv'), '保险类别')}\n"


@LEARNERS
def test_progress_is_reported(method):
    messages = []
    getattr(kbl.learn, method)(kbl.load(SAMPLES / "insurance.csv"), "保险类别", progress=messages.append)
    assert messages[0] == "growing level 1 of the tree: 12 rows left"
