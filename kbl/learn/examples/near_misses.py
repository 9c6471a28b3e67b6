"""Narrows a pattern until it admits no counterexample, by what tells each one from the examples."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import combinations, count
from typing import Any

from kbl.learn.common.staging import is_placeholder
from kbl.learn.common.subsumption import Binding, Literal, Test, TooHard, components
from kbl.learn.examples.patterns import Pattern, between, comparing, forbidding, one_of
from kbl.learn.examples.scenes import Scene, is_denial
from kbl.learn.examples.sharing import is_attribute
from kbl.learn.examples.worlds import PARTS
from kbl.logic.terms import Value, Var, is_number
from kbl.logic.values import sort_key

_MAX_VALUES = 20
"""Values that are looked for in one scene, for one variable."""


def _values(pattern: Pattern, var: Var, scenes: Sequence[Scene]) -> Iterator[list[Any]]:
    """For each scene, the values that the variable can have there."""
    found: list[Value] = []
    conditions = pattern.linked_to(Test((var,), lambda binding, _: binding[var] not in found, NotImplemented, ""))
    for scene in scenes:
        if len(conditions) == 2 and isinstance(only := conditions[0], Literal) and only.args.count(var) == 1:
            rows = only.rows(dict(zip(pattern.head, scene.args, strict=True)), scene.world)
            yield sorted({row[only.args.index(var)] for row in rows or ()}, key=sort_key)
            continue
        found.clear()
        try:
            while len(found) < _MAX_VALUES and (witness := pattern.match(scene, conditions)):
                found.append(witness[var])
        except TooHard:
            pass
        yield sorted(found, key=sort_key)


def ranges(pattern: Pattern, var: Var, operators: Collection[str], rivals: Sequence[Scene] = ()) -> Iterator[Test]:
    """The narrowest interval and value set that the examples allow, keeping clear of the rivals' values."""
    options = list(_values(pattern, var, pattern.scenes))
    if not all(options):
        return
    if any(values[1:] for values in options):
        avoided = {value for values in _values(pattern, var, rivals) for value in values}
        options = [[value for value in values if value not in avoided] or values for values in options]
    popular = Counter(value for values in options for value in values)
    chosen = {max(values, key=popular.__getitem__) for values in options}
    if "interval" in operators and len(chosen) > 1 and all(map(is_number, popular)):
        spans = [[min(values, key=lambda v: abs(v - centre)) for values in options] for centre in min(options, key=len)]
        for low, high in sorted({(min(span), max(span)) for span in spans}, key=lambda ends: ends[1] - ends[0]):
            yield between(var, low, high)
    if ("values" in operators or len(chosen) == 1) and not any(map(is_placeholder, chosen)):
        yield one_of(var, chosen)


def _reach(facts: Sequence[Literal], pattern: Pattern) -> bool:
    """Whether the facts say anything of the conclusion's objects."""
    return any(var in pattern.head for fact in facts for var in fact.variables)


class Narrowing:
    def __init__(self, operators: Collection[str]) -> None:
        self._operators, self._serials = operators, count()

    def exclude(self, pattern: Pattern, counterexamples: Sequence[Scene]) -> Pattern | None:
        """None if some counterexample cannot be told from the examples."""
        added: list[tuple[Test, list[Scene]]] = []
        try:
            admitted = {scene: way for scene in counterexamples if (way := pattern.match(scene)) is not None}
            for _ in range(2 * len(admitted) + 10):
                if not admitted or (best := self._best(pattern, admitted)) is None:
                    break
                pattern, test, left = best
                added.append((test, [scene for scene in admitted if scene not in left] or list(admitted)[:1]))
                admitted = left
        except TooHard:
            return None
        if admitted:
            return None
        for test, _ in added[:-1]:
            if not (looser := pattern.without(test)).admits(counterexamples):
                pattern = looser
        for test, excluded in added:
            if test in pattern.conditions:
                pattern = pattern.noting(
                    f"{test.kind}: add ", test, f", which rules out {', '.join(map(str, excluded))}"
                )
        return pattern

    def _best(self, pattern: Pattern, admitted: dict[Scene, Binding]) -> tuple[Pattern, Test, dict[Scene, Any]] | None:
        """Of the conditions that speak against the first counterexample, the one that rules out most for its length."""
        best, merit = None, -1.0
        scene, witness = next(iter(admitted.items()))
        for test in self._candidates(pattern, scene, witness, list(admitted)):
            if len(admitted) / test.cost <= merit or test.holds(witness, scene.world):
                continue
            if narrowed := pattern.adding(test):
                linked, left = pattern.linked_to(test), {}
                for other, way in admitted.items():
                    if (again := way if test.holds(way, other.world) else pattern.match(other, linked)) is not None:
                        left[other] = way | again
                if (gain := (len(admitted) - len(left)) / test.cost) > merit:
                    best, merit = (narrowed, test, left), gain
                if merit == len(admitted):
                    break
        return best

    def _candidates(self, pattern: Pattern, scene: Scene, witness: Binding, rivals: list[Scene]) -> Iterator[Test]:
        variables, heads = pattern.variables, {var: witness[var] for var in pattern.head}
        if "forbid" in self._operators:
            yield from self._forbidden(pattern, scene, {var: witness[var] for var in variables})
            if len(variables) > len(set(pattern.head)):
                yield from self._forbidden(pattern, scene, heads)
        settled = {
            var for own in pattern.literals if len(own.rows(heads, scene.world) or ()) == 1 for var in own.variables
        }
        for var in variables:
            # Where an example has this very value and no other, no range can leave it out.
            shared = var in settled and any(own[var] == witness[var] for own in pattern.witnesses)
            if (is_attribute(var) or is_number(witness[var])) and not shared:
                yield from ranges(pattern, var, self._operators, rivals)
        places = {arg: (own.pred, i) for own in pattern.literals for i, arg in enumerate(own.args)}
        for a, b in combinations(variables, 2) if "compare" in self._operators else ():
            alike = not (is_attribute(a) and is_attribute(b)) or places[a] == places[b]
            if alike and witness[a] == witness[b]:
                yield comparing("≠", a, b)
            if is_number(witness[a]) and is_number(witness[b]):
                yield from (comparing("<", a, b), comparing("<", b, a))
        if "forbid" in self._operators:
            yield from self._differences(pattern, scene)
        if "values" in self._operators and not pattern.literals:
            yield from (test for var in variables for test in ranges(pattern, var, self._operators, rivals))

    def _forbidden(self, pattern: Pattern, scene: Scene, witness: Binding) -> Iterator[Test]:
        """Each fact of the counterexample, said of the pattern's variables."""
        names: dict[Any, Var] = {value: var for var, value in reversed(witness.items()) if value in scene.objects}
        attributes = {(own.pred, own.args[:1]) for own in pattern.literals if any(map(is_attribute, own.variables))}
        counts = Counter((fact.pred, fact.args[:1]) for fact in scene.literals)
        facts = [fact for fact in scene.literals if not is_denial(fact) and fact.pred.role != PARTS]
        for fact in sorted(facts, key=lambda own: (own not in scene.stated, not scene.objects.issuperset(own.args))):
            # Which values an attribute may have is for a range to say.
            subject = tuple(names.get(arg) for arg in fact.args[:1])
            if counts[fact.pred, fact.args[:1]] == 1 and (fact.pred, subject) in attributes:
                continue
            path = scene.path_to(fact, names)
            objects = {own: self._local() for step in path for own in scene.objects_in(step)} | names
            values = [arg for arg in fact.args if arg not in objects]
            if not any(map(is_number, values)):
                yield forbidding([step.replacing(objects) for step in path], witness)
            if values:
                anything = objects | {value: self._local() for value in values}
                yield forbidding([step.replacing(anything) for step in path], witness)

    def _differences(self, pattern: Pattern, scene: Scene) -> Iterator[Test]:
        """For each group of objects in the counterexample, as few facts as no example has all at once."""
        names: dict[Any, Var] = {own: self._local() for own in sorted(scene.objects, key=sort_key)}
        names |= dict(zip(scene.args, pattern.head, strict=True))
        facts = [fact.replacing(names) for fact in scene.literals if not is_denial(fact)]
        groups: list[Any] = components(facts, pattern.head)
        for group in (own for own in groups if own[1:] and pattern.adding(forbidding(own, pattern.head))):
            for order in (group, group[::-1]):
                kept = group
                for fact in sorted(order, key=lambda own: not any(map(is_number, own.args))):
                    fewer = [other for other in kept if other != fact]
                    linked = len(components(fewer, pattern.head)) == 1 and _reach(fewer, pattern) >= _reach(
                        kept, pattern
                    )
                    kept = fewer if linked and pattern.adding(forbidding(fewer, pattern.head)) else kept
                yield forbidding(kept, pattern.head)

    def _local(self) -> Var:
        return Var(f"local#{next(self._serials)}")
