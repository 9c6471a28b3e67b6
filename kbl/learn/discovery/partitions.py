"""The border with scikit-learn's clustering algorithms."""

from __future__ import annotations

import warnings
from collections.abc import Callable
from importlib import import_module
from importlib.util import find_spec
from typing import Any, NamedTuple

import numpy as np

from kbl.learn.common.options import chosen
from kbl.learn.datasets.dataset import Array
from kbl.logic.errors import LearningError

_SAMPLES = {"kmeans": 20_000, "gaussian": 5_000, "hierarchical": 4_000, "density": 4_000}
"""The most rows that each algorithm is fitted to. The others join the cluster that they are nearest."""
_TRIAL_ROWS, _JUDGED_ROWS, _MOST_TRIED = 2_500, 1_500, 8
_BATCH_CELLS = 4_000_000

Points = Callable[[Array], Array]
"""From the positions of some rows to their coordinates. Those of a whole table may not fit in memory."""


class Partition(NamedTuple):
    labels: Array
    """Each row's cluster, from 1 for the largest. 0 is for a row in none."""
    silhouette: float
    tried: dict[int, float]
    """The silhouette for each number of clusters."""


def _sklearn(module: str) -> Any:
    if not find_spec("sklearn"):
        hint = "install it with: pip install scikit-learn"
        raise LearningError.of("missing-package", "clustering needs scikit-learn, which is not installed", hint=hint)
    return import_module(f"sklearn.{module}")


def partition(points: Points, training: Array, k: int | None, algorithm: str, seed: int) -> Partition:
    """Fitted to the rows for which `training` is true."""
    _sklearn("cluster")  # which loads the thread pools
    # On samples this small, threads spend longer waiting for each other than they save, above all on a busy machine.
    with import_module("threadpoolctl").threadpool_limits(1):
        return _partition(points, training, k, algorithm, seed)


def _partition(points: Points, training: Array, k: int | None, algorithm: str, seed: int) -> Partition:
    rows = np.random.default_rng(seed).permutation(np.flatnonzero(training))
    fitted = points(sample := rows[: chosen("algorithm", algorithm, _SAMPLES)])
    different = len(set(map(bytes, fitted + 0.0)))  # adding 0 turns -0 into 0
    if different < (k or 2):
        message = f"{k or 2} clusters take as many different rows, and there are only {different}"
        raise LearningError.of("few-rows", message, hint="ask for fewer clusters")
    if algorithm == "density" and k:
        raise LearningError.of("bad-option", "density finds the number of clusters itself", hint="leave out k")
    most = max(2, min(_MOST_TRIED, different, len(fitted) // 3))
    counts = [k or 0] if k or algorithm == "density" else range(2, most + 1)
    trial = fitted[:_TRIAL_ROWS] if len(counts) > 1 else fitted  # fewer rows tell how many clusters there are
    runs = [_run(algorithm, count, trial, seed) for count in counts]
    best = int(np.argmax(np.round([own.silhouette for own in runs], 6)))
    if len(trial) < len(fitted):
        runs[best] = _run(algorithm, counts[best], fitted, seed)
    model, run, silhouette = runs[best]
    if run.max() < 1:
        raise LearningError.of(
            "no-clusters", f"{algorithm} finds no clusters in these rows", hint="try another algorithm"
        )
    if not hasattr(model, "predict"):
        model = _sklearn("neighbors").KNeighborsClassifier(1).fit(fitted, run)
    batches = np.array_split(np.arange(len(training)), len(training) * fitted.shape[1] // _BATCH_CELLS + 1)
    labels = np.concatenate([model.predict(points(batch)) for batch in batches])
    labels[sample] = run
    return Partition(_by_size(labels), silhouette, {int(own.labels.max()) + 1: own.silhouette for own in runs})


class _Run(NamedTuple):
    model: Any
    labels: Array
    silhouette: float


def _run(algorithm: str, count: int, points: Array, seed: int) -> _Run:
    model = _model(algorithm, count, len(points), seed)
    with warnings.catch_warnings(action="ignore"):
        labels = model.fit_predict(points)
    return _Run(model, labels, _silhouette(points[:_JUDGED_ROWS], labels[:_JUDGED_ROWS]))


def _model(algorithm: str, count: int, rows: int, seed: int) -> Any:
    match algorithm:
        case "kmeans":
            return _sklearn("cluster").KMeans(count, n_init=10 if rows < _TRIAL_ROWS else 3, random_state=seed)
        case "gaussian":
            return _sklearn("mixture").GaussianMixture(count, n_init=3, reg_covar=1e-3, random_state=seed)
        case "hierarchical":
            return _sklearn("cluster").AgglomerativeClustering(count)
    return _sklearn("cluster").HDBSCAN(max(2, min(5, rows // 3), rows // 40), copy=True)


def _silhouette(points: Array, labels: Array) -> float:
    points, labels = points[labels >= 0], labels[labels >= 0]
    return float(_sklearn("metrics").silhouette_score(points, labels)) if 1 < len(set(labels)) < len(labels) else 0.0


def _by_size(labels: Array) -> Array:
    """Of two clusters of one size, that with the earlier row comes first."""
    kinds, firsts, sizes = np.unique(labels[labels >= 0], return_index=True, return_counts=True)
    numbers = np.zeros(kinds[-1] + 2, int)
    numbers[kinds[np.lexsort((firsts, -sizes))]] = np.arange(1, len(kinds) + 1)
    return numbers.take(labels)
