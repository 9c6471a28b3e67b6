"""On random theories, with tables, open predicates and faults, a learnt rule changes no answer and no error."""

import random
from dataclasses import replace
from itertools import product

import pytest

import kbl
from kbl.learn import ebg
from kbl.logic.errors import EvaluationError, LimitError
from kbl.logic.formulas import Atom
from kbl.logic.statements import Rule
from tests.engine.random_programs import VALUES, random_program


def outcome(kb, goal):
    try:
        return kb.ask(goal)
    except EvaluationError:
        return "error"


def loaded(program):
    kb = kbl.KnowledgeBase()
    kb.tell(program.text())
    return kb


def check(seed):
    """Returns how many rules were learnt."""
    rng = random.Random(seed)
    options = {"unknowns": seed % 2 == 0, "faults": seed % 5 == 0, "caller_bound": seed % 3 == 0}
    program = random_program(rng, **options)
    kb, name = loaded(program), program.rules[-1][0][0]
    goals = [Atom(name, row) for row in product(VALUES, repeat=program.arities[name])]
    true = [goal for goal in goals if (name, goal.args) not in program.facts and outcome(kb, goal) is kbl.Truth.YES]
    if not true:
        return 0
    example = rng.choice(true)
    try:
        learned = ebg(kb, str(example), all=seed % 4 == 0)
    except LimitError:
        return 0
    for rule in learned:
        renamed = kb.copy()
        renamed.add([Rule(rule.body, (replace(rule.heads[0], name="shortcut"),))])
        assert renamed.ask(replace(example, name="shortcut")), (program.text(), str(rule))
    other = random_program(rng, **options)
    stored = {fact for fact in other.facts if other.levels[fact[0]] < 0}
    for world in (program, replace(program, facts=stored, denied=other.denied)):
        before = loaded(world)
        after = before.copy()
        after.tell(str(learned))
        assert sum(bool(rule.origin) for rule in after.state.rules) == len(learned)
        for goal in rng.sample(goals, min(len(goals), 16)):
            assert outcome(after, goal) == outcome(before, goal), (world.text(), str(learned), str(goal))
    return len(learned)


@pytest.mark.parametrize("first", range(0, 100, 50))
def test_a_learnt_rule_covers_its_example_and_adds_nothing(first):
    assert sum(map(check, range(first, first + 50))) >= 10
