"""A conjunction of conditions that is known to hold in some examples."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from kbl.learn.common.subsumption import Binding, Condition, Literal, Search, Test, TooHard, components
from kbl.learn.examples.scenes import Scene
from kbl.learn.examples.worlds import PARTS, EngineWorld
from kbl.logic.builtins import COMPARISONS
from kbl.logic.formulas import SET, And, Atom, Compare, Formula, Not, conjoin
from kbl.logic.terms import Call, Compound, Number, Value, Var, is_number
from kbl.logic.values import sort_key

Remark = tuple[Any, ...]
"""A line of the trace: text, and the conditions and variables whose names are settled later."""


def written(condition: Condition) -> Formula:
    if isinstance(condition, Test):
        return condition.written()
    if condition.pred.role == PARTS:
        return Compare("=", condition.args[0], Compound(condition.pred.name, condition.args[1:]))
    return Atom(condition.pred.name, condition.args)


def one_of(var: Var, values: Iterable[Value]) -> Test:
    members = frozenset(values)
    listed = tuple(sorted(members, key=sort_key))
    formula = Compare("∈", var, Call(SET, listed)) if listed[1:] else Compare("=", var, listed[0])
    # Numbers are more often a range than a list, so a list of them costs more.
    cost = 1 + sum(2 if is_number(value) else 1 for value in listed) if listed[1:] else 1
    return Test((var,), lambda binding, _: binding[var] in members, lambda: formula, "values", cost)


def between(var: Var, low: Number, high: Number) -> Test:
    formula = And((Compare("≤", low, var), Compare("≤", var, high)))
    return Test((var,), lambda own, _: is_number(own[var]) and low <= own[var] <= high, lambda: formula, "interval")


def comparing(op: str, a: Var, b: Var) -> Test:
    """`=`, `≠`, or `<` between numbers."""
    run = COMPARISONS[op].run

    def holds(own: Binding, _: EngineWorld) -> bool:
        return (op != "<" or (is_number(own[a]) and is_number(own[b]))) and run(own[a], own[b])

    return Test((a, b), holds, lambda: Compare(op, a, b), "compare", 2)


def forbidding(literals: Sequence[Literal], shared: Iterable[Var]) -> Test:
    """`¬(…)`, in which the variables that are not `shared` may be anything."""
    outer = tuple(var for var in dict.fromkeys(shared) if any(var in literal.variables for literal in literals))

    def holds(binding: Binding, world: EngineWorld) -> bool:
        given = {var: binding[var] for var in outer}
        if any(world.may_be_unknown(literal.pred) for literal in literals):
            return world.rules_out(formula(), given)
        return Search(world).match(literals, given) is None

    formula = cache(lambda: conjoin(map(written, literals)))
    return Test(outer, holds, lambda: Not(formula()), "forbid", len(literals))


@dataclass(frozen=True)
class Pattern:
    head: tuple[Var, ...]
    scenes: Sequence[Scene]
    """The examples that it covers. Its conditions are drawn from the first."""
    conditions: tuple[Condition, ...] = ()
    witnesses: Sequence[Binding] = ()
    """For each example, one way in which the conditions hold."""
    remarks: tuple[Remark, ...] = ()

    @classmethod
    def bare(cls, scenes: Sequence[Scene]) -> Pattern:
        """No conditions yet. Arguments that are equal in every example are one variable."""
        columns = list(zip(*(scene.args for scene in scenes), strict=True))
        head = tuple(Var(f"head#{columns.index(column)}") for column in columns)
        return cls(head, scenes, (), [dict(zip(head, scene.args, strict=True)) for scene in scenes])

    @property
    def literals(self) -> list[Literal]:
        return [own for own in self.conditions if isinstance(own, Literal)]

    @property
    def variables(self) -> list[Var]:
        return list(dict.fromkeys([*self.head, *(var for own in self.literals for var in own.variables)]))

    def noting(self, *remark: Any) -> Pattern:
        return replace(self, remarks=(*self.remarks, remark))

    def without(self, *gone: Condition) -> Pattern:
        pattern = replace(self, conditions=tuple(own for own in self.conditions if own not in gone))
        left = pattern.variables
        return replace(pattern, witnesses=[{var: witness[var] for var in left} for witness in self.witnesses])

    def linked_to(self, *more: Condition) -> list[Condition]:
        """The conditions that have to be matched anew if these are added, and these."""
        groups = components([*self.conditions, *more], self.head)
        return [own for group in groups if any(own in group for own in more) for own in group]

    def adding(self, condition: Condition) -> Pattern | None:
        """None if an example would no longer be covered."""
        witnesses, linked = [], None
        try:
            for scene, witness in zip(self.scenes, self.witnesses, strict=True):
                if (found := Search(scene.world).match([condition], witness)) is None:
                    linked = linked or self.linked_to(condition)
                    if not linked[1:] or (found := self.match(scene, linked)) is None:
                        return None
                    found = witness | found
                witnesses.append(found)
        except TooHard:
            return None
        return replace(self, conditions=(*self.conditions, condition), witnesses=witnesses)

    def match(self, scene: Scene, conditions: Sequence[Condition] | None = None) -> Binding | None:
        """How the conditions, or some of them, hold in a scene. Raises `TooHard`."""
        binding = dict(zip(self.head, scene.args, strict=True))
        if any(binding[var] != value for var, value in zip(self.head, scene.args, strict=True)):
            return None
        return Search(scene.world).match(self.conditions if conditions is None else conditions, binding)

    def covers(self, scene: Scene, if_unsure: bool) -> bool:
        try:
            return self.match(scene) is not None
        except TooHard:
            return if_unsure

    def admits(self, counterexamples: Iterable[Scene]) -> Scene | None:
        return next((scene for scene in counterexamples if self.covers(scene, if_unsure=True)), None)
