"""Times a whole process and measures its peak memory."""

import subprocess
import sys
from typing import NamedTuple

# A child's peak memory starts from its parent's, so a small process in between does the measuring.
_MEASURE = """import resource, subprocess, sys, time
start = time.perf_counter()
try:
    output = subprocess.check_output(sys.argv[2:], text=True, timeout=float(sys.argv[1]))
except subprocess.TimeoutExpired:
    output = ""
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, output, end="")
"""


class Run(NamedTuple):
    seconds: float
    megabytes: float
    output: str
    """Empty if the time ran out."""


def measure(command, timeout=60.0, repeat_within=2.0):
    """The quickest of up to five runs; a run is repeated only while they have taken under `repeat_within` seconds."""
    runs = []
    while len(runs) < 5 and (not runs or sum(run.seconds for run in runs) < repeat_within):
        measurer = [sys.executable, "-S", "-c", _MEASURE, str(timeout), *command]
        seconds, peak, output = subprocess.check_output(measurer, text=True).split(" ", 2)
        runs.append(Run(float(seconds), int(peak) / (2**20 if sys.platform == "darwin" else 2**10), output.strip()))
    return min(runs)


def print_row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_header(*cells):
    print_row(*cells)
    print_row(*["---"] * len(cells))
