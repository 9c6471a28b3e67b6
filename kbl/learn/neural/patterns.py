"""A table as patterns of activity: each column is a unit, and each row gives every unit a state."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from kbl.learn.datasets.dataset import Array, Attribute, Dataset
from kbl.learn.datasets.gathering import dataset_of
from kbl.logic.errors import LearningError
from kbl.logic.printing import show_name
from kbl.logic.terms import Value
from kbl.logic.values import sort_key

if TYPE_CHECKING:
    from kbl.knowledge import KnowledgeBase

MAX_UNITS = 1000
_OFF_AND_ON: tuple[tuple[Value, Value], ...] = ((-1, 1), (0, 1), ("false", "true"), ("no", "yes"), ("否", "是"))


class Patterns(NamedTuple):
    data: Dataset
    poles: list[tuple[Value, Value]]
    """For each unit, the values that mean -1 and +1."""
    states: Array
    """A line for each row. An empty cell is 0."""


def units_of(
    kb: KnowledgeBase, target: str | None, table: str | None, attributes: Sequence[str], ignore: Sequence[str]
) -> Dataset:
    """Among columns of numbers, one of text that differs in every row is taken for the patterns' names."""
    data = dataset_of(kb, target, attributes=attributes, ignore=ignore, table=table)
    if not attributes and not target and any(attribute.numeric for attribute in data.attributes):
        names = [a for a in data.attributes if not a.numeric and len(a.values) == len(data)]
        keys = [names[0].values[code] for code in names[0].codes] if names else data.keys
        data = replace(data, attributes=tuple(a for a in data.attributes if a not in names), keys=keys)
    return data


def require_units(data: Dataset) -> Dataset:
    """For a network that links every column to every other."""
    if not 2 <= len(data.attributes) <= MAX_UNITS:
        message = f"each column is a unit, and there must be from 2 to {MAX_UNITS:,}, not {len(data.attributes):,}"
        raise LearningError.of("unit-count", message)
    return data


def bipolar(data: Dataset) -> Patterns:
    """The lower of a column's two values is -1, and the higher +1."""
    require_units(data)
    shared = tuple(dict.fromkeys(value for attribute in data.attributes for value in attribute.values[:3]))
    poles = [poles_of(attribute, shared) for attribute in data.attributes]
    return Patterns(data, poles, np.column_stack(list(map(states_of, data.attributes, poles))))


def poles_of(attribute: Attribute, shared: Sequence[Value] = ()) -> tuple[Value, Value]:
    """A unit that never changes takes its other value from the rest of the table."""
    values = attribute.values
    if len(values) == 2:
        return values[0], values[1]
    pairs = [*_OFF_AND_ON]
    if len(shared) == 2 and type(shared[0]) is type(shared[1]):
        pairs.insert(0, (min(shared, key=sort_key), max(shared, key=sort_key)))
    for pair in pairs:
        if len(values) == 1 and values[0] in pair:
            return pair
    message = f"a unit is on or off, so {show_name(attribute.name)} must have two values, not {len(values):,}"
    raise LearningError.of("not-binary", message, hint="write 1 and -1 or 1 and 0, or leave the column out")


def states_of(attribute: Attribute, poles: tuple[Value, Value]) -> Array:
    states: Array = np.array([*(2.0 * poles.index(value) - 1 for value in attribute.values), 0]).take(attribute.codes)
    return states
