"""What a unit makes of its net input: as an array function, and as the same formula in a rule."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from kbl.learn.datasets.dataset import Array


class Unit(NamedTuple):
    output: Callable[[Array], Array]
    slope: Callable[[Array], Any]
    """The derivative, given the output."""
    formula: str
    """The output in the rule language, for the net input `n`."""


def _softmax(net: Array) -> Array:
    odds: Array = np.exp(net - net.max(axis=-1, keepdims=True))
    odds /= odds.sum(axis=-1, keepdims=True)
    return odds


THRESHOLD = Unit(lambda net: (net > 0).astype(net.dtype), np.zeros_like, "max(0, sign(n))")
SIGMOID = Unit(lambda net: 0.5 + 0.5 * np.tanh(0.5 * net), lambda y: y * (1 - y), "1/(1 + exp(min(-n, 700)))")
PIECEWISE = Unit(lambda net: np.clip(net + 0.5, 0, 1), lambda y: (y > 0) & (y < 1), "min(1, max(0, n + 0.5))")
RELU = Unit(lambda net: np.maximum(net, 0), lambda y: y > 0, "max(0, n)")

# Output layers whose own loss (squared error, cross-entropy) has the plain gradient y - d.
# Softmax keeps the order of the net inputs, so the rules compare those.
LINEAR = Unit(lambda net: net, lambda y: 1, "n")
SOFTMAX = Unit(_softmax, lambda y: 1, "n")
