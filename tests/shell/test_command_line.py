import json
import os
import subprocess
import sys
from pathlib import Path

import pexpect
import pytest

from kbl.learn import METHODS
from kbl.shell.commands import commands_in


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        ("query loan.kb", 2, "required: -q/--goal"),
        ("query -q p", 2, "required: FILE"),
        ("query loan.kb -q p --format xml", 2, "invalid choice"),
        ("qeury loan.kb", 2, "write kbl query"),
        ("--frobnicate", 2, "unrecognized"),
        ("check", 2, "name the files"),
        ("learn id4 insurance.csv", 2, "write id3"),
        ("learn id3 insurance.csv --cv many", 2, "invalid int"),
        ("learn generalize flush.kb --cv 3", 2, "cannot be cross-validated"),
        ("learn id3 insurance.csv --into insurance.csv", 2, ".kb file"),
        ("query loan.kb -q p --limit speed=3", 2, "does not set a limit"),
        ("query loan.kb -q p --limit seconds=nan", 2, "does not set a limit"),
        ("query absent.kb -q p", 1, "absent.kb"),
        ("query . -q p", 1, "error"),
        ("query loan.kb -q 批准(", 1, "<query>:1:"),
        ("learn id3 insurance.csv --target 类别", 1, "类别"),
        ("why loan.kb -q 批准(张三) -o absent/p.svg", 1, "cannot write"),
        ("export loan.kb --to prolog -o loan.kb", 1, "files that were read"),
        ("consult loan.kb -q 批准(赵六) --save loan.kb", 1, "files that were read"),
    ],
)
def test_mistakes_get_a_message_and_a_status(kbl, words, status, message):
    outcome = kbl(*words.split())
    assert (outcome.status, outcome.out) == (status, "")
    assert message in outcome.err


def test_every_command_and_learner_has_help(kbl):
    overview = kbl("--help").out
    for name in commands_in("cli"):
        assert f"\n  {name} " in overview
        assert kbl(name, "--help").out.startswith(f"usage: kbl {name}")
    for method in METHODS:
        assert "--into" in kbl("learn", method, "--help").out
    for name in commands_in("repl"):
        assert kbl(stdin=f":help {name}").out.startswith(f"usage: :{name}")


def test_every_command_is_in_the_manual():
    page = (Path(__file__).parents[2] / "docs" / "cli.md").read_text(encoding="utf-8")
    assert [name for name in commands_in("cli") if f"`kbl {name}" not in page] == []
    assert [name for name in commands_in("repl") if f"`:{name}" not in page] == []


def test_version(kbl):
    assert kbl("--version").out.startswith("kbl 0.")


def test_a_fault_in_kbl_is_no_traceback(kbl, monkeypatch):
    monkeypatch.delenv("KBL_DEBUG")
    monkeypatch.setattr("kbl.KnowledgeBase.query", lambda *_: 1 / 0)
    status, _, err = kbl("query", "loan.kb", "-q", "批准(?x)")
    assert status == 1
    assert err.startswith("error: kbl failed with ZeroDivisionError")


def test_a_limit_is_an_error_and_can_be_raised(kbl, write):
    asked = ("query", write("n.kb", "n(0).\nn(x) ∧ x < 50000 → n(x+1)"), "-q", "n(?x)", "--count")
    status, out, err = kbl(*asked, "--limit", "steps=100")
    assert (status, out) == (1, "")
    assert "n.kb:2" in err
    assert kbl(*asked, "--limit", "steps=1e5").out == "50001\n"


def test_check_gives_places_that_editors_follow(kbl, write):
    write("bad.kb", "p(a).\n好(甲) ∧ ∧ q → r\np(x) ∧ ¬pp(x) → s(x)\n")
    status, out, _ = kbl("check", "bad.kb")
    assert status == 1
    assert out.startswith("bad.kb:2:8: error: ")
    first, second = json.loads(kbl("check", "bad.kb", "--format", "json").out)
    assert (first["file"], first["line"], first["column"], first["severity"]) == ("bad.kb", 2, 8, "error")
    assert (second["line"], second["severity"]) == (3, "warning")
    assert kbl("check", "loan.kb", "--format", "json") == (0, "[]\n", "")


def test_check_reports_broken_constraints(kbl, write):
    status, out, _ = kbl("check", write("c.kb", "p(a). q(a).\np(x) ∧ q(x) → ⊥"))
    assert status == 1
    assert "q(a)" in out


def test_fmt(kbl, write):
    untidy = "% kept\np(x)&q(x)->r(x)\n"
    write("a.kb", untidy)
    write("broken.kb", "p(a) ∧ ∧")
    assert kbl("fmt", "a.kb", "--check")[:2] == (1, "a.kb\n")
    assert Path("a.kb").read_text(encoding="utf-8") == untidy
    assert kbl("fmt", "broken.kb", "insurance.csv", "a.kb").status == 1
    assert Path("a.kb").read_text(encoding="utf-8") == "% kept\np(x) ∧ q(x) → r(x)\n"
    assert Path("broken.kb").read_text(encoding="utf-8") == "p(a) ∧ ∧"
    assert kbl("fmt", "a.kb", "--check") == (0, "", "")


def test_tour_infers_explains_and_learns(kbl):
    status, out, err = kbl("tour")
    assert status == 0
    assert "warning" not in err
    assert all(part in out for part in ("ancestor(Ann, Di)", "4000", "@learned id3", "保险类别(Eve, A)"))


@pytest.mark.parametrize(
    "environment", [{"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}, {"PYTHONIOENCODING": "latin-1"}]
)
def test_chinese_paths_and_text_in_any_locale(kbl_process, write, environment):
    write("我的 规则/事 实.kb", "父亲(甲, 乙).")
    write("我的 规则/主.kb", '@include "事 实.kb"')
    assert kbl_process("我的 规则/主.kb", stdin="父亲(甲, ?谁)?", **environment) == (0, "?谁\n乙\n", "")


def test_a_closed_pipe_ends_it_quietly():
    reading, writing = os.pipe()
    os.close(reading)
    command = [sys.executable, "-m", "kbl", "query", "loan.kb", "-q", "批准(?x)"]
    done = subprocess.run(command, stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (done.returncode, done.stderr) == (0, b"")


def test_a_small_query_imports_no_heavy_library(kbl_process):
    _, out, err = kbl_process("query", "loan.kb", "-q", "批准(?x)", PYTHONPROFILEIMPORTTIME="1")
    imported = {line.rpartition("|")[2].strip() for line in err.splitlines()}
    assert "张三" in out
    assert "lark" in imported
    assert imported.isdisjoint({"numpy", "polars", "sympy", "networkx", "prompt_toolkit", "pygments"})


def test_a_count_imports_no_other_feature():
    script = "import sys; from kbl.shell.dispatch import execute; execute(sys.argv[1:]); print(*sys.modules)"
    command = [sys.executable, "-c", script, "query", "loan.kb", "-q", "批准(?x)", "--count"]
    count, *imported = subprocess.check_output(command, encoding="utf-8").split()
    assert count == "2"
    assert [name for name in imported if name.startswith("kbl.explain.")] == ["kbl.explain.answers"]
    assert {"json", "kbl.learn", "kbl.render", "kbl.store.saving"}.isdisjoint(imported)


def test_a_file_whose_encoding_is_a_guess_is_not_rewritten(kbl):
    Path("old.kb").write_bytes(before := "size( 'größe' ).\n".encode("latin-1"))
    for words in (["fmt"], ["learn", "id3", "insurance.csv", "--target", "保险类别", "--into"]):
        status, _, err = kbl(*words, "old.kb")
        assert (status, Path("old.kb").read_bytes()) == (1, before)
        assert "guessed-encoding" in err


def test_a_terminal_that_lacks_a_symbol_gets_its_ascii_spelling(write):
    write("t.kb", "@input q/0\n¬q → p('😀')")
    command, env = ["-m", "kbl", "why", "t.kb", "-q", "p(?x)"], os.environ | {"PYTHONIOENCODING": "gbk"}
    shown = pexpect.spawn(sys.executable, command, env=env, encoding="gbk").read()
    assert "p('\\U0001f600')   by ~q → " in shown


@pytest.mark.parametrize(("closing", "out"), [("<&-", ""), (">&-", ""), ("2>&-", "no\n")])
def test_a_stream_may_be_closed_from_the_start(closing, out):
    command = ["sh", "-c", f'"$0" -m kbl {closing}', sys.executable]
    done = subprocess.run(command, input="undefined(1)?", capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, out)
