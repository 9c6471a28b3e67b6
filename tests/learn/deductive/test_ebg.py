from pathlib import Path

import pytest

import kbl
from kbl.learn import ebg
from kbl.logic.errors import EvaluationError, LearningError, LimitError
from kbl.logic.printing import show_rule

SAMPLES = Path(__file__).parents[3] / "kb"
STACK = "Safe-to-stack(obj1, obj2)"
ANCESTORS = """
parent(x, y) → ancestor(x, y)
parent(x, z) ∧ ancestor(z, y) → ancestor(x, y)
"""


def told(text):
    kb = kbl.KnowledgeBase()
    kb.tell(text)
    return kb


def rules(kb, target=None, **options):
    learned = ebg(told(kb) if isinstance(kb, str) else kb, target, **options)
    return [show_rule(rule) for rule in learned]


def deduced(kb):
    return [rule for rule in kb.state.rules if rule.origin]


@pytest.fixture
def stack():
    return kbl.load(SAMPLES / "stack.kb")


def test_safe_to_stack(stack):
    assert rules(stack, STACK) == ["Volume(x, v) ∧ Density(x, d) ∧ Isa(y, table) ∧ v*d < 5 → Safe-to-stack(x, y)"]


@pytest.mark.parametrize(("density", "safe"), [(0.4, True), (0.5, False)])
def test_the_stacking_rule_works_without_its_theory(stack, density, safe):
    alone = told(f"{rules(stack, STACK)[0]}\nVolume(box, 10). Density(box, {density}). Isa(desk, table).")
    assert bool(alone.ask("Safe-to-stack(box, desk)")) is safe


def test_cup():
    assert rules(kbl.load(SAMPLES / "explanations/cup.kb"), "cup(obj1)") == [
        "small(x) ∧ part(x, handle) ∧ part(x, w) ∧ concave(w) ∧ points_up(w) → cup(x)"
    ]


def test_both_trees_are_shown(stack):
    learned = ebg(stack, STACK)
    graph = learned.details["graph"]
    assert [graph.nodes[root]["text"] for root in graph.graph["roots"]] == [STACK, "Safe-to-stack(x, y)"]
    assert any("Weight(obj2, 5)" in line and "Weight(y, 5)" in line for line in learned.trace)


def test_a_loan_stops_at_columns_and_keeps_its_negation():
    assert rules(kbl.load(SAMPLES / "loan.kb"), "批准(张三)") == [
        "¬例外(x) ∧ 收入(x, s) ∧ 负债率(x, r) ∧ s ≥ 8000 ∧ r < 0.4 → 批准(x)"
    ]


def test_it_stops_at_operational_predicates(stack):
    expected = ["Weight(x, w1) ∧ Weight(y, w2) ∧ w1 < w2 → Safe-to-stack(x, y)"]
    assert rules(stack, STACK, operational=["Weight/2"]) == expected
    stack.tell("@operational Weight/2")
    assert rules(stack, STACK) == expected


def test_it_stops_at_a_stated_fact(stack):
    stack.tell("Weight(obj2, 5).")
    assert rules(stack, STACK) == ["Volume(x, v) ∧ Density(x, d) ∧ Weight(y, w2) ∧ v*d < w2 → Safe-to-stack(x, y)"]


def test_a_stated_example_is_still_explained(stack):
    expected = rules(stack, STACK)
    stack.tell(f"{STACK}.")
    assert rules(stack, STACK) == expected


def test_examples_bring_their_own_scenes():
    text = "wet(x) ∧ cold(x) → icy(x)\nicy(x) → shut(x)\n@example wet(road) ∧ cold(road) ∧ long(road) → shut(road)"
    assert rules(text) == rules(text, "shut") == rules(text, "shut(road)") == ["wet(x) ∧ cold(x) → shut(x)"]


@pytest.mark.parametrize(
    ("theory", "goal", "expected"),
    [
        (
            ANCESTORS + "parent(ann, bo). parent(bo, cy). parent(cy, di).",
            "ancestor(ann, di)",
            "parent(x, z) ∧ parent(z, z2) ∧ parent(z2, y) → ancestor(x, y)",
        ),
        (
            "has(X, [X|_]) :- true.\nhas(X, [_|T]) :- has(X, T).",
            "has(3, [1, 2, 3, 4])",
            "has(?x, [_, _, ?x | _]).",
        ),
        (
            "size([], 0).\nsize(t, n) → size([_ | t], n + 1)",
            "size([7, 8, 9], 3)",
            "size(t, n) → size([_, _, _ | t], n + 3)",
        ),
        ("(a(x) ∨ b(x)) ∧ c(x) → p(x)\nb(1). c(1). a(2).", "p(1)", "b(x) ∧ c(x) → p(x)"),
        (
            "team(t) ∧ n = count{p : in(p, t)} → heads(t, n)\nheads(t, n) ∧ n > 1 → big(t)\n"
            "team(red). in(1, red). in(2, red).",
            "big(red)",
            "team(t) ∧ n = count{p : in(p, t)} ∧ n > 1 → big(t)",
        ),
        (
            "a(x, y) ∧ ¬b(x, _) → q(x, y)\nq(x, y) ∧ ∀z (c(z) → b(y, z)) → p(x)\na(1, 2). b(2, 3). c(3).",
            "p(1)",
            "a(x, y) ∧ ¬b(x, _) ∧ ∀z (c(z) → b(y, z)) → p(x)",
        ),
        (
            "n(x, v) → a(x, 2*v + 1)\na(x, v) → b(x, 3*v - 3)\nb(x, v) ∧ v < 50 ∧ v < 99 → p(x)\nn(k1, 2).",
            "p(k1)",
            "n(x, v) ∧ 6*v < 50 → p(x)",
        ),
        (
            "pet(x) ∧ sick(x) → ¬happy(x)\ncat(x) → pet(x)\ncat(tom). sick(tom).",
            "¬happy(tom)",
            "cat(x) ∧ sick(x) → ¬happy(x)",
        ),
        ("e(x, y) → q(x)\nq(x) ∧ q(x) ∧ e(x, z) → p(x)\ne(1, 2).", "p(1)", "e(x, y) → p(x)"),
    ],
    ids=["recursion", "lists", "counting", "or", "aggregate", "negation", "algebra", "denial", "redundancy"],
)
def test_regression(theory, goal, expected):
    assert rules(theory, goal) == [expected]


@pytest.mark.parametrize("formula", ["v*d/d", "v/d - v/d + v", "v + 0*(1/d)"])
def test_simplifying_keeps_a_division_by_zero(formula):
    theory = f"m(x, v, d) → w(x, {formula})\nw(x, y) → p(x)\nm(ok, 4, 2). m(bad, 4, 0)."
    alone = told(rules(theory, "p(ok)")[0] + "\nm(ok, 4, 2). m(bad, 4, 0).")
    assert alone.ask("p(ok)")
    with pytest.raises(EvaluationError, match="division by zero"):
        alone.ask("p(bad)")


def test_simplifying_does_not_let_text_through():
    theory = "m(x, v) → a(x, v + 1)\na(x, v) → b(x, v - 1)\nm(ok, 4)."
    with pytest.raises(EvaluationError):
        list(told(rules(theory, "b(ok, 4)")[0] + "\nm(bad, text).").query("b(bad, ?v)"))


def test_a_test_for_an_empty_cell_is_kept_whole():
    theory = "@columns r(a: number, b: number)\nb(r1, 1).\na(x, v) ∧ (unknown(v) ∨ v < 5) → low(x)\nlow(x) → p(x)"
    expected = ["a(x, v) ∧ (unknown(v) ∨ v < 5) → p(x)"]
    assert rules(theory, "p(r1)") == rules(theory, "p(r1)", all=True) == expected


def test_python_functions_are_carried():
    kb = told("m(x, v) → a(x, twice(v))\na(x, v) ∧ v > 3 → p(x)\nm(k1, 2).")
    kb.function(lambda v: 2 * v, name="twice")
    assert rules(kb, "p(k1)") == ["m(x, v) ∧ v2 = twice(v) ∧ v2 > 3 → p(x)"]


def test_all_gives_one_rule_for_each_explanation(stack):
    stack.tell("¬Fragile(obj2).")
    assert sorted(rules(stack, STACK, all=True)) == [
        "Volume(x, v) ∧ Density(x, d) ∧ Isa(y, table) ∧ v*d < 5 → Safe-to-stack(x, y)",
        "¬Fragile(y) → Safe-to-stack(x, y)",
    ]


def test_all_ends_on_cyclic_data():
    links = "parent(1, 2). parent(2, 1). parent(2, 3). parent(1, 3). parent(1, 4). parent(4, 3)."
    assert [rule.count("parent") for rule in rules(ANCESTORS + links, "ancestor(1, 3)", all=True)] == [1, 2]


def test_all_passes_over_a_way_that_ends_in_an_error():
    theory = "n(x, d) ∧ 6/d > 1 → p(x)\nn(1, 0). n(1, 2)."
    assert rules(theory, "p(1)", all=True) == ["n(x, d) ∧ 6/d > 1 → p(x)"]


def test_a_huge_explanation_is_refused():
    kb = told(ANCESTORS)
    kb.add_facts("parent", [(i, i + 1) for i in range(400)])
    with pytest.raises(LimitError, match="more than 200 steps"):
        ebg(kb, "ancestor(0, 400)")


def test_an_incomplete_theory_names_its_subgoals(stack):
    stack.retract("Density(obj1, 0.1).")
    with pytest.raises(LearningError) as raised:
        ebg(stack, STACK)
    first = raised.value.diagnostics[0].message.splitlines()[0]
    assert "¬Fragile(obj2)" in first and "Density(obj1" in first


@pytest.mark.parametrize("target", [None, "Safe-to-stack", "Safe-to-stack(obj1, ?y)", "On(obj1, obj2)", "1 < 2"])
def test_unusable_targets(stack, target):
    with pytest.raises(LearningError):
        ebg(stack, target)


def test_learning_again_explains_by_the_theory(stack):
    stack.add(first := ebg(stack, STACK))
    assert ebg(stack, STACK) == first


def test_the_rule_goes_with_its_source_and_returns_on_undo(stack):
    stack.add(ebg(stack, STACK))
    stack.retract("¬Fragile(y) → Safe-to-stack(x, y)")
    assert len(deduced(stack)) == 1
    stack.retract("Isa(p, table) → Weight(p, 5)")
    assert not deduced(stack) and not stack.ask(STACK)
    assert [warning.code for warning in stack.diagnostics] == ["dropped-rule"]
    stack.undo()
    assert len(deduced(stack)) == 1


def test_the_rule_sleeps_without_its_theory(stack, tmp_path):
    (tmp_path / "learnt.kb").write_text(str(ebg(stack, STACK)), encoding="utf-8")
    kb = kbl.load(tmp_path / "learnt.kb")
    assert "inactive-rule" in [warning.code for warning in kb.diagnostics] and not deduced(kb)
    kb.save(tmp_path / "saved.kb")
    kb = kbl.load(tmp_path / "saved.kb")
    kb.load(SAMPLES / "stack.kb")
    assert len(deduced(kb)) == 1


def test_a_later_denial_of_a_skipped_step_is_not_hidden():
    kb = told("a(x) → q(x)\nq(x) → p(x)\na(1). a(2).")
    kb.add(ebg(kb, "p(1)"))
    with pytest.raises(kbl.KblError, match="contradicts"):
        kb.suppose("¬q(2).").ask("p(2)")


def test_a_name_stands_for_the_stated_facts_if_there_is_no_example():
    kb = kbl.KnowledgeBase()
    kb.tell("small(x) → light(x)\nlight(x) → liftable(x)\nsmall(o). liftable(o).")
    assert "small(x) → liftable(x)" in str(kbl.learn.ebg(kb, "liftable"))
