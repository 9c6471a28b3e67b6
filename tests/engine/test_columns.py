"""The column executor's shortcuts, each against the plain definition of what it stands for."""

import gc
import random
import tracemalloc
import weakref
from decimal import Decimal

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import kbl
from kbl.engine.codebook import Codebook
from kbl.engine.columns import numbers
from kbl.engine.columns.coding import decode, encode
from kbl.engine.columns.hashing import KeyTable
from kbl.engine.columns.keys import Packer
from kbl.engine.columns.relation import as_columns
from kbl.logic.builtins import FUNCTIONS
from kbl.logic.values import canonical_number

NEAR_EDGES = st.sampled_from([0, 2**30, 2**31, 10**15, 2**53, 2**63]).flatmap(lambda n: st.integers(n - 2, n + 2))
UNITS = st.integers(-999, 999) | st.integers(-(10**9), 10**9) | NEAR_EDGES
NUMBERS = st.builds(lambda units, places: canonical_number(Decimal(f"{units}E-{places}")), UNITS, st.integers(0, 4))
VALUES = NUMBERS | st.sampled_from(["text", Decimal("0.1000000000000000000001"), Decimal("0.30000000000000004")])


def typed(values):
    return [(type(value), str(value)) for value in values]


@settings(derandomize=True, max_examples=600, deadline=None)
@given(st.sampled_from(list(numbers.OPERATIONS)), st.lists(st.tuples(VALUES, VALUES), min_size=1, max_size=3))
def test_arithmetic_on_columns_is_exact_or_declines(builtin, pairs):
    book = Codebook()
    codes = numbers.computed(builtin, [encode(column, book) for column in zip(*pairs, strict=True)], book)
    if codes is not None:
        expected = [builtin.run(*pair) for pair in pairs]
        assert typed(decode(codes, book)) == typed(expected)
        assert codes.tolist() == encode(expected, book).tolist()


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.sampled_from(list(numbers.FOLDS)), st.lists(st.lists(VALUES, min_size=1, max_size=3), min_size=1, max_size=2))
def test_aggregates_on_columns_are_exact_or_decline(builtin, groups):
    book = Codebook()
    members = encode([value for group in groups for value in group], book)
    codes = numbers.folded(builtin, members, np.array(list(map(len, groups))), book)
    if codes is not None:
        assert typed(decode(codes, book)) == typed(map(builtin.run, groups))


def test_prices_do_not_need_the_slow_path():
    book = Codebook()
    columns = [encode([Decimal("19.99"), -3, Decimal("0.1")], book), encode([3, Decimal("0.5"), 10], book)]
    assert decode(numbers.computed(FUNCTIONS["*", 2], columns, book), book) == [Decimal("59.97"), Decimal("-1.5"), 1]


@pytest.mark.parametrize("width", [1, 2, 5])
def test_the_hash_table_numbers_each_key_once(width):
    rng = np.random.default_rng(width)
    packer = Packer([(0, 2**30)] * width)
    pool = packer.pack(list(rng.integers(0, 400, (width, 150_000), dtype=np.int32) << 20))
    table, seen = KeyTable(pool.dtype), set()
    for size in (1, 0, 7, 1000, 90_000, 5):
        keys = rng.choice(pool, size)
        assert sorted(table.add(keys).tolist()) == sorted(set(keys.tolist()) - seen)
        seen.update(keys.tolist())
        number_of = {key: number for number, key in enumerate(table.keys.tolist())}
        assert table.find(pool[:3000]).tolist() == [number_of.get(key, -1) for key in pool[:3000].tolist()]


def edges(name, spread):
    """A random graph with a long thin tail, which sends the recursion back to the row executor."""
    rng = random.Random(spread)
    pairs = [(rng.randrange(300), rng.randrange(300)) for _ in range(420)] + [(n, n + 1) for n in range(299, 500)]
    return [(name(a * spread), name(b * spread)) for a, b in pairs]


@pytest.mark.parametrize(("name", "spread"), [(int, 1), (int, 10**6), (str, 1)], ids=["bits", "slices", "text"])
def test_passengers_arrive_wherever_their_carrier_does(name, spread):
    graph = nx.DiGraph(edges(name, spread))
    starts = [(f"parcel{n}", n % 7, node) for n, node in enumerate(list(graph) * 4)]
    kb = kbl.KnowledgeBase()
    kb.add_facts("e", list(graph.edges))
    kb.add_facts("start", starts)
    kb.tell("start(p,w,x) → at(p,x,w)\nat(p,x,w) ∧ e(x,y) → at(p,y,w)")
    reached = {node: {node, *nx.descendants(graph, node)} for node in graph}
    found = kb.query("at(?p, ?x, ?w)")
    assert sorted(found.to_polars().rows()) == sorted((p, y, w) for p, w, x in starts for y in reached[x])


def test_the_limit_on_facts_counts_each_bit():
    kb = kbl.KnowledgeBase(limits=kbl.Limits(facts=200_000))
    kb.add_facts("e", [(a, (a * step + 1) % 600) for a in range(600) for step in (1, 7, 31, 101)])
    kb.tell("e(x,y) → p(x,y)\np(x,y) ∧ e(y,z) → p(x,z)")
    with pytest.raises(kbl.LimitError):
        kb.query("p(?x, ?y)")


def test_a_symmetric_and_transitive_relation_joins_each_component():
    graph = nx.gnm_random_graph(200, 120, seed=1)
    kb = kbl.KnowledgeBase()
    kb.add_facts("same", list(graph.edges))
    kb.tell("same(x,y) → same(y,x)\nsame(x,y) ∧ same(y,z) → same(x,z)")
    groups = [group for group in nx.connected_components(graph) if len(group) > 1]
    a, *_, b = sorted(max(groups, key=len))
    assert {answer["y"] for answer in kb.query(f"same({b}, ?y)")} == max(groups, key=len)
    assert len(kb.query("same(?x, ?y)")) == sum(len(group) ** 2 for group in groups)
    assert kb.why(f"same({b}, {a})").truth is kbl.Truth.YES


def test_a_thin_tail_does_not_turn_a_table_of_bits_into_rows():
    kb = kbl.KnowledgeBase()
    kb.add_facts("s", [(n, 0) for n in range(1600)] + [(1600, 1001)])
    kb.add_facts("e", [(0, n) for n in range(1, 1001)] + [(n, n + 1) for n in range(1001, 1601)])
    kb.tell("s(x,y) → p(x,y)\np(x,y) ∧ e(y,z) → p(x,z)")
    tracemalloc.start()
    try:
        assert len(kb.query("p(?x, ?y)")) == 1600 * 1001 + 601
        assert tracemalloc.get_traced_memory()[1] < 30 << 20  # as tuples, they take over 100 MB
    finally:
        tracemalloc.stop()


def test_slices_span_the_whole_range_of_codes():
    kb = kbl.KnowledgeBase()
    firsts = [[(n, 7) for n in range(33_000)], [(10**9, 7)], [("text", 7)], [(2**30, n) for n in range(10, 16)]]
    for name, rows in zip("abcd", firsts, strict=True):
        kb.add_facts(name, rows)
        kb.tell(f"{name}(x,y) → p(x,y)")
    kb.tell("e(7, 8).\np(x,y) ∧ e(y,z) ∧ x ≠ z → p(x,z)")
    assert len(kb.query("p(?x, ?y)")) == 2 * 33_002 - 1 + 6


def test_a_look_up_survives_another_thread_completing_the_index():
    index = as_columns([(n, n + 1) for n in range(320)], 2, Codebook()).index((0,))

    class Interrupted(int):
        """While the first miss is on its way, others ask for enough keys to have all the groups made."""

        def __hash__(self):
            while others:
                index.get(others.pop(), ())
            return int.__hash__(self)

    others = list(range(100))
    assert index.get(Interrupted(319), ()) == [(319, 320)]


def test_shared_code_does_not_keep_a_python_function_alive():
    kb = kbl.KnowledgeBase()
    watched = weakref.ref(kb.function(lambda x: x + 1, name="next"))
    kb.tell("n(1).\nn(x) → m(next(x))")
    assert list(kb.query("m(?x)")) == [{"x": 2}]
    del kb
    gc.collect()
    assert watched() is None
