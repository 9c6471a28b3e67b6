"""The one table of comparisons, functions and aggregates. Both executors and the explanations call these."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from itertools import chain
from typing import Any, Literal

from kbl.logic import arithmetic
from kbl.logic.errors import LimitError
from kbl.logic.formulas import SET
from kbl.logic.limits import MAX_LIST, MAX_RANGE, MAX_TEXT
from kbl.logic.terms import ANY, NIL, Call, Compound, Term, Value, is_number, is_value, make_list, split_list
from kbl.logic.unify import map_children
from kbl.logic.values import from_python, sort_key


class CallbackFailure(Exception):
    """A user's Python function raised; `__cause__` is what it raised."""


FAULTS = (ArithmeticError, TypeError, ValueError, CallbackFailure)
"""What a built-in raises when it has no result for its arguments."""


@dataclass(frozen=True, eq=False)
class Builtin:
    """A test returns a boolean, a function a value or None for "no value", a generator its values."""

    name: str
    kind: Literal["test", "function", "generator"]
    run: Callable[..., Any]
    external: bool = False
    """Whether it calls the user's Python code."""
    ordering: Callable[[Any, Any], Any] | None = None
    """For a test of the order of two values: the same test on arrays of numbers, none equal to its partner."""

    def __repr__(self) -> str:
        return self.name


def items(value: Value) -> list[Value]:
    found, tail = split_list(value)
    if tail is not NIL:
        raise TypeError(f"{value} is not a list")
    return found


def _text(value: Any) -> str:
    from kbl.logic.printing import show

    return value if type(value) is str else show(value)


def _concat(*parts: Any) -> Value:
    lists = all(type(part) is Compound for part in parts)
    pieces: list[Any] = [items(part) if lists else _text(part) for part in parts]
    _check_length(sum(map(len, pieces)), lists)
    return make_list(chain(*pieces[:-1]), parts[-1]) if lists else from_python("".join(pieces))


def _check_length(length: int, of_list: bool) -> None:
    kind, most = ("list", MAX_LIST) if of_list else ("text", MAX_TEXT)
    if length > most:
        raise OverflowError(f"a {kind} may be at most {most:,} long (KBL_MAX_{kind.upper()})")


class _Range:
    """The whole numbers from `low` to `high`. However many they are, testing for one takes no time."""

    def __init__(self, low: int, high: int) -> None:
        self._numbers = range(arithmetic.whole(low), arithmetic.whole(high) + 1)

    def __contains__(self, value: Value) -> bool:
        return type(value) is int and value in self._numbers

    def __len__(self) -> int:
        low, high = self._numbers.start, self._numbers.stop - 1
        if high - low >= MAX_RANGE:
            message = f"a range may list at most {MAX_RANGE:,} numbers, and {_text(low)} to {_text(high)} are more"
            hint = "to test a value, compare it: low ≤ x ≤ high; or raise KBL_MAX_RANGE"
            raise LimitError.of("limit", message, hint=hint)
        return len(self._numbers)

    def __iter__(self) -> Iterator[int]:
        return iter(self._numbers if len(self) else ())


def _numbers(low: Any, high: Any) -> Any:
    _check_length(arithmetic.whole(high) - arithmetic.whole(low) + 1, of_list=True)
    return make_list(range(low, high + 1))


def _table(kind: Any, runs: Mapping[str, Callable[..., Any]]) -> dict[str, Builtin]:
    return {name: Builtin(name, kind, run) for name, run in runs.items()}


# Python refuses to order text against a number, or compound terms at all, which is the meaning that kbl wants.
_ORDERINGS = {"<": operator.lt, "≤": operator.le, ">": operator.gt, "≥": operator.ge}
COMPARISONS = _table("test", {"=": operator.eq, "≠": operator.ne}) | {
    name: Builtin(name, "test", run, ordering=run) for name, run in _ORDERINGS.items()
}
ONE_OF = Builtin("∈", "generator", lambda *choices: set(choices))
IN_RANGE = Builtin("range", "generator", _Range)
ITEM_OF = Builtin("∈", "generator", lru_cache(maxsize=8)(lambda value: frozenset(items(value))))

TESTS = _table(
    "test",
    {
        "number": is_number,
        "integer": lambda value: type(value) is int,
        "text": lambda value: type(value) is str,
        "is_list": lambda value: split_list(value)[1] is NIL,
        "compound": lambda value: type(value) is Compound and value is not NIL,
    },
)
"""Predicates of one argument. A user's own predicate of the same name takes their place."""

_OF_ONE: dict[str, Callable[[Any], Any]] = {
    "length": lambda value: len(value if type(value) is str else items(value)),
    "lower": lambda value: from_python(_text(value).lower()),
    "upper": lambda value: from_python(_text(value).upper()),
    "sorted": lambda value: make_list(sorted(items(value), key=sort_key)),
    "distinct": lambda value: make_list(dict.fromkeys(items(value))),
}
_FUNCTIONS: dict[tuple[str, int], Callable[..., Any]] = {
    **{(name, 1): run for name, run in _OF_ONE.items()},
    **{("concat", arity): _concat for arity in range(2, 31)},
    ("range", 2): _numbers,
}
FUNCTIONS = {key: Builtin(key[0], "function", run) for key, run in (arithmetic.OPERATIONS | _FUNCTIONS).items()}

AGGREGATES = _table(
    "function",
    {
        "count": len,
        "sum": arithmetic.total,
        "min": lambda values: min(values, default=None),
        "max": lambda values: max(values, default=None),
        "mean": lambda values: arithmetic.divide(arithmetic.total(values), len(values)) if values else None,
    },
)
"""Each takes the list of its term's values."""


def evaluate(term: Term) -> Term:
    """Work out every built-in call whose arguments are known. Raises one of `FAULTS`."""
    if is_value(term):
        return term
    term = map_children(term, evaluate)
    if type(term) is Call and term.name != SET and all(map(is_value, term.args)):
        function = FUNCTIONS.get((term.name, len(term.args)))
        if function is not None:
            return ANY if ANY in term.args else function.run(*term.args)
    return term


@cache
def negated(test: Builtin) -> Builtin:
    run, ordering = test.run, test.ordering
    reverse = (lambda a, b: ordering(b, a)) if ordering else None
    return Builtin(f"¬{test.name}", "test", lambda *args: not run(*args), test.external, reverse)


_NO_RESULT = {"test": False, "function": None, "generator": ()}
_ANY_RESULT = {"test": True, "function": ANY, "generator": (ANY,)}


@cache
def forgiving(builtin: Builtin, possibly: bool) -> Builtin:
    """The built-in with each fault read as "could be anything" or, if not `possibly`, as "no result"."""
    run, fallback = builtin.run, (_ANY_RESULT if possibly else _NO_RESULT)[builtin.kind]

    def attempt(*args: Value) -> Any:
        try:
            return run(*args)
        except FAULTS:
            return fallback

    return replace(builtin, run=attempt)


@cache
def lenient(builtin: Builtin) -> Builtin:
    """The built-in with an unknown argument giving "could be anything"."""
    run, fallback = builtin.run, _ANY_RESULT[builtin.kind]
    return replace(builtin, run=lambda *args: fallback if ANY in args else run(*args))
