"""Clear refusals of options and tables that the neural and discovery learners cannot use."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TypeVar

from kbl.learn.tabular.dataset import EMPTY, Attribute, Dataset
from kbl.logic.errors import LearningError
from kbl.logic.printing import show_name

T = TypeVar("T")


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


def varies(attribute: Attribute) -> bool:
    """One value and some empty cells count: that is how a table marks presence."""
    return len(attribute.values) > 1 or bool((attribute.codes == EMPTY).any())


def require_variety(data: Dataset) -> Dataset:
    """The table without its constant columns, if there is anything in it to learn."""
    if len(data) < 2:
        raise LearningError.of("one-row", "the table has only one row, so there is no pattern to find", hint="add rows")
    if data.target and len(data.target.values) < 2:
        message = f"every row has the same {show_name(data.target.name)}, so there is nothing to tell apart"
        raise LearningError.of("constant-table", message, hint="add rows of another class")
    kept = tuple(filter(varies, data.attributes))
    if not kept:
        message = "every attribute is constant, so there is no pattern to find"
        raise LearningError.of("constant-table", message, hint="add rows or columns that differ")
    notes = [f"{show_name(a.name)} is left out: it is constant." for a in data.attributes if not varies(a)]
    return replace(data, attributes=kept, notes=(*data.notes, *notes))
