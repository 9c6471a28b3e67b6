"""The values with which some conditions come nearest to holding together. The engine judges each condition."""

from __future__ import annotations

import enum
from collections.abc import Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from typing import Any, NamedTuple

from kbl.analysis.core import pick
from kbl.analysis.library import UNKNOWN
from kbl.engine.goals import Goal, prepare
from kbl.logic.builtins import FAULTS, evaluate
from kbl.logic.errors import LimitError
from kbl.logic.formulas import Atom, Compare, Exists, Formula, atoms, conjoin, exposed_variables, variables
from kbl.logic.terms import ANY, Row, Value, Var, is_number
from kbl.logic.unify import substitute
from kbl.logic.values import sorted_rows
from kbl.store.state import State

BEAM = 1_000
"""How many of the best partial solutions go on to the next condition."""


class Mark(enum.Enum):
    HOLDS = enum.auto()
    FAILS = enum.auto()
    UNKNOWN = enum.auto()
    UNTESTED = enum.auto()
    """It needs a value that a failed or unknown condition would have given."""


class Trial(NamedTuple):
    binding: Mapping[Var, Value]
    marks: Mapping[int, Mark]
    """By the position of the condition."""
    distance: tuple[int, int, float] = (0, 0, 0.0)
    """How many conditions fail, how many are in doubt, and how far off the failed comparisons are."""

    def marked(self, position: int, mark: Mark, values: Iterable[tuple[Var, Value]] = (), gap: float = 0) -> Trial:
        failed, doubted, gaps = self.distance
        distance = failed + (mark is Mark.FAILS), doubted + (mark in (Mark.UNKNOWN, Mark.UNTESTED)), gaps + gap
        binding = {**self.binding, **{var: value for var, value in values if value is not ANY}}
        return Trial(binding, {**self.marks, position: mark}, distance)


class Search:
    """`outer` has the variables that mean the same outside the conditions."""

    def __init__(self, state: State, conditions: Sequence[Formula], outer: Iterable[Var]) -> None:
        self._state, self.conditions, self._given = state, conditions, set(outer)
        self.outer = self._given.union(exposed_variables(*conditions))
        self.is_cut_short = False
        """Whether some values were not followed, so that others may come nearer."""

    def nearest(self, binding: Mapping[Var, Value]) -> Trial:
        trials, waiting, bound = [Trial(binding, {})], list(range(len(self.conditions))), set(binding)
        while waiting:
            waiting.remove(position := self._next(waiting, bound))
            bound.update(exposed_variables(self.conditions[position]))
            trials = sorted(self._tried(position, trials), key=lambda trial: trial.distance)
            self.is_cut_short |= bool(waiting) and len(trials) > BEAM
            del trials[BEAM:]
        # Unknown values can hide why the conditions cannot hold together, so a definite failure is preferred.
        return next((trial for trial in trials if trial.distance[0]), trials[0])

    def _next(self, waiting: list[int], bound: set[Var]) -> int:
        """The first condition that can be judged. Those that share a variable with what is known go first."""

        def is_led(position: int) -> bool:
            own = variables(self.conditions[position])
            return not own or not bound.isdisjoint(own)

        def is_ready(position: int) -> bool:
            return self._cells(position).keys() <= bound and self._goal(position, bound) is not None

        return next(filter(is_ready, sorted(waiting, key=lambda position: not is_led(position))), waiting[0])

    def _cells(self, position: int) -> dict[Any, Atom]:
        """For each `unknown(v)` in the condition, the condition that reads a cell into v."""
        tested = [atom.args[0] for atom, _ in atoms(self.conditions[position]) if atom.pred == UNKNOWN]
        places = self._state.vocabulary.value_positions if tested else {}
        cells = (cell for cell in self.conditions if isinstance(cell, Atom) and cell.pred in places)
        return {value: cell for cell in cells if (value := cell.args[places[cell.pred]]) in tested}

    def _goal(self, position: int, bound: set[Var]) -> Goal | None:
        """The condition as a query, or None if it needs more values than it is given."""
        formula, cells = self.conditions[position], self._cells(position)
        exposed = exposed_variables(formula)
        if any(var in self.outer and var not in (*bound, *exposed, *cells) for var in variables(formula)):
            return None
        if cells or not isinstance(formula, Atom | Compare):
            others = [other for number, other in enumerate(self.conditions) if number != position]
            shared = self._given.union(variables(*others)).difference(cells)
            hidden = tuple(var for var in dict.fromkeys([*exposed, *cells]) if var not in shared and var not in bound)
            formula = conjoin([*cells.values(), formula])
            formula = Exists(hidden, formula) if hidden else formula
        program = self._state.program
        goal = prepare(program, formula, [var.name for var in variables(formula) if var in bound])
        with program.lock:
            return goal if program.modes.can_call(goal.pred, goal.bound) else None

    def _tried(self, position: int, trials: list[Trial]) -> Iterator[Trial]:
        own = variables(*self._cells(position).values(), self.conditions[position])
        groups: dict[tuple[Var, ...], list[Trial]] = {}
        most = max(8, 10 * BEAM // len(trials))
        for trial in trials:
            groups.setdefault(tuple(var for var in own if var in trial.binding), []).append(trial)
        for bound, group in groups.items():
            goal = self._goal(position, set(bound))
            seeds = [goal.seed({var.name: trial.binding[var] for var in bound}) for trial in group] if goal else []
            solutions = self._solutions(goal, seeds) if goal else None
            if goal is None or solutions is None:
                yield from (trial.marked(position, Mark.UNTESTED) for trial in group)
                continue
            asked = [(Var(name), i) for name, i in goal.answer.items()]
            for trial, seed in zip(group, seeds, strict=True):
                if seed not in solutions:
                    yield trial.marked(position, Mark.FAILS, gap=_gap(self.conditions[position], trial.binding))
                self.is_cut_short |= len(solutions.get(seed, ())) > most
                for mark, row in solutions.get(seed, [])[:most]:
                    yield trial.marked(position, mark, ((var, row[i]) for var, i in asked))

    def _solutions(self, goal: Goal, seeds: list[Row]) -> dict[Row, list[tuple[Mark, Row]]] | None:
        try:
            outcome = self._state.outcomes.view(goal.pred).solve(goal.pred, goal.bound, set(seeds))
        except LimitError:  # alone, a condition can be endless where the whole rule is not
            return None
        solutions: dict[Row, list[tuple[Mark, Row]]] = {}
        for mark, rows in zip((Mark.HOLDS, Mark.UNKNOWN), outcome, strict=True):
            for row in sorted_rows(rows):
                solutions.setdefault(pick(row, goal.bound), []).append((mark, row))
        return solutions


def _gap(condition: Formula, binding: Mapping[Var, Value]) -> float:
    """From 0 to 1: how far a failed condition is from holding."""
    if not isinstance(condition, Compare):
        return 1
    try:
        left, right = (evaluate(substitute(side, binding)) for side in (condition.left, condition.right))
    except FAULTS:
        return 1
    if not (is_number(left) and is_number(right)):
        return 1
    one, other = Decimal(left), Decimal(right)
    return float(abs(one - other) / (abs(one) + abs(other) or 1))
