"""Rules that differ only in their predicates and values have one shape, and share their plans and their code."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from itertools import count
from typing import Any, NamedTuple

from kbl.analysis.core import READING, Absent, Arg, CoreRule, Goal, Match, Same, pick
from kbl.engine.budget import Budget
from kbl.engine.planner import Plan
from kbl.engine.rows.codegen import External, Step, compile_plan
from kbl.logic.terms import Var

_MOST_SHAPES = 2048


class _Blank(NamedTuple):
    """Stands for the filler with this number."""

    number: int


class Shape:
    def __init__(self, rule: CoreRule) -> None:
        blanks = map(_Blank, count())

        def blanked(args: tuple[Arg, ...]) -> tuple[Arg, ...]:
            return tuple([next(blanks) if arg is _Blank else arg for arg in _parted(args)[0]])

        def blanked_goal(goal: Goal) -> Goal:
            fields: dict[str, Any] = {"shown": None, "args": blanked(goal.terms)}
            if not isinstance(goal, Match | Absent | Same):
                fields |= {"args": fields["args"][:-1], "result": fields["args"][-1]}
            if isinstance(goal, READING):
                fields["pred"] = next(blanks)
            return replace(goal, **fields)

        self.rule = CoreRule(rule.head, blanked(rule.args), tuple(map(blanked_goal, rule.body)))
        self._calls_python = rule.calls_python
        self._code: dict[tuple[tuple[int, ...], bool], tuple[Callable[..., Step], list[Any]]] = {}
        self.plans: dict[tuple[int, ...], Plan] = {}
        """By the sizes of the relations, for those so small that no order of goals can be slow."""

    def step(self, plan: Plan, fillers: list[Any], relations: Any, budget: Budget) -> Step:
        """Fetches the plan's indexes, and gives the step to run in each round."""
        key = plan.order, plan.from_delta
        if key not in self._code:
            self._code[key] = compile_plan(plan._replace(rule=self.rule))
        entry, constants = self._code[key]
        filled = [fillers[own.number] if type(own) is _Blank else own for own in constants]
        if self._calls_python:
            filled = [budget.watching(plan.rule, own.run) if type(own) is External else own for own in filled]
        return entry(relations, filled)


@lru_cache(maxsize=256)
def _parted(args: tuple[Arg, ...]) -> tuple[tuple[Arg, ...], tuple[Arg, ...]]:
    """The arguments with a mark in place of each value, and those values."""
    places = [i for i, arg in enumerate(args) if type(arg) is not Var and arg is not None]
    return tuple([_Blank if i in places else arg for i, arg in enumerate(args)]), pick(args, places)


_shapes: dict[tuple[Any, ...], Shape] = {}


def shape_of(rule: CoreRule) -> tuple[Shape, list[Any]]:
    """The shape, and what fills its blanks."""
    marks, values = _parted(rule.args)
    key: list[Any] = [marks]
    fillers = list(values)
    for goal in rule.body:
        plain = type(goal) is Match or type(goal) is Absent
        marks, values = _parted(goal.args if plain else goal.terms)
        key += type(goal) if plain else (type(goal), getattr(goal, "builtin", None), getattr(goal, "name", "")), marks
        fillers += values
        if isinstance(goal, READING):
            fillers.append(goal.pred)
    shape = _shapes.get(whole := tuple(key))
    if shape is None:
        if len(_shapes) >= _MOST_SHAPES:
            _shapes.clear()
        shape = Shape(rule)
        if not rule.calls_python:  # which would keep the user's function, and all that it holds, alive
            _shapes[whole] = shape
    return shape, fillers
