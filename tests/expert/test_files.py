import os
import signal
import stat
import subprocess
import sys
from itertools import groupby
from pathlib import Path

import pytest

import kbl

EVERYTHING = """
@columns t(size: number, colour: text)
@input later/1
@open risky/1
@closed safe/1
@operational size/2
@ask mood(x, ?v) "How is {x}?" in {good, bad}
@example size(k1, 2) → ¬safe(k1)
[survey] size(k1, 1).
colour(k2, 'dark red').
¬risky(k1).
name(k1, '1'). name(k2, 1). name(k3, "line\\nbreak").
gone(1).
[rule] t(x) ∧ ¬risky(x) ∧ ¬gone(x) → safe(x)
@learned id3(target = colour, rows = 2)
size(x, 1) → colour(x, blue)  @(covers = 1)
@end
safe(x) ∧ later(x) → ⊥
"""


def values(kb, goal):
    return [value for answer in kb.query(goal) for value in answer.values()]


def edit(path, text):
    """As an editor would, a moment later."""
    time = path.stat().st_mtime_ns + 10**9
    path.write_text(text, encoding="utf-8")
    os.utime(path, ns=(time, time))


def test_save_loses_nothing(told, write):
    kb = told(EVERYTHING)
    kb.retract("gone(1).")
    kb.save("all.kb")
    again = kbl.load("all.kb")
    again.save("again.kb")
    assert Path("again.kb").read_bytes() == Path("all.kb").read_bytes()
    assert again.state.examples == kb.state.examples
    assert again.state.vocabulary.asks == kb.state.vocabulary.asks
    for goal in ("safe(?x)", "size(k2, ?v)", "name(?x, ?y)", "risky(k2)", "¬later(k1)"):
        assert again.query(goal).to_json() == kb.query(goal).to_json()
    proof = str(again.why("colour(k1, blue)"))
    assert "learnt by id3, covers 1" in proof and "[survey]" in proof


def test_a_saved_table_needs_no_other_file(loan, tmp_path):
    loan.save(tmp_path / "all.kb")
    assert kbl.load(tmp_path / "all.kb").query("批准(?x)").to_json() == loan.query("批准(?x)").to_json()


def test_a_retracted_fact_takes_its_label_along(told):
    kb = told("[old] p(1).")
    kb.retract("p(1).")
    kb.tell("p(1).")
    assert list(map(str, kb.statements())) == ["p(1)."]


def test_saving_over_its_own_file_keeps_what_was_typed(write):
    write("more.kb", "q(1).")
    text = '% notes\n@include "more.kb"\np( 1 ).  % the first\np(?x)?\n@learned by_hand\nq(x) → p(x)\n'
    path = write("own.kb", text)
    kb = kbl.load(path)
    kb.tell("p(2).\np(x) → r(x)")
    kb.save(path)
    assert path.read_text(encoding="utf-8") == text + "@end\np(x) → r(x)\np(2).\n"
    kb.retract("p(2).")
    kb.save(path)
    assert all(kept in path.read_text(encoding="utf-8") for kept in ("% notes", "% the first", "p(?x)?"))
    assert values(kbl.load(path), "r(?x)") == [1]
    edit(path, "r(9).")
    kb.reload()
    assert values(kb, "r(?x)") == [9]


def test_save_does_not_overwrite_someone_elses_edit(write):
    kb = kbl.load(path := write("own.kb", "p(1)."))
    kb.tell("p(2).")
    edit(path, "p(3).")
    with pytest.raises(kbl.InputError, match="has been edited"):
        kb.save(path)
    kb.reload()
    kb.save(path)
    assert values(kbl.load(path), "p(?x)") == [2, 3]
    kb.undo()
    kb.undo()
    assert kb.unsaved
    kb.save(path)
    assert values(kbl.load(path), "p(?x)") == [1]


def test_save_keeps_mode_and_links(told, write):
    target = write("real.kb", "")
    target.chmod(0o640)
    Path("link.kb").symlink_to(target)
    told("p(1).").save("link.kb")
    assert Path("link.kb").is_symlink() and target.read_text(encoding="utf-8") == "p(1).\n"
    assert stat.S_IMODE(target.stat().st_mode) == 0o640


@pytest.mark.parametrize("name", ["table.csv", "rules.pl", "no/folder.kb", ".", "nul\0.kb"])
def test_save_refuses_a_path_that_cannot_hold_it(told, write, name):
    with pytest.raises(kbl.InputError):
        told("p(1).").save(name)
    assert not os.listdir()


@pytest.mark.parametrize(
    ("mishap", "status"),
    [
        ("signal.signal(signal.SIGXFSZ, signal.SIG_DFL)", -signal.SIGXFSZ),
        ("signal.signal(signal.SIGXFSZ, signal.SIG_IGN)", 3),
    ],
    ids=["killed", "disk full"],
)
def test_a_save_that_breaks_off_leaves_the_old_file(write, mishap, status):
    path = write("all.kb", "old(1).")
    script = f"""import kbl, resource, signal, sys
kb = kbl.KnowledgeBase(); kb.add_facts("n", range(20000)); {mishap}
resource.setrlimit(resource.RLIMIT_CORE, (0, 0)); resource.setrlimit(resource.RLIMIT_FSIZE, (9000, 9000))
try: kb.save("all.kb")
except kbl.InputError: sys.exit(3)"""
    assert subprocess.run([sys.executable, "-B", "-c", script]).returncode == status
    assert path.read_text(encoding="utf-8") == "old(1)."
    if sys.platform == "linux" or status > 0:
        assert os.listdir() == ["all.kb"]


def test_each_file_is_read_once_and_cycles_end(write):
    write("rows.csv", "size\n1\n2\n")
    write("a.kb", '@include "b.kb"\n@table t from "rows.csv"\np(1).')
    write("b.kb", '@include "./a.kb"\n@table t from "rows.csv"\np(2).')
    kb = kbl.load("a.kb", "b.kb")
    assert kb.load("a.kb") == []
    assert (values(kb, "p(?x)"), len(kb.query("t(?x)"))) == ([1, 2], 2)
    assert [path.name for path in kb.files] == ["a.kb", "b.kb", "rows.csv"]


def test_reload_follows_edits_and_keeps_the_sessions_changes(write, monkeypatch):
    table = write("rows.csv", "id,size\nk1,1\nk2,2\n")
    rules = write("a.kb", '@table t from "rows.csv" key id\nsize(x, n) ∧ n > 1 → big(x)\np(1). p(2).')
    kb = kbl.load("a.kb")
    kb.tell("size(k3, 7).")
    kb.retract("p(1).")
    edit(table, "id,size\nk1,5\nk2,2\n")
    edit(rules, rules.read_text(encoding="utf-8").replace("n > 1", "n > 2"))
    monkeypatch.chdir("..")
    kb.reload()
    assert (values(kb, "big(?x)"), values(kb, "p(?x)"), kb.unsaved) == (["k1", "k3"], [2], True)


def test_loading_an_edited_file_reloads_it_unless_it_is_broken(write):
    kb = kbl.load(path := write("a.kb", "p(1)."))
    edit(path, "p(2).")
    kb.load(path)
    edit(path, "p(3). p(")
    with pytest.raises(kbl.InputError):
        kb.reload()
    assert values(kb, "p(?x)") == [2]


def test_told_text_reads_files_only_when_given_a_folder(write):
    path, kb = write("a.kb", "p(1)."), kbl.KnowledgeBase()
    with pytest.raises(kbl.InputError, match="cannot read files"):
        kb.tell('@include "a.kb"')
    kb.tell('@include "a.kb"', folder=Path())
    edit(path, "p(2).")
    kb.reload()
    assert values(kb, "p(?x)") == [2]


def test_limits_on_files(write):
    with pytest.raises(kbl.LimitError, match="file_bytes"):
        kbl.load(write("big.kb", "p(1). " * 10), limits=kbl.Limits(file_bytes=20))
    for number in range(120):
        write(f"{number}.kb", f'@include "{number + 1}.kb"')
    with pytest.raises(kbl.LimitError, match="nest"):
        kbl.load("0.kb")
    os.mkfifo("pipe.kb")
    with pytest.raises(kbl.InputError, match="ordinary file"):
        kbl.load(write("a.kb", '@include "pipe.kb"'))


def test_a_fact_told_again_without_its_label_survives_a_reload(write):
    kb = kbl.load(write("a.kb", "[one] p(1).\n[two] p(2)."))
    kb.retract("p(_)")
    kb.tell("p(1).")
    kb.reload()
    assert list(map(str, kb.statements())) == ["p(1)."]


@pytest.mark.parametrize("over_its_own_file", [False, True])
def test_a_saved_call_to_python_is_an_error_until_it_is_registered(write, over_its_own_file):
    def register(kb):
        kb.function(lambda weight, height: weight // height**2, name="bmi")
        kb.predicate(lambda weight: weight > 50, name="heavy")

    rules = "body(ann, 80, 2).\nbody(x, _, _) → index(x, [bmi(80, 2)])\nbody(x, w, _) ∧ heavy(w) → big(x)\n"
    kb = kbl.KnowledgeBase()
    register(kb)
    kb.load(write("own.kb", rules))
    kb.save(path := "own.kb" if over_its_own_file else "other.kb")
    for _ in range(2):
        kb = kbl.load(path)
        assert (kb.diagnostics, len(kb.query("body(?x, _, _)"))) == ([], 1)
        for goal, kind in (("index(ann, ?i)", "function"), ("¬big(ann)", "predicate")):
            with pytest.raises(kbl.EvaluationError, match=f"@kb.{kind}"):
                kb.query(goal)
        kb.save(path := "again.kb")
    register(kb)
    kb.reload()
    assert list(kb.query("index(?x, ?i) ∧ big(?x)")) == [{"x": "ann", "i": [20]}]
    assert Path(path).read_text(encoding="utf-8").count("@function bmi/2") == 1


def test_a_kill_at_any_moment_of_writing_leaves_the_old_file_or_the_new(write):
    script = """import itertools, os, pathlib, sys, kbl
kb, path = kbl.KnowledgeBase(), pathlib.Path("all.kb")
kb.tell("new(1)."); kb.save(path)
def kill(frame, *_):
    if frame.f_code.co_name == "write_atomically" and next(moments) == last: os.kill(os.getpid(), 9)
for last in itertools.count():
    path.write_text("old(1).")
    if not os.fork():
        moments = itertools.count(); sys.setprofile(kill); kb.save(path); os._exit(0)
    status = os.wait()[1]
    print(path.read_text().strip())
    if not status: break"""
    found = subprocess.check_output([sys.executable, "-u", "-c", script], text=True).split()
    assert len(found) > 10
    assert [text for text, _ in groupby(found)] == ["old(1).", "new(1)."]


def test_save_keeps_the_owner_where_it_may(told, write):
    path = write("all.kb", "")
    owner = (1234, 4321) if os.geteuid() == 0 else (os.geteuid(), max(os.getgroups(), default=os.getegid()))
    os.chown(path, *owner)
    told("p(1).").save(path)
    assert (path.stat().st_uid, path.stat().st_gid) == owner
