"""Predicates that are undefined, have the wrong number of arguments, or stand where they cannot."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import pairwise

from kbl.analysis.checks.known import Known
from kbl.analysis.library import UNKNOWN
from kbl.analysis.vocabulary import Vocabulary
from kbl.logic.arithmetic import OPERATIONS
from kbl.logic.errors import Diagnostic, Place
from kbl.logic.formulas import Atom, Compare, Formula, Node, Or, Pred, children, conjuncts, walk
from kbl.logic.printing import show, show_name, show_pred
from kbl.logic.statements import Statement
from kbl.logic.terms import CONS, NIL, Call, Compound, Term, Var
from kbl.syntax.prolog import INSTEAD


def check_conditions(conditions: Formula, known: Known, prolog: bool) -> Iterator[Diagnostic]:
    """Of a rule or a query."""
    tests_cell = False
    for node in walk(conditions):
        if type(node) is Atom:
            tests_cell = tests_cell or node.name == UNKNOWN.name
            if (node.name, len(node.args), "") not in known.judged:  # a tuple is quicker to make than its Pred
                known.judged.add(node.pred)
                if not known.defines(node.pred):
                    yield undefined(node, known, prolog)
        elif type(node) is Compare:
            yield from _functions(node, known, prolog)
        elif type(node) is Or:
            yield from _choice_of_values(node, known)
    if tests_cell and UNKNOWN not in known.vocabulary.overridden:
        yield from _misplaced_unknowns(conditions, known.vocabulary)


def undefined(atom: Atom, known: Known, prolog: bool = False) -> Diagnostic:
    pred, declare = show_pred(atom.pred), f"@input {show_pred(atom.pred)}"
    if atom.place and atom.place.source.is_prolog:
        declare = f":- dynamic {pred}."
    later = f"If its facts come later, declare {declare}"
    if arities := known.arities(atom.name):
        takes = " or ".join(map(str, arities)) + (" argument" if arities == [1] else " arguments")
        message = f"{show_name(atom.name)} takes {takes}, not {len(atom.args)}"
        hint = f"correct the arguments (_ stands for any value). {later}"
        return Diagnostic("wrong-arity", atom.place, message, hint, "warning")
    if prolog and atom.name in INSTEAD:
        return Diagnostic("impure", atom.place, f"{atom.name} is not part of pure Prolog", INSTEAD[atom.name])
    close = known.suggestion(atom)
    advice = f"did you mean {show_name(close)}?" if close else INSTEAD.get(atom.name, "check the name") + "."
    hint = f"{advice} {later}"
    return Diagnostic("undefined", atom.place, f"{pred} has no fact, rule or declaration", hint, "warning")


def negated_undefined(atom: Atom, known: Known) -> Diagnostic:
    found = undefined(atom, known)
    return replace(found, message=f"{found.message}, and the answer rests on its absence", severity="error")


def _choice_of_values(choice: Or, known: Known) -> Iterator[Diagnostic]:
    """`v = J ∨ Q` reads as `(v = J) ∨ Q`."""
    for left, right in pairwise(choice.parts):
        match conjuncts(left)[-1:], conjuncts(right)[:1]:
            case [Compare("=" | "≠" as op, subject, value)], [Atom(name, ()) as atom] if not known.defines(atom.pred):
                known.judged.add(atom.pred)
                fix = f"{_typed(subject)} {'∈' if op == '=' else '∉'} {{{show(value)}, {show(name)}}}"
                message = f"∨ joins conditions, so {show(name)} is taken for a predicate, not a value"
                yield Diagnostic("choice-of-values", atom.place, message, f"write {fix}")


def _typed(term: Term) -> str:
    return term.name if type(term) is Var and len(term.name) == 1 and term.name.islower() else show(term)


def _functions(compare: Compare, known: Known, prolog: bool) -> Iterator[Diagnostic]:
    """`点数(c) ∈ {J, Q}` compares a compound term, which no fact gives a value."""
    equality = compare.op in "=≠"
    # Each term, and whether it must be a number.
    waiting = [(compare.left, compare.op in "<≤>≥"), (compare.right, compare.op in "<≤>≥")]
    while waiting:
        term, computed = waiting.pop()
        if type(term) is Call:
            waiting += [(arg, (term.name, len(term.args)) in OPERATIONS) for arg in term.args]
        if type(term) is not Compound or term is NIL or term.name == CONS or not term.name.isidentifier():
            continue
        if (term.name, len(term.args)) in known.vocabulary.functions or (prolog and not computed):
            continue
        if len(term.args) + 1 in known.arities(term.name):
            builds = equality and not computed and Var in (type(compare.left), type(compare.right))
            condition = f"{show_name(term.name)}({', '.join(map(_typed, term.args))}, ?value)"
            message = f"{show_name(term.name)} is a predicate of {len(term.args) + 1} arguments, and has no value"
            hint = f"write {condition} as a condition, and use ?value here"
            yield Diagnostic("predicate-as-function", compare.place, message, hint, "warning" if builds else "error")
        elif computed:
            message = f"no function {show_name(term.name)} takes {len(term.args)} argument{'s' * (len(term.args) > 1)}"
            hint = "use a built-in function, or register one with @kb.function before the query"
            yield Diagnostic("unknown-function", compare.place, message, hint, "warning")


def _misplaced_unknowns(node: Node, vocabulary: Vocabulary, cells: Collection[Term] = ()) -> Iterator[Diagnostic]:
    """`unknown(v)` needs a condition beside it, or around it, that reads a cell into v."""
    if type(node) is Atom:
        if node.pred == UNKNOWN and node.args[0] not in cells:
            message = (
                f"unknown tests whether a cell is empty, but no condition reads a cell into {_typed(node.args[0])}"
            )
            hint = "write column(x, v) ∧ unknown(v), with a column of @table or @columns, or an @ask for a value"
            yield Diagnostic("not-a-cell", node.place, message, hint)
        return
    parts, positions = children(node), vocabulary.value_positions
    if not isinstance(node, Or):
        read = [part.args[positions[part.pred]] for part in parts if type(part) is Atom and part.pred in positions]
        cells = [*cells, *(value for value in read if type(value) is Var)]
    for part in parts:
        yield from _misplaced_unknowns(part, vocabulary, cells)


def stray_arities(stated: dict[Pred, Statement], known: Known) -> Iterator[Diagnostic]:
    """Facts that no rule reads, beside more facts of the same name: an argument is missing or one too many."""
    for pred, statement in stated.items():
        sizes = {arity: len(known.facts.get(pred._replace(arity=arity), ())) for arity in known.arities(pred.name)}
        if len(sizes) < 2 or pred in known.written.conditions or pred in known.vocabulary.declared:
            continue
        usual = max(sizes, key=sizes.__getitem__)
        if sizes[usual] > sizes[pred.arity] and pred not in known.written.definitions.written:
            message = (
                f"{show_name(pred.name)} has {pred.arity} argument{'s' * (pred.arity != 1)} here, but {usual} elsewhere"
            )
            hint = f"correct the arguments, or declare @input {show_pred(pred)} if both are meant"
            yield Diagnostic("wrong-arity", statement.place, message, hint, "warning")


def open_and_closed(preds: Collection[Pred], place: Place | None, vocabulary: Vocabulary) -> Iterator[Diagnostic]:
    for pred in preds:
        if pred in vocabulary.closed and (pred in vocabulary.open or pred in vocabulary.columns):
            message = (
                f"{show_pred(pred)} is declared closed, but also {'open' if pred in vocabulary.open else 'a column'}"
            )
            yield Diagnostic("open-and-closed", place, message, "remove one of the two declarations")
