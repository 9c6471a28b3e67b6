"""A feed-forward network as knowledge: facts for its weights, and ordinary rules that compute its outputs."""

from __future__ import annotations

import zlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from typing import Any, NamedTuple

from kbl.learn.datasets.dataset import EMPTY, Array, Attribute, Dataset
from kbl.learn.datasets.inputs import Inputs
from kbl.learn.neural.network import Network
from kbl.logic.arithmetic import multiply, total
from kbl.logic.formulas import Pred
from kbl.logic.learned import Learned, notes_of
from kbl.logic.printing import Printer, show_name, show_number
from kbl.logic.statements import Columns, Facts, Origin, Rule, Statement
from kbl.logic.terms import Number, Row, Value
from kbl.logic.values import canonical_number
from kbl.syntax.parser import parse_statements

_LONGEST_FORMULA = 40


def exact(weights: Array) -> list[Number]:
    """The decimals that the floats print as."""
    return [canonical_number(Decimal(repr(weight))) for weight in weights.tolist()]


def constant(value: Value) -> str:
    """A value as it must stand in the text of a rule."""
    return Printer(True, [value] if isinstance(value, str) else []).term(value)


class Names:
    """The predicates of one network. They carry a checksum of it, so that two networks never mix their weights."""

    def __init__(self, stem: str, *contents: object) -> None:
        checksum = zlib.crc32(repr(contents).encode(errors="surrogatepass"))
        self.prefix = f"{stem}_{checksum % 16**5:05x}"

    def __call__(self, role: str) -> str:
        return show_name(f"{self.prefix}_{role}")

    def facts(self, role: str, rows: Sequence[Row]) -> Facts:
        return Facts(Pred(f"{self.prefix}_{role}", len(rows[0])), rows)


class Knowledge(NamedTuple):
    rules: Iterable[str]
    facts: Sequence[Statement]
    name: str = ""

    def learned(
        self, method: str, data: Dataset, notes: Mapping[str, object], comments: Iterable[str], **extras: Any
    ) -> Learned:
        """`notes` go into the `@learned` line, and `extras` are further fields of `Learned`."""
        parsed = parse_statements("".join(f"{rule}.\n" for rule in self.rules), f"<{method}>")
        rules = tuple(replace(rule, place=None, bare=()) for rule in parsed if isinstance(rule, Rule))
        columns = {a.name: a.declared for a in data.attributes if a.plain} | dict(data.columns)
        about: dict[str, object] = {"rows": len(data), **notes, **({"network": self.name} if self.name else {})}
        if data.target:
            columns[data.target.name], about = data.target.declared, {"target": data.target.name, **about}
        support = Columns("", tuple(columns.items())), *self.facts
        return Learned(Origin(method, notes_of(**about)), rules, support, (*comments, *data.notes), **extras)


def layered(inputs: Inputs, network: Network, target: Attribute, measure: str = "") -> Knowledge:
    """The network concludes a class of `target` or, given the formula `measure` of its output `v`, a number."""
    sources = [inputs.names, *(range(1, size + 1) for size in network.sizes[1:])]
    weights: list[Row] = []
    thresholds: list[Row] = []
    for depth, layer in enumerate(network.layers, 1):
        for source, line in zip(sources[depth - 1], layer, strict=False):
            weights += ((depth, source, unit, weight) for unit, weight in enumerate(exact(line), 1))
        thresholds += ((depth, unit, threshold) for unit, threshold in enumerate(exact(layer[-1]), 1))
    names = Names(target.name, network.parameters.tolist(), inputs.each, sources[0], measure or target.values)
    facts = [names.facts("weight", weights), names.facts("threshold", thresholds)]

    signals = [names("input"), *(names(f"hidden{depth}") for depth in range(1, len(network.layers))), names("output")]
    rules = [
        *inputs.rules(signals[0], names("weight")),
        f"{any_row(inputs.data) or signals[0] + '(x, _, _)'} → {names('row')}(x)",
    ]
    for depth, unit in enumerate(network.units, 1):
        net = f"sum{{w*v : {signals[depth - 1]}(x, i, v) ∧ {names('weight')}({depth}, i, u, w)}} - t"
        rules.append(
            f"{names('row')}(x) ∧ {names('threshold')}({depth}, u, t) ∧ n = {net} "
            f"→ {signals[depth]}(x, u, {unit.formula})"
        )
    if measure:
        rules.append(f"{signals[-1]}(x, 1, v) → {show_name(target.name)}(x, {measure})")
    elif network.sizes[-1] == 1:
        rules += _either(f"{signals[-1]}(x, 1, v) ∧ v", 0, target)
    else:
        rules.append(_winner(names, target))
        facts.append(_classes(names, target))
    return Knowledge(rules, facts, names.prefix)


def single_layer(inputs: Inputs, layer: Array, target: Attribute) -> Knowledge:
    """Plain formulas in the table's own numbers where they will do, and otherwise weight facts."""
    attributes = inputs.data.attributes
    if len(inputs) > _LONGEST_FORMULA or not all(a.numeric and (a.codes != EMPTY).all() for a in attributes):
        return layered(inputs, Network.of_layer(layer), target)
    cells = " ∧ ".join(f"{show_name(a.name)}(x, v{number})" for number, a in enumerate(attributes, 1))
    units = [_unscaled(inputs, exact(unit)) for unit in layer.T]
    if len(units) == 1:
        weights, threshold = units[0]
        return Knowledge(_either(f"{cells} ∧ {_weighted_sum(weights)}", threshold, target), [])
    names = Names(target.name, units, inputs.names, target.values)
    rules = [
        f"{cells} → {names('output')}(x, {number}, {_weighted_sum(weights, -threshold)})"
        for number, (weights, threshold) in enumerate(units, 1)
    ]
    return Knowledge([*rules, _winner(names, target)], [_classes(names, target)], names.prefix)


def any_row(data: Dataset) -> str:
    """Conditions that hold for every row `x` of a table with these columns, whatever it is called."""
    first = next((attribute for attribute in data.attributes if attribute.plain), None)
    return f"{show_name(first.name)}(x, v) ∧ (unknown(v) ∨ ¬unknown(v))" if first else ""


def _unscaled(inputs: Inputs, unit: Sequence[Number]) -> tuple[list[Number], Number]:
    """The weights and threshold that do to raw cells exactly what the unit does to scaled ones."""
    weights = [multiply(weight, one.scale) for weight, one in zip(unit, inputs.each, strict=False)]
    return weights, total([unit[-1], *(multiply(w, one.centre) for w, one in zip(weights, inputs.each, strict=True))])


def _weighted_sum(weights: Sequence[Number], addend: Number = 0) -> str:
    terms = [f"{show_number(weight)}*v{number}" for number, weight in enumerate(weights, 1)]
    return " + ".join(terms + [show_number(addend)] * bool(addend)).replace("+ -", "- ")


def _either(net: str, threshold: Number, target: Attribute) -> list[str]:
    return [
        f"{net} {sign} {show_number(threshold)} → {show_name(target.name)}(x, {constant(value)})"
        for sign, value in zip(">≤", target.values[::-1], strict=True)
    ]


def _winner(names: Names, target: Attribute) -> str:
    """The greatest output decides. A tie goes to the first unit."""
    output = names("output")
    return (
        f"{output}(x, 1, _) ∧ m = max{{v : {output}(x, _, v)}} ∧ k = min{{u : {output}(x, u, m)}} "
        f"∧ {names('class')}(k, c) → {show_name(target.name)}(x, c)"
    )


def _classes(names: Names, target: Attribute) -> Facts:
    return names.facts("class", list(enumerate(target.values, 1)))
