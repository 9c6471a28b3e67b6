"""Stand-ins for what `@function` and `@predicate` declare, until the embedding program registers its own.

A call to one is a fault, so a query that depends on it is an error, and other queries go on working.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NoReturn, TypeVar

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
    stand_ins: dict[Any, Builtin] = {}
    for pred in declaration.preds:
        if declaration.kind == "function":
            stand_ins[pred.name, pred.arity] = Builtin(pred.name, "function", _no_function, external=True)
        else:
            stand_ins[pred] = Builtin(pred.name, "test", _no_predicate, external=True)
    return {**stand_ins, **known}


def registered(known: Mapping[Key, Builtin]) -> dict[Key, Builtin]:
    """Without the stand-ins."""
    return {key: builtin for key, builtin in known.items() if builtin.run not in (_no_function, _no_predicate)}
