"""Rosenblatt's perceptron, trained by the delta rule."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np

from kbl.learn.common.options import chosen, numbers_in, require_range
from kbl.learn.datasets.dataset import require_classes, training_fit
from kbl.learn.datasets.inputs import Inputs, scaled_unless_binary, unscaled
from kbl.learn.datasets.variety import require_variety
from kbl.learn.neural.delta import Training
from kbl.learn.neural.network import Network
from kbl.learn.neural.showing import picture, story, vector
from kbl.learn.neural.targets import Targets
from kbl.learn.neural.units import PIECEWISE, SIGMOID, THRESHOLD
from kbl.learn.neural.writing import single_layer
from kbl.logic.learned import Learned
from kbl.logic.printing import show
from kbl.logic.terms import Value
from kbl.logic.wording import counted

if TYPE_CHECKING:
    from kbl.knowledge import KnowledgeBase

_UNITS = {"threshold": THRESHOLD, "sigmoid": SIGMOID, "piecewise": PIECEWISE}
_IN_ORDER = 32
"""A longer table is shuffled, since one that is sorted by class trains badly."""


def perceptron(
    kb: KnowledgeBase,
    target: str | None = None,
    *,
    rate: float = 0.1,
    weights: Sequence[str] = (),
    threshold: float = 0.0,
    unit: str = "threshold",
    passes: int = 1000,
    seed: int = 0,
    attributes: Sequence[str] = (),
    ignore: Sequence[str] = (),
) -> Learned:
    """A weighted sum against a threshold, trained by the delta rule and written as an exact arithmetic rule.

    `weights` and `threshold` are where training starts. Giving `weights` also takes the rows in order and the numbers
    unscaled, as a textbook does. `unit` is threshold, sigmoid or piecewise. With more than two classes each has a
    unit, and the greatest sum wins. If no weights fit every row, it says why and gives the best that it saw.
    """
    require_range(1e-6, 1e6, rate=rate)
    require_range(1, passes=passes)
    require_range(0, seed=seed)
    targets = Targets(kb, target)
    data = require_classes(require_variety(targets.dataset(attributes, ignore)))
    inputs = Inputs(data, unscaled if weights else scaled_unless_binary)
    classes = len(data.classes.values)
    layer = np.zeros((len(inputs) + 1, 1 if classes == 2 else classes))
    layer[:-1].T[:] = numbers_in("weights", weights, len(inputs)) if weights else 0
    layer[-1] = numbers_in("threshold", threshold)
    in_order = weights or len(data) <= _IN_ORDER
    order = np.arange(len(data)) if in_order else np.random.default_rng(seed).permutation(len(data))
    signals = np.column_stack([inputs.array(), np.full(len(data), -1)])[order]

    training = Training(layer, signals, data.classes.codes[order], chosen("unit", unit, _UNITS), rate)
    best, ending = training.run(passes)
    done, errors = len(training.curve), training.errors(best)
    verdict = {
        "converged": f"Every row is right after {counted(done, 'pass')}.",
        "cycled": f"Stopped after {counted(done, 'pass')}: the weights are back where they were "
        f"{f'after pass {training.repeats}' if training.repeats else 'at the start'}, and would go round for ever.\n"
        + "The classes are not linearly separable, so no perceptron fits every row. "
        * (unit == "threshold"),
        "limit": f"Stopped after {counted(done, 'pass')} with rows still wrong.\n"
        "The classes may not be linearly separable, and then no perceptron fits every row. ",
    }[ending]
    advice = "Try backprop, which has a hidden layer.\nThese are the best weights seen. " if errors else " "
    steps = _steps(training, [data.keys[order[update.row]] for update in training.updates])
    told = story(steps, training.curve, "rows wrong", **picture(inputs, Network.of_layer(best), data.classes))
    learned = single_layer(inputs, best, data.classes).learned(
        "perceptron",
        data,
        {"rate": rate, "passes": done, "converged": not errors, "errors": errors},
        [verdict + advice + training_fit(len(data) - errors, len(data))],
        **told,
    )
    return targets.concluded(learned)


def _steps(training: Training, keys: Sequence[Value]) -> Iterator[str]:
    for (passes, row, net, miss, layer), key in zip(training.updates, keys, strict=True):
        yield (
            f"pass {passes}, {show(key)}: x = {vector(training.inputs[row, :-1])}, w·x − θ = {vector(net)}, "
            f"d − y = {vector(miss)}, so w = {vector(layer[:-1].T)}, θ = {vector(layer[-1])}"
        )
    if not training.curve[-1]:
        yield f"pass {len(training.curve)}: every row is right"
