"""English for messages and comments."""


def counted(number: int, noun: str) -> str:
    """As in `1 pass`, `3 passes` and `1,200 rows`."""
    return f"{number:,} {noun}{'' if number == 1 else 'es' if noun.endswith('s') else 's'}"
