"""Simulated annealing: take every change that lowers the energy, and ever fewer of those that raise it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np

from kbl.learn.datasets.dataset import Array
from kbl.learn.neural.energy import EnergyNetwork
from kbl.learn.neural.network import Network


def acceptance(rise: Any, temperature: float) -> Any:
    """The probability of taking a change that raises the energy by `rise`: exp(−ΔE/T), or 1 if it falls."""
    return np.exp(-np.maximum(rise, 0) / temperature)


def anneal_states(network: EnergyNetwork, states: Array, temperatures: Array, random: np.random.Generator) -> None:
    """One sweep over the units at each temperature, in place. Each line of `states` is a run of its own."""
    for temperature in temperatures:
        # A unit is offered a random state and not always its opposite, or runs with no weights would only blink.
        chances = 2 * random.random(states.shape[::-1])
        for unit, (weights, threshold) in enumerate(zip(*network, strict=True)):
            rise = 2 * states[:, unit] * (states @ weights - threshold)
            states[chances[unit] < acceptance(rise, temperature), unit] *= -1


def anneal_weights(
    network: Network, inputs: Array, wanted: Array, temperatures: Array, random: np.random.Generator
) -> Iterator[tuple[float, int]]:
    """Offer each weight a random change at each temperature, with the network's error as the energy.

    Yields the energy and the number of changes taken that raised it.
    """
    parameters = network.parameters
    energy = network.error(network.outputs(inputs), wanted)
    for temperature in temperatures:
        rises = 0
        for position, step in enumerate(random.normal(0, 0.7, len(parameters))):
            old, parameters[position] = parameters[position], np.clip(parameters[position] + step, -8, 8)
            changed = network.error(network.outputs(inputs), wanted)
            if random.random() < acceptance(changed - energy, temperature):
                energy, rises = changed, rises + (changed > energy)
            else:
                parameters[position] = old
        yield energy, rises
