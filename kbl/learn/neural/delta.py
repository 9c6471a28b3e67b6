"""The delta rule, Δw = η(d − y)x, on one layer of units."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np

from kbl.learn.datasets.dataset import Array
from kbl.learn.neural.units import THRESHOLD, Unit

PLACES = 9
"""Weights are kept to this many decimals, so that 0.7 − 0.4 is 0.3 and a net input of 0 is 0, as they are in rules."""
_LOOKAHEAD = 64
_PATIENCE = 50_000
"""Updates without a better result after which training gives up."""
_REMEMBERED = 200


class Update(NamedTuple):
    passes: int
    row: int
    net: Array
    miss: Array
    """d − y."""
    layer: Array
    """After the update."""


@dataclass
class Training:
    """Trains `layer` in place. One unit decides between two classes; of several, the greatest net input wins."""

    layer: Array
    inputs: Array
    """With a last column of -1, for the thresholds."""
    classes: Array
    unit: Unit
    rate: float
    updates: list[Update] = field(default_factory=list)
    """The first ones."""
    curve: list[float] = field(default_factory=list)
    """Rows that are wrong after each pass."""
    repeats: int = 0
    """The pass whose weights came back, if any did."""

    def run(self, passes: int) -> tuple[Array, Literal["converged", "cycled", "limit"]]:
        """The best weights seen, and why training stopped."""
        best, fewest, waited = self.layer.copy(), len(self.inputs) + 1, 0
        seen, lag = {self.layer.tobytes(): 0}, np.zeros_like(self.layer)
        for number in range(1, passes + 1):
            before = waited
            for row, net, miss in self._pass(lag, (number - 1) * len(self.inputs)):
                waited += 1
                if len(self.updates) < _REMEMBERED:
                    self.updates.append(Update(number, row, net, miss, self.layer.copy()))
            self.curve.append(self.errors(self.layer))
            # The output of a graded unit never quite equals its aim, so its weights never rest.
            if not self.curve[-1] and (waited == before or self.unit is not THRESHOLD):
                return self.layer, "converged"
            # Where no line fits, the weights swing about a good one, which their mean comes near.
            for layer in (self.layer.copy(), (self.layer - lag / (number * len(self.inputs))).round(4)):
                if (errors := self.errors(layer)) < fewest:
                    best, fewest, waited = layer, errors, 0 if errors < 0.99 * fewest else waited
            self.repeats = seen.setdefault(self.layer.tobytes(), number)
            if self.repeats < number and fewest:
                return best, "cycled"
            if waited > _PATIENCE:
                break
        return best, "limit" if fewest else "converged"

    def errors(self, layer: Array) -> int:
        return int((decide(_net(self.inputs, layer)) != self.classes).sum())

    def _pass(self, lag: Array, judged_before: int) -> Iterator[tuple[int, Array, Array]]:
        """Row by row, though the rows up to the next mistake are judged together.

        `lag` adds up each change times the rows judged before it, which gives the mean layer.
        """
        layer, width = self.layer, self.layer.shape[1]
        one_hot = np.eye(width) if width > 1 else np.array([[0.0], [1.0]])
        start, ahead = 0, _LOOKAHEAD
        while start < len(self.inputs):
            net = _net(self.inputs[start : start + ahead], layer)
            outputs = self.unit.output(net) if width == 1 else one_hot[decide(net)]
            misses = one_hot[self.classes[start : start + ahead]] - outputs
            wrong = misses.nonzero()[0]
            judged = int(wrong[0]) + 1 if len(wrong) else len(net)
            start, ahead = start + judged, min(_LOOKAHEAD, ahead // 2 + 2 * judged)
            if len(wrong):
                miss = misses[judged - 1]
                for unit in miss.nonzero()[0].tolist():
                    change = self.rate * self.inputs[start - 1] * miss[unit]
                    layer[:, unit] = (layer[:, unit] + change).round(PLACES) + 0.0  # adding 0 turns -0 into 0
                    lag[:, unit] += (judged_before + start) * change
                yield start - 1, net[judged - 1], miss


def _net(inputs: Array, layer: Array) -> Array:
    net: Array = (inputs @ layer).round(PLACES + 3)
    return net


def decide(net: Array) -> Array:
    """The class of each row. A tie goes to the first."""
    classes: Array = (net[:, 0] > 0).astype(int) if net.shape[1] == 1 else net.argmax(axis=1)
    return classes
