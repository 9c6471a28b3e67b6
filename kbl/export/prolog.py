"""A tabled program for SWI-Prolog."""

from __future__ import annotations

import re
from collections.abc import Iterable
from decimal import Decimal
from functools import cache
from importlib.resources import files

from kbl.analysis.core import Apply, Arg, Build, CoreRule, Match, Reduce, Same, pick, variables_in
from kbl.analysis.modes import Modes
from kbl.export.clauses import ClauseWriter, clause, may_have_facts
from kbl.export.flat import flatten
from kbl.export.goals import TESTS_BY_BUILTIN, in_order
from kbl.export.names import variable_names
from kbl.export.program import trimmed
from kbl.export.refusals import Inexpressible
from kbl.logic.builtins import IN_RANGE, ITEM_OF, ONE_OF
from kbl.logic.formulas import Pred
from kbl.logic.printing import show_number
from kbl.logic.terms import ANY, CONS, NIL, Compound, Var, split_list
from kbl.store.state import State

_HEADER = """\
% Exported by kbl for SWI-Prolog. Text is atoms, and decimals are exact rationals: 2r5 is 0.4.
% p holds what is certain. Where there is a p_unknown it holds the undecided answers, with "unknown" for any value.
:- encoding(utf8).
"""
_INEXACT = ("sqrt", "exp", "log", "log10")
_UNICODE_CASE = ("lower", "upper")
_INFIX = {"+": "+", "-": "-", "*": "*", "/": "/", "//": "div", "mod": "mod", "**": "**"}
_ORDER = {"<": "<", "≤": "=<", ">": ">", "≥": ">="}
_TYPES = {"number": "rational", "integer": "integer", "text": "atom", "is_list": "is_list", "compound": "compound"}
_MOST_TRIES = 5000
_GROUND = Pred("ground", 1, "/prolog")


def to_prolog(state: State) -> str:
    writer = _Prolog(state)
    text = "\n".join(writer.lines())
    return f"{_HEADER}{text}\n" + (f"\n{_resource('builtins.pl')}" if writer.calls_builtins else "")


@cache
def _resource(name: str) -> str:
    return (files("kbl.export") / name).read_text(encoding="utf-8")


@cache
def _reserved() -> frozenset[str]:
    return frozenset(re.sub("%.*", "", _resource("reserved.txt")).split())


def _quoted(text: str) -> str:
    escaped = text.replace("\\", "\\\\").replace("'", "\\'")
    if not escaped.isprintable():
        escaped = "".join(char if char.isprintable() else f"\\x{ord(char):x}\\" for char in escaped)
    return f"'{escaped}'"


def _functor(name: str) -> str:
    return name if re.fullmatch("[a-z][A-Za-z0-9_]*", name) else _quoted(name)


class _Prolog(ClauseWriter):
    target, negation = "Prolog", "\\+"

    def __init__(self, state: State) -> None:
        super().__init__(state, trimmed(flatten(state), may_have_facts(state)))
        self._modes = Modes(self.program)
        self._least_modes = cache(self._find_least_modes)
        self.calls_builtins = False

    def allowed(self, name: str, arity: int) -> str:
        """Operators and hooks would be read as instructions, and some built-ins cannot be redefined."""
        if name.startswith("$"):
            return f"_{name}"
        return f"{name}_" if f"{name}/{arity}" in _reserved() or not re.search(r"\w", name) else name

    def atom(self, pred: Pred, args: Iterable[Arg]) -> str:
        if pred is _GROUND:
            return f"ground([{self.terms(args)}])"
        return f"{_functor(self.names[pred])}({self.terms(args)})" if pred.arity else _quoted(self.names[pred])

    def declaration(self, pred: Pred) -> list[str]:
        indicator = f"{_quoted(self.names[pred])}/{pred.arity}"
        lines = [f":- {'table' if self.program.rules(pred) else 'dynamic'} {indicator}."]
        if not self._modes.enumerable(pred):
            modes = self._least_modes(pred)
            args = [Var(f"A{i + 1}") for i in range(pred.arity)]
            self.variables = {var: var.name for mode in modes for var in pick(args, mode)}
            lacking = [f"\\+ ground([{self.terms(pick(args, mode))}])" for mode in modes]
            lines.append(clause(self.atom(pred, args), [*lacking, "throw(error(instantiation_error, _))"], ","))
        return lines

    def _find_least_modes(self, pred: Pred) -> list[tuple[int, ...]]:
        """The smallest sets of arguments that a caller may give."""
        everything = tuple(range(pred.arity))
        if self._modes.enumerable(pred):
            return [()]
        self._modes.require(pred, everything)
        needed = {i for i in everything if not self._modes.can_call(pred, everything[:i] + everything[i + 1 :])}
        found: list[tuple[int, ...]] = []
        trying, tries = [tuple(sorted(needed))], 0
        while trying:
            if (tries := tries + len(trying)) > _MOST_TRIES:
                raise Inexpressible("so many ways to call one rule", "let the rule bind its own variables")
            found += (mode for mode in trying if self._modes.can_call(pred, mode))
            larger = {tuple(sorted({*mode, i})) for mode in trying for i in everything if i not in mode}
            trying = sorted(mode for mode in larger if not any(map(set(mode).issuperset, found)))
        return found

    def clauses(self, rule: CoreRule) -> list[str]:
        """Once for each way of calling it, since each needs its own order of goals."""
        modes, written = self._least_modes(rule.head), []
        for mode in modes:
            given = pick(rule.args, mode)
            goals = in_order(rule.body, self._modes, variables_in(given))
            goals.sort(key=lambda goal: not isinstance(goal, Same | Build))  # unification needs no values
            if len(modes) > 1:
                goals.insert(0, Match(_GROUND, given))
            self.variables = variable_names(CoreRule(rule.head, rule.args, tuple(goals)), r"[A-Za-z0-9_\u4e00-\u9fa5]+")
            written.append(clause(self.atom(rule.head, rule.args), list(map(self.goal, goals)), ","))
        return written

    def aggregate(self, goal: Reduce) -> str:
        item = Var("#item")
        self.variables[item] = "Item__"  # findall leaves it unbound, so every aggregate can use it
        row = [*goal.args, *[None] * (goal.pred.arity - len(goal.args) - 1), item]
        each = f"user:{self.atom(goal.pred, row)}"
        return self._builtin("reduce", goal.builtin.name, "Item__", each, self.term(goal.result))

    def call(self, goal: Apply) -> str:
        return self._test(goal) if goal.result is None else self._function(goal)

    def _builtin(self, name: str, *args: str) -> str:
        self.calls_builtins = True
        return f"kbl:{name}({', '.join(args)})"

    def _test(self, goal: Apply) -> str:
        if not (test := TESTS_BY_BUILTIN.get(goal.builtin)):
            raise Inexpressible.builtin(goal)
        args = list(map(self.term, goal.args))
        if test.name in _ORDER:
            text = self._builtin("holds", f" {_ORDER[test.name]} ".join(args))
        elif test.name in _TYPES:
            text = "\\+ " * test.negated + f"{_TYPES[test.name]}({args[0]})"
        else:
            text = (" == " if test.name == "=" else " \\== ").join(args)
        soft = [f"{self.term(arg)} == {self.term(ANY)}" for arg in goal.args if type(arg) is Var or arg is ANY]
        return f"({' -> true ; '.join([*soft, text])})" if test.lenient else text

    def _function(self, goal: Apply) -> str:
        name, args, result = goal.builtin.name, list(map(self.term, goal.args)), self.term(goal.result)
        if goal.builtin.external or name in _INEXACT or name in _UNICODE_CASE:
            raise Inexpressible.builtin(goal)
        if goal.builtin in (ONE_OF, ITEM_OF):
            return self._builtin("item", result, args[0] if goal.builtin is ITEM_OF else f"[{', '.join(args)}]")
        if goal.builtin is IN_RANGE:
            return self._builtin("in_range", result, *args)
        if name == "concat":
            return self._builtin("value", result, f"concat([{', '.join(args)}])")
        infix = name in _INFIX and len(args) == 2
        return self._builtin("value", result, f" {_INFIX[name]} ".join(args) if infix else f"{name}({', '.join(args)})")

    def term(self, term: Arg) -> str:
        if type(term) is str:
            return _quoted(term)
        if type(term) is int:
            return show_number(term)
        if type(term) is Decimal:
            return "r".join(map(show_number, term.as_integer_ratio()))
        if type(term) is not Compound:
            return '"unknown"' if term is ANY else self.variables.get(term, "_")
        if term is NIL or (term.name, len(term.args)) == (CONS, 2):
            items, tail = split_list(term)
            return f"[{self.terms(items)}{'' if tail is NIL else f' | {self.term(tail)}'}]"
        if term.name == ".":
            raise Inexpressible("a term named '.', which it would evaluate")
        return f"{_functor(term.name)}({self.terms(term.args)})"
