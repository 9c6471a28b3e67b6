"""What one query may spend."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable
from typing import Any

from kbl.analysis.core import Apply, CoreRule, describe
from kbl.analysis.stages import Stage
from kbl.analysis.unknowns.endless import is_unconditional, recursion_in
from kbl.logic.errors import LimitError
from kbl.logic.headroom import free_memory
from kbl.logic.limits import Limits
from kbl.logic.statements import Rule
from kbl.logic.terms import Compound, Row, Value, split_list

_PLAIN_FACT = 64
"""In bytes."""
_SECONDS_BETWEEN_LOOKS = 0.01
_COPYING = {"concat", "sorted", "distinct", "range"}
"""The functions that make each cell of a list anew."""


class Fault(Exception):
    """A built-in had no result in this rule. Whether that matters is for the three-valued rewrite to find."""

    def __init__(self, source: Rule | None) -> None:
        self.source = source


class Budget:
    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self._facts_left = limits.facts
        now = time.monotonic()
        self._deadline = None if limits.seconds is None else now + limits.seconds
        self._next_look = now + _SECONDS_BETWEEN_LOOKS
        self._free_at_first: float | None = None

    def spend(self, facts: int, rule: CoreRule) -> None:
        self._facts_left -= facts
        self.afford(0, rule)

    def afford(self, facts: int, rule: CoreRule) -> None:
        """Raise unless there is room for this many more facts, and time, and memory."""
        if facts > self._facts_left:
            raise _exceeded(rule, f"{self.limits.facts:,} derived facts", "narrow the query", "facts")
        now = time.monotonic()
        if self._deadline is not None and now > self._deadline:
            raise _exceeded(rule, f"{self.limits.seconds:g} seconds", "narrow the query", "seconds")
        if now > self._next_look:
            self._next_look = now + _SECONDS_BETWEEN_LOOKS
            self._look_at_memory(rule)

    def _look_at_memory(self, rule: CoreRule) -> None:
        free, percent = free_memory(), self.limits.memory_percent
        if self._free_at_first is None:
            self._free_at_first = free
        elif free < self._free_at_first * (1 - percent / 100):
            raise _exceeded(rule, f"taking {percent:g}% of the free memory", "narrow the query", "memory_percent")

    def watching(self, rule: CoreRule, run: Callable[..., Any]) -> Callable[..., Any]:
        """The embedding program's function may be slow, so the limits are checked before each call."""

        def watched(*args: Value) -> Any:
            self.afford(0, rule)
            return run(*args)

        return watched


class Invention:
    """The account of one recursion that computes new values, and so may never end."""

    def __init__(self, stage: Stage, inventor: CoreRule, limits: Limits) -> None:
        self._inventor, self._limits = inventor, limits
        own = set(stage.preds)
        recursions = [(rule, recursion_in(rule, own)) for rule in stage.rules]
        self._unbounded = any(recursion.growers for _, recursion in recursions)
        # With nothing to stop them these hardly ever end. Long values then count tenfold, and pairs of facts count too.
        runaways = [recursion for rule, recursion in recursions if is_unconditional(rule, recursion)]
        self._haste = 10 if runaways else 1
        self._pairing = any(sum(bool(call.variables) for call in runaway.calls) > 1 for runaway in runaways)
        grown = (goal for _, recursion in recursions for goal in recursion.growers)
        self._copying = any(type(goal) is Apply and goal.builtin.name in _COPYING for goal in grown)
        self._facts = self._worth = 0

    def add(self, facts: int, example: Row, rounds: int) -> None:
        """Raise unless the recursion may go on from this many new facts like the example."""
        self._facts += facts
        self._worth += facts * (self._weight(example) + (self._facts if self._pairing else 0))
        limits, remedy = self._limits, "bound the recursion with a condition such as x < 100"
        if rounds > limits.steps:
            raise _exceeded(self._inventor, f"{limits.steps:,} steps of ever new values", remedy, "steps")
        if self._worth > limits.invented:
            raise _exceeded(self._inventor, f"{limits.invented:,} facts' worth of ever new values", remedy, "invented")

    def _weight(self, row: Row) -> int:
        """About how many plain facts cost as much as this one. In a bounded recursion, only long values count."""
        return self._unbounded + sum(map(self._extra, row))

    def _extra(self, value: Value) -> int:
        if type(value) is Compound:
            return 4 + (len(split_list(value)[0]) if self._copying else 0)
        size = sys.getsizeof(value) // _PLAIN_FACT
        return size * self._haste if size > 2 else size * self._unbounded


def out_of_memory(rule: CoreRule) -> LimitError:
    message = f"the memory ran out in {describe(rule.source)}; the answer is not known"
    return LimitError.of("limit", message, rule.source.place if rule.source else None, "narrow the query")


def _exceeded(rule: CoreRule, amount: str, remedy: str, limit: str) -> LimitError:
    message = f"stopped after {amount} in {describe(rule.source)}; the answer is not known"
    return LimitError.of(
        "limit", message, rule.source.place if rule.source else None, f"{remedy}, or raise the limit `{limit}`"
    )
