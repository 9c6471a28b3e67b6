"""Lowers a rule as the user wrote it to core rules."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from kbl.analysis.choices import Body, Choice, expand
from kbl.analysis.core import Absent, Apply, Arg, Build, CoreRule, Goal, Match, Reduce, Same, helper_pred, stated
from kbl.analysis.library import UNKNOWN
from kbl.analysis.vocabulary import Vocabulary
from kbl.logic import builtins
from kbl.logic.builtins import Builtin
from kbl.logic.formulas import (
    FALSE,
    SET,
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
    disjoin,
    exposed_variables,
    variables,
    walk,
)
from kbl.logic.statements import Rule
from kbl.logic.terms import ANY, Aggregate, Call, Compound, Term, Var, is_value
from kbl.logic.unify import map_children, substitute


def unstated(column: Pred) -> Pred:
    """The rows whose cell in this column is empty."""
    return column.as_role("unstated", 1)


def _constant_set(term: Term) -> frozenset[Term] | None:
    constant = isinstance(term, Call) and term.name == SET and all(map(is_value, term.args))
    return frozenset(term.args) if constant else None  # type: ignore[union-attr]


@lru_cache(maxsize=4096)
def _one_of(choices: frozenset[Term]) -> Builtin:
    return Builtin("∈", "generator", lambda: choices)


@lru_cache(maxsize=4096)
def _none_of(choices: frozenset[Term]) -> Builtin:
    return Builtin("∉", "test", lambda value: value not in choices)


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


class Lowering:
    """`outer` is always the set of variables that mean the same thing outside the part being lowered."""

    def __init__(self, source: Rule, vocabulary: Vocabulary) -> None:
        self.rules: list[CoreRule] = []
        self._source, self._vocabulary = source, vocabulary
        self._serial = 0

    def define(self, head: Pred, terms: Sequence[Term], body: Formula) -> None:
        goals = list(self._formula(body, frozenset(exposed_variables(*terms))))
        flat = all(map(self._is_flat, terms))
        args = tuple(terms) if flat else self._flatten_all(terms, goals, frozenset(exposed_variables(*terms, body)))
        if (position := self._vocabulary.value_positions.get(head)) is not None:
            # Rules fill only the cells that are not stated.
            goals.append(Absent(stated(head), (*args[:position], None, *args[position + 1 :])))
        self.rules += expand(head, args, goals, self._source)

    def _fresh(self, stem: str = "") -> Var:
        self._serial += 1
        return Var(f"{stem}#v{self._serial}")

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

    def _comparison(self, compare: Compare, outer: frozenset[Var]) -> Body:
        goals: list[Goal | Choice] = []
        left, right = compare.left, compare.right
        if compare.op == "=":
            self._equate(left, right, goals, outer)
        elif compare.op == "∈":
            member = self._flatten(left, goals, outer)
            if (choices := _constant_set(right)) is not None:
                goals.append(Apply((), member, _one_of(choices)))
            elif isinstance(right, Call) and right.name == SET:
                goals.append(Apply(self._flatten_all(right.args, goals, outer), member, builtins.ONE_OF))
            elif isinstance(right, Call) and right.name == "range":  # no need to build the list
                goals.append(Apply(self._flatten_all(right.args, goals, outer), member, builtins.IN_RANGE))
            else:
                goals.append(Apply(self._flatten_all([right], goals, outer), member, builtins.ITEM_OF))
        else:
            goals.append(Apply(self._flatten_all([left, right], goals, outer), None, builtins.COMPARISONS[compare.op]))
        assert not isinstance(goals[-1], Choice)
        goals[-1] = replace(goals[-1], shown=compare)
        return goals

    def _is_pattern(self, term: Term) -> bool:
        return type(term) is Compound and (term.name, len(term.args)) not in self._vocabulary.functions

    def _equate(self, left: Term, right: Term, goals: list[Goal | Choice], outer: frozenset[Var]) -> None:
        if isinstance(left, Compound) and isinstance(right, Compound) and not (left.ground or right.ground):
            alike = (left.name, len(left.args)) == (right.name, len(right.args))
            if alike and self._is_pattern(left):
                for pair in zip(left.args, right.args, strict=True):
                    self._equate(*pair, goals, outer)
                return
        if self._is_flat(right):
            left, right = right, left
        target = self._flatten(left, goals, outer)
        if self._is_flat(right):
            goals.append(Same((target, right)))
        else:
            self._flatten(right, goals, outer, target)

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
        if isinstance(part, Compare) and not local and not any(isinstance(node, Aggregate) for node in walk(part)):
            if part.op in builtins.COMPARISONS:
                args = self._flatten_all([part.left, part.right], goals, outer)
                return [*goals, Apply(args, None, builtins.negated(builtins.COMPARISONS[part.op]), shown=shown)]
            if part.op == "∈" and (choices := _constant_set(part.right)) is not None:
                args = self._flatten_all([part.left], goals, outer)
                return [*goals, Apply(args, None, _none_of(choices), shown=shown)]
        shared = self._shared(part, outer)
        pred = helper_pred("not", len(shared))
        self.define(pred, shared, part)
        return [Absent(pred, shared, shown=shown)]

    @staticmethod
    def _shared(node: Node, outer: frozenset[Var]) -> tuple[Var, ...]:
        # Substitution passes over quantified variables, so those that it changes are the free ones.
        return tuple(var for var in variables(node) if var in outer and substitute(node, {var: ANY}) != node)

    def _is_flat(self, term: Term) -> bool:
        return type(term) is Var or (is_value(term) and not self._calls_python(term))

    def _calls_python(self, term: Term) -> bool:
        waiting = [term] if self._vocabulary.functions else []
        while waiting:
            if type(part := waiting.pop()) is Compound:
                if not self._is_pattern(part):
                    return True
                waiting += part.args
        return False

    def _flatten_all(self, terms: Sequence[Term], goals: list[Goal | Choice], outer: frozenset[Var]) -> tuple[Arg, ...]:
        return tuple([term if type(term) is Var else self._flatten(term, goals, outer) for term in terms])

    def _flatten(self, term: Term, goals: list[Goal | Choice], outer: frozenset[Var], result: Arg = None) -> Arg:
        """A variable or value for the term, adding the goals that relate the two."""
        if self._is_flat(term):
            return term
        result = self._fresh() if result is None else result
        if isinstance(term, Aggregate):
            goals.append(self._aggregate(term, outer, result))
            return result
        assert isinstance(term, Call | Compound)
        args = self._flatten_all(term.args, goals, outer)
        if self._is_pattern(term):
            goals.append(Build(args, result, term.name))
        else:
            key = term.name, len(args)
            goals.append(Apply(args, result, self._vocabulary.functions.get(key) or builtins.FUNCTIONS[key]))
        return result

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
