"""Each mistake gets one message, of the right weight, at the right place, with a fix. Sound programs get none."""

import pytest

import kbl


def problems(text, kb=None):
    kb = kb or kbl.KnowledgeBase()
    try:
        kb.tell(text)
    except kbl.KblError as error:
        return list(error.diagnostics)
    return list(kb.diagnostics)


def marked(diagnostic):
    place = diagnostic.place
    return place.source.line(place.line)[place.column - 1 :][: place.length]


FACTS = "n(1). 父亲(甲, 乙). 好(甲). 例外(甲). edge(a, b). 点数(c1, J).\n"

ERRORS = [
    # text, code, what the caret marks, part of the fix
    ("父亲(X, 乙) → 父(X)", "constant-for-variable", "X", "?X for a variable, or 'X'"),
    ("父(x) :- 父亲(x, _).", "constant-for-variable", "x", "X for a variable, or 'x'"),
    (
        "app([], L, L).\napp([H|T], L, [H|R]) :- app(T, L, R).",
        "constant-for-variable",
        "L",
        "?L for a variable, or 'L'",
    ),
    ("mem(X, [X|_]).\nmem(X, [_|T]) :- mem(X, T).", "constant-for-variable", "X", "?X"),
    ("父亲(甲, X)?", "unseen-constant", "X", "?X"),
    ("父亲(甲, x)?", "unseen-constant", "x", "?x"),
    ("n(x)\n  好(x) → p(x)", "forgotten-and", ")", "∧"),
    ("n(x) → p(x)\n\tq(x)", "forgotten-and", ")", "∧"),
    ("n(2)\nn(3)\n  n(4)\nn(5)", "forgotten-and", ")", "∧"),
    ("鸟(x)\n好(x) → p(x)", "forgotten-and", ")", "∧"),
    ("鸟(?谁)\n好(?谁) → p(?谁)", "forgotten-and", ")", "∧"),
    ("p(x) ← n(x)\n好(x)", "forgotten-and", ")", "∧"),
    ("p(X) :- n(X)\n好(X).", "forgotten-and", ")", "comma"),
    ("n(r) ∧ r < 40% → p(r)", "comment-mark", "%", "0.4"),
    ("p(r) ← n(r) ∧ r < 12.5％", "comment-mark", "％", "0.125"),
    ("n(x) ∧ x % 2 = 0 → p(x)", "comment-mark", "%", "mod"),
    ("n(x) ∧ (x + 1) % 2 = 0 → p(x)", "comment-mark", "%", "mod"),
    ("p(y) ← n(x) ∧ y = x % 2", "comment-mark", "%", "mod"),
    ("p(y) ← n(x) ∧ n(m) ∧ y = abs(x) % m", "comment-mark", "%", "mod"),
    ("n(x) → p(x % 2)", "comment-mark", "%", "mod"),
    ("lang(C#).", "comment-mark", "#", "'C#'"),
    ("p(x) ← n(x) ∧ x = C#", "comment-mark", "#", "'C#'"),
    ("d(2024-01-15).", "needs-quotes", "2024-01-15", "'2024-01-15'"),
    ("d(2024-11-15).", "needs-quotes", "2024-11-15", "'2024-11-15'"),
    ("d(12/25/2024).", "needs-quotes", "12/25/2024", "'12/25/2024'"),
    ("d(555-1234).", "needs-quotes", "555-1234", "'555-1234'"),
    ("d(007).", "needs-quotes", "007", "'007'"),
    ("d(end-table).", "needs-quotes", "end", "'end-table'"),
    ("n(x) → p(x, end-table)", "needs-quotes", "end", "'end-table'"),
    ("d(12:30).", "needs-quotes", ":", "'12:30'"),
    ("d(3rd).", "needs-quotes", "rd", "'3rd'"),
    ("点数(c) ∈ {J, Q} → 脸(c)", "predicate-as-function", "∈", "点数(c, ?value)"),
    ("n(c) ∧ 点数(c) * 2 > 3 → 脸(c)", "predicate-as-function", ">", "点数(c, ?value)"),
    ("点数(c, v) ∧ v = J ∨ Q → 脸(c)", "choice-of-values", "Q", "v ∈ {J, Q}"),
    ("n(v) ∧ (v = 1 ∨ 2) → p(v)", "not-a-predicate", "2", "∈"),
    ("n(s) ∧ s => 60 → p(s)", "arrow-for-comparison", "=>", ">="),
    ("p(s) ← n(s) ∧ s => 60", "arrow-for-comparison", "=>", ">="),
    ("n(?s) ∧ ?s => 60?", "arrow-for-comparison", "=>", ">="),
    ("∃人 好(人) ∧ 例外(人) → p", "out-of-scope", "人", "brackets"),
    ("n(x) ∧ ∃y edge(x, y) → p(y)", "out-of-scope", "y", "brackets"),
    ("n(x) ∧ x → p(x)", "not-a-predicate", "x", "compare"),
    ("k = count{人 : 好(人)} → p(k)", "constant-for-variable", "人", "?人"),
    ("edge(x, v) ∧ unknown(v) → p(x)", "not-a-cell", "unknown", "@columns"),
    ("@open p/1\n@closed q/1, p/1", "open-and-closed", None, "remove"),
    ("p(a, b.", "unclosed", "(", ")"),
    ("p([a, b).", "unclosed", ")", "]"),
    ("p(a)).", "unclosed", ")", "remove"),
    ("p('a).", "unclosed", "'a).", "close"),
    ("/* p(a).", "unclosed", "/* p(a).", "*/"),
    ("p(a b).", "syntax", "b", "comma"),
    ("p(a) q(b).", "syntax", "q", "∧"),
    ("p(a,).", "syntax", ")", "remove ,"),
    ("n(x) ∧ → p(x)", "syntax", "→", "remove"),
    ("n(x) →", "syntax", "→", "finish"),
    ("n(x) → p(x) → q(x)", "syntax", "→", "∧"),
    ("n(x) ∧ !好(x) → p(x)", "syntax", "!", "¬"),
    ("n(x) ↔ p(x)", "syntax", "↔", "each direction"),
    ("列\u200b外(a).", "syntax", "外", "type the name again"),
    ("IF n(x) THEN p(x)", "syntax", "IF", "→"),
    ("n(x) AND 好(x) → p(x)", "syntax", "AND", "small letters"),
    ("n(x) --> p(x)", "syntax", "-->", "->"),
    ("// remark", "syntax", "//", "%"),
    ("p(y) ← n(x) ∧ y = x\n+ 1", "syntax", "+", "end of that line"),
    ("k = count(y : n(y)) → p(k)", "syntax", ":", "count{"),
    ("k = sum{n(y)} → p(k)", "syntax", "}", "sum{v :"),
    ("p(.5).", "syntax", ".", "0"),
    ("x-ray(a).", "not-a-predicate", "x", "quotes"),
    ("n(x) → p(x) ∨ q(x)", "bad-conclusion", "p", "one thing"),
    ("n(x) ∧ k = avg{y : n(y)} → p(x, k)", "unknown-aggregate", "avg", "mean"),
    ("p(1/0).", "arithmetic", "p", "correct"),
    ("p(9**9**9).", "arithmetic", "p", "correct"),
    ('@inclde "a.kb"', "unknown-directive", "@inclde", "@include"),
    ("@input p", "syntax", "p", "/1"),
    ("@columns t(a: int)", "unknown-type", "int", "number"),
]

WARNINGS = [
    ("好(人) → 善(人)", "constant-for-variable", "人", "?人"),
    ("父亲(Person, _) → 父(Person)", "constant-for-variable", "Person", "'Person'"),
    ("父亲(x, _y) → 父(x)", "constant-for-variable", "_y", "write _"),
    ("n(x) → p(x, x²)", "constant-for-variable", "x²", "x**2"),
    ("edge(a, x) → reach(x)", "variable-for-constant", "a", "'a'"),
    ("n(x) → p(x, y)", "unbound-variable", "y", "'y'"),
    ("p(X, Y) :- n(X).", "unbound-variable", "Y", "_"),
    ("好(x) ∧ ¬列外(x) → p(x)", "undefined", "列外", "did you mean 例外?"),
    ("egde(x, y) → p(x, y)", "undefined", "egde", "did you mean edge?"),
    ("Edge(x, y) → p(x, y)", "undefined", "Edge", "did you mean edge?"),
    ("n(x) ∧ later(x) → p(x)", "undefined", "later", "@input later/1"),
    ("edge(x) → p(x)", "wrong-arity", "edge", "arguments"),
    ("edge(b, c). edge(d).", "wrong-arity", None, "arguments"),
    ("n(x) ∧ sqr(x) > 2 → p(x)", "unknown-function", ">", "@kb.function"),
]


@pytest.mark.parametrize(
    ("text", "code", "mark", "fix", "severity"),
    [(*case, "error") for case in ERRORS]
    + [(*case, "warning") for case in WARNINGS]
    + [("父亲(甲, 谁)?", "unseen-constant", "谁", "?谁", "note")],
)
def test_mistake(text, code, mark, fix, severity):
    found = problems(FACTS + text)
    assert {(problem.code, problem.severity) for problem in found} == {(code, severity)}
    assert fix in found[0].hint
    if mark:
        assert [marked(problem) for problem in found] == [mark]


@pytest.mark.parametrize(
    "text",
    [
        "花色(c1, 红桃).\n花色(c1,x)∧花色(c2,x)∧花色(c3,x)∧花色(c4,x)→同花(c1,c2,c3,c4)",
        "花色(c1, 红桃)\n\n花色(c1, x) ∧ 花色(c2, x) → 同色(c1, c2)",
        "点数(x, J) ∧ 点数(y, J) → 对子(x, y)",
        "父亲('X', y) ∧ 好('X') → p(y)",
        "n(x) → 等级(x, A)\n等级(x, A) ∧ 等级(y, A) → 同级(x, y)",
        "@columns (a: text, b: text)\na(x, 是) ∧ b(x, 是) → p(x)",
        "@learned id3\nedge(a, 高) ∧ 父亲(y, 高) → p(x)\n@end",
        "app([], ?L, ?L).\napp('L', 'M', 'N').\napp([H|T], L, [H|R]) :- app(T, L, R).",
        "father(John, Mary).\nparent(X, Y) :- father(X, Y).",
        "edge(?a, x) → reach(x)\nedge(_, x) → reach(x)",
        "n(x) → p(x) % 2 cases\nn(2) % 3\nn(3)% note\nn(4).% note",
        "p(x) ← n(x) ∧ x > 18 % adults only\nq(x) ← n(x) ∧ x > 18  % 18\nn(x) → r(x) % x > 0",
        "n(x) ∧ x > 0 % positive\n  → p(x)",
        "    n(2)\n    n(3)\n    n(x) → p(x)\n    n(4)",
        "n(2).\n    n(3).\n@input q/1\n    q(1)",
        "p(10-3, 0.5, 0, 1/2, 2024 - 1 - 15).",
        "@input later/1\nn(x) ∧ ¬later(x) → p(x)",
        "¬broken(甲).\n好(x) ∧ ¬broken(x) → p(x)",
        "@example brick(a) → arch(a)\nbrick(x) → block(x)",
        "raining.\nn(t) ∧ (t = 1 ∨ raining) → p(t)",
        "∃y edge(x, y) ∧ ∃y edge(y, x) ∧ n(x) → p(x)",
        "edge(x, y) ∧ t = pair(x, y) → p(t)",
        "@columns t(c: number)\nc(x, v) ∧ (unknown(v) ∨ v ≤ 5) → p(x)",
        "write(甲).\np(X) :- write(X).",
        "rev(L, R) :- rev(L, [], R).\nrev([], ?r, ?r).\nrev([H|T], A, R) :- rev(T, [H|A], R).",
        "member(z, [y, w])?\nappend([p], [q], ?r)?\n点数(?c, ?v) ∧ ?v ∈ {J, Q}?\n父亲('X', ?y)?",
        ":learn id3 类别\n类别(?x, A)?",
    ],
)
def test_no_false_alarm(text):
    assert problems(FACTS + text) == []


def test_one_pass_finds_every_problem():
    lines = [
        "p(a, b",
        "q('a).",
        "fine(1).",
        "fine(x) ∧ (fine(y) → r(x, y)",
        "fine(x) ∧ x < 40% ∧",
        "    fine(y) → s(x, y)",
        "fine(X) → t(X)",
        "p(x, y) ∧ q(x) ∧ r(x, y) → u(x)",
        "fine(x) ∧ fien(x) → v(x)",
        "/* never closed",
    ]
    assert sorted(problem.place.line for problem in problems("\n".join(lines))) == [1, 2, 4, 5, 7, 9, 10]


def test_the_caret_lines_up_under_chinese():
    (problem,) = problems("例外(甲).\n例外（x） ∧ ¬列外(x) → 行(x)")
    assert problem.place.excerpt() == ["例外（x） ∧ ¬列外(x) → 行(x)", " " * 13 + "^^^^"]


def test_a_fact_told_before_its_prolog_rules_is_questioned():
    kb = kbl.KnowledgeBase()
    kb.tell("app([], L, L).")
    (problem,) = problems("app([H|T], L, [H|R]) :- app(T, L, R).", kb)
    assert "?L" in problem.hint


class TestQueries:
    @pytest.fixture
    def kb(self):
        kb = kbl.KnowledgeBase()
        kb.tell(FACTS + "好(x) ∧ ¬列外(x) → 行(x)\n行(x) → 很行(x)\n好(x) → 等级(x, A)")
        return kb

    @pytest.mark.parametrize(
        ("goal", "code"),
        [
            ("父亲(甲, X)", "unseen-constant"),
            ("member(X, [1, 2])", "unseen-constant"),
            ("n(?x) ∧ x > 0", "unseen-constant"),
            ("很行(甲)", "undefined"),
            ("好(?x) ∧ ¬没有(?x)", "undefined"),
            ("?n = count{?x : 没有(?x)}", "undefined"),
            ("父亲(甲)", "wrong-arity"),
            ("点数(c1) ∈ {J, Q}", "predicate-as-function"),
            ("点数(?c, ?v) ∧ ?v = J ∨ Q", "choice-of-values"),
            ("n(?v) ∧ unknown(?v)", "not-a-cell"),
            ("n(007)", "needs-quotes"),
            ("n(?r) ∧ ?r < 40%", "comment-mark"),
        ],
    )
    def test_error(self, kb, goal, code):
        for _ in range(2):
            with pytest.raises(kbl.KblError) as raised:
                kb.query(goal)
            assert [problem.code for problem in raised.value.diagnostics] == [code]

    def test_hints_come_with_the_answer(self, kb):
        assert [hint.code for hint in kb.query("父亲(甲, 谁)").hints] == ["unseen-constant"]
        assert "父亲" in kb.query("父新(甲, ?x)").hints[0].hint
        assert not kb.query("等级(甲, A)").hints
        assert not kb.query("父亲(?x, ?y)", x="X").hints

    def test_each_case_is_judged_by_its_own_facts(self, kb):
        case = kb.case()
        case.tell("列外(乙). 父亲(甲, X).")
        for goal in ("很行(甲)", "父亲(甲, X)"):
            assert case.ask(goal) is kbl.Truth.YES
            with pytest.raises(kbl.KblError):
                kb.ask(goal)
