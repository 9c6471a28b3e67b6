"""Ten times the input takes about ten times the work, which is counted in calls and rows and not timed."""

import sys
from unittest.mock import patch

import pytest

import kbl
from kbl.analysis import modes
from tests.engine.forcing import EXECUTORS, forced

RULES = """
size([], 0). doubled([], []). added([], ?a, ?a). fib(0, 0). fib(1, 1).
size(t, n) → size([_ | t], n + 1)
doubled(t, r) → doubled([h | t], [2 * h | r])
added(t, a + h, s) → added([h | t], a, s)
fib(n - 1, a) ∧ fib(n - 2, b) ∧ n > 1 → fib(n, a + b)
"""


def lines_run(goal, length):
    """The lines of generated code that the query executes."""
    kb, lines = kbl.KnowledgeBase(), 0
    kb.tell(RULES)

    def count(frame, event, argument):
        nonlocal lines
        lines += 1
        return count

    before = sys.gettrace()
    sys.settrace(lambda frame, *_: count if frame.f_code.co_filename == "<kbl rule>" else None)
    try:
        with forced({"BULK": EXECUTORS["rows"]}):
            assert len(kb.query(goal, l=list(range(length))))
    finally:
        sys.settrace(before)
    return lines


@pytest.mark.parametrize(
    "goal",
    [
        *("size(?l, ?r)", "doubled(?l, ?r)", "added(?l, 0, ?r)", "fib(length(?l), ?r)", "reverse(?l, ?r)"),
        *("append(?l, [1], ?r)", "sum_list(?l, ?r)", "last(?l, ?r)", "nth1(?i, ?l, ?r)", "nextto(?x, ?y, ?l)"),
        *("delete(?l, 3, ?r)", "intersection(?l, ?l, ?r)"),
    ],
)
def test_a_recursion_down_a_list_or_a_number_is_linear(goal):
    assert 5 < lines_run(goal, 400) / lines_run(goal, 40) < 12


def test_a_value_is_tested_against_a_range_and_not_sought_in_it(executor):
    kb = kbl.KnowledgeBase()
    kb.tell("n(5). n(-1). n(2.5). n(many). n(7). n(8).\nn(x) ∧ x ∈ range(0, 10**12) → within(x)")
    assert [answer["x"] for answer in kb.query("within(?x)")] == [5, 7, 8]


def test_a_list_predicate_waits_for_its_list():
    kb = kbl.KnowledgeBase(kbl.Limits(steps=1000))
    kb.tell("ones([], []).\nones(t, r) ∧ subset(r, [1, 2]) ∧ subtract(r, [1], []) → ones([_ | t], [1 | r])")
    assert [answer["r"] for answer in kb.query("ones([5, 6], ?r)")] == [[1, 1]]


def test_a_predicate_is_not_checked_again_for_each_callee_that_needs_its_caller():
    def checks(size):
        kb = kbl.KnowledgeBase()
        with patch("kbl.analysis.modes._runs", wraps=modes._runs) as runs:
            kb.tell("".join(f"x > {n} → over{n}(x)\nitem(x) ∧ over{n}(x) → kind(x, {n})\n" for n in range(size)))
            kb.tell("".join(f"over{n}(x) ∧ item(x) → kind(x, {-n})\n" for n in range(size)) + "item(3).")
            assert len(kb.query("kind(?x, ?n)")) == 5
        return runs.call_count

    assert checks(200) / checks(20) < 12
