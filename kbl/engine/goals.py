"""A query, prepared as a call of one predicate."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from kbl.analysis.core import Positions
from kbl.analysis.library import UNKNOWN, provided
from kbl.engine.program import Program
from kbl.logic.errors import InputError, Place
from kbl.logic.formulas import Atom, Compare, Formula, Pred, conjuncts, exposed_variables, variables
from kbl.logic.terms import Compound, Row, Term, Value, Var, is_value
from kbl.logic.unify import map_children, substitute


@dataclass(frozen=True)
class Goal:
    formula: Formula
    pred: Pred
    bound: Positions
    given: tuple[Term, ...]
    """What stands at `bound`: values, and the variables that the caller supplies."""
    answer: dict[str, int]
    """Each variable that is asked for, with its position."""

    def seed(self, parameters: Mapping[str, Value]) -> Row:
        return tuple([parameters[term.name] if type(term) is Var else term for term in self.given])  # type: ignore[misc]

    def instance(self, row: Row) -> Formula:
        """The query with the values of one row of `pred`."""
        supplied = {term: row[i] for i, term in zip(self.bound, self.given, strict=True) if type(term) is Var}
        return substitute(self.formula, supplied | {Var(name): row[i] for name, i in self.answer.items()})


def prepare(program: Program, formula: Formula, parameters: Collection[str] = (), place: Place | None = None) -> Goal:
    """`parameters` names the variables whose values will be supplied."""
    supplied = [Var(name) for name in parameters]
    for var in set(supplied).difference(variables(formula)):
        raise InputError.of("no-parameter", f"the query has no variable ?{var.name}", place, f"use ?{var.name} in it")
    empty_cells = [part.args[0] for part in conjuncts(formula) if isinstance(part, Atom) and part.pred == UNKNOWN]
    hidden = supplied if UNKNOWN in program.vocabulary.overridden else [*supplied, *empty_cells]
    asked = [var for var in exposed_variables(formula) if not var.anonymous and var not in hidden]
    if isinstance(formula, Atom) and _is_plain(formula, asked, supplied, program):
        bound = tuple(i for i, arg in enumerate(formula.args) if arg not in asked)
        answer = {var.name: formula.args.index(var) for var in asked}
        return Goal(formula, formula.pred, bound, tuple(formula.args[i] for i in bound), answer)

    # Constants become parameters, so that queries of one shape share their plans.
    constants: list[Term] = []

    def lifted(part: Formula) -> Formula:
        return part if isinstance(part, Compare) else map_children(part, lift if isinstance(part, Atom) else lifted)

    def lift(term: Term) -> Term:
        if not is_value(term) or (type(term) is Compound and program.vocabulary.functions):
            return term
        constants.append(term)
        return Var(f"_#c{len(constants)}")

    shape = lifted(formula)
    head = (*(Var(f"_#c{i + 1}") for i in range(len(constants))), *supplied, *asked)
    with program.lock:
        if (shape, head) not in program.memo:
            program.memo[shape, head] = program.definitions.define(head, shape)
    given = (*constants, *supplied)
    answer = {var.name: len(given) + i for i, var in enumerate(asked)}
    return Goal(formula, program.memo[shape, head], tuple(range(len(given))), given, answer)


def _is_plain(atom: Atom, asked: list[Var], supplied: list[Var], program: Program) -> bool:
    """Whether the atom's own predicate already has just the rows that are asked for."""
    if atom.pred in provided() or atom.pred in program.vocabulary.tests:
        return False
    others = [arg for arg in atom.args if arg not in supplied and not is_value(arg)]
    return others == asked and not (program.vocabulary.functions and any(type(arg) is Compound for arg in atom.args))
