"""Stochastic learning: the Boltzmann machine (Ackley, Hinton and Sejnowski, 1985), and annealed weights."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from kbl.learn.common.options import require_range
from kbl.learn.datasets.dataset import Dataset, require_classes, training_fit
from kbl.learn.datasets.inputs import Inputs
from kbl.learn.datasets.variety import require_variety
from kbl.learn.neural.annealing import anneal_states, anneal_weights
from kbl.learn.neural.energy import EnergyNetwork, how_to_ask
from kbl.learn.neural.network import Network
from kbl.learn.neural.patterns import Patterns, bipolar, units_of
from kbl.learn.neural.showing import milestones, story
from kbl.learn.neural.units import SIGMOID, SOFTMAX
from kbl.learn.neural.writing import layered
from kbl.logic.errors import LearningError
from kbl.logic.learned import Learned

if TYPE_CHECKING:
    from kbl.knowledge import KnowledgeBase

_RUNS, _SWEEPS = 200, 6
_MAX_WORK = 3e10
"""Multiplications that annealing the weights may take."""


def boltzmann(
    kb: KnowledgeBase,
    target: str | None = None,
    *,
    temperature: float = 2.0,
    passes: int = 200,
    rate: float = 0.1,
    hidden: int = 4,
    name: str = "boltzmann",
    seed: int = 0,
    table: str | None = None,
    attributes: Sequence[str] = (),
    ignore: Sequence[str] = (),
) -> Learned:
    """Learn by random changes, taking one that raises the energy with probability exp(−ΔE/T) while T falls.

    Without a target, each two-valued column is a unit of a Boltzmann machine, which learns to give the rows a low
    energy; its states are annealed from `temperature`. With a target, the weights of a network with `hidden` units
    are annealed, and its error is the energy.
    """
    require_range(1, 1e6, temperature=temperature, passes=passes)
    require_range(1, 1000, hidden=hidden)
    require_range(1e-6, 10, rate=rate)
    require_range(0, seed=seed)
    data, random = units_of(kb, target, table, attributes, ignore), np.random.default_rng(seed)
    varied = require_variety(data)
    if target:
        return _predictor(require_classes(varied), hidden, temperature, passes, random)
    return _machine(bipolar(data), name, temperature, passes, rate, random)


def _machine(
    patterns: Patterns, name: str, temperature: float, passes: int, rate: float, random: np.random.Generator
) -> Learned:
    """Δw = η(p⁺ − p⁻): how often two units agree in the rows, less how often they do when the network runs free."""
    shown, size = patterns.states, patterns.states.shape[1]
    network = EnergyNetwork(np.zeros((size, size)), np.zeros(size))
    clamped, active = shown.T @ shown / len(shown), shown.mean(axis=0)
    free, curve = random.choice([-1.0, 1.0], (_RUNS, size)), []
    cooling = np.geomspace(temperature, 1, _SWEEPS // 2).repeat(2)
    for number in range(passes):
        anneal_states(network, free, cooling, random)
        gap, step = clamped - free.T @ free / _RUNS, rate * min(1, 10 / size) * min(1, 2 - 2 * number / passes)
        np.fill_diagonal(gap, 0)
        network.weights[:] += step * gap
        network.thresholds[:] -= step * (active - free.mean(axis=0))
        curve.append(float(np.abs(gap).sum() / (size * size - size)))
    network = EnergyNetwork(*(part.round(3) + 0.0 for part in network))
    label, stable = "mean |p⁺ − p⁻|", (~network.unstable(shown).any(axis=1)).sum()
    steps = [f"each pass anneals {_RUNS} free runs from T = {temperature:g} to 1", *milestones(curve, label)]
    comments = [f"{stable:,} of {len(shown):,} rows lie at a minimum of the energy.", how_to_ask(name)]
    told = story(steps, curve, label, network=network)
    return network.knowledge(name, patterns).learned("boltzmann", patterns.data, {"passes": passes}, comments, **told)


def _predictor(data: Dataset, hidden: int, temperature: float, passes: int, random: np.random.Generator) -> Learned:
    inputs, classes = Inputs(data), data.classes
    network = Network([len(inputs), hidden, len(classes.values)], SIGMOID, SOFTMAX)
    weights = len(network.parameters)
    if passes * weights * (len(data) * (weights + 100) + 100_000) > _MAX_WORK:
        message = f"annealing {weights:,} weights over {len(data):,} rows for {passes:,} passes would take too long"
        raise LearningError.of("too-large", message, hint="use fewer passes or columns, or the learner backprop")
    signals, temperatures = inputs.array(), np.geomspace(temperature, 0.005, passes)
    run = list(anneal_weights(network, signals, np.eye(len(classes.values))[classes.codes], temperatures, random))
    steps = [
        f"pass {number + 1}: T = {temperatures[number]:.3g}, E = {energy:.4g}, {rises} changes taken that raised it"
        for number, (energy, rises) in enumerate(run)
        if not number or (number + 1) % max(1, passes // 10) == 0
    ]
    network = network.rounded(3)
    right = int((network.outputs(signals).argmax(axis=1) == classes.codes).sum())
    notes, told = {"layers": network.sizes, "passes": passes}, story(steps, [e for e, _ in run], "E", network=network)
    return layered(inputs, network, classes).learned("boltzmann", data, notes, [training_fit(right, len(data))], **told)
