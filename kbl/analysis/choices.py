"""Turns bodies with disjunctions into plain rules, without letting `(a∨b)∧(c∨d)∧…` blow up."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TypeAlias, cast

from kbl.analysis.core import Arg, CoreRule, Goal, Match, helper_pred
from kbl.logic.formulas import TRUE, Pred
from kbl.logic.immutable import immutable
from kbl.logic.statements import Rule
from kbl.logic.terms import Var

MAX_BRANCHES = 16


@immutable
class Choice:
    branches: Sequence[Body]


Body: TypeAlias = Sequence[Goal | Choice]


def _terms(body: Body) -> Iterator[Arg]:
    for item in body:
        if isinstance(item, Choice):
            for branch in item.branches:
                yield from _terms(branch)
        else:
            yield from item.terms


def expand(head: Pred, args: tuple[Arg, ...], body: Body, source: Rule | None) -> list[CoreRule]:
    """One rule for each way through the choices. Past `MAX_BRANCHES`, a choice becomes a predicate of its own."""
    if Choice not in map(type, body):
        return [CoreRule(head, args, tuple(cast("Sequence[Goal]", body)), source)]
    helpers: list[CoreRule] = []

    def ways(items: Body, outside: set[Arg]) -> list[tuple[Goal, ...]]:
        found: list[tuple[Goal, ...]] = [()]
        for position, item in enumerate(items):
            options: list[tuple[Goal, ...]]
            if isinstance(item, Choice):
                others = outside.union(_terms([*items[:position], *items[position + 1 :]]))
                options = [way for branch in item.branches for way in ways(branch, others)]
                if min(len(found), len(options)) > 1 and len(found) * len(options) > MAX_BRANCHES:
                    shared = tuple(dict.fromkeys(t for t in _terms([item]) if type(t) is Var and t in others))
                    pred = helper_pred("either", len(shared))
                    helpers.extend(CoreRule(pred, shared, way, source) for way in options)
                    options = [(Match(pred, shared, shown=TRUE),)]
            else:
                options = [(item,)]
            found = [way + option for way in found for option in options]
        return found

    return [CoreRule(head, args, way, source) for way in ways(body, set(args))] + helpers
