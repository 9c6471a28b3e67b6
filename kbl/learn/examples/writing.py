"""Writes patterns as rules, with the declarations that they need."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from typing import Any

from kbl.learn.common.declaring import columns_among
from kbl.learn.common.subsumption import Condition, Literal, Test
from kbl.learn.examples.kinds import kinds_below, statements_of
from kbl.learn.examples.lesson import Lesson
from kbl.learn.examples.patterns import Pattern, written
from kbl.learn.examples.sharing import is_attribute
from kbl.learn.examples.worlds import plain
from kbl.logic.formulas import Atom, Compare, Formula, atoms, conjoin, conjuncts, variables, walk
from kbl.logic.printing import Printer, show
from kbl.logic.statements import Declare, Rule, Statement
from kbl.logic.terms import Term, Var
from kbl.logic.unify import substitute, unify

_VALUES_SHOWN = 8


def _ordered(pattern: Pattern) -> list[Condition]:
    """Facts about each object together; a test of one variable follows the condition that gives it its value."""
    rank = {var: i for i, var in enumerate(pattern.variables) if not is_attribute(var)}

    def place(literal: Literal) -> tuple[Any, ...]:
        objects = sorted((rank[var] for var in literal.variables if var in rank), reverse=True)
        inner = bool(objects) and objects[0] >= len(set(pattern.head))
        introduces = inner and literal is next(
            own for own in pattern.literals if pattern.variables[objects[0]] in own.args
        )
        return (objects[0], not introduces, len(objects)) if inner else (-1, len(objects), objects[::-1])

    ordered: list[Condition] = [*sorted(pattern.literals, key=place)]
    for test in (own for own in pattern.conditions if isinstance(own, Test)):
        binder = (
            i for i, own in enumerate(ordered) if isinstance(own, Literal) and {*test.variables} <= {*own.variables}
        )
        ranged = test.kind in ("climb", "interval", "values")
        ordered.insert(1 + next(binder, len(ordered)) if ranged else len(ordered), test)
    return ordered


def _series(letters: str, found: Sequence[Var]) -> dict[Var, Term]:
    names = letters if len(found) <= len(letters) else [f"{letters[0]}{i}" for i in range(1, len(found) + 1)]
    return dict(zip(found, map(Var, names), strict=False))


class Writer:
    def __init__(self, pattern: Pattern, name: str) -> None:
        self._pattern = pattern
        args: list[Term] = list(pattern.head)
        for position, value in pattern.scenes[0].label:
            args.insert(position, value)
        parts = [part for condition in _ordered(pattern) for part in conjuncts(written(condition))]
        equations = [part for part in parts if isinstance(part, Compare) and part.op == "="]
        known = unify((part.left, part.right) for part in equations) or {}
        head = plain(substitute(Atom(name, tuple(args)), known))
        parts = [substitute(part, known) for part in parts if not known or part not in equations]
        if not pattern.scenes[0].stated:  # what the knowledge base says of named objects is no condition
            parts = [part for part in parts if variables(part)]

        uses = Counter(node for node in walk(head, *parts) if type(node) is Var)
        idle = [var for var in uses if uses[var] == 1 and var not in variables(head)]
        found = [var for var in uses if var not in idle]
        heads = variables(head)
        values = [var for var in found if is_attribute(var) and var not in heads]
        self._names = _series("xyz", heads) | _series("vwu", values)
        self._names |= _series("pqr", [var for var in found if var not in self._names])
        self._spare = (Var(f"t{number}") for number in count(1))
        names = self._names | {var: Var(f"_#{number}") for number, var in enumerate(idle, 1)}
        self.rule = Rule(substitute(conjoin(parts), names), (substitute(head, names),))

    def text(self, part: Any) -> str:
        if isinstance(part, str):
            return part
        if isinstance(part, list):
            return ", ".join(map(show, part[:_VALUES_SHOWN])) + (", …" if part[_VALUES_SHOWN:] else "")
        node = part if isinstance(part, Var) else written(part)
        self._names |= {var: next(self._spare) for var in variables(node) if var not in self._names}
        named: Any = substitute(node, self._names)
        return Printer(True).term(named) if isinstance(part, Var) else Printer(True).formula(named)

    def trace(self) -> Iterator[str]:
        return ("".join(map(self.text, remark)) for remark in self._pattern.remarks)


def support_of(lesson: Lesson, bodies: Iterable[Formula]) -> tuple[Statement, ...]:
    """Declares the columns that are used, and the predicates that only scenes have facts of."""
    state, closures = lesson.kb.state, lesson.hierarchy.closures
    preds = sorted({atom.pred for body in bodies for atom, _ in atoms(body)} | {lesson.target})
    defined = {lesson.target, *closures, *state.vocabulary.open, *state.vocabulary.columns, *state.vocabulary.tests}
    defined |= {*state.facts, *state.program.definitions.written}
    inputs = [pred for pred in preds if pred not in defined]
    return (
        *columns_among(state, preds),
        *([Declare("input", tuple(inputs))] if inputs else []),
        *(rule for pred in preds for rule in closures.get(pred, ())),
        *statements_of(kinds_below(lesson.kinds, preds)),
    )
