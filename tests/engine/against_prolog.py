"""Compares kbl with SWI-Prolog on random list programs, and prints how many queries of each sort it ran.

python -m tests.engine.against_prolog FIRST_SEED COUNT
"""

import random
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import kbl
from tests.engine.forcing import EXECUTORS, forced, random_settings
from tests.engine.list_programs import list_program

_BATCH = 500
_DRIVER = """
:- use_module(library(lists)), use_module(library(dif)), use_module(library(error)), use_module(library(pairs)).
:- style_check(-singleton), style_check(-no_effect), style_check(-var_branches).
report(Goal) :-
    call_with_inference_limit(findall(Out, call(Goal, Out), All), 3000, Result),
    (Result == inference_limit_exceeded -> write(many) ; forall(member(Out, All), (writeq(Out), write(' ')))), nl.
"""


def source(seed):
    """A program, and the names of its predicates that have each goal's results."""
    program = list_program(random.Random(seed), f"p{seed}")
    goals = {f"goal{seed}_{number}": goal for number, goal in enumerate(program.goals)}
    return "\n".join([program.text, *(f"{name}(Out) :- {goal}." for name, goal in goals.items()), ""]), list(goals)


def prolog_answers(swipl, seeds, folder):
    """For each goal, its answers as Prolog prints them, or None if it has too much work for a quick test."""
    texts, names = zip(*map(source, seeds), strict=True)
    names = [name for own in names for name in own]
    path = folder / "all.pl"
    path.write_text(_DRIVER + "".join(texts) + f"main :- maplist(report, [{','.join(names)}]).\n", encoding="utf-8")
    command = [swipl, "-q", "--on-error=status", "-g", "main", "-t", "halt", path]
    lines = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout.splitlines()
    return {name: None if line == "many" else set(line.split()) for name, line in zip(names, lines, strict=True)}


def _written(value):
    return f"[{','.join(map(_written, value))}]" if isinstance(value, list) else str(value).replace(" ", "")


def check_seed(seed, answers, folder, tally):
    (text, names), rng, path = source(seed), random.Random(seed), folder / "one.pl"
    expected = {name: answers[name] for name in names if answers[name] is not None}
    path.write_text(text, encoding="utf-8")
    executor = rng.choice(list(EXECUTORS))
    tally.update([f"programs on {executor}", *["goals left out as too much work"] * (len(names) - len(expected))])
    settings = random_settings(rng, executor)
    try:
        with forced(settings):
            kb = kbl.load(path, limits=kbl.Limits(steps=20_000, invented=200_000))
            for name, results in expected.items():
                # Bound first, so that they cannot be read off the free query's answers.
                for result in rng.sample(sorted(results), min(1, len(results))):
                    for asked in result, _changed(result, rng):
                        truth = kb.ask(f"{name}({asked})")
                        assert (truth is kbl.Truth.YES) == (asked in results), f"{name}({asked})"
                        tally[f"bound queries: {truth}"] += 1
                found = kb.query(f"{name}(?out)")
                assert {_written(answer["out"]) for answer in found} == results, name
                tally[f"free queries: {found.truth}"] += 1
    except Exception as error:
        error.add_note(f"{settings}\n{text}")
        raise


def _changed(result, rng):
    """With another digit in one place."""
    place = rng.choice([i for i, character in enumerate(result) if character.isdigit()] or [None])
    return result if place is None else f"{result[:place]}{rng.randint(1, 4)}{result[place + 1 :]}"


def long_run(first, count):
    tally, failed = Counter(), 0
    with tempfile.TemporaryDirectory() as name:
        for start in range(first, first + count, _BATCH):
            seeds = range(start, min(start + _BATCH, first + count))
            answers = prolog_answers("swipl", seeds, Path(name))
            for seed in seeds:
                try:
                    check_seed(seed, answers, Path(name), tally)
                except Exception as error:
                    if count == 1:
                        raise
                    failed += 1
                    print(f"seed {seed}: {type(error).__name__} {str(error)[:200]}", flush=True)
    for label, number in [*sorted(tally.items()), ("programs in all", count), ("failed", failed)]:
        print(f"{number:>9,}  {label}")
    return failed


if __name__ == "__main__":
    sys.exit(bool(long_run(*map(int, sys.argv[1:]))))
