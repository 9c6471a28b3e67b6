"""Runs learnt rules in the knowledge base, as a user who loads them would."""

from __future__ import annotations

import math
import operator
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import NamedTuple

from kbl.engine.outcomes import Outcome
from kbl.learn.relational.examples import Examples
from kbl.logic.errors import EvaluationError, KblError, LimitError
from kbl.logic.statements import Rule
from kbl.logic.terms import Row, Value
from kbl.logic.values import sorted_rows
from kbl.store.draft import Draft
from kbl.store.state import State

_TRIAL_SECONDS = 10.0
_STEPS = 5000
_LISTED = 100_000
_FACTS = 20_000_000


class Score(NamedTuple):
    missed: list[Row]
    """Positive examples that the rules do not give."""
    wrong: list[Row]
    """Negative examples that they give."""
    negatives: int
    is_whole: bool
    """Whether all the negative examples were judged, and not a sample of a closed world."""


def scratch(state: State, examples: Examples, rules: Sequence[Rule] = (), seconds: float | None = None) -> State:
    """With the rules, without the facts that serve as examples, and quick to stop a recursion that never ends."""
    draft, own = Draft(state), state.model.limits
    draft.limits = replace(
        own, steps=min(own.steps, _STEPS), facts=min(own.facts, _FACTS), seconds=seconds or own.seconds
    )
    if examples.stated:
        draft.remove_rows(examples.target, examples.positives)
        draft.remove_rows(examples.target.denial, list(state.facts.get(examples.target.denial, ())))
    draft.add(rules)
    return draft.commit()


def _answers(state: State, examples: Examples) -> Outcome:
    target = examples.target
    return state.outcomes.view(target).solve(target, tuple(range(target.arity)), set(examples.rows))


def can_run(state: State, examples: Examples, rules: Sequence[Rule]) -> bool:
    """Whether the rules answer every example without an error: recursion may call a predicate in a way that fails."""
    try:
        trial = scratch(state, examples, rules, _TRIAL_SECONDS)
        undecided = _answers(trial, examples).undecided
    except KblError:
        return False
    return not (undecided and trial.model.variant.doubts.faulty.intersection(rules))


def score(state: State, examples: Examples, domains: Sequence[Collection[Value]]) -> Score:
    """In a closed world the rules are judged on every atom over the domains, if they can list their answers."""
    positives, world = set(examples.positives), math.prod(map(len, domains))
    if examples.closed and (yes := _listed(state, examples, domains)) is not None:
        wrong, negatives = yes - positives, world - len(positives)
    else:
        yes = set(_answers(state, examples).certain)
        wrong, negatives = yes.intersection(examples.negatives), len(examples.negatives)
    return Score(sorted_rows(positives - yes), sorted_rows(wrong), negatives, len(positives) + negatives >= world)


def _listed(state: State, examples: Examples, domains: Sequence[Collection[Value]]) -> set[Row] | None:
    target = examples.target
    try:
        answers = state.outcomes.view(target).solve(target, (), [()]).certain
    except (EvaluationError, LimitError):  # the rules need their arguments, or have answers without end
        return None
    if len(answers) > _LISTED + 2 * len(examples.positives):
        return None
    sets = list(map(set, domains))
    return {row for row in answers if all(map(operator.contains, sets, row))}
