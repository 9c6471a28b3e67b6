"""Makes tiny programs take the paths that the engine keeps for large ones, by lowering its thresholds."""

import importlib
import math
import pkgutil
from contextlib import ExitStack
from functools import cache

import kbl.analysis
import kbl.engine

EXECUTORS = {"rows": math.inf, "columns": 0.0, "switching": 4.0}
"""The value of `BULK` for each."""

LOWERED = {
    "SMALL": [1, 1, 4],  # demand, patched relations
    "HEAVY": [0, 0, 0],  # upkeep
    "_DEEP": [0],  # answers from the tables
    "_MERGED_UP_TO": [1],
    "_RUNS_BEFORE_FUSING": [0],
    "_MAX_SEQUENCES": [1],
    "_MAX_RECURSIVE_GOALS": [1],
    "_FAULTS_ONE_BY_ONE": [0],
    "_USES_BEFORE_SHARING": [1],
    "_TRIFLE": [0],  # plans of its own for each rule
    "MAX_BRANCHES": [2],
    "MAX_LOOPS": [2],
    "LARGEST_OWN_CODE": [1],  # values coded through the codebook
    "_FEW": [0],
    "CHUNK": [1, 2],  # several chunks, and threads
    "_FEW_REPEATS": [0],
    "_WORTH_TRYING": [0],
    "_ANY_SPAN": [0, 0],  # hashed indexes
    "_SPAN_PER_ROW": [0, 0],
    "_SCANS": [0],
    "_FLAGS_ALWAYS": [0, 0],  # hash tables
    "_FLAGS_PER_ROW": [0, 0],
    "WORD": [0, 1],  # tickets in several words
    "_MOST_WORDS": [0],  # slices in place of bits
    "_PROBE": [2],
    "_ROUND": [1],
}
"""Each is drawn from these values and its own."""

LEFT_ALONE = {
    *("BULK", "_IMPORT_COST", "_STARTS_TRIED", "_SLOTS_PER_KEY", "_WORDS_PER_ROW", "_MOST_SHAPES", "CORES"),
    *("_LARGEST", "_DIGITS", "_LIMIT", "_UNKNOWN", "_NO_RESULT", "_PLAIN_FACT"),
}
"""Whole-number constants that select no path of their own, or that `EXECUTORS` sets."""


@cache
def constants():
    """For each whole-number constant of the engine, the modules that define or import it."""
    found = {}
    for package in kbl.engine, kbl.analysis:
        for entry in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            module = importlib.import_module(entry.name)
            for name, value in vars(module).items():
                if name == "BULK" or (name.isupper() and type(value) is int and ".checks" not in entry.name):
                    found.setdefault(name, []).append(module)
    return found


def random_settings(rng, executor):
    drawn = {name: rng.choice([None, *values]) for name, values in LOWERED.items()}
    return {"BULK": EXECUTORS[executor]} | {name: value for name, value in drawn.items() if value is not None}


def forced(settings):
    stack = ExitStack()
    for name, value in settings.items():
        for module in constants()[name]:
            stack.callback(setattr, module, name, getattr(module, name))
            setattr(module, name, value)
    return stack
