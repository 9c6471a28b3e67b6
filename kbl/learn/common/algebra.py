"""Simplifies arithmetic without changing any result or error.

Only `+`, `-` and `*` are exact, so sympy sees nothing else: a quotient or any other call is one opaque symbol to it.
"""

from __future__ import annotations

from collections.abc import Mapping
from fractions import Fraction
from functools import lru_cache, reduce
from typing import Any

from kbl.logic.arithmetic import OPERATIONS, divide
from kbl.logic.builtins import FAULTS, evaluate
from kbl.logic.formulas import Node, walk
from kbl.logic.terms import Call, Term, is_number, is_value
from kbl.logic.unify import map_children


def size(node: Node) -> int:
    return sum(1 for _ in walk(node))


@lru_cache(maxsize=4096)
def simplify(term: Term) -> Term:
    if type(term) is not Call:
        return term
    term = map_children(term, simplify)
    if all(map(is_value, term.args)) and _is_arithmetic(term):
        try:
            return evaluate(term)
        except FAULTS:
            return term
    if not (_is_exact(term) and any(map(_is_exact, term.args))):
        return term
    import sympy

    symbols: dict[Term, Any] = {}
    expression = _to_sympy(term, symbols)
    operands = {symbol: operand for operand, symbol in symbols.items()}
    # An operand that cancels out could have been text, or a division by zero, so each must still be computed with.
    forms = [expression, sympy.expand(expression)] if len(symbols) <= 4 else [expression]
    rivals = [from_sympy(form, operands) for form in forms if form.free_symbols == operands.keys()]
    return min([*filter(_is_arithmetic, rivals), term], key=size)


def _is_arithmetic(term: Term) -> bool:
    return type(term) is Call and (term.name, len(term.args)) in OPERATIONS


def _is_exact(term: Term) -> bool:
    return type(term) is Call and term.name in ("+", "-", "*", "eval") and _is_arithmetic(term)


def _to_sympy(term: Term, symbols: dict[Term, Any]) -> Any:
    import sympy

    if is_number(term):
        return sympy.Rational(Fraction(term))
    if not (isinstance(term, Call) and _is_exact(term)):
        return symbols.setdefault(term, sympy.Symbol(f"s{len(symbols):04}"))
    *others, last = (_to_sympy(arg, symbols) for arg in term.args)
    if term.name == "*":
        return others[0] * last
    return sum(others) + (-last if term.name == "-" else last)


def from_sympy(expression: Any, operands: Mapping[Any, Term]) -> Term:
    """A polynomial as a term, with `operands` in place of its symbols."""
    if expression.is_Rational:
        return divide(int(expression.p), int(expression.q))
    if expression.is_Symbol:
        return operands[expression]
    if expression.is_Pow:
        return Call("**", (from_sympy(expression.base, operands), int(expression.exp)))
    if expression.is_Add:
        first, *rest = sorted(expression.as_ordered_terms(order="grlex"), key=lambda part: bool(part.is_Rational))
        total = from_sympy(first, operands)
        for part in rest:
            negative = part.as_coeff_Mul()[0] < 0
            total = Call("-" if negative else "+", (total, from_sympy(-part if negative else part, operands)))
        return total
    coefficient, product = expression.as_coeff_Mul()
    factors = [from_sympy(factor, operands) for factor in product.as_ordered_factors()]
    if coefficient == -1:
        factors[0] = Call("-", (factors[0],))
    elif coefficient != 1:
        factors.insert(0, from_sympy(coefficient, operands))
    return reduce(lambda left, right: Call("*", (left, right)), factors)
