"""SQL expressions with what is known of their types, and kbl's built-ins over them."""

from __future__ import annotations

import enum
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from functools import reduce

from sqlglot import exp

from kbl.analysis.core import Apply
from kbl.export.goals import TESTS_BY_BUILTIN
from kbl.export.refusals import Inexpressible
from kbl.export.sql.dialects import Dialect
from kbl.logic import arithmetic
from kbl.logic.terms import ANY, Value, is_number


class Kind(enum.Flag):
    """What a column may hold."""

    TEXT = enum.auto()
    INTEGER = enum.auto()
    DECIMAL = enum.auto()
    UNSEEN = enum.auto()
    """It comes from a table of which kbl has seen no row."""
    NULL = enum.auto()
    NUMBER = INTEGER | DECIMAL


NOTHING = Kind(0)
KINDS = {str: Kind.TEXT, int: Kind.INTEGER, Decimal: Kind.DECIMAL, type(ANY): Kind.NULL}
_ORDERINGS = {"<": exp.LT, "≤": exp.LTE, ">": exp.GT, "≥": exp.GTE}
_OPERATORS = {"+": exp.Add, "-": exp.Sub, "*": exp.Mul}
_HIGHEST_POWER = 8


@dataclass(frozen=True)
class Typed:
    tree: exp.Expr
    kind: Kind
    constant: Value | None = None
    unchecked: exp.Expr | None = None
    """For SQLite's arithmetic: the same without the check that it stayed in the integers."""

    @property
    def sql(self) -> exp.Expr:
        return self.tree.copy()


def constant(value: Value, dialect: Dialect) -> Typed:
    return Typed(dialect.literal(value), KINDS[type(value)], value)


def common_kind(kinds: Iterable[Kind]) -> Kind:
    kind = reduce(Kind.__or__, kinds, NOTHING)
    if kind & Kind.TEXT and kind & Kind.NUMBER:
        raise Inexpressible("text and numbers in one column or comparison", "keep each argument to one of the two")
    return kind


def is_null(value: Typed) -> exp.Expr:
    return exp.Is(this=value.sql, expression=exp.Null())


def is_filled(value: Typed) -> exp.Expr:
    return exp.Not(this=is_null(value))


def equal(a: Typed, b: Typed) -> exp.Expr:
    """NULL stands for "any value" and equals only itself."""
    common_kind([a.kind, b.kind])
    if Kind.NULL in (a.kind, b.kind):
        return is_null(a if b.kind is Kind.NULL else b)
    return (exp.NullSafeEQ if a.kind & b.kind & Kind.NULL else exp.EQ)(this=a.sql, expression=b.sql)


def condition(goal: Apply, args: list[Typed], dialect: Dialect) -> exp.Expr:
    test = TESTS_BY_BUILTIN.get(goal.builtin)
    if not test or len(args) != 2:
        raise Inexpressible.builtin(goal)
    (a, b), kind = args, common_kind(arg.kind for arg in args)
    if Kind.NULL in (a.kind, b.kind):
        return (
            exp.true()
            if test.lenient
            else exp.Not(this=equal(a, b))
            if test.name == "≠"
            else equal(a, b)
            if test.name == "="
            else exp.false()
        )
    if test.name in _ORDERINGS:
        strict: exp.Expr = _ORDERINGS[test.name](this=in_kbl_order(a, kind, dialect), expression=b.sql)
    else:
        strict = (exp.EQ if test.name == "=" else exp.NEQ)(this=a.sql, expression=b.sql)
    unknown = [is_null(arg) for arg in args if test.lenient and arg.kind & Kind.NULL]
    return exp.or_(*unknown, strict, copy=False)


def in_kbl_order(value: Typed, kind: Kind, dialect: Dialect) -> exp.Expr:
    return dialect.ordered(value.sql) if kind & Kind.TEXT else value.sql


def numeric_kind(args: list[Typed], dialect: Dialect) -> Kind:
    kind = common_kind(arg.kind for arg in args) & ~Kind.NULL
    if kind & Kind.TEXT:
        raise Inexpressible("arithmetic on text")
    if kind & Kind.DECIMAL and dialect.name == "sqlite":
        raise Inexpressible("exact arithmetic on decimals", "use whole numbers, such as cents, or another dialect")
    return kind


def checked(tree: exp.Expr, kind: Kind, dialect: Dialect) -> Typed:
    """SQLite moves to floating point in silence. There the query fails instead, with "integer overflow"."""
    if dialect.name != "sqlite":
        return Typed(tree, kind)
    inexact = exp.EQ(this=_call("TYPEOF", tree.copy()), expression=exp.Literal.string("real"))
    failure = _call("ABS", exp.Literal(this=str(-(2**63)), is_string=False))
    return Typed(exp.case().when(inexact, failure).else_(tree), kind, unchecked=tree)


def _call(name: str, *args: exp.Expr) -> exp.Expr:
    return exp.Anonymous(this=name, expressions=list(args))


def _operation(operator: type[exp.Expr], a: exp.Expr, b: exp.Expr, **options: bool) -> exp.Expr:
    return exp.Paren(this=operator(this=a.copy(), expression=b.copy(), **options))


def function(goal: Apply, args: list[Typed], dialect: Dialect) -> Typed:
    name = goal.builtin.name
    if goal.builtin.external or name in ("∈", "range", "lower", "upper", "sorted", "distinct"):
        raise Inexpressible.builtin(goal)
    # The rule has already ruled an unknown argument out, but the expression must still have a type.
    if any(arg.kind is Kind.NULL for arg in args):
        return constant(ANY, dialect)
    if name in ("length", "concat"):
        return _text_function(name, args)
    kind, last = numeric_kind(args, dialect), args[-1].constant
    trees = [(arg.unchecked or arg.tree).copy() for arg in args]
    if name in _OPERATORS:
        first, second = trees if len(trees) == 2 else (dialect.literal(0), trees[0])
        return checked(_operation(_OPERATORS[name], first, second), kind, dialect)
    if name == "**" and type(last) is int and 0 < last <= _HIGHEST_POWER:
        return checked(reduce(lambda a, b: _operation(exp.Mul, a, b), [trees[0]] * last), kind, dialect)
    if name == "/" and is_number(last) and last and arithmetic.multiply(share := arithmetic.divide(1, last), last) == 1:
        factor = constant(share, dialect)
        return checked(_operation(exp.Mul, trees[0], factor.sql), numeric_kind([args[0], factor], dialect), dialect)
    if name in ("//", "mod", "quot", "rem"):
        return _division(name, args, kind, dialect)
    if name == "eval":
        return args[0]
    if name in ("abs", "min", "max"):
        spelt = {"min": "LEAST", "max": "GREATEST"}.get(name, name) if dialect.name != "sqlite" else name
        return Typed(_call(spelt.upper(), *(arg.sql for arg in args)), kind)
    if name in ("floor", "ceiling", "round") and len(args) == 1 and kind is Kind.INTEGER:
        return args[0]
    if name in ("floor", "ceiling", "round") and dialect.name != "sqlite" and (len(args) == 1 or type(last) is int):
        return Typed(_call(name.upper(), *trees), kind)
    raise Inexpressible.builtin(goal)


def _text_function(name: str, args: list[Typed]) -> Typed:
    if any(arg.kind & (Kind.DECIMAL | Kind.UNSEEN if name == "concat" else Kind.NUMBER) for arg in args):
        raise Inexpressible(f"{name} of what may be a decimal or a number")
    if name == "length":
        return Typed(_call("LENGTH", args[0].sql), Kind.INTEGER)
    texts = [exp.cast(arg.sql, "TEXT") if arg.kind & Kind.INTEGER else arg.sql for arg in args]
    return Typed(reduce(lambda a, b: _operation(exp.DPipe, a, b), texts), Kind.TEXT)


def _division(name: str, args: list[Typed], kind: Kind, dialect: Dialect) -> Typed:
    """SQL's remainder has the sign of the dividend, as `rem` has."""
    if not args[1].constant:
        raise Inexpressible(f"{name} by what may be zero", "divide by a constant")
    dividend, divisor = checked((args[0].unchecked or args[0].tree).copy(), kind, dialect).sql, args[1].sql
    rest = _operation(exp.Mod, dividend, divisor)
    if name in ("mod", "//"):
        rest = _operation(exp.Mod, _operation(exp.Add, rest, divisor), divisor)
    if name in ("mod", "rem"):
        return Typed(rest, kind)
    whole = _operation(exp.Sub, dividend, rest)
    if dialect.name in ("sqlite", "postgres"):
        return Typed(_operation(exp.Div, whole, divisor, typed=True, safe=dialect.name == "sqlite"), kind)
    if kind & Kind.DECIMAL and dialect.name == "duckdb":
        raise Inexpressible(f"exact {name} on decimals")
    return Typed(_operation(exp.IntDiv, whole, divisor), Kind.INTEGER)
