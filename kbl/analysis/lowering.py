"""Lowers a rule as the user wrote it to core rules."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from kbl.analysis.choices import Body, Choice, expand
from kbl.analysis.core import Absent, Apply, Arg, CoreRule, Goal, Match, Reduce, helper_pred, stated
from kbl.analysis.flattening import Flattening
from kbl.analysis.library import UNKNOWN
from kbl.analysis.vocabulary import Vocabulary
from kbl.logic import builtins
from kbl.logic.builtins import Builtin
from kbl.logic.formulas import (
    FALSE,
    TRUE,
    And,
    Atom,
    Compare,
    Exists,
    ForAll,
    Formula,
    Node,
    Not,
    Or,
    Pred,
    atoms,
    conjoin,
    conjuncts,
    disjoin,
    exposed_variables,
    variables,
    walk,
)
from kbl.logic.statements import Rule
from kbl.logic.terms import ANY, Aggregate, Compound, Term, Var
from kbl.logic.unify import map_children, substitute


def unstated(column: Pred) -> Pred:
    """The rows whose cell in this column is empty."""
    return column.as_role("unstated", 1)


def _assuming(formula: Formula, atom: Atom, truth: Formula) -> Formula:
    """The formula with the atom replaced by TRUE or FALSE, and simplified."""
    if isinstance(formula, Atom | Compare):
        return truth if formula == atom else formula
    match formula := map_children(formula, lambda part: _assuming(part, atom, truth)):
        case And(parts):
            return FALSE if FALSE in parts else conjoin(parts)
        case Or(parts):
            return TRUE if TRUE in parts else disjoin(parts)
        case Not(part) if part in (TRUE, FALSE):
            return FALSE if part == TRUE else TRUE
    return formula


class Lowering(Flattening):
    def __init__(self, source: Rule, vocabulary: Vocabulary) -> None:
        super().__init__(vocabulary)
        self.rules: list[CoreRule] = []
        self._source = source

    def define(self, head: Pred, terms: Sequence[Term], body: Formula) -> None:
        goals = self._literals(body) or list(self._formula(body, frozenset(exposed_variables(*terms))))
        flat = all(map(self._is_flat, terms))
        args = tuple(terms) if flat else self._flatten_all(terms, goals, frozenset(exposed_variables(*terms, body)))
        if (position := self._vocabulary.value_positions.get(head)) is not None:
            # Rules fill only the cells that are not stated.
            goals.append(Absent(stated(head), (*args[:position], None, *args[position + 1 :])))
        self.rules += expand(head, args, goals, self._source)

    def _literals(self, body: Formula) -> list[Goal | Choice]:
        """A short cut for the commonest body: atoms with flat arguments, each `¬` after what binds it."""
        goals: list[Goal | Choice] = []
        bound: set[Term] = set()
        for part in conjuncts(body):
            atom = part.part if type(part) is Not else part
            if type(atom) is not Atom or (pred := atom.pred) == UNKNOWN or self._builtin_test(pred):
                return []
            if atom is part and all(map(self._is_flat, atom.args)):
                bound.update(atom.args)
                goals.append(Match(pred, atom.args, shown=part))
            elif atom is not part and bound.issuperset(atom.args):
                goals.append(Absent(pred, atom.args, shown=part))
            else:
                return []
        return goals

    def _formula(self, formula: Formula, outer: frozenset[Var]) -> Body:
        match formula:
            case Atom():
                return self._atom(formula, outer)
            case And():
                return self._conjunction(formula.parts, outer)
            case Or():
                return [Choice([self._formula(part, outer) for part in formula.parts])]
            case Compare(op="∉"):
                return self._negation(replace(formula, op="∈"), outer.union(exposed_variables(formula)), formula)
            case Compare():
                return self._comparison(formula, outer.union(exposed_variables(formula)))
            case Not():
                return self._negation(formula.part, outer, formula)
            case Exists():
                renamed = {var: self._fresh(var.name) for var in formula.variables}
                return self._formula(substitute(formula.part, renamed), outer)
        assert isinstance(formula, ForAll)
        exception = Exists(formula.variables, conjoin([formula.premise, Not(formula.conclusion)]))
        return self._negation(exception, outer, formula)

    def _conjunction(self, parts: Sequence[Formula], outer: frozenset[Var]) -> Body:
        cells = self._tested_cells(parts)
        if cells:
            return self._split_on_cell(parts, cells, outer)
        if Or not in map(type, parts):
            outer = outer.union(exposed_variables(*parts))
            return [goal for part in parts for goal in self._formula(part, outer)]
        # What only one branch of a disjunction exposes is not in scope for the others.
        scopes = (outer.union(exposed_variables(*parts[:i], *parts[i + 1 :])) for i in range(len(parts)))
        return [goal for part, scope in zip(parts, scopes, strict=True) for goal in self._formula(part, scope)]

    def _tested_cells(self, parts: Sequence[Formula]) -> dict[Term, Atom]:
        """For each `unknown(v)`, the condition among `parts` that reads a cell into v."""
        positions = self._vocabulary.value_positions
        if not positions or UNKNOWN in self._vocabulary.overridden:
            return {}
        tested = {atom.args[0] for part in parts for atom, _ in atoms(part) if atom.pred == UNKNOWN}
        cells = [part for part in parts if isinstance(part, Atom) and part.pred in positions]
        return {
            value: cell for cell in cells if type(value := cell.args[positions[cell.pred]]) is Var and value in tested
        }

    def _split_on_cell(self, parts: Sequence[Formula], cells: dict[Term, Atom], outer: frozenset[Var]) -> Body:
        """Either the cell is empty and `unknown(v)` is true, or it is stated and `unknown(v)` is false."""
        value, cell = next(iter(cells.items()))
        linked: set[Term] = {value}
        for _ in cells:
            related = [part for part in parts if linked.intersection(variables(part))]
            linked.update(var for var in variables(*related) if var in cells)
        others = [part for part in parts if part not in related]
        related = [part for part in related if part != cell]
        scope = outer.union(exposed_variables(*others))
        inside = scope.union(variables(cell))

        goals: list[Goal | Choice] = []
        args = self._flatten_all(cell.args, goals, inside)
        gap = Atom(UNKNOWN.name, (Compound(cell.name, tuple(ANY if t == value else t for t in cell.args)),))
        empty: Goal = Absent(stated(cell.pred), tuple(None if arg == value else arg for arg in args), shown=gap)
        if cell.pred in self._vocabulary.columns:
            empty = Match(unstated(cell.pred), args[:1], shown=gap)
        test = Atom(UNKNOWN.name, (value,))
        if_empty, if_stated = (_assuming(And(tuple(related)), test, truth) for truth in (TRUE, FALSE))
        if value in scope or value in variables(if_empty):
            if_empty = conjoin([cell, if_empty])
        branches = [
            [empty, *self._formula(if_empty, inside)],
            [Match(stated(cell.pred), args, shown=cell), *self._formula(if_stated, inside)],
        ]
        return [*goals, Choice(branches), *self._conjunction(others, outer.union(exposed_variables(cell, *related)))]

    def _builtin_test(self, pred: Pred) -> Builtin | None:
        if pred.arity == 1 and pred.name in builtins.TESTS and pred not in self._vocabulary.overridden:
            return self._vocabulary.tests.get(pred, builtins.TESTS[pred.name])
        return self._vocabulary.tests.get(pred)

    def _atom(self, atom: Atom, outer: frozenset[Var]) -> Body:
        pred = atom.pred
        if pred == UNKNOWN and UNKNOWN not in self._vocabulary.overridden:
            return [Choice([])]  # no cell was read into its argument
        goals: list[Goal | Choice] = []
        args = self._flatten_all(atom.args, goals, outer)
        test = self._builtin_test(pred)
        goals.append(Apply(args, None, test, shown=atom) if test else Match(pred, args, shown=atom))
        return goals

    def _negation(self, part: Formula, outer: frozenset[Var], shown: Formula) -> Body:
        goals: list[Goal | Choice] = []
        local = [node for node in walk(part) if type(node) is Var and node not in outer]
        if isinstance(part, Atom) and (pred := part.pred) != UNKNOWN:
            test = self._builtin_test(pred)
            if test and not local:
                args = self._flatten_all(part.args, goals, outer)
                return [*goals, Apply(args, None, builtins.negated(test), shown=shown)]
            if not test and (not local or len(local) == len(set(local).intersection(part.args))):
                args = tuple([None if arg in local else self._flatten(arg, goals, outer) for arg in part.args])
                return [*goals, Absent(pred, args, shown=shown)]
        plain = not local and not any(isinstance(node, Aggregate) for node in walk(part))
        if plain and isinstance(part, Compare) and (opposite := self._opposite(part, goals, outer)):
            return [*goals, replace(opposite, shown=shown)]
        shared = self._shared(part, outer)
        pred = helper_pred("not", len(shared))
        self.define(pred, shared, part)
        return [Absent(pred, shared, shown=shown)]

    @staticmethod
    def _shared(node: Node, outer: frozenset[Var]) -> tuple[Var, ...]:
        # Substitution passes over quantified variables, so those that it changes are the free ones.
        return tuple(var for var in variables(node) if var in outer and substitute(node, {var: ANY}) != node)

    def _aggregate(self, aggregate: Aggregate, outer: frozenset[Var], result: Arg) -> Reduce:
        group = self._shared(aggregate, outer)
        # `sum` and `mean` take their term once for each solution, so their rows keep the whole solution.
        each = aggregate.name in ("sum", "mean")
        solution = [var for var in _always_bound(aggregate.condition) if var not in group] if each else []
        columns = [*group, *solution, *aggregate.terms]
        pred = helper_pred("each", len(columns))
        self.define(pred, columns, aggregate.condition)
        return Reduce(group, result, builtins.AGGREGATES[aggregate.name], pred, shown=Compare("=", result, aggregate))


def _always_bound(formula: Formula) -> list[Var]:
    """The exposed variables that every branch has."""
    match formula:
        case And(parts):
            return list(dict.fromkeys(var for part in parts for var in _always_bound(part)))
        case Or(parts):
            return [var for var in exposed_variables(formula) if all(var in _always_bound(part) for part in parts)]
    return exposed_variables(formula)
