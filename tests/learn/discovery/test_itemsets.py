"""The miner against a count of every possible itemset and rule."""

from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kbl.learn.discovery import itemsets as miner
from kbl.learn.discovery.implications import implications
from kbl.learn.discovery.itemsets import Itemsets, TooManyItemsets, pack


def subsets(items, sizes):
    return [frozenset(subset) for size in sizes for subset in combinations(items, size)]


def listed(found):
    return {
        frozenset(found.members(depth, index)): count
        for depth, level in enumerate(found.levels)
        for index, count in enumerate(level.count)
    }


@settings(max_examples=60)
@given(st.integers(0, 10**6), st.integers(1, 150), st.integers(1, 7), st.sampled_from([1, 5, 1 << 21]))
def test_itemsets_and_rules_are_those_of_brute_force(seed, rows, items, batch):
    random = np.random.default_rng(seed)
    flags = random.random((items, rows)) < random.uniform(0.2, 1, (items, 1))
    least, size = int(random.integers(1, rows // 3 + 2)), int(random.integers(1, 9))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(miner, "_BATCH_WORDS", batch)
        found = Itemsets(pack(flags), least, 1000, size)

    counts = {subset: flags[list(subset)].all(axis=0).sum() for subset in subsets(range(items), range(size + 1))}
    frequent = {subset: count for subset, count in counts.items() if subset and count >= least}
    assert len(found) == len(frequent)
    assert listed(found) == frequent

    def confidence(conditions, conclusion):
        return counts[conditions | {conclusion}] / counts[conditions]

    confident = [(s - {c}, c) for s in frequent if len(s) > 1 for c in s if confidence(s - {c}, c) >= 0.5]
    expected = {
        (conditions, c, counts[conditions], counts[conditions | {c}])
        for conditions, c in confident
        if all(confidence(conditions, c) > confidence(s, c) for s in subsets(conditions, range(len(conditions))))
    }
    rules, redundant = implications(found, rows, 0.5, 0, np.ones(items, bool))
    assert {(frozenset(found.members(d, i)), *rest) for d, i, *rest in zip(*rules, strict=True)} == expected
    assert redundant == len(confident) - len(expected)


def test_the_limit_is_exact():
    bits = pack(np.ones((10, 3), bool))
    assert len(Itemsets(bits, 1, 1023)) == 1023
    with pytest.raises(TooManyItemsets):
        Itemsets(bits, 1, 1022)


@pytest.mark.parametrize("batch", [1, 1 << 21])
def test_rare_and_sparse_items_in_a_long_table_are_counted_right(batch, monkeypatch):
    monkeypatch.setattr(miner, "_BATCH_WORDS", batch)
    random = np.random.default_rng(0)
    flags = random.random((8, 5000)) < np.array([0.002, 0.002, 0.002, 0.03, 0.1, 0.11, 0.25, 0.5])[:, None]
    flags[:4, random.integers(5000, size=12)] = True
    found = Itemsets(pack(flags), 3, 1000)
    counts = {subset: flags[list(subset)].all(axis=0).sum() for subset in subsets(range(8), range(1, 9))}
    assert listed(found) == {subset: count for subset, count in counts.items() if count >= 3}
