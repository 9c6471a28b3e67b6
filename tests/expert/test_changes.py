import gc
from unittest.mock import patch

import polars as pl
import pytest

import kbl
from kbl.logic.statements import Origin
from kbl.store import queries
from kbl.syntax.parser import parse_statements

FAMILY = """
[base] parent(x, y) → ancestor(x, y)
[step] parent(x, y) ∧ ancestor(y, z) → ancestor(x, z)
parent(ann, bo). parent(bo, cy). parent(bo, di).
"""


def values(kb, goal):
    return [tuple(answer.values()) for answer in kb.query(goal)]


def contents(kb):
    return list(map(str, kb.statements()))


@pytest.mark.parametrize(
    ("text", "count", "left"),
    [
        ("parent(bo, cy).", 1, ["bo", "di"]),
        ("parent(bo, _)", 2, ["bo"]),
        ("parent(?x, ?y)", 3, []),
        ("[step]", 1, ["bo"]),
        ("parent(?p, ?q) ∧ ancestor(?q, ?r) → ancestor(?p, ?r)", 1, ["bo"]),
        ("ancestor(X, Z) :- parent(X, Y), ancestor(Y, Z).", 1, ["bo"]),
    ],
)
def test_retracting_by_fact_pattern_label_and_rule(told, text, count, left):
    kb = told(FAMILY)
    assert kb.retract(text) == count
    assert [answer["y"] for answer in kb.query("ancestor(?x, ?y)", x="ann")] == left


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("ancestor(ann, cy)", r"(?s)is derived.*behind it: parent\(ann, bo\), parent\(bo, cy\)"),
        ("parent(ann, bo). parent(cy, ann).", r"parent\(cy, ann\) is not in"),
        ("parent(?x, ?x)", "is not in"),
        ("[none]", "nothing has the label"),
        ("[step] parent(x, y) → ancestor(x, y)", "is not in"),
    ],
)
def test_what_is_derived_or_absent_is_refused(told, text, message):
    kb = told(FAMILY)
    before = kb.state
    with pytest.raises(kbl.InputError, match=message):
        kb.retract(text)
    assert kb.state is before


def test_a_retracted_fact_that_still_follows_gets_a_warning(told):
    kb = told(FAMILY + "ancestor(ann, bo).")
    kb.retract("ancestor(ann, bo).")
    assert [warning.code for warning in kb.diagnostics] == ["still-derived"]


def test_a_label_names_facts_and_rules_alike(told):
    kb = told(FAMILY + "[step] parent(cy, ed).")
    assert kb.retract("[step]") == 2
    assert not kb.ask("parent(cy, _)")


def test_duplicates_count_once(told):
    kb = told(FAMILY + FAMILY)
    kb.tell(FAMILY)
    assert contents(kb) == contents(told(FAMILY))


def test_a_cell_holds_one_value_except_in_a_case(loan):
    loan.tell("收入(钱七, 9000). 收入(王五, 4000).")
    with pytest.raises(kbl.InputError, match="two values"):
        loan.tell("收入(王五, 9000).")
    case = loan.case()
    case.tell("收入(王五, 9000).")
    assert values(case, "收入(王五, ?s)") == [(9000,)]
    assert (case.ask("批准(王五)"), loan.ask("批准(王五)")) == (kbl.Truth.YES, kbl.Truth.NO)
    with pytest.raises(kbl.InputError, match="two values"):
        case.tell("收入(王五, 1). 收入(王五, 2).")
    case.retract("逾期(张三, _)")
    assert case.ask("批准(张三)") is kbl.Truth.UNKNOWN


@pytest.mark.parametrize(
    "change",
    [
        lambda case: case.tell("职业(x, 教师) → 批准(x)"),
        lambda case: case.retract("[逾期]"),
        lambda case: case.function(abs),
        lambda case: case.reload(),
    ],
)
def test_a_case_cannot_change_rules(loan, change):
    with pytest.raises(kbl.InputError, match="case-rules"):
        change(loan.case())


def test_a_case_is_a_snapshot(told):
    kb = told(FAMILY)
    case = kb.case()
    kb.retract("[step]")
    assert case.ask("ancestor(ann, cy)")


@pytest.mark.parametrize("text", ["parent(cy, ed). parent(", "parent(cy, ed).\nparent(x, y) ∧ ¬odd(x) → odd(x)"])
def test_a_change_that_fails_leaves_no_trace(told, text):
    kb = told(FAMILY)
    with pytest.raises(kbl.InputError):
        kb.tell(text)
    assert contents(kb) == contents(told(FAMILY))


def test_an_interrupted_change_leaves_no_trace(told):
    def rows():
        yield "cy", "ed"
        raise KeyboardInterrupt

    kb = told(FAMILY)
    with pytest.raises(KeyboardInterrupt):
        kb.add_facts("parent", rows())
    assert contents(kb) == contents(told(FAMILY))
    assert gc.isenabled()


def test_undo_and_unsaved(loan, tmp_path):
    assert not loan.unsaved
    loan.tell("收入(王五, 4000).")
    assert not loan.unsaved
    loan.retract("[逾期]")
    assert loan.unsaved
    assert loan.undo() == "retract [逾期]"
    assert not loan.unsaved and not loan.ask("批准(李四)")
    loan.tell("有担保人(赵六).")
    loan.save(tmp_path / "all.kb")
    assert not loan.unsaved
    with pytest.raises(kbl.InputError, match="no change"):
        loan.case().undo()


def test_what_if_lists_conclusions_and_changes_nothing(loan):
    changes = loan.what_if("收入(王五, 9000). 逾期(张三, 是).", without="[无担保]")
    assert str(changes).splitlines() == ["+ 例外(张三)", "+ 批准(王五)", "+ 批准(赵六)", "+ 达标(王五)", "- 批准(张三)"]
    assert not loan.what_if("职业(张三, 医生).")
    assert not loan.unsaved


def test_what_if_names_the_predicates_that_it_cannot_list(sample):
    changes = sample("stack.kb").what_if("Isa(obj3, table).")
    assert list(map(str, changes.unlisted)) == ["Safe-to-stack/2"]
    assert "Weight(obj3, 5)" in map(str, changes.added)


def test_learnt_rules_are_previewed_added_and_removed(loan):
    columns, rule = parse_statements("@columns (收入: number, 逾期: text)\n收入(x, s) ∧ s ≥ 15000 → 逾期(x, 是)")
    learned, before = kbl.Learned(Origin("by_hand"), (rule,), (columns,)), contents(loan)
    assert list(map(str, loan.preview(learned).added)) == [
        "例外(李四)",
        "例外(赵六)",
        "逾期(李四, 是)",
        "逾期(赵六, 是)",
    ]
    loan.add(learned)
    assert loan.remove(learned) == 2
    assert contents(loan) == before
    loan.add([rule])
    assert loan.remove(learned) == 0


def objects_gained(step):
    counts = []
    for start in (0, 300, 600):
        for number in range(start, start + 300):
            step(number)
        gc.collect()
        counts.append(len(gc.get_objects()))
    return counts[2] - counts[1]


def test_endless_changes_take_bounded_memory(told):
    kb = told(FAMILY)

    def step(number):
        kb.tell(f"[l{number}] parent(cy, n{number}).")
        assert len(kb.query("ancestor(ann, ?y)")) == 4
        kb.retract(f"parent(cy, n{number}).")

    assert objects_gained(step) < 100


def test_endless_distinct_queries_take_bounded_memory(told):
    kb = told("n(1). n(500).")

    def step(number):
        assert len(kb.query(f"n(?x) ∧ ?x > {number}")) == (number < 1) + (number < 500)

    with patch.object(queries, "MAX_PREPARED", 10):
        assert objects_gained(step) < 2000


def test_learnt_rules_can_be_undone_on_a_large_table():
    kb = kbl.KnowledgeBase()
    kb.add_table("t", pl.DataFrame({"size": range(2000), "big": ["no", None] * 1000}))
    kb.tell("@columns (size: number, big: text)\n@learned by_hand\nsize(x, n) ∧ n ≥ 1000 → big(x, yes)\n@end")
    assert len(kb.query("big(?x, yes)")) == 500
    kb.undo()
    assert len(kb.query("big(?x, yes)")) == 0
