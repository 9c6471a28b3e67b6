"""A network of ±1 units with symmetric weights: its energy, how it settles, and the rules that do the same."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import cycle
from typing import NamedTuple

import numpy as np

from kbl.learn.datasets.dataset import Array
from kbl.learn.neural.patterns import Patterns
from kbl.learn.neural.writing import Knowledge, Names, any_row, constant, exact
from kbl.logic.printing import show_name
from kbl.logic.terms import Row

# A state is a list of -1 and 1, with 0 for a unit that is not known. A unit with a net input of 0 stays as it is.
_RULES = """\
{unit}(u, _, t) ∧ n = sum{{w*v : {weight}(u, j, w) ∧ nth1(j, s, v)}} - t → {net}(s, u, n)
length(s) = {size} ∧ e = sum{{v*(t - n)/2 : {net}(s, u, n) ∧ nth1(u, s, v) ∧ {unit}(u, _, t)}} → {energy}(s, e)
{net}(s, u, n) ∧ nth1(u, s, v) ∧ n ≠ 0 ∧ v ≠ sign(n) → {flips}(s, u, sign(n))
length(s) = {size} ∧ ¬{flips}(s, _, _) → {rests}(s)
is_list(t) → {set}([_ | t], 1, v, [v | t])
k > 1 ∧ {set}(t, k - 1, v, r) → {set}([h | t], k, v, [h | r])
{rests}(s) → {settles}(s, u, s)
d = min{{(j - u) mod {size} : {flips}(s, j, _)}} ∧ k = (u + d - 1) mod {size} + 1 ∧ {flips}(s, k, v) \
∧ {set}(s, k, v, t) ∧ {settles}(t, k, f) → {settles}(s, u, f)
length(s) = {size} ∧ {settles}(s, 1, f) → {recall}(s, f)
{row}(x) → {reads}(x, {size} + 1, [])
{reads}(x, k, t) ∧ u = k - 1 ∧ {unit}(u, c, _) ∧ v = sum{{b : {cell}(x, c, a) ∧ {pole}(c, a, b)}} \
→ {reads}(x, u, [v | t])
{reads}(x, 1, s) ∧ {settles}(s, 1, f) ∧ {unit}(u, c, _) ∧ nth1(u, f, v) ∧ {pole}(c, a, v) → {recalled}(x, c, a)"""
_PRIVATE = ("unit", "weight", "net", "flips", "rests", "set", "settles", "row", "reads", "cell", "pole")
_PUBLIC = ("energy", "recall", "recalled")


class EnergyNetwork(NamedTuple):
    weights: Array
    """Symmetric, with a zero diagonal."""
    thresholds: Array

    def net(self, states: Array) -> Array:
        net: Array = (states @ self.weights - self.thresholds).round(9)
        return net

    def energy(self, states: Array) -> Array:
        """E = −½Σ w_ij·s_i·s_j + Σ θ_i·s_i, along the last axis."""
        energy: Array = (states * (self.thresholds - self.net(states))).sum(axis=-1) / 2
        return energy

    def unstable(self, states: Array) -> Array:
        """Which units would change."""
        signs = np.sign(self.net(states))
        unstable: Array = (signs != 0) & (signs != states)
        return unstable

    def settle(self, start: Array) -> Iterator[tuple[int, Array]]:
        """Visit the units in turn until none changes. Yields each that does, and the new state.

        Every change lowers the energy, so this ends.
        """
        state, units = start.copy(), cycle(range(len(start)))
        while (unstable := self.unstable(state)).any():
            unit = next(unit for unit in units if unstable[unit])
            state[unit] = np.sign(self.net(state)[unit])
            yield unit, state.copy()

    def knowledge(self, name: str, patterns: Patterns) -> Knowledge:
        """Defines `name_energy(state, e)`, `name_recall(state, settled)` and `name_recalled(row, column, value)`."""
        attributes = patterns.data.attributes
        columns = [attribute.name for attribute in attributes]
        names = Names(name, self.weights.tolist(), self.thresholds.tolist(), columns, patterns.poles)
        weights: list[Row] = [
            (i, j, weight)
            for i, line in enumerate(self.weights, 1)
            for j, weight in enumerate(exact(line), 1)
            if i != j
        ]
        units = list(zip(range(1, len(columns) + 1), columns, exact(self.thresholds), strict=True))
        poles: list[Row] = [
            (column, value, state)
            for column, pair in zip(columns, patterns.poles, strict=True)
            for value, state in zip(pair, (-1, 1), strict=True)
        ]
        public = {role: show_name(f"{name}_{role}") for role in _PUBLIC}
        rules = _RULES.format(size=len(columns), **{role: names(role) for role in _PRIVATE}, **public).splitlines()
        rules.append(f"{any_row(patterns.data)} → {names('row')}(x)")
        rules += (
            f"{show_name(column)}(x, v) ∧ ¬unknown(v) → {names('cell')}(x, {constant(column)}, v)" for column in columns
        )
        facts = [names.facts("unit", units), names.facts("weight", weights), names.facts("pole", poles)]
        return Knowledge(rules, facts, names.prefix)


def how_to_ask(name: str) -> str:
    energy, recall, recalled = (show_name(f"{name}_{role}") for role in _PUBLIC)
    return f"Ask {recall}([1, -1, …], ?state), {energy}([1, -1, …], ?e), or {recalled}(?row, ?column, ?value)."
