"""`rules` and `c45` beside Weka's JRip and J48: 10-fold cross-validation on the same folds, all with their defaults.

Needs Debian's `weka`, whose example files are the data, and a JDK. kbl is scored by running its printed rules.
Its rules are counted as printed lines, and a choice among k values counts as k conditions.
"""

import argparse
import subprocess
import tempfile
from pathlib import Path

import numpy as np

import kbl
from benchmarks.processes import print_header, print_row
from kbl.learn.datasets.gathering import stated_classes
from kbl.learn.tabular.scoring import cross_validate, stratified_folds
from kbl.logic.formulas import Atom, Compare, conjuncts
from kbl.logic.terms import Var

JAR, EXAMPLES = "/usr/share/java/weka.jar", Path("/usr/share/doc/weka/examples")
TEN = "breast-cancer credit-g diabetes glass ionosphere iris labor segment-challenge soybean vote"
OTHERS = "contact-lenses segment-test supermarket unbalanced"
HEADER = "Table,`rules` %,rules,conditions,JRip %,rules,conditions,`c45` %,rules,J48 %,leaves"


def conditions(learned):
    """The tests of cells. `a(x, v)` only fetches a value, and the last two rules test no cell."""
    parts = [part for rule in learned if rule.heads[0].pred.arity == 3 for part in conjuncts(rule.body)]
    atoms = sum(part.name == "unknown" or type(part.args[-1]) is not Var for part in parts if isinstance(part, Atom))
    return atoms + sum(len(part.right.args) if part.op == "∈" else 1 for part in parts if isinstance(part, Compare))


def with_weka(jobs):
    """One JVM. For each (path, folds): JRip's accuracy, rules and conditions, J48's accuracy and leaves."""
    command = ["java", "-cp", JAR, str(Path(__file__).with_name("WekaFolds.java"))]
    lines = "\n".join(f"{path}\t{''.join(map(str, folds))}" for path, folds in jobs)
    output = subprocess.run(command, input=lines, stdout=subprocess.PIPE, text=True, check=True).stdout
    return np.loadtxt(output.splitlines(), ndmin=2) * [100, 1, 1, 100, 1]


def with_kbl(kb, target, seed):
    listed, tree = (cross_validate(kb, target, method, seed=seed) for method in ("rules", "c45"))
    assert not listed.unanswered and not tree.unanswered, "a row got no single class"
    sizes = [
        np.mean(list(map(count, score.models))) for count, score in [(len, listed), (conditions, listed), (len, tree)]
    ]
    return 100 * listed.accuracy, sizes[0], sizes[1], 100 * tree.accuracy, sizes[2]


def compare(paths, seeds):
    tables = [(path, kb := kbl.load(path), kb.state.vocabulary.tables[0].columns[-1][0]) for path in paths]
    labels = {path: stated_classes(kb.state, target)[0].codes for path, kb, target in tables}
    weka = with_weka((path, stratified_folds(labels[path], 10, seed)) for path in paths for seed in seeds)
    print_header(*HEADER.split(","))
    lines = []
    for (path, kb, target), theirs in zip(tables, weka.reshape(len(paths), -1, 5).mean(axis=1), strict=True):
        ours = np.mean([with_kbl(kb, target, seed) for seed in seeds], axis=0)
        lines.append([*ours[:3], *theirs[:3], *ours[3:], *theirs[3:]])
        print_row(path.stem, *(f"{figure:.1f}" for figure in lines[-1]))
    print_row("**mean**", *(f"**{figure:.1f}**" for figure in np.mean(lines, axis=0)))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2], help="each one deals the folds anew")
    parser.add_argument("--others", action="store_true", help="use other tables than the ten; needs scikit-learn")
    options = parser.parse_args()
    paths = [EXAMPLES / f"{name}.arff" for name in (OTHERS if options.others else TEN).split()]
    with tempfile.TemporaryDirectory() as folder:
        if options.others:
            from benchmarks.other_tables import arff_texts

            for name, text in arff_texts():
                paths.append(Path(folder, f"{name}.arff"))
                paths[-1].write_text(text)
        compare(paths, options.seeds)


if __name__ == "__main__":
    main()
