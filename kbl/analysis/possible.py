"""Rewrites one core rule into the rule for what is possibly true.

A possible row may hold `ANY`. A variable that may do so is *soft*; the others are *firm*. The rewrite follows one
order in which the rule could run, so that it knows which is which, but its result is again a plain conjunction.
"""

from __future__ import annotations

from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING

from kbl.analysis.choices import Choice
from kbl.analysis.core import Absent, Apply, Arg, Build, CoreRule, Goal, Match, Reduce, Same, positions_bound
from kbl.logic.builtins import COMPARISONS, ONE_OF, Builtin, forgiving, lenient
from kbl.logic.terms import ANY, Compound, Var

if TYPE_CHECKING:
    from kbl.analysis.unknowns import ThreeValued

ANYTHING = Builtin("anything", "generator", lambda: (ANY,))
"""In the rule that stands for what is not stated: this argument could be any value."""


def is_any(arg: Arg) -> Same:
    return Same((arg, ANY))


def _not_any(arg: Arg) -> Apply:
    return Apply((arg, ANY), None, COMPARISONS["≠"])


@cache
def _constructor(name: str) -> Builtin:
    return lenient(Builtin(name, "function", lambda *args: Compound(name, args)))


def unless_any(soft: list[Arg], goals: list[Goal], otherwise: list[Goal]) -> list[Goal | Choice]:
    """`goals` when none of the soft arguments is ANY, `otherwise` when one is."""
    if not soft:
        return list(goals)
    return [Choice([[*map(_not_any, soft), *goals], *([is_any(arg), *otherwise] for arg in soft)])]


class PossibleRule:
    """`inputs` are the head positions that the caller fills, the `soft` ones perhaps with ANY, and gets back."""

    def __init__(self, rule: CoreRule, inputs: tuple[int, ...], soft: tuple[int, ...], program: ThreeValued) -> None:
        self.body: list[Goal | Choice] = []
        self._rule, self._program = rule, program
        self._faulty = program.is_faulty(rule)
        self._current: dict[Var, Arg] = {}
        self._soft: set[Arg] = {ANY}
        self._serial = 0
        self._seen: list[tuple[Goal, list[Arg]]] = []

        given = {position: self._target(rule.args[position], wild=position in soft) for position in inputs}
        self._translate()
        self.args = tuple(given[i] if i in given else self._value(arg) for i, arg in enumerate(rule.args))
        self.wild = {i for i, arg in enumerate(self.args) if arg in self._soft and i not in given}

    def _translate(self) -> None:
        tests = [
            goal for goal in self._rule.body if type(goal) is Absent or (type(goal) is Apply and goal.result is None)
        ]
        waiting = [goal for goal in self._rule.body if goal not in tests]
        while waiting:
            ready = [goal for goal in waiting if self._program.modes.ready(goal, set(self._current))]
            if ready or not self._assume_given(waiting):
                waiting.remove(goal := min(ready or waiting, key=self._looseness))
                self._goal(goal)
        # A later goal may have pinned down a value that an earlier one saw as ANY.
        for goal, values in self._seen:
            if self._has_changed(goal, values) and (type(goal) is not Match or len(self._program.wild(goal.pred)) > 1):
                self._goal(goal)
        for goal, values in dict(self._seen).items():
            if type(goal) is Match and self._has_changed(goal, values):
                self._match(goal, exactly=True)
        for goal in tests:
            self._goal(goal)

    def _has_changed(self, goal: Goal, values: list[Arg]) -> bool:
        return values != list(map(self._value, goal.terms))

    def _assume_given(self, waiting: list[Goal]) -> bool:
        """Take one more head variable to come from the caller, if there is one."""
        results = {getattr(goal, "result", None) for goal in waiting}
        loose = [arg for arg in self._rule.args if type(arg) is Var and arg not in self._current]
        if loose:
            var = min(loose, key=results.__contains__)
            self._current[var] = var
        return bool(loose)

    def _looseness(self, goal: Goal) -> tuple[bool, ...]:
        """Goals that are linked to what is known come first, and among them those that give firm values."""
        if type(goal) is not Match:
            return (type(goal) is Apply and goal.builtin is ANYTHING,)
        bound = positions_bound(goal.args, self._current)
        return False, goal.variables.isdisjoint(self._current), not self._program.wild(goal.pred).issubset(bound)

    def _value(self, arg: Arg) -> Arg:
        return self._current.get(arg, arg) if type(arg) is Var else arg

    def _fresh(self, soft: bool) -> Var:
        self._serial += 1
        var = Var(f"#p{self._serial}")
        if soft:
            self._soft.add(var)
        return var

    def _target(self, arg: Arg, wild: bool) -> Arg:
        """What a goal that yields a value for `arg`, perhaps ANY if `wild`, should put in its place."""
        if type(arg) is Var and arg not in self._current:
            self._current[arg] = arg
            if wild:
                self._soft.add(arg)
            return arg
        known = self._value(arg)
        if known not in self._soft and not wild:
            return known
        found = self._fresh(wild)
        if type(known) is not Var and known is not ANY:
            self.body.append(Apply((known, ANY), found, ONE_OF))
        elif known not in self._soft:
            self.body.append(Choice([[Same((found, known))], [is_any(found)]]))
        elif not wild:
            self.body += unless_any([known], [Same((found, known))], [])
            self._current[arg] = found
        else:
            both = self._current[arg] = self._fresh(soft=True)
            agree = [Same((found, known)), Same((both, known))]
            self.body.append(
                Choice([agree, [is_any(known), Same((both, found))], [is_any(found), Same((both, known))]])
            )
        return found

    def _goal(self, goal: Goal) -> None:
        match goal:
            case Match():
                return self._match(goal)
            case Absent():
                args = tuple(map(self._value, goal.args))
                self.body += self._program.not_certain(goal.pred, args, [arg for arg in args if arg in self._soft])
                return None
            case Same():
                given, other = goal.args if 0 in positions_bound(goal.args, set(self._current)) else goal.args[::-1]
                value = self._value(given)
                self.body.append(Same((self._target(other, value in self._soft), value)))
                if value in self._soft:
                    self._current[given] = self._value(other)
            case Build():
                self._build(goal)
            case Apply() if goal.builtin is ANYTHING:
                self._current.setdefault(goal.result, ANY)
                return None
            case Apply():
                self._apply(goal, forgiving(goal.builtin, True) if self._faulty else goal.builtin)
            case Reduce():
                self._reduce(goal)
        self._seen = [*self._seen, (goal, list(map(self._value, goal.terms)))]
        return None

    def _match(self, goal: Match, exactly: bool = False) -> None:
        program, pred = self._program, goal.pred
        bound = positions_bound(goal.args, set(self._current))
        soft = tuple(i for i in bound if self._value(goal.args[i]) in self._soft)
        firm = [i for i in bound if i not in soft]
        inputs = program.inputs_for(pred, firm)
        if exactly or not program.modes.can_call(pred, tuple(firm)):
            inputs = tuple(sorted(inputs + soft))
        elif program.is_plain_column(pred):
            inputs = ()
        soft = tuple(i for i in soft if i in inputs)
        wild = program.wild(pred, inputs, soft)
        args = [self._value(arg) if i in inputs else self._target(arg, i in wild) for i, arg in enumerate(goal.args)]
        self.body.append(Match(program.possible(pred, inputs, soft), tuple(args)))
        if (wild or inputs) and not exactly and not program.is_plain_column(pred):
            # A row with ANY only says that some value may do, so the value that it meets is checked afterwards.
            met = [arg if i in wild or i in inputs else self._value(goal.args[i]) for i, arg in enumerate(args)]
            self._seen = [*self._seen, (goal, met)]

    def _apply(self, goal: Apply | Build, builtin: Builtin) -> None:
        args = tuple(map(self._value, goal.args))
        soft = not self._soft.isdisjoint(args)
        result = None if goal.result is None else self._target(goal.result, soft or (self._faulty and bool(args)))
        self.body.append(Apply(args, result, lenient(builtin) if soft else builtin))

    def _build(self, goal: Build) -> None:
        whole = self._value(goal.result)
        if whole in self._soft:
            parts = tuple(self._target(arg, wild=True) for arg in goal.args)
            self.body += unless_any([whole], [Build(parts, whole, goal.name)], [is_any(part) for part in parts])
        elif type(whole) is not Var or goal.result in self._current:
            self.body.append(Build(tuple(self._target(arg, wild=False) for arg in goal.args), whole, goal.name))
        elif self._soft.isdisjoint(map(self._value, goal.args)):
            self.body.append(Build(tuple(map(self._value, goal.args)), self._target(whole, wild=False), goal.name))
        else:
            self._apply(goal, _constructor(goal.name))

    def _reduce(self, goal: Reduce) -> None:
        group = tuple(map(self._value, goal.args))
        soft = [arg for arg in group if arg in self._soft]
        uncertain = goal.pred in self._program.uncertain
        result = self._target(goal.result, bool(soft) or uncertain or self._faulty)
        builtin = forgiving(goal.builtin, True) if self._faulty else goal.builtin
        exact: list[Goal] = [replace(goal, args=group, result=result, builtin=builtin)]
        if not uncertain:
            self.body += unless_any(soft, exact, [is_any(result)])
            return
        undecided = self._program.undecided_groups(goal)
        settled = unless_any(soft, [Absent(undecided, group), *exact], [is_any(result)])
        self.body.append(Choice([settled, [*map(_not_any, soft), Match(undecided, group), is_any(result)]]))
