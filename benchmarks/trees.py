"""Trees on a million rows and 20 columns, frame in to rules out, beside scikit-learn's entropy tree.

By default the tables have a tenth of that length; `--rows 1000000` takes about five minutes, most of it scikit-learn's.
"""

import argparse
import time

import numpy as np
import polars as pl
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.tree import DecisionTreeClassifier

import kbl
import kbl.learn
from benchmarks.processes import print_header, print_row
from kbl.learn.tabular.scoring import score

TEST_ROWS = 20_000


def table(kind, rows, noise, rng):
    """Five of the columns decide among three classes; a share of the classes is then drawn at random."""
    x = rng.integers(5, size=(20, rows)) if kind == "categories" else rng.random((20, rows)) * 5
    labels = np.select([(x[0] < 2) & (x[1] >= 3), (x[2] >= 1) & (x[3] < 3) & (x[4] >= 2)], [1, 2], 0)
    labels = np.where(rng.random(rows) < noise, rng.integers(3, size=rows), labels)
    words = pl.Series(["red", "green", "blue", "white", "black"])
    columns = {f"a{i}": words.gather(cells) if kind == "categories" else cells for i, cells in enumerate(x)}
    return pl.DataFrame(columns | {"y": pl.Series(["low", "middle", "high"]).gather(labels)})


def with_kbl(method, train, test):
    start, kb = time.process_time(), kbl.KnowledgeBase()
    kb.add_table("train", train)
    learned = getattr(kbl.learn, method)(kb, "y")
    text, seconds = str(learned), time.process_time() - start
    if len(learned) > 2000:
        return seconds, len(learned), None
    kb = kbl.KnowledgeBase()
    kb.add_table("test", test)
    kb.tell(text)
    return seconds, len(learned), score(kb, "y").accuracy


def with_sklearn(kind, train, test):
    tree = DecisionTreeClassifier(criterion="entropy", random_state=0)
    model = make_pipeline(OneHotEncoder(sparse_output=False, dtype=np.float32), tree) if kind == "categories" else tree
    start = time.process_time()
    model.fit(train.drop("y"), train["y"])
    return time.process_time() - start, tree.get_n_leaves(), model.score(test.drop("y"), test["y"])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=100_000)
    rows = parser.parse_args().rows
    print_header("Columns", "Noise", "Learner", "CPU seconds", "Times faster", "Rules or leaves", "Test accuracy")
    for kind in ("categories", "numbers"):
        for noise in (0, 0.1):
            train, test = (table(kind, n, noise, np.random.default_rng(n + 1)) for n in (rows, TEST_ROWS + 1))
            results = {"scikit-learn": (peer := with_sklearn(kind, train, test))}
            for method in ("id3", "c45", "rules")[kind == "numbers" :]:
                results[method] = with_kbl(method, train, test)
            for name, (seconds, rules, accuracy) in results.items():
                shown = "not run" if accuracy is None else f"{accuracy:.2%}"
                print_row(kind, f"{noise:.0%}", name, f"{seconds:.2f}", f"{peer[0] / seconds:.1f}", f"{rules:,}", shown)
            assert results["c45"][2] >= peer[2] - 0.002, "c45 is less accurate than scikit-learn's tree"


if __name__ == "__main__":
    main()
