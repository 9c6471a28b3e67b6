"""Readable rules that imitate a network. Their fidelity is measured on rows that they were not learnt from."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np

from kbl.learn.neural.inputs import Inputs
from kbl.learn.neural.network import Network
from kbl.learn.tabular.dataset import Dataset
from kbl.learn.tabular.lists import Judge, predict
from kbl.learn.tabular.rules import learn_list
from kbl.learn.tabular.writing import Writer
from kbl.logic.learned import Learned
from kbl.store.state import State

FEWEST_TO_HOLD_OUT = 20
_HELD_OUT = 0.3
_MIXED_ROWS, _MIXED_CELLS = 600, 0.2


def distilled(
    state: State, inputs: Inputs, network: Network, random: np.random.Generator, about: str, told: dict[str, Any]
) -> Learned:
    """`about` describes the network, and `told` holds the trace and details of its training."""

    def as_network_sees(data: Dataset) -> Dataset:
        answers = network.outputs(inputs.array(data)).argmax(axis=1)
        return replace(data, target=replace(data.classes, codes=answers.astype(np.int32)))

    table = inputs.data
    held = round(_HELD_OUT * len(table)) if len(table) >= FEWEST_TO_HOLD_OUT else 0
    unseen, seen = (table.take(np.sort(rows)) for rows in np.split(random.permutation(len(table)), [held]))
    rules = learn_list(as_network_sees(_with_mixtures(seen, random)))
    seen = as_network_sees(seen)
    notes, verdict = {}, "The table is too small to hold rows out, so fidelity is not measured."
    if held:
        answers = predict(rules, unseen)
        agreed = int((answers == as_network_sees(unseen).classes.codes).sum())
        notes["fidelity"] = round(agreed / held, 3)
        verdict = (
            f"Fidelity {agreed / held:.1%}: the rules agree with the network on {agreed:,} of {held:,} rows that they "
            f"were not distilled from.\nThey give the stated class for {(answers == unseen.classes.codes).mean():.1%}."
        )
    told["details"] |= {**notes, "held_out": unseen}
    learned = Writer(seen, "backprop", distilled=True, **notes).ordered(state, Judge(seen).counted(rules), **told)
    # The writer's first remark would count agreement with the network as being right.
    return replace(learned, comments=(about, verdict, *learned.comments[1:]))


def _with_mixtures(data: Dataset, random: np.random.Generator) -> Dataset:
    """The network can label any row, so a small table gets more: copies with some cells taken from other rows."""
    extra = max(0, _MIXED_ROWS - len(data))
    rows, originals = np.arange(len(data)), random.integers(len(data), size=extra)

    def sources() -> Any:
        swapped = random.random(extra) < _MIXED_CELLS
        return np.append(rows, np.where(swapped, random.integers(len(data), size=extra), originals))

    return replace(data, attributes=tuple(attribute.take(sources()) for attribute in data.attributes))
