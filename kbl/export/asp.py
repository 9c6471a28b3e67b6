"""A program for clingo, with one answer set."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import replace
from decimal import Decimal
from typing import Any

from kbl.analysis.core import Apply, Arg, CoreRule, Goal, Match, Reduce
from kbl.analysis.graph import Downstream, upstream
from kbl.engine.program import Program
from kbl.export.clauses import ClauseWriter, clause, may_have_facts
from kbl.export.flat import answers_of, flatten
from kbl.export.goals import TESTS_BY_BUILTIN, may_fault
from kbl.export.names import variable_names
from kbl.export.refusals import Inexpressible, translating
from kbl.export.supply import self_supplied
from kbl.logic.builtins import IN_RANGE, ONE_OF
from kbl.logic.formulas import Pred
from kbl.logic.printing import show
from kbl.logic.statements import Rule
from kbl.logic.terms import ANY, CONS, Compound, Var, split_list
from kbl.store.state import State

_TARGET = "clingo"
_HEADER = """\
% Exported by kbl for clingo. Text is strings. A name that clingo cannot spell stands in holds("name", ...).
% p holds what is certain. Where there is a p_unknown it holds the undecided answers, with unknown for any value.
"""
_LARGEST = 2**31 - 1
_COMPARISONS = {"=": "=", "≠": "!=", "<": "<", "≤": "<=", ">": ">", "≥": ">="}
# clingo's own / and \ round towards zero.
_FUNCTIONS = {
    ("+", 2): "{0} + {1}",
    ("-", 2): "{0} - {1}",
    ("-", 1): "0 - {0}",
    ("*", 2): "{0} * {1}",
    ("/", 2): "{0} / {1}",
    ("**", 2): "{0} ** {1}",
    ("quot", 2): "{0} / {1}",
    ("rem", 2): "{0} \\ {1}",
    ("mod", 2): "({0} \\ {1} + {1}) \\ {1}",
    ("//", 2): "({0} - ({0} \\ {1} + {1}) \\ {1}) / {1}",
    ("abs", 1): "|{0}|",
    ("min", 2): "#min {{ {0}; {1} }}",
    ("max", 2): "#max {{ {0}; {1} }}",
    **dict.fromkeys([(name, 1) for name in ("eval", "round", "floor", "ceiling", "truncate")], "{0}"),
}


def to_asp(state: State) -> str:
    text = "\n".join(_Asp(state, self_supplied(flatten(state), may_have_facts(state))).lines())
    _rehearse(state)
    return f"{_HEADER}{text}\n"


def _integer(number: Any) -> int:
    if type(number) is Decimal:
        raise Inexpressible(f"the decimal {show(number)}", "use whole numbers, such as cents or percentages")
    if type(number) is not int:
        raise Inexpressible(f"arithmetic on the term {show(number)}")
    if abs(number) > _LARGEST:
        raise Inexpressible(f"the integer {show(number)}, which needs more than 32 bits")
    return number


def _rehearse(state: State) -> None:
    """clingo passes over faults and overflows in silence, so kbl works the rules out first, watching for both."""
    original = state.program
    with original.lock:
        faulting = Downstream(
            original.definitions,
            lambda pred: any(may_fault(goal) for rule in original.definitions.rules(pred) for goal in rule.body),
        )
        preds = [pred for pred in original.definitions.written if pred in faulting and original.modes.enumerable(pred)]
        rules = [rule for pred in upstream(original.definitions, preds) for rule in original.definitions.rules(pred)]
    watched = Program(state.rules, state.vocabulary)
    watched.definitions.add([replace(r, body=tuple(_watched(goal, r.source) for goal in r.body)) for r in rules])
    rehearsal = state.remade(state.model.limits, program=watched)
    for pred in preds:
        answers_of(rehearsal, pred)


def _watched(goal: Goal, source: Rule | None) -> Goal:
    if not isinstance(goal, Apply | Reduce) or goal.builtin.kind != "function":
        return goal
    builtin = goal.builtin
    if type(goal) is Reduce and builtin.name != "sum":
        return goal

    def run(*args: Any) -> int:
        result = builtin.run(*args)
        with translating(_TARGET, source):
            numbers = [_integer(number) for number in (args[0] if builtin.name == "sum" else args)]
            if builtin.name in ("mod", "//", "sum"):  # these add on the way to their result
                _integer(sum(map(abs, numbers)))
            return _integer(result)

    return replace(goal, builtin=replace(builtin, run=run))


def _is_name(name: str) -> bool:
    return bool(re.fullmatch("[a-z][A-Za-z0-9_]*", name)) and name not in ("not", "holds")


def _string(text: str) -> str:
    if "\0" in text:
        raise Inexpressible("the character U+0000")
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") + '"'


class _Asp(ClauseWriter):
    target, negation = _TARGET, "not"

    def atom(self, pred: Pred, args: Iterable[Arg]) -> str:
        name = self.names[pred]
        if not _is_name(name):
            return f"holds({self.terms([name, *args])})"
        return f"{name}({self.terms(args)})" if pred.arity else name

    def declaration(self, pred: Pred) -> list[str]:
        name = self.names[pred]
        signature = f"{name}/{pred.arity}" if _is_name(name) else f"holds/{pred.arity + 1}"
        return [f"#{'show' if self.program.rules(pred) and self._is_shown(pred) else 'defined'} {signature}."]

    def _is_shown(self, pred: Pred) -> bool:
        return pred in self.program.wanted or pred in self.program.reports

    def clauses(self, rule: CoreRule) -> list[str]:
        self.variables = variable_names(rule, "[A-Za-z0-9_]+")
        # A `_` cannot be assigned to.
        self.variables |= {
            var: f"_V{i}"
            for i, (var, name) in enumerate(self.variables.items())
            if name == "_" and any(var in goal.variables for goal in rule.body if type(goal) is not Match)
        }
        return [clause(self.atom(rule.head, rule.args), list(map(self.goal, rule.body)), ";")]

    def call(self, goal: Apply) -> str:
        if goal.builtin is ONE_OF:
            return f"{self.term(goal.result)} = ({'; '.join(map(self.term, goal.args))})"
        args = list(map(self.term, goal.args))
        if goal.builtin is IN_RANGE:
            return f"{self.term(goal.result)} = {'..'.join(args)}"
        if (test := TESTS_BY_BUILTIN.get(goal.builtin)) and test.name in _COMPARISONS:
            soft = [f"{self.term(arg)} != unknown" for arg in goal.args if type(arg) is Var or arg is ANY]
            return f" {_COMPARISONS[test.name]} ".join(args) + (
                f" : {', '.join(soft)}" if test.lenient and soft else ""
            )
        if goal.builtin.external or (key := (goal.builtin.name, len(args))) not in _FUNCTIONS:
            raise Inexpressible.builtin(goal)
        return f"{self.term(goal.result)} = {_FUNCTIONS[key].format(*args)}"

    def aggregate(self, goal: Reduce) -> str:
        name, result = goal.builtin.name, self.term(goal.result)
        if name == "mean":
            raise Inexpressible.builtin(goal)
        own = [Var(f"#each{i}") for i in range(len(goal.args), goal.pred.arity)]
        self.variables |= {var: f"E{i + 1}'" for i, var in enumerate(own)}
        text = f"{result} = #{name} {{ {self.terms(own[::-1])} : {self.atom(goal.pred, [*goal.args, *own])} }}"
        return text + {"min": f"; {result} != #sup", "max": f"; {result} != #inf"}.get(name, "")

    def term(self, term: Arg) -> str:
        if type(term) is str:
            return _string(term)
        if type(term) is Var or term is None or term is ANY:
            return "unknown" if term is ANY else self.variables.get(term, "_")
        if type(term) is not Compound:
            return str(_integer(term))
        items, tail = split_list(term)
        if items:
            return (
                "".join(f"({_string(CONS)}, {self.term(item)}, " for item in items) + self.term(tail) + ")" * len(items)
            )
        if term.args and _is_name(term.name):
            return f"{term.name}({self.terms(term.args)})"
        return f"({self.terms([term.name, *term.args])}{'' if term.args else ','})"
