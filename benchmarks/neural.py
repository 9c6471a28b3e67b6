"""Back-propagation beside scikit-learn's MLPClassifier, on its bundled data sets: python -m benchmarks.neural

Both have their defaults and the same five folds; MLPClassifier gets standardised inputs. kbl's time includes writing
the network as facts and rules, and its answers come from the engine, running that text beside the held-out rows.
"""

import time
import warnings

import numpy as np
import polars as pl
from sklearn import datasets
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import StratifiedKFold
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

import kbl
from benchmarks.processes import print_header, print_row
from kbl.learn import backprop


def with_kbl(inputs, labels, unseen):
    kb = kbl.KnowledgeBase()
    kb.add_table("known", pl.DataFrame(inputs).with_columns(label=labels))
    start = time.process_time()
    learned = backprop(kb, "label")
    seconds = time.process_time() - start
    fresh = kbl.KnowledgeBase()
    fresh.tell(str(learned))
    fresh.add_table("unseen", pl.DataFrame(unseen).with_row_index(), key="index")
    answers = [answer["c"] for answer in fresh.query("label(?x, ?c)")]
    assert len(answers) == len(unseen)
    return answers, seconds


def with_sklearn(inputs, labels, unseen):
    start = time.process_time()
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        model = make_pipeline(StandardScaler(), MLPClassifier(random_state=0)).fit(inputs, labels)
    return model.predict(unseen), time.process_time() - start


def main():
    print_header("Data set", "kbl accuracy", "MLPClassifier accuracy", "kbl seconds", "MLPClassifier seconds")
    for name in ("iris", "wine", "breast_cancer", "digits"):
        inputs, labels = getattr(datasets, f"load_{name}")(return_X_y=True)
        folds = list(StratifiedKFold(5, shuffle=True, random_state=0).split(inputs, labels))
        accuracies, times = [], []
        for learner in (with_kbl, with_sklearn):
            runs = [learner(inputs[known], labels[known], inputs[unseen]) for known, unseen in folds]
            right = sum(
                (labels[unseen] == answers).sum() for (_, unseen), (answers, _) in zip(folds, runs, strict=True)
            )
            accuracies.append(f"{right / len(labels):.1%}")
            times.append(f"{np.median([seconds for _, seconds in runs]):.3f}")
        print_row(name, *accuracies, *times)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
