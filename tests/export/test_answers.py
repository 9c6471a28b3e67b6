"""Each export runs on the real system, and gives kbl's answers."""

import random
from decimal import Decimal

import pytest

import kbl
from kbl.logic.printing import quote
from kbl.logic.terms import ANY
from tests.export.comparing import DATABASES, SAMPLES, assert_agrees, kbl_answers, knowing, on, table_of

AWKWARD = [
    "张三",
    "it's",
    'say "hi"',
    "a\nb",
    "a\r\tb",
    "back\\",
    "\\n",
    "",
    " ",
    "NULL",
    "unknown",
    "pi",
    "[]",
    "-",
    ",",
]
AWKWARD += ["%", "`", "a", "A", "é", "😀", "${spark.master}", "'); DROP TABLE t; --", "__SENTINEL__LB__", "*/"]


@on(but=["asp"])
def test_loans_with_empty_cells_and_an_open_question(system):
    kb = kbl.load(SAMPLES / "loan.kb")
    found = system.run(kb, [("批准", 1), ("批准_unknown", 1)], table_of(kb, "申请人", "姓名"))
    assert found == {("批准", 1): {("张三",), ("周九",)}, ("批准_unknown", 1): {("赵六",), ("钱七",), ("孙八",)}}


@on()
def test_negation_aggregates_and_arithmetic(system):
    kb = knowing("""
        dept(toys). dept(books). dept(empty).
        works(ann, toys, 50). works(bob, toys, 50). works(cy, books, -7).
        dept(d) ∧ n = count{p : works(p, d, _)} ∧ s = sum{v : works(_, d, v)} → size(d, n, s)
        dept(d) ∧ m = max{p : works(p, d, _)} ∧ l = min{v : works(_, d, v)} → extremes(d, m, l)
        works(p, _, v) ∧ ¬(works(_, _, w) ∧ w > v) ∧ p ∉ {bob, dan} → top(p)
        works(p, _, v) ∧ k ∈ {1, 2} → sums(p, v // 4, v mod -4, v rem 4, k - v * -2, abs(-v), max(v, k))
        ∀d (dept(d) → works(_, d, _)) ∨ ¬dept(food) → fine
    """)
    assert_agrees(system, kb)


@on(but=["spark"])
def test_recursion_ends_on_cycles(system):
    kb = knowing("""
        edge(a, b). edge(b, c). edge(c, a). edge(c, d). start(a).
        edge(x, y) → path(x, y)
        path(x, y) ∧ path(y, z) → path(x, z)
        start(x) → near(x, 0)
        near(x, n) ∧ edge(x, y) ∧ n < 4 → near(y, n + 1)
        near(y, n) ∧ edge(x, y) ∧ n < 2 → near(x, n + 2)
        edge(_, y) ∧ ¬path(y, y) → sink(y)
    """)
    assert_agrees(system, kb)


@on(but=["asp", "sqlite"])
def test_decimals_and_large_integers_stay_exact(system):
    kb = knowing("""
        price(a, 0.1). price(b, 0.2). price(c, -2.5). big(12345678901234567890123).
        price(x, p) ∧ price(y, q) ∧ p + q = 0.3 → pair(x, y)
        price(x, p) → sums(x, p * 1.5, p / 8, round(p), floor(p), p mod 2, p ** 2)
        big(n) ∧ s = sum{p : price(_, p)} → totals(n + 1, s)
    """)
    assert_agrees(system, kb)


@on()
def test_text_stays_text_and_is_ordered_by_code_point(system):
    facts = " ".join(f"word({quote(text)})." for text in AWKWARD)
    tests = " ∧ ".join(f"x ≠ {quote(text)}" for text in AWKWARD[1:])
    kb = knowing(f"""{facts}
        word(x) ∧ word(y) ∧ x < y → before(x, y)
        word(x) ∧ {tests} → first(x)
    """)
    assert_agrees(system, kb)


@on()
def test_awkward_names_stay_names(system):
    names = ["select", "中 文", "it's", 'a"b`c', "a\nb", "a.b", "not", "holds", "Upper", "t1", "x; DROP TABLE t"]
    kb = knowing("p(1). " + "\n".join(f"p(?人) → {quote(name)}(?人, {i})" for i, name in enumerate(names)))
    assert_agrees(system, kb)


@on(*DATABASES)
def test_names_that_sql_would_confuse_are_numbered(system):
    kb = knowing(f"p(1). p(x) → q(x)\np(x) → Q(x + 1)\np(x) → q(x, 3)\np(x) → {'长' * 30}a(x)\np(x) → {'长' * 30}b(x)")
    found = system.run(kb, [("q", 1), ("Q_2", 1), ("q_3", 2)])
    assert found == {("q", 1): {(1,)}, ("Q_2", 1): {(2,)}, ("q_3", 2): {(1, 3)}}


@on()
def test_a_rule_that_needs_values_gets_them_from_its_callers(system):
    kb = knowing("""
        @open fragile/1
        ¬fragile(table). fragile(vase). on(book, table). on(book, vase). on(book, box).
        ¬fragile(y) ∧ x ≠ y → safe(x, y)
        on(x, y) ∧ safe(x, y) → stable(x, y)
        on(x, y) ∧ ¬safe(x, y) → risky(x, y)
    """)
    assert_agrees(system, kb)


@on()
def test_broken_constraints_and_denials(system):
    kb = knowing("adult(ann). minor(ann). minor(bo).\n[age] adult(x) ∧ minor(x) → ⊥\nminor(x) → ¬votes(x)")
    found = system.run(kb, [("age_broken", 1), ("not_votes", 1)])
    assert found == {("age_broken", 1): {("ann",)}, ("not_votes", 1): {("ann",), ("bo",)}}


@on("prolog", "asp")
def test_terms_mutual_recursion_and_recursion_on_demand(system):
    kb = knowing("""
        even(0). box(pair(a, [1, 2])).
        even(n) ∧ n < 6 → odd(n + 1)
        odd(n) → even(n + 1)
        fib(0, 0). fib(1, 1).
        n > 1 ∧ fib(n - 1, a) ∧ fib(n - 2, b) → fib(n, a + b)
        between(1, 3, n) ∧ ¬even(n) → ranged(n)
        even(n) ∧ fib(n, f) → chosen(n, f)
        box(pair(x, [h | t])) → opened('Two'(x, h), t)
    """)
    assert_agrees(system, kb)


def customers(rng, count, labelled):
    def cells(draw):
        return [draw() if rng.random() < 0.85 else None for _ in range(count)]

    columns = {"name": [f"c{i}" for i in range(count)], "job": cells(lambda: rng.choice(["教师", "cook", "n/a'"]))}
    columns |= {"age": cells(lambda: rng.randrange(18, 70)), "debt": cells(lambda: Decimal(rng.randrange(100)) / 100)}
    rows = zip(columns["job"], columns["age"], columns["debt"], strict=True)
    labels = [
        "low" if (age or 0) > 40 and job != "cook" else "mid" if (debt or 0) < 0.5 else "high"
        for job, age, debt in rows
    ]
    return columns | ({"risk": labels} if labelled else {})


def with_table(columns, name):
    kb = kbl.KnowledgeBase()
    rows = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    kb.add_table(name, rows, key="name")
    return kb


@on(but=["asp"])
@pytest.mark.parametrize("method", ["id3", "c45", "rules"])
def test_learnt_rules_label_new_rows_with_empty_cells(system, method):
    rng = random.Random(1)
    training, new = customers(rng, 60, labelled=True), customers(rng, 40, labelled=False)
    if method == "id3":
        training = {column: training[column] for column in ("name", "job", "risk")}
    learned = getattr(kbl.learn, method)(with_table(training, "training"), "risk")
    kb = with_table(new, "customer")
    kb.add(learned)
    assert_agrees(system, kb, {"customer": new}, only=["risk"])
    if system.name == "sqlite":  # the same without any table at hand
        expected = kbl_answers(kb, only=["risk"])
        new["id"] = new.pop("name")
        assert system.run(knowing(str(learned)), list(expected), {"data": new}) == expected


@on("sqlite", "duckdb", "postgres")
def test_views_follow_the_users_tables_and_add_written_facts(system, tmp_path):
    (tmp_path / "edges.csv").write_text("from,to\na,b\n")
    (tmp_path / "people.csv").write_text("name,age\na,30\n")
    (tmp_path / "rules.kb").write_text(
        """@facts edge('from', 'to') from "edges.csv"
        @table person from "people.csv" key name
        @input banned/1
        edge(z, w). age(w, 50).
        edge(x, y) ∧ ¬banned(y) ∧ age(y, n) → visits(x, y, n)
        person(x) → listed(x)""".replace("\n        ", "\n"),
        encoding="utf-8",
    )
    tables = {
        "edge": {"from": ["p", "p", "p", "p"], "to": ["q", "q", "r", "s"]},
        "person": {"name": ["q", "r", "s"], "age": [1, 2, None]},
        "banned": {"arg1": ["r"]},
    }
    found = system.run(kbl.load(tmp_path / "rules.kb"), [("visits", 3), ("visits_unknown", 3), ("listed", 1)], tables)
    assert list(found.values()) == [
        {("p", "q", 1), ("z", "w", 50)},
        {("p", "s", ANY)},
        {("q",), ("r",), ("s",), ("w",)},
    ]


@on("sqlite")
def test_a_repeated_row_is_one_fact_and_a_null_none(system):
    kb = knowing("@input p/1\nn = count{x : p(x)} ∧ s = sum{y : p(y)} → size(n, s)")
    assert system.run(kb, [("size", 2)], {"p": {"arg1": [2, 2, None, 5]}}) == {("size", 2): {(2, 7)}}


@on("sqlite")
def test_contradictions_in_the_users_tables_are_listed(system):
    kb = knowing("@input bird/1, penguin/1\nbird(x) → flies(x)\npenguin(x) → ¬flies(x)")
    tables = {"bird": {"arg1": ["a", "b"]}, "penguin": {"arg1": ["b"]}}
    assert system.run(kb, [("flies_clash", 1)], tables) == {("flies_clash", 1): {("b",)}}


@on("sqlite")
@pytest.mark.parametrize("value", [Decimal("0.1"), 2**62])
def test_sqlite_fails_rather_than_use_floating_point(system, value):
    with pytest.raises(Exception, match="integer overflow"):
        system.run(knowing("@input p/1\np(x) → q(x * 3 mod 7)"), [("q", 1)], {"p": {"arg1": [value]}})


@on("sqlite", "postgres")
def test_more_rules_and_facts_than_one_union_takes(system):
    assert_agrees(system, knowing("\n".join(f"p({i}). p(x) ∧ x = {i} → q(x, x)" for i in range(520))))
