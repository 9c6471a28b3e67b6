"""Relational learning beside Popper's published figures: `python -m benchmarks.ilp FOLDER`.

FOLDER has a folder for each task, with bk.pl, train.pl and test.pl, and a README.md whose table gives each task's
target and Popper's test accuracy, program size and seconds. Times are of the whole `kbl learn` process, and the
accuracy is that of the rules it prints, loaded beside the background.
"""

import argparse
import re
import sys
from pathlib import Path
from statistics import geometric_mean

import kbl
from benchmarks.processes import measure, print_header, print_row
from kbl.learn.relational.report import size
from kbl.logic.formulas import Atom, Pred

PUBLISHED = re.compile(r"^\| (\S+) \| (\S+) \| ([\d.]+)% \| (\d+) \| ([\d.]+)", re.MULTILINE)


def tested(task, printed):
    """The accuracy in percent, and the size."""
    kb = kbl.load(task / "bk.pl", task / "test.pl")
    kb.tell(printed)
    right = [
        (kb.ask(Atom(atom.name, atom.args)) is kbl.Truth.YES) == (label == "pos")
        for label in ("pos", "neg")
        for (atom,) in kb.state.facts.get(Pred(label, 1), ())
    ]
    return 100 * sum(right) / len(right), size([rule for rule in kb.state.rules if rule.origin])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    print_header("Task", "Test accuracy", "Popper", "Size", "Popper", "Seconds", "Popper")
    sizes, times = [], []
    for name, target, *popper in PUBLISHED.findall((folder / "README.md").read_text(encoding="utf-8")):
        task = folder / name
        learn = ["learn", "ilp", task / "bk.pl", task / "train.pl", "--target", target]
        run = measure([sys.executable, "-m", "kbl", *learn], timeout=120)
        accuracy, literals = tested(task, run.output)
        print_row(name, f"{accuracy:.1f}%", f"{popper[0]}%", literals, popper[1], f"{run.seconds:.1f}", popper[2])
        sizes.append((literals, int(popper[1])))
        times.append((run.seconds, float(popper[2])))
    totals = map(sum, zip(*sizes, strict=True))
    means = (f"{geometric_mean(seconds):.1f}" for seconds in zip(*times, strict=True))
    print_row("Total size, geometric mean time", "", "", *totals, *means)


if __name__ == "__main__":
    main()
