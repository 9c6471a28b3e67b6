"""English for messages and comments."""

from collections.abc import Sequence


def counted(number: int, noun: str) -> str:
    """As in `1 pass`, `3 passes` and `1,200 rows`."""
    return f"{number:,} {noun}{'' if number == 1 else 'es' if noun.endswith('s') else 's'}"


def names_in(given: str | Sequence[str]) -> list[str]:
    """Names as a sequence, or in one text as the command line takes them."""
    return [name.strip() for name in given.split(",") if name.strip()] if isinstance(given, str) else list(given)
