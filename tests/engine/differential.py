"""Compares kbl with the referee and with clingo on one random program. For a long run:

python -m tests.engine.differential FIRST_SEED COUNT
"""

import itertools
import random
import re
import sys
from contextlib import ExitStack
from dataclasses import replace
from unittest.mock import patch

import kbl
from tests.engine.random_programs import COLUMNS, OPEN, STORED, VALUES, atom_text, random_program
from tests.engine.referee import NO, OTHER, UNKNOWN, YES, Referee

TRUTHS = {NO: kbl.Truth.NO, UNKNOWN: kbl.Truth.UNKNOWN, YES: kbl.Truth.YES}
EXECUTORS = {"rows": float("inf"), "columns": 0.0, "switching": 4.0}


def engine(executor, small=1):
    """Makes tiny programs take the paths of large ones: demand, patched relations, incremental upkeep."""
    stack = ExitStack()
    stack.enter_context(patch("kbl.engine.fixpoint.BULK", EXECUTORS[executor]))
    stack.enter_context(patch("kbl.engine.relations.SMALL", small))
    stack.enter_context(patch("kbl.engine.model.SMALL", small))
    stack.enter_context(patch("kbl.engine.model.HEAVY", 0))
    return stack


def loaded(text):
    kb = kbl.KnowledgeBase()
    kb.tell(text)
    return kb


def random_calls(program, rng, count):
    derived = [name for name, level in program.levels.items() if level >= 0]
    for name in rng.choices(derived, k=count):
        bound = 1 if name in program.caller_bound else rng.choice([0, 0.5, 0.5, 1])
        yield name, [rng.choice(VALUES) if rng.random() < bound else None for _ in range(program.arities[name])]


def goal_text(name, pattern):
    return atom_text(name, [f"?x{i}" if value is None else value for i, value in enumerate(pattern)])


def check_call(kb, referee, name, pattern, faults=False):
    goal, expected = goal_text(name, pattern), referee.table(name, pattern)
    undecided = {row for row, truth in expected.items() if truth == UNKNOWN}
    try:
        answers = kb.query(goal)
    except kbl.EvaluationError as error:
        assert faults and undecided and "division by zero" in str(error), f"{goal}: {error}"
        return
    assert not (faults and undecided), f"{goal} hides a division by zero"

    def row(answer):
        return tuple(answer.get(f"x{i}", value) for i, value in enumerate(pattern))

    assert {row(answer) for answer in answers} == {row for row, truth in expected.items() if truth == YES}, goal
    assert answers.truth is TRUTHS[max(expected.values())], goal
    unknown = [row(answer) for answer, _ in answers.unknown]
    assert all(missing for _, missing in answers.unknown), f"{goal} does not say what is missing"
    assert undecided.issuperset(found for found in unknown if kbl.ANY not in found), goal
    for row in undecided:
        assert any(all(a is kbl.ANY or a == b for a, b in zip(found, row, strict=True)) for found in unknown), (
            goal,
            row,
        )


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


def check_proof(program, referee, rng):
    """The proof replays, and is the same however the clauses are ordered."""
    true = sorted(
        atom
        for atom, truth in referee.truth.items()
        if truth == YES and atom not in program.facts and OTHER not in atom[1]
    )
    if true:
        goal = atom_text(*rng.choice(true))
        lines = program.text().splitlines()
        explanations = [loaded("\n".join(order)).why(goal) for order in (lines, rng.sample(lines, len(lines)))]
        for explanation in explanations:
            replay(explanation.roots[0], program, referee)
        assert len({re.sub(r"<text>:\d+", "", str(explanation)) for explanation in explanations}) == 1, goal


def clingo_model(program):
    import clingo

    control = clingo.Control(["--warn=none"])
    control.add(program.asp())
    control.ground()
    with control.solve(yield_=True) as models:
        (symbols,) = [model.symbols(atoms=True) for model in models]
    return {(s.name, tuple(argument.number for argument in s.arguments)) for s in symbols if s.name in program.arities}


def completion(program, rng):
    """The program with every unknown decided at random."""
    facts = set(program.facts)
    for name, arity in OPEN.items():
        facts |= {(name, row) for row in itertools.product(VALUES, repeat=arity) if rng.random() < 0.5} - program.denied
    cells = Referee(replace(program, rules=[])).cells
    facts |= {
        (name, (key, rng.choice(VALUES))) for _, key in sorted(cells) for name in COLUMNS if (name, key) not in cells
    }
    return replace(program, facts=facts, unknowns=False)


def change(kb, program, rng):
    """The program after a few facts have been told or retracted in `kb`."""
    for _ in range(rng.randint(1, 3)):
        if program.facts and rng.random() < 0.5:
            fact = rng.choice(sorted(program.facts))
            kb.retract(atom_text(*fact))
            program = replace(program, facts=program.facts - {fact})
        else:
            name = rng.choice(list(STORED))
            fact = name, tuple(rng.choices(VALUES, k=STORED[name]))
            kb.tell(atom_text(*fact) + ".")
            program = replace(program, facts=program.facts | {fact})
    return program


def check_program(rng, executors=tuple(EXECUTORS), changes=0, with_clingo=False, **features):
    program = random_program(rng, **features)
    referee, calls = Referee(program), list(random_calls(program, rng, 4))
    faults = features.get("faults", False)
    try:
        if with_clingo:
            assert clingo_model(program) == {atom for atom, truth in referee.truth.items() if truth == YES}
        for executor in executors:
            with engine(executor, small=rng.choice([1, 1, 200])):
                kb, current, judge = loaded(program.text(rng)), program, referee
                for remaining in range(changes, -1, -1):
                    for call in calls:
                        check_call(kb, judge, *call, faults)
                    if remaining:
                        current = change(kb, current, rng)
                        judge = Referee(current)
                check_proof(current, judge, rng)
    except Exception as error:
        error.add_note(program.text())
        raise


def long_run(first, count):
    kinds = [
        {"with_clingo": True},
        {"with_clingo": True, "changes": 2},
        {"unknowns": True},
        {"unknowns": True, "changes": 1},
    ]
    kinds += [{"faults": True}, {"caller_bound": True}, {"caller_bound": True, "unknowns": True}]
    failed = 0
    for seed in range(first, first + count):
        rng = random.Random(seed)
        try:
            check_program(rng, [rng.choice(list(EXECUTORS))], **kinds[seed % len(kinds)])
        except Exception as error:
            failed += 1
            print(f"seed {seed} {kinds[seed % len(kinds)]}: {type(error).__name__} {str(error)[:200]}", flush=True)
        if (seed - first) % 1000 == 999:
            print(f"{seed - first + 1} programs, {failed} failed", flush=True)
    return failed


if __name__ == "__main__":
    sys.exit(bool(long_run(*map(int, sys.argv[1:]))))
