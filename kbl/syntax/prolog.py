"""Prolog's directives, and what to write for the parts of Prolog that are not logic."""

from __future__ import annotations

from kbl.logic.formulas import Pred
from kbl.logic.statements import Declare, Include, Statement
from kbl.syntax.directives import build_signature
from kbl.syntax.formulas import FormulaBuilder
from kbl.syntax.trees import Branch, Tree

_ADVICE = {
    "assert asserta assertz retract retractall abolish nb_setval nb_getval b_setval b_getval": (
        "conclude it with a rule, or change the facts from outside, with kb.tell and kb.retract"
    ),
    "write writeln print nl format write_canonical writeq write_term put_char tab halt": (
        "remove it and make the value an argument: a query prints its answers"
    ),
    "read read_term get_char open close see tell consult": "load data with @facts or @table, or ask for it with @ask",
    "findall bagof setof aggregate_all aggregate": (
        "use an aggregate, as in N = count{X : p(X)} (also sum, min, max, mean), or query p(X) for all its answers"
    ),
    "call apply maplist foldl include exclude": "name the predicate itself, in a recursive rule if need be",
    "once ignore catch throw": "write the condition itself: each answer is given once",
    "var nonvar ground": "remove it: an answer never depends on the order in which variables are bound",
    "functor arg copy_term": "match the term with =, as in T = point(X, Y)",
    "atom atomic": "use text(X) or number(X)",
    "atom_length string_length atom_concat string_concat": "use a function: N is length(A), or C is concat(A, B)",
}
INSTEAD = {name: advice for names, advice in _ADVICE.items() for name in names.split()}

_IDLE = {"style_check", "use_module", "module", "encoding"}


def build_prolog_directive(builder: FormulaBuilder, tree: Branch) -> list[Statement]:
    place = builder.place(0)
    if tree.kind == "prolog_declare":
        preds = tuple(_signatures(builder, tree.parts[1]))
        return [Declare("input", preds, place=place)] if "dynamic" in builder.token(0).text and preds else []
    goal = tree.parts[1]
    if isinstance(goal, Branch) and goal.kind == "application":
        name, arguments = builder.name(goal.parts[0]), builder.tokens[3:-1]
        if name in ("include", "ensure_loaded", "consult", "use_module") and len(arguments) == 1 and builder.is_name(3):
            path = builder.name(3)
            return [Include(path if path.endswith((".pl", ".kb")) else f"{path}.pl", place=place)]
        if name in _IDLE:
            return []
    hint = "to ask a query write ?- goal.  To forbid something write conditions → ⊥ in a .kb file"
    raise builder.error(goal, "impure", "kbl runs no goal while it loads a file", hint)


def _signatures(builder: FormulaBuilder, tree: Tree) -> list[Pred]:
    match tree:
        case Branch("operation", (name, sign, _)) if builder.is_name(name) and builder.token(sign).text == "/":
            return [build_signature(builder, tree)]
        case Branch("group" | "conjunction" | "arguments", parts) | Branch("list", (_, *parts)):
            return [pred for part in parts for pred in _signatures(builder, part)]
    hint = "write it as in path/2. For a mode such as min, use an aggregate: D = min{C : path(X, Y, C)}"
    raise builder.error(tree, "bad-arity", "a name and a number of arguments are needed here", hint)
