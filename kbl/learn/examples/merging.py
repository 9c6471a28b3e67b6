"""One rule for some examples: the operators of generalisation, in the order in which they are tried."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Sequence

from kbl.engine.program import Program
from kbl.learn.common.staging import stage
from kbl.learn.common.subsumption import Literal, Test, without_redundancy
from kbl.learn.examples.lesson import Lesson
from kbl.learn.examples.near_misses import Narrowing, ranges
from kbl.learn.examples.patterns import Pattern, written
from kbl.learn.examples.scenes import Scene
from kbl.learn.examples.sharing import Sharing, is_attribute
from kbl.learn.examples.worlds import PARTS, EngineWorld, is_argument
from kbl.logic.errors import KblError
from kbl.logic.formulas import Atom, Pred, atoms
from kbl.logic.terms import Var
from kbl.logic.values import sort_key


class Merger:
    """`operators` are those allowed. If `eager`, constants become variables although nothing differs."""

    def __init__(self, lesson: Lesson, rivals: Sequence[Scene], operators: Collection[str], eager: bool) -> None:
        self._lesson, self._rivals, self._operators, self._eager = lesson, rivals, operators, eager

    def merge(self, scenes: Sequence[Scene]) -> Pattern | None:
        """A pattern that covers the examples and no rival, with the conditions that link nothing still in it."""
        operators = self._operators
        sharing = Sharing(self._lesson, scenes, keep_constants=not self._eager)
        sharing.find(retry="drop" in operators)
        if "climb" in operators and len(scenes) > 1:
            sharing.climb()
        if "drop" not in operators and not self._loses_nothing(sharing):
            return None
        pattern: Pattern | None = self._told(sharing)
        for var in filter(is_attribute, sharing.pattern.variables):
            pattern = pattern and self._account_for(pattern, var)
        pattern = pattern and Narrowing(operators).exclude(pattern, self._rivals)
        return pattern and self._with_something_to_test(pattern)

    def _loses_nothing(self, sharing: Sharing) -> bool:
        """A fact is not lost if a wider one that the rules derive, such as block(t) for brick(t), stands for it."""
        scenes = sharing.pattern.scenes
        widened = {fact.args[:1] for fact in sharing.forms if fact not in scenes[0].stated}
        alike = len({len(scene.stated) for scene in scenes}) == 1
        return alike and all(atom.args[:1] in widened for atom in sharing.lost())

    def _told(self, sharing: Sharing) -> Pattern:
        """The pattern, with the steps that led to it as remarks."""
        pattern = sharing.pattern
        seed = pattern.scenes[0]
        pattern = pattern.noting(f"start from {seed}: {seed.atom}")
        for fact, form in sharing.forms.items():
            if form in pattern.conditions:
                how = "keep" if fact in seed.stated or not seed.stated else "infer"
                pattern = pattern.noting(f"{how}: {written(fact)} holds in every example as ", form)
        for atom in sharing.lost():
            pattern = pattern.noting(f"drop: not every example has {atom}")
        for var in filter(is_attribute, pattern.variables):
            values = sorted({witness[var] for witness in pattern.witnesses}, key=sort_key)
            pattern = pattern.noting("variables: ", var, " stands for ", values)
        for test in pattern.conditions:
            if isinstance(test, Test) and test.kind == "climb":
                pattern = pattern.noting("climb: the lowest common class gives ", test)
        return pattern

    def _idle(self, pattern: Pattern) -> list[Literal]:
        """The conditions that say only that there is some value or object, which nothing else mentions."""
        uses = Counter(var for condition in pattern.conditions for var in condition.variables)
        anchored, found = any(uses[var] for var in pattern.head), []
        for literal in pattern.literals:
            free = [
                arg
                for i, arg in enumerate(literal.args)
                if type(arg) is Var and is_attribute(arg) and uses[arg] == literal.args.count(arg) == 1
                if (literal.pred, i) not in self._lesson.object_places
            ]
            rest = [arg for arg in literal.args if arg not in free]
            shapes = literal.pred.role == PARTS and not is_argument(literal.pred.name)
            valued = free and len(rest) <= 1 and all(type(arg) is Var for arg in rest)
            lone = [arg for arg in literal.args if type(arg) is Var and uses[arg] == 1 and arg not in pattern.head]
            adrift = anchored and len(lone) == len(literal.args) > 0
            if (valued or adrift) and not shapes:
                found.append(literal)
        return found

    def _account_for(self, pattern: Pattern, var: Var) -> Pattern | None:
        """Each difference between the examples has to be bridged by an operator that is allowed."""
        operators = self._operators
        users = [condition for condition in pattern.conditions if var in condition.variables]
        if not users or any(isinstance(user, Test) for user in users):
            return pattern
        if "variables" in operators and ("drop" in operators or len(users) > 1):
            return pattern
        if len(pattern.scenes) > 1 and (narrowed := self._with_range(pattern, var, "the examples differ")):
            return narrowed
        if "variables" in operators:
            return pattern
        if "drop" in operators:
            return pattern.without(*users).noting("drop: the examples differ in ", *users[:1])
        return None

    def _with_range(self, pattern: Pattern, var: Var, why: str) -> Pattern | None:
        for test in ranges(pattern, var, self._operators, self._rivals):
            if (narrowed := pattern.adding(test)) and not (test.kind == "interval" and narrowed.admits(self._rivals)):
                return narrowed.noting(f"{test.kind}: {why}, so add ", test)
        return None

    def _with_something_to_test(self, pattern: Pattern) -> Pattern | None:
        idle = self._idle(pattern)
        if len(pattern.scenes) == 1 or len(idle) < len(pattern.conditions) or (idle and "drop" not in self._operators):
            return pattern
        if idle and pattern.without(*idle).admits(self._rivals):
            return pattern
        if not idle and any(scene.literals for scene in pattern.scenes):
            return None
        narrowed: Pattern | None = pattern
        for var in filter(is_attribute, pattern.variables) if idle else pattern.head:
            narrowed = narrowed and self._with_range(narrowed, var, "nothing else is left to test")
        return narrowed

    def finish(self, pattern: Pattern) -> Pattern:
        """Drops the conditions that say nothing, and those that follow from the others."""
        tests = [own for own in pattern.conditions if isinstance(own, Test)]
        listed = [test.variables for test in tests if test.kind == "values"]
        pattern = _reduced(
            pattern.without(*(own for own in tests if own.kind in ("climb", "interval") and own.variables in listed))
        )
        for literal in self._idle(pattern)[::-1] if "drop" in self._operators else ():
            looser = pattern.without(literal)
            # Without a condition that gives it a value, a variable could be neither asked for nor tested.
            needed = {*looser.head, *(var for test in looser.conditions for var in test.variables)}
            bound = {var for other in looser.literals for var in other.variables}
            if needed.intersection(literal.variables) <= bound and not looser.admits(self._rivals):
                pattern = looser.noting("drop: the variable in ", literal, " links nothing")
        for literal in pattern.literals[::-1]:
            looser = pattern.without(literal)
            if self._follows(literal, looser) and not looser.admits(self._rivals):
                pattern = looser.noting("drop: ", literal, " follows from the other conditions")
        return _reduced(pattern)

    def _follows(self, literal: Literal, rest: Pattern) -> bool:
        kb, bound = self._lesson.kb, {var for other in rest.literals for var in other.variables}
        if not bound.issuperset(literal.variables) or not _is_derived_monotonically(literal.pred, kb.state.program):
            return False
        frozen = {var: f"?{var.name}" for var in bound}
        facts = [Atom(own.pred.name, own.replacing(frozen).args) for own in rest.literals if not own.pred.role]
        try:
            return bool(literal.rows(frozen, EngineWorld(stage(kb, facts))))
        except KblError:  # a rule computes with a value that is only a name here
            return False


def _is_derived_monotonically(pred: Pred, program: Program) -> bool:
    if pred not in program.definitions.written:
        return False
    rules = [rule for own in program.reach(pred).preds for rule in program.definitions.written.get(own, ())]
    return not any(guarded for rule in rules for _, guarded in atoms(rule.body))


def _reduced(pattern: Pattern) -> Pattern:
    formulas = {written(condition): condition for condition in pattern.conditions}
    kept = [formulas[formula] for formula in without_redundancy(list(formulas), pattern.head)]
    return pattern.without(*(condition for condition in pattern.conditions if condition not in kept))
