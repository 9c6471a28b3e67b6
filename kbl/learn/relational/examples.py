"""The labelled atoms of the target: stated ones, and those that the closed-world assumption adds."""

from __future__ import annotations

import itertools
import math
import random
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any

from kbl.learn.common.options import names_pred
from kbl.logic.errors import LearningError
from kbl.logic.formulas import Pred
from kbl.logic.terms import Compound, Row, Value
from kbl.logic.values import sorted_rows
from kbl.store.state import State

POSITIVE, NEGATIVE = Pred("pos", 1), Pred("neg", 1)
SAMPLE = 2000
"""The search starts from about this many examples; the rules are scored on all."""
_RARE_CLASS = 400
_LISTED = 20_000
"""A closed world of up to this many atoms is listed whole."""


@dataclass(frozen=True)
class Examples:
    target: Pred
    positives: list[Row]
    negatives: list[Row]
    closed: bool = False
    """Whether the negatives are assumed."""
    stated: bool = False
    """Whether the examples are the target's own facts."""

    @property
    def rows(self) -> list[Row]:
        return self.positives + self.negatives

    def sample(self) -> Examples:
        share, chance = SAMPLE / len(self.rows), random.Random(0)

        def some(rows: list[Row]) -> list[Row]:
            count = max(_RARE_CLASS, round(share * len(rows)))
            return rows if count >= len(rows) else chance.sample(rows, count)

        return replace(self, positives=some(self.positives), negatives=some(self.negatives))

    def with_more(self, positives: Collection[Row], negatives: Collection[Row]) -> Examples:
        """With a share of those of the given examples that are new."""

        def extended(own: list[Row], more: Collection[Row]) -> list[Row]:
            new = sorted_rows(set(more).difference(own))
            return own + random.Random(0).sample(new, min(len(new), _RARE_CLASS))

        return replace(
            self, positives=extended(self.positives, positives), negatives=extended(self.negatives, negatives)
        )

    def in_closed_world(self, domains: Sequence[Sequence[Value]]) -> Examples:
        """Every other atom over the domains is false. Of very many, half of those drawn are near misses."""
        if math.prod(map(len, domains)) <= _LISTED:
            atoms = list(itertools.product(*domains))
        else:
            chance = random.Random(0)
            atoms = [tuple(map(chance.choice, domains)) for _ in range(SAMPLE)]
            for row in chance.choices(self.positives, k=SAMPLE):
                i = chance.randrange(len(row))
                atoms.append((*row[:i], chance.choice(domains[i]), *row[i + 1 :]))
        return replace(self, negatives=sorted_rows(set(atoms).difference(self.positives)), closed=True)


def examples_of(state: State, target: str | None) -> Examples:
    """From `@example` lines and `pos` and `neg` facts; failing those, from the target's own facts."""
    labelled: dict[Pred, set[Any]] = {}
    for example in state.examples:
        if example.scene is None:
            labelled.setdefault(example.atom.pred, set()).add(example.atom.args)
    for label in POSITIVE, NEGATIVE:
        for (atom,) in state.facts.get(label, ()):
            if type(atom) is Compound:
                pred = Pred(atom.name, len(atom.args))
                labelled.setdefault(pred if label == POSITIVE else pred.denial, set()).add(atom.args)

    def named(preds: Collection[Pred]) -> list[Pred]:
        plain = {Pred(pred.name, pred.arity) for pred in preds if pred.arity}
        return sorted(pred for pred in plain if target is None or names_pred(target, pred))

    targets = named(labelled)
    stated = not targets and target is not None
    source = state.facts if stated else labelled
    if not (targets := named(source)):
        raise _no_examples(state, target, sorted({pred.name for pred in labelled}))
    if len(targets) > 1:
        message = f"there are examples of {', '.join(map(str, targets))}"
        raise LearningError.of("several-targets", message, hint=f"name one, as in --target {targets[0]}")
    positives, negatives = (sorted_rows(source.get(pred, ())) for pred in (targets[0], targets[0].denial))
    if len(positives) < 2:
        message = f"{targets[0]} has {'one' if positives else 'no'} positive example, and a rule must cover two"
        raise LearningError.of("few-examples", message, hint="add examples")
    return Examples(targets[0], positives, negatives, stated=stated)


def _no_examples(state: State, target: str | None, others: list[str]) -> LearningError:
    hint = "write `@example p(a, b)` and `@example ¬p(b, a)`, or `pos(p(a, b)).` and `neg(p(b, a)).` in a .pl file"
    if others:
        hint = f"there are examples of {', '.join(others)}"
    elif any(example.scene for example in state.examples):
        hint = "examples with a scene of their own are for `kbl learn generalize`"
    return LearningError.of("no-examples", f"there are no examples{f' of {target}' if target else ''}", hint=hint)
