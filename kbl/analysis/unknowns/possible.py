"""Rewrites one core rule into the rule for what is possibly true.

The rewrite follows one order in which the rule could run, so that it knows which variables are soft, but its result
is again a plain conjunction.
"""

from __future__ import annotations

from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING

from kbl.analysis.choices import Choice
from kbl.analysis.core import Absent, Apply, Arg, Build, CoreRule, Goal, Match, Reduce, Same, positions_bound
from kbl.analysis.unknowns.soft import SoftBody, is_any, not_any, unless_any
from kbl.logic.builtins import Builtin, forgiving, lenient
from kbl.logic.formulas import Pred
from kbl.logic.terms import ANY, Compound, Var

if TYPE_CHECKING:
    from kbl.analysis.unknowns.three_valued import ThreeValued

ANYTHING = Builtin("anything", "generator", lambda: (ANY,))
"""In the rule that stands for what is not stated: this argument could be any value."""


@cache
def _constructor(name: str) -> Builtin:
    return lenient(Builtin(name, "function", lambda *args: Compound(name, args)))


class PossibleRule(SoftBody):
    """`inputs` are the head positions that the caller fills, the `soft` ones perhaps with ANY, and gets back.

    After the rule's own arguments come the values to which it has narrowed the soft inputs down, if they are wanted.
    """

    def __init__(self, rule: CoreRule, inputs: tuple[int, ...], soft: tuple[int, ...], program: ThreeValued) -> None:
        super().__init__()
        self._rule, self._program = rule, program
        self._faulty = program.is_faulty(rule)
        self._seen: list[tuple[Goal, list[Arg]]] = []
        self._recursion = program.recursion(rule)
        self._growing: set[Arg] = set()
        self._loose_links: list[Arg] = []
        """The soft values that the arguments of the recursive calls have had."""

        given = {position: self._target(rule.args[position], wild=position in soft) for position in inputs}
        self._translate()
        own = [given[i] if i in given else self._held_back(arg) for i, arg in enumerate(rule.args)]
        narrowed = program.narrowed(rule.head, soft)
        self.args = (*own, *(given[i] if self._recursion.growers else self._value(rule.args[i]) for i in narrowed))
        self.wild = {i for i, arg in enumerate(self.args) if arg in self._soft and i not in given}

    def _translate(self) -> None:
        tests = [
            goal for goal in self._rule.body if type(goal) is Absent or (type(goal) is Apply and goal.result is None)
        ]
        waiting = [goal for goal in self._rule.body if goal not in tests]
        guards = list(tests) if self._recursion.calls else []
        while waiting:
            # What stops a recursion must see a value before the call does, and not only once that has narrowed it.
            for guard in [goal for goal in guards if goal.variables <= self._current.keys()]:
                guards.remove(guard)
                if not self._soft.isdisjoint(map(self._value, guard.args)):
                    self._goal(guard)
            ready = [goal for goal in waiting if self._program.modes.ready(goal, set(self._current))]
            if ready or not self._assume_given(waiting):
                waiting.remove(goal := min(ready or waiting, key=self._looseness))
                self._goal(goal)
        if not (self._recursion.growers and self._loose_links):
            self._look_again()
        for goal in tests:
            self._goal(goal)

    def _look_again(self) -> None:
        """A later goal may have pinned down a value that an earlier one saw as ANY."""
        for goal, values in self._seen:
            if self._has_changed(goal, values) and (type(goal) is not Match or self._can_narrow(goal.pred)):
                self._goal(goal)
        for goal, values in dict(self._seen).items():
            if self._has_changed(goal, values):
                self._goal(goal, exactly=True)

    def _has_changed(self, goal: Goal, values: list[Arg]) -> bool:
        return values != list(map(self._value, goal.terms))

    def _can_narrow(self, pred: Pred) -> bool:
        """Whether knowing one of its arguments can tell more about another."""
        return len(self._program.wild(pred)) > 1 or (pred.arity > 1 and not self._program.modes.enumerable(pred))

    def _assume_given(self, waiting: list[Goal]) -> bool:
        """Take one more head variable to come from the caller, if there is one."""
        results = {getattr(goal, "result", None) for goal in waiting}
        loose = [arg for arg in self._rule.args if type(arg) is Var and arg not in self._current]
        if loose:
            var = min(loose, key=results.__contains__)
            self._current[var] = var
        return bool(loose)

    def _looseness(self, goal: Goal) -> tuple[bool, ...]:
        """Goals that need their caller come last. Of the others, first those linked to what is known, and firm."""
        if type(goal) is not Match:
            return (type(goal) is Apply and goal.builtin is ANYTHING,)
        bound = positions_bound(goal.args, self._current)
        needy, unlinked = not self._program.modes.enumerable(goal.pred), goal.variables.isdisjoint(self._current)
        return False, needy, unlinked, not self._program.wild(goal.pred).issubset(bound)

    def _held_back(self, arg: Arg) -> Arg:
        """Its value, but ANY for one that would grow for ever because the recursion has met a missing value."""
        value = self._value(arg)
        if arg not in self._growing or not self._loose_links:
            return value
        held = self._fresh(soft=True)
        self.body += unless_any(self._loose_links, [Same((held, value))], [is_any(held)])
        return held

    def _target(self, arg: Arg, wild: bool) -> Arg:
        found = super()._target(arg, wild)
        if wild and any(arg in call.variables for call in self._recursion.calls):
            self._loose_links.append(found)
        return found

    def _goal(self, goal: Goal, exactly: bool = False) -> None:
        self._growing.update(g.result for g in self._recursion.growers if g is goal and g.result not in self._current)
        match goal:
            case Match():
                return self._match(goal, exactly)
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

    def _match(self, goal: Match, exactly: bool) -> None:
        program, pred = self._program, goal.pred
        bound = positions_bound(goal.args, set(self._current))
        value_of = self._held_back if goal in self._recursion.calls else self._value
        values = {i: value_of(goal.args[i]) for i in bound}
        soft = tuple(i for i in bound if values[i] in self._soft)
        firm = [i for i in bound if i not in soft]
        inputs = program.inputs_for(pred, firm)
        if exactly or not program.modes.can_call(pred, tuple(firm)):
            inputs = tuple(sorted(inputs + soft))
        elif program.is_plain_column(pred):
            inputs = ()
        soft = tuple(i for i in soft if i in inputs)
        wild = program.wild(pred, inputs, soft)
        narrowed = {
            i: self._narrowing(goal.args[i], values[i], position in wild)
            for position, i in enumerate(program.narrowed(pred, soft), pred.arity)
        }
        args = [values[i] if i in inputs else self._target(arg, i in wild) for i, arg in enumerate(goal.args)]
        self.body.append(Match(program.possible(pred, inputs, soft), (*args, *narrowed.values())))
        if (wild or inputs) and not exactly and not program.is_plain_column(pred):
            # A row with ANY only says that some value may do, so the value that it meets is checked afterwards.
            met = [arg if i in wild else self._value(goal.args[i]) for i, arg in enumerate(args)]
            self._seen = [*self._seen, (goal, met)]

    def _narrowing(self, arg: Arg, given: Arg, wild: bool) -> Arg:
        """A target for what a callee makes of the value that it is given, which cannot disagree with that value."""
        if self._recursion.growers:  # a value that is narrowed down could be built on for ever
            return self._fresh(wild)
        if self._value(arg) is not given:
            return self._target(arg, wild)
        found = self._current[arg] = self._fresh(wild)
        return found

    def _apply(self, goal: Apply | Build, builtin: Builtin) -> None:
        args = tuple(map(self._value, goal.args))
        soft = not self._soft.isdisjoint(args)
        result = None if goal.result is None else self._target(goal.result, soft or (self._faulty and bool(args)))
        self.body.append(Apply(args, result, lenient(builtin) if soft else builtin))

    def _build(self, goal: Build) -> None:
        whole = self._value(goal.result)
        if whole in self._soft:
            parts = tuple(self._target(arg, wild=True) for arg in goal.args)
            exact: list[Goal] = [*map(not_any, parts), Build(parts, whole, goal.name)]  # it may run in either direction
            self.body += unless_any([whole], exact, [is_any(part) for part in parts])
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
        self.body.append(Choice([settled, [*map(not_any, soft), Match(undecided, group), is_any(result)]]))
