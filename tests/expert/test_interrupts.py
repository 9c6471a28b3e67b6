"""Ctrl-C may come at any moment. For more moments: `python -m tests.expert.test_interrupts COUNT`."""

import contextlib
import gc
import itertools
import random
import sys

import pytest

import kbl
from kbl.logic.memory import collector_paused

RULES = """
@columns person(age: number, city: text)
@ask trusted(x) "Is {x} trusted?"
edge(x, y) → path(x, y)
edge(x, y) ∧ path(y, z) → path(x, z)
age(x, a) ∧ a ≥ 18 ∧ ¬barred(x) ∧ (trusted(x) ∨ path(0, a)) → admitted(x)
city(x, c) ∧ c ∈ {rome, oslo} ∧ ¬trusted(x) → barred(x)
n = count{y : path(0, y)} → reached(n)
age(x, a) ∧ a > 0 ∧ r = 100 / a → ratio(x, r)
age(ann, 30). city(ann, bern). age(bo, 99). city(cy, oslo). age(di, 0). trusted(bo).
"""
GOALS = ["path(?x, ?y)", "path(3, ?y)", "admitted(?x)", "admitted(cy)", "reached(?n)", "ratio(?x, ?r)"]
ACTIONS = {
    "tell facts": lambda kb: kb.tell("edge(35, 99). age(cy, 20)."),
    "tell a rule": lambda kb: kb.tell("age(x, 30) → barred(x)"),
    "add_facts": lambda kb: kb.add_facts("edge", [(n, n + 50) for n in range(30)]),
    "add_table": lambda kb: kb.add_table("person", [{"name": "ed", "age": 20}], key="name"),
    "retract": lambda kb: kb.retract("edge(20, _)"),
    "undo": lambda kb: kb.undo(),
    "query": lambda kb: [kb.query(goal).unknown for goal in GOALS],
    "case": lambda kb: kb.case({"age": [("cy", 40)]}).query("admitted(?x)").unknown,
    "why": lambda kb: [str(kb.why(goal)) for goal in ("admitted(?x)", "admitted(di)")],
    "consult": lambda kb: kb.consult("admitted(?x)").question,
    "check": lambda kb: kb.check(),
}


def prepared():
    """With a closure that is large enough to be kept up to date, and a change that it has not yet seen."""
    kb = kbl.KnowledgeBase()
    kb.add_facts("edge", [(n, n + 1) for n in range(34)])
    kb.tell(RULES)
    kb.query("path(?x, ?y)")
    kb.tell("edge(34, 35).")
    return kb


def observed(kb):
    answers = [(list(own := kb.query(goal)), own.unknown) for goal in GOALS]
    return sorted(map(str, kb.statements())), answers, str(kb.why("admitted(?x)"))


def run(action, kb, interrupt_at=None):
    """Returns how many moments passed. Python looks for signals when it enters a function and after a built-in."""
    moments = itertools.count()

    def profile(frame, event, _):
        if event in ("call", "c_return") and next(moments) == interrupt_at:
            raise KeyboardInterrupt

    with contextlib.suppress(KeyboardInterrupt):
        sys.setprofile(profile)
        try:
            action(kb)
        finally:
            sys.setprofile(None)
    return next(moments)


def interrupt(action, count):
    before, after = observed(prepared()), prepared()
    action(after)
    after, moments = observed(after), run(action, prepared())
    for moment in random.Random(0).sample(range(moments), min(count, moments)):
        run(action, kb := prepared(), moment)
        assert gc.isenabled(), moment
        seen = observed(kb)
        assert seen in (before, after), moment
        if seen == before:
            action(kb)
            assert observed(kb) == after, moment


@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")  # as in a weak reference's callback
@pytest.mark.parametrize("name", ACTIONS)
def test_an_interrupt_leaves_the_old_knowledge_or_the_new_and_right_answers(name):
    interrupt(ACTIONS[name], 8)


def test_no_interrupt_leaves_the_collector_paused():
    def pause(_):
        with collector_paused():
            return [[] for _ in range(150_000)]

    gc.collect()
    for moment in range(run(pause, None)):
        run(pause, None, moment)
        assert gc.isenabled() and not gc.get_freeze_count(), moment


if __name__ == "__main__":
    for name, action in ACTIONS.items():
        interrupt(action, int(sys.argv[1]))
        print(name, "held")
