"""What one query may spend."""

from __future__ import annotations

import time

from kbl.analysis.core import CoreRule, describe
from kbl.analysis.stages import Stage
from kbl.logic.errors import LimitError
from kbl.logic.limits import Limits
from kbl.logic.statements import Rule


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

    def check_invention(self, stage: Stage, steps: int, facts: int) -> None:
        remedy = "bound the recursion with a condition such as x < 100"
        if stage.inventor and steps > self.limits.steps:
            raise _exceeded(stage.inventor, f"{self.limits.steps:,} steps of ever new values", remedy, "steps")
        if stage.inventor and facts > self.limits.invented:
            raise _exceeded(stage.inventor, f"{self.limits.invented:,} facts with ever new values", remedy, "invented")


def _exceeded(rule: CoreRule, amount: str, remedy: str, limit: str) -> LimitError:
    message = f"stopped after {amount} in {describe(rule.source)}; the answer is not known"
    return LimitError.of(
        "limit", message, rule.source.place if rule.source else None, f"{remedy}, or raise the limit `{limit}`"
    )
