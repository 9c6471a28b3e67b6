"""Whatever is printed reads back the same; whatever is typed is read or refused; `fmt` changes only the layout."""

import unicodedata
from collections import Counter
from decimal import Decimal
from unittest import mock

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as some

import kbl
from kbl.logic import statements as st
from kbl.logic.formulas import SET, Atom, Compare, Exists, ForAll, Not, conjoin, disjoin
from kbl.logic.terms import Aggregate, Call, Compound, Var, make_list
from kbl.logic.values import canonical_number, from_python
from kbl.syntax import flat_facts, flat_values
from kbl.syntax.flat_facts import FlatFacts
from kbl.syntax.formatting import format_text
from kbl.syntax.highlight import KblLexer
from kbl.syntax.parser import Faulty, is_complete, parse, parse_query, parse_statements

words = str.split

AWKWARD = [
    *words(r"""
    x c1 X _ _x ?x not and or in is mod true false fail from key count abs forall None class 007 1 1.0
    a-b x-ray not-a or-else 2024-01-15 C# 40% /* it's "q" \ \n [a] ] ⊥ ∀ 红桃 ，ａ（ “引” 【 x² é
    """),
    *["", " ", "a b", "a\nb", "\r", "\t\u0303", "\u200b", "\u3000", "\x00", "\u2028", "😀", "नाम"],
]
texts = some.sampled_from(AWKWARD) | some.text(max_size=4).map(lambda text: unicodedata.normalize("NFC", text))
numbers = (
    some.integers(-3, 3)
    | some.sampled_from([2024, 2**64, -(10**200), Decimal("1e-40")])
    | some.decimals(-1000, 1000, places=3).map(canonical_number)
)


def several(items, least=1):
    return some.lists(items, min_size=least, max_size=3).map(tuple)


def structures(parts):
    return some.builds(Compound, texts, several(parts)) | some.builds(make_list, several(parts, 0))


values = some.recursive(texts | numbers, structures, max_leaves=4)
variables = some.sampled_from(["x", "c1", "X", "人", "not", "_y"]).map(Var)
operations = some.recursive(
    variables | numbers,
    lambda parts: (
        some.builds(Call, some.sampled_from(["+", "-", "*", "/", "//", "mod", "**", "min"]), some.tuples(parts, parts))
        | some.builds(Call, some.sampled_from(["-", "abs"]), some.tuples(variables))
    ),
    max_leaves=4,
)
terms = values | variables | operations | structures(values | variables)
atoms = some.builds(Atom, texts, several(terms, 0))
comparisons = some.builds(Compare, some.sampled_from("=≠<≤>≥∈∉"), terms, terms) | some.builds(
    Compare, some.sampled_from("∈∉"), terms, some.builds(Call, some.just(SET), several(values, 0))
)
bound = some.sampled_from([(Var("q"),), (Var("某"), Var("z9"))])
formulas = some.recursive(
    atoms | comparisons,
    lambda parts: some.one_of(
        several(parts).map(conjoin),
        several(parts).map(disjoin),
        parts.map(Not),
        some.builds(Exists, bound, atoms),
        some.builds(ForAll, bound, parts, parts),
        some.builds(
            Compare, some.just("="), variables, some.builds(Aggregate, some.just("count"), several(terms), parts)
        ),
    ),
    max_leaves=4,
)
heads = some.builds(Atom, texts, several(terms, 0), some.booleans())
ground = some.builds(Atom, texts, several(values, 0) | some.just(tuple(range(30))), some.booleans())
notes = several(some.tuples(texts, values), 0)
statements = some.one_of(
    some.builds(st.Fact, ground, texts),
    some.builds(st.Rule, formulas, several(heads, 0), texts, notes),
    some.builds(st.Query, formulas),
    some.builds(st.Example, ground, some.none() | ground.map(lambda atom: Atom(atom.name, atom.args))),
    some.builds(st.Origin, texts, notes),
    some.builds(st.TableFile, texts, texts, texts),
    some.builds(st.Columns, texts, several(some.tuples(texts, some.just("any"))), some.none() | texts),
    some.builds(st.Declare, some.just("input"), several(ground.map(lambda atom: atom.pred._replace(role="")))),
)


def one_by_one(statements):
    for statement in statements:
        if isinstance(statement, st.Facts):
            yield from (st.Fact(Atom.of(statement.pred, row)) for row in statement.rows)
        elif not isinstance(statement, Faulty):
            yield statement


@settings(max_examples=150)
@given(some.lists(statements, min_size=1, max_size=2))
def test_printed_statements_read_back(statements):
    text = "\n".join(map(str, statements))
    assert Counter(one_by_one(parse_statements(text))) == Counter(statements)
    assert Counter(one_by_one(parse_statements(format_text(text)))) == Counter(statements)


def test_printed_rules_load_without_slips(tmp_path):
    kb = kbl.KnowledgeBase()
    kb.tell("@input p/2, q/2\np(x, 'X') ∧ q(x, 'X') → r(x)\np(x, '人') → s(x, '人')\nt(X, a, 'b') :- p(X, 'b').")
    kb.save(tmp_path / "saved.kb")
    assert not kbl.load(tmp_path / "saved.kb").diagnostics


PIECES = [
    *words(r"""
    p q(x) p(a) e(1,2) f(g(a),[1]) r(X,'a，b') a-b x X ?y _ 人 1 2.5 007 2024 'a' “b” ' " ( ) [ ] { } , ， . 。
    ∧ and & ∨ | ; ¬ not \+ → -> ← <- :- ?- ? = < => ∈ in is + - * / ** mod ∀x ∃y ⊥ : count ! % # /* */ @
    @input @example @ask @learned @columns @facts from :-dynamic :go [label]
    """),
    *["\u200b", " ", " ", "\n", "\n", "\n  ", ".\n", ".\n", " % note\n", "/* note */"],
]
soups = some.lists(some.sampled_from(PIECES), max_size=12).map("".join)
CLAUSES = [
    "p ( a , 'b，' )",
    "e(1,-2)",
    "¬e(f(a),[1])",
    "[l] e ( x , y ) & not p ( x , “c” ) | x * - 2 <= y / 3 -> q ( x )",
    "q ( x ) <- e ( x , y ) , y = count { z : e ( z , _ ) , z > 1 } , y > 2",
    "q ( X ) :- e ( X , [ Y | _ ] ) , \\+ ( Y = - 1 ; Y is 2 * - X )",
    "(∀x) ( q ( x ) → r ( 2024 / 1 / 15 , x ) )",
    "q ( ?x ) ?",
    "边（甲，“乙”，“丙，”）",
    "边(甲,“乙”)",
    "@input s / 1",
    ":- dynamic t / 1 .",
    "or",
]
GAPS = [" "] * 30 + ["", "", "  ", "\n", "\n   ", " % 2\n", "  # note\n", "/* note */"]


@some.composite
def programs(draw):
    random, text = draw(some.randoms()), ""
    for clause in draw(some.lists(some.sampled_from(CLAUSES), max_size=4)):
        text += "".join(word + random.choice(GAPS) for word in clause.split())
        text += random.choice([".", ". ", ".\n", "。\n\n\n", "\n", ".\n  ", ". % 2\n"])
    return text


def outcome(text, prolog):
    parsed = parse(text, prolog=prolog)
    return Counter(one_by_one(parsed.statements)), [str(diagnostic) for diagnostic in parsed.diagnostics]


@settings(max_examples=300)
@given(soups | programs() | some.text(max_size=20), some.booleans())
def test_any_text_is_read_or_refused_with_a_place(text, prolog):
    assert all(problem.place.line and problem.hint for problem in parse(text, prolog=prolog).diagnostics)
    assert is_complete(text) in (True, False)
    assert "".join(word for _, _, word in KblLexer().get_tokens_unprocessed(text)) == text
    for attempt in (parse_query, kbl.KnowledgeBase().tell):
        try:
            attempt(text)
        except kbl.KblError as error:
            assert error.diagnostics


FACT_PIECES = [
    *words(r"""
    e(1,2) e(a,B) 边（甲，“乙，”） e(_) e(007) f(g(a),[1]) f(abs(1)) f(1+2) x-y(a) not(a) e('%')
    e(x,1.50) e（“a”，'b'） e("it's"，'，') f(g(1)+g(2))
    """),
    *["e( )", "e( a , 'b' )", "e(a b)"],
]
ENDS = [".", ". ", "。", "\n", "\n", ".\n", "\n ", " % 2\n", " # c\n", " ", "\n→ ", "?\n"]
runs = some.tuples(some.sampled_from(FACT_PIECES), some.sampled_from(ENDS), some.sampled_from([1, 1, 1, 2, 20, 200]))


@settings(max_examples=150)
@given(some.lists(runs, max_size=4), some.booleans())
def test_facts_in_bulk_mean_what_they_do_one_by_one(pieces, prolog):
    text = "".join((fact + end) * times for fact, end, times in pieces)
    in_bulk = outcome(text, prolog)
    with mock.patch.object(FlatFacts, "read", return_value=[]):
        assert outcome(text, prolog) == in_bulk


COLUMNS = [
    *words(r"""
    1 -20 2.5 1.50 1e3 007 ab B _ 人 'a,b' '(' '' 'it''s' 'a\'' "q" "it's" “乙，” ‘(’ g(a) g(1,'),') h(g(2.5),b) g()
    abs(1) not(a) G(a) [1,2] [] [g(a)] g([a]) g(1)+g(2) (1) 'g'(a)
    """),
    *[" a ", " g( a ) ", "g (a)", ""],
]


@settings(max_examples=100)
@given(several(several(some.sampled_from(COLUMNS))), some.randoms(use_true_random=True), some.booleans())
def test_facts_read_by_columns_mean_what_they_do_one_by_one(columns, random, prolog):
    rows = ([random.choice(own) if random.random() < 0.03 else own[0] for own in columns] for _ in range(70))
    text = "".join(f"e({','.join(row)}).\n" for row in rows)
    with mock.patch.object(flat_facts, "_FEW", 0), mock.patch.object(flat_values, "_MANY", 1):
        in_bulk = outcome(text, prolog)
    with mock.patch.object(FlatFacts, "read", return_value=[]):
        assert outcome(text, prolog) == in_bulk


def checked(text):
    kb = kbl.KnowledgeBase()
    try:
        kb.tell(text)
    except kbl.KblError as error:
        return Counter(problem.message for problem in error.diagnostics)
    return Counter(problem.message for problem in kb.diagnostics)


@settings(max_examples=300)
@given(programs() | soups, some.booleans())
def test_formatting_changes_only_the_layout(text, prolog):
    if parse(text, prolog=prolog).diagnostics:
        with pytest.raises(kbl.KblError):
            format_text(text, prolog=prolog)
        return
    formatted = format_text(text, prolog=prolog)
    assert outcome(formatted, prolog) == outcome(text, prolog)
    assert format_text(formatted, prolog=prolog) == formatted
    assert formatted.count("note") == text.count("note")
    assert prolog or checked(formatted) == checked(text)


def nested(opening, closing, depth):
    return opening * depth + "x" + closing * depth


SHAPES = {
    "negations": lambda n: f"n(x) ∧ {'¬' * 2 * (n // 2)}n(x) → p(x)",
    "quantifiers": lambda n: f"n(x) ∧ {'∃y ¬¬' * (n // 3)}n(y) → p(x)",
    "sum": lambda n: f"n(x) → p(x{' + 0' * n})",
    "powers": lambda n: f"n(x) → p(x{'**x' * n})",
    "signs": lambda n: f"n(x) → p({'- ' * 2 * (n // 2)}x)",
    "brackets": lambda n: f"n(x) → p({nested('(', ')', n)})",
    "functions": lambda n: f"n(x) → p({nested('abs(', ')', n // 2)})",
    "lists": lambda n: f"n(x) ∧ l = {nested('[', ']', n // 2)} → p(length(l))",
    "items": lambda n: f"n(x) ∧ [{'x, ' * n}x] = [y | _] → p(y)",
}


@pytest.mark.parametrize("shape", SHAPES)
def test_depth_works_up_to_the_limit_and_is_refused_past_it(shape):
    kb = kbl.KnowledgeBase()
    kb.tell("n(1).\n" + SHAPES[shape](190))
    assert kb.ask("p(1)") is kbl.Truth.YES
    assert "p(1)" in str(kb.why("p(1)"))
    assert [problem.code for problem in parse(SHAPES[shape](3000)).diagnostics] == ["too-deep"]


def test_length_is_not_depth():
    kb = kbl.KnowledgeBase()
    items = ", ".join(map(str, range(5000)))
    kb.tell(f"l([{items}]).\n[label] m([{items}]).\nl(k) ∧ x ∈ {{{items}}} ∧ m(k) → p(x)")
    assert len(kb.query("p(?x)")) == 5000


@pytest.mark.parametrize("wrapped", ["s(t)", "[t]", "'+'(-1, [ab | t])"])
def test_a_value_of_any_depth_is_saved_and_read_back(wrapped, tmp_path):
    kb = kbl.KnowledgeBase()
    kb.tell(f"n(0, zero).\nn(i, t) ∧ i < 1500 → n(i + 1, {wrapped})")
    (value,) = [answer["boxed"] for answer in kb.query("n(1500, ?t) ∧ ?boxed = box(?t)")]
    kb = kbl.KnowledgeBase()
    kb.add_facts("deep", [(value,)])
    kb.tell(f"deep({value}) → found")
    kb.save(tmp_path / "deep.kb")
    assert kbl.load(tmp_path / "deep.kb").ask(f"found ∧ deep({value})")


@pytest.mark.parametrize("clause", ["∀x (p(x) ∧ ∃x q(x) → r(x))", "@example ∀人 (p(人) ∧ ¬∃人 q(人) → r(人))"])
def test_a_name_that_is_bound_twice_reads_back(clause):
    (statement,) = parse_statements(clause)
    assert parse_statements(str(statement)) == [statement]


@settings(max_examples=50)
@given(some.builds(st.Rule, several(formulas, 2).map(conjoin), several(heads)))
def test_a_learnt_rule_prints_as_any_other(rule):
    assert str(rule.learnt_by(st.Origin("id3"))) == str(rule)


def test_places_count_from_the_first_line():
    (problem,) = parse("p(a).\nq(b", first_line=70).diagnostics
    assert (problem.place.line, problem.place.excerpt()[0]) == (71, "q(b")


def test_python_values_enter_as_what_can_be_saved():
    assert from_python(np.datetime64("2024-01-02T03:04:05", "ns")) == "2024-01-02T03:04:05"
    assert from_python(np.array([0.1], "float32")) is make_list([Decimal("0.1")])
    endless = []
    endless.append(endless)
    for thing in (10**200_000, np.timedelta64(5, "ns"), endless):
        with pytest.raises(kbl.InputError):
            from_python(thing)
