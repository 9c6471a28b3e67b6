"""Checks kbl's proofs against a random program's own rules and facts."""

import re

import kbl
from tests.engine.random_programs import atom_text
from tests.engine.referee import OTHER, YES


def loaded(text):
    kb = kbl.KnowledgeBase()
    kb.tell(text)
    return kb


def replay(step, program, referee, above=()):
    """Checks a proof against the program's own rules and facts."""
    assert step not in above, "a proof rests on itself"
    atom = step.claim.name, step.claim.args
    if step.kind == "fact":
        assert atom in (program.denied if step.claim.denied else program.facts)
        return
    (name, terms), body = program.rules[int(step.rule.label[1:])]
    binding = {var.name: value for var, value in step.binding.items()}
    assert atom == (name, tuple(binding.get(term, term) for term in terms))
    proved = [premise for premise in step.premises if premise.kind in ("fact", "rule")]
    claims = {(premise.claim.name, premise.claim.args) for premise in proved if not premise.claim.denied}

    def supported(condition):
        if condition[0] == "atom":
            return (condition[1], tuple(binding.get(term, term) for term in condition[2])) in claims
        if condition[0] == "or":
            return any(all(map(supported, branch)) for branch in condition[1:])
        return referee.holds(condition, binding) == YES

    assert all(map(supported, body)), f"{step.claim} does not follow from its premises"
    for premise in proved:
        replay(premise, program, referee, (*above, step))


def check_proof(kb, program, referee, rng):
    """The proof replays, and is the same as after a fresh load of the clauses in another order."""
    true = sorted(
        atom
        for atom, truth in referee.truth.items()
        if truth == YES and atom not in program.facts and OTHER not in atom[1]
    )
    if true:
        goal = atom_text(*rng.choice(true))
        explanations = [own.why(goal) for own in (kb, loaded(program.text(rng, conditions=False)))]
        for explanation in explanations:
            replay(explanation.roots[0], program, referee)
        assert len({re.sub(r"<text>:\d+", "", str(explanation)) for explanation in explanations}) == 1, goal
