import numpy as np
import polars as pl
import pytest

import kbl


def table(seed, rows, signal=0.0):
    """The class is drawn at random, but for a share of the rows in which the first column decides it."""
    rng = np.random.default_rng(seed)
    columns = {f"c{i}": rng.choice(list("pqrs"), rows) for i in range(5)}
    columns |= {f"n{i}": rng.random(rows).round(3) for i in range(5)}
    decided = np.where(columns["c0"] < "r", "A", "B")
    kb = kbl.KnowledgeBase()
    classes = np.where(rng.random(rows) < signal, decided, rng.choice(["A", "B"], rows))
    kb.add_table("t", pl.DataFrame(columns | {"y": classes}))
    return kb


@pytest.mark.parametrize("method", ["rules", "c45"])
def test_noise_seldom_gives_a_rule(method):
    results = [getattr(kbl.learn, method)(table(seed, 60 + 20 * seed), "y") for seed in range(20)]
    defaults = [learned for learned in results if len(learned) == 1]
    assert len(defaults) >= 18
    assert "No attribute tells the classes apart better than chance." in defaults[0].comments


@pytest.mark.parametrize("method", ["rules", "c45"])
def test_a_weak_signal_is_kept(method):
    learned = getattr(kbl.learn, method)(table(0, 1000, signal=0.3), "y")
    assert "c0(x, " in str(learned)
    assert "chance" not in str(learned)


def test_a_short_table_gives_its_rules_with_a_remark():
    learned = kbl.learn.rules(table(0, 20), "y")
    assert len(learned) > 1
    assert "The rows are too few to rule out that the rules fit by chance." in learned.comments


def test_associations_say_how_many_may_be_chance():
    remark = "For 5 of them, the rows are too few to rule out chance."
    assert remark in kbl.learn.associations(table(0, 1000), "y", top=5).comments
    assert "chance" not in str(kbl.learn.associations(table(0, 1000, signal=0.8), "y", top=2))
