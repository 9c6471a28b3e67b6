"""Describes each example by the facts about it, in an order that does not depend on names or on how it was typed."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from kbl.learn.common.staging import looks_like_object
from kbl.learn.common.subsumption import Literal
from kbl.learn.examples.worlds import EngineWorld
from kbl.logic.formulas import Atom
from kbl.logic.statements import Example
from kbl.logic.terms import Row, Value
from kbl.store.fingerprints import digest


@dataclass(eq=False)
class Scene:
    example: Example
    title: str
    atom: Atom
    world: EngineWorld
    args: Row
    """The arguments of the conclusion that a rule has variables for."""
    label: tuple[tuple[int, Value], ...]
    """The other arguments, with their positions: a class such as the `A` in `grade(s1, A)`."""
    stated: list[Literal]
    """What the example itself says."""
    inferred: list[Literal]
    """What the knowledge base adds."""
    objects: set[Value]
    """The constants whose names do not matter."""

    def __str__(self) -> str:
        return self.title

    @property
    def positive(self) -> bool:
        return not self.atom.denied

    def objects_in(self, literal: Literal) -> list[Value]:
        return [arg for arg in dict.fromkeys(literal.args) if arg in self.objects]

    @cached_property
    def _colours(self) -> dict[Literal, str]:
        """Colour refinement: an object is known by its place in the conclusion and by the facts about it."""
        literals = dict.fromkeys([*self.stated, *self.inferred])
        colour: dict[Any, Any] = {own: [i for i, arg in enumerate(self.args) if arg == own] for own in self.objects}
        for _ in range(3):
            described = {own: (own.pred, [colour.get(arg, arg) for arg in own.args]) for own in literals}
            around: dict[Value, list[str]] = {own: [] for own in self.objects}
            for literal, description in described.items():
                for position, arg in enumerate(literal.args):
                    around.get(arg, []).append(f"{position}{description}")
            colour = {own: [colour[own], digest(sorted(around[own]))] for own in self.objects}
        return {literal: str(description) for literal, description in described.items()}

    @cached_property
    def signature(self) -> tuple[Any, ...]:
        """Orders scenes, the plainest first."""
        colours = sorted(self._colours.values())
        return -len(set(self.args)), len(colours), colours, str(self.atom)

    @cached_property
    def literals(self) -> list[Literal]:
        """Outwards from the conclusion: the link to an object, what it is like, then its other relations."""
        depth = dict.fromkeys(self.args, 0)
        literals = sorted(self._colours, key=lambda own: (self._colours[own], str(own.args)))
        linked = [self.objects_in(literal) for literal in literals]
        while len(depth) < len(self.objects):
            reached = [own for group in linked if any(own in depth for own in group) for own in group]
            unseen = [own for own in reached if own not in depth]
            level = max(depth.values(), default=0) + 1
            depth |= dict.fromkeys(
                unseen or [next(own for group in linked for own in group if own not in depth)], level
            )

        def place(literal: Literal) -> tuple[int, ...]:
            depths = [depth[own] for own in self.objects_in(literal)] or [0]
            return max(depths), min(depths), len(depths)

        return sorted(literals, key=place)

    @cached_property
    def _introductions(self) -> dict[Value, Literal]:
        facts = [literal for literal in reversed(self.literals) if not is_denial(literal)]
        return {own: literal for literal in facts for own in self.objects_in(literal) if own not in self.args}

    def path_to(self, literal: Literal, reached: Collection[Value] = ()) -> list[Literal]:
        """The literal, after those that lead to it from the conclusion's objects or from `reached`, if any do."""
        path = [literal]
        while not any(own in self.args or own in reached for own in self.objects_in(path[0])):
            earlier = [self._introductions.get(own) for own in self.objects_in(path[0])]
            if not (step := next((own for own in earlier if own and own not in path), None)):
                return [literal]
            path.insert(0, step)
        return path


def is_denial(literal: Literal) -> bool:
    return literal.pred == literal.pred.denial


def subjects(args: Row, literals: Sequence[Literal]) -> set[Value]:
    """What is surely an object: the conclusion's arguments, and names that stand first in a fact and recur."""
    uses = Counter(arg for literal in literals for arg in literal.args)
    first = (literal.args[0] for literal in literals if literal.args)
    return {*args, *(own for own in first if type(own) is str and (uses[own] > 1 or looks_like_object(own)))}


def places_of(literals: Iterable[Literal], objects: Collection[Value]) -> Iterator[tuple[Any, int]]:
    """The argument places that hold one of the objects."""
    for literal in literals:
        yield from ((literal.pred, i) for i, arg in enumerate(literal.args) if type(arg) is str and arg in objects)
