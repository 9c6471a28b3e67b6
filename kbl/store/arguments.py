"""Checks and describes what Python code hands to a knowledge base."""

from __future__ import annotations

import os
from typing import Any, TypeVar

from kbl.logic.errors import InputError

T = TypeVar("T")
_GIST = 80


def checked(thing: T, kind: Any, what: str, hint: str = "") -> T:
    if not isinstance(thing, kind):
        message = f"{what} cannot be of the type {type(thing).__name__}"
        raise InputError.of("bad-argument", message, hint=hint or f"pass a {kind.__name__}")
    return thing


def path_of(path: str | os.PathLike[str]) -> str:
    return os.fspath(checked(path, str | os.PathLike, "a path", "pass each file as a str or Path of its own"))


def gist(text: str) -> str:
    """Its beginning, on one line."""
    text = checked(text, str, "clauses").strip()
    return " ".join(text[:_GIST].split()) + "…" * (len(text) > _GIST)


def not_unicode(error: UnicodeEncodeError, destination: str) -> InputError:
    """Python text may hold half of a surrogate pair. `.kb` text can spell one, and most other formats cannot."""
    around = error.object[max(0, error.start - 20) : error.end + 20]
    message = f"{destination} cannot hold the lone surrogate in {around!r}"
    return InputError.of("not-unicode", message, hint="decode that text with the encoding that it was written in")
