"""How long the search goes on.

Work is counted, in units of about a microsecond, and not timed: the same input gives the same rules on any machine,
unless the time limit cuts the search short.
"""

from __future__ import annotations

from time import monotonic
from typing import Any, NamedTuple


class OutOfTime(Exception):
    pass


class Scope(NamedTuple):
    """How much one table tries."""

    variables: int
    """With this many from determinate joins, no further round of those is made."""
    tests: int
    depth: int
    """Tests in one rule."""
    trials: int
    """Conjunctions of each length."""


GLANCE, NARROW, WIDE = Scope(1, 60, 2, 500), Scope(4, 200, 6, 2000), Scope(30, 3000, 12, 8000)


class Effort:
    def __init__(self, seconds: float) -> None:
        self.spent = 0.0
        self._deadline = monotonic() + seconds

    @property
    def seconds_left(self) -> float:
        return max(0.0, self._deadline - monotonic())

    def spend(self, work: float) -> None:
        self.spent += work
        if not self.seconds_left:
            raise OutOfTime

    def scan(self, rows: int, times: int = 1) -> None:
        """For passes of NumPy over a column."""
        self.spend(times * (20 + rows / 150))


class Turns:
    """Shares the work evenly among several activities."""

    def __init__(self, effort: Effort) -> None:
        self._effort = effort
        self._spent: dict[str, float] = {}

    def take(self, **activities: Any) -> bool:
        """Call the one that has had the least, of those that are not false. Gives whether there was any."""
        ready = [name for name, activity in activities.items() if activity]
        if ready:
            name, before = min(ready, key=lambda name: self._spent.setdefault(name, 0)), self._effort.spent
            activities[name]()
            self._spent[name] += self._effort.spent - before
        return bool(ready)
