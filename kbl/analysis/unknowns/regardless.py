"""Rewrites one core rule into the rule for what is certain regardless of the missing values that it is given.

`¬(vip(x) ∨ v > 5000)` is false for a vip, whatever v turns out to be.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from kbl.analysis.core import Absent, Arg, CoreRule, Goal, Match, Positions, pick, variables_in
from kbl.analysis.unknowns.soft import not_any

if TYPE_CHECKING:
    from kbl.analysis.unknowns.three_valued import ThreeValued


def regardless_rule(rule: CoreRule, soft: Positions, program: ThreeValued) -> CoreRule:
    """The caller may put ANY at the `soft` positions. That will do for a variable whose value nothing looks at."""

    def passes_on(goal: Goal) -> bool:
        return type(goal) is Absent or (type(goal) is Match and not program.modes.enumerable(goal.pred))

    looked_at: set[Arg] = {var for goal in rule.body if not passes_on(goal) for var in goal.variables}
    looked_at.update(arg for arg in rule.args if rule.args.count(arg) > 1)
    given = variables_in(pick(rule.args, soft))
    loose = given - looked_at

    def translated(goal: Goal) -> Iterator[Goal]:
        positions = tuple([i for i, arg in enumerate(goal.args) if arg in loose])
        if type(goal) is Match and positions:
            yield Match(program.regardless(goal.pred, positions), goal.args)
        elif type(goal) is Absent and positions:
            inputs = tuple([i for i, arg in enumerate(goal.args) if arg is not None])
            possible = program.possible(goal.pred, inputs, positions)
            yield Absent(possible, goal.args + (None,) * (possible.arity - len(goal.args)))
        else:
            yield from program.certain(goal, rule)

    guards = [not_any(arg) for arg in pick(rule.args, soft) if arg in given - loose]
    return replace(rule, body=(*guards, *(part for goal in rule.body for part in translated(goal))))
