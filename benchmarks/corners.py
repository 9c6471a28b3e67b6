"""Every learner, export and picture on a small input and on a larger one, in CPU seconds.

The command line's time is that of the whole process. Python's starts from the loaded knowledge base, with the modules
imported, and ends with the text. `--scale 10` shows the growth, and names pick out tasks.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import chdir
from pathlib import Path
from typing import NamedTuple

import kbl
from benchmarks import corner_inputs as inputs
from benchmarks.processes import print_header, print_row
from kbl.export import DIALECTS, export
from kbl.learn.discovery import discover
from kbl.learn.tabular.scoring import score
from kbl.logic.formulas import Atom
from kbl.render.charts import line_chart
from kbl.render.networks import dependency_graph, scene_graph
from kbl.render.pictures import renderer_for

SMALL = 20
"""The larger input is this many times the small one."""
TABLES = (inputs.orders, inputs.survey, inputs.switches, inputs.receipts, inputs.readings)


class Task(NamedTuple):
    name: str
    text_of: Callable
    size: int
    words: list
    """The command line, without the files."""
    call: Callable
    model: str = ""
    """A learner whose rules for `outcome` are loaded too."""


def learning(method, text_of, size, target=None):
    words = ["learn", method, *(["--target", target] if target else [])]
    return Task(method, text_of, size, words, lambda kb: str(getattr(kbl.learn, method)(kb, target)))


def scoring(method, size):
    words = ["score", "--target", "outcome"]
    return Task(f"score {method}", inputs.orders, size, words, lambda kb: str(score(kb, "outcome")), method)


def discovering(text_of, size, target=None):
    words = ["discover", "-o", "report.html", *(["--target", target] if target else [])]
    return Task("discover", text_of, size, words, lambda kb: discover(kb, target).html())


def exporting(to, dialect=None):
    words = ["export", "--to", to, *(["--dialect", dialect] if dialect else [])]
    return Task(f"export {dialect or to}", inputs.policy, 1000, words, lambda kb: export(kb.state, to, dialect))


def drawing(name, file, text_of, size, words, graph_of):
    return Task(f"{name} {file}", text_of, size, [*words, "-o", f"out{file}"], lambda kb: draw(file, graph_of(kb)))


def draw(suffix, graph):
    return renderer_for(f"out{suffix}")(graph)


def proof(kb):
    return kb.why("reached(end)").graph


def facts(kb):
    return scene_graph(Atom.of(pred, row) for pred, rows in kb.state.facts.items() for row in rows)


def tree(kb):
    return kbl.learn.id3(kb, "vote").details["graph"]


def explanation(kb):
    return kbl.learn.ebg(kb, "reached(end)").details["graph"]


def curve(kb):
    return line_chart({"training": kbl.learn.perceptron(kb, "vote").details["curve"]})


TASKS = [
    learning("generalize", inputs.towers, 400),
    learning("candidates", inputs.days, 1000),
    learning("ebg", inputs.staff, 20_000, "signs(p0, new)"),
    learning("rote", inputs.staff, 5000, "over(p0, ?y)"),
    learning("fit", inputs.readings, 50_000, "pressure"),
    learning("id3", inputs.survey, 100_000, "vote"),
    *(learning(method, inputs.orders, 100_000, "outcome") for method in ("c45", "rules")),
    learning("ilp", inputs.staff, 10_000),
    learning("associations", inputs.receipts, 400_000),
    *(learning(method, inputs.orders, 100_000) for method in ("deviations", "clusters", "competitive")),
    *(learning(method, inputs.orders, 50_000, "outcome") for method in ("perceptron", "backprop")),
    *(learning(method, inputs.switches, 50_000) for method in ("hebb", "hopfield", "boltzmann")),
    scoring("rules", 100_000),
    scoring("backprop", 2000),
    discovering(inputs.orders, 100_000, "outcome"),
    discovering(inputs.receipts, 400_000),
    exporting("prolog"),
    exporting("asp"),
    *(exporting("sql", dialect) for dialect in DIALECTS),
    *(
        drawing("proof", suffix, inputs.route, 5000, ["why", "-q", "reached(end)"], proof)
        for suffix in (".svg", ".html", ".dot", ".txt")
    ),
    drawing("tree", ".svg", inputs.survey, 20_000, ["learn", "id3", "--target", "vote"], tree),
    drawing("explanation", ".svg", inputs.route, 80, ["learn", "ebg", "--target", "reached(end)"], explanation),
    drawing("dependencies", ".html", inputs.policy, 2000, ["draw"], lambda kb: dependency_graph(kb.state.rules)),
    drawing("facts", ".html", inputs.staff, 10_000, ["draw", "--facts"], facts),
    Task("curve .svg", inputs.survey, 2000, ["learn", "perceptron", "--target", "vote", "--curve", "out.svg"], curve),
]


def seconds(run):
    start = sum(os.times()[:4])
    run()
    return f"{sum(os.times()[:4]) - start:.2f}"


def timings(task, size, warm_up):
    files = [Path("input.csv" if task.text_of in TABLES else "input.kb")]
    files[0].write_text(task.text_of(size), encoding="utf-8")
    if task.model:
        files.append(Path("model.kb"))
        files[1].write_text(str(getattr(kbl.learn, task.model)(kbl.load(files[0]), "outcome")), encoding="utf-8")
    if warm_up:
        task.call(kbl.load(*files))
    command, kb = [sys.executable, "-m", "kbl", *task.words, *files], kbl.load(*files)
    whole = seconds(lambda: subprocess.run(command, check=True, capture_output=True))
    return f"{size:,}", whole, seconds(lambda: task.call(kb))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="only the tasks whose names begin so")
    parser.add_argument("--scale", type=float, default=1, help="multiplies the sizes")
    options = parser.parse_args()
    print_header("Task", "Input", *["Size", "Command line", "Python"] * 2)
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        for task in TASKS:
            if task.name.startswith(tuple(options.names) or ""):
                size = round(task.size * options.scale)
                small, large = timings(task, size // SMALL, warm_up=True), timings(task, size, warm_up=False)
                print_row(task.name, task.text_of.__name__, *small, *large)


if __name__ == "__main__":
    main()
