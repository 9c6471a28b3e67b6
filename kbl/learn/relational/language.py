"""The conditions that are worth trying: what a bias file would declare, worked out from the data."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from kbl.analysis.core import Positions, placeholders
from kbl.engine.columns.coding import decode
from kbl.engine.columns.keys import Array
from kbl.engine.columns.relation import ColumnSet
from kbl.learn.relational.background import Background
from kbl.learn.relational.conditions import JOIN, LITERAL, Body, Comparison, Join, Pattern, Scale
from kbl.learn.relational.kinds import Column, Kinds
from kbl.logic.formulas import And, Atom, Not, Pred
from kbl.logic.terms import Value, Var
from kbl.logic.unify import substitute
from kbl.logic.values import sort_key

_CATEGORIES = 32
"""A column with no more values than this is taken to hold categories."""
_NESTED = 60
"""Conditions on a part, such as "has a long car", for each relation that leads to parts."""
_THRESHOLD = 4.0
_IN_PLACE = 0.7
"""A constant in a literal costs less than one on its own: it saves choosing a variable for that place."""
_PART = Var("#part")


@dataclass(frozen=True)
class Bias:
    """The user's limits."""

    conditions: int
    rules: int | None
    constants: bool
    negation: bool
    recursion: bool


class Constant(NamedTuple):
    value: Value
    code: int
    bits: float


class Language:
    """Variables are named after the joins that give them, so equal rules have equal conditions."""

    def __init__(self, background: Background, kinds: Kinds, target: Pred, bias: Bias) -> None:
        self.background, self.kinds, self.target, self.bias = background, kinds, target, bias
        self.head = placeholders(target.arity, "head")
        self.origin: dict[Var, Column] = {var: (target, i) for i, var in enumerate(self.head)}
        self._constants = {
            (pred, i): self.recurring(column, (pred, i))
            for pred, relation in background.relations.items()
            for i, column in enumerate(relation.columns)
        }
        examples = kinds.relations[target].columns
        self._has_reflexive_example = bool((examples[0] == examples[-1]).any())
        self._joins: dict[tuple[Pattern, tuple[Var, ...], int], Join] = {}
        plain = [self._plain(pred, bound) for pred in background.relations for bound in _bound_positions(pred.arity)]
        self._links = self._by_kinds([pattern for pattern in plain if pattern.free])
        probes = [pattern for pattern in plain if self.can_run(pattern)]
        self._probes = self._by_kinds([*probes, *(own for pattern in probes for own in self._with_constants(pattern))])
        nested = [own for link in probes for own in itertools.islice(self._nested(link), _NESTED)]
        for key, patterns in self._by_kinds(nested).items():
            self._probes[key] += patterns
        codes = kinds.values(kinds.measures) if kinds.measures else np.zeros(0, dtype=np.int32)
        order = np.argsort(np.array(decode(codes, background.book), dtype=object))
        self.scale = Scale(codes, np.argsort(order), codes[order])

    def kind(self, var: Var) -> int:
        return self.kinds.of[self.origin[var]]

    def is_measure(self, var: Var) -> bool:
        return self.origin[var] in self.kinds.measures

    def may_be_equal(self, pair: tuple[Var, Var]) -> bool:
        """`ancestor(x, x)` would be the shortest base case, but needs an example of its own."""
        return pair != self.head or self._has_reflexive_example

    def can_run(self, pattern: Pattern) -> bool:
        return self.background.can_call(pattern.pred, pattern.bound)

    def type_of(self, var: Var) -> Atom | None:
        """A condition that holds for every value of the variable's kind."""
        columns = [column for column, kind in self.kinds.of.items() if kind == self.kind(var)]
        count = len(self.kinds.of_kind(self.kind(var)))
        for pred, position in sorted(columns, key=lambda column: column[0].arity):
            if len(self.kinds.codes[pred, position]) == count and pred not in (self.target, *self.background.computed):
                others = placeholders(pred.arity, f"{var.name}.")
                return Atom.of(pred, (*others[:position], var, *others[position + 1 :]))
        return None

    def constants(self, var: Var) -> list[Constant]:
        return self._constants[self.origin[var]]

    def recurring(self, column: Array, origin: Column) -> list[Constant]:
        """The values worth naming: categories, or the few that are far more frequent than the rest."""
        codes, counts = np.unique(column, return_counts=True)
        if not self.bias.constants or len(codes) < 2:
            return []
        of_kind = len(self.kinds.of_kind(self.kinds.of[origin]))
        are_categories = len(codes) <= _CATEGORIES and (
            of_kind <= _CATEGORIES or (counts.mean() >= 8 and 2 * len(codes) <= of_kind)
        )
        frequent = codes[counts >= (2 if are_categories else max(3 * counts.mean(), len(column) / _CATEGORIES))]
        values = decode(frequent, self.background.book)
        found = map(Constant, values, frequent.tolist(), itertools.repeat(math.log2(len(codes))))
        return sorted(found, key=lambda constant: sort_key(constant.value))

    def threshold(self, op: str, var: Var, rank: int) -> Comparison:
        code = int(self.scale.ascending[rank])
        return Comparison(op, (var,), LITERAL + _THRESHOLD, self.background.book.value(code), code, self.scale)

    def probes(self, variables: Sequence[Var]) -> Iterator[tuple[Pattern, tuple[Var, ...]]]:
        return self._fitting(self._probes, variables)

    def joins(self, variables: Sequence[Var], body: Body) -> Iterator[Join]:
        """One that the body has already is offered again with new variables: a second car of the same train."""
        for pattern, inputs in self._fitting(self._links, variables):
            key = pattern, inputs, sum(condition[:2] == (pattern, inputs) for condition in body)
            if key not in self._joins:
                outputs = tuple(Var(f"v{len(self._joins)}.{i}") for i in pattern.free)
                self.origin.update((var, (pattern.pred, i)) for var, i in zip(outputs, pattern.free, strict=True))
                self._joins[key] = Join(pattern, inputs, outputs)
            yield self._joins[key]

    def _fitting(
        self, patterns: dict[tuple[int, ...], list[Pattern]], variables: Sequence[Var]
    ) -> Iterator[tuple[Pattern, tuple[Var, ...]]]:
        by_kind: dict[int, list[Var]] = {}
        for var in variables:
            by_kind.setdefault(self.kind(var), []).append(var)
        for kinds, group in patterns.items():
            for inputs in itertools.product(*(by_kind.get(kind, ()) for kind in kinds)):
                if len(set(inputs)) == len(inputs):
                    yield from ((pattern, inputs) for pattern in group)

    def _by_kinds(self, patterns: list[Pattern]) -> dict[tuple[int, ...], list[Pattern]]:
        groups: dict[tuple[int, ...], list[Pattern]] = {}
        for pattern in patterns:
            groups.setdefault(tuple(self.kinds.of[pattern.pred, i] for i in pattern.bound), []).append(pattern)
        return groups

    def _plain(self, pred: Pred, bound: Positions) -> Pattern:
        negatable = self.bias.negation and pred not in self.background.undecided
        atom = Atom.of(pred, placeholders(pred.arity))
        return Pattern(pred, self.background.relations[pred], bound, atom, negatable=negatable)

    def _with_constants(self, plain: Pattern) -> Iterator[Pattern]:
        """`colour(x, red)`. The first argument is the subject, which is named only in a binary relation."""
        pred, slots = plain.pred, placeholders(plain.pred.arity)
        if pred in self.background.computed or (pred.arity > 2 and (plain.bound[0] > 1 or len(plain.bound) > 3)):
            return
        for position in plain.free if pred.arity == 2 else set(plain.free) - {0}:
            for value, code, bits in self._constants[pred, position]:
                rows = plain.relation.where(((position, code),))
                atom = substitute(plain.formula, {slots[position]: value})
                negatable = plain.negatable and (pred, position) not in self.kinds.measures
                yield Pattern(pred, rows, plain.bound, atom, LITERAL + _IN_PLACE * bits, negatable=negatable)

    def _nested(self, link: Pattern) -> Iterator[Pattern]:
        """`has_car(x, c) ∧ long(c)` as one test of `x`, so that it can be negated; and the same with `¬long(c)`."""
        if link.pred.arity != 2 or not link.free or link.index.unique:
            return
        (position,), slots = link.free, placeholders(2)
        to_part = substitute(link.formula, {slots[position]: _PART})
        for probe in self._probes.get((self.kinds.of[link.pred, position],), ()):
            if probe.pred == link.pred or (probe.pred, probe.relation.arity - 1) in self.kinds.measures:
                continue
            has = probe.index.counts([link.relation.columns[position]]) > 0
            # The probe's other arguments must not be taken for the link's.
            others: dict[Var, Any] = {slot: Var(f"#other{slot.name}") for slot in placeholders(probe.relation.arity)}
            test = substitute(probe.formula, others | {placeholders(probe.relation.arity)[probe.bound[0]]: _PART})
            negatable = link.negatable and probe.negatable
            for mask, condition in [(has, test), (~has, Not(test))][: 1 + probe.negatable]:
                if mask.any() and not mask.all():
                    rows: ColumnSet = link.relation.keeping(mask)
                    bits = JOIN + probe.bits + (condition is not test)
                    yield Pattern(link.pred, rows, link.bound, And((to_part, condition)), bits, 2, negatable)


def _bound_positions(arity: int) -> Iterator[Positions]:
    """In a wide relation, only the leading arguments are looked up together."""
    yield from dict.fromkeys(
        [
            *((i,) for i in range(arity)),
            *(bound for count in (2, 3) for bound in itertools.combinations(range(min(arity, 4)), count)),
            *((0, i) for i in range(1, arity)),
            tuple(range(arity)),
        ]
    )
