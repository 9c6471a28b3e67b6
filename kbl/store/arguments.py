"""Checks and describes what Python code hands to a knowledge base."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import Any, TypeVar

from kbl.logic.errors import InputError
from kbl.logic.learned import Learned
from kbl.logic.statements import Statement

T = TypeVar("T")
_GIST = 80


def checked(thing: T, kind: Any, what: str, hint: str = "") -> T:
    if not isinstance(thing, kind):
        message = f"{what} cannot be of the type {type(thing).__name__}"
        raise InputError.of("bad-argument", message, hint=hint or f"pass a {kind.__name__}")
    return thing


def path_of(path: str | os.PathLike[str]) -> str:
    return os.fspath(checked(path, str | os.PathLike, "a path", "pass each file as a str or Path of its own"))


def listed(statements: Iterable[Statement]) -> list[Statement]:
    if isinstance(statements, str):
        raise InputError.of("not-statements", "add and remove take no text", hint="use tell or retract")
    hint = "pass what a learner returned; for text, use tell or retract"
    parts = checked(statements, Iterable, "knowledge", hint)
    return [checked(statement, Statement, "a statement", hint) for statement in parts]


def title(knowledge: Learned | Iterable[Statement]) -> str:
    return f"the rules learnt by {knowledge.method}" if isinstance(knowledge, Learned) else "statements"


def gist(text: str) -> str:
    """Its beginning, on one line."""
    text = checked(text, str, "clauses").strip()
    return " ".join(text[:_GIST].split()) + "…" * (len(text) > _GIST)
