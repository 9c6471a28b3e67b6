"""Runs each inference workload as a whole process beside SWI-Prolog, clingo and DuckDB."""

import argparse
import compileall
import tempfile
from pathlib import Path
from statistics import geometric_mean

import kbl
from benchmarks.processes import measure, print_header, print_row
from benchmarks.systems import SYSTEMS
from benchmarks.workloads import WORKLOADS, build

SIZES = {"quick": 0.1, "full": 1.0}


def run_all(workload, systems, timeout):
    with tempfile.TemporaryDirectory() as folder:
        commands = {name: SYSTEMS[name](workload, Path(folder)) for name in systems}
        runs = {name: measure(command, timeout) for name, command in commands.items() if command}
    answers = {name: run.output for name, run in runs.items() if run.output}
    if len(set(answers.values())) > 1 or "kbl" not in answers:
        raise SystemExit(f"the answers do not agree: {answers}")
    return runs


def cell(run):
    if run is None:
        return "–"
    return f"{run.seconds:.2f} s, {run.megabytes:,.0f} MB" if run.output else f"over {run.seconds:.0f} s"


def compare(workloads, scale, timeout):
    print_header("Workload", "Rows", *SYSTEMS, "× logic peer", "× DuckDB")
    ratios = {"the faster of SWI-Prolog and clingo": [], "DuckDB": [], "clingo's memory": []}
    for make in workloads:
        workload = build(make, scale)
        runs = run_all(workload, SYSTEMS, timeout)
        own = runs["kbl"]
        logic = min(runs["SWI-Prolog"].seconds, runs["clingo"].seconds) / own.seconds
        sql = runs["DuckDB"].seconds / own.seconds if "DuckDB" in runs else None
        name = make.__name__.replace("_", " ") + ("" if workload.bulk else " (not bulk)")
        print_row(
            name,
            f"{int(own.output):,}",
            *map(cell, map(runs.get, SYSTEMS)),
            f"{logic:.1f}",
            f"{sql:.1f}" if sql else "–",
        )
        for values, ratio in zip(ratios.values(), [logic, sql, runs["clingo"].megabytes / own.megabytes], strict=True):
            values += [ratio] if workload.bulk and ratio else []
    print()
    for name, values in ratios.items():
        if values:
            print(f"Bulk, against {name}: geometric mean {geometric_mean(values):.1f}×, least {min(values):.1f}×")


def growth(workloads, scale, timeout):
    print_header("Workload", "Rows, a tenth", "kbl", "Rows", "kbl")
    for make in workloads:
        runs = [run_all(build(make, size), ["kbl"], timeout)["kbl"] for size in (scale / 10, scale)]
        print_row(
            make.__name__.replace("_", " "), *(text for run in runs for text in (f"{int(run.output):,}", cell(run)))
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="workloads to run; by default all")
    parser.add_argument("--size", choices=SIZES, default="quick")
    parser.add_argument("--growth", action="store_true", help="kbl alone, at this size and at a tenth of it")
    parser.add_argument("--timeout", type=float, default=60, help="seconds after which a system is stopped")
    options = parser.parse_args()
    compileall.compile_dir(Path(kbl.__file__).parent, quiet=1)
    chosen = [workload for workload in WORKLOADS if workload.__name__ in options.names or not options.names]
    (growth if options.growth else compare)(chosen, SIZES[options.size], options.timeout)


if __name__ == "__main__":
    main()
