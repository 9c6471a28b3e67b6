import random
from itertools import product
from pathlib import Path

import pytest

import kbl
from kbl.learn import candidates
from kbl.logic.errors import LearningError
from kbl.logic.formulas import conjuncts
from kbl.logic.printing import show_rule

VALUES = ["low", "mid", "high"]


def taught(rows):
    kb = kbl.KnowledgeBase()
    for row, label in rows:
        kb.tell(f"@example {' ∧ '.join(f'a{i}(k, {value})' for i, value in enumerate(row))} → {'¬' * (not label)}p(k)")
    return kb


def test_boundaries_climb_a_hierarchy():
    learned = candidates(kbl.load(Path(__file__).parents[3] / "kb/examples/picnic.kb"))
    assert show_rule(learned.rules[0]) == "sky(x, v) ∧ isa(v, dry) ∧ air(x, warm) ∧ day(x, weekend) → picnic(x)"
    assert list(map(show_rule, learned.details["G"])) == [
        "sky(x, v) ∧ isa(v, dry) → picnic(x)",
        "air(x, warm) → picnic(x)",
    ]
    assert len(learned.trace) == 9 and not learned.details["converged"]


@pytest.mark.parametrize("seed", range(10))
def test_boundaries_are_those_of_the_listed_version_space(seed):
    rng = random.Random(seed)
    rows = [*(tuple(rng.choices(VALUES, k=4)) for _ in range(7)), ("low", "mid", "high", "low")]
    rows = [(row, row[:2] == ("low", "mid")) for row in rows]
    every = [frozenset((i, v) for i, v in enumerate(own) if v) for own in product([*VALUES, None], repeat=4)]
    space = [own for own in every if all((own <= {*enumerate(row)}) == label for row, label in rows)]
    found = candidates(taught(rows)).details

    def hypotheses(rules):
        return {frozenset((int(atom.name[1]), atom.args[1]) for atom in conjuncts(rule.body)) for rule in rules}

    assert hypotheses(found["S"]) == {own for own in space if not any(own < other for other in space)}
    assert hypotheses(found["G"]) == {own for own in space if not any(other < own for other in space)}


def test_the_boundaries_meet():
    rows = [(("low", "mid"), True), (("low", "high"), True), (("mid", "mid"), False)]
    assert candidates(taught(rows)).details["converged"]


def test_an_empty_version_space_names_the_examples():
    rows = [(("low", "mid"), True), (("high", "high"), False), (("mid", "low"), True)]
    with pytest.raises(LearningError, match="covers example 1, example 3 also covers counterexample 2"):
        candidates(taught(rows))


def test_a_boundary_that_covers_everything_is_not_called_the_concept():
    kb = kbl.KnowledgeBase()
    kb.tell("@example suit(a, clubs) → p(a)\n@example suit(a, hearts) → p(a)")
    assert kbl.learn.candidates(kb).comments[-1].startswith("the examples share no value")
