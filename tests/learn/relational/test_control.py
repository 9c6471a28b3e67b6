"""Limits, interruption, and what the learner says when it cannot give rules."""

import itertools
import os
import subprocess
import sys

import pytest

import kbl
from kbl.learn import ilp
from kbl.logic.errors import LearningError
from kbl.logic.formulas import atoms, conjuncts
from tests.learn.relational.worlds import family, people, trains

ANCESTOR = "t(X,Y) :- parent(X,Y). t(X,Y) :- parent(X,Z), t(Z,Y)."
TWO_RULES = "t(X) :- job(X,pilot), \\+ owes(X,_). t(X) :- age(X,A), A < 20."


def told(text):
    kb = kbl.KnowledgeBase()
    kb.tell(text)
    return kb


def used(learned):
    return {atom.name for rule in learned for atom, _ in atoms(rule.body)}


def assert_accuracy_is_as_reported(task, learned):
    given = task.given_by(learned)
    right = sum((row in given) == label for row, label in task.labels.items())
    assert learned.details["accuracy"] == pytest.approx(right / len(task.labels))


def test_ctrl_c_gives_the_best_so_far(task):
    def interrupt(_):
        raise KeyboardInterrupt

    task = task(family, ANCESTOR, 100)
    state = task.kb.state
    learned = ilp(task.kb, progress=interrupt)
    assert "interrupted" in str(learned)
    assert 0.5 < learned.details["accuracy"] < 1
    assert_accuracy_is_as_reported(task, learned)
    assert task.kb.state is state


def test_the_time_limit_gives_the_best_so_far(task, monkeypatch):
    task, reports = task(family, ANCESTOR, 100), []
    monkeypatch.setattr("kbl.learn.relational.effort.monotonic", lambda: 100.0 * len(reports))
    learned = ilp(task.kb, seconds=50, progress=reports.append)
    assert "time limit of 50 s" in str(learned)
    assert reports[0].startswith("best so far: ")
    assert_accuracy_is_as_reported(task, learned)


def test_running_out_of_time_first_is_said(task, monkeypatch):
    task = task(family, ANCESTOR, 100)
    monkeypatch.setattr("kbl.learn.relational.effort.monotonic", itertools.count(0, 100).__next__)
    with pytest.raises(LearningError, match="time limit of 60 s was reached first"):
        ilp(task.kb)


@pytest.mark.parametrize("world", [trains, people])
def test_random_labels_give_no_rule(task, world):
    with pytest.raises(LearningError, match="more briefly than a list"):
        ilp(task(world, "t(nothing).", 120, noise=0.5).kb, patience=0.2)


def test_examples_that_share_nothing_are_not_memorised():
    kb = told("\n".join(f"name(p{i}, n{i}).\n@example {'¬' * (i % 2)}t(p{i})" for i in range(8)))
    with pytest.raises(LearningError, match="more briefly than a list"):
        ilp(kb)


def test_a_fit_to_few_examples_comes_with_a_caution():
    kb = told("parent(ann, mary). parent(ann, tom). parent(tom, eve). female(ann). female(mary). female(eve).")
    kb.tell("@example d(mary, ann)\n@example d(eve, tom)\n@example ¬d(tom, ann)\n@example ¬d(eve, ann)")
    learned = ilp(kb)
    assert used(learned) == {"parent", "female"}
    assert "too few" in str(learned)


def test_limits_are_kept(task):
    task = task(people, TWO_RULES, 200)
    assert len(ilp(task.kb)) == 2
    quick = {"patience": 0.02}
    assert len(ilp(task.kb, max_rules=1, **quick)) == 1
    assert used(ilp(task.kb, allow=["age/2"], **quick)) == {"age"}
    assert "¬" not in "".join(map(str, ilp(task.kb, negation=False, **quick)))
    assert all(len(conjuncts(rule.body)) == 1 for rule in ilp(task.kb, max_conditions=1, **quick))
    with pytest.raises(LearningError, match="no rule"):
        ilp(task.kb, constants=False, allow=["age", "job"], **quick)


def test_recursion_can_be_turned_off(task):
    assert "t" not in used(ilp(task(family, ANCESTOR, 60).kb, recursion=False, patience=0.05))


def test_a_predicate_without_end_is_left_out():
    kb = told("nat(0).\nnat(x) → nat(x + 1)\n" + "\n".join(f"red(r{i}). t(r{i}). blue(u{i})." for i in range(9)))
    learned = ilp(kb, "t")
    assert used(learned) == {"red"}
    assert "nat/1 was left out" in str(learned)


def test_an_atom_with_both_labels_is_a_misfit():
    kb = told("\n".join(f"red(r{i}). blue(u{i}).\n@example t(r{i})\n@example ¬t(u{i})" for i in range(12)))
    kb.tell("@example ¬t(r0)")
    assert list(map(str, ilp(kb).details["wrong"])) == ["t(r0)"]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("p(a).", {}, "there are no examples"),
        ("@example p(a)", {"target": "q"}, "there are examples of p"),
        ("@example q(a) → p(a)", {}, "kbl learn generalize"),
        ("@example p(a)\n@example q(a)", {}, "--target p/1"),
        ("@example p(a)\n@example ¬p(b)", {}, "one positive example"),
        ("@example p(a)\n@example p(b)", {}, "every atom of p/1"),
        ("q(z).\n@example p(a)\n@example p(b)\n@example ¬p(c)", {}, "no usable predicate mentions"),
        ("@example p(a)\n@example p(b)", {"allow": ["q"]}, "q has no fact"),
        ("@example p(a)\n@example p(b)", {"seconds": 0}, "seconds must be above 0"),
    ],
)
def test_unusable_input_is_explained(text, options, message):
    with pytest.raises(LearningError, match=message):
        ilp(told(text), **options)


def test_the_command_prints_the_same_rules_on_every_run(task):
    task = task(people, TWO_RULES, 60)
    command = [sys.executable, "-m", "kbl", "learn", "ilp", *task.files, "--target", "t"]
    run = subprocess.run(command, capture_output=True, check=True, env=os.environ | {"PYTHONHASHSEED": "1"})
    assert run.stdout.decode().strip() == str(ilp(task.kb))
