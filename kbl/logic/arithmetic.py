"""Exact arithmetic on unbounded integers and decimals. Inexact results have 28 digits."""

from __future__ import annotations

import decimal
import math
from collections.abc import Callable, Sequence
from decimal import Decimal
from fractions import Fraction
from functools import reduce
from typing import Any

from kbl.logic.limits import MAX_DIGITS
from kbl.logic.terms import Compound, Number, is_number
from kbl.logic.values import EXACT, ROUNDED, TOO_LONG, canonical_number

_MAX_BITS = int(MAX_DIGITS * math.log2(10))


def number(value: Any) -> Number:
    """A number as it is; a term such as `1+2`, which Prolog spelling builds, evaluated."""
    if is_number(value):
        return value
    known: dict[Any, Number] = {}
    waiting = [value]
    while waiting:  # rules can build a term deeper than Python's stack, and one that holds a part many times
        term = waiting[-1]
        key = (PROLOG_NAMES.get(term.name, term.name), len(term.args)) if type(term) is Compound else None
        if key not in OPERATIONS:
            raise TypeError(f"{term} is not a number")
        if parts := [arg for arg in term.args if not is_number(arg) and arg not in known]:
            waiting += parts
        else:
            known[waiting.pop()] = OPERATIONS[key](*map(known.get, term.args, term.args))
    return known[value]


def whole(value: Any) -> int:
    if type(value) is not int:
        raise TypeError(f"{value} is not a whole number")
    return value


def _digits(value: Number) -> int:
    """Its significant digits, or a few more."""
    return value.bit_length() // 3 + 1 if isinstance(value, int) else len(str(value))


def _bounded(result: Decimal) -> Number:
    if _digits(result) > MAX_DIGITS and len(result.as_tuple().digits) > MAX_DIGITS:
        raise OverflowError(TOO_LONG)
    return canonical_number(result)


def add(a: Any, b: Any) -> Number:
    return a + b if type(a) is int is type(b) else canonical_number(EXACT.add(number(a), number(b)))


def subtract(a: Any, b: Any) -> Number:
    return a - b if type(a) is int is type(b) else canonical_number(EXACT.subtract(number(a), number(b)))


def multiply(a: Any, b: Any) -> Number:
    if type(a) is not int or type(b) is not int:
        return _bounded(EXACT.multiply(number(a), number(b)))
    product = a * b
    if product.bit_length() > _MAX_BITS:
        raise OverflowError(TOO_LONG)
    return product


def _divisor(value: Any) -> Number:
    if not (divisor := number(value)):
        raise ZeroDivisionError("division by zero")
    return divisor


def divide(a: Any, b: Any) -> Number:
    a, b = number(a), _divisor(b)
    quotient = ROUNDED.divide(a, b)
    if EXACT.multiply(quotient, b) != a:
        # It may still end, after digit 28. Dividing by a power of two adds the most digits: under three for each.
        longer = decimal.Context(prec=_digits(a) + 3 * _digits(b), flags=[])
        whole = longer.divide(a, b)
        if not longer.flags[decimal.Inexact]:
            return _bounded(whole)
    return canonical_number(quotient)


def floor_divide(a: Any, b: Any) -> int:
    return a // b if type(a) is int is type(b) and b else Fraction(number(a)) // Fraction(_divisor(b))


def modulo(a: Any, b: Any) -> Number:
    return a % b if type(a) is int is type(b) and b else subtract(a, multiply(b, floor_divide(a, b)))


def quotient(a: Any, b: Any) -> int:
    return math.trunc(Fraction(number(a)) / Fraction(_divisor(b)))


def power(a: Any, b: Any) -> Number:
    a, b = number(a), number(b)
    if type(b) is not int:
        if a < 0:
            raise ValueError("a negative number has no fractional power")
        return canonical_number(ROUNDED.power(a if b > 0 else _divisor(a), b))
    if (max(map(abs, a.as_integer_ratio())).bit_length() - 1) * abs(b) > _MAX_BITS:
        raise OverflowError(TOO_LONG)
    result = a ** abs(b) if type(a) is int else _bounded(EXACT.power(a, abs(b)))
    return result if b >= 0 else divide(1, result)


def round_half_up(value: Any, places: Any = 0) -> Number:
    if type(places) is not int or abs(places) > MAX_DIGITS:
        raise ValueError(f"{places} is not a number of decimal places")
    unit = Decimal((0, (1,), -places))
    return canonical_number(Decimal(number(value)).quantize(unit, decimal.ROUND_HALF_UP, EXACT))


def total(values: Sequence[Any]) -> Number:
    kinds = set(map(type, values))
    if kinds <= {int}:
        return sum(values)
    return canonical_number(reduce(EXACT.add, values if kinds <= {int, Decimal} else map(number, values), Decimal(0)))


def _inexact(operation: Callable[[Number], Decimal], name: str) -> Callable[[Any], Number]:
    def apply(value: Any) -> Number:
        try:
            result = operation(number(value))
        except decimal.Overflow:
            raise OverflowError(TOO_LONG) from None
        except decimal.InvalidOperation:
            result = Decimal("NaN")
        if not result.is_finite():
            raise ValueError(f"{name}({value}) is undefined")
        return canonical_number(result)

    return apply


OPERATIONS: dict[tuple[str, int], Callable[..., Number]] = {
    ("+", 2): add,
    ("-", 2): subtract,
    ("-", 1): lambda a: subtract(0, a),
    ("*", 2): multiply,
    ("/", 2): divide,
    ("//", 2): floor_divide,
    ("mod", 2): modulo,
    ("**", 2): power,
    ("quot", 2): quotient,
    ("rem", 2): lambda a, b: subtract(a, multiply(b, quotient(a, b))),
    ("eval", 1): number,
    ("abs", 1): lambda a: subtract(0, a) if number(a) < 0 else number(a),
    ("sign", 1): lambda a: (number(a) > 0) - (number(a) < 0),
    ("min", 2): lambda a, b: min(number(a), number(b)),
    ("max", 2): lambda a, b: max(number(a), number(b)),
    ("gcd", 2): lambda a, b: math.gcd(whole(number(a)), whole(number(b))),
    ("round", 1): round_half_up,
    ("round", 2): round_half_up,
    ("floor", 1): lambda a: math.floor(number(a)),
    ("ceiling", 1): lambda a: math.ceil(number(a)),
    ("truncate", 1): lambda a: math.trunc(number(a)),
    ("sqrt", 1): _inexact(ROUNDED.sqrt, "sqrt"),
    ("exp", 1): _inexact(ROUNDED.exp, "exp"),
    ("log", 1): _inexact(ROUNDED.ln, "log"),
    ("log10", 1): _inexact(ROUNDED.log10, "log10"),
}

PROLOG_NAMES = {"//": "quot", "div": "//", "^": "**"}
"""Operators that mean something else in Prolog spelling."""
