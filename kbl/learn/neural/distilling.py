"""Readable rules that imitate a network. Their fidelity is measured on rows that they were not learnt from."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np

from kbl.learn.datasets.dataset import Dataset
from kbl.learn.datasets.inputs import Inputs
from kbl.learn.datasets.variety import FEWEST_TO_HOLD_OUT
from kbl.learn.neural.network import Network
from kbl.learn.tabular.lists import predict
from kbl.learn.tabular.rules import learn_list
from kbl.learn.tabular.writing import Writer
from kbl.logic.learned import Learned
from kbl.store.state import State

_HELD_OUT = 0.3


def distilled(
    state: State, inputs: Inputs, network: Network, random: np.random.Generator, about: str, told: dict[str, Any]
) -> Learned:
    """`about` describes the network, and `told` holds the trace and details of its training."""

    def as_network_sees(data: Dataset) -> Dataset:
        answers = network.outputs(inputs.array(data)).argmax(axis=1)
        return replace(data, target=replace(data.classes, codes=answers.astype(np.int32)))

    table = inputs.data
    held = round(_HELD_OUT * len(table)) if len(table) >= FEWEST_TO_HOLD_OUT else 0
    held_out, others = map(np.sort, np.split(random.permutation(len(table)), [held]))
    unseen, seen = table.take(held_out), as_network_sees(table.take(others))
    rules = learn_list(seen)
    notes, verdict = {}, "The table is too small to hold rows out, so fidelity is not measured."
    if held:
        answers = predict(rules, unseen)
        agreed = int((answers == as_network_sees(unseen).classes.codes).sum())
        notes["fidelity"] = round(agreed / held, 3)
        verdict = (
            f"Fidelity {agreed / held:.1%}: the rules agree with the network on {agreed:,} of {held:,} rows that they "
            f"were not distilled from.\nThey give the stated class for {(answers == unseen.classes.codes).mean():.1%}."
        )
    told["details"] |= {**notes, "held_out": held_out}
    learned = Writer(seen, "backprop", distilled=True, **notes).ordered(state, rules, **told)
    # The writer's first remark would count agreement with the network as being right.
    return replace(learned, comments=(about, verdict, *learned.comments[1:]))
