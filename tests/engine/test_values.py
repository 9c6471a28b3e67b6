"""Values at the edges are the same on both executors, and after saving and loading."""

import keyword
import math
import operator
import random
from decimal import Decimal
from fractions import Fraction
from itertools import pairwise

import polars as pl
import pytest

import kbl
from tests.engine.replay import loaded

pytestmark = pytest.mark.usefixtures("executor")

KEYWORDS = [*keyword.kwlist, "mod", "rem", "div", "count", "sum", "true", "false", "unknown", "self", "x", "_"]
EDGES = {
    "integers": [
        sign * (2**bits + step) for bits in (30, 31, 53, 63, 64, 200) for step in (-1, 0, 1) for sign in (1, -1)
    ],
    "long integers": [10**5000, 10**5000 + 1],
    "decimals": [*map(Decimal, ["0.1", "0.10000000000000000001", "-0.1", "1e-400", "9007199254740992.5"]), 10**400, 0],
    "look-alikes": [
        1,
        "1",
        "1.0",
        "01",
        " 1",
        "true",
        "True",
        Decimal("1.5"),
        "1.5",
        "[]",
        [],
        [1],
        ["1"],
        "nan",
        "inf",
    ],
    "texts": [
        "",
        " ",
        "'",
        '"',
        "\\",
        "\\n",
        "a\nb",
        "a\r\nb",
        "\t",
        "\0",
        "a\0",
        "% no",
        "/*",
        "?x",
        "{0}",
        "a.",
        "。",
    ],
    "unicode": ["é", "e", "한", "Ａ", "A", "x²", "x2", "😀", "\u00a0", "\u200b", "\u2028", "\ufeff", "“a”", "\u202e"],
    "keywords": KEYWORDS,
}
OPERATIONS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "//": operator.floordiv, "mod": operator.mod}
RULES = """
v(x) → copy(x)
v(x) ∧ copy(x) → pair(x, x)
pair(x, y) ∧ next(y, z) → pair(x, z)
v(x) ∧ ¬next(x, _) → last(x)
v(x) ∧ v(y) ∧ x ≠ y → differ(x, y)
v(x) → wrapped(box(x, [x]))
"""


@pytest.fixture(params=["as told", "saved and loaded"])
def reopened(request, tmp_path):
    def reopen(kb):
        if request.param == "as told":
            return kb
        kb.save(tmp_path / "saved.kb")
        return kbl.load(tmp_path / "saved.kb")

    return reopen


def column(kb, goal, **parameters):
    return [answer["x"] for answer in kb.query(goal, **parameters)]


def typed(values):
    return sorted((type(value).__name__, hex(value) if type(value) is int else repr(value)) for value in values)


@pytest.mark.parametrize("kind", EDGES)
def test_each_value_stays_itself_and_apart_from_the_others(kind, reopened):
    values, kb = EDGES[kind], kbl.KnowledgeBase()
    kb.add_facts("v", [(value,) for value in values])
    kb.add_facts("next", list(pairwise(values)))
    kb.tell(RULES)
    kb, count = reopened(kb), len(values)
    assert typed(column(kb, "copy(?x)")) == typed(column(kb, "wrapped(box(_, [?x]))")) == typed(values)
    assert typed(column(kb, "last(?x)")) == typed(values[-1:])
    assert len(kb.query("pair(?x, ?y)")) == count * (count + 1) // 2
    assert len(kb.query("differ(?x, ?y)")) == count * (count - 1)
    assert column(kb, "?x = count{?y : v(?y)}") == [count]
    assert [len(kb.query("pair(?x, ?y)", y=value)) for value in values] == list(range(1, count + 1))


@pytest.mark.parametrize(
    ("spellings", "written", "value"),
    [
        ([1, 1.0, Decimal("1.00"), Fraction(1)], "1.0", 1),
        ([0, -0.0, Decimal("-0")], "-0.0", 0),
        ([0.5, Decimal("0.50"), Fraction(1, 2)], "5e-1", Decimal("0.5")),
        ([1e22, 10**22], "1e22", 10**22),
        ([True, "true"], "true", "true"),
        (["caf\u00e9", "cafe\u0301"], "cafe\u0301", "caf\u00e9"),
        (["\ud55c", "\u1112\u1161\u11ab"], "'\\u1112\\u1161\\u11ab'", "\ud55c"),
    ],
)
def test_spellings_of_one_value(spellings, written, value, reopened):
    kb = loaded(f"v({written}).\nv(x) → copy(x)")
    kb.add_facts("v", [(spelling,) for spelling in spellings])
    kb = reopened(kb)
    assert typed(column(kb, "copy(?x)")) == typed([value])
    assert all(kb.ask("copy(?x)", x=spelling) is kbl.Truth.YES for spelling in spellings)


@pytest.mark.parametrize(
    ("expression", "value"),
    [("concat('e', '\\u0301')", "\u00e9"), ("upper('\u0390')", "\u03aa\u0301"), ("lower('J\\u030c')", "\u01f0")],
)
def test_a_computed_text_is_composed_too(expression, value):
    assert kbl.KnowledgeBase().ask(f"?x = {expression}", x=value) is kbl.Truth.YES


def test_nan_in_a_frame_is_an_empty_cell(reopened):
    kb = kbl.KnowledgeBase()
    kb.add_table("t", pl.DataFrame({"id": ["a1", "b1"], "size": [math.nan, 2.0]}), key="id")
    answers = reopened(kb).query("size(?x, ?s) ∧ ?s > 1")
    assert (list(answers), [answer["x"] for answer, _ in answers.unknown]) == ([{"x": "b1", "s": 2}], ["a1"])


@pytest.mark.parametrize("number", [math.inf, -math.inf, math.nan])
def test_what_is_no_finite_number_is_refused_as_a_fact(number):
    kb = loaded("v(1).")
    for rows in [(2,), (number,)], pl.DataFrame({"a": [2.0, number]}):
        with pytest.raises(kbl.InputError):
            kb.add_facts("v", rows)
    with pytest.raises(kbl.InputError):
        kb.query("v(?x)", x=number)
    assert column(kb, "v(?x)") == [1]


def test_infinity_in_a_table_is_refused():
    with pytest.raises(kbl.InputError, match="size"):
        kbl.KnowledgeBase().add_table("t", pl.DataFrame({"size": [math.inf, 2.0]}))


@pytest.mark.parametrize("name", [*KEYWORDS[:-1], "a b", "a'b", "a\nb", "e\u0301"])
def test_any_name_will_do_for_a_predicate(name, reopened):
    quoted, kb = "'" + name.replace("'", "\\'").replace("\n", "\\n") + "'", kbl.KnowledgeBase()
    kb.add_facts(name, [(1, name)])
    kb.tell(f"{quoted}(x, y) → {quoted}(y, x)")
    assert column(reopened(kb), f"{quoted}(?y, ?x)", y=name) == [1]


def test_a_variable_may_be_named_like_a_keyword(reopened):
    kb = loaded("v(1, 2).\nv(?class, ?not) ∧ ?class < ?not → w(?not, ?class)")
    assert list(reopened(kb).query("w(?lambda, ?in)")) == [{"lambda": 2, "in": 1}]


def test_predicates_without_arguments(reopened):
    kb = loaded(
        "@input sun/0\n@open frost/0\nrain.\nrain ∧ ¬sun → wet\nwet → damp\ndamp → wet\nwet ∧ frost → ice\n¬wet → dry"
    )
    kb = reopened(kb)
    assert [str(kb.ask(name)) for name in ("damp", "dry", "ice")] == ["yes", "no", "unknown"]
    kb.retract("rain.")
    assert [str(kb.ask(name)) for name in ("damp", "dry", "ice")] == ["no", "yes", "no"]


@pytest.mark.parametrize(("arity", "count"), [(30, 300), (6, 3000)])
def test_rows_with_more_values_than_one_key_holds(arity, count, reopened):
    rng, names = random.Random(arity), [f"?v{number}" for number in range(arity)]
    rows = {tuple(rng.choice([str, int])(rng.randrange(2**31)) for _ in names) for _ in range(count)}
    row, turned = ", ".join(names), ", ".join([*names[:-2], names[-1], names[-2]])
    kb = kbl.KnowledgeBase()
    kb.add_facts("w", rows)
    kb.tell(f"w({row}) → all({row})\nall({row}) → all({turned})\nall({row}) ∧ ¬w({row}) → new({row})")
    found = {tuple(answer.values()) for answer in reopened(kb).query(f"new({row})")}
    assert found == {(*own[:-2], own[-1], own[-2]) for own in rows}


@pytest.mark.parametrize("seed", range(25))
def test_arithmetic_and_aggregates_equal_those_of_fractions(seed):
    rng = random.Random(seed)
    size, places = rng.choice([10, 2**15, 2**30, 2**31, 10**15, 2**53, 2**63]), rng.choice([0, 0, 1, 2, 9])
    whole = {rng.choice([1, -1]) * (rng.choice([size, 4]) + rng.randint(-3, 3)) for _ in range(6)}
    numbers = {Fraction(number, 10 ** rng.choice([0, places])) for number in whole}
    kb = kbl.KnowledgeBase()
    kb.add_facts("n", [(number,) for number in numbers])

    def found(goal):
        return {tuple(map(Fraction, answer.values())) for answer in kb.query(goal)}

    pairs = [(a, b) for a in numbers for b in numbers]
    for sign, run in OPERATIONS.items():
        assert found(f"n(?a) ∧ n(?b) ∧ ?c = ?a {sign} ?b") == {(a, b, run(a, b)) for a, b in pairs}, sign
    assert found("n(?a) ∧ n(?b) ∧ ?a < ?b") == {(a, b) for a, b in pairs if a < b}
    for fold in sum, min, max:
        expected = {(a, fold(b for b in numbers if b <= a)) for a in numbers}
        assert found(f"n(?a) ∧ ?c = {fold.__name__}{{?b : n(?b) ∧ ?b ≤ ?a}}") == expected, fold


@pytest.mark.parametrize(("a", "b"), [(1, 2**200), (7**50, 5**90), (3 * 10**40 + 3, 3), (Decimal("0.3"), 3 * 2**99)])
def test_a_quotient_that_ends_is_exact(a, b):
    assert Fraction(*column(kbl.KnowledgeBase(), "?x = ?a / ?b", a=a, b=b)) == Fraction(a) / b


@pytest.mark.parametrize(("term", "value"), [("A + 1", 3001), ("A + A", 2**3000), ("(A + 7) div 2 ^ 1", 6)])
def test_a_term_that_prolog_rules_build_is_evaluated_however_deep(term, value):
    kb = loaded(f"term(0, 1).\nterm(N, {term}) :- N > 0, M is N - 1, term(M, A).\nv(X) :- term(3000, T), X is T.")
    assert column(kb, "v(?x)") == [value]
