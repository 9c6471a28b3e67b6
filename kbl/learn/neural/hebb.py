"""Hebb's rule, Δw_ij = η·x_i·x_j: a link grows when both of its units are active."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import permutations
from typing import TYPE_CHECKING

import numpy as np

from kbl.learn.common.options import require_range
from kbl.learn.datasets.dataset import Array, Attribute, Dataset, require_classes, training_fit
from kbl.learn.datasets.inputs import Inputs, floats, scaled_unless_binary
from kbl.learn.datasets.variety import require_variety
from kbl.learn.neural.delta import PLACES, decide
from kbl.learn.neural.patterns import poles_of, require_units, states_of, units_of
from kbl.learn.neural.showing import SHOWN_STEPS, story, vector
from kbl.learn.neural.writing import Knowledge, exact, single_layer
from kbl.logic.formulas import Pred
from kbl.logic.learned import Learned
from kbl.logic.printing import show, show_name
from kbl.logic.statements import Facts
from kbl.logic.terms import Number

if TYPE_CHECKING:
    from kbl.knowledge import KnowledgeBase


def hebb(
    kb: KnowledgeBase,
    target: str | None = None,
    *,
    rate: float = 1.0,
    name: str = "hebb",
    table: str | None = None,
    attributes: Sequence[str] = (),
    ignore: Sequence[str] = (),
) -> Learned:
    """Strengthen the link between units that are active together. Each column is a unit, and each row one step.

    Without a target the result is a fact `NAME_weight(a, b, w)` for each pair of columns. Numbers are taken as they
    are, and other values as -1 and +1. With a target it is the links into that unit, as a rule that predicts it.
    """
    require_range(1e-6, 1e6, rate=rate)
    data = units_of(kb, target, table, attributes, ignore)
    return (
        _into_target(require_classes(require_variety(data)), rate)
        if target
        else _all_pairs(require_units(data), rate, name)
    )


def hebbian(sources: Array, sinks: Array, rate: float = 1) -> Array:
    """The weight from each source to each sink, after one update for every row."""
    weights: Array = (rate * (sources.T @ sinks)).round(PLACES) + 0.0
    return weights


def _all_pairs(data: Dataset, rate: float, name: str) -> Learned:
    states = np.column_stack([_activity(attribute) for attribute in data.attributes])
    weights = list(map(exact, hebbian(states, states, rate)))
    columns = [attribute.name for attribute in data.attributes]
    links = [(columns[i], columns[j], weights[i][j]) for i, j in permutations(range(len(columns)), 2)]
    upper = np.triu_indices(len(columns), 1)
    history = [weights[upper] for weights in _history(states, states, rate)]
    curve = [float(np.abs(weights).mean()) for weights in history]
    return Knowledge([], [Facts(Pred(f"{name}_weight", 3), links)]).learned(
        "hebb",
        data,
        {"rate": rate},
        [f"{show_name(f'{name}_weight')}(a, b, w) is the link between two columns: the rate times Σ a·b."],
        **story(_steps(data, states, history), curve, "mean size of a weight"),
    )


def _into_target(data: Dataset, rate: float) -> Learned:
    inputs, classes = Inputs(data, _bipolar), data.classes
    signals = np.column_stack([inputs.array(), np.full(len(data), -1)])
    wanted = 2 * np.eye(len(classes.values))[classes.codes, len(classes.values) == 2 :] - 1
    layer, history = hebbian(signals, wanted, rate), list(_history(signals, wanted, rate))

    def errors(weights: Array, rows: slice = slice(None)) -> int:
        return int((decide((signals[rows] @ weights).round(PLACES)) != classes.codes[rows]).sum())

    comments = [training_fit(len(data) - errors(layer), len(data))]
    if errors(layer):
        comments.append("Hebb's rule does not look at its mistakes. The learner perceptron does.")
    curve = [errors(weights, slice(min(10_000, 10**7 // layer.size + 1))) for weights in history]
    told = story(_steps(data, signals, [weights.T for weights in history]), curve, "rows wrong")
    return single_layer(inputs, layer, classes).learned("hebb", data, {"rate": rate}, comments, **told)


def _bipolar(numbers: Array) -> tuple[Number, Number]:
    """An input of 0 would teach nothing, so 0 and 1 are taken as -1 and +1."""
    return (Decimal("0.5"), 2) if np.isin(numbers, (0, 1)).all() else scaled_unless_binary(numbers)


def _activity(attribute: Attribute) -> Array:
    return np.nan_to_num(floats(attribute)) if attribute.numeric else states_of(attribute, poles_of(attribute))


def _history(sources: Array, sinks: Array, rate: float) -> Iterator[Array]:
    """The weights after each of the first rows."""
    steps = min(len(sources), SHOWN_STEPS, max(1, 10**7 // (sources.shape[1] * sinks.shape[1])))
    return (hebbian(sources[:seen], sinks[:seen], rate) for seen in range(1, steps + 1))


def _steps(data: Dataset, states: Array, history: Sequence[Array]) -> Iterator[str]:
    for row, weights in enumerate(history):
        yield f"{show(data.keys[row])}: x = {vector(states[row])}, so w = {vector(weights)}"
