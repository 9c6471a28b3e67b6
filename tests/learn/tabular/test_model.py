"""The printed rules are the model."""

from datetime import date, timedelta

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import kbl
import kbl.learn
from kbl.estimators import C45Classifier, RulesClassifier
from kbl.learn.tabular.scoring import score

WORDS = ["a", "x", "X", "not", "红", "two words", "it's"]
NUMBERS = [-1.5, 0.0, 0.1, 0.3, 2.0, 1e6]
SCHEMA = {"colour": pl.String, "x": pl.Float64, "sepal length": pl.Float64}
HELPERS = {"c45": "class_c45_rule", "rules": "class_rule"}
LEARNERS = pytest.mark.parametrize("method", HELPERS)


def cells(words, numbers):
    number = st.sampled_from([None, *numbers])
    return st.tuples(st.sampled_from([None, *words]), number, number)


def frame(rows):
    return pl.DataFrame(rows, SCHEMA, orient="row")


def with_table(name, table):
    kb = kbl.KnowledgeBase()
    kb.add_table(name, table)
    return kb


def answers(kb, goal="class(?x, ?c)"):
    found = kb.query(goal)
    assert not found.unknown
    return sorted((answer["x"], answer["c"]) for answer in found)


@pytest.mark.parametrize(("method", "estimator"), [("c45", C45Classifier), ("rules", RulesClassifier)])
@settings(max_examples=25)
@given(
    labelled=st.lists(st.tuples(cells(WORDS, NUMBERS), st.sampled_from("ABc"), st.integers(1, 5)), max_size=25),
    new=st.lists(cells([*WORDS, "unseen"], [*NUMBERS, -1.0, 0.2, 1.0, 5e5]), min_size=8, max_size=8),
)
def test_every_new_row_gets_the_one_class_that_the_learner_predicts(method, estimator, labelled, new):
    labelled = [(("a", 0.1, 2.0), "A", 2), *labelled]
    train = frame([row for row, _, times in labelled for _ in range(times)])
    labels = pl.Series("class", [label for _, label, times in labelled for _ in range(times)])
    new = frame([*new, (None, None, None)])
    fitted = estimator().fit(train, labels)
    text = str(getattr(kbl.learn, method)(with_table("training", train.with_columns(labels)), "class"))
    assert text.partition("@learned")[2] == str(fitted.rules_).partition("@learned")[2]
    assert "training(" not in text

    kb = with_table("new", new)
    kb.tell(text)
    assert not kb.diagnostics
    assert answers(kb) == [(f"new_{row}", label) for row, label in enumerate(fitted.predict(new), 1)]


@LEARNERS
def test_thresholds_and_counts_are_those_of_the_engine(method, executor):
    incomes = [*range(0, 20_000, 37), 7999, 8000]
    table = pl.DataFrame({"debt": [i % 7 for i in range(len(incomes))], "income": incomes})
    kb = with_table("t", table.with_columns(pl.Series("class", ["yes" if i >= 8000 else "no" for i in incomes])))
    learned = getattr(kbl.learn, method)(kb, "class")
    assert f"income(x, v) ∧ v ≤ 7999 → {HELPERS[method]}(x, 1, no)  @(covers = 218, errors = 0)" in str(learned)
    kb = with_table("new", pl.DataFrame({"income": [7999, 8000, None]}))
    kb.tell(str(learned))
    assert answers(kb) == [("new_1", "no"), ("new_2", "yes"), ("new_3", "yes")]
    assert "covers 218" in str(kb.why("class(new_1, no)"))


@LEARNERS
def test_beside_the_training_table_the_rules_fill_only_its_empty_cells(method):
    labels = ["low"] * 20 + ["high"] * 20 + ["low", None]
    kb = with_table("t", pl.DataFrame({"size": [1] * 20 + [9] * 22, "class": labels}))
    before = answers(kb, "class(?x, ?c) ∧ ¬unknown(?c)")
    learned = getattr(kbl.learn, method)(kb, "class")
    kb.tell(str(learned))
    assert answers(kb) == sorted([*before, ("t_42", "high")])
    assert not kb.check()


@LEARNERS
def test_a_row_whose_derived_attribute_is_undecided_gets_a_class(method):
    definition = "width(x, w) ∧ height(x, h) ∧ w > h → lying(x)"
    sides = [(w, h) for w in range(9) for h in range(9)]
    table = pl.DataFrame(
        [(w, h, "flat" if w > h else "tall") for w, h in sides], ["width", "height", "class"], orient="row"
    )
    kb = with_table("t", table)
    kb.tell(definition)
    text = str(getattr(kbl.learn, method)(kb, "class"))
    assert f"\nlying(x) → {HELPERS[method]}(x, 1, flat)" in text
    kb = with_table("new", pl.DataFrame({"width": [30, 20, None], "height": [20, 30, 1]}))
    kb.tell(f"{definition}\n{text}")
    assert answers(kb) == [("new_1", "flat"), ("new_2", "tall"), ("new_3", "tall")]


def test_a_second_model_does_not_share_the_first_ones_helper():
    kb = with_table("t", pl.DataFrame({"size": [1] * 20 + [9] * 30, "class": ["low"] * 20 + ["high"] * 30}))
    kb.add(kbl.learn.rules(kb, "class"))
    assert "class_rule2(x, 1, low)" in str(kbl.learn.rules(kb, "class"))


@LEARNERS
def test_rows_for_which_an_open_predicate_is_undecided_fall_to_the_default(method):
    kb = with_table("t", pl.DataFrame({"size": [1] * 40, "class": ["yes"] * 30 + ["no"] * 10}))
    kb.tell("@open vouched/1\n" + " ".join(f"vouched(t_{row})." for row in range(1, 31)))
    kb.add(getattr(kbl.learn, method)(kb, "class"))
    assert score(kb, "class").accuracy == 1


@LEARNERS
def test_dates_get_thresholds(method):
    days = [date(2024, 1, 1) + timedelta(day) for day in range(100)]
    kb = with_table("t", pl.DataFrame({"shop": ["a", "b"] * 50, "day": days, "class": ["early"] * 31 + ["late"] * 69}))
    text = str(getattr(kbl.learn, method)(kb, "class"))
    kb = with_table("new", pl.DataFrame({"day": [date(2023, 5, 5), date(2024, 1, 31), date(2024, 2, 1)]}))
    kb.tell(text)
    assert answers(kb) == [("new_1", "early"), ("new_2", "early"), ("new_3", "late")]


def test_a_column_may_mix_kinds_of_value():
    values = ["3", "w", "[1, 2]", "f(z)", "0.5", "u", "'3'"]
    kb = kbl.KnowledgeBase()
    kb.tell("@columns t(a: any, b: text, class: text)")
    rows = [(values[i % 7], "pq"[i % 2], "yes" if i % 7 > 1 and i % 2 else "no") for i in range(70)]
    kb.tell("\n".join(f"a(r{i}, {a}). b(r{i}, {b}). class(r{i}, {c})." for i, (a, b, c) in enumerate(rows)))
    kb.tell(str(kbl.learn.rules(kb, "class")))
    assert score(kb, "class").accuracy == 1
