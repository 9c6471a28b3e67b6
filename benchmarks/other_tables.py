"""More tables for `benchmarks.weka`: scikit-learn's bundled sets, and generated ones."""

from itertools import product

import numpy as np
from sklearn import datasets


def noisy(labels, share, rng):
    return np.where(rng.random(len(labels)) < share, rng.choice(np.unique(labels), len(labels)), labels)


def led(rng, rows=1000):
    """Seven-segment digits with one segment in ten wrong, among 17 random lamps (Breiman et al., 1984)."""
    lit = ["1110111", "0010010", "1011101", "1011011", "0111010", "1101011", "1101111", "1010010", "1111111", "1111011"]
    digits = rng.integers(10, size=rows)
    lamps = np.array([list(map(int, digit)) for digit in lit])[digits] ^ (rng.random((rows, 7)) < 0.1)
    return np.hstack([lamps, rng.integers(2, size=(rows, 17))]).astype(str), digits


def waveform(rng, rows=800):
    """Mixtures of two of three triangular waves, with Gaussian noise (Breiman et al., 1984)."""
    waves = np.maximum(0, 6 - abs(np.arange(21) - np.array([[6], [14], [10]])))
    labels, share = rng.integers(3, size=rows), rng.random((rows, 1))
    return (share * waves[labels] + (1 - share) * waves[(labels + 1) % 3] + rng.normal(size=(rows, 21))).round(
        2
    ), labels


def equal_pair(rng):
    """Two columns agree, or a third has one value: neither of the two says anything alone."""
    cells = np.array(list(product(*map(range, (3, 3, 2, 3, 4, 2)))))[rng.permutation(432)[:300]]
    return cells.astype(str), (cells[:, 0] == cells[:, 1]) | (cells[:, 4] == 0)


def three_in_a_row(rng, rows=900):
    boards = rng.choice(["x", "o", "b"], size=(rows, 3, 3), p=[0.45, 0.4, 0.15])
    x = boards == "x"
    lines = x.all(1).any(1) | x.all(2).any(1) | x.diagonal(0, 1, 2).all(1) | x[:, ::-1].diagonal(0, 1, 2).all(1)
    return boards.reshape(rows, 9), lines


def boxes(rng, rows=1000):
    """Three planted rules on ten numbers, with 15% of the labels drawn at random and 5% of the cells empty."""
    x = rng.random((rows, 10)).round(3)
    first, second = (x[:, 0] > 0.6) & (x[:, 1] < 0.5), (x[:, 2] > 0.3) & (x[:, 3] > 0.5) & (x[:, 4] < 0.7)
    labels = np.select([first, second, x[:, 5] > 0.85], [1, 2, 1], 0)
    return np.where(rng.random(x.shape) < 0.05, np.nan, x), noisy(labels, 0.15, rng)


def clusters(rng):
    x, labels = datasets.make_classification(600, 12, n_informative=5, n_classes=3, flip_y=0.05, random_state=1)
    return x.round(3), labels


def arff_texts():
    """Each table's name, and its text in Weka's format."""
    tables = {name: getattr(datasets, f"load_{name}")(return_X_y=True) for name in ("wine", "breast_cancer", "digits")}
    for make in (led, waveform, equal_pair, three_in_a_row, boxes, clusters):
        tables[make.__name__] = make(np.random.default_rng(0))
    for name, (cells, labels) in tables.items():
        columns = [np.char.add("v", c) if c.dtype.kind == "U" else c for c in [*cells.T, labels.astype(str)]]
        kinds = ["{" + ",".join(np.unique(c)) + "}" if c.dtype.kind == "U" else "numeric" for c in columns]
        header = [f"@relation {name}", *(f"@attribute a{i} {kind}" for i, kind in enumerate(kinds)), "@data"]
        rows = (",".join(map(str, row)).replace("nan", "?") for row in zip(*columns, strict=True))
        yield name, "\n".join([*header, *rows, ""])
