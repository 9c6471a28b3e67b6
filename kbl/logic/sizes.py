"""Guards against a term that is small in memory, since it holds the same parts many times, but vast as text."""

from kbl.logic.errors import LimitError
from kbl.logic.limits import MAX_TEXT
from kbl.logic.terms import Compound

SUSPECT = 50_000
"""Whoever has walked this many parts of one term should check it before going on."""


def require_writable(root: Compound) -> None:
    parts: dict[Compound, int] = {}
    waiting = [root]
    while waiting:
        inner = [arg for arg in waiting[-1].args if type(arg) is Compound]
        if unknown := [arg for arg in inner if arg not in parts]:
            waiting += unknown
            continue
        count = parts[waiting.pop()] = 1 + sum(map(parts.__getitem__, inner))
        if count > MAX_TEXT + len(parts):
            message = f"a value repeats more than {MAX_TEXT:,} of its parts, too many to write or to sort"
            raise LimitError.of("limit", message, hint="ask for a part of it, or raise KBL_MAX_TEXT")
