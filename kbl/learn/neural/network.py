"""A layered feed-forward network, and the gradient of its error."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from kbl.learn.datasets.dataset import Array
from kbl.learn.neural.units import LINEAR, SOFTMAX, Unit


class Network:
    """Each layer is a matrix with a column for each unit. Its last row holds the thresholds: weights on an input of -1.

    The layers are views of `parameters`, so that one array operation trains them all.
    """

    def __init__(self, sizes: Sequence[int], hidden: Unit = LINEAR, output: Unit = LINEAR, dtype: type = float) -> None:
        shapes = [(inputs + 1, units) for inputs, units in pairwise(sizes)]
        ends = np.cumsum([rows * columns for rows, columns in shapes])
        self.sizes, self.units = tuple(sizes), [*[hidden] * (len(shapes) - 1), output]
        self.parameters: Array = np.zeros(ends[-1], dtype)
        self.layers = [
            part.reshape(shape) for part, shape in zip(np.split(self.parameters, ends[:-1]), shapes, strict=True)
        ]

    @classmethod
    def of_layer(cls, layer: Array) -> Network:
        network = cls([len(layer) - 1, layer.shape[1]])
        network.layers[0][:] = layer
        return network

    def rounded(self, places: int) -> Network:
        """A copy with weights short enough to print."""
        network = Network(self.sizes, self.units[0], self.units[-1])
        network.parameters[:] = self.parameters.astype(float).round(places)
        return network

    def signals(self, inputs: Array) -> list[Array]:
        """The inputs, then the outputs of each layer, with a row for each sample."""
        signals = [inputs]
        for layer, unit in zip(self.layers, self.units, strict=True):
            signals.append(unit.output(signals[-1] @ layer[:-1] - layer[-1]))
        return signals

    def outputs(self, inputs: Array) -> Array:
        return self.signals(inputs)[-1]

    def error(self, outputs: Array, wanted: Array) -> float:
        """Summed over the samples: cross-entropy for a softmax layer, otherwise ½Σ(d − y)²."""
        if self.units[-1] is SOFTMAX:
            return -float(np.vdot(wanted, np.log(outputs + 1e-30)))
        return 0.5 * float(np.square(wanted - outputs).sum())

    def gradient(self, signals: Sequence[Array], wanted: Array) -> Array:
        """Of `error` by `parameters`: each layer's share of the error is passed back to the layer before it."""
        blame = (signals[-1] - wanted) * self.units[-1].slope(signals[-1])
        parts: list[Array] = []
        for depth in reversed(range(len(self.layers))):
            parts[:0] = (signals[depth].T @ blame).ravel(), -blame.sum(axis=0)
            if depth:
                blame = (blame @ self.layers[depth][:-1].T) * self.units[depth - 1].slope(signals[depth])
        return np.concatenate(parts)
