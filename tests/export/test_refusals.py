"""What a target cannot express exactly is refused by name, at its rule or fact."""

import pytest

import kbl
from kbl.export import ExportError, export
from kbl.logic.errors import KblError
from tests.export.comparing import DATABASES, SYSTEMS, knowing

NOT_PROLOG = SYSTEMS[1:]
PAIRS = ", ".join(f"a{i}, b{i}" for i in range(12))
# The line to blame is the last.
CASES = [
    (["asp"], "p(1).\np(x) ∧ x < 0.4 → q(x)", "the decimal 0.4"),
    (["asp"], "p(1).\np(0.5).", "the decimal 0.5"),
    (["asp"], "p(1).\np(2147483648).", "32 bits"),
    (["asp"], "p(100000).\np(x) ∧ x * x > 0 → q(x)", "32 bits"),
    (["asp"], "p(2000000000). p(2000000001).\nsum{x : p(x)} > 0 → q", "32 bits"),
    (["asp"], "p(7).\np(x) → q(x / 2)", "the decimal 3.5"),
    (["asp"], "p(0).\np(x) → q(10 // x)", "division by zero"),
    (["asp"], "p(a).\np(x) ∧ x > 3 → q(x)", "a > 3"),
    (["asp"], "p(a).\np(x) → q(length(x))", "length"),
    (NOT_PROLOG, "p(1).\nm = mean{x : p(x)} → q(m)", "mean"),
    (NOT_PROLOG, "p(1).\np(x) ∧ member(x, [1, 2]) → q(x)", "lists"),
    (NOT_PROLOG, "p(1).\np(x) ∧ y > x → q(y)", "nothing gives the variable y"),
    (NOT_PROLOG, "@open f/1\n¬f(y) → q(x, y)", "nothing gives the variable x"),
    (NOT_PROLOG, "p(a).\np(x) → q('\\u0000')", "U+0000"),
    (SYSTEMS, "p(2).\np(x) → q(sqrt(x))", "sqrt"),
    (SYSTEMS, "p(a).\np(x) → q(upper(x))", "upper"),
    (SYSTEMS, "p(1).\np(x) ∧ ¬typo(x) → q(x)", "typo/1"),
    (DATABASES, "p(1).\np(x) → q(f(x))", "compound terms"),
    (DATABASES, "p(x) → q(x)\np([1]).", "compound terms"),
    (DATABASES, "p(1).\np(x) → q(x / 3)", "28 digits"),
    (DATABASES, "p(1).\np(x) → q(7 mod x)", "may be zero"),
    (DATABASES, "p(1). r('1').\np(x) ∧ r(x) → q(x)", "text and numbers"),
    (DATABASES, "p(x) → q(x)\np(1). p(a).", "text and numbers"),
    (DATABASES, "p(1).\np(x) → q(x). q(x) → r(x). r(x) → q(x).", "mutual recursion"),
    (DATABASES[:3], "q(1, 2).\nq(x, y) ∧ q(x, z) → q(y, z)", "non-linear recursion"),
    (DATABASES, "p0(1).\n" + " ".join(f"p{i}(x) ∧ p{i}(y) → p{i + 1}(x)." for i in range(15)), "unfolds"),
    (DATABASES, "p(1).\np(x) → q(x" + " // 3" * 25 + ")", "nested so deeply"),
    (["prolog"], f"\n{' ∧ '.join(f'a{i} = b{i}' for i in range(12))} → p({PAIRS})", "ways to call"),
    (["spark"], "e(1, 2). q(1).\nq(x) ∧ e(x, y) → q(y)", "recursion"),
    (["duckdb"], "e(0.5). q(0).\nq(x) ∧ e(y) ∧ x < 2 → q(x + y)", "decimals"),
    (["sqlite"], "p(0.1).\np(x) → q(x + 0.2)", "decimals"),
    (["sqlite"], "p(1).\np(x) ∧ x < 9223372036854775808 → q(x)", "digits"),
    (["sqlite"], "p(1).\np(x) ∧ x < 1.0000000000000000001 → q(x)", "digits"),
]


def exported(kb, target):
    return export(kb.state, "sql", target) if target in DATABASES else export(kb.state, target)


@pytest.fixture(autouse=True)
def needs_sqlglot(peer):
    peer.module("sqlglot")


@pytest.mark.parametrize(("target", "text", "named"), [(t, text, named) for on, text, named in CASES for t in on])
def test_refused(target, text, named, tmp_path):
    (tmp_path / "rules.kb").write_text(text, encoding="utf-8")
    kb = kbl.load(tmp_path / "rules.kb")
    with pytest.raises(KblError) as caught:
        exported(kb, target)
    (diagnostic,) = caught.value.diagnostics
    assert named in diagnostic.message
    assert diagnostic.place.line == 2


@pytest.mark.parametrize("target", SYSTEMS)
def test_a_contradiction_is_refused_with_both_sides(target):
    with pytest.raises(KblError, match="¬flies"):
        exported(knowing("bird(a). ¬flies(a).\nbird(x) → flies(x)"), target)


@pytest.mark.parametrize("target", SYSTEMS)
def test_python_functions_are_refused(target):
    kb = knowing("p(1).")
    kb.function(lambda x: x, name="same")
    kb.tell("p(x) → q(same(x))")
    with pytest.raises(ExportError, match="the Python function same"):
        exported(kb, target)


@pytest.mark.parametrize(("to", "dialect"), [("lisp", None), ("sql", None), ("sql", "oracle"), ("asp", "sqlite")])
def test_unknown_targets(to, dialect):
    with pytest.raises(ExportError, match="fix: "):
        export(knowing("p(1).").state, to, dialect)


def test_missing_sqlglot_says_what_to_install(monkeypatch):
    monkeypatch.setattr("kbl.export.find_spec", lambda name: None)
    with pytest.raises(ExportError, match=r"kbl\[sql\]"):
        export(knowing("p(1).").state, "sql", "sqlite")


def test_a_cell_that_was_corrected_only_in_the_knowledge_base_is_refused(tmp_path):
    (table := tmp_path / "t.csv").write_text("id,v\na,1\nc,9\n")
    kb = kbl.load(table, key="id")
    kb.retract("v(c, 9)")
    kb.tell("v(c, 0).\nv(x, n) ∧ n > 1 → big(x)")
    with pytest.raises(ExportError, match=r"v\(c, 9\) has been retracted"):
        export(kb.state, "sql", "sqlite")
    table.write_text("id,v\na,1\nc,0\nd,5\n")
    kb.reload()
    assert "CREATE VIEW" in export(kb.state, "sql", "sqlite")
