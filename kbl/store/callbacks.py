"""Makes built-ins of the embedding program's functions."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import wraps
from typing import Any

from kbl.analysis.unregistered import registered
from kbl.logic.builtins import Builtin, CallbackFailure
from kbl.logic.errors import InputError
from kbl.logic.formulas import Pred
from kbl.logic.terms import Value, is_number
from kbl.logic.values import from_python, to_python
from kbl.store.draft import Draft
from kbl.store.raised import RAISED

MAX_ARGUMENTS = 30
_DEFERRING = (inspect.iscoroutinefunction, inspect.isgeneratorfunction, inspect.isasyncgenfunction)


def add_function(draft: Draft, name: str, function: Callable[..., Any]) -> None:
    run, arities = _wrapped(name, function, lambda result: None if result is None else from_python(result))
    builtin = Builtin(name, "function", run, external=True)
    functions = _without(name, draft.vocabulary.functions)
    draft.vocabulary = replace(draft.vocabulary, functions=functions | {(name, arity): builtin for arity in arities})


def add_predicate(draft: Draft, name: str, function: Callable[..., Any]) -> None:
    run, arities = _wrapped(name, function, bool)
    preds, state = [Pred(name, arity) for arity in arities], draft.state
    for pred in preds:
        if len(state.facts.get(pred, ())) or pred in state.program.definitions.written:
            raise InputError.of("name-taken", f"{pred} already has facts or rules", hint="choose another name")
    tests = _without(name, draft.vocabulary.tests)
    draft.vocabulary = replace(draft.vocabulary, tests=tests | dict.fromkeys(preds, Builtin(name, "test", run, True)))


def _without(name: str, known: Mapping[Any, Builtin]) -> dict[Any, Builtin]:
    """A stand-in stays, for the new function may not take the number of arguments that was declared."""
    replaced = {key for key in registered(known) if key[0] == name}
    return {key: builtin for key, builtin in known.items() if key not in replaced}


def require_plain(function: object, name: str) -> None:
    if not callable(function) or any(is_kind(function) for is_kind in _DEFERRING):
        message = f"{name} must be a function that does its work when it is called"
        raise InputError.of("bad-callback", message, hint="write a plain def, with no async or yield")


def _wrapped(name: str, function: Callable[..., Any], result: Callable[[Any], Any]) -> tuple[Callable[..., Any], range]:
    """The function over kbl's values, and the numbers of arguments that it takes."""
    try:
        parameters = list(inspect.signature(function).parameters.values())
    except (TypeError, ValueError) as error:
        raise InputError.of("bad-callback", f"cannot call {name}: {error}", hint="wrap it in a def") from None
    if not name.isidentifier():
        raise InputError.of("bad-callback", f"{name!r} cannot be written in a rule", hint='pass name="…"')
    require_plain(function, name)
    positional = [p for p in parameters if p.kind in (p.POSITIONAL_ONLY, p.POSITIONAL_OR_KEYWORD)]
    required = sum(p.default is p.empty for p in positional)
    most = MAX_ARGUMENTS if any(p.kind is p.VAR_POSITIONAL for p in parameters) else len(positional)
    floats = {i for i, p in enumerate(positional) if p.annotation in (float, "float")}

    @wraps(function)
    def run(*args: Value) -> Any:
        if (failures := RAISED.by_call) and (run, args) in failures:
            raise CallbackFailure from failures[run, args]
        try:
            given = [float(arg) if i in floats and is_number(arg) else to_python(arg) for i, arg in enumerate(args)]
            return result(function(*given))
        except Exception as error:
            failures[run, args] = error
            raise CallbackFailure from error

    return run, range(required, most + 1)
