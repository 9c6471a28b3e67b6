"""Finds every way in which some true atoms, and all that they rest on, are derived: one more rewrite of the rules."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from kbl.analysis.core import (
    Absent,
    Apply,
    CoreRule,
    Goal,
    Match,
    Reduce,
    copy_rule,
    helper_pred,
    placeholders,
    remembered,
    stated,
)
from kbl.analysis.demand import Use
from kbl.analysis.graph import invents
from kbl.engine.model import Model
from kbl.engine.program import Scheduler, Variant
from kbl.engine.relations import EMPTY, Relation, RowSet
from kbl.engine.rows.codegen import Relations
from kbl.logic.errors import LimitError
from kbl.logic.formulas import Pred
from kbl.logic.limits import Limits
from kbl.logic.terms import Row

_ALL_SPLITS_UP_TO = 300_000
"""A transitive rule can split a chain in very many ways. Past this many facts, only its last step is split off."""


def used(pred: Pred) -> Pred:
    return pred.as_role("used")


def is_premise(goal: Goal) -> bool:
    """Whether a proof goes on into the rows that this goal reads."""
    return isinstance(goal, Match | Reduce) and goal.shown is not None and not goal.pred.role.endswith("/unstated")


class _Tracing:
    """`instances` maps each rule to a predicate that holds the values of its variables, for the atoms in use."""

    def __init__(self, variant: Variant, root: Pred, whole: frozenset[Pred], stepwise: bool) -> None:
        self._variant = variant
        self.seeds, self.everything = helper_pred("seeds", root.arity), helper_pred("traced", 0)
        self.instances: list[tuple[CoreRule, Pred]] = []
        self._rules: dict[Pred, list[CoreRule]] = {used(root): [copy_rule(used(root), self.seeds)]}
        self.focus = {used(root)}
        self.indexed: set[Pred] = set()
        self.scheduler = Scheduler(self, variant.scheduler.lock, self.focus)
        waiting = [root]
        while waiting:
            pred = waiting.pop()
            for rule in variant.three_valued.rules(pred):
                if rule.source or any(goal.shown for goal in rule.body):
                    waiting += self._trace(variant.linearised.stepwise(rule) if stepwise else rule, pred in whole)

    def rules(self, pred: Pred) -> Sequence[CoreRule]:
        return self._rules.get(pred) or self._variant.scheduler.rules.rules(pred)

    def _add(self, head: Pred, args: Sequence[object], *body: Goal, like: CoreRule) -> None:
        self._rules.setdefault(head, []).append(CoreRule(head, tuple(args), body, like.source))

    def _trace(self, rule: CoreRule, whole: bool) -> Iterator[Pred]:
        """Yields the predicates that come into use for the first time."""
        variables = tuple(rule.variables)
        instance = Match(helper_pred("instance", len(variables)), variables)
        body = rule.body
        if whole and any(type(goal) is Apply for goal in body) and invents(rule, [rule.head]):
            # Arithmetic cannot be run backwards from each conclusion, so all of it is run forwards once.
            every = helper_pred("every", len(variables))
            self._add(every, variables, *body, like=rule)
            self.indexed.add(every)
            body = (Match(every, variables),)
        unstated = (
            [] if rule.head.role.count("/") else [Absent(given(rule.head), rule.args) for given in (stated, remembered)]
        )
        self._add(instance.pred, variables, Match(used(rule.head), rule.args), *unstated, *body, like=rule)
        self._add(self.everything, (), instance, like=rule)
        self.instances.append((rule, instance.pred))
        self.focus.add(instance.pred)
        for goal in rule.readings:
            if is_premise(goal) and self._variant.three_valued.rules(goal.pred):
                if used(goal.pred) not in self.focus:
                    self.focus.add(used(goal.pred))
                    yield goal.pred
                row = (*goal.args, *placeholders(goal.pred.arity - len(goal.args), "#each"))
                members = [Match(goal.pred, row)] if type(goal) is Reduce else []
                self._add(used(goal.pred), row, instance, *members, like=rule)


class Trace:
    def __init__(self, model: Model, root: Pred, rows: Collection[Row]) -> None:
        given: dict[Pred, Relation] = {}
        with model.program.lock:
            components = model.variant.scheduler.components
            inventing = frozenset(pred for pred in model.program.reach(root).preds if components[pred].inventing)
        if inventing:
            # A recursion that never ends is traced as far as it had come when the goal was proved.
            for row in rows:
                evaluation, schedule = model.evaluate(Use(root, tuple(range(root.arity)), single=True), [row])
                for pred in schedule.whole & evaluation.unfinished & inventing:
                    given[pred] = max(given.get(pred, EMPTY), evaluation.relations[pred], key=len)
        whole = frozenset(pred for pred in inventing if pred in given or model.at_hand(pred) is not None)
        with model.program.lock:
            transitive = any(map(model.variant.linearised.is_transitive, model.program.reach(root).preds))
        cautious = replace(model.limits, facts=_ALL_SPLITS_UP_TO) if transitive else model.limits
        try:
            self._run(model, _tracing(model, root, whole, stepwise=False), rows, given, cautious)
        except LimitError:
            if not transitive:
                raise
            self._run(model, _tracing(model, root, whole, stepwise=True), rows, given, model.limits)

    def _run(self, model: Model, tracing: _Tracing, rows: Collection[Row], given: Relations, limits: Limits) -> None:
        given = {**given, tracing.seeds: RowSet(rows)}
        for pred in tracing.indexed:
            given[pred] = model.evaluate_beside(tracing.scheduler, pred, given, limits)[pred]
        self.relations = model.evaluate_beside(tracing.scheduler, tracing.everything, given, limits)
        self.instances = [(rule, self.relations[pred]) for rule, pred in tracing.instances]


def _tracing(model: Model, root: Pred, whole: frozenset[Pred], stepwise: bool) -> _Tracing:
    program, key = model.program, ("tracing", model.variant, root, whole, stepwise)
    with program.lock:
        known: _Tracing | None = program.memo.get(key)
        if known is None:
            known = program.memo[key] = _Tracing(model.variant, root, whole, stepwise)
        return known
