"""Stand-ins for what `@function` and `@predicate` declare, until the embedding program registers its own.

A call to one is a fault, so a query that depends on it is an error, and other queries go on working.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import NoReturn, TypeVar

from kbl.logic.builtins import Builtin, CallbackFailure
from kbl.logic.statements import Declare

Key = TypeVar("Key")


class Unregistered(CallbackFailure):
    """Its argument is the kind of what is missing: `function` or `predicate`."""


def _no_function(*_: object) -> NoReturn:
    raise Unregistered("function")


def _no_predicate(*_: object) -> NoReturn:
    raise Unregistered("predicate")


def with_stand_ins(known: Mapping[Key, Builtin], declaration: Declare) -> dict[Key, Builtin]:
    """`known` is a vocabulary's `functions` or its `tests`, whichever the declaration is about."""
    if declaration.kind == "function":
        new = {(p.name, p.arity): Builtin(p.name, "function", _no_function, True) for p in declaration.preds}
    else:
        new = {p: Builtin(p.name, "test", _no_predicate, True) for p in declaration.preds}
    return new | known  # type: ignore[operator, no-any-return]


def registered(known: Mapping[Key, Builtin]) -> dict[Key, Builtin]:
    """Without the stand-ins."""
    return {key: builtin for key, builtin in known.items() if builtin.run not in (_no_function, _no_predicate)}
