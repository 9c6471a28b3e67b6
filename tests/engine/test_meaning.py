"""What rules mean, on both executors."""

from decimal import Decimal

import pytest

import kbl
from tests.engine.replay import loaded

pytestmark = pytest.mark.usefixtures("executor")


def values(kb, goal):
    return [tuple(answer.values()) if len(answer) > 1 else next(iter(answer.values())) for answer in kb.query(goal)]


def test_the_flush_rule_works_as_typed():
    kb = loaded("花色(c1,x)∧花色(c2,x)∧花色(c3,x)∧花色(c4,x)→同花(c1,c2,c3,c4)")
    kb.tell("花色(a,红桃) \n花色(b,红桃)\n花色(c,红桃)\n花色(d,红桃)\n花色(e,梅花)")
    assert kb.ask("同花(a,b,c,d)") is kbl.Truth.YES
    assert kb.ask("同花(a,b,c,e)") is kbl.Truth.NO
    assert len(kb.query("同花(?a,?b,?c,?d)")) == 4**4 + 1


@pytest.mark.parametrize("rule", ["p(x,y) ∧ e(y,z)", "e(x,y) ∧ p(y,z)", "p(x,y) ∧ p(y,z)"])
def test_every_form_of_closure_ends_on_cyclic_data(rule):
    for goal, expected in [("p(1,?y)", [1, 2, 3, 4]), ("p(?x,4)", [1, 2, 3]), ("p(?x,?x)", [1, 2, 3]), ("p(4,?y)", [])]:
        assert values(loaded(f"e(1,2). e(2,3). e(3,1). e(3,4).\ne(x,y) → p(x,y)\n{rule} → p(x,z)"), goal) == expected


def test_negation_inside_a_recursion_that_is_run_on_demand():
    kb = loaded("""
e(1,2). e(2,3). e(3,4). e(4,5). f(4,9). f(9,8). bad(8).
bad(x) → tainted(x)
f(x,y) ∧ tainted(y) → tainted(x)
e(x,y) ∧ ¬tainted(y) → p(x,y)
p(x,y) ∧ e(y,z) ∧ ¬tainted(z) → p(x,z)
""")
    assert values(kb, "p(1,?y)") == [2, 3]


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("0.1 + 0.2", Decimal("0.3")),
        ("1/3", Decimal("0.3333333333333333333333333333")),
        ("6/3", 2),
        ("1/2**100 * 2**100", 1),
        ("10**30 + 0.5", Decimal("1000000000000000000000000000000.5")),
        ("2**64 * 2**64", 2**128),
        ("-7 // 2", -4),
        ("-7 mod 3", 2),
        ("7.5 mod 2", Decimal("1.5")),
        ("2 ** -2", Decimal("0.25")),
        ("-2 ** 2", -4),
        ("sqrt(2)", Decimal("1.414213562373095048801688724")),
        ("sqrt(16)", 4),
        ("round(2.5)", 3),
        ("round(2.345, 2)", Decimal("2.35")),
        ("abs(-0.5)", Decimal("0.5")),
        ("length([a, b])", 2),
        ("concat(第, 1, 章)", "第1章"),
        ("concat([1], [2])", [1, 2]),
    ],
)
def test_arithmetic_is_exact(expression, expected):
    (found,) = values(kbl.KnowledgeBase(), f"?v = {expression}")
    assert (found, type(found)) == (expected, type(expected))


def test_order_is_exact_where_floats_are_not():
    big = 2**70
    kb = loaded(
        f"n({big}). n({big + 1}). n(0.1). n(0.10000000000000000001). n(-3). n(7).\nn(x) ∧ n(y) ∧ x < y → below(x, y)"
    )
    assert len(kb.query("below(?x, ?y)")) == 15
    assert values(kb, "n(?x) ∧ ¬(?x ≤ 0.1) ∧ ?x < 7") == [Decimal("0.10000000000000000001")]


def test_a_rule_with_more_joins_than_python_can_nest():
    kb = loaded("e(0,1). e(1,0).\n" + " ∧ ".join(f"e(x{n}, x{n + 1})" for n in range(45)) + " → far(x0, x45)")
    assert values(kb, "far(?a, ?b)") == [(0, 1), (1, 0)]


def test_many_disjunctions_do_not_multiply():
    declared = "@input " + ", ".join(f"a{n}/1, b{n}/1" for n in range(40))
    kb = loaded(declared + "\n" + " ∧ ".join(f"(a{n}(x) ∨ b{n}(x))" for n in range(40)) + " → all(x)")
    kb.tell(" ".join(f"{'ab'[n % 2]}{n}(1). " + f"a{n}(2)." * (n < 39) for n in range(40)))
    assert values(kb, "all(?x)") == [1]
    assert len(kb.why("all(1)").roots[0].premises) == 40


def test_aggregates():
    kb = loaded("dept(d1). dept(d2). pay(ann, d1, 10). pay(bob, d1, 10). pay(cy, d1, 40).")
    for aggregate, expected in [
        ("count{?s", [2, 0]),
        ("sum{?s", [60, 0]),
        ("mean{?s", [20]),
        ("min{?s", [10]),
        ("max{?s", [40]),
    ]:
        assert [n for _, n in values(kb, f"dept(?d) ∧ ?n = {aggregate} : pay(_, ?d, ?s)}}")] == expected
    assert values(kb, "?n = count{?p, ?s : pay(?p, _, ?s)}") == [3]


def test_quantifiers():
    kb = loaded("""
class(a). class(b). class(c). takes(ann, a). takes(bob, a). takes(ann, b). passed(ann).
class(x) ∧ ∀y(takes(y, x) → passed(y)) → fine(x)
class(x) ∧ ¬∃y takes(y, x) → empty(x)
""")
    assert values(kb, "fine(?x)") == ["b", "c"]
    assert values(kb, "empty(?x)") == ["c"]


def test_a_variable_that_only_the_caller_can_bind():
    kb = loaded("x > 5 → big(x)")
    assert kb.ask("big(7)") is kbl.Truth.YES
    with pytest.raises(kbl.EvaluationError, match=r"variable x .* x > 5 → big\(x\)"):
        kb.query("big(?n)")


def test_the_unbound_variable_is_named_and_not_those_that_wait_for_it():
    with pytest.raises(kbl.EvaluationError, match="variable b "):
        loaded("p(1)\np(x) → p(x + b)").query("p(?n)")


def test_recursion_through_computed_arguments():
    kb = loaded("fib(0,0). fib(1,1).\nfib(n-1, a) ∧ fib(n-2, b) ∧ n > 1 → fib(n, a+b)")
    assert values(kb, "fib(90, ?f)") == [2880067194370816120]


def test_compound_terms():
    kb = loaded("tree(node(leaf(1), node(leaf(2), leaf(3)))).\nnumber(x) → total(leaf(x), x)")
    kb.tell("total(l, a) ∧ total(r, b) → total(node(l, r), a + b)")
    assert [answer["n"] for answer in kb.query("tree(?t) ∧ total(?t, ?n)")] == [6]


def test_a_compound_term_from_python():
    kb = loaded("p(f(1.5, true)).")
    assert kb.ask("p(?t)", t=kbl.compound("f", 1.5, True)) is kbl.Truth.YES
    with pytest.raises(kbl.InputError, match=r"kbl\.compound"):
        kb.ask("p(?t)", t=kbl.Compound("f", (1.5,)))


def test_a_fault_counts_only_where_nothing_else_is_false():
    kb = loaded("p(0). p(2). safe(2).\np(x) ∧ y = 10/x → q(x,y)\nq(x,y) ∧ safe(x) → r(x)")
    for _ in range(2):  # the same before and after the fault has been met
        assert values(kb, "r(?x)") == [2]
        assert values(kb, "q(2, ?y)") == [5]
        with pytest.raises(kbl.EvaluationError, match=r"10 / 0 .* y = 10/x .* x = 0"):
            kb.query("q(?x, ?y)")


def test_text_is_not_ordered_against_a_number():
    with pytest.raises(kbl.EvaluationError, match=r"many < 5 .*→ few\(x\)"):
        loaded("n(3). n(many).\nn(x) ∧ x < 5 → few(x)").query("few(?x)")


def test_a_contradiction_stops_only_the_queries_that_rest_on_it():
    kb = loaded("bird(a). bird(b). penguin(b).\nbird(x) → flies(x)\npenguin(x) → ¬flies(x)\nflies(x) → free(x)")
    assert kb.ask("free(a)") is kbl.Truth.YES
    with pytest.raises(kbl.ContradictionError, match=r"(?s)bird\(b\).*penguin\(b\)"):
        kb.query("free(b)")


def test_a_contradiction_between_rules_that_need_their_caller():
    kb = loaded("x > 5 → big(x)\nx < 10 → ¬big(x)")
    assert (kb.ask("big(12)"), kb.ask("big(2)")) == (kbl.Truth.YES, kbl.Truth.NO)
    with pytest.raises(kbl.ContradictionError):
        kb.query("big(7)")


def test_rules_fill_only_empty_cells():
    kb = loaded("""
@columns t(size: number, kind: text)
size(a, 1). kind(a, huge). size(b, 1). size(c, 9). size(d, 5).
size(x, s) ∧ s < 6 → kind(x, small)
size(x, 5) → kind(x, middling)
""")
    assert values(kb, "kind(a, ?k)") + values(kb, "kind(b, ?k)") == ["huge", "small"]
    assert (kb.ask("kind(b, huge)"), kb.ask("kind(c, huge)")) == (kbl.Truth.NO, kbl.Truth.UNKNOWN)
    with pytest.raises(kbl.ContradictionError):
        kb.query("kind(d, ?k)")


def test_a_closed_predicate_stops_unknowns_but_not_faults():
    kb = loaded("@columns t(a: any, b: any)\n@closed low/1\na(p, 1). b(q, 1). a(r, text).\na(x, v) ∧ v < 5 → low(x)")
    assert (kb.ask("low(p)"), kb.ask("¬low(q)")) == (kbl.Truth.YES, kbl.Truth.YES)
    with pytest.raises(kbl.EvaluationError):
        kb.query("low(r)")
    assert kb.ask("low(q)") is kbl.Truth.NO


def test_a_cycle_through_negation_is_refused_with_its_rules():
    with pytest.raises(kbl.InputError, match=r"(?s)¬q\(x\) → p\(x\).*p\(x\) → q\(x\)"):
        loaded("d(1).\nd(x) ∧ ¬q(x) → p(x)\np(x) → q(x)")


def test_a_ground_goal_stops_at_its_first_proof():
    kb = loaded("nat(0)\nnat(x) → nat(x+1)\nnat(x) ∧ x mod 2 = 0 → even(x)")
    assert len(kb.why("even(40)").graph) == 43
