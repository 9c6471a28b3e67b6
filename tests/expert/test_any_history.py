"""After any sequence of changes, answers and proofs equal those of a fresh load."""

import re
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

import kbl
from tests.engine.differential import EXECUTORS, engine, loaded

DECLARATIONS = "@input edge/2, path/2, cyclic/1, safe/1, fan/2\n@open risky/1\n@columns node(load: number)\n"
RULES = [
    "[base] edge(x, y) → path(x, y)",
    "[step] path(x, y) ∧ edge(y, z) → path(x, z)",
    "[join] path(x, y) ∧ path(y, z) → path(x, z)",
    "path(x, x) → cyclic(x)",
    "edge(x, _) ∧ ¬cyclic(x) ∧ ¬risky(x) → safe(x)",
    "path(x, y) ∧ load(y, n) ∧ n < 2 → safe(x)",
    "edge(x, _) ∧ n = count{y : path(x, y)} → fan(x, n)",
]
GOALS = ["path(?x, ?y)", "path(0, ?y)", "path(1, 2)", "safe(?x)", "safe(0)", "fan(?x, ?n)", "¬cyclic(1)"]
nodes = st.integers(0, 3)
edges = st.builds("edge({}, {}).".format, nodes, nodes)
clauses = st.one_of(
    edges,
    edges,
    st.sampled_from(RULES),
    st.sampled_from(["risky(0).", "¬risky(1).", "¬risky(2).", "load(1, 1).", "load(2, 5).", "node(3).", "path(3, 0)."]),
)


def observed(kb, goal):
    answers = kb.query(goal)
    return (
        list(answers),
        answers.unknown,
        re.sub(r"  \(\S+\.kb:\d+\)", "", re.sub(r"   \S+\.kb:\d+", "   given", str(kb.why(goal)))),
    )


class Changes(RuleBasedStateMachine):
    @initialize(executor=st.sampled_from(list(EXECUTORS)), filed=st.frozensets(clauses, min_size=3, max_size=9))
    def load(self, executor, filed):
        self.stack = engine(executor)
        self.path = Path(self.stack.enter_context(tempfile.TemporaryDirectory())) / "rules.kb"
        self.held, self.past = self.write(filed | set(RULES[:2])), []
        self.kb = kbl.load(self.path)

    def write(self, filed):
        self.filed = self.on_disk = filed
        self.path.write_text(DECLARATIONS + "\n".join(sorted(filed)), encoding="utf-8")
        return filed

    def teardown(self):
        if hasattr(self, "stack"):
            self.stack.close()

    def expect(self, held, filed=None):
        self.past.append((self.held, self.filed if filed is None else filed))
        self.held = held

    @rule(told=st.frozensets(clauses, min_size=1, max_size=3))
    def tell(self, told):
        self.kb.tell("\n".join(sorted(told)))
        self.expect(self.held | told)

    @precondition(lambda self: self.held)
    @rule(data=st.data())
    def retract(self, data):
        clause = data.draw(st.sampled_from(sorted(self.held)))
        assert self.kb.retract(clause) == 1
        self.expect(self.held - {clause})

    @rule(clause=clauses)
    def fail(self, clause):
        with pytest.raises(kbl.InputError):
            self.kb.tell(f"{clause}\nload(0, 1). load(0, 2).")

    @precondition(lambda self: self.past)
    @rule()
    def undo(self):
        self.kb.undo()
        self.held, self.filed = self.past.pop()

    @rule(toggled=st.frozensets(clauses, max_size=3))
    def edit_and_reload(self, toggled):
        old = self.filed
        new = self.write(self.on_disk ^ toggled)
        self.kb.reload()
        self.expect((new - (old - self.held)) | (self.held - old), old)

    @rule(goal=st.sampled_from(GOALS))
    def save_elsewhere(self, goal):
        self.kb.save(copy := self.path.with_name("copy.kb"))
        assert observed(kbl.load(copy), goal) == observed(self.kb, goal)

    @rule(clause=clauses, goal=st.sampled_from(GOALS))
    def suppose(self, clause, goal):
        assert observed(self.kb.suppose(clause), goal) == observed(self.fresh({clause}), goal)

    @rule(goal=st.sampled_from(GOALS))
    def explain(self, goal):
        assert observed(self.kb, goal) == observed(self.fresh(), goal)

    @invariant()
    def answers_are_fresh(self):
        fresh = self.fresh()
        for goal in ("path(?x, ?y)", "safe(?x)"):
            assert self.kb.query(goal).to_json() == fresh.query(goal).to_json()

    def fresh(self, more=frozenset()):
        return loaded(DECLARATIONS + "\n".join(sorted(self.held | more, reverse=True)))


TestChanges = Changes.TestCase
TestChanges.settings = settings(max_examples=12, stateful_step_count=15)
