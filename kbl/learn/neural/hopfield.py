"""Hopfield's network: a memory that completes and corrects the patterns it has stored."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from kbl.learn.common.options import numbers_in
from kbl.learn.datasets.dataset import Array
from kbl.learn.neural.energy import EnergyNetwork, how_to_ask
from kbl.learn.neural.hebb import hebbian
from kbl.learn.neural.patterns import Patterns, bipolar, units_of
from kbl.learn.neural.showing import SHOWN_STEPS, story, vector
from kbl.logic.errors import LearningError
from kbl.logic.learned import Learned
from kbl.logic.printing import show, show_name
from kbl.logic.wording import counted

if TYPE_CHECKING:
    from kbl.knowledge import KnowledgeBase

_PATTERNS_A_UNIT = 0.14


def hopfield(
    kb: KnowledgeBase,
    target: str | None = None,
    *,
    probe: Sequence[str] = (),
    name: str = "hopfield",
    table: str | None = None,
    attributes: Sequence[str] = (),
    ignore: Sequence[str] = (),
) -> Learned:
    """Store each row as a pattern, in weights and in rules that recall it from a damaged copy.

    Each column is a unit with two values. `probe` is a state of -1 and 1 (0 for unknown) to recall from: the trace
    then shows each unit that changes, and the energy. A `target` is the column that names the patterns.
    """
    patterns = bipolar(units_of(kb, target, table, attributes, ignore))
    data, states = patterns.data, patterns.states
    if not len(stored := np.flatnonzero(whole := states.all(axis=1))):
        raise LearningError.of("no-rows", "every row has an empty cell, so there is no whole pattern to store")
    network = store(states[stored])
    lost = network.unstable(states).any(axis=1) & whole
    comments = [f"{counted(len(stored), 'pattern')} of {len(data.attributes)} units.", how_to_ask(name)]
    comments += [f"Not stored, for having empty cells: {counted(len(data) - len(stored), 'row')}."] * (not whole.all())
    if lost.any():
        comments.append(
            f"{lost.sum():,} of them will not be recalled, such as {_title(patterns, int(lost.argmax()))}: the network "
            f"holds only about {_PATTERNS_A_UNIT} patterns for each unit, and fewer if they are alike."
        )
    shown = stored[:SHOWN_STEPS].tolist()
    curve = network.energy(states[shown]).tolist()
    steps = [
        f"store {_title(patterns, row)} = {vector(states[row])}: E = {e:g}" for row, e in zip(shown, curve, strict=True)
    ]
    if probe:
        start = np.array(numbers_in("probe", probe, len(data.attributes)))
        if not np.isin(start, (-1, 0, 1)).all():
            raise LearningError.of("bad-option", "probe must be made of -1, 1 and, for an unknown unit, 0")
        changes = list(network.settle(start))
        curve = [float(network.energy(state)) for state in (start, *(state for _, state in changes))]
        steps.append(f"probe {vector(start)}: E = {curve[0]:g}")
        for (unit, state), energy in zip(changes, curve[1:], strict=True):
            steps.append(f"{show_name(data.attributes[unit].name)} turns to {state[unit]:g}: E = {energy:g}")
        comments.append(_outcome(patterns, changes[-1][1] if changes else start, len(changes), curve))
    told = story(steps, curve, "energy", network=network)
    return network.knowledge(name, patterns).learned("hopfield", data, {}, comments, **told)


def store(states: Array) -> EnergyNetwork:
    weights = hebbian(states, states)
    np.fill_diagonal(weights, 0)
    return EnergyNetwork(weights, np.zeros(len(weights)))


def _title(patterns: Patterns, row: int) -> str:
    names = patterns.data.target
    return show(names.values[names.codes[row]] if names else patterns.data.keys[row])


def _outcome(patterns: Patterns, state: Array, changes: int, energies: Sequence[float]) -> str:
    overlaps = patterns.states @ state / len(state)
    title = _title(patterns, row := int(np.abs(overlaps).argmax()))
    found = {1: title, -1: f"the negative of {title}"}.get(overlaps[row], f"{vector(state)}, which was not stored,")
    fall = f"E goes from {energies[0]:g} to {energies[-1]:g}"
    return f"The probe settles to {found} after {counted(changes, 'change')}; {fall}."
