import pytest

import kbl


def test_a_broken_constraint_comes_with_its_proof(loan):
    assert loan.check() == []
    loan.tell("[司机] 批准(x) ∧ 职业(x, 司机) → ⊥")
    (problem,) = loan.check()
    assert (problem.code, problem.severity) == ("constraint", "error")
    assert "[司机]" in problem.message
    assert "收入(周九, 9500)   applicants.csv, row 8" in problem.message
    assert loan.ask("批准(周九)")


def test_many_violations_are_counted(told):
    kb = told("@input n/1\nn(x) ∧ x > 4 → ⊥")
    kb.add_facts("n", range(100))
    problems = kb.check()
    assert len(problems) == 11
    assert "85 more" in problems[-1].message


def test_a_contradiction_stops_only_the_queries_that_rest_on_it(told):
    kb = told("""
        [birds] bird(x) → flies(x)
        [penguins] penguin(x) → ¬flies(x)
        flies(x) → nests_high(x)
        bird(tweety). bird(pingu). penguin(pingu).""")
    with pytest.raises(kbl.ContradictionError, match=r"(?s)\[birds\].*\[penguins\]") as raised:
        kb.ask("nests_high(pingu)")
    assert kb.ask("nests_high(tweety)")
    assert kb.check() == list(raised.value.diagnostics)


def test_two_concluded_values_are_reported_once(told):
    kb = told("@columns t(n: number, c: text)\nn(k, 5).\nn(x, v) ∧ v > 1 → c(x, big)\nn(x, v) ∧ v < 9 → c(x, small)")
    (problem,) = kb.check()
    assert problem.message.startswith("c(k, big) contradicts c(k, small)")


def test_a_closed_predicate_does_not_hide_a_fault(told):
    with pytest.raises(kbl.EvaluationError, match="division by zero"):
        told("@closed g/1\nn(0).\nn(x) ∧ 1/x > 0 → g(x)").ask("g(0)")


def test_a_constraint_that_cannot_be_evaluated_is_reported(told):
    problems = told("n(0). m(1).\nn(x) ∧ 1/x > 0 → ⊥\nm(x) → ⊥").check()
    assert [problem.code for problem in problems] == ["evaluation", "constraint"]


def test_a_constraint_may_be_a_disjunction(told):
    (problem,) = told("@input a/1\nb(1).\na(x) ∨ b(y) → ⊥").check()
    assert problem.code == "constraint" and "b(1)   given" in problem.message
