"""The conditions that a rule is made of, each able to run on a table of bindings through the engine's indexes."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, TypeAlias

import numpy as np

from kbl.analysis.core import Positions, placeholders
from kbl.engine.columns.index import KeyIndex, expand
from kbl.engine.columns.keys import Array
from kbl.engine.columns.relation import ColumnSet
from kbl.logic.builtins import COMPARISONS
from kbl.logic.formulas import Compare, Formula, Not, Pred
from kbl.logic.terms import Value, Var
from kbl.logic.unify import substitute

LITERAL, JOIN = 4.0, 2.5
"""The bits that it takes to write a literal; fewer for a join from a subject or a key, since there are few such."""
MOST_ROWS = 400_000
"""Of one table of bindings."""
EXAMPLE = Var("#example")
"""The column that says which example a row of bindings belongs to."""

Bindings: TypeAlias = dict[Var, Array]
"""A column of codes for each variable. The rows are in the order of their examples."""


@dataclass(eq=False)
class Pattern:
    """A way to consult a relation. In `formula`, placeholder i is its column i; `bound` ones get the rule's values."""

    pred: Pred
    relation: ColumnSet
    bound: Positions
    formula: Formula
    bits: float = LITERAL
    literals: int = 1
    negatable: bool = True

    @cached_property
    def index(self) -> KeyIndex:
        return self.relation.by_key(self.bound)

    @cached_property
    def free(self) -> Positions:
        return tuple(i for i in range(self.relation.arity) if i not in self.bound)

    def column(self, position: int) -> Array:
        return self.index.in_key_order(position, self.relation.columns[position])

    def written(self, positions: Positions, args: tuple[Var, ...]) -> Formula:
        slots = placeholders(self.relation.arity)
        return substitute(self.formula, {slots[i]: arg for i, arg in zip(positions, args, strict=True)})


class Join(NamedTuple):
    """Brings in new variables."""

    pattern: Pattern
    inputs: tuple[Var, ...]
    outputs: tuple[Var, ...]

    @property
    def bits(self) -> float:
        return JOIN if self.pattern.bound[0] == 0 or self.pattern.index.unique else LITERAL

    @property
    def formula(self) -> Formula:
        return self.pattern.written(self.pattern.bound + self.pattern.free, self.inputs + self.outputs)

    def spans(self, bindings: Bindings) -> tuple[Array, Array]:
        return self.pattern.index.spans([bindings[var] for var in self.inputs])

    def values(self, rows: Array) -> Bindings:
        return {var: self.pattern.column(i).take(rows) for i, var in zip(self.pattern.free, self.outputs, strict=True)}


class Lookup(NamedTuple):
    pattern: Pattern
    inputs: tuple[Var, ...]
    negated: bool = False

    @property
    def bits(self) -> float:
        return self.pattern.bits + self.negated  # of two conditions that do the same, the plain one is chosen

    @property
    def formula(self) -> Formula:
        plain = self.pattern.written(self.pattern.bound, self.inputs)
        return Not(plain) if self.negated else plain

    def holds(self, bindings: Bindings) -> Array:
        counts = self.pattern.index.counts([bindings[var] for var in self.inputs])
        return counts == 0 if self.negated else counts > 0


@dataclass(frozen=True, eq=False)
class Scale:
    """The numbers that can be compared. Their ranks order as they do, whatever their size or precision."""

    codes: Array
    ranks: Array
    ascending: Array
    """The code of each rank."""

    def rank(self, codes: Array | int) -> Array:
        return self.ranks.take(self.codes.searchsorted(codes), mode="clip")


class Comparison(NamedTuple):
    """Of two variables, or of one with a constant, which has its `code`. An order has a `scale`."""

    op: str
    inputs: tuple[Var, ...]
    bits: float
    constant: Value = 0
    code: int = 0
    scale: Scale | None = None

    @property
    def formula(self) -> Formula:
        left, right, *_ = *self.inputs, self.constant
        return Compare(self.op, left, right)

    def holds(self, bindings: Bindings) -> Array:
        sides = [*(bindings[var] for var in self.inputs), self.code][:2]
        return COMPARISONS[self.op].run(*(map(self.scale.rank, sides) if self.scale else sides))  # type: ignore[no-any-return,arg-type]


Test: TypeAlias = Lookup | Comparison
Condition: TypeAlias = Join | Test
Body: TypeAlias = tuple[Condition, ...]
"""Each condition comes after the joins that give its inputs."""


def bits_of(body: Body) -> float:
    """The length of a rule with this body."""
    return LITERAL + sum(condition.bits for condition in body)


def literals_in(body: Body) -> int:
    """An equality is written into the other literals, and so is none itself."""
    return sum(c.op != "=" if isinstance(c, Comparison) else c.pattern.literals for c in body)


def only_joins(body: Body) -> bool:
    return all(isinstance(condition, Join) for condition in body)


def taking(bindings: Bindings, rows: Array) -> Bindings:
    return {var: column.take(rows) for var, column in bindings.items()}


def satisfying(body: Body, bindings: Bindings) -> Bindings:
    """The extensions of the bindings under which the body holds; none if there are too many."""
    nothing = bindings[EXAMPLE][:0]
    for condition in body:
        if not len(bindings[EXAMPLE]):
            break
        if isinstance(condition, Join):
            starts, counts = condition.spans(bindings)
            pairs = expand(starts, counts) if 0 < counts.sum() <= MOST_ROWS else [(nothing, nothing)]
            left, right = map(np.concatenate, zip(*pairs, strict=True))
            bindings = taking(bindings, left) | condition.values(right)
        else:
            bindings = taking(bindings, np.flatnonzero(condition.holds(bindings)))
    return bindings
