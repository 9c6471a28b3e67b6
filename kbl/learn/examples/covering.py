"""Covers all the examples with as short a set of rules as can be found."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Sequence
from math import inf
from typing import Any

from kbl.learn.common.subsumption import Test
from kbl.learn.examples.lesson import Lesson
from kbl.learn.examples.merging import Merger
from kbl.learn.examples.patterns import Pattern, written
from kbl.learn.examples.scenes import Scene
from kbl.logic.formulas import variables
from kbl.logic.terms import Var
from kbl.logic.unify import substitute

OPERATORS = ("variables", "drop", "climb", "interval", "values", "disjoin", "forbid", "compare")
_NARROWING = ("interval", "values", "forbid", "compare")
_PATIENCE = 6
"""A rule is finished once this many of the nearest examples in a row could not be merged into it."""
_RULE_COST = 2


class Clash(Exception):
    def __init__(self, pairs: list[tuple[Scene, Scene]]) -> None:
        self.pairs = pairs
        """Each example, with a rival that no rule can tell from it."""


def _cost(patterns: Sequence[Pattern]) -> int:
    """A condition that several rules share counts once."""
    costs: dict[object, int] = {}
    for condition in (own for pattern in patterns for own in pattern.conditions):
        formula = written(condition)
        blank = substitute(formula, dict.fromkeys(variables(formula), Var("_#")))
        costs[blank] = condition.cost if isinstance(condition, Test) else 1
    return _RULE_COST * len(patterns) + sum(costs.values())


class Covering:
    """With `chosen` operators, those are applied and no others. Otherwise all work together."""

    def __init__(self, lesson: Lesson, examples: Sequence[Scene], rivals: Sequence[Scene], chosen: Collection[str]):
        self._lesson, self._chosen = lesson, chosen
        self._examples = sorted(examples, key=lambda scene: scene.signature)
        self._rivals = sorted(rivals, key=lambda scene: scene.signature)
        self._fullest = self._merger(())

    def _merger(self, left_out: Collection[str]) -> Merger:
        eager = "variables" in self._chosen and len(self._examples) == 1
        return Merger(self._lesson, self._rivals, set(self._chosen or OPERATORS).difference(left_out), eager)

    def rules(self) -> list[Pattern]:
        best = self._cover(self._fullest, inf)
        tests = [own for pattern in best for own in pattern.conditions if isinstance(own, Test)]
        narrowing = sum(test.cost for test in tests if test.kind in _NARROWING)
        # A long list of values or exceptions may only be standing in for a second rule.
        for left_out in (_NARROWING, ("values",)) if narrowing > _RULE_COST and not self._chosen else ():
            best = self._cover(self._merger(left_out), _cost(best)) or best
        return best

    def _cover(self, merger: Merger, limit: float) -> list[Pattern]:
        """None of it, unless it costs less than `limit`."""
        found: list[Pattern] = []
        left = self._examples
        while left:
            pattern = merger.finish((merger.merge(left) if left[1:] else None) or self._grown(merger, left))
            found.append(pattern)
            if _cost(found) >= limit:
                return []
            left = [scene for scene in left if scene not in pattern.scenes and not pattern.covers(scene, False)]
        for pattern in found[:-1]:
            others = [other for other in found if other is not pattern]
            own = [scene for scene in self._examples if scene in pattern.scenes or pattern.covers(scene, False)]
            if all(any(other.covers(scene, False) for other in others) for scene in own):
                found = others
        return found

    def _grown(self, merger: Merger, examples: Sequence[Scene]) -> Pattern:
        """The rule for the first example, merged with the others from the nearest on."""
        seed, *others = examples
        pattern = self._fullest.merge([seed])
        if pattern is None:
            raise Clash(self._clashes(seed))
        failures, features = 0, _features(seed)
        for scene in sorted(others, key=lambda scene: -(features & _features(scene)).total()):
            if failures < _PATIENCE and not pattern.covers(scene, False):
                merged = merger.merge([*pattern.scenes, scene])
                pattern, failures = (merged, 0) if merged else (pattern, failures + 1)
        return pattern

    def _clashes(self, stuck: Scene) -> list[tuple[Scene, Scene]]:
        operators, pairs = self._chosen or OPERATORS, []
        for example in self._examples:
            if self._fullest.merge([example]) is None:
                alone = (r for r in self._rivals if not Merger(self._lesson, [r], operators, False).merge([example]))
                pairs += [(example, rival) for rival in alone]
        return pairs or [(stuck, rival) for rival in self._rivals]


def _features(scene: Scene) -> Counter[object]:
    roles: dict[Any, Any] = dict.fromkeys(scene.objects) | {own: (i,) for i, own in enumerate(scene.args)}
    return Counter(literal.replacing(roles) for literal in scene.literals)
