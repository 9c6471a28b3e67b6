"""A training run for people: short numbers, and the error curve as text."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from kbl.learn.neural.units import Array

SHOWN_STEPS = 200
_SHOWN_NUMBERS = 12
_BARS, _WIDTH = "▁▂▃▄▅▆▇█", 60


def vector(numbers: Array) -> str:
    shown = [f"{number + 0:.6g}" for number in numbers.flat[:_SHOWN_NUMBERS]] + ["…"] * (numbers.size > _SHOWN_NUMBERS)
    return shown[0] if len(shown) == 1 else f"({', '.join(shown)})"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 'es' if noun.endswith('s') else 's'}"


def fit(right: int, rows: int) -> str:
    return f"Right on {right:,} of {rows:,} training rows ({right / rows:.1%})."


def milestones(curve: Sequence[float], label: str) -> list[str]:
    """The passes 1, 2, 5, 10, 20… and the last."""
    numbers = {step * 10**power for power in range(len(str(len(curve)))) for step in (1, 2, 5)} | {len(curve)}
    return [f"pass {number}: {label} = {curve[number - 1]:.6g}" for number in sorted(numbers) if number <= len(curve)]


def story(steps: Iterable[str], curve: Sequence[float], label: str, **details: object) -> dict[str, Any]:
    """The `trace` and `details` of a `Learned`."""
    heights = np.array([part.mean() for part in np.array_split(np.array(curve, float), min(len(curve), _WIDTH))])
    heights -= min(0, heights.min())
    bars = "".join(_BARS[round(height)] for height in heights / (heights.max() or 1) * (len(_BARS) - 1))
    line = f"{label}: {curve[0]:.4g} {bars} {curve[-1]:.4g}"
    return {"trace": (*steps, line), "details": {"curve": tuple(curve), "curve_label": label, **details}}
