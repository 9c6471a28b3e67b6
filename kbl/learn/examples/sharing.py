"""Finds what all the examples share.

Each fact of one example is kept in the most specific form that still holds in all of them. Unlike the product that
Plotkin's least general generalisation takes, this never grows with the number of examples.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import count, product
from typing import Any

from kbl.learn.common.subsumption import Literal, components, without_redundancy
from kbl.learn.examples.hierarchy import Class
from kbl.learn.examples.lesson import Lesson
from kbl.learn.examples.patterns import Pattern, comparing, forbidding, one_of, written
from kbl.learn.examples.scenes import Scene, is_denial
from kbl.logic.formulas import Atom, Pred
from kbl.logic.terms import Value, Var, is_number

MAX_RETRIES = 12
"""How often a fact that did not fit is tried again on fresh copies of its objects."""
_CROWD = 3


def is_attribute(var: Var) -> bool:
    """Whether the variable stands for a value on which examples differ, and not for an object."""
    return var.name.startswith("value")


class Sharing:
    def __init__(self, lesson: Lesson, scenes: Sequence[Scene], keep_constants: bool) -> None:
        self._lesson, self._seed, self._keep_constants = lesson, scenes[0], keep_constants
        self.pattern = Pattern.bare(scenes)
        self.forms: dict[Literal, Literal] = {}
        """The facts of the first example that are kept, each with the condition that it became."""
        self._exact: set[Literal] = set()
        self._origins = dict(self.pattern.witnesses[0])
        self._heads = {own: [var for var in self._origins if self._origins[var] == own] for own in self._seed.args}
        self._serials = count()

    def find(self, retry: bool) -> None:
        self._grow(self._seed.literals)
        if retry:
            self._retry(self._seed.literals)
        if len(self.pattern.scenes) > 1:
            self._restore_names()

    def _add(self, condition: Any) -> bool:
        if condition in self.pattern.conditions:
            return True
        if extended := self.pattern.adding(condition):
            self.pattern = extended
        return extended is not None

    def _fresh(self, kind: str, origin: Value) -> Var:
        var = Var(f"{kind}#{next(self._serials)}")
        self._origins[var] = origin
        return var

    def _grow(self, facts: Sequence[Literal], needed: int = 0) -> bool:
        """Gives up unless the first `needed` facts fit."""
        names = {own: list(variables) for own, variables in self._heads.items()}
        later = []
        for number, fact in enumerate(facts, 1):
            objects = self._seed.objects_in(fact)
            introduces = any(own not in names for own in objects) and not is_denial(fact)
            adrift = introduces and fact not in self._seed.stated and not any(own in names for own in objects)
            fits = not (adrift or is_denial(fact)) and (
                self._keep_exactly(fact, names) or (introduces and number != needed and self._keep_loosely(fact, names))
            )
            if not fits and number <= needed:
                return False
            later += [] if fits or (introduces and not adrift) else [(fact, adrift)]
        for fact, adrift in later:
            named = all(own in names for own in self._seed.objects_in(fact))
            if is_denial(fact):
                self._keep_denial(fact, names)
            elif named and not (adrift and self._keep_exactly(fact, names)):
                self._keep_loosely(fact, names)
        return True

    def _keep_denial(self, fact: Literal, names: dict[Value, list[Var]]) -> bool:
        literal = Literal(Pred(*fact.pred[:2]), tuple(names[a][0] if a in names else a for a in fact.args))
        kept = self._seed.objects.isdisjoint(literal.args) and self._add(forbidding([literal], literal.variables))
        self.forms.update({fact: literal} if kept else {})
        return kept

    def _placements(self, fact: Literal, names: dict[Value, list[Var]]) -> Iterator[tuple[Any, ...]]:
        """The fact's arguments with variables for its objects."""
        new = {own: [self._fresh("object", own)] for own in self._seed.objects_in(fact) if own not in names}
        return product(*((new.get(arg) or names[arg]) if arg in self._seed.objects else [arg] for arg in fact.args))

    def _keep(self, fact: Literal, args: Sequence[Any], names: dict[Value, list[Var]]) -> bool:
        if not self._add(literal := Literal(fact.pred, tuple(args))):
            return False
        self.forms[fact] = literal
        for var in literal.variables:
            if var not in names.setdefault(self._origins[var], []):
                names[self._origins[var]].append(var)
        return True

    def _keep_exactly(self, fact: Literal, names: dict[Value, list[Var]]) -> bool:
        if not self._keep_constants and any(arg not in self._seed.objects for arg in fact.args):
            return False
        kept = [self._keep(fact, args, names) for args in self._placements(fact, names)]
        self._exact.update([fact] if any(kept) else [])
        return any(kept)

    def _keep_loosely(self, fact: Literal, names: dict[Value, list[Var]]) -> bool:
        """Starts with a variable for every value, then puts back each constant or shared variable that fits."""
        values = [i for i, arg in enumerate(fact.args) if arg not in self._seed.objects or (i and is_number(arg))]
        for placed in self._placements(fact, names) if values else ():
            args = [self._fresh("value", fact.args[i]) if i in values else arg for i, arg in enumerate(placed)]
            if values[1:] and self.pattern.adding(Literal(fact.pred, tuple(args))) is None:
                continue
            for i in values:
                earlier = [args[j] for j in values if j < i and fact.args[j] == fact.args[i]]
                for arg in [*[fact.args[i]] * self._keep_constants, *names.get(fact.args[i], ()), *earlier]:
                    literal = Literal(fact.pred, (*args[:i], arg, *args[i + 1 :]))
                    if (linked := self.pattern.adding(literal)) and self._says_something(linked, literal, arg):
                        args[i] = arg
                        break
            if self._keep(fact, args, names):
                return True
        return False

    def _says_something(self, linked: Pattern, literal: Literal, shared: Any) -> bool:
        """Whether it is worth saying that two objects have the same value.

        It is not if they can be one object, or if they are any two of a crowd, unless it keeps counterexamples out.
        """
        owner = literal.args[0]
        users = [own.args[0] for own in self.pattern.literals if shared in own.variables]
        if not users or owner in users or type(owner) is not Var or type(other := users[0]) is not Var:
            return True
        if {owner, other} <= {*linked.head}:
            return True
        related = any({owner, other} <= {*own.variables} for own in linked.literals)
        crowd = len(self._seed.objects.difference(self._seed.args)) > _CROWD
        if (related or not crowd) and not linked.adding(comparing("=", owner, other)):
            return True
        if not (apart := linked.adding(comparing("≠", owner, other))):
            return False
        admitted = [scene for scene in self._lesson.scenes if not scene.positive and self.pattern.covers(scene, False)]
        return _CROWD * sum(not apart.covers(scene, True) for scene in admitted) > len(admitted)

    def _retry(self, facts: list[Literal]) -> None:
        """An object may answer to one object of another example in some respects, and to a second in others."""
        seed = self._seed
        lifted = {own: Var(f"seed#{i}") for i, own in enumerate(seed.objects) if own not in seed.args}
        originals: dict[Any, Literal] = {fact.replacing(lifted): fact for fact in facts}
        groups = [{originals[own] for own in group} for group in components(originals, ())]
        retries = 0
        for fact in facts:
            if fact in self._exact or is_denial(fact) or not any(own in lifted for own in fact.args):
                continue
            path, group = seed.path_to(fact), next(group for group in groups if fact in group)
            before = self.pattern, dict(self.forms), set(self._exact)
            if self._grow([*path, *(own for own in facts if own in group and own not in path)], len(path)):
                self._supersede(before[0], {own for member in group for own in member.args if own in lifted})
                retries += 1
            else:
                self.pattern, self.forms, self._exact = before
            if retries == MAX_RETRIES or len(self.pattern.conditions) > 2 * len(facts):
                break

    def _supersede(self, before: Pattern, objects: set[Value]) -> None:
        """Drops the earlier attempts at these objects that the latest one implies."""
        latest = [written(own) for own in self.pattern.conditions if own not in before.conditions]
        for group in components(before.conditions, before.head):
            if any(self._origins[var] in objects for own in group for var in own.variables):
                earlier = list(map(written, group))
                if set(earlier).isdisjoint(without_redundancy([*latest, *earlier], before.head)):
                    self.pattern = self.pattern.without(*group)

    def _restore_names(self) -> None:
        """An object of the knowledge base that is the same in every example keeps its name."""
        for var in self.pattern.variables:
            if var not in self.pattern.head and not is_attribute(var) and self._lesson.is_known(self._origins[var]):
                self._add(one_of(var, [self._origins[var]]))

    def climb(self) -> None:
        """Puts each variable in the lowest classes that hold its values."""
        hierarchy, facts = self._lesson.hierarchy, set(self._seed.literals)
        for var in self.pattern.variables:
            value, kept = self._origins[var], dict[Class, Any]()
            uses = [fact for fact, form in self.forms.items() if var in form.variables]
            for group in hierarchy.classes(value):
                if isinstance(group.name, Pred):
                    implied = not is_attribute(var)  # an object's own predicates are among its facts
                else:
                    implied = bool(uses) and all(fact.replacing({value: group.name}) in facts for fact in uses)
                if implied or any(hierarchy.implies(lower, group) for lower in kept):
                    continue
                if self._add(test := hierarchy.test(var, group)):
                    self.pattern = self.pattern.without(*(kept[c] for c in kept if hierarchy.implies(group, c)))
                    kept[group] = test

    def lost(self) -> list[Atom]:
        """What the first example says and the others do not."""
        facts = [fact for fact in self._seed.literals if fact in self._seed.stated or not self._seed.stated]
        return [Atom.of(fact.pred, fact.args) for fact in facts if fact not in self.forms]
