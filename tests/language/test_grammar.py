"""What each spelling means, shown by the canonical text that it reads as."""

from decimal import Decimal

import lark
import pytest

import kbl
from kbl.logic.statements import Facts
from kbl.syntax.grammar import _Kinds, grammar_text
from kbl.syntax.parser import continues, is_complete, parse_query, parse_statements


def read(text):
    return "\n".join(map(str, parse_statements(text)))


def test_the_grammar_has_no_conflicts():
    lark.Lark(grammar_text(), parser="lalr", lexer=_Kinds, strict=True)
    with pytest.raises(lark.GrammarError):
        ambiguous = grammar_text().replace("?sum: product\n", "?sum: product | sum PLUS sum\n")
        lark.Lark(ambiguous, parser="lalr", lexer=_Kinds, strict=True)


@pytest.mark.parametrize(
    "text",
    [
        "p(x) ∧ ¬q(x) ∨ r(x) → s(x)",
        "p(x) & ~q(x) | r(x) -> s(x).",
        "p(x) and not q(x) or r(x) => s(x)",
        "p(x), ¬q(x); r(x) ⇒ s(x)。",
        "s(x) ← ((p(x)) ∧ (¬q(x))) ∨ r(x)",
        "s(x) <- p(x), not(q(x)) or r(x)",
        "ｐ（ｘ）＆～q（x）\u3000｜r（x）－＞s（x）．",
        "s(?x) :- p(?x), \\+ q(?x) ; r(?x).",
        "p(x) ∧\n¬q(x)\n∨ r(x)  % why\n\n→\ns(x)",
        "p(x)\n  and not q(x)\n  or r(x)\n  -> s(x)",
        "p(\nx\n) /* a\nb */ ∧ ¬q(x) ∨ r(x) → s(x)  # done",
        "∀x (p(x) ∧ ¬q(x) ∨ r(x) → s(x))",
        "(∀x)(p(x) ∧ ¬q(x) ∨ r(x) → s(x))",
        "∀x p(x) ∧ ¬q(x) ∨ r(x) → s(x)",
        "\ufeffp(x)\u00a0∧\u200b ¬q(x) ∨ r(x) → s(x)\r\n",
    ],
)
def test_spellings_of_one_rule(text):
    assert read(text) == "p(x) ∧ ¬q(x) ∨ r(x) → s(x)"


@pytest.mark.parametrize(
    ("text", "canonical"),
    [
        ("", ""),
        ("% nothing\n/* at all */ # here", ""),
        ("p(a) \nq(b)。r(c). s", "p(a).\nq(b).\nr(c).\ns."),
        ("p ∧ q → r ∧ ¬s", "p ∧ q → r ∧ ¬s"),
        ("p(x) ∧ q(x) → ⊥", "p(x) ∧ q(x) → ⊥"),
        ("【脸 牌】 p(x) → q(x)", "[脸 牌] p(x) → q(x)"),
        ("[a]\np(1)", "[a] p(1)."),
        ("p(x、y) ∧ x != y ∧ x <= y ∧ x >= 1 → q", "p(x, y) ∧ x ≠ y ∧ x ≤ y ∧ x ≥ 1 → q"),
        ("p(x) ∧ x in {1} ∧ x not in {2} ∧ x ∉ [3] → q", "p(x) ∧ x ∈ {1} ∧ x ∉ {2} ∧ x ∉ [3] → q"),
        ("p(a) ∧ 18 ≤ a ≤ 60 → q", "p(a) ∧ 18 ≤ a ∧ a ≤ 60 → q"),
        ("p(t) ∧ t<-5 → q", "p(t) ∧ t < -5 → q"),
        ("p(x) → q(x × 2 ÷ (x-1) mod 3)", "p(x) → q(x*2/(x - 1) mod 3)"),
        ("p(-2**2, 2**3**2, 2**-1, 1+2*3, 7//2, -7 mod 2, 8-2-1)", "p(-4, 512, 0.5, 7, 3, 1, 5)."),
        ("in(box, room)\nor(a, b)\nand(c, d)\nmod(1, 2)", "in(box, room).\nor(a, b).\nand(c, d).\nmod(1, 2)."),
        ("p(in, or, not, mod, is, from, key)", "p(in, or, 'not', mod, is, from, key)."),
        ("p(x²)", "p(x²)."),
        ("p(“a，b”, ‘（c）’, 'it''s', \"it's\")", "p('a，b', '（c）', 'it\\'s', 'it\\'s')."),
        ("'sepal length'(x, v) → Safe-to-stack(x, v)", "'sepal length'(x, v) → Safe-to-stack(x, v)"),
        ("p(x) ∧ not-ok(x) → is-a(x, 1)", "p(x) ∧ not-ok(x) → is-a(x, 1)"),
        ("p(x, y) ∧ x-abs(y) > 0 → q", "p(x, y) ∧ x - abs(y) > 0 → q"),
        ("पिता(?नाम) → q(?नाम)", "'पिता'(?नाम) → q(?नाम)"),
        ("[?h | ?t] = [1, 2]?", "([?h | ?t] = [1, 2])?"),
        # Which names are variables.
        ("p(x, c1, J, John, book, 红桃, 'y', ?谁) → q", "p(x, c1, J, John, book, 红桃, 'y', ?谁) → q"),
        ("p(c1, a, X, ?v, _)", "p(c1, a, X, ?v, _)."),
        ("q(X) :- p(X, Who, _x, a, c1).", "p(?X, ?Who, ?_x, 'a', 'c1') → q(?X)"),
        ("?- p(X, a).", "p(?X, a)?"),
        ("@example p(c1) → ¬q(c1)", "@example p(c1) → ¬q(c1)"),
        ("∀人 (p(人) → q(人))", "p(?人) → q(?人)"),
        # A leading ∀ covers the clause; ∀y(… → …) before more is a condition.
        ("(∀甲)(∀乙)(p(甲, 乙) → q(甲))", "p(?甲, ?乙) → q(?甲)"),
        ("∀y(k(x, y) → h(y)) ∧ p(x) → q(x)", "∀y (k(x, y) → h(y)) ∧ p(x) → q(x)"),
        ("∀y(k(y) → h(y)) → q", "∀y (k(y) → h(y)) → q"),
        ("∀人 ∀y(k(人, y) → h(y)) ∧ p(人) → q(人)", "∀y (k(?人, y) → h(y)) ∧ p(?人) → q(?人)"),
        ("p(x) ∧ ∃子 k(x, 子) → q(x)", "p(x) ∧ ∃?子 (k(x, ?子)) → q(x)"),
        # In Prolog spelling operators build terms.
        ("p(X+1, Y) :- q(X), Y is X // 2.", "q(?X) ∧ ?Y = quot(?X, 2) → p('+'(?X, 1), ?Y)"),
    ],
)
def test_reads_as(text, canonical):
    assert read(text) == canonical


@pytest.mark.parametrize(
    "directive",
    [
        '@include "common.kb"',
        '@facts edge/2 from "edges.tsv"',
        "@facts edge(src, 'target node') from \"edges.csv\"",
        '@table 申请人 from "a.csv" key 姓名',
        '@table key from "a.csv" key from',
        "@columns 申请人(收入: number, 职业: text)",
        "@columns (a: any)",
        "@input 停职/1",
        "@open Safe-to-stack/2",
        "@closed p/3",
        "@operational Volume/2, Isa/2",
        '@ask 有担保人(x) "{x}有担保人吗？"',
        '@ask 收入(x, ?v) "{x}的收入？" number',
        '@ask 信用(x, ?v) "…" in {高, 中, a}',
        "@example ¬p(a, b)",
        "@learned id3(target = 类别, rows = 12)",
        ":learn id3 保险类别",
    ],
)
def test_directives(directive):
    assert read(directive) == directive


def test_values():
    kb = kbl.KnowledgeBase()
    kb.tell('v(1). v(1.0). v("1"). v(a). v("a"). v(e\u0301). v(é). v(0.1 + 0.2). v(0.30). v(2**70).')
    assert {answer["x"] for answer in kb.query("v(?x)")} == {1, "1", "a", "é", Decimal("0.3"), 2**70}


@pytest.mark.parametrize(
    "line",
    [
        "e(1, -2.5).\n",
        "e(a,b)\n",
        "    e( a , b )\n",
        "e(a, b)  % remark\n# another\n",
        "边（甲，“乙，丙”）。",
        "e('a, (b)', \"it's\"). ",
        "pos(f(a, [1, g(b)])).\n",
        "¬is-a(a, b)\nf(c)\n",
    ],
)
def test_usual_ways_of_typing_facts_are_read_in_bulk(line):
    statements = parse_statements(line * 5)
    assert all(isinstance(statement, Facts) and len(statement.rows) == 5 for statement in statements)


def test_facts_read_in_bulk_know_their_lines():
    e, f = parse_statements("% head\ne(1). f(1).\n\n/* two\nlines */\ne(2)\nf(2)")
    assert (list(e.lines), list(f.lines)) == ([2, 6], [2, 7])


@pytest.mark.parametrize("text", ["p(?x)", "p(?x)?", "p(?x).", " p（？x）？ % why\n", "?- p(?x)."])
def test_a_query_needs_no_mark(text):
    assert str(parse_query(text)) == "p(?x)?"


@pytest.mark.parametrize("text", ["", "% only", "p(a). q(b).", "p(a)\nq(b)", "p → q", "@input p/1", ":help"])
def test_a_query_is_one_goal(text):
    with pytest.raises(kbl.KblError):
        parse_query(text)


def test_complete_input():
    assert all(map(is_complete, ["", "p(a)", "p(x) → q(x)", "p(a)?", ":learn (", "p('a", "p(a))", "p(a) % (", "p(a."]))
    assert not any(map(is_complete, ["p(a", "p(x) ∧", "p(x) →\n", "p :-", "p（a，", "/* note", "[label]", "p(a). ¬"]))


def test_lines_that_continue():
    assert all(map(continues, ["  ∧ p", "and q(x)", "－＞ r", "，p", ":- p"]))
    assert not any(map(continues, ["or(a, b)", "order", "¬p", ":help", ""]))
