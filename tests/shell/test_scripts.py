from pathlib import Path

import pytest

from kbl.shell.words import split_words


def test_a_piped_script_acts_as_if_typed(kbl):
    script = """\
p(a).
p(b).
:undo
p(x)
  % a clause goes on after a comment
  ∧ x ≠ 'c' →
  q(x)
q(?x)?  % and a query may have one
:retract p(a)
?- q(X).
:quit
p(?x)?
"""
    assert kbl(stdin=script)[:2] == (0, "?x\na\nno\n")


def test_a_faulty_line_is_placed_and_the_rest_goes_on(kbl):
    status, out, err = kbl(stdin="p(a).\n\np(b) ∧ ∧ q.\n:wyh p(a)\n:why\np(a)?\n")
    assert (status, out) == (1, "yes\n")
    assert err.startswith("<stdin>:3:8: error")
    assert "write :why" in err


def test_a_long_script_keeps_its_order_and_its_lines(kbl):
    facts = "".join(f"p({number}).\n" for number in range(3000))
    script = f"p(-1).\np(7)? % not yet\n{facts}:undo\n:query p(?x) --count\n\np(∧).\n"
    _, out, err = kbl(stdin=script)
    assert out == "no\n3000\n"
    assert "<stdin>:3006:3" in err


@pytest.mark.parametrize("slip", ["bird(x)\nsmall(x) → flies(x)", "bird(Tweety)\n  small(x) ∧\n  tame(x) → flies(x)"])
def test_a_forgotten_connective_is_noticed_in_a_pipe(kbl, slip):
    status, out, err = kbl(stdin=f"small(Bug).\n{slip}\nflies(Bug)?\n")
    assert (status, out) == (1, "no\n")
    assert "∧" in err


def test_learnt_rules_from_a_pipe_keep_their_origin(kbl):
    rules = kbl("learn", "id3", "insurance.csv", "--target", "保险类别").out
    assert "learnt by id3" in kbl(stdin=f"{rules}性别(新, 女). 年龄段(新, 中).\n:why 保险类别(新, A)").out


def test_learn_adds_rules_shows_their_effect_and_is_undone(kbl):
    script = "性别(新, 女). 年龄段(新, 中).\n:learn id3 保险类别\n保险类别(新, A)?\n:undo\n保险类别(新, A)?\n"
    _, after = kbl("insurance.csv", stdin=script).out.split("@end\n")
    assert "保险类别(新, A)" in after.partition("yes\n")[0]
    assert "yes\nunknown\n" in after


def test_a_consultation_takes_its_replies_from_the_script(kbl):
    assert kbl("loan.kb", stdin=":consult 批准(赵六)\n否\n批准(张三)?\n").out == "no\nyes\n"


def test_save_load_list_and_limit(kbl):
    kbl(stdin='@include "stack.kb"\nOn(obj3, obj1).\n:save "my rules.kb"\n')
    _, out, _ = kbl(stdin=":load 'my rules.kb'\n:list On\n:limit seconds=5\n:limit\n:list\n")
    assert out.startswith("On(obj1, obj2).\nOn(obj3, obj1).\n")
    assert ["seconds", "5.0"] in map(str.split, out.splitlines())
    assert ["Weight/2", "0", "2"] in map(str.split, out.splitlines())


def test_save_without_a_name_goes_to_the_last_one(kbl):
    before = set(Path().iterdir())
    assert "name the file" in kbl(stdin="p(a).\n:save\n").err
    assert kbl(stdin="p(a).\n:save a.kb\np(b).\n:save\n").status == 0
    assert set(Path().iterdir()) - before == {Path("a.kb")}
    assert Path("a.kb").read_text() == "p(a).\np(b).\n"


def test_undo_stops_at_the_files_of_the_command_line(kbl, write):
    script = ":undo\n批准(张三)?\n"
    assert kbl("loan.kb", stdin=script)[:2] == (1, "yes\n")
    assert "yes" in kbl("run", "loan.kb", write("s.kb", script)).out


def test_a_command_takes_the_spelling_of_the_command_line_too(kbl):
    script = ":whatif --given '收入(王五, 9000)' -q 批准(王五)\n:query -q 批准(张三)\n:query p -q q\n:query\n"
    _, out, err = kbl("loan.kb", stdin=script)
    assert out == "yes\nyes\n"
    assert "given twice" in err
    assert "required: GOAL" in err


def test_run_loads_everything_first_and_goes_on_after_an_error(kbl, write):
    write("sub/s.kb", "q(?x)?\n:nonsense\n:why q(a) -o proof.svg\n:quit\np(a).\np(x) → q(x)\n")
    status, out, err = kbl("run", "sub/s.kb")
    assert status == 1
    assert out.startswith("> q(?x)?\n?x\na\n")
    assert "sub/s.kb:2" in err
    assert Path("sub/proof.svg").exists()


def test_a_loaded_file_can_be_run_again(kbl, write):
    assert (
        kbl(write("s.kb", "p(a).\np(bob)?"), stdin=":run s.kb\np(bob).\n:run s.kb\n").out
        == "> p(bob)?\nno\n\n> p(bob)?\nyes\n\n"
    )


@pytest.mark.parametrize(
    "command",
    [":save ../out.kb", ":save run.sh", ":export --to prolog -o x.py", ":why p(a) -o ../p.svg", ":limit facts=1e12"],
)
def test_a_file_writes_only_rules_and_pictures_beside_itself(kbl, write, command):
    write("sub/s.kb", f"p(a).\n{command}\n")
    before = set(Path().rglob("*"))
    status, _, err = kbl("run", "sub/s.kb")
    assert (status, set(Path().rglob("*"))) == (1, before)
    assert "cannot" in err


@pytest.mark.parametrize(
    "goal", ["p('a  b', \"--c\") ∧ ?x = -1", "?x = 'a b'", "p(x) -> q(x, 1 -y )", "p(?x) ∧ ?x < 40%"]
)
def test_a_goal_in_a_command_stands_as_typed(goal):
    *words, option, value = split_words(f"{goal} -o 'my file.svg'  % a comment")
    assert ("".join(word.typed for word in words), option, value) == (goal, "-o", "my file.svg")


def test_a_sign_or_a_percent_mark_in_a_command_is_not_misread(kbl):
    assert kbl(stdin=":query ?x = -1 ∧ ?y = 2 -?x --format csv % note").out == "x,y\n-1,3\n"
    assert kbl(stdin=":query ?x = 5 % 2")[:2] == (1, "")
