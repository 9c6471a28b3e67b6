"""Backward chaining as a rewrite: each predicate is computed only for the arguments that are asked for (magic sets)."""

from __future__ import annotations

from collections.abc import Callable, Collection, Container, Sequence
from dataclasses import dataclass, field, replace
from itertools import filterfalse
from typing import NamedTuple

from kbl.analysis.core import (
    READING,
    Apply,
    Arg,
    Build,
    CoreRule,
    Goal,
    Match,
    RuleSet,
    Same,
    copy_rule,
    helper_pred,
    pick,
    placeholders,
    positions_bound,
    variables_in,
)
from kbl.analysis.graph import Components, callees
from kbl.analysis.modes import Modes, run_greedily
from kbl.logic.formulas import Pred
from kbl.logic.terms import Var

Order = Callable[[tuple[Goal, ...], frozenset[Var], tuple[Pred, ...]], list[Goal]]
"""Orders goals, given the variables bound so far and the predicates of the caller's own recursion."""

_USES_BEFORE_SHARING = 2


class Use(NamedTuple):
    """A predicate as it is called. With no bound position it is computed whole, under its own name."""

    pred: Pred
    bound: tuple[int, ...] = ()
    single: bool = False
    """Whether it is asked for a fixed few arguments, not for as many as there is data."""

    @property
    def answers(self) -> Pred:
        return self._named("for", self.pred.arity) if self.bound else self.pred

    @property
    def wanted(self) -> Pred:
        return self._named("wanted", len(self.bound))

    def _named(self, role: str, arity: int) -> Pred:
        return self.pred.as_role(f"{role}{','.join(map(str, self.bound))}{'!' * self.single}", arity)


@dataclass
class Rewritten:
    root: Use
    seeds: Pred
    """Holds the arguments that the caller asks for. It is an input."""
    rules: dict[Pred, list[CoreRule]] = field(default_factory=dict)
    uses: dict[Pred, Use] = field(default_factory=dict)
    """By the name of their answers."""
    calls: dict[Use, None] = field(default_factory=dict)
    """Uses whose answers are left to the caller to supply."""
    relied_on: set[Pred] = field(default_factory=set)
    """Derived predicates that were taken as already computed."""


class Demand:
    """`complete` predicates are at hand. A rule that begins with a `focus` predicate passes its rows on as demand."""

    def __init__(
        self,
        rules: RuleSet,
        modes: Modes,
        components: Components,
        order: Order,
        complete: Container[Pred],
        focus: Collection[Pred] = (),
    ) -> None:
        self._rules, self._modes, self._components, self._order = rules, modes, components, order
        self._complete, self._focus = complete, focus
        self._whole: set[Pred] = set()

    def rewrite(self, root: Use, one_level: bool = False) -> Rewritten:
        """With `one_level`, only the root is defined: what it asks of others is derived, but not their answers."""
        self._one_level = one_level
        while True:
            self._uses_of: dict[Pred, list[Use]] = {}
            self._result = Rewritten(self._use(root.pred, root.bound, root.single), root.wanted.as_role("seeds"))
            self._waiting: list[Use] = []
            self._need(self._result.root)
            while self._waiting:
                self._define(self._waiting.pop())
            # What is computed whole anyway also serves the calls that would ask for a part.
            uses = self._result.uses.values()
            whole = {use.pred for use in uses if not use.bound}
            if not any(use.bound and use.pred in whole for use in uses):
                break
            self._whole |= whole
        result = self._result
        if result.root.wanted in result.rules:
            self._emit(copy_rule(result.root.wanted, result.seeds))
        elif result.root.bound:
            result.seeds = result.root.wanted
        return result

    def _use(self, pred: Pred, bound: tuple[int, ...], single: bool) -> Use:
        if not bound or pred in self._whole or pred in self._complete or not self._rules.rules(pred):
            return Use(pred)
        use = Use(pred, bound, single)
        if self._components[pred].recursive and not self._is_tail_call(use):
            use = Use(pred, bound)
        # Each use copies the predicate's rules, so past a few, a call makes do with one that binds less.
        known = self._uses_of.setdefault(pred, [])
        if use not in known and len(known) >= _USES_BEFORE_SHARING and not self._components[pred].inventing:
            looser = [other for other in known if not other.single and set(other.bound) <= set(bound)]
            use = max(looser, key=lambda other: len(other.bound), default=Use(pred, bound))
        if use not in known:
            known.append(use)
        return use

    def _need(self, use: Use) -> None:
        if use.answers in self._result.uses or not self._rules.rules(use.pred):
            return
        if use.pred in self._complete:
            self._result.relied_on.add(use.pred)
        elif self._one_level and use != self._result.root:
            self._result.calls[use] = None
        else:
            self._result.uses[use.answers] = use
            self._waiting.append(use)

    def _emit(self, rule: CoreRule) -> None:
        if rule.body != (Match(rule.head, rule.args),):
            self._result.rules.setdefault(rule.head, []).append(rule)

    def _define(self, use: Use) -> None:
        if use.single and self._components[use.pred].recursive:
            self._define_tail_calls(use)
            return
        rules = self._rules.rules(use.pred)
        if not use.bound and not self._focus and self._modes.is_plain(use.pred) and not self._is_costly(use.pred):
            self._result.rules[use.pred] = list(rules)  # nothing below it is worth asking for in part
            for callee in filterfalse(self._result.uses.__contains__, callees(rules)):
                self._need(Use(callee))
            return
        for rule in rules:
            start = [Match(use.wanted, pick(rule.args, use.bound))] if use.bound else []
            goals = rule.body
            if goals and type(goals[0]) is Match and goals[0].pred in self._focus:
                self._need(Use(goals[0].pred))
                start, goals = [goals[0]], goals[1:]
            body = self._body(rule, goals, start, use.single)
            self._emit(rule if body is rule.body else CoreRule(use.answers, rule.args, body, rule.source))

    def _body(self, rule: CoreRule, goals: tuple[Goal, ...], start: list[Match], single: bool) -> tuple[Goal, ...]:
        """The goals with each call renamed to its use, emitting the rule that passes demand to each."""
        own = self._components[rule.head].preds
        if not start and not self._has_lead(goals, own):
            for reading in rule.readings:
                self._need(Use(reading.pred))
            return goals
        body: list[Goal] = list(start)
        bound = set(start[0].variables) if start else set()
        fixed = set(bound) if single else set()
        focused, computed = set(bound), set[Var]()
        for goal in self._order(goals, frozenset(bound), own):
            led = any(arg in focused if type(arg) is Var else arg is not None for arg in goal.args)
            if isinstance(goal, READING):
                positions = positions_bound(goal.args, bound)
                if self._modes.enumerable(goal.pred):
                    if not start and not (led and goal.pred not in own and self._is_costly(goal.pred)):
                        positions = ()
                    elif goal.pred in own:  # demand for computed values could go on for ever
                        positions = positions_bound(goal.args, bound - computed)
                use = self._use(goal.pred, positions, variables_in(pick(goal.args, positions)) <= fixed)
                self._need(use)
                if asked := pick(goal.args, use.bound):
                    if self._is_costly(use.pred) or self._components[rule.head].recursive:
                        body = self._traceable(body, asked, rule)
                    self._emit(CoreRule(use.wanted, asked, self._filter(body, asked, use, bool(start)), rule.source))
                    goal = replace(goal, pred=use.answers)
            new = goal.variables - bound
            builds = type(goal) is Apply or (type(goal) is Build and goal.result in new)
            if builds or (isinstance(goal, Same | Build) and not computed.isdisjoint(goal.variables)):
                computed |= new
            if led:
                focused |= new
            bound |= new
            body.append(goal)
        return tuple(body)

    def _traceable(self, before: list[Goal], asked: tuple[Arg, ...], rule: CoreRule) -> list[Goal]:
        """The goals before a call, as a relation of their own if they compute what is asked.

        An answer for `t` or `n - 1` then finds the `[h | t]` or the `n` that waits for it, and need not try them all.
        """
        matched = [goal.variables for goal in before if type(goal) is Match]
        if not matched or variables_in(asked) <= frozenset().union(*matched):
            return before
        row = tuple(dict.fromkeys(term for goal in before for term in goal.terms if type(term) is Var))
        pred = helper_pred("waiting", len(row))
        self._emit(CoreRule(pred, row, tuple(before), rule.source))
        return [Match(pred, row)]

    def _filter(self, before: list[Goal], asked: tuple[Arg, ...], use: Use, started: bool) -> tuple[Goal, ...]:
        """The goals that select what a callee is asked for.

        Waiting for the answers of earlier calls ties caller and callees into one large recursion. For a cheap callee
        that costs more than it saves, so it does without them if it can.
        """
        if not started or self._is_costly(use.pred) or not variables_in(asked) <= before[0].variables:
            return tuple(before)
        return tuple(
            goal
            for goal in before
            if goal is before[0] or (type(goal) is Apply and goal.variables <= before[0].variables)
        )

    def _has_lead(self, goals: Sequence[Goal], own: Container[Pred]) -> bool:
        """Whether a rule that is computed whole has anything to pass on. Most have not, and need no ordering."""
        readings = [goal for goal in goals if isinstance(goal, READING)]
        if any(not self._modes.enumerable(goal.pred) for goal in readings):
            return True
        constants = any(type(arg) is not Var and arg is not None for goal in goals for arg in goal.args)
        return constants and any(goal.pred not in own and self._is_costly(goal.pred) for goal in readings)

    def _is_costly(self, pred: Pred) -> bool:
        return pred not in self._complete and self._components[pred].costly

    def _is_tail_call(self, use: Use) -> bool:
        """Whether each recursive call comes last and hands its answers back unchanged."""
        component = self._components[use.pred]
        if len(component.preds) > 1 or not self._modes.enumerable(use.pred) or component.inventing:
            return False
        free = [i for i in range(use.pred.arity) if i not in use.bound]
        for rule in self._rules.rules(use.pred):
            calls = [goal for goal in rule.readings if goal.pred == use.pred]
            if not calls:
                continue
            rest = [goal for goal in rule.body if goal is not calls[0]]
            answers, bound = pick(rule.args, free), set(variables_in(pick(rule.args, use.bound)))
            if len(calls) > 1 or pick(calls[0].args, free) != answers or len(variables_in(answers)) < len(free):
                return False
            if any(isinstance(goal, Apply | Build) and goal.result is not None and goal.args for goal in rest):
                return False
            if run_greedily(rest, bound, self._modes.ready) or not bound.isdisjoint(answers):
                return False
            if not variables_in(pick(calls[0].args, use.bound)) <= bound:
                return False
        return True

    def _define_tail_calls(self, use: Use) -> None:
        """Follow the calls and answer only the first, so that a chain of n calls does not make n² answers."""
        first = placeholders(len(use.bound), "#first")
        reached = use.wanted.as_role("reached", 2 * len(first))
        self._emit(CoreRule(reached, first + first, (Match(use.wanted, first),)))
        for rule in self._rules.rules(use.pred):
            call = next((goal for goal in rule.readings if goal.pred == use.pred), None)
            start = Match(reached, first + pick(rule.args, use.bound))
            body = self._body(rule, tuple(goal for goal in rule.body if goal is not call), [start], single=False)
            if call:
                self._emit(CoreRule(reached, first + pick(call.args, use.bound), body, rule.source))
            else:
                given = dict(zip(use.bound, first, strict=True))
                args = tuple(given.get(i, arg) for i, arg in enumerate(rule.args))
                self._emit(CoreRule(use.answers, args, body, rule.source))
