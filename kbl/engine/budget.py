"""What one query may spend."""

from __future__ import annotations

import sys
import time

from kbl.analysis.core import CoreRule, describe
from kbl.logic.errors import LimitError
from kbl.logic.limits import Limits
from kbl.logic.statements import Rule
from kbl.logic.terms import Compound, Row


class Fault(Exception):
    """A built-in had no result in this rule. Whether that matters is for the three-valued rewrite to find."""

    def __init__(self, source: Rule | None) -> None:
        self.source = source


class Budget:
    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self._facts_left = limits.facts
        self._deadline = None if limits.seconds is None else time.monotonic() + limits.seconds

    def spend(self, facts: int, rule: CoreRule) -> None:
        self._facts_left -= facts
        self.afford(0, rule)

    def afford(self, facts: int, rule: CoreRule) -> None:
        """Raise unless there is room for this many more facts, and time."""
        if facts > self._facts_left:
            raise _exceeded(rule, f"{self.limits.facts:,} derived facts", "narrow the query", "facts")
        if self._deadline is not None and time.monotonic() > self._deadline:
            raise _exceeded(rule, f"{self.limits.seconds:g} seconds", "narrow the query", "seconds")

    def check_invention(self, rule: CoreRule, steps: int, facts: int) -> None:
        remedy = "bound the recursion with a condition such as x < 100"
        if steps > self.limits.steps:
            raise _exceeded(rule, f"{self.limits.steps:,} steps of ever new values", remedy, "steps")
        if facts > self.limits.invented:
            raise _exceeded(rule, f"{self.limits.invented:,} facts' worth of ever new values", remedy, "invented")


def weight(row: Row) -> int:
    """About how many plain facts take as much memory as this one."""
    return 1 + sum(4 if type(value) is Compound else sys.getsizeof(value) // 64 for value in row)


def out_of_memory(rule: CoreRule) -> LimitError:
    message = f"the memory ran out in {describe(rule.source)}; the answer is not known"
    return LimitError.of("limit", message, rule.source.place if rule.source else None, "narrow the query")


def _exceeded(rule: CoreRule, amount: str, remedy: str, limit: str) -> LimitError:
    message = f"stopped after {amount} in {describe(rule.source)}; the answer is not known"
    return LimitError.of(
        "limit", message, rule.source.place if rule.source else None, f"{remedy}, or raise the limit `{limit}`"
    )
