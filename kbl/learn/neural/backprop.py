"""Back-propagation (Rumelhart, Hinton and Williams, 1986) on a table."""

from __future__ import annotations

import math
import time
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np

from kbl.learn.common.options import Progress, chosen, numbers_in, require_range
from kbl.learn.datasets.dataset import Array, Attribute, require_classes, training_fit
from kbl.learn.datasets.inputs import Inputs, floats, standardised, unscaled
from kbl.learn.datasets.variety import require_variety
from kbl.learn.neural import descent
from kbl.learn.neural.network import Network
from kbl.learn.neural.showing import milestones, picture, story
from kbl.learn.neural.targets import Targets, is_measured
from kbl.learn.neural.units import LINEAR, PIECEWISE, RELU, SIGMOID, SOFTMAX
from kbl.learn.neural.writing import layered
from kbl.logic.errors import LearningError
from kbl.logic.learned import Learned
from kbl.logic.memory import collector_paused
from kbl.logic.printing import show_number
from kbl.logic.wording import counted

if TYPE_CHECKING:
    from kbl.knowledge import KnowledgeBase

MAX_WEIGHTS = 1_000_000
PLACES = 4
_UNITS = {"relu": RELU, "sigmoid": SIGMOID, "piecewise": PIECEWISE}
_UPDATES = 40_000
"""What the textbook's way gets by default, spread over however many passes that makes."""
_PUZZLE_ROWS, _STARTS, _SOLVED = 16, 8, 0.1
"""On a table as small as XOR's, training often sticks in a local minimum, and new starts are cheap."""


def backprop(
    kb: KnowledgeBase,
    target: str | None = None,
    *,
    hidden: Sequence[str] = (),
    unit: str | None = None,
    rate: float | None = None,
    decay: float = 1.0,
    passes: int | None = None,
    online: bool = False,
    distill: bool = False,
    seed: int = 0,
    attributes: Sequence[str] = (),
    ignore: Sequence[str] = (),
    progress: Progress = None,
) -> Learned:
    """A layered network, written as weight facts and the rules that compute its predictions.

    `hidden` is the size of each hidden layer, and `unit` their kind: relu, sigmoid or piecewise. `online` trains as a
    textbook does: sigmoid units, squared error, unscaled numbers and one update for each row. `distill` gives
    readable rules that imitate the network, in its place. A target of measurements is predicted as a number, and a
    target such as `y1,y2,y3` names several columns of classes.
    """
    require_range(1e-6, 100, rate=rate)
    require_range(0, decay=decay, seed=seed)
    require_range(1, passes=passes)
    targets = Targets(kb, target)
    data = require_variety(targets.dataset(attributes, ignore))
    measured = is_measured(data.classes) and not (online or distill)
    wanted, measure = _measurements(data.classes) if measured else (_one_hot(require_classes(data).classes), "")
    inputs = Inputs(data, unscaled if online else standardised)
    sizes = [len(inputs), *_hidden_sizes(hidden, inputs, wanted.shape[1]), wanted.shape[1]]
    # A relu unit can fall silent for good, which a narrow layer cannot afford.
    unit, random = unit or ("sigmoid" if online or min(sizes[1:-1]) < 8 else "relu"), np.random.default_rng(seed)

    kind, limit = chosen("unit", unit, _UNITS), passes or (max(20, _UPDATES // len(data)) if online else 1000)
    runs = []
    for _ in range(_STARTS if len(data) <= _PUZZLE_ROWS else 1):
        if online:
            network = Network(sizes, kind, SIGMOID)
            network.parameters[:] = random.uniform(-0.5, 0.5, len(network.parameters))
            errors = descent.online(network, inputs.array(), wanted, rate or 0.5)
        else:
            network = Network(sizes, kind, LINEAR if measured else SOFTMAX, np.float32)
            for layer in network.layers:
                layer[:] = random.uniform(-1, 1, layer.shape) * math.sqrt(6 / sum(layer.shape))
            errors = descent.adam(network, inputs.array(dtype=np.float32), wanted, rate or 0.01, decay, random)
        runs.append((_follow(islice(errors, limit), progress), network.rounded(PLACES)))
        if runs[-1][0][-1] < _SOLVED:
            break
    curve, network = min(runs, key=lambda run: run[0][-1])

    label = "½Σ(d − y)²" if online else "mean error"
    told = story(milestones(curve, label), curve, label, network=network, **picture(inputs, network, data.classes))
    shape = f"A {'-'.join(map(str, sizes))} network of {unit} units, trained for {counted(len(curve), 'pass')}"
    shape += ", which is the limit." if len(curve) == limit else "."
    if distill:
        from kbl.learn.neural.distilling import distilled  # it brings in the tree learners

        return targets.concluded(distilled(kb.state, inputs, network, random, shape, told))
    outputs = network.outputs(inputs.array())
    if measured:
        explained = 1 - np.square(outputs - wanted).mean() / wanted.var()
        quality = f"It explains {explained:.1%} of the variance of the {len(data):,} training rows."
    else:
        quality = training_fit(int((outputs.argmax(axis=1) == data.classes.codes).sum()), len(data))
    with collector_paused():
        notes = {"layers": sizes, "unit": unit, "passes": len(curve), "seed": seed}
        knowledge = layered(inputs, network, data.classes, measure)
        return targets.concluded(knowledge.learned("backprop", data, notes, [shape, quality], **told))


def _follow(errors: Iterator[float], progress: Progress) -> list[float]:
    curve, reported = [], time.monotonic()
    with np.errstate(all="ignore"):
        for error in errors:
            if not math.isfinite(error):
                raise LearningError.of("diverged", "the weights grew without bound", hint="lower the rate")
            curve.append(error)
            if progress and time.monotonic() > reported + 2:
                reported = time.monotonic()
                progress(f"pass {len(curve)}: error {error:.4g}")
    return curve


def _one_hot(target: Attribute) -> Array:
    wanted: Array = np.eye(len(target.values), dtype=np.float32)[target.codes]
    return wanted


def _measurements(target: Attribute) -> tuple[Array, str]:
    """The standardised target, and the formula that turns an output `v` back."""
    numbers = floats(target)
    centre, scale = standardised(numbers)
    formula = f"round(v/{show_number(scale)} + {show_number(centre)}, {Decimal(scale).adjusted() + 4})"
    return ((numbers - float(centre)) * float(scale)).astype(np.float32)[:, None], formula.replace("+ -", "- ")


def _hidden_sizes(hidden: Sequence[str], inputs: Inputs, outputs: int) -> list[int]:
    """Of a text column's inputs only one is on, so the column counts once."""
    sizes = numbers_in("hidden", hidden) or [min(64, max(16, len(inputs.data.attributes) + outputs))]
    if not all(size >= 1 and size == int(size) for size in sizes):
        raise LearningError.of("bad-option", "hidden must be whole numbers of units, one for each layer")
    if (weights := np.dot([len(inputs), *sizes], [*sizes, outputs])) > MAX_WEIGHTS:
        message = f"the network would have {weights:,.0f} weights, and the limit is {MAX_WEIGHTS:,}"
        raise LearningError.of("too-large", message, hint="use fewer hidden units")
    return list(map(int, sizes))
