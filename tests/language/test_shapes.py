"""Clauses read by their shape, or by literals, give the statements, places and diagnostics of the plain way."""

import random
import re
from dataclasses import fields, is_dataclass
from unittest import mock

import pytest

import kbl
from kbl.logic.errors import Place
from kbl.logic.statements import Rule
from kbl.logic.terms import Compound
from kbl.syntax import parser, shapes, trees

# N, V and D stand for a name, a value and a number, which are drawn anew for each clause; _ for a gap.
PATTERNS = [
    "N(x, V)_∧_¬N(x)_→_N(x, V)",
    "[N] N(x,y) & y >= D -> N(x)",
    "N(x) ←_N(x, V), not N(V)",
    "N(X) :-_N(X, V),_\\+ N(X), X < D",
    "N(X, Y) :- Y is X * -D, Y \\= N(V, [V, V | X])",
    "N（x，V）∧ x ∈ ｛V、V｝ → N（x）",
    "N ∧ N ∨ ¬N → N",
    "N ∧ ?N = V → N",
    "∀N (N(N) ∧ ∃N N(N, V) → N(V))",
    "∀x ∀y(N(y) → N(y, V)) → N(V)",
    "N(x, v) ∧ n = N{y : N(y, V)} ∧ D < v ≤ D → N(x, n*D - V)  @(N = V, covers = D)",
    "N(x) ∧ x = D-D-D → N(N(V))",
    "N(x) → ⊥",
    "[N] N(V, V)",
    "[l] N(N(V))",
    "N(?x, V)",
    "N(V)",
    "N",
    "N(V)?",
    "@example N(V)",
]
USUAL = {"N": ["p", "edge", "q1", "King", "红桃", "人"], "V": ["red", "c1", "J", "7", "'a b'"], "D": ["1", "25", "0.5"]}
ODD = {
    "N": "x y X _ _a not and in mod true fail forall count abs lower round unknown a-b Is-a x-ray not-a 'q' नाम x²",
    "V": "x X _ ?x 0 -0 -3 007 1.50 1e3 1e+3 2024-11-15 '' 'it''s' \"a\\n\" “，ａ” '%' ':-' '∀x' [] a-b a.b 人 40% 1/0",
    "D": "0 00 2024 11 555 1234 5.5 1e-2 1e999999 x ٣",
}
GAPS = [" "] * 6 + ["", "\n", "\n    ", " % 2\n"]
ENDS = [".\n", "\n"] * 6 + [
    "。\n",
    ". ",
    ".",
    "\n\n",
    "\n  ",
    "  % why\n",
    " % 2\n",
    " # c\n",
    "%\n",
    "\n∧ ",
    " /* c */\n",
]


def program(rng):
    def word(match):
        kind = match[0]
        if kind == "_":
            return rng.choice(gaps)
        return rng.choice(ODD[kind].split() if rng.random() < oddity else usual[kind])

    oddity, gaps, ends = rng.choice([0, 0.03, 0.2]), rng.sample(GAPS, rng.randint(1, 2)), rng.sample(ENDS, 2)
    usual = {
        kind: rng.sample(words, 2) + rng.sample(ODD[kind].split(), rng.random() < 0.2) for kind, words in USUAL.items()
    }
    patterns = rng.sample(PATTERNS, rng.randint(1, 2))
    return "".join(re.sub("[NVD_]", word, rng.choice(patterns)) + rng.choice(ends) for _ in range(12))


def in_full(thing):
    """With the types, places and spellings that equality leaves out."""
    if isinstance(thing, Place):
        return thing[1:]
    if is_dataclass(thing):
        return type(thing), [in_full(getattr(thing, own.name)) for own in fields(thing) if own.name != "shape"]
    if isinstance(thing, Compound):
        return thing.name, in_full(thing.args)
    return list(map(in_full, thing)) if isinstance(thing, tuple | list) else (type(thing), thing)


def complaints(text):
    kb = kbl.KnowledgeBase()
    try:
        kb.tell(text)
    except kbl.KblError as error:
        return str(error)
    return list(map(str, kb.diagnostics))


def compare(text, prolog):
    """How many of its rules were read by their shape."""
    with mock.patch.object(parser, "_SHORT", len(text)), mock.patch.object(parser, "parse_kinds", trees._whole):
        plain = in_full(parser.parse(text, prolog=prolog)), prolog or complaints(text)
    with mock.patch.object(parser, "_SHORT", 0), mock.patch.object(shapes, "_SIGHTINGS", 1):
        parsed = parser.parse(text, prolog=prolog)
        assert (in_full(parsed), prolog or complaints(text)) == plain, text
    return sum(isinstance(statement, Rule) and statement.shape is not None for statement in parsed.statements)


def test_shapes_change_nothing():
    assert sum(compare(program(random.Random(seed)), prolog=seed % 5 == 0) for seed in range(150)) > 200


@pytest.mark.parametrize(
    ("rule", "prolog"),
    [
        ("a{0}(x, v{0}_) ∧ b(x, v) ∧ v ≤ -{0}.5 → class(x, 'c {0}')  @(covers = {0})\n", False),
        ("[规则{0}] 甲{0}（x，“乙，{0}”）∧ ¬丙（x） → 丁{0}（x）。\n", False),
        ("∀人 (好{0}(人) → 善{0}(人))  % {0}\n", False),
        ("Is-a{0}(x) ← Has-a(x, Thing{0})\n", False),
        ("p{0} ∧ q{0} → r{0}\n", False),
        ("p{0}(X) :-\n    q(X, c{0}),\n    \\+ r{0}(X).\n", True),
    ],
)
def test_rules_share_a_shape_in_every_spelling(rule, prolog):
    rules = parser.parse_statements("".join(map(rule.format, range(1, 500))), prolog=prolog)
    (shape,) = {rule.shape for rule in rules[20:]}
    assert shape is not None
