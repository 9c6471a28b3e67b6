"""Competitive learning: the unit that answers a row best moves towards it, and the others stay as they are."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from kbl.learn.common.options import numbers_in, require_range
from kbl.learn.datasets.dataset import Array, Attribute
from kbl.learn.datasets.grouping import rows_to_group
from kbl.learn.datasets.inputs import Inputs, standardised, unscaled
from kbl.learn.datasets.variety import require_variety
from kbl.learn.neural.delta import PLACES
from kbl.learn.neural.showing import SHOWN_STEPS, story, vector
from kbl.learn.neural.writing import single_layer
from kbl.logic.errors import LearningError
from kbl.logic.learned import Learned
from kbl.logic.printing import show
from kbl.logic.wording import counted

if TYPE_CHECKING:
    from kbl.knowledge import KnowledgeBase

_UPDATES = 100_000
"""A long table is cut short here: the weights have settled by then."""


def competitive(
    kb: KnowledgeBase,
    target: str | None = None,
    *,
    units: int | None = None,
    rate: float = 0.5,
    weights: Sequence[str] = (),
    passes: int = 20,
    seed: int = 0,
    table: str | None = None,
    attributes: Sequence[str] = (),
    ignore: Sequence[str] = (),
) -> Learned:
    """Group the rows by letting units compete for them. The rules conclude `winner(row, unit)`.

    On inputs of 0 and 1 the greatest w·x wins and moves by η(x/m − w), where m inputs are active. On other numbers
    the nearest unit wins and moves by η(x − w). In pass k the rate η is `rate`/k. `weights` lists the starting
    weights, unit after unit, and takes the rows in order, unscaled. `target` is another name for `winner`.
    """
    require_range(1e-6, 1, rate=rate)
    require_range(1, 1000, units=units, passes=passes)
    require_range(0, seed=seed)
    data, name = rows_to_group(kb, target, "winner", table, attributes, ignore)
    data = data if weights else require_variety(data)
    binary = all(set(attribute.values) <= {0, 1} for attribute in data.attributes)
    inputs = Inputs(data, unscaled if binary or weights else standardised)
    signals, random = inputs.array(), np.random.default_rng(seed)
    aims = signals / np.maximum(signals.sum(axis=1, keepdims=True), 1) if binary else signals
    if weights:
        count = units or max(1, len(numbers_in("weights", weights)) // len(inputs))
        centres = np.reshape(numbers_in("weights", weights, count * len(inputs)), (count, -1))
    else:
        centres = _far_apart(aims, units or 2, random)
    if len(centres) < 2:
        raise LearningError.of("bad-option", "it takes at least two units to compete")

    steps: list[str] = []
    curve = []
    for number in range(1, passes + 1):
        order = np.arange(len(data)) if weights else random.permutation(len(data))[: _UPDATES // passes]
        for row, scores in compete(centres, signals, aims, order, rate / number, binary):
            if len(steps) < SHOWN_STEPS:
                steps.append(
                    f"pass {number}, {show(data.keys[row])}: x = {vector(signals[row])}, scores {vector(scores)}, "
                    f"so unit {scores.argmax() + 1} wins and becomes {vector(centres[scores.argmax()])}"
                )
        nearest = centres[_scores(signals[order], centres, binary).argmax(axis=1)]
        curve.append(float(np.square(aims[order] - nearest).sum(axis=1).mean()))

    centres = centres.round(6)
    layer = np.vstack([centres.T, _thresholds(centres, binary)]).round(PLACES)
    winners = _scores(signals, centres, binary).argmax(axis=1)
    groups = Attribute(name, "number", range(1, len(centres) + 1), winners)
    sizes = np.bincount(winners, minlength=len(centres))
    comments = [f"Unit {u + 1} wins {counted(int(n), 'row')}: w = {vector(centres[u])}" for u, n in enumerate(sizes)]
    told = story(steps, curve, "mean squared distance", weights=centres)
    notes = {"units": len(centres), "passes": passes}
    return single_layer(inputs, layer, groups).learned(
        "competitive", replace(data, target=groups), notes, comments, **told
    )


def compete(
    centres: Array, signals: Array, aims: Array, order: Array, rate: float, binary: bool
) -> Iterator[tuple[int, Array]]:
    """One pass, which changes `centres` in place. Yields each row with the units' scores for it."""
    for row in order.tolist():
        scores = _scores(signals[row], centres, binary)
        winner = centres[scores.argmax()]
        winner += rate * (aims[row] - winner)
        yield row, scores


def _thresholds(centres: Array, binary: bool) -> Array:
    """The nearest unit is the one with the greatest w·x − ½w·w."""
    return np.zeros(len(centres)) if binary else (centres * centres).sum(axis=1) / 2


def _scores(signals: Array, centres: Array, binary: bool) -> Array:
    scores: Array = (signals @ centres.T - _thresholds(centres, binary)).round(PLACES)
    return scores


def _far_apart(rows: Array, count: int, random: np.random.Generator) -> Array:
    """Rows to start from, each likelier the farther it is from the earlier ones, so that no unit is left idle."""
    centres = [rows[random.integers(len(rows))]]
    distances = np.square(rows - centres[0]).sum(axis=1)
    while len(centres) < count:
        if not distances.any():
            message = f"the table has only {counted(len(centres), 'different row')}, too few for {count} units"
            raise LearningError.of("few-rows", message, hint="use fewer units")
        centres.append(rows[random.choice(len(rows), p=distances / distances.sum())])
        distances = np.minimum(distances, np.square(rows - centres[-1]).sum(axis=1))
    return np.array(centres)
