"""The border between Python's objects and kbl's values."""

from __future__ import annotations

import datetime
import decimal
import numbers
import unicodedata
from decimal import Decimal
from operator import itemgetter
from typing import Any

from kbl.logic.errors import InputError
from kbl.logic.limits import MAX_DIGITS
from kbl.logic.sizes import SUSPECT, require_writable
from kbl.logic.terms import ANY, NIL, Compound, Number, Row, Value, is_number, make_list, split_list

EXACT = decimal.Context(prec=decimal.MAX_PREC, Emax=decimal.MAX_EMAX, Emin=decimal.MIN_EMIN)
ROUNDED = decimal.Context(prec=28)
TOO_LONG = f"a number may have at most {MAX_DIGITS:,} digits (KBL_MAX_DIGITS)"


def canonical_number(number: Decimal) -> Number:
    """`1.0` and `1` are one value, and so are `0.50` and `0.5`."""
    if not number.is_finite():
        raise ArithmeticError(f"{number} is not a finite number")
    if abs(number.adjusted()) > MAX_DIGITS and number:
        raise OverflowError(TOO_LONG)
    return int(number) if number == number.to_integral_value() else EXACT.normalize(number)


def parse_number(text: str) -> Number:
    return int(text) if text.isdigit() and len(text) < 100 else canonical_number(Decimal(text))


def from_python(thing: object) -> Value:
    if type(thing) is str:
        return thing if thing.isascii() else unicodedata.normalize("NFC", thing)
    if type(thing) is int and thing.bit_length() < MAX_DIGITS:
        return thing
    if type(thing) is Compound and thing.ground:
        if not set(map(type, thing.args)) <= {str, int, Decimal, Compound}:
            hint = "build it with kbl.compound(name, *arguments)"
            raise InputError.of("bad-value", f"an argument of {thing.name}(…) is not a value", hint=hint)
        return thing
    if isinstance(thing, bool):
        return "true" if thing else "false"
    if type(thing).__module__ == "numpy" and hasattr(thing, "tolist"):
        return from_python(_from_numpy(thing))
    if isinstance(thing, numbers.Integral):
        if (whole := int(thing)).bit_length() > MAX_DIGITS and abs(whole) >= 10 ** (MAX_DIGITS + 1):
            raise InputError.of("bad-value", TOO_LONG)
        return whole
    if isinstance(thing, numbers.Rational):
        return canonical_number(ROUNDED.divide(int(thing.numerator), int(thing.denominator)))
    if isinstance(thing, Decimal | numbers.Real):
        try:
            return canonical_number(Decimal(str(thing)))
        except ArithmeticError as error:
            raise InputError.of("bad-value", str(error)) from None
    if isinstance(thing, str):
        return from_python(str.__str__(thing))
    if isinstance(thing, list | tuple):
        try:
            return make_list(map(from_python, thing))  # type: ignore[no-any-return]
        except RecursionError:
            raise InputError.of("bad-value", "this list nests too deep, or holds itself") from None
    if isinstance(thing, datetime.date | datetime.time) and thing == thing:  # pandas' NaT is a date too
        return thing.isoformat()
    raise InputError.of(
        "bad-value", f"{thing!r} is not a value", hint="pass text, a number, a boolean, a date or a list of these"
    )


def _from_numpy(thing: Any) -> object:
    kind, spelling = thing.dtype.kind, thing.dtype.name
    if kind in "Mm" and spelling.endswith(("[ns]", "[ps]", "[fs]", "[as]")):  # these would turn into bare integers
        thing = thing.astype(spelling.partition("[")[0] + "[us]")
    if kind == "f":  # a float32 is the decimal that it prints as
        return list(thing) if thing.ndim else Decimal(str(thing))
    return thing.tolist()


def compound(name: str, *args: object) -> Value:
    """The term `name(args…)`, from Python's objects. With no arguments it is the name itself."""
    return Compound(str(from_python(name)), tuple(map(from_python, args))) if args else from_python(name)


def to_python(value: Value) -> Any:
    """A list becomes a Python list; every other value already is a Python object."""
    if type(value) is not Compound:
        return value
    outermost: list[Any] = [value]
    lists = [outermost]
    for items in lists:  # which grows: rules can nest lists deeper than Python can recurse
        for i, item in enumerate(items):
            if type(item) is Compound and (split := split_list(item))[1] is NIL:
                items[i] = split[0]
                lists.append(split[0])
                if len(lists) == SUSPECT:
                    require_writable(value)
    return outermost[0]


def sort_key(value: Value) -> tuple[Any, ...]:
    """One order over all values: numbers, text, compound terms, then `_`."""
    if type(value) is str:
        return 1, value
    if is_number(value):
        return 0, value
    if value is ANY:
        return (3,)
    flat: list[Any] = [2]
    waiting: list[Any] = [value]
    while waiting:
        part = waiting.pop()
        if type(part) is Compound:
            flat.append((2, len(part.args), part.name))
            waiting += reversed(part.args)
        else:
            flat.append(sort_key(part))
        if len(flat) == SUSPECT and type(value) is Compound:
            require_writable(value)
    return tuple(flat)


def row_key(row: Row) -> list[tuple[Any, ...]]:
    return [sort_key(value) for value in row]


def sorted_rows(rows: Any) -> list[Row]:
    rows = list(rows)
    try:
        # Values compare quicker than rows do, and rows that are nearly in order need few comparisons.
        return sorted(sorted(rows, key=itemgetter(0)) if len(rows) > 1000 else rows)
    except TypeError:  # a column mixes kinds of value
        return sorted(rows, key=row_key)
