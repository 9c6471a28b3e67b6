"""What only the Prolog export has: kbl's built-ins written in Prolog, and rules that callers give values to."""

import itertools
import subprocess

import pytest

from kbl.logic.printing import quote
from tests.export.comparing import assert_agrees, knowing

NUMBERS = ["0", "1", "-7", "3", "0.5", "-2.25", "1024", "0.0003", "99999999999999999999999999999999"]


def test_arithmetic_is_kbls(prolog):
    binary = ["a + b", "a - b", "a * b", "a / b", "a // b", "a mod b", "a rem b", "quot(a, b)", "min(a, b)"]
    unary = ["-a", "abs(a)", "sign(a)", "round(a)", "round(a, 1)", "round(a, -1)", "floor(a)", "truncate(a)", "a ** 3"]
    unary += ["ceiling(a)", "b ** -2", "concat(a, ' ', b)", "mean{x : n(x) ∧ x ≤ a}"]
    rules = [f"n(a) ∧ n(b) ∧ b ≠ 0 → result({i}, a, b, {term})" for i, term in enumerate(binary + unary)]
    assert_agrees(prolog, knowing("\n".join([*(f"n({number})." for number in NUMBERS), *rules])))


def test_lists_and_type_tests(prolog):
    kb = knowing("""
        list([b, 2, a, 2]). list([]). thing(a). thing(0.5). thing([]). thing(f(a)). thing('[]').
        list(l) ∧ append(a, b, l) ∧ reverse(a, r) ∧ length(b, n) → split(r, n, concat(b, a))
        list(l) ∧ sort(l, s) ∧ x ∈ l ∧ between(1, 2, i) → items(s, x, i)
        thing(x) ∧ (number(x) ∧ ¬integer(x) ∧ k = 1 ∨ text(x) ∧ k = 2) → kind(x, k)
        thing(x) ∧ (is_list(x) ∧ k = 3 ∨ compound(x) ∧ k = 4) → kind(x, k)
        twice(Y) :- T = 1 + 2, Y is T * 2.
    """)
    assert_agrees(prolog, kb)


def test_a_caller_may_give_values_in_any_way_that_kbl_allows(prolog):
    kb = knowing("app([], ?L, ?L).\napp([H|T], L, [H|R]) :- app(T, L, R).")
    done = prolog.call(kb, "app([1], [2], L), aggregate_all(count, app(_, _, L), N), print(L-N), app(_, [], _)")
    assert done.stdout == "[1,2]-3"
    assert "not sufficiently instantiated" in done.stderr


@pytest.mark.parametrize("rule", ["p(x) ∧ x > 1 → q", "p(x) ∧ y = x + 1 → q", "p(_) ∧ y = 1 / 0 → q"])
def test_a_fault_is_an_error_and_text_is_never_evaluated(prolog, rule):
    assert "ERROR" in prolog.call(knowing(f"p(pi).\n{rule}"), "q").stderr


def test_a_fault_waits_for_the_conditions_that_rule_it_out(prolog):
    assert_agrees(prolog, knowing("p(0). p(2). ok(2).\ny = 10 / x ∧ p(x) ∧ ok(x) → q(y)"))


def test_no_name_of_swi_prologs_own_breaks_the_program(prolog):
    listing = (
        "forall((current_op(_, _, N), between(0, 2, A) ; predicate_property(system:H, defined), functor(H, N, A)), "
        "(sub_atom(N, 0, _, _, $) -> true ; format('~w ~w~n', [N, A])))"
    )
    lines = subprocess.run([prolog.program, "-g", listing, "-t", "halt"], capture_output=True, text=True, check=True)
    preds = sorted({(name, int(arity)) for name, arity in map(str.split, lines.stdout.splitlines())})
    preds += [("term_expansion", 2), ("goal_expansion", 2), ("end_of_file", 0), ("member", 2), ("must_be", 2)]
    atoms = [quote(name) + (f"({', '.join(['n'] * arity)})" if arity else "") for name, arity in preds]
    names = [name for name, _ in preds]
    rules = [
        f"seed(n) → {atom}\n{atom} ∧ seed(n) ∧ n ∈ {{1, 2}} ∧ n < 2 → seen({i}, n + 1, {quote(name)})"
        for i, atom, name in zip(itertools.count(), atoms, names)
    ]
    assert len(preds) > 500
    assert_agrees(prolog, knowing("\n".join(["seed(1).", *rules])), only=["seen"])
