"""Curve fitting: the simplest law through numeric examples, as a rule."""

import re
from collections.abc import Callable, Sequence
from math import comb, lcm
from typing import Annotated, Any

import numpy as np
import sympy

from kbl.knowledge import KnowledgeBase
from kbl.learn.common.algebra import from_sympy
from kbl.learn.laws.exact import Exact
from kbl.learn.laws.forms import MAX_COEFFICIENTS, Law, Sum
from kbl.learn.laws.least_squares import LeastSquares
from kbl.learn.laws.points import Points, read_points
from kbl.logic.errors import LearningError
from kbl.logic.formulas import Compare, conjoin, variables
from kbl.logic.learned import Learned, notes_of
from kbl.logic.printing import Printer
from kbl.logic.statements import Origin, Rule
from kbl.logic.terms import Call, Term
from kbl.logic.wording import names_in

_LARGEST, _MOST_INPUTS = 10**100, 300
_CLOSE = 0.005
"""A power law within this share of each of a few points is likelier than a curve that is forced through them."""
_SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹", "*")


def fit(
    kb: KnowledgeBase,
    target: str | None = None,
    *,
    inputs: Annotated[Sequence[str], "the columns, or argument positions, that the law may use"] = (),
    result: Annotated[int | None, "the position of the argument that the law gives (default: the last)"] = None,
    degree: Annotated[int | None, "fit the full polynomial of this degree"] = None,
    exact: Annotated[bool, "accept only a law that passes through every point"] = False,
) -> Learned:
    """Find the simplest polynomial or rational law through numeric examples: exactly, or else by least squares."""
    points = read_points(kb, target, names_in(inputs), result)
    if any(not -_LARGEST <= number <= _LARGEST for row in points.rows for number in row):
        raise LearningError.of("too-large", "a law is fitted to numbers of at most 100 digits", hint="scale them down")
    if len(points.names) > _MOST_INPUTS + 1:
        message = f"a law has at most {_MOST_INPUTS} inputs, and there are {len(points.names) - 1:,}"
        raise LearningError.of("too-large", message, hint="name the ones to use with --inputs")
    trace = [f"{len(points.rows)} points of {', '.join(points.names)}"]
    with np.errstate(all="ignore"):
        through, near = _searches(points, 1 if degree is None else degree)
        law = _choose(through, near, degree, exact, lambda step, own: trace.append(step.format(_stated(own, points))))
        is_exact, error = through.fits(law), near.rms(law)
        worst, r_squared, relative = abs(near.errors(law)).max(), near.r_squared(law), near.relative_error(law)
    if exact and not is_exact:
        message = (
            f"no polynomial or rational law passes through all {through.count} points; {_stated(law, points)} is near"
        )
        raise LearningError.of("no-law", message, hint="allow least squares, or give a degree")
    if not is_exact:
        r_squared = round(r_squared, 8) + 0  # without the noise of floats, or a negative zero
        share = f" ({relative:.2%} at most)" if relative < 0.5 else ""
        verdict = f"least squares: RMS error {error:.4g}, largest error {worst:.4g}{share}, R² {r_squared:.8g}"
    elif law.coefficients < through.count:
        verdict = f"exact at all {through.count} points"
    else:
        verdict = f"exact at all {through.count} points, but it takes them all to fix it: none is left to confirm it"
    comments = [_stated(law, points), verdict]
    comments += [f"left out for an empty cell: {points.skipped} rows"] if points.skipped else []
    error = 0.0 if is_exact else error
    notes = notes_of(target=points.head.name, points=len(points.rows), error=float(f"{error:.4g}"))
    expression = _expression(law, list(map(sympy.Symbol, points.names[:-1])))
    details = {"expression": expression ** sympy.Rational(1, law.root), "exact": is_exact, "error": error}
    return Learned(Origin("fit", notes), (_rule(law, points),), (*points.support,), (*comments,), (*trace,), details)


def _searches(points: Points, degree: int) -> tuple[Exact, LeastSquares]:
    """Raises unless the points could fix a polynomial of this degree."""
    inputs, count = points.names[:-1], len({row[:-1] for row in points.rows})
    if degree < 0 or (needed := comb(len(inputs) + degree, degree)) > max(MAX_COEFFICIENTS, len(inputs) + 1):
        message = f"the degree must be 0 or more, and give at most {MAX_COEFFICIENTS} coefficients"
        raise LearningError.of("bad-option", message)
    shape = f"a {'linear law' if degree == 1 else f'polynomial of degree {degree}'} in {', '.join(inputs)}"
    if count < needed:
        message = f"too few points for a unique answer: {shape} takes {needed}, and there are {count}"
        raise LearningError.of("too-few-points", message, hint="add points, or name fewer inputs")
    if not (near := LeastSquares(points.rows)).determines(degree):
        message = f"no unique answer: the inputs do not vary independently, so the points do not fix {shape}"
        raise LearningError.of("too-few-points", message, hint="add points that vary them, or name fewer inputs")
    return Exact(points.rows), near


def _choose(
    through: Exact, near: LeastSquares, degree: int | None, exact: bool, note: Callable[[str, Any], None]
) -> Law:
    first = 1 if degree is None else degree
    law = through.polynomial(first)
    note(f"polynomial of degree {first} through every point: {{}}", law)
    if law or degree is not None:
        return law or near.polynomial(first)
    confirmed = sorted(through.confirmed(), key=lambda own: own.complexity)
    for own in confirmed:
        note("exact, with points to spare: {}", own)
    if confirmed:
        return confirmed[0]
    note("exact, with points to spare: {}", None)
    close = [own.law for own in near.power_laws() if near.relative_error(own.law) < _CLOSE]
    if law := next(filter(through.fits, close), None):
        return law
    forced = next((own for own in range(2, 11) if comb(through.inputs + own, own) == through.count), None)
    if forced and (exact or not close) and (law := through.polynomial(forced)):
        note(f"polynomial of degree {forced}, with no point to spare: {{}}", law)
        # Some polynomial passes through any points, so it counts only if it is a parabola or has whole coefficients.
        whole = all(own.denominator == 1 for own in law.numerator.values())
        if exact or through.count == 3 or whole:
            return law
    found = near.candidates()
    for rival, score in found[:6]:
        note(f"least squares, RMS error {near.rms(rival):.4g}, score {score:.1f}: {{}}", rival)
    return found[0].law if found else near.polynomial(1)


def _expression(law: Law, symbols: Sequence[Any]) -> Any:
    def total(terms: Sum) -> Any:
        products = (sympy.prod(map(pow, symbols, term)) * sympy.Rational(c) for term, c in terms.items())
        return sympy.Add(*products)

    return total(law.numerator) / (total(law.denominator) if law.denominator else 1)


def _right_side(law: Law, operands: Sequence[Term]) -> Term:
    """One division at most, and that last, so that the rule gives each point exactly."""
    symbols = [sympy.Symbol(f"s{number:04}") for number in range(len(operands))]
    expression = _expression(law, symbols)
    above, below = map(sympy.expand, sympy.fraction(sympy.together(expression)))
    unit = below.as_ordered_terms(order="grlex")[0].as_coeff_Mul()[0]
    above, below = sympy.expand(above / unit), sympy.expand(below / unit)
    scale = lcm(*(int(part.as_coeff_Mul()[0].q) for side in (above, below) for part in sympy.Add.make_args(side)))
    if pow(10, scale.bit_length(), scale):  # some coefficient has no end as a decimal
        above, below = sympy.expand(above * scale), sympy.expand(below * scale)
    named = dict(zip(symbols, operands, strict=True))
    return from_sympy(above, named) if below == 1 else Call("/", (from_sympy(above, named), from_sympy(below, named)))


def _stated(law: Law | None, points: Points) -> str:
    if law is None:
        return "none"
    left = points.names[-1] + (f"**{law.root}" if law.root > 1 else "")
    text = f"{left} = {Printer().term(_right_side(law, points.names[:-1]))}"
    return re.sub(r"\*\*\d+", lambda power: power[0].translate(_SUPERSCRIPTS), text)


def _rule(law: Law, points: Points) -> Rule:
    value = _right_side(law, points.variables[:-1])
    for _ in range(law.root // 2):
        value = Call("sqrt", (value,)) if law.root != 3 else Call("round", (Call("**", (value, Call("/", (1, 3)))), 20))
    used = variables(value)
    conditions = [own for own in points.conditions if own.args[1] in used] or points.conditions[:1]
    return Rule(conjoin([*conditions, Compare("=", points.variables[-1], value)]), (points.head,))
