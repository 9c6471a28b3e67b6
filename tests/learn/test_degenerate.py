"""Every learner on tables that have little or odd content: a clear error, or text that means what was learnt."""

import math
import random

import polars as pl
import pytest

import kbl
from kbl.learn import METHODS
from kbl.learn.discovery import discover
from kbl.logic.formulas import Atom, atoms
from kbl.logic.terms import Var

ROWS = 24
CLASSES = ["p", "q"] * (ROWS // 2)
BITS = [0, 1] * (ROWS // 2)
SOME = random.Random(0).choices([0, 1], k=ROWS)


def named(first, second, target):
    return {first: BITS, second: SOME, target: CLASSES}


def valued(first, second):
    return {"a": [first, second] * (ROWS // 2), "b": SOME, "y": [second, first] * (ROWS // 2)}


# The last column is the target.
TABLES = {
    "no rows": {"a": pl.Series([], dtype=int), "y": pl.Series([], dtype=str)},
    "one row": {"a": [1], "b": ["u"], "y": ["p"]},
    "two rows": {"a": [1, 0], "b": ["u", "v"], "y": [3, 4]},
    "one class": {"a": BITS, "b": SOME, "y": ["p"] * ROWS},
    "only the target": {"y": CLASSES},
    "constant": {"a": [1] * ROWS, "b": ["u"] * ROWS, "y": CLASSES},
    "an empty column": {"a": BITS, "b": SOME, "c": [None] * ROWS, "y": CLASSES},
    "only empty columns": {"a": [None] * ROWS, "y": CLASSES},
    "an empty target": {"a": BITS, "b": SOME, "y": [None] * ROWS},
    "one filled cell": {"a": [2.5] + [None] * (ROWS - 1), "b": SOME, "y": BITS},
    "filled only where the target is not": {"a": [1, None] * 12, "b": SOME, "y": [None, 1, None, 2] * 6},
    "NaN": {"a": [math.nan, 1.5, 0.5] * 8, "b": SOME, "y": [1.0, math.nan, 2.0] * 8},
    "integers that no float tells apart": valued(2**70, 2**70 + 1),
    "integers past any float": valued(-(10**400), 10**400),
    "extreme floats": valued(1e-300, 1e300),
    "tiny floats": valued(1e-320, 2e-320),
    "booleans": valued(True, False),
    "values like variables": valued("x", "v1"),
    "values like syntax": valued("?who", "_"),
    "values like keywords": valued("not", "unknown"),
    "values with quotes": valued('it\'s "so"\\', "两\n行 % {x}"),
    "names like variables": named("x", "v", "c"),
    "names like keywords": named("not", "and", "in"),
    "names of built-ins": named("length", "unknown", "member"),
    "names of functions": named("sum", "max", "sign"),
    "names of tests": named("number", "nth1", "between"),
    "names that learners invent": named("likely", "cluster", "winner"),
    "names with quotes": named('it\'s "so"\\', "两\n行 % {x}", "a,b → ¬类"),
}
LEARNABLE = [name for name in TABLES if name.startswith(("values", "names", "booleans", "an empty column"))]
NOT_FOR_CLASSES = ["candidates", "ebg", "fit"]
WITHOUT_TARGET = ["associations", "deviations", "clusters", "hebb", "hopfield", "competitive", "boltzmann"]


def holding(columns):
    kb = kbl.KnowledgeBase()
    plain = all(type(cells) is list for cells in columns.values())
    rows = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    kb.add_table("t", rows if plain else pl.DataFrame(columns))
    return kb


def conclusions(kb, rules):
    """What the last rule's predicate says of the first rows."""
    heads = [rule.heads[0] for rule in rules[-1:]]
    goals = (Atom(head.name, (row, *map(Var, "abc"))[: len(head.args)]) for head in heads for row in ("t_1", "t_2"))
    return [list(kb.query(goal)) for goal in goals]


def assert_text_means_the_same(columns, target, findings, text):
    unlabelled = columns | ({target: [None] * len(columns[target])} if target else {})
    added, told = holding(unlabelled), holding(unlabelled)
    for learned in findings:
        added.add(learned)
    told.tell(text)
    assert told.state.rules == added.state.rules
    assert not any(atom.name == "t" for rule in told.state.rules for atom, _ in atoms(rule.body))
    for learned in findings:
        assert conclusions(told, learned.rules) == conclusions(added, learned.rules)
    return told


@pytest.mark.parametrize("name", TABLES)
@pytest.mark.parametrize(("method", "aimed"), [*((m, True) for m in METHODS), *((m, False) for m in WITHOUT_TARGET)])
def test_a_learner(method, aimed, name):
    columns = TABLES[name]
    *_, target = columns if aimed else [None]
    options = {"passes": 10} if method in ("perceptron", "backprop", "boltzmann", "competitive") else {}
    options |= {"patience": 0.1} if method == "ilp" else {}
    try:
        learned = getattr(kbl.learn, method)(holding(columns), target, **options)
    except kbl.KblError:
        assert name not in LEARNABLE or method in NOT_FOR_CLASSES
        return
    told = assert_text_means_the_same(columns, target, [learned], str(learned))
    if claim := next((line for line in learned.comments if "Right on " in line), None):
        answers = {answer["x"]: answer["c"] for answer in told.query(Atom(target, (Var("x"), Var("c"))))}
        stated = holding(columns).query(Atom(target, (Var("x"), Var("c"))))
        assert f"Right on {sum(answers.get(row['x']) == row['c'] for row in stated)} of" in claim


@pytest.mark.parametrize("name", TABLES)
@pytest.mark.parametrize("aimed", [True, False])
def test_discover(aimed, name):
    *_, target = TABLES[name] if aimed else [None]
    try:
        found = discover(holding(TABLES[name]), target)
    except kbl.KblError:
        assert name not in LEARNABLE
        return
    assert "<h1>" in found.html()
    assert_text_means_the_same(TABLES[name], target, found.findings, str(found))
