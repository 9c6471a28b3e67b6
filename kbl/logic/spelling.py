"""What a misspelt name may have been meant to be."""

from collections.abc import Iterable


def close_names(name: str, names: Iterable[str]) -> list[str]:
    """The closest first."""
    from difflib import get_close_matches

    folded = {other.casefold(): other for other in sorted(names)}
    # One wrong character of two is a near miss in Chinese, but half of an English word is not.
    return [folded[close] for close in get_close_matches(name.casefold(), folded, 5, 0.7 if name.isascii() else 0.5)]
