"""Brings a stage's relations up to date after a small change to its inputs: delete, then derive again (DRed).

Both halves are rewrites into plain rules, which the one evaluator runs.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from dataclasses import replace

from kbl.analysis.core import READING, Absent, CoreRule, Goal, Match, Reading, placeholders
from kbl.analysis.stages import Stage, stages_of
from kbl.engine.budget import Budget
from kbl.engine.codebook import Codebook
from kbl.engine.relations import EMPTY, SMALL, Relation, changed, difference
from kbl.engine.rows.codegen import Relations
from kbl.engine.schedule import Schedule
from kbl.logic.errors import LimitError
from kbl.logic.formulas import Pred

_MAX_RECURSIVE_GOALS = 4


def _touching(goal: Reading, role: str) -> Match:
    """Matches the changed rows that concern a goal."""
    spare = placeholders(goal.pred.arity, "#changed")
    args = itertools.zip_longest(goal.args, spare)
    return Match(goal.pred.as_role(role), tuple(free if arg is None else arg for arg, free in args))


def _triggered(rule: CoreRule, stage: Stage, helps: str, hinders: str) -> Iterator[tuple[Goal, ...]]:
    """The rule's body, once for each way in which a change of one input can bear on it."""
    for number, goal in enumerate(rule.body):
        if isinstance(goal, READING) and goal.pred not in stage.preds:
            if type(goal) is Match:
                yield _touching(goal, helps), *rule.body[:number], *rule.body[number + 1 :]
            else:
                yield from (
                    (_touching(goal, role), *rule.body) for role in [hinders] + [helps] * (type(goal) is not Absent)
                )


def _renamed(body: tuple[Goal, ...], stage: Stage, role: str, most: int) -> Iterator[tuple[Goal, ...]]:
    """The body with from one to `most` of its recursive goals reading `role` in place of the whole relation."""
    recursive = [goal for goal in body if type(goal) is Match and goal.pred in stage.preds]
    for count in range(1, most + 1):
        for chosen in itertools.combinations(recursive, count):
            yield tuple(replace(g, pred=g.pred.as_role(role)) if type(g) is Match and g in chosen else g for g in body)


def _loss_rules(stage: Stage) -> Iterator[CoreRule]:
    """On the old state: everything that had a derivation through something that is gone."""
    for rule in stage.rules:
        for body in [*_triggered(rule, stage, "removed", "added"), *_renamed(rule.body, stage, "lost", 1)]:
            yield CoreRule(rule.head.as_role("lost"), rule.args, body, rule.source)


def _gain_rules(stage: Stage) -> Iterator[CoreRule]:
    """On the new state without the losses: what can still be derived, and what is new."""
    for rule in stage.rules:
        again = (Match(rule.head.as_role("lost"), rule.args), *rule.body)
        onward = _renamed(rule.body, stage, "gained", _MAX_RECURSIVE_GOALS)
        for body in [again, *_triggered(rule, stage, "added", "removed"), *onward]:
            yield CoreRule(rule.head.as_role("gained"), rule.args, (*body, Absent(rule.head, rule.args)), rule.source)


def _schedule(rules: Iterator[CoreRule]) -> Schedule:
    by_head: dict[Pred, list[CoreRule]] = {}
    for rule in rules:
        by_head.setdefault(rule.head, []).append(rule)
    return Schedule(stages_of(by_head))


class Upkeep:
    def __init__(self, stage: Stage) -> None:
        self._stage = stage
        recursive = (sum(goal.pred in stage.preds for goal in rule.readings) for rule in stage.rules)
        self._feasible = max(recursive) <= _MAX_RECURSIVE_GOALS
        self._losses, self._gains = _schedule(_loss_rules(stage)), _schedule(_gain_rules(stage))

    def update(self, old: Relations, inputs: Relations, book: Codebook, budget: Budget) -> dict[Pred, Relation] | None:
        """`old` has the stage's former inputs and results. None means that starting afresh is cheaper."""
        stage = self._stage
        changes: dict[Pred, Relation] = {}
        for pred in stage.inputs:
            found = (EMPTY, EMPTY) if old[pred] is inputs[pred] else difference(old[pred], inputs[pred])
            if found is None or not self._feasible:
                return None
            changes[pred.as_role("added")], changes[pred.as_role("removed")] = found
        worthwhile = SMALL + sum(len(old[pred]) for pred in stage.preds) // 20
        try:
            losses = self._losses.run(
                {**old, **changes}, book, Budget(replace(budget.limits, facts=worthwhile))
            ).relations
        except LimitError:
            return None
        lost = {pred.as_role("lost"): losses.get(pred.as_role("lost"), EMPTY) for pred in stage.preds}
        kept = {
            pred: changed(old[pred], remove=rows) if len(rows) else old[pred]
            for pred, rows in zip(stage.preds, lost.values(), strict=True)
        }
        gains = self._gains.run({**inputs, **changes, **lost, **kept}, book, budget).relations
        gained = {pred: gains[pred.as_role("gained")] for pred in stage.preds}
        return {pred: changed(kept[pred], add=rows) if len(rows) else kept[pred] for pred, rows in gained.items()}
