"""Core goals as the targets need them: built-ins known by name, in an order in which they can run."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from kbl.analysis.choices import Choice, expand
from kbl.analysis.core import Absent, Apply, Build, CoreRule, Goal, Match, Reduce, Same, variables_in
from kbl.analysis.modes import Modes
from kbl.analysis.unknowns.soft import is_any, unless_any
from kbl.logic.builtins import COMPARISONS, FUNCTIONS, IN_RANGE, ITEM_OF, ONE_OF, TESTS, lenient, negated
from kbl.logic.formulas import Compare, Not
from kbl.logic.terms import ANY, Call, Var
from kbl.logic.values import sort_key

_OPPOSITE = {"=": "≠", "≠": "=", "<": "≥", "≥": "<", ">": "≤", "≤": ">"}
_SAFE = {"=", "≠", "count", *TESTS}
_PRODUCERS = (ONE_OF, ITEM_OF, IN_RANGE, *FUNCTIONS.values())
_STRICT = {lenient(builtin): builtin for builtin in _PRODUCERS}


class Test(NamedTuple):
    name: str
    negated: bool
    """Never set for a comparison, which is turned round instead."""
    lenient: bool
    """Whether it also passes when an argument is unknown."""


TESTS_BY_BUILTIN = {
    (lenient(signed) if soft else signed): (
        Test(_OPPOSITE[name], False, soft) if minus and name in _OPPOSITE else Test(name, minus, soft)
    )
    for name, test in (COMPARISONS | TESTS).items()
    for minus, signed in [(False, test), (True, negated(test))]
    for soft in (False, True)
}


def spell_out_sets(rule: CoreRule) -> CoreRule:
    """`v ∉ {a, b}` as `v ≠ a ∧ v ≠ b`. Only the user's own condition still has the members."""
    body: list[Goal] = []
    for goal in rule.body:
        if type(goal) is Apply and goal.builtin.name == "∉" and not goal.builtin.external:
            written = goal.shown.part if isinstance(goal.shown, Not) else goal.shown
            assert isinstance(written, Compare) and isinstance(written.right, Call)
            body += [Apply((*goal.args, member), None, COMPARISONS["≠"]) for member in written.right.args]
        else:
            body.append(goal)
    return replace(rule, body=tuple(body))


def plain_rules(rule: CoreRule) -> list[CoreRule]:
    """The same, where no function meets an unknown and `ONE_OF` chooses among values only."""
    return expand(rule.head, rule.args, [item for goal in rule.body for item in _plain(goal)], rule.source)


def _plain(goal: Goal) -> list[Goal | Choice]:
    if type(goal) is not Apply or goal.result is None or goal.builtin.external:
        return [goal]
    if goal.builtin.kind == "generator" and not goal.args:
        goal = Apply(tuple(sorted(goal.builtin.run(), key=sort_key)), goal.result, ONE_OF)
    if goal.builtin is ONE_OF and (variables_in(goal.args) or not goal.args):
        return [Choice([[Same((goal.result, arg))] for arg in goal.args])]
    if goal.builtin in _PRODUCERS:
        return [goal]
    if ANY in goal.args:
        return [is_any(goal.result)]
    strict = _STRICT.get(goal.builtin)
    assert strict or goal.builtin.kind == "function", "only a term's constructor is not in the table of built-ins"
    exact = replace(goal, builtin=strict) if strict else Build(goal.args, goal.result, goal.builtin.name)
    return unless_any([arg for arg in goal.args if type(arg) is Var], _plain(exact), [is_any(goal.result)])  # type: ignore[arg-type]


def may_fault(goal: Goal) -> bool:
    return (
        isinstance(goal, Apply | Reduce) and goal.builtin is not ONE_OF and goal.builtin.name.lstrip("¬") not in _SAFE
    )


def in_order(goals: Iterable[Goal], modes: Modes, given: Iterable[Var] = ()) -> list[Goal]:
    """What may fault waits for the conditions that could rule its values out; otherwise the written order stays."""
    waiting, bound, ordered = list(goals), set(given), []

    def rank(goal: Goal) -> int:
        if type(goal) is Match:
            return 6 if not modes.enumerable(goal.pred) else 5 if bound.isdisjoint(goal.variables) else 1
        if type(goal) is Apply and goal.builtin is ONE_OF and not goal.variables <= bound:
            return 7
        if type(goal) is Absent and not modes.enumerable(goal.pred):
            return 3
        return (2 if goal.result is None else 4) if may_fault(goal) and isinstance(goal, Apply | Reduce) else 0

    while ready := [goal for goal in waiting if modes.ready(goal, bound)]:
        ordered.append(goal := min(ready, key=rank))
        waiting.remove(goal)
        bound |= goal.variables
    return ordered
