"""θ-subsumption: finds one way in which some conditions all hold, which is all that a search over rules needs."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol, TypeAlias

from kbl.analysis.core import Positions
from kbl.engine.relations import EMPTY, RowSet, matching
from kbl.logic.formulas import Atom, Formula, Pred, exposed_variables, variables
from kbl.logic.terms import Row, Var, is_value
from kbl.logic.unify import substitute

Binding: TypeAlias = dict[Var, Any]
MAX_TRIES = 2000
"""Rows tried in one search."""


class World(Protocol):
    def rows(self, pred: Pred, positions: Positions, values: Row) -> Collection[Row] | None:
        """The true rows with these values at these positions; None if more positions are needed."""


@dataclass(unsafe_hash=True, slots=True)
class Literal:
    """Its arguments are variables and values."""

    pred: Pred
    args: tuple[Any, ...]
    variables: tuple[Var, ...] = field(init=False, compare=False)

    def __post_init__(self) -> None:
        self.variables = tuple(dict.fromkeys(arg for arg in self.args if type(arg) is Var))

    def rows(self, binding: Binding, world: World) -> Collection[Row] | None:
        args = self.args
        positions = tuple([i for i, arg in enumerate(args) if type(arg) is not Var or arg in binding])
        return world.rows(self.pred, positions, tuple([binding.get(args[i], args[i]) for i in positions]))

    def replacing(self, binding: Mapping[Any, Any]) -> Literal:
        return Literal(self.pred, tuple(binding.get(arg, arg) for arg in self.args))


@dataclass(frozen=True, eq=False)
class Test:
    """A condition that gives no variable a value."""

    variables: tuple[Var, ...]
    holds: Callable[[Binding, Any], bool]
    written: Callable[[], Formula]
    kind: str
    cost: int = 1


Condition: TypeAlias = Literal | Test


class TooHard(Exception):
    """A search was given up. The caller takes whichever answer keeps its rule correct."""


def components(conditions: Iterable[Condition], bound: Collection[Var]) -> list[list[Condition]]:
    """Groups of conditions that share no unbound variable, and so can be matched apart."""
    groups: list[list[Condition]] = []
    homes: dict[Var, list[Condition]] = {}
    for condition in conditions:
        home = None
        for var in condition.variables:
            if var in bound or (other := homes.get(var)) is None or other is home:
                continue
            if home is None:
                home = other
            else:
                homes.update({own: home for member in other for own in member.variables})
                home += other
                other.clear()
        if home is None:
            groups.append(home := [])
        home.append(condition)
        for var in condition.variables:
            homes[var] = home
    return [group for group in groups if group]


class Search:
    def __init__(self, world: World) -> None:
        self._world, self.tries = world, 0

    def match(self, conditions: Sequence[Condition], binding: Binding) -> Binding | None:
        """The binding, extended so that all the conditions hold."""
        waiting = []
        for condition in conditions:
            if not all(map(binding.__contains__, condition.variables)):
                waiting.append(condition)
            elif not (
                condition.holds(binding, self._world)
                if isinstance(condition, Test)
                else condition.rows(binding, self._world)
            ):
                return None
        if len(waiting) < 2:
            return self._branch(waiting, binding) if waiting else binding
        result = binding
        for group in sorted(components(waiting, binding), key=len):
            if (found := self._branch(group, binding)) is None:
                return None
            result = result | found
        return result

    def _branch(self, group: list[Condition], binding: Binding) -> Binding | None:
        literals = [own for own in group if isinstance(own, Literal)]
        anchored = [own for own in literals if any(map(binding.__contains__, own.variables))]
        options = self._options(anchored, binding) or self._options(literals, binding)
        if not options:
            return None
        literal, rows = min(options, key=lambda option: len(option[1]))
        rest = [own for own in group if own is not literal]
        for row in rows:
            self.tries += 1
            if self.tries > MAX_TRIES:
                raise TooHard
            extended = dict(binding)
            pairs = zip(literal.args, row, strict=True)
            fits = all(type(arg) is not Var or extended.setdefault(arg, value) == value for arg, value in pairs)
            if fits and (found := self.match(rest, extended)) is not None:
                return found
        return None

    def _options(self, literals: list[Literal], binding: Binding) -> list[tuple[Literal, Collection[Row]]]:
        options = []
        for literal in literals:
            if (rows := literal.rows(binding, self._world)) is not None:
                if not rows:
                    return [(literal, rows)]
                options.append((literal, rows))
        return options


class _Frozen:
    """Literals taken as facts, with their variables as values."""

    def __init__(self, literals: Iterable[Literal]) -> None:
        self._relations: dict[Pred, RowSet] = {}
        for literal in literals:
            self._relations.setdefault(literal.pred, RowSet()).add(literal.args)

    def rows(self, pred: Pred, positions: Positions, values: Row) -> Collection[Row]:
        relation = self._relations.get(pred, EMPTY)
        return matching(relation, positions, values) if positions else relation


def _as_literal(formula: Formula, outer: Collection[Var]) -> Literal:
    """Anything but a plain atom becomes a predicate of its own, over the variables that it shares."""
    if isinstance(formula, Atom) and all(type(arg) is Var or is_value(arg) for arg in formula.args):
        return Literal(formula.pred, formula.args)
    found = variables(formula)
    numbered = {var: Var(f"{'shared' if var in outer else 'own'}{i}") for i, var in enumerate(found)}
    shared = tuple(var for var in found if var in outer)
    return Literal(Pred(str(substitute(formula, numbered)), len(shared), "/formula"), shared)


def without_redundancy(conditions: Sequence[Formula], fixed: Collection[Var]) -> list[Formula]:
    """Plotkin's reduction: a condition goes if all the conditions can be mapped onto the others."""
    outer, identity = {*fixed, *exposed_variables(*conditions)}, {var: var for var in fixed}
    kept: dict[Any, Formula] = {}
    for condition in conditions:
        kept.setdefault(_as_literal(condition, outer), condition)
    for literal in reversed(list(kept)):
        if literal not in kept or all(var in identity for var in literal.variables):
            continue
        group: list[Any] = next(group for group in components(kept, identity) if literal in group)
        try:
            mapping = Search(_Frozen(other for other in kept if other != literal)).match(group, identity)
        except TooHard:
            continue
        if mapping is not None:
            for gone in set(group).difference(own.replacing(mapping) for own in group):
                del kept[gone]
    return list(kept.values())
