import json
import xml.etree.ElementTree as ET

import networkx as nx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import kbl
from kbl.explain.steps import steps_below
from kbl.logic.formulas import variables
from tests.engine.differential import goal_text, loaded, random_calls
from tests.engine.random_programs import random_program

YES, NO, UNKNOWN = kbl.Truth.YES, kbl.Truth.NO, kbl.Truth.UNKNOWN


def lines(explanation):
    return [line.lstrip("│├└─ ") for line in str(explanation).splitlines()]


def test_the_loan_file_gives_the_verdicts_in_its_header(loan):
    answers = loan.query("批准(?x)")
    assert {answer["x"] for answer in answers} == {"张三", "周九"}
    assert {answer["x"]: missing for answer, missing in answers.unknown} == {
        "赵六": ["有担保人(赵六)"],
        "钱七": ["收入(钱七, _)"],
        "孙八": ["逾期(孙八, _)"],
    }


@pytest.mark.parametrize(
    ("name", "truth", "reason"),
    [
        ("张三", YES, "收入(张三, 12000)   applicants.csv, row 2"),
        ("周九", YES, "¬例外(周九)   holds, since no fact or rule gives 例外(周九)"),
        ("李四", NO, "逾期(李四, 是)   applicants.csv, row 3"),
        ("王五", NO, "4000 ≥ 8000   no: 4000 < 8000"),
        ("赵六", UNKNOWN, "有担保人(赵六)   missing: it is not stated"),
        ("钱七", UNKNOWN, "收入(钱七, ?s)   missing: the cell is empty"),
        ("孙八", UNKNOWN, "逾期(孙八, 是)   missing: the cell is empty"),
    ],
)
def test_each_loan_verdict_is_explained(loan, name, truth, reason):
    explanation = loan.why("批准(?x)", x=name)
    assert explanation.truth is truth
    assert reason in lines(explanation)
    assert json.loads(json.dumps(explanation.to_json()))["truth"] == truth.value
    assert name in "".join(ET.fromstring(explanation._repr_svg_()).itertext())
    assert name in explanation._repr_html_()


def test_an_applicant_told_as_facts_has_an_unknown_record(loan):
    loan.tell("收入(吴十, 9000). 负债率(吴十, 0.1). 职业(吴十, 教师).")
    assert loan.query("批准(吴十)").unknown == [({}, ["逾期(吴十, _)"])]


def test_the_nearest_miss_comes_first(told):
    kb = told("""
        @input b/1, c/1
        [far] a(x) ∧ b(x) ∧ c(x) → g(x)
        [near] size(x, n) ∧ n > 10 → g(x)
        [nearer] size(x, n) ∧ n > 6 → g(x)
        [other] a(x) → g(two)
        a(one). size(one, 5).""")
    assert [step.rule.label for step in kb.why("g(one)").roots[0].premises] == ["nearer", "near", "far"]


def test_the_nearest_values_are_shown(told):
    kb = told("child(x, y) ∧ age(y, n) ∧ n ≥ 18 → proud(x)\nchild(ann, bo). child(ann, cy). age(bo, 3). age(cy, 17).")
    assert "17 ≥ 18   no: 17 < 18" in lines(kb.why("proud(ann)"))


@pytest.mark.parametrize(
    ("text", "goal", "expected"),
    [
        ("v(o, 2). d(o, 3).\nv(x, m) ∧ d(x, n) ∧ m*n < 5 → light(x)", "light(o)", "2*3 < 5   no: 6 ≥ 5"),
        ("v(o, 2).\nv(x, m) → w(x, m*2)", "w(o, 5)", "2*2 = 5   no: 4 ≠ 5"),
        ("e(1). e(2).\ncount{y : e(y)} ≥ 3 → many", "many", "count{?y : e(?y)} ≥ 3   no: 2 < 3"),
        ("e(1). e(2). ok(1).\n∀y(e(y) → ok(y)) → fine", "fine", "e(2)   given"),
        ("r(k, 3).\nr(x, v) ∧ (v = 1 ∨ v ∈ {5, 6}) → g(x)", "g(k)", "3 ∈ {5, 6}   no: 3 ∉ {5, 6}"),
        ("r(k, 3).\nr(x, v) ∧ v > 1 → g(x)", "g(3)", "?v > 1   not tested"),
        ("colour(sky, blue).", "colour(sky, red)", "colour(sky, blue)   given"),
        ("@open wet/1\n¬wet(sand).", "wet(sand)", "wet(sand)   no, it is denied:"),
        ("@columns t(c: text)\nc(k, red).", "c(k, blue)", "c(k, blue)   no, the cell holds another value:"),
        ("p(1). q(2).", "p(?x) ∧ q(?x)", "q(1)   no such fact"),
        ("p(1).\np(x) → q(x, 1)", "q(1, 2)", "q(1, 2)   no rule's conclusion fits it"),
        ("p(1).", "¬p(1)", "p(1)   given"),
        ("p(1).\np(x) → q(x)", "¬q(2)", "p(2)   no such fact"),
        ("p([1, 2]).\np(l) ∧ member(3, l) → g", "g", "member(3, [1, 2])   no"),
        ("len([], 0).\nlen(t, n) → len([h | t], n + 1)", "len([7], 2)", "0 + 1 = 2   no: 1 ≠ 2"),
        ("@open o/1\n@closed g/1\no(x) → g(x)", "g(1)", "g(1)   no, since g/1 is closed and nothing makes it certain"),
        (
            "@columns t(a: number, b: number)\nb(k, 1).\na(x, v) ∧ (unknown(v) ∨ v < 5) ∧ b(x, 2) → g(x)",
            "g(k)",
            "unknown(?v) ∨ ?v < 5   holds",
        ),
    ],
)
def test_each_kind_of_condition_is_explained(told, text, goal, expected):
    assert expected in lines(told(text).why(goal))


def test_why_not_ends_on_cycles_and_long_chains(told):
    kb = told("edge(x, y) → path(x, y)\nedge(x, y) ∧ path(y, z) → path(x, z)\nedge(-1, -2). edge(-2, -1).")
    kb.add_facts("edge", [(n, n + 1) for n in range(3000)])
    assert "path(-1, 7)   no, as above" in lines(kb.why("path(-1, 7)"))
    assert any("ask why of this goal" in line for line in lines(kb.why("path(5, 0)")))


def test_a_recursion_is_not_followed_past_a_failed_guard(told):
    kb = told("fib(0, 0). fib(1, 1).\nn > 1 ∧ fib(n-1, a) ∧ fib(n-2, b) → fib(n, a+b)")
    assert lines(kb.why("fib(-1, ?x)"))[2:] == ["-1 > 1   no: -1 ≤ 1", "fib(-1 - 1, ?a)   no", "fib(-1 - 2, ?b)   no"]


def test_a_value_that_no_rule_matches_is_named(told):
    kb = told("""
        @columns t(sky: text, wind: text, play: text)
        sky(x, sunny) → play(x, yes)
        sky(x, rainy) ∧ wind(x, weak) → play(x, yes)
        sky(x, rainy) ∧ wind(x, strong) → play(x, no)
        sky(d1, rainy). wind(d1, gusty). sky(d2, foggy). wind(d2, weak).""")
    assert lines(kb.why("play(d1, ?v)"))[0].endswith("none of them matches wind(d1, gusty)")
    assert lines(kb.why("play(d2, yes)"))[0].endswith("none of them matches sky(d2, foggy)")


def test_answers_that_are_left_out_are_counted(told):
    kb = told("n(x) → m(x)\n@input n/1")
    kb.add_facts("n", range(25))
    explanation = kb.why("m(?x)")
    assert (len(explanation.roots), explanation.omitted) == (20, 5)
    assert lines(explanation)[-1] == "… and 5 more answers"
    assert kb.why("m(?x)", 100).omitted == 0


def test_library_rules_take_one_line(told):
    kb = told("p([1, 2, 3]).\np(l) ∧ reverse(l, r) → q(r)")
    assert lines(kb.why("q(?r)"))[1:] == ["p([1, 2, 3])   given", "reverse([1, 2, 3], [3, 2, 1])   built in"]


def check_reasons(rng, **features):
    program = random_program(rng, **features)
    kb = loaded(program.text())
    for call in random_calls(program, rng, 4):
        explanation = kb.why(goal_text(*call))
        assert nx.is_directed_acyclic_graph(explanation.graph)
        steps = list(steps_below(explanation.roots))
        for step in steps:
            expected = {"failed": NO, "holds": YES, "fact": YES}.get(step.kind)
            if expected is not None and not any("#" in var.name for var in variables(step.claim)):
                assert kb.ask(step.claim) is expected, f"{step.claim} in\n{explanation}\n{program.text()}"
            if step.kind == "attempt" and not program.unknowns:
                assert any(premise.kind == "failed" for premise in step.premises), f"{explanation}\n{program.text()}"
        if explanation.truth is UNKNOWN:
            assert any(step.kind in ("missing", "more") for step in steps), f"{explanation}\n{program.text()}"


@settings(max_examples=60)
@given(st.randoms(use_true_random=True), st.booleans(), st.booleans())
def test_every_line_of_a_reason_is_true(rng, unknowns, caller_bound):
    check_reasons(rng, unknowns=unknowns, caller_bound=caller_bound)


def test_many_unknown_answers_may_share_one_long_chain(told):
    kb = told("@open start/0\n@input edge/2\nstart → reach(0)\nreach(x) ∧ edge(x, y) → reach(y)")
    kb.add_facts("edge", [(n, n + 1) for n in range(1500)])
    assert [missing for _, missing in kb.query("reach(?x)").unknown] == [["start"]] * 1501
    assert "start   missing: it is not stated" in lines(kb.why("reach(1500)"))


def test_why_not_says_when_it_has_not_followed_every_value(told):
    kb = told("@input n/1, odd/1\nn(x) ∧ x > 15000 ∧ odd(x) → found")
    kb.add_facts("odd", [1.5])
    kb.add_facts("n", range(20))
    assert lines(kb.why("found"))[1].endswith("of 3 conditions")
    kb.add_facts("n", range(20_000))
    assert lines(kb.why("found"))[1].endswith("other values may come nearer")


def test_a_value_that_one_rule_matches_is_not_said_to_match_none(told):
    kb = told("""
        @columns thing(colour: text, size: text, kind: text)
        size(t, small) ∧ colour(t, red) → kind(t, berry)
        size(t, big) ∧ colour(t, blue) → kind(t, whale)
        colour(it, blue). size(it, small).""")
    assert "the nearest does not match" in str(kb.why("kind(it, ?k)"))


def test_a_rule_that_no_missing_value_could_satisfy_is_said_to_fail(told):
    kb = told("""
        @columns person(income: number, age: number)
        age(ann, 3). vip(ann).
        vip(x) → exempt(x, v)
        income(x, v) ∧ ¬exempt(x, v) → refused(x)""")
    assert lines(kb.why("refused(ann)"))[1].endswith("fails, whatever the unknown values are")
