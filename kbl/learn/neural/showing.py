"""A training run for people: short numbers, and the error curve as text."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from kbl.learn.datasets.dataset import Array, Attribute
from kbl.learn.datasets.inputs import Inputs
from kbl.learn.neural.network import Network
from kbl.logic.printing import show

SHOWN_STEPS = 200
_SHOWN_NUMBERS, _DRAWN_WEIGHTS = 12, 60
_BARS, _WIDTH = "▁▂▃▄▅▆▇█", 60


def vector(numbers: Array) -> str:
    shown = [f"{number + 0:.6g}" for number in numbers.flat[:_SHOWN_NUMBERS]] + ["…"] * (numbers.size > _SHOWN_NUMBERS)
    return shown[0] if len(shown) == 1 else f"({', '.join(shown)})"


def milestones(curve: Sequence[float], label: str) -> list[str]:
    """The passes 1, 2, 5, 10, 20… and the last."""
    numbers = {step * 10**power for power in range(len(str(len(curve)))) for step in (1, 2, 5)} | {len(curve)}
    return [f"pass {number}: {label} = {curve[number - 1]:.6g}" for number in sorted(numbers) if number <= len(curve)]


def picture(inputs: Inputs, network: Network, target: Attribute) -> dict[str, Any]:
    """The `graph` of a `Learned`, if the network is small enough to draw: each unit above the units that feed it."""
    if len(network.parameters) > _DRAWN_WEIGHTS:
        return {}
    import networkx as nx

    last, outputs = len(network.layers), network.sizes[-1]
    titles = [f"{show(target.name)} = {show(value)}" for value in target.values] if outputs > 1 else [show(target.name)]
    graph: nx.DiGraph[Any] = nx.DiGraph(title="Network", roots=[(last, unit) for unit in range(outputs)])
    graph.add_nodes_from(((0, unit), {"text": show(name), "kind": "fact"}) for unit, name in enumerate(inputs.names))
    for depth, layer in enumerate(network.layers, 1):
        for unit, (*weights, threshold) in enumerate(layer.T):
            text = titles[unit] if depth == last else f"hidden{depth} {unit + 1}"
            graph.add_node((depth, unit), text=text, note=f"θ = {threshold:.3g}", kind="rule")
            graph.add_edges_from(((depth, unit), (depth - 1, i), {"label": f"{w:.3g}"}) for i, w in enumerate(weights))
    return {"graph": graph}


def story(steps: Iterable[str], curve: Sequence[float], label: str, **details: object) -> dict[str, Any]:
    """The `trace` and `details` of a `Learned`."""
    heights = np.array([part.mean() for part in np.array_split(np.array(curve, float), min(len(curve), _WIDTH))])
    heights -= min(0, heights.min())
    bars = "".join(_BARS[round(height)] for height in heights / (heights.max() or 1) * (len(_BARS) - 1))
    line = f"{label}: {curve[0]:.4g} {bars} {curve[-1]:.4g}"
    return {"trace": (*steps, line), "details": {"curve": tuple(curve), "curve_label": label, **details}}
