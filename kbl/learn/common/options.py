"""Reads a learner's options, and refuses those that it cannot use."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from typing import TypeAlias, TypeVar

from kbl.logic.errors import LearningError
from kbl.logic.formulas import Pred
from kbl.logic.printing import show_pred

T = TypeVar("T")
Progress: TypeAlias = Callable[[str], None] | None


def require_range(low: float, high: float = math.inf, /, **options: float | None) -> None:
    for name, value in options.items():
        if value is not None and not (low <= value <= high and math.isfinite(value)):
            allowed = f"at least {low:g}" if high == math.inf else f"from {low:g} to {high:g}"
            raise LearningError.of("bad-option", f"{name} must be {allowed}, not {value}")


def chosen(option: str, name: str, choices: Mapping[str, T]) -> T:
    if name not in choices:
        raise LearningError.of("bad-option", f"there is no {option} {name}", hint=f"choose from {', '.join(choices)}")
    return choices[name]


def numbers_in(option: str, given: str | float | Sequence[str | float], count: int | None = None) -> list[float]:
    """Numbers as the command line or Python gives them."""
    parts = [given] if isinstance(given, str | int | float) else given
    words = " ".join(map(str, parts)).replace(",", " ").split()
    try:
        numbers = [float(word) for word in words]
    except ValueError:
        raise LearningError.of("bad-option", f"{option} must be numbers, not {' '.join(words)}") from None
    if count is not None and len(numbers) != count:
        raise LearningError.of("bad-option", f"{option} must be {count} numbers, not {len(numbers)}")
    for number in numbers:
        require_range(-1e9, 1e9, **{option: number})
    return numbers


def names_pred(name: str, pred: Pred) -> bool:
    return name in (pred.name, f"{pred.name}/{pred.arity}", show_pred(pred)) and not pred.role
