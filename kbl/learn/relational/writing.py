"""Turns the search's conditions into rules as a person would write them."""

from __future__ import annotations

import itertools
from collections import Counter
from collections.abc import Container, Iterator, Sequence

from kbl.learn.relational.conditions import Body
from kbl.logic.formulas import Atom, Compare, Formula, conjoin, conjuncts, variables, walk
from kbl.logic.statements import Rule
from kbl.logic.terms import Term, Var
from kbl.logic.unify import substitute, unify


def written(
    body: Body, head: Atom, calls: Sequence[Atom] = (), types: Sequence[Atom] = (), taken: Container[object] = ()
) -> Rule:
    """`types` go before the body and `calls` after it. No variable gets a name that is `taken` by a constant."""
    parts: list[Formula] = [*types]
    for number, condition in enumerate(body):
        own = [var for var in variables(condition.formula) if var.name.startswith("#")]
        parts += conjuncts(substitute(condition.formula, {var: Var(f"{number}{var.name}") for var in own}))
    equal = [part for part in parts if isinstance(part, Compare) and part.op == "="]
    binding = unify((part.left, part.right) for part in equal) or {}
    head = substitute(head, binding)
    formula = substitute(conjoin([*_in_reading_order([part for part in parts if part not in equal]), *calls]), binding)

    uses = Counter(walk(head, head, formula))
    blanks = (Var(f"_#{number}") for number in itertools.count(1))
    names: dict[Var, Term] = dict(zip(variables(head), _names("xyzwvu", taken), strict=False))
    inner = _names("abcdefghkmnpqrst", taken)
    names |= {var: next(inner if uses[var] > 1 else blanks) for var in variables(formula) if var not in names}
    return Rule(substitute(formula, names), (substitute(head, names),))


def _names(letters: str, taken: Container[object]) -> Iterator[Var]:
    names = (f"{letter}{number or ''}" for number in itertools.count() for letter in letters)
    return (Var(name) for name in names if name not in taken)


def _in_reading_order(parts: list[Formula]) -> list[Formula]:
    """Each test follows the last of the conditions that bring in its variables."""
    first: dict[Var, int] = {}
    for place, part in enumerate(parts):
        for var in variables(part):
            first.setdefault(var, place)
    return sorted(parts, key=lambda part: max(first[var] for var in variables(part) if "#other" not in var.name))
