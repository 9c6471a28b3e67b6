"""A table's attributes as a network's inputs: in an array, and in rules that compute the same numbers."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np

from kbl.learn.datasets.dataset import EMPTY, Array, Attribute, Dataset
from kbl.logic.errors import LearningError
from kbl.logic.printing import Printer, show_name, show_number
from kbl.logic.terms import Number, Value, make_list
from kbl.logic.values import canonical_number

MAX_CATEGORIES = 100
MAX_CELLS = 250_000_000


class Input(NamedTuple):
    """A number `(v - centre)*scale` or, with `code`, 1 for one value and 0 for the others. An empty cell gives 0."""

    attribute: int
    code: int | None = None
    centre: Number = 0
    scale: Number = 1


Scaling = Callable[[Array], tuple[Number, Number]]
"""From a column's numbers to its centre and scale."""


def unscaled(_numbers: Array) -> tuple[Number, Number]:
    return 0, 1


def standardised(numbers: Array) -> tuple[Number, Number]:
    """To a mean near 0 and a spread near 1, with constants that are short to print."""
    size = float(np.abs(numbers).max()) or 1.0
    spread = Decimal(float((numbers / size).std()) * size or size)
    centre = Decimal(float((numbers / size).mean()) * size)
    place = spread.adjusted() - 1
    return canonical_number(round(centre.scaleb(-place)) * Decimal(1).scaleb(place)), _two_digits(1 / spread)


def scaled_unless_binary(numbers: Array) -> tuple[Number, Number]:
    return (unscaled if np.isin(numbers, (-1, 0, 1)).all() else standardised)(numbers)


def _two_digits(number: Decimal) -> Number:
    return canonical_number(Decimal(f"{number:.1e}"))


def floats(attribute: Attribute) -> Array:
    """A numeric attribute, with NaN for an empty cell."""
    values: Sequence[Any] = attribute.values
    huge = values[0] < -1e100 or values[-1] > 1e100
    if huge or (len(values) > 1 and float(values[-1]) - float(values[0]) < 1e-100):
        fault = "too large (past 1e100)" if huge else "too close together"
        message = f"{show_name(attribute.name)} holds numbers {fault} to compute with"
        raise LearningError.of("number-range", message, hint="rescale the column, or leave it out")
    return attribute.numbers()


class Inputs:
    """One input for each numeric attribute, and one for each of the commonest values of every other."""

    def __init__(self, data: Dataset, scaling: Scaling = standardised) -> None:
        self.data = data
        self.each = [one for position, a in enumerate(data.attributes) for one in _inputs(position, a, scaling)]

    def __len__(self) -> int:
        return len(self.each)

    def array(self, data: Dataset | None = None, dtype: type = float) -> Array:
        """A line for each row of the table, or of `data`, which has the same attributes."""
        data = self.data if data is None else data
        if len(data) * len(self) > MAX_CELLS:
            message = f"{len(data):,} rows of {len(self):,} inputs are more than the limit of {MAX_CELLS:,} numbers"
            raise LearningError.of("too-large", message, hint="leave out some columns, or take a sample of the rows")
        array: Array = np.empty((len(self), len(data)), dtype)
        for line, (position, code, centre, scale) in zip(array, self.each, strict=True):
            attribute = data.attributes[position]
            if code is None:
                line[:] = np.where(attribute.codes == EMPTY, 0, (floats(attribute) - float(centre)) * float(scale))
            else:
                line[:] = attribute.codes == code
        return np.ascontiguousarray(array.T)

    @property
    def names(self) -> list[Value]:
        """`age` for a number, `[colour, red]` for a value."""
        attributes = [(self.data.attributes[one.attribute], one.code) for one in self.each]
        return [a.name if code is None else make_list([a.name, a.values[code]]) for a, code in attributes]

    def rules(self, signal: str, weight: str) -> Iterator[str]:
        """Rules for `signal(row, input, number)`. `weight` is the predicate that holds the first layer's weights.

        An empty cell counts as 0 only in a column where the network met some. Elsewhere it leaves the row unknown.
        """
        for one in {one.attribute: one for one in self.each}.values():
            attribute = self.data.attributes[one.attribute]
            column, label = show_name(attribute.name), Printer(True, [attribute.name]).term(attribute.name)
            stated = " ∧ ¬unknown(v)" if attribute.plain and (attribute.codes == EMPTY).any() else ""
            if attribute.arity == 1:
                yield f"{column}(x) → {signal}(x, [{label}, 'true'], 1)"
            elif one.code is None:
                yield f"{column}(x, v){stated} → {signal}(x, {label}, {_scaled(one)})"
            else:
                yield f"{column}(x, v){stated} ∧ {weight}(1, [{label}, v], 1, _) → {signal}(x, [{label}, v], 1)"


def _inputs(position: int, attribute: Attribute, scaling: Scaling) -> list[Input]:
    if attribute.numeric:
        return [Input(position, None, *scaling(floats(attribute)[attribute.codes != EMPTY]))]
    if attribute.arity == 1:
        return [Input(position, attribute.values.index("true"))]
    commonest = np.argsort(-attribute.counts(), kind="stable")[:MAX_CATEGORIES]
    return [Input(position, code) for code in sorted(commonest.tolist())]


def _scaled(one: Input) -> str:
    shifted = f"(v - {show_number(one.centre)})".replace("- -", "+ ") if one.centre else "v"
    return shifted if one.scale == 1 else f"{shifted}*{show_number(one.scale)}"
