import numpy as np
import polars as pl
import pytest

import kbl
from kbl.learn.tabular.scoring import cross_validate, score, stratified_folds
from kbl.logic.errors import EvaluationError, LearningError


def labelled(rules="", repeats=1):
    kb = kbl.KnowledgeBase()
    kb.add_table(
        "t", pl.DataFrame({"size": [1, 2, 8, 9, None] * repeats, "y": ["low", "low", "高", "高", "low"] * repeats})
    )
    kb.tell(rules)
    return kb


@pytest.mark.parametrize("repeats", [1, 100])
def test_wrong_rules_score_badly(repeats):
    rules = "size(x, s) ∧ s < 5 → y(x, {})\nsize(x, s) ∧ s > 5 → y(x, {})"
    assert score(labelled(rules.format("low", "高"), repeats), "y").accuracy == 0.8
    assert score(labelled(rules.format("高", "low"), repeats), "y").accuracy == 0


def test_rules_cannot_read_the_stated_class():
    assert score(labelled("y(x, c) → copy(x, c)\ncopy(x, c) → y(x, c)"), "y").unanswered == 5


def test_two_answers_count_as_none():
    kb = labelled("size(x, s) ∧ s < 9 → y(x, low)\nsize(x, s) ∧ s > 5 → y(x, 高)")
    assert str(score(kb, "y")).splitlines() == [
        "accuracy 60.0%: 3 of 5 rows",
        "rows with no single answer, counted as wrong: 2",
        "",
        "stated \\ answer  low  高  (none)",
        "            low    2   0       1",
        "             高    0   1       1",
    ]
    assert kb.ask("y(t_3, 高)") is kbl.Truth.YES


def test_a_faulty_rule_is_an_error_and_not_a_low_score():
    with pytest.raises(EvaluationError, match="zero"):
        score(labelled("size(x, s) ∧ 1/(s - 2) > 0 → y(x, low)"), "y")


def test_there_must_be_rules_and_enough_rows():
    with pytest.raises(LearningError, match="no rule concludes y"):
        score(labelled(), "y")
    with pytest.raises(LearningError, match="cannot divide 5 rows into 10 folds"):
        cross_validate(labelled(), "y", "c45")


def test_cross_validation_sets_existing_rules_aside():
    result = cross_validate(labelled("t(x) → y(x, wrong)", repeats=10), "y", "rules", 5)
    assert (result.rows, result.accuracy) == (50, 1)
    assert [dict(model.origin.notes)["rows"] for model in result.models] == [40] * 5


def test_cross_validation_is_not_fooled_by_a_learner_that_memorises():
    rng, kb = np.random.default_rng(0), kbl.KnowledgeBase()
    kb.add_table("t", pl.DataFrame({name: rng.integers(2, size=100) for name in "abcdefghijky"}))
    assert cross_validate(kb, "y", "id3", 3).accuracy < 0.65
    kb.add(kbl.learn.id3(kb, "y"))
    assert score(kb, "y").accuracy > 0.9


def test_folds_share_out_each_class():
    labels = np.repeat([0, 1], [30, 10])
    folds = stratified_folds(labels, 10, seed=1)
    assert [labels[folds == fold].tolist() for fold in range(10)] == [[0, 0, 0, 1]] * 10
    assert (folds != stratified_folds(labels, 10, seed=2)).any()
