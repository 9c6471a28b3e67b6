"""What a newcomer tries from Python either works or is refused with a KblError."""

import copy
import json
import sqlite3

import pandas as pd
import polars as pl
import pytest

import kbl
from kbl import Truth


def codes(kb):
    return [diagnostic.code for diagnostic in kb.diagnostics]


@pytest.mark.parametrize(
    "call",
    [
        lambda kb: kb.query(None),
        lambda kb: kb.why(["批准(张三)"]),
        lambda kb: kb.tell(["a.", "b."]),
        lambda kb: kb.retract(None),
        lambda kb: kb.what_if(None),
        lambda kb: kb.load(["loan.kb"]),
        lambda kb: kb.save(None),
        lambda kb: kb.resume(None),
        lambda kb: kb.add(None),
        lambda kb: kb.add(["p(1)."]),
        lambda kb: kb.remove(["p(1)."]),
        lambda kb: kb.preview("p(1)."),
        lambda kb: kb.case([("收入", 1)]),
        lambda kb: kbl.KnowledgeBase("loan.kb"),
    ],
)
def test_an_argument_of_the_wrong_type_is_an_input_error(loan, call):
    with pytest.raises(kbl.InputError, match="bad-argument"):
        call(loan)
    assert not loan.unsaved


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy])
def test_a_copy_shares_no_changes(loan, duplicate):
    twin = duplicate(loan)
    twin.tell("有担保人(赵六).")
    assert (twin.ask("批准(赵六)"), loan.ask("批准(赵六)")) == (Truth.YES, Truth.UNKNOWN)


def test_answers_can_be_indexed_and_dumped(loan):
    answers = loan.query("批准(?x) ∧ 负债率(?x, ?r)")
    assert answers[-1]["x"] == "张三" and answers[:2] == list(answers)
    assert json.loads(json.dumps(answers.to_json()))["answers"] == [{"x": "周九", "r": 0.38}, {"x": "张三", "r": 0.25}]


def test_a_case_takes_text_but_no_rules(loan):
    assert loan.case("收入(王五, 9000).").ask("批准(王五)") is Truth.YES
    with pytest.raises(kbl.InputError, match="case-rules"):
        loan.case("申请人(x) → 批准(x)")


def test_facts_of_the_wrong_shape_do_not_pass_in_silence(loan):
    with pytest.raises(kbl.InputError, match="this is one row"):
        loan.case({"收入": ("王五", 9000)})
    with pytest.raises(kbl.InputError, match="bad-name"):
        loan.add_facts("收入/2", [("新", 9000)])
    assert codes(loan.case({"收入": [("王五", 9000, 1)]})) == ["wrong-arity"]
    assert codes(loan.case({"收入": [("王五", 9000)], "备注": [(1, 2, 3)]})) == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [("收入(新, '9000').", ["cell-type"]), ("职业(新, 7).", ["cell-type"]), ("收入(新, 0.5). 职业(新, '7').", [])],
)
def test_a_cell_of_the_other_type_gets_a_warning(loan, text, expected):
    loan.tell(text)
    assert codes(loan) == expected


def test_no_rows_is_a_statement_that_there_are_none(told):
    kb = told("user(ann).\nuser(x) ∧ ¬banned(x) → welcome(x)")
    assert kb.case({"banned": []}).ask("welcome(ann)") is Truth.YES
    kb.add_facts("banned", [])
    assert kb.ask("welcome(ann)") is Truth.YES


@pytest.mark.parametrize(
    "rows",
    [
        {"id": ["a", "b"], "n": [1, None]},
        [{"id": "a", "n": 1}, {"id": "b", "n": pd.NA}],
        [{"id": "a", "n": 1}, {"id": "b", "n": pd.NaT}],
        "rows.csv",
    ],
)
def test_the_forms_of_a_table_agree(write, rows):
    write("rows.csv", "id,n\na,1\nb,\n")
    kb = kbl.KnowledgeBase()
    kb.add_table("t", rows, key="id")
    answers = kb.query("t(?x) ∧ n(?x, ?n)")
    assert (list(answers), answers.unknown[0].missing) == ([{"x": "a", "n": 1}], ["n(b, _)"])


def test_dicts_are_rows_of_facts():
    kb = kbl.KnowledgeBase()
    kb.add_facts("edge", [{"from": 1, "to": 2}, {"to": 4, "from": 3}])
    assert list(kb.query("edge(?a, ?b)")) == [{"a": 1, "b": 2}, {"a": 3, "b": 4}]


@pytest.mark.parametrize("size", [3, 30_000])
def test_a_proof_cites_the_row_of_a_frame(size):
    kb = kbl.KnowledgeBase()
    kb.add_table("t", pl.DataFrame({"n": [None, *range(size)]}))
    kb.tell("n(told, 1).")
    kb.reload()
    assert str(kb.why("n(t_3, 1)")) == "n(t_3, 1)   <t>, row 3"
    assert str(kb.why("n(told, 1)")) == "n(told, 1)   given"


def test_a_proof_cites_the_row_of_a_query_result():
    kb, connection = kbl.KnowledgeBase(), sqlite3.connect(":memory:")
    kb.add_facts("edge", connection, sql="values (1, 2), (2, 3)")
    connection.close()
    assert str(kb.why("edge(2, 3)")) == "edge(2, 3)   <edge>, row 2"


def test_undo_describes_a_change_on_one_line(told):
    assert told("\n" * 100 + "p(1).\n  p(2).\n").undo() == "tell p(1). p(2)."


def test_a_stated_denial_is_its_own_proof(told):
    assert str(told("@open p/1\n¬p(a).").why("¬p(a)")) == "¬p(a)   given"


def test_an_unanswered_question_is_not_called_a_cell(told):
    kb = told('@ask weight(x, ?v) "Weight of {x}?" number')
    assert str(kb.why("weight(ann, 5)")) == "weight(ann, 5)   missing: it is not stated"


def test_a_function_that_defers_its_work_is_refused():
    async def remote(value):
        return False

    def generate(value):
        yield False

    kb = kbl.KnowledgeBase()
    for register in (kb.predicate, kb.function, lambda callback: kb.on("p(1)", callback)):
        for function in (remote, generate, 7):
            with pytest.raises(kbl.InputError, match="bad-callback"):
                register(function)


def test_a_compound_takes_pythons_values(told):
    assert told("p(f(1.5, true, [1])).").ask("p(?x)", x=kbl.compound("f", 1.5, True, [1])) is Truth.YES


def test_what_is_undone_past_a_save_survives_a_reload(write):
    kb = kbl.load(path := write("a.kb", "p(1). p(2)."))
    kb.tell("q(3).")
    kb.retract("p(1).")
    kb.save(path)
    kb.undo()
    kb.undo()
    kb.reload()
    assert kb.unsaved
    kb.save(path)
    for each in (kb, kbl.load(path)):
        assert [answer["x"] for answer in each.query("p(?x) ∨ q(?x)")] == [1, 2]


def test_a_refused_retraction_says_what_would_work(loan):
    loan.retract("申请人(孙八)")
    assert loan.diagnostics[0].hint.endswith("收入(孙八, 9000), 负债率(孙八, 0.35), 职业(孙八, 教师)")
    with pytest.raises(kbl.InputError, match="take the line out"):
        loan.retract('@table 申请人 from "applicants.csv" key 姓名')


def test_why_not_does_not_go_through_the_instances_of_a_failed_goal(told):
    kb = told("f(a). e(b, c). e(c, d).\ne(x, y) → r(x, y)\nr(x, y) ∧ e(y, z) → r(x, z)")
    assert "r(d, b)   no, as above" in str(kb.why("r(d, a)"))


def test_a_question_cannot_ask_for_a_date_order(told):
    with pytest.raises(kbl.InputError, match="write number, text or any"):
        told('@ask born(x, ?v) "When?" day_first')


@pytest.mark.parametrize("key", [0, " id ", "e\u0301"])
def test_the_key_is_named_as_the_frame_names_it(key):
    kb = kbl.KnowledgeBase()
    kb.add_table("t", pd.DataFrame({key: ["a"], "n": [1]}), key=key)
    assert kb.ask("n(a, 1)") is Truth.YES


def test_a_reply_may_be_a_cell_of_a_frame(loan):
    talk = loan.consult("批准(赵六)")
    talk.answer(pd.Series([True]).iloc[0])
    assert talk.truth is Truth.YES


def test_a_fault_in_a_constraint_is_placed_there(told):
    (problem,) = told("p(1).\np(x) ∧ 1/0 > x → ⊥").check()
    assert (problem.code, problem.place.line) == ("evaluation", 2)


@pytest.mark.parametrize(
    "give",
    [
        lambda kb: kb.case({"收如": [("王五", 9000)]}),
        lambda kb: kb.case("收如(王五, 9000)."),
        lambda kb: kb.suppose("收如(王五, 9000)."),
        lambda kb: ((case := kb.case()), case.tell("收如(王五, 9000)."))[0],
        lambda kb: (kb, kb.add_facts("收如", [("王五", 9000)]))[0],
    ],
)
def test_a_misspelt_predicate_of_facts_gets_a_warning(loan, give):
    (warning,) = give(loan).diagnostics
    assert warning.code == "unused-facts"
    assert "did you mean 收入?" in warning.hint


def test_why_takes_its_limit_by_name_unless_the_goal_does(told):
    kb = told("p(1). p(2). p(3).")
    assert kb.why("p(?x)", limit=2).omitted == 1
    assert str(kb.why("p(?limit)", limit=2)).startswith("p(2)")


def test_a_lone_surrogate_is_kept_or_clearly_refused(write):
    kb, name = kbl.KnowledgeBase(), "caf\udce9.txt"
    kb.add_facts("file", [name])
    kb.save("all.kb")
    assert list(kbl.load("all.kb").query("file(?x)")) == [{"x": name}]
    assert "caf\\udce9" in str(kb.why("file(?x)"))
    with pytest.raises(kbl.InputError, match="lone surrogate"):
        kb.query("file(?x)").to_polars()
