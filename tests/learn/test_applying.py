"""Learnt rules beside tables, declarations and other learnt rules that they were not learnt with."""

import subprocess
import sys

import pytest

import kbl

STAFF = [(age, job) for age in range(20, 70, 2) for job in ("cook", "vet")]


@pytest.fixture
def write(tmp_path):
    def write(name, text):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return write


@pytest.fixture
def model(write):
    def model(table, name="model.kb", target="y"):
        return write(name, str(kbl.learn.rules(kbl.load(write("train.csv", table)), target)))

    return model


def staff(is_bad):
    return "age,job,y\n" + "".join(f"{age},{job},{'bad' if is_bad(age, job) else 'ok'}\n" for age, job in STAFF)


def classes(kb):
    return [answer["y"] for answer in kb.query("y(?row, ?y)")]


def codes(kb):
    return {remark.code for remark in kb.diagnostics}


@pytest.mark.parametrize("time", ["00:00", "12:00"])
def test_a_time_of_day_goes_with_its_day(write, model, time):
    rules = model("at,y\n" + "".join(f"2024-01-{d:02},{'new' if d > 9 else 'old'}\n" for d in range(1, 20)) * 2)
    assert classes(kbl.load(rules, write("new.csv", f"at\n2024-01-09 {time}\n2024-01-10 {time}\n"))) == ["old", "new"]


def test_booleans_are_read_whatever_their_spelling_or_refused(write, model):
    rules = model("paid,y\n" + "TRUE,ok\nFALSE,no\n" * 8)
    assert classes(kbl.load(rules, write("new.csv", "paid\nTrue\n0\n1\n"))) == ["ok", "no", "ok"]
    (kb := kbl.load(rules)).add_table("new", [{"paid": 1}, {"paid": False}])
    assert classes(kb) == ["ok", "no"]
    with pytest.raises(kbl.InputError, match="'maybe' is neither true nor false"):
        kbl.load(rules, write("new.csv", "paid\nTRUE\nmaybe\n"))


@pytest.mark.parametrize("saved", [False, True])
def test_they_do_not_retype_other_facts(write, model, saved):
    rules = model("size,y\n" + "S,a\nM,b\n" * 8)
    write("items.csv", "name,size\nbag,10\n")
    if saved:
        kbl.load(rules).save(rules := write("saved.kb", ""))
    assert kbl.load(rules, write("items.kb", '@facts item(name, size) from "items.csv"')).ask("item(bag, 10)")


def test_a_users_type_outranks_theirs_and_a_clash_is_pointed_out(write, model):
    rules, table = model("doors,y\n" + "2,a\n4,b\n" * 8), write("new.csv", "doors\n02\n")
    types = write("types.kb", "@columns (doors: text)")
    for files in (rules, types), (types, rules):
        kb = kbl.load(table, *files)
        assert list(kb.query("doors(_, ?d)")) == [{"d": "02"}] and "column-type" in codes(kb)
    (kb := kbl.load(table)).load(rules)
    assert codes(kb) == {"column-type"}
    kb.reload()
    assert classes(kb) == ["a"]


def test_a_column_that_the_table_lacks_is_pointed_out(write, model):
    rules = model(staff(lambda age, job: age > 40 and job == "cook"))
    assert codes(kbl.load(rules, write("new.csv", "years,job\n65,cook\n"))) == {"absent-column"}
    assert not codes(kbl.load(rules, write("new.csv", "age,job\n,cook\n"))) | codes(kbl.load(rules))


def test_two_lists_for_one_target_are_not_blended(write, model):
    one = model(staff(lambda age, job: age > 40 and job == "cook"), "one.kb")
    other = model(staff(lambda age, job: age < 40 and job == "vet"), "other.kb")
    with pytest.raises(kbl.InputError, match="mixed-lists"):
        kbl.load(one, other)
    assert codes(kbl.load(write("both.kb", f"{one.read_text('utf-8')}\n{other.read_text('utf-8')}"))) == {"mixed-lists"}


@pytest.mark.parametrize("method", ["associations", "deviations"])
def test_into_keeps_the_findings_for_another_target(write, method):
    table, into = write("t.csv", "a,b,c\n" + "u,p,k\nv,q,m\n" * 40 + "u,q,k\nv,q,k\n"), write("found.kb", "")
    for target in "bcb":
        command = [sys.executable, "-m", "kbl", "learn", method, table, "--target", target, "--top", "2"]
        subprocess.run([*command, "--into", into], check=True, capture_output=True)
    rules = [rule for rule in kbl.load(into).statements() if getattr(rule, "heads", ())]
    assert [rule.heads[0].args[1] for rule in rules] == ["b", "b", "c", "c"]


def test_a_reload_does_not_give_their_types_to_a_table_that_came_before_them(write):
    kb = kbl.load(write("a.csv", "paid,y\n" + "TRUE,ok\nFALSE,no\n" * 8), write("b.csv", "paid\n7\n"))
    kb.add(kbl.learn.rules(kb, "y"))
    kb.reload()
    assert kb.ask("paid(b_1, 7)") is kbl.Truth.YES


def test_each_block_keeps_its_own_declarations(write):
    kb = kbl.load(write("train.csv", "doors,y\n" + "2,a\n4,b\nmany,b\n" * 8))
    first, second, both = kbl.learn.rules(kb, "y"), kbl.learn.id3(kb, "y"), kbl.KnowledgeBase()
    both.add(first), both.add(second)
    both.save(saved := write("both.kb", ""))
    both.remove(first)
    assert [str(own) for own in both.statements() if str(own).startswith("@c")] == ["@columns (doors: text, y: text)"]
    other = write("other.csv", "seats,y\n" + "2,a\n4,b\n" * 8)
    command = [sys.executable, "-m", "kbl", "learn", "rules", other, "--target", "y", "--into", saved]
    subprocess.run(command, check=True, capture_output=True)
    assert kbl.load(saved, write("new.csv", "doors\n4\n")).ask("doors(new_1, '4')") is kbl.Truth.YES
