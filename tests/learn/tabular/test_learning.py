"""What the learners find."""

from collections import Counter
from decimal import Decimal
from math import log2

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kbl.learn.datasets.dataset import Attribute, Dataset
from kbl.learn.tabular.c45 import c45_list, c45_tree
from kbl.learn.tabular.conditions import Condition, threshold
from kbl.learn.tabular.lists import deciding, predict, size
from kbl.learn.tabular.rules import learn_list
from kbl.learn.tabular.splits import Level, measure


def c45(data):
    return c45_list(c45_tree(data))


LEARNERS = pytest.mark.parametrize("learn", [c45, learn_list])


def dataset(columns, labels):
    def attribute(name, cells):
        values, codes = np.unique(cells * 1 if cells.dtype == bool else cells, return_inverse=True)
        return Attribute.of(name, values.tolist(), codes)

    return Dataset(tuple(attribute(f"a{i}", cells) for i, cells in enumerate(columns)), attribute("y", labels))


def naive_entropy(rows, branch):
    sizes, cells = Counter(branch(value) for value, _ in rows), Counter((branch(value), label) for value, label in rows)
    return -sum(count * log2(count / sizes[way]) for (way, _), count in cells.items()) / len(rows)


@settings(max_examples=60)
@given(
    st.lists(st.lists(st.tuples(st.integers(0, 6), st.integers(0, 2)), min_size=1, max_size=12), min_size=1, max_size=4)
)
def test_splits_agree_with_the_naive_formula(nodes):
    codes, labels = np.array([row for rows in nodes for row in rows]).T
    sizes = np.array(list(map(len, nodes)))
    level = Level(np.arange(len(nodes)).repeat(sizes), labels, sizes, classes=3, fewest=1)
    by_value, cut = (measure(level, np.stack([codes % 2, codes]), ordered) for ordered in (False, True))
    for node, rows in enumerate(nodes):
        assert by_value.entropy[1, node] == pytest.approx(naive_entropy(rows, lambda value: value), abs=1e-8)
        bounds = sorted({value for value, _ in rows if value})[:-1]
        options = {b: naive_entropy(rows, lambda value, b=b: value and 1 + (value > b)) for b in bounds}
        assert cut.choices[1, node] == len(options)
        if options:
            best = pytest.approx(min(options.values()), abs=1e-8)
            assert (cut.entropy[1, node], options[cut.below[1, node]]) == (best, best)


@pytest.mark.parametrize(
    ("low", "high", "expected"),
    [("127", "128", "127"), ("70", "85", "80"), ("1.9", "3", "2.4"), ("-3", "4", "0"), ("0.29", "0.3", "0.29")],
)
def test_thresholds_are_round(low, high, expected):
    assert threshold(Attribute.of("a", [Decimal(low), Decimal(high)], np.arange(2)), 0, 1) == Decimal(expected)


@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=2, max_size=2, unique=True))
def test_a_threshold_separates_its_two_values(numbers):
    low, high = (Decimal(str(number)) for number in sorted(numbers))
    assert low <= threshold(Attribute.of("a", [low, high], np.arange(2)), 0, 1) < high


def planted(rows, noise):
    rng = np.random.default_rng(rows)
    x = rng.integers(5000, size=(6, rows))
    truth = np.select([(x[0] > 3137) & (x[1] <= 2500), x[2] > 4200], [1, 2], 0)
    return dataset(x, np.where(rng.random(rows) < noise, rng.integers(3, size=rows), truth)), truth


@LEARNERS
@pytest.mark.parametrize("rows", [1500, 70_000])
def test_planted_rules_are_found_through_noise(learn, rows):
    data, truth = planted(rows, noise=0.2)
    rules = learn(data)
    assert (predict(rules, data) == truth).mean() > 0.98
    assert sum(size(rule.conditions) for rule in rules) <= 8
    decided = deciding(rules, data)
    wrong = predict(rules, data) != data.classes.codes
    assert [rule[2:] for rule in rules] == list(zip(np.bincount(decided), np.bincount(decided, wrong), strict=True))


@LEARNERS
def test_thresholds_are_exact_in_a_long_table(learn):
    rules = learn(planted(70_000, noise=0)[0])
    assert {condition.values[0] for rule in rules for condition in rule.conditions} == {3137, 2500, 4200}
    assert not any(rule.errors for rule in rules)


@LEARNERS
def test_a_rare_class_in_a_long_table_gets_its_rule(learn):
    x = np.random.default_rng(0).integers(100, size=(4, 100_000))
    rules = learn(dataset(x, np.where((x[0] == 0) & (x[1] >= 97), 2, x[2] > 49)))
    assert not any(rule.errors for rule in rules)


def test_pure_noise_gives_next_to_no_rules():
    rng = np.random.default_rng(0)
    assert len(learn_list(dataset(rng.integers(100, size=(8, 1000)), rng.random(1000) < 0.3))) <= 2


def test_an_exception_stands_before_its_rule():
    bird, penguin, hurt, _ = x = np.random.default_rng(0).choice(["no", "yes"], size=(4, 400), p=[0.4, 0.6])
    plane = x[3] == "yes"
    rules = learn_list(dataset(x, ((bird == "yes") | plane) & ~((penguin == "yes") & (hurt == "yes"))))
    assert not any(rule.errors for rule in rules)
    assert sum(size(rule.conditions) for rule in rules) == 4


@LEARNERS
def test_rules_that_differ_in_one_value_are_joined(learn):
    cities = np.array(list("abcdefghij")).repeat(10)
    assert learn(dataset([cities], np.isin(cities, list("bdg"))))[0].conditions == (Condition(0, "∈", ("b", "d", "g")),)


def test_simplicity_trades_fit_for_size():
    data, _ = planted(600, noise=0.3)
    assert len(learn_list(data, 0.2)) > len(learn_list(data)) > len(learn_list(data, 100))


def test_hundreds_of_values_give_one_rule_a_class():
    towns = np.arange(600).repeat(5)
    rules = c45(dataset([towns.astype(str)], towns % 3))
    assert [(size(rule.conditions), rule.errors) for rule in rules] == [(200, 0), (200, 0), (0, 0)]
