"""Two ways down the gradient. Each trains a network in place, and yields the error after every pass."""

from __future__ import annotations

import math
from collections.abc import Iterator

import numpy as np

from kbl.learn.datasets.dataset import Array
from kbl.learn.neural.network import Network

_PATIENCE = 100
"""Updates without progress after which `adam` stops."""


def online(network: Network, inputs: Array, wanted: Array, rate: float, goal: float = 0.01) -> Iterator[float]:
    """The textbook's way: one update for each sample, in order, until the error over all samples is below `goal`."""
    error = math.inf
    while error >= goal:
        for row in range(len(inputs)):
            sample = slice(row, row + 1)
            network.parameters -= rate * network.gradient(network.signals(inputs[sample]), wanted[sample])
        error = network.error(network.outputs(inputs), wanted)
        yield error


def adam(
    network: Network, inputs: Array, wanted: Array, rate: float, decay: float, random: np.random.Generator
) -> Iterator[float]:
    """Kingma and Ba's method on shuffled batches, until the mean error has stopped falling even at a lower rate.

    `decay` weighs ½Σw² against the error summed over all samples, so it matters less the more samples there are.
    It also fades out below some 140 rows, or a table like XOR's would be smoothed away.
    """
    rows, parameters = len(inputs), network.parameters
    batches = math.ceil(rows / max(128, math.isqrt(rows)))
    mean, square = np.zeros_like(parameters), np.zeros_like(parameters)
    best, updates, last_progress, slowings = math.inf, 0, 0, 0
    while slowings < 2:
        error = 0.0
        for batch in np.array_split(random.permutation(rows), batches):
            signals, aims = network.signals(inputs[batch]), wanted[batch]
            error += network.error(signals[-1], aims) / rows
            gradient = network.gradient(signals, aims) / len(batch) + decay / (rows + 20_000 / rows) * parameters
            updates += 1
            mean += 0.1 * (gradient - mean)
            square += 0.001 * (gradient * gradient - square)
            step = rate / 5**slowings * math.sqrt(1 - 0.999**updates) / (1 - 0.9**updates)
            parameters -= step * mean / (np.sqrt(square) + 1e-8)
        yield error
        if error < 0.98 * best - 0.001:
            best, last_progress = error, updates
        elif updates - last_progress >= max(_PATIENCE / (1 + slowings), 3 * batches):
            last_progress, slowings = updates, slowings + 1
