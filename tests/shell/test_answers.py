import csv
import io
import json
from decimal import Decimal
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from wcwidth import wcswidth

from kbl.logic.printing import quote

MIXED = r"""
v(1, 0.1234567890123456789012345678901). v(2, 123456789012345678901234567890). v(3, "1"). v(4, [a, [2]]).
v(5, f(a, 'b c')). v(6, 红桃). v(7, 'a,"b"\nc'). v(8, -3). v(9, '').
"""


def test_json_is_as_designed(kbl):
    assert kbl("query", "loan.kb", "-q", "批准(?x)", "--format", "json").out == (
        '{"truth": "yes", "answers": [{"x": "周九"}, {"x": "张三"}], "unknown": ['
        '{"answer": {"x": "孙八"}, "missing": ["逾期(孙八, _)"]}, '
        '{"answer": {"x": "赵六"}, "missing": ["有担保人(赵六)"]}, '
        '{"answer": {"x": "钱七"}, "missing": ["收入(钱七, _)"]}]}\n'
    )


@pytest.mark.parametrize(
    ("name", "truth", "answers", "text"),
    [
        ("张三", "yes", [{}], "yes\n"),
        ("李四", "no", [], "no\n"),
        ("孙八", "unknown", [], "unknown\nmissing: 逾期(孙八, _)\n"),
    ],
)
def test_ground_query(kbl, name, truth, answers, text):
    asked = ("query", "loan.kb", "-q", f"批准({name})")
    assert kbl(*asked) == (0, text, "")
    printed = json.loads(kbl(*asked, "--format", "json").out)
    assert (printed["truth"], printed["answers"]) == (truth, answers)
    assert kbl(*asked, "--format", "csv").out == f"truth\n{truth}\n"
    assert kbl(*asked, "--count").out == f"{len(answers)}\n"


def test_json_numbers_are_exact(kbl, write):
    printed = kbl("query", write("v.kb", MIXED), "-q", "v(?n, ?v)", "--format", "json").out
    assert [answer["v"] for answer in json.loads(printed, parse_float=Decimal)["answers"]] == [
        Decimal("0.1234567890123456789012345678901"),
        123456789012345678901234567890,
        *("1", ["a", [2]], "f(a, 'b c')", "红桃", 'a,"b"\nc', -3, ""),
    ]


def test_csv_is_safe_for_spreadsheets(kbl, write):
    write("v.kb", r"""v(1, "=1+1"). v(2, "@x"). v(3, -3). v(4, "-3"). v(5, " +x"). v(6, 'a,"b"\nc'). v(7, "x;=1").""")
    printed = kbl("query", "v.kb", "-q", "v(?n, ?v)", "--format", "csv").out
    cells = [row[1] for row in csv.reader(io.StringIO(printed))]
    assert cells == ["v", "'=1+1", "'@x", "-3", "'-3", "' +x", 'a,"b"\nc', "x;=1"]


def test_csv_says_that_it_leaves_unknown_answers_out(kbl):
    _, out, err = kbl("query", "loan.kb", "-q", "批准(?x)", "--format", "csv")
    assert out == "x\n周九\n张三\n"
    assert "3 unknown answers" in err


def test_columns_line_up_under_chinese(kbl):
    lines = kbl("query", "loan.kb", "-q", "职业(?who, ?job) ∧ 收入(?who, ?pay)").out.splitlines()
    assert len(lines) == 8
    assert len({wcswidth(line[: line.index(word)]) for line in lines for word in [line.split()[3]]}) == 1


@pytest.mark.parametrize("format", ["text", "json", "csv"])
@pytest.mark.parametrize("goal", ["v(?n, ?v)", "v(_, ?v) ∧ v(?n, _) ∧ ?n < 4", "批准(?x)", "职业(?x, 教师)"])
def test_long_listings_print_as_short_ones_do(kbl, write, monkeypatch, executor, format, goal):
    asked = ("query", "loan.kb", write("v.kb", MIXED), "-q", goal, "--format", format)
    short = kbl(*asked)
    monkeypatch.setattr("kbl.shell.listing.BLOCK", 1)
    assert kbl(*asked) == short
    assert short.status == 0


def test_control_characters_never_reach_the_terminal(kbl, write):
    write("t.csv", "id,na\x1b[2Jme,class\na\x1b[31m,x\x9b\u202e,p\x07\nb,y,q\n")
    write("r.kb", '@table t from "t.csv" key id\n@ask ok(x) "\\u001b{x}?"\n["\\u001bm"] t(x) ∧ ok(x) → fine(x)\n')
    for words in (
        ("query", "t.csv", "--key", "id", "-q", "class(?x, ?c)"),
        ("query", "t.csv", "--key", "id", "-q", "class(?x, ?c)", "--format", "json"),
        ("why", "t.csv", "--key", "id", "-q", "t(?x)", "--format", "json"),
        ("learn", "id3", "t.csv", "--key", "id", "--target", "class", "--trace"),
        ("query", "t.csv", "--key", "\x1b[5m", "-q", "t(?x)"),
        ("consult", "r.kb", "-q", "fine(?x)"),
    ):
        _, out, err = kbl(*words, stdin="\x1b[0m\n")
        assert (out + err).replace("\n", "").isprintable(), words
        assert "1b" in out + err


def test_why_as_json_and_as_pictures(kbl):
    assert json.loads(kbl("why", "loan.kb", "-q", "批准(李四)", "--format", "json").out)["truth"] == "no"
    for name, mark in [("p.svg", "<svg"), ("p.html", "<!DOCTYPE html>"), ("p.dot", "digraph")]:
        assert kbl("why", "loan.kb", "-q", "批准(张三)", "-o", name) == (0, "", f"wrote {name}\n")
        assert mark in Path(name).read_text(encoding="utf-8")
    assert kbl("why", "loan.kb", "-q", "批准(张三)", "-o", "p.png").status == 1


def test_draw(kbl):
    assert "批准/1" in kbl("draw", "loan.kb").out
    assert "红桃" in kbl("draw", "flush.kb", "--example", "2").out
    assert "obj1" in kbl("draw", "stack.kb", "--facts").out
    assert "no example 3" in kbl("draw", "flush.kb", "--example", "3").err


def test_whatif(kbl):
    assert "批准(王五)" in kbl("whatif", "loan.kb", "--given", "收入(王五, 9000)").out
    assert kbl("whatif", "loan.kb", "--without", "[逾期]", "-q", "批准(李四)").out == "yes\n"


def test_consultation_from_a_pipe(kbl):
    status, out, err = kbl("consult", "loan.kb", "-q", "批准(赵六)", stdin="为什么\nperhaps\n是\n")
    assert (status, out) == (0, "yes\n")
    assert err.count("1. 赵六有担保人吗？") == 3
    assert "无担保" in err


def test_consultation_is_saved_and_resumed(kbl, write):
    write("c.kb", '@ask hot "Hot?"\n@ask wet "Wet?"\nhot ∧ wet → humid')
    assert kbl("consult", "c.kb", "-q", "humid", "--save", "talk.kb", stdin="yes\n").out.startswith("unknown\n")
    _, out, err = kbl("consult", "c.kb", "--resume", "talk.kb", stdin="yes\n")
    assert (out, err.count("?")) == ("yes\n", 1)
    assert kbl("consult", "c.kb", "--resume", "talk.kb", stdin="change 1 no\n").out == "no\n"


AWKWARD = st.text("ab =+-@＝,;\"'\\\t\r\n\x1b\x85\u2028\u202e中", max_size=4)


@settings(max_examples=40)
@given(st.lists(AWKWARD, min_size=1, max_size=3, unique=True))
def test_any_text_comes_back_from_json_and_csv_and_is_no_formula(kbl, write, texts):
    write("t.kb", "".join(f"p({quote(text)}).\n" for text in texts))
    as_text, as_json, as_csv = (kbl("query", "t.kb", "-q", "p(?x)", "--format", f).out for f in ("text", "json", "csv"))
    assert (as_text + as_json).replace("\n", "").isprintable()
    assert len(as_text.splitlines()) == 1 + len(texts)
    assert [answer["x"] for answer in json.loads(as_json)["answers"]] == sorted(texts)
    _, *rows = csv.reader(io.StringIO(as_csv, newline=""))
    for (cell,), text in zip(rows, sorted(texts), strict=True):
        assert cell in (text, f"'{text}")
        assert not cell.lstrip().startswith(("=", "+", "-", "@", "＝"))
