"""The limits past which kbl refuses rather than exhausts the machine."""

import os
import sys
from dataclasses import dataclass

from kbl.logic.errors import InputError


def _setting(name: str, default: int) -> int:
    """Values and clauses pass between knowledge bases, so the limits on their size hold for the whole process."""
    text = os.environ.get(name) or str(default)
    if not (digits := text.replace(",", "").replace("_", "")).isdecimal() or not 0 < int(digits[:19]) < 10**18:
        raise InputError.of("bad-limit", f"{name} cannot be {text!r}", hint="set it to a whole number from 1 up")
    return int(digits)


MAX_DIGITS = _setting("KBL_MAX_DIGITS", 100_000)
MAX_TEXT = _setting("KBL_MAX_TEXT", 10_000_000)
MAX_LIST = _setting("KBL_MAX_LIST", 2_000_000)
MAX_RANGE = _setting("KBL_MAX_RANGE", 10_000_000)
MAX_NESTING = _setting("KBL_MAX_NESTING", 100)

sys.setrecursionlimit(max(sys.getrecursionlimit(), min(10 * MAX_NESTING, 2**30)))  # clauses are read by recursion


@dataclass(frozen=True)
class Limits:
    facts: int = 50_000_000
    """Facts derived for one query."""
    steps: int = 1_000_000
    """Rounds of one recursion that computes new values, as `nat(x) → nat(x+1)` does."""
    invented: int = 5_000_000
    """Facts derived by one such recursion, unless a comparison bounds it. Long values count as more, even then."""
    file_bytes: int = 2_000_000_000
    """Size of one file that is read."""
    seconds: float | None = 600
    """Time for one query; None for no limit."""
    memory_percent: int = 80
    """The share of the process's free memory that one query may take, on Linux."""

    def __post_init__(self) -> None:
        for name, limit in vars(self).items():
            if not (isinstance(limit, int | float) and limit >= 0) and (name, limit) != ("seconds", None):
                raise InputError.of(
                    "bad-limit", f"the limit {name} cannot be {limit!r}", hint="give a number from 0 up"
                )
