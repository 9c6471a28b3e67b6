"""What a neural learner writes is knowledge: it loads beside a new table and answers as the network does."""

import numpy as np
import polars as pl
import pytest

import kbl
from kbl import learn
from kbl.learn.datasets.gathering import dataset_of
from kbl.learn.datasets.inputs import Inputs
from kbl.learn.tabular.scoring import score
from kbl.logic.errors import LearningError


def mixed(rows=90, seed=0):
    """Its names and values look like variables, functions and syntax."""
    random = np.random.default_rng(seed)
    size, income = random.normal(size=rows).round(2), random.normal(9000, 2000, rows).round()
    colour = random.choice(["x", "it's", "{红} % ?v"], rows)
    merit = size + (income - 9000) / 2000 + (colour == "x")
    return pl.DataFrame(
        {
            "v": [None if row % 9 == 0 else cell for row, cell in enumerate(size.tolist())],
            "max": income,
            "sum {w}": [None if row % 7 == 0 else cell for row, cell in enumerate(colour.tolist())],
            "c": np.select([merit > 1, merit > -0.5], ["u", "K"], "it's\nlow"),
        }
    )


def holding(frame, name="known"):
    kb = kbl.KnowledgeBase()
    kb.add_table(name, frame.with_row_index(), key="index")
    return kb


def answers(learned, frame, target="c"):
    kb = holding(frame.drop(target, strict=False), "unseen")
    kb.tell(str(learned))
    assert not kb.diagnostics
    return [answer["a"] for answer in kb.query(f"{target}(?x, ?a)")]


@pytest.mark.parametrize("options", [{}, {"unit": "sigmoid", "hidden": [4, 3]}, {"unit": "piecewise", "hidden": "5"}])
def test_the_rules_give_the_network_s_own_predictions_on_new_rows(options):
    learned = learn.backprop(holding(mixed()), "c", passes=60, **options)
    inputs, unseen = Inputs(dataset_of(holding(mixed()), "c")), dataset_of(holding(mixed(40, seed=1)), "c")
    expected = learned.details["network"].outputs(inputs.array(unseen)).argmax(axis=1)
    assert len(set(expected)) > 1
    assert answers(learned, mixed(40, seed=1)) == [unseen.classes.values[code] for code in expected]


@pytest.mark.parametrize("method", ["perceptron", "hebb", "boltzmann", "backprop"])
@pytest.mark.parametrize("columns", [["v", "max", "sum {w}"], ["max"]])
@pytest.mark.parametrize("classes", [2, 3])
def test_the_stated_fit_is_what_the_engine_finds(method, columns, classes):
    frame = mixed(40).select(*columns, pl.col("c") if classes == 3 else pl.col("c") == "u")
    kb = holding(frame)
    learned = getattr(learn, method)(kb, "c", **({} if method == "hebb" else {"passes": 20}))
    kb.add(learned)
    assert f"Right on {score(kb, 'c').right} of 40 training rows" in " ".join(learned.comments)


def test_a_perceptron_separates_columns_of_very_different_sizes():
    income, share = np.random.default_rng(0).uniform([1000, 0], [90_000, 0.001], (200, 2)).T
    margin = income / 90_000 - share * 1000
    frame = pl.DataFrame({"income": income, "share": share, "c": margin > 0}).filter(abs(margin) > 0.05)
    assert answers(learn.perceptron(holding(frame), "c"), frame) == frame["c"].cast(str).to_list()


def test_a_saved_network_answers_and_explains(tmp_path):
    kb = holding(mixed())
    kb.add(learn.backprop(kb, "c"))
    kb.save(tmp_path / "all.kb")
    kb = kbl.load(tmp_path / "all.kb")
    kb.tell("v(new, 2). max(new, 14000).")
    assert list(kb.query("c(new, ?a)")) == [{"a": "u"}]
    assert "_output(new, " in str(kb.why("c(new, u)"))


def test_an_empty_cell_that_training_never_met_leaves_the_answer_unknown():
    kb = kbl.KnowledgeBase()
    kb.add(learn.backprop(holding(mixed()), "c", passes=5))
    kb.tell("v(new, 2).")
    (unknown,) = kb.query("c(new, ?a)").unknown
    assert "max(new, _)" in unknown.missing


def test_two_networks_never_mix_their_weights_and_a_seed_repeats_one():
    first, again, other = (learn.backprop(holding(mixed()), "c", seed=seed, passes=5) for seed in (1, 1, 2))
    assert str(first) == str(again)
    assert dict(first.origin.notes)["network"] != dict(other.origin.notes)["network"]


def test_measurements_are_predicted_as_numbers():
    x = np.linspace(-3, 3, 60).round(2)
    frame = pl.DataFrame({"x": x, "c": 1000 + 50 * x * x})
    found = answers(learn.backprop(holding(frame), "c"), frame)
    assert list(map(float, found)) == pytest.approx(frame["c"].to_list(), rel=0.04)


def test_a_derived_attribute_is_an_input():
    kb = holding(mixed())
    kb.tell("max(x, m) ∧ m > 9000 → rich(x)")
    kb.add(learned := learn.backprop(kb, "c", passes=30))
    assert "rich(x) → " in str(learned)
    assert f"Right on {score(kb, 'c').right} of 90" in learned.comments[1]


def test_fidelity_is_measured_on_rows_that_the_rules_were_not_distilled_from():
    kb = holding(mixed(200))
    learned = learn.backprop(kb, "c", distill=True)
    held_out, notes = learned.details["held_out"], dict(learned.origin.notes)
    assert (notes["rows"], len(held_out)) == (140, 60)
    by_network = answers(learn.backprop(kb, "c"), mixed(200)[held_out])
    agreed = np.equal(answers(learned, mixed(200)[held_out]), by_network).mean()
    assert float(notes["fidelity"]) == pytest.approx(agreed, abs=0.001)
    assert agreed > max(map(by_network.count, by_network)) / 60


def test_competing_units_find_the_groups():
    groups = np.arange(90) % 3
    points = np.random.default_rng(0).normal(size=(90, 2)) + np.array([[0, 0], [12, 0], [0, 12]])[groups]
    frame = pl.DataFrame(points * [1, 1000])
    winners = answers(learn.competitive(holding(frame), units=3), frame, "winner")
    assert len(set(zip(groups, winners, strict=True))) == len(set(winners)) == 3


def test_hopfield_completes_the_rows_of_another_table_in_their_own_values():
    stored = pl.DataFrame([list("###..."), list("#.#.#.")], orient="row", schema=list("abcdef"))
    kb = kbl.KnowledgeBase()
    kb.add(learn.hopfield(holding(stored)))
    kb.tell("a(part, '#'). b(part, '#'). c(part, '#').")
    assert "".join(answer["v"] for answer in kb.query("hopfield_recalled(part, ?c, ?v)")) == "###..."


def test_hopfield_needs_two_units():
    with pytest.raises(LearningError, match="unit-count"):
        learn.hopfield(holding(pl.DataFrame({"a": [1, -1], "name": ["p", "q"]})), "name")


def test_hopfield_says_when_it_is_overfull():
    learned = learn.hopfield(holding(pl.DataFrame(np.random.default_rng(0).choice([-1, 1], (12, 10)))))
    assert any("will not be recalled" in comment for comment in learned.comments)


@pytest.mark.parametrize(
    ("method", "options", "code"),
    [
        ("perceptron", {"rate": 0}, "bad-option"),
        ("perceptron", {"rate": float("nan")}, "bad-option"),
        ("perceptron", {"weights": ["1"]}, "bad-option"),
        ("perceptron", {"unit": "round"}, "bad-option"),
        ("backprop", {"hidden": ["two"]}, "bad-option"),
        ("backprop", {"hidden": [0]}, "bad-option"),
        ("backprop", {"hidden": [5000, 5000]}, "too-large"),
        ("backprop", {"seed": -1}, "bad-option"),
        ("boltzmann", {"passes": 10**6}, "too-large"),
        ("competitive", {"units": 500}, "few-rows"),
        ("hopfield", {}, "not-binary"),
    ],
)
def test_bad_options_are_refused(method, options, code):
    with pytest.raises(LearningError, match=code):
        getattr(learn, method)(holding(mixed()), "c", **options)


@pytest.mark.parametrize("method", ["perceptron", "backprop", "hebb", "boltzmann"])
@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ({"a": [], "c": []}, "no row"),
        ({"a": [1], "c": [1]}, "only one row"),
        ({"a": [1, 1], "c": [0, 1]}, "every attribute is constant"),
        ({"a": [0, 1], "c": [1, 1]}, "every row has the same c"),
        ({"a": [0, 1e200], "c": [0, 1]}, "too large"),
        ({"a": [0, 1e-200], "c": [0, 1]}, "too close together"),
    ],
)
def test_tables_with_nothing_to_learn_get_a_clear_message(method, cells, message):
    with pytest.raises(LearningError, match=message):
        getattr(learn, method)(holding(pl.DataFrame(cells, strict=False)), "c")
