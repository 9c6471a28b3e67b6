"""What rules make of a value that is not known, on both executors."""

import pytest

import kbl
from tests.engine.replay import loaded

pytestmark = pytest.mark.usefixtures("executor")

PEOPLE = "@columns person(income: number, age: number)\nage(ann, 30). age(bob, 40). vip(ann).\n"


@pytest.mark.parametrize(
    "rules",
    [
        "needs(1).\nflag → needs(x)\nok(x) ∧ needs(x) → fine",
        "needs(1).\nflag → needs(x)\nok(x) ∧ needs(x) ∧ needs(y) ∧ ok(y) → fine",
        "same(?x, ?x).\nok(x) ∧ same(x, 1) → fine",
        "same(?x, ?x).\nsame(x, y) → alike(x, y)\nok(x) ∧ alike(1, x) → fine",
        "ok(x) ∧ x ∈ [1] → fine",
    ],
)
def test_a_rule_that_needs_its_caller_narrows_a_missing_value_down(rules):
    kb = loaded(f"@open ok/1\n@input flag/0\n{rules}")
    assert kb.ask("fine") is kbl.Truth.UNKNOWN
    kb.tell("¬ok(1).")
    assert kb.ask("fine") is kbl.Truth.NO


@pytest.mark.parametrize(
    "exempt",
    [
        "(vip(x) ∨ v > 5000)",
        "exempt(x, v)",
        "(exempt(x, v) ∧ ¬barred(x, v))",
        "(vip(x) ∧ ¬(age(x, 40) ∧ v < 5) ∨ v > 5000)",
    ],
)
def test_a_negation_is_false_when_its_condition_holds_whatever_the_missing_value(exempt):
    kb = loaded(PEOPLE + "barred(bob, 7).\nvip(x) → exempt(x, v)")
    kb.tell(f"age(x, _) ∧ v > 5000 → exempt(x, v)\nincome(x, v) ∧ ¬{exempt} → refused(x)")
    assert (kb.ask("refused(ann)"), kb.ask("refused(bob)")) == (kbl.Truth.NO, kbl.Truth.UNKNOWN)
    assert [answer for answer, _ in kb.query("refused(?x)").unknown] == [{"x": "bob"}]


def test_a_negation_stays_undecided_when_one_value_would_make_it_true():
    kb = loaded(PEOPLE + "barred(ann, 7).\nincome(x, v) ∧ ¬(vip(x) ∧ ¬barred(x, v)) → refused(x)")
    assert kb.ask("refused(ann)") is kbl.Truth.UNKNOWN


def test_two_missing_values_are_not_taken_for_equal():
    kb = loaded(PEOPLE + "same(?x, ?x).\nincome(ann, v) ∧ income(bob, w) ∧ ¬same(v, w) → differ")
    assert kb.ask("differ") is kbl.Truth.UNKNOWN


def test_a_fault_does_not_count_beside_a_negation_that_is_false_without_it():
    kb = loaded("n(ann, 0). n(bob, 0). vip(ann).\nn(x, d) ∧ v = 10 / d ∧ ¬(vip(x) ∨ v > 3) → low(x)")
    assert kb.ask("low(ann)") is kbl.Truth.NO
    with pytest.raises(kbl.EvaluationError, match="division by zero"):
        kb.ask("low(bob)")


def test_a_counting_recursion_ends_although_an_empty_cell_could_close_a_cycle():
    kb = loaded("""
@columns staff(manager: text, age: number)
age(boss, 60). manager(ann, boss). manager(bob, ann). level(boss, 0).
manager(x, y) ∧ level(y, n) → level(x, n + 1)
""")
    answers = kb.query("level(bob, ?n)")
    assert list(answers) == [{"n": 2}]
    assert [(answer, list(map(str, missing))) for answer, missing in answers.unknown] == [
        ({"n": kbl.ANY}, ["manager(boss, _)"])
    ]


def test_a_bounded_recursion_keeps_its_exact_possibilities():
    kb = loaded("@open e/2\ndepth(root, 0).\ndepth(x, n) ∧ e(x, y) ∧ n < 3 → depth(y, n + 1)")
    assert (kb.ask("depth(root, 3)"), kb.ask("depth(root, 4)")) == (kbl.Truth.UNKNOWN, kbl.Truth.NO)


@pytest.mark.parametrize(
    "goal",
    [
        *("sum_list(?v, ?r)", "last(?v, ?r)", "nth0(_, ?v, ?r)", "reverse(?v, ?r)", "append(?v, [1], ?r)"),
        *("append(_, ?r, ?v)", "permutation(?v, ?r)", "subtract(?v, [1], ?r)", "select(_, ?v, ?r)"),
        *("size(?v, ?r)", "steps(?v, ?r)", "added(?v, 0, ?r)"),
    ],
)
def test_a_recursion_over_a_missing_value_ends(goal):
    kb = kbl.KnowledgeBase(kbl.Limits(steps=1000))
    kb.tell("""
@open holds/2
size([], 0). steps(0, 0). added(0, ?a, ?a).
size(t, n) → size([_ | t], n + 1)
k > 0 ∧ steps(k - 1, n) → steps(k, n + 1)
k > 0 ∧ added(k - 1, a + 1, r) → added(k, a, r)
""")
    answers = kb.query(f"holds(box, ?v) ∧ {goal}")
    assert [answer for answer, _ in answers.unknown] == [{"v": kbl.ANY, "r": kbl.ANY}]


def test_a_guard_stops_a_recursion_that_has_both_known_and_missing_values():
    kb = kbl.KnowledgeBase(kbl.Limits(steps=1000))
    kb.tell(PEOPLE + "income(ann, 3).\nlast(0, ?m, ?m).\nn > 0 ∧ last(n - 1, n, r) ∧ m = m → last(n, m, r)")
    answers = kb.query("income(?x, ?v) ∧ last(?v, 9, ?r)")
    assert (list(answers), {answer["x"] for answer, _ in answers.unknown}) == ([{"x": "ann", "v": 3, "r": 1}], {"bob"})


TOTAL = "total([], ?a, ?a).\ntotal(t, a + h, s) → total([h | t], a, s)\n"


@pytest.mark.parametrize("items", ["[oops]", "[1, oops]", "[1, 2, oops, 3]"])
def test_a_fault_in_an_accumulator_belongs_to_its_own_query(items):
    kb = loaded(TOTAL)
    for _ in range(2):
        with pytest.raises(kbl.EvaluationError, match="oops is not a number"):
            kb.query(f"total({items}, 0, ?s)")
        assert list(kb.query("total([1, 2], 0, ?s)")) == [{"s": 3}]


def test_an_accumulator_of_a_missing_value_is_unknown():
    kb = loaded(PEOPLE + TOTAL + "income(bob, 5).\nage(p, a) ∧ income(p, i) ∧ total([a, i], 0, s) → worth(p, s)")
    answers = kb.query("worth(?p, ?s)")
    assert list(answers) == [{"p": "bob", "s": 45}]
    assert answers.unknown == [({"p": "ann", "s": kbl.ANY}, ["income(ann, _)"])]


@pytest.mark.parametrize("goal", ["?x = gcd(1.5, 3)", "?x ∈ range(1, 1.5)", "?x = range(1.5, 3)"])
def test_a_fraction_is_named_where_a_whole_number_is_needed(goal):
    with pytest.raises(kbl.EvaluationError, match=r"1\.5 is not a whole number"):
        kbl.KnowledgeBase().query(goal)
