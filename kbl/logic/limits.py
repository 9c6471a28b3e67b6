"""The limits past which kbl refuses rather than exhausts the machine."""

from dataclasses import dataclass

MAX_DIGITS = 100_000
MAX_TEXT = 10_000_000
MAX_NESTING = 100


@dataclass(frozen=True)
class Limits:
    facts: int = 100_000_000
    """Facts derived for one query."""
    steps: int = 1_000_000
    """Rounds of one recursion that computes new values, as `nat(x) → nat(x+1)` does."""
    invented: int = 10_000_000
    """Facts derived by one such recursion."""
    file_bytes: int = 2_000_000_000
    """Size of one file that is read."""
    seconds: float | None = None
    """Time for one query."""
