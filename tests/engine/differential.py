"""Compares kbl with the referee and with clingo on random programs, and prints how many of each kind it ran.

python -m tests.engine.differential FIRST_SEED COUNT

A seed fixes its program, queries and settings. With a COUNT of 1, a failure is shown in full.
"""

import gc
import itertools
import random
import sys
from collections import Counter
from dataclasses import replace

import kbl
from tests.engine.forcing import EXECUTORS, forced, random_settings
from tests.engine.random_programs import COLUMNS, OPEN, STORED, VALUES, atom_text, random_program
from tests.engine.referee import NO, UNKNOWN, YES, Referee
from tests.engine.replay import check_proof, loaded
from tests.engine.scaling import UNITS, scaled, unscaled

TRUTHS = {NO: kbl.Truth.NO, UNKNOWN: kbl.Truth.UNKNOWN, YES: kbl.Truth.YES}

KINDS = {
    "two-valued, also on clingo": (62, {"with_clingo": True}),
    "two-valued, also on clingo, updated": (18, {"with_clingo": True, "changes": 1}),
    "caller-bound rules": (4, {"caller_bound": True}),
    "faults": (4, {"faults": True}),
    "unknowns": (7, {"unknowns": True}),
    "unknowns, updated": (3, {"unknowns": True, "changes": 1}),
    "unknowns and caller-bound rules": (2, {"unknowns": True, "caller_bound": True}),
}
"""Each with its share in a hundred. A program with unknowns costs several times as much as one without."""
EXPLAINED = 0.1
"""The share of programs in a long run whose proofs and missing facts are checked too."""


def engine(executor):
    """One executor, with demand, patched relations and upkeep however small the program."""
    return forced({"BULK": EXECUTORS[executor], "SMALL": 1, "HEAVY": 0})


def random_calls(program, rng, count):
    derived = [name for name, level in program.levels.items() if level >= 0]
    for name in rng.choices(derived, k=count):
        bound = 1 if name in program.caller_bound else rng.choice([0, 0.5, 0.5, 1])
        yield name, [rng.choice(VALUES) if rng.random() < bound else None for _ in range(program.arities[name])]


def goal_text(name, pattern):
    return atom_text(name, [f"?x{i}" if value is None else value for i, value in enumerate(pattern)])


class OverCautious(AssertionError):
    """No answer is wrong, but kbl leaves undecided what the referee decides."""


def check_call(kb, referee, name, pattern, explained, unit=1):
    """Returns what sort of query it was."""
    goal, expected = goal_text(name, pattern), referee.table(name, pattern)
    true, undecided = ({row for row, truth in expected.items() if truth == wanted} for wanted in (YES, UNKNOWN))
    faults, sort = referee.program.faults, "free queries" if set(pattern) == {None} else "bound queries"
    try:
        answers = kb.query(scaled(goal, unit))
    except kbl.EvaluationError as error:
        assert faults and "division by zero" in str(error), f"{goal}: {error}"
        if not undecided:
            raise OverCautious(goal) from error
        return f"{sort}: error"
    assert not (faults and undecided), f"{goal} hides a division by zero"

    def row(answer):
        return unscaled([answer[f"x{i}"] if value is None else value * unit for i, value in enumerate(pattern)], unit)

    certain, unknown = set(map(row, answers)), [unscaled(found, unit) for found in answers.undecided]
    if explained:
        unknown = [row(answer) for answer, _ in answers.unknown]
        assert all(missing for _, missing in answers.unknown), f"{goal} does not say what is missing"
    assert certain <= true, f"{goal} wrongly has {certain - true}"
    for wanted in (true | undecided) - certain:
        assert any(_covers(found, wanted) for found in unknown), f"{goal} leaves out {wanted}"
    assert answers.truth is TRUTHS[YES if certain else UNKNOWN if unknown else NO], goal
    assert referee.program.unknowns or not unknown, f"{goal} is unknown without a reason"
    needless = [found for found in unknown if kbl.ANY not in found and found not in undecided]
    if needless or certain != true or answers.truth is not TRUTHS[max(expected.values())]:
        raise OverCautious(goal)
    return f"{sort}: {answers.truth}"


def _covers(pattern, row):
    return all(own is kbl.ANY or own == value for own, value in zip(pattern, row, strict=True))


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


def change(kb, program, rng, unit):
    """The program after a few facts have been told or retracted in `kb`."""
    for _ in range(rng.randint(1, 3)):
        if program.facts and rng.random() < 0.5:
            fact = rng.choice(sorted(program.facts))
            kb.retract(scaled(atom_text(*fact), unit))
            program = replace(program, facts=program.facts - {fact})
        else:
            name = rng.choice(list(STORED))
            fact = name, tuple(rng.choices(VALUES, k=STORED[name]))
            kb.tell(scaled(atom_text(*fact), unit) + ".")
            program = replace(program, facts=program.facts | {fact})
    return program


def check_program(rng, executors=tuple(EXECUTORS), changes=0, with_clingo=False, explained=True, **features):
    """Returns how many queries of each sort it has checked."""
    program = random_program(rng, **features)
    referee, calls, asked = Referee(program), list(random_calls(program, rng, 3)), Counter()
    for executor in executors:
        settings, current, judge = random_settings(rng, executor), program, referee
        unit = 1 if explained or rng.random() < 0.5 else rng.choice(UNITS)
        try:
            with forced(settings):
                kb = loaded(scaled(program.text(rng, conditions=not explained), unit))
                for remaining in range(changes, -1, -1):
                    if with_clingo:
                        assert clingo_model(current) == {atom for atom, truth in judge.truth.items() if truth == YES}
                    asked.update(check_call(kb, judge, *call, explained, unit) for call in calls)
                    if remaining:
                        current = change(kb, current, rng, unit)
                        judge = Referee(current)
                if explained:
                    check_proof(kb, current, judge, rng)
        except Exception as error:
            error.add_note(f"{settings}\n{scaled(current.text(), unit)}")
            raise
    return asked


def check_seed(seed, tally):
    rng = random.Random(seed)
    (kind,) = rng.choices(list(KINDS), [share for share, _ in KINDS.values()])
    executor, explained = rng.choice(list(EXECUTORS)), rng.random() < EXPLAINED
    tally.update([f"programs: {kind}", f"programs on {executor}", *["programs with explanations"] * explained])
    tally.update(check_program(rng, [executor], explained=explained, **KINDS[kind][1]))


def long_run(first, count):
    gc.set_threshold(50_000)
    tally, failed = Counter(), Counter()
    for done, seed in enumerate(range(first, first + count), 1):
        try:
            check_seed(seed, tally)
        except Exception as error:
            if count == 1:
                raise
            failed[isinstance(error, OverCautious)] += 1
            print(f"seed {seed}: {type(error).__name__} {str(error)[:200]}", flush=True)
        if done % 5000 == 0:
            print(f"{done:,} programs so far", file=sys.stderr, flush=True)
    totals = {"programs in all": count, "sound but over-cautious": failed[True], "failed": failed[False]}
    for name, number in [*sorted(tally.items()), *totals.items()]:
        print(f"{number:>9,}  {name}")
    return failed[False]


if __name__ == "__main__":
    sys.exit(bool(long_run(*map(int, sys.argv[1:]))))
