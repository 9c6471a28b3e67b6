from pathlib import Path

import kbl as library

LEARN = ("learn", "id3", "insurance.csv", "--target", "保险类别")
OTHER_TREE = ("--order", "年龄段,性别")


def learnt_rules(path):
    return [rule for rule in library.load(path).state.rules if rule.origin]


def test_stdout_is_rules_that_classify_a_table_without_the_class(kbl, write):
    status, out, err = kbl(*LEARN, "--trace", "--cv", "3")
    assert (status, out.count("→")) == (0, 7)
    assert "0.9183" in err
    lines = Path("insurance.csv").read_text(encoding="utf-8").splitlines()
    write("new.csv", "\n".join(line.rpartition(",")[0] for line in lines))
    assert kbl("query", write("rules.kb", out), "new.csv", "-q", "保险类别(?x, ?c)", "--count").out == "12\n"
    assert "12 of 12" in kbl("score", "rules.kb", "insurance.csv", "--target", "保险类别").out


def test_options_come_from_the_learner(kbl):
    assert "年龄段(x, 小)" in kbl(*LEARN, *OTHER_TREE).out
    assert "婚状(x" not in kbl(*LEARN, "--ignore", "婚状").out
    assert kbl("learn", "ebg", "stack.kb", "--target", "Safe-to-stack(obj1, obj2)", "--ignore", "On").status == 2


def test_pictures(kbl):
    assert kbl(*LEARN, "-o", "tree.svg").status == 0
    assert "年龄段" in Path("tree.svg").read_text(encoding="utf-8")
    assert "has no error curve" in kbl(*LEARN, "--curve", "curve.svg").err
    assert kbl("learn", "backprop", *LEARN[2:], "--curve", "curve.svg").status == 0
    assert "polyline" in Path("curve.svg").read_text(encoding="utf-8")


def test_discover(kbl):
    assert kbl("discover", "insurance.csv", "--target", "保险类别", "-o", "report.html").status == 0
    assert "保险类别" in Path("report.html").read_text(encoding="utf-8")


def test_into_replaces_its_own_rules_and_keeps_the_rest(kbl, write):
    above, below = "% mine\nvip(x)   ->   polite(x)\nvip(ann).\n", "% after\nvip(bob).\n"
    path = Path(write("rules.kb", above))
    kbl(*LEARN, *OTHER_TREE, "--into", "rules.kb")
    write("rules.kb", path.read_text(encoding="utf-8") + below)
    assert len(learnt_rules(path)) != 7
    assert "warning" not in kbl(*LEARN, "--into", "rules.kb").err
    text = path.read_text(encoding="utf-8")
    assert text.startswith(above)
    assert text.endswith(below)
    assert (len(learnt_rules(path)), text.count("training rows")) == (7, 1)
    kbl(*LEARN, "--into", "rules.kb")
    assert path.read_text(encoding="utf-8") == text


def test_into_keeps_lines_written_among_the_learnt_rules(kbl, write):
    kbl(*LEARN, *OTHER_TREE, "--into", "rules.kb")
    kbl("fmt", "rules.kb")
    mine = "% checked in May\n婚状(x, 丧) → 保险类别(x, A)\n"
    write("rules.kb", Path("rules.kb").read_text(encoding="utf-8").replace("@end", f"{mine}@end"))
    assert "warning" in kbl(*LEARN, "--into", "rules.kb").err
    assert Path("rules.kb").read_text(encoding="utf-8").startswith(mine)
    assert (len(learnt_rules("rules.kb")), len(library.load("rules.kb").state.rules)) == (7, 8)


def test_into_turns_rules_of_unknown_authorship_into_comments(kbl, write):
    write("rules.kb", kbl(*LEARN, *OTHER_TREE).out)
    old = learnt_rules("rules.kb")
    kbl(*LEARN, "--into", "rules.kb")
    assert len(learnt_rules("rules.kb")) == 7
    assert all(str(rule) in Path("rules.kb").read_text(encoding="utf-8") for rule in old)


def test_into_keeps_what_was_learnt_about_something_else(kbl):
    kbl(*LEARN, "--into", "rules.kb")
    kbl("learn", "generalize", "flush.kb", "--into", "rules.kb")
    assert len(learnt_rules("rules.kb")) == 8


def test_into_leaves_the_file_whole_when_the_disk_is_full(kbl, write, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("os.fsync", full)
    status, _, err = kbl(*LEARN, "--into", write("rules.kb", "% mine\n"))
    assert (status, Path("rules.kb").read_text()) == (1, "% mine\n")
    assert "No space" in err
