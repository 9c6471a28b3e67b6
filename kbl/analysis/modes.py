"""Which arguments a predicate needs from its caller."""

from __future__ import annotations

from collections import OrderedDict
from collections.abc import Callable, Iterable

from kbl.analysis.core import (
    READING,
    Build,
    CoreRule,
    Goal,
    Match,
    RuleSet,
    Same,
    describe,
    pick,
    positions_bound,
    variables_in,
)
from kbl.analysis.graph import Downstream
from kbl.logic.errors import EvaluationError
from kbl.logic.formulas import Pred
from kbl.logic.terms import Var

Call = tuple[Pred, tuple[int, ...]]
"""A predicate and the positions that its caller binds."""


def has_inputs(goal: Goal, bound: set[Var]) -> bool:
    """Whether the goal can run, given relations that can be listed."""
    if type(goal) is Match:
        return True
    if type(goal) is Same:
        return any(type(arg) is not Var or arg in bound for arg in goal.args)
    if type(goal) is Build and (type(goal.result) is not Var or goal.result in bound):
        return True
    return goal.variables <= bound or all(type(arg) is not Var or arg in bound for arg in goal.args)


def run_greedily(goals: Iterable[Goal], bound: set[Var], ready: Callable[[Goal, set[Var]], bool]) -> list[Goal]:
    """Bind all that can be bound, and return the goals that never become ready. Binding more never hurts."""
    stuck = list(goals)
    while True:
        waiting, stuck = stuck, []
        for goal in waiting:
            if ready(goal, bound):
                bound |= goal.variables
            else:
                stuck.append(goal)
        if len(stuck) in (0, len(waiting)):
            return stuck


def _runs(rule: CoreRule, positions: tuple[int, ...], ready: Callable[[Goal, set[Var]], bool]) -> bool:
    bound = set(variables_in(pick(rule.args, positions))) if positions else set()
    return not run_greedily(rule.body, bound, ready) and variables_in(rule.args) <= bound


def _stands_alone(rule: CoreRule) -> bool:
    return _runs(rule, (), has_inputs)


class Modes:
    def __init__(self, rules: RuleSet) -> None:
        self._rules = rules
        self._doubtful = Downstream(rules, lambda pred: not all(map(_stands_alone, rules.rules(pred))))
        self._settled: dict[Call, bool] = {}

    def is_plain(self, pred: Pred) -> bool:
        """Whether it and all that it rests on can be listed."""
        return pred not in self._doubtful

    def enumerable(self, pred: Pred) -> bool:
        return self.can_call(pred, ())

    def ready(self, goal: Goal, bound: set[Var]) -> bool:
        if not has_inputs(goal, bound):
            return False
        return not isinstance(goal, READING) or self.can_call(goal.pred, positions_bound(goal.args, bound))

    def can_call(self, pred: Pred, positions: tuple[int, ...]) -> bool:
        if pred not in self._doubtful:
            return True
        if (pred, positions) not in self._settled:
            self._settle((pred, positions))
        return self._settled[pred, positions]

    def _settle(self, root: Call) -> None:
        """A greatest fixpoint: every call is taken to work until one of its rules is found not to."""
        works: dict[Call, bool] = {root: True}
        users: dict[Call, set[Call]] = {root: set()}
        waiting = OrderedDict.fromkeys([root])  # in turn, so that a caller is checked once for many failed callees

        def ready(goal: Goal, bound: set[Var]) -> bool:
            if not has_inputs(goal, bound):
                return False
            if not isinstance(goal, READING) or goal.pred not in self._doubtful:
                return True
            callee = goal.pred, positions_bound(goal.args, bound)
            if callee in self._settled:
                return self._settled[callee]
            if callee not in works:
                works[callee], users[callee] = True, set()
                waiting[callee] = None
            users[callee].add(call)
            return works[callee]

        while waiting:
            call, _ = waiting.popitem(last=False)
            if works[call] and not all(_runs(rule, call[1], ready) for rule in self._rules.rules(call[0])):
                works[call] = False
                waiting.update(dict.fromkeys(users[call]))
        self._settled.update(works)

    def require(self, pred: Pred, positions: tuple[int, ...]) -> None:
        """Raise, naming the rule and the variable, unless the call works."""
        if self.can_call(pred, positions):
            return
        calls = [(pred, positions)]
        for callee, given in calls:
            for rule in self._rules.rules(callee):
                bound = set(variables_in(pick(rule.args, given)))
                if not _runs(rule, given, has_inputs):
                    needed = [arg for goal in run_greedily(rule.body, bound, has_inputs) for arg in goal.args]
                    loose = [arg for arg in [*needed, *rule.variables] if type(arg) is Var and arg not in bound]
                    raise _unbound(rule, loose)
                stuck = run_greedily(rule.body, bound, self.ready)
                blocked = [goal for goal in stuck if isinstance(goal, READING) and has_inputs(goal, bound)]
                calls += {(goal.pred, positions_bound(goal.args, bound)) for goal in blocked}.difference(calls)
        raise _unbound(rule, rule.variables)


def _unbound(rule: CoreRule, variables: list[Var]) -> EvaluationError:
    name = min(variables, key=lambda var: "#" in var.name).name.partition("#")[0] or "_"
    return EvaluationError.of(
        "unbound-variable",
        f"nothing gives the variable {name} a value in {describe(rule.source)}",
        rule.source.place if rule.source else None,
        f"give {name} a value in the query, or mention it in a condition that is not negated",
    )
