"""The canonical text of statements and their parts. Whatever is printed here parses back to the same thing."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from kbl.logic import statements as st
from kbl.logic.formulas import (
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
    children,
    free_variables,
    walk,
)
from kbl.logic.printer import (
    CONJUNCTION,
    HYPHENATED,
    PLAIN_NAME,
    QUOTES,
    TEXTBOOK_VARIABLE,
    Printer,
    is_letter,
    predicate_name,
    quote,
    show_name,
    show_number,
    show_pred,
)
from kbl.logic.terms import Compound, Var

__all__ = [
    "HYPHENATED",
    "QUOTES",
    "TEXTBOOK_VARIABLE",
    "Printer",
    "is_letter",
    "quote",
    "show",
    "show_each",
    "show_name",
    "show_number",
    "show_pred",
    "show_rule",
]

_BRACKETS = frozenset("[]【】［］")


@lru_cache(maxsize=4096)
def _notes(notes: st.Notes) -> str:
    return "(" + ", ".join(f"{show_name(key)} = {show(value)}" for key, value in notes) + ")"


def _label(label: str) -> str:
    plain = label.isprintable() and label == label.strip() and label[:1] not in QUOTES and _BRACKETS.isdisjoint(label)
    return f"[{label if plain else quote(label)}] " if label else ""


def _key(key: str | None) -> str:
    return "" if key is None else f" key {show_name(key)}"


def _opening(text: str) -> str:
    """A list at the start of a statement would be taken for a label."""
    return f"({text})" if text.startswith("[") else text


def _printer(*parts: Formula, rule: st.Rule | None = None) -> Printer:
    """One that quotes the names which would be read, or suspected, as variables of this clause."""
    nodes: list[Node] = list(parts)
    quoted: set[str] = set()
    propositions: list[str] = []
    names: list[str] = []
    for node in nodes:  # which grows
        if type(node) is str:
            names.append(node)
        elif type(node) is Atom or type(node) is Compound:
            nodes += node.args
            if type(node) is Atom and not node.args:
                propositions.append(node.name)
        elif type(node) is not Var:
            nodes += children(node)
            if type(node) is Exists or type(node) is ForAll:
                quoted.update(var.name for var in node.variables)
    if rule is None or (rule.body == TRUE and rule.heads):
        return Printer(False, quoted)
    quoted.update(name for name in propositions if Var(name) in nodes)
    # The checker asks about a name that stands twice: a letter gets quotes, a longer name keeps those it was given.
    typed, bare = rule.place and not rule.origin, dict(rule.bare)
    for name, count in Counter([name for name in names if typed or len(name) == 1]).items():
        if count > 1 and (is_letter(name) or (typed and name not in bare)):
            quoted.add(name)
    return Printer(True, quoted)


def _with_leading_forall(clause: str, printer: Printer, *parts: Formula) -> str:
    """Only a leading ∀ lets a variable of the clause share its name with one that a quantifier inside it binds."""
    if "∀" not in clause and "∃" not in clause:
        return clause
    bound = {var: None for node in walk(*parts) if isinstance(node, Exists | ForAll) for var in node.variables}
    shared = list(filter(free_variables(*parts).__contains__, bound))
    return f"∀{printer.terms(shared)} ({clause})" if shared else clause


@lru_cache(maxsize=4096)
def _in_any_rule(literal: Formula) -> str:
    """Its text, or none if that may depend on the rest of a learnt rule. Such rules share few literals."""
    for node in walk(literal):
        proposition = type(node) is Atom and not node.args
        if proposition or isinstance(node, Exists | ForAll | Compound) or (type(node) is str and is_letter(node)):
            return ""
    return Printer(True).formula(literal, CONJUNCTION)


def show_rule(rule: st.Rule) -> str:
    """The rule alone, without its label and notes."""
    if rule.origin and rule.heads and type(rule.body) is And and rule.body.parts:
        conditions, conclusions = list(map(_in_any_rule, rule.body.parts)), list(map(_in_any_rule, rule.heads))
        if all(conditions) and all(conclusions):
            return f"{' ∧ '.join(conditions)} → {' ∧ '.join(conclusions)}"
    printer = _printer(rule.body, *rule.heads, rule=rule)
    heads = " ∧ ".join(map(printer.formula, rule.heads)) or "⊥"
    if rule.body == TRUE and rule.heads:
        return _with_leading_forall(heads, printer, *rule.heads) + "."
    return _with_leading_forall(f"{_opening(printer.formula(rule.body))} → {heads}", printer, rule.body, *rule.heads)


def _ask(ask: st.Ask) -> str:
    args = (
        f"?{ask.answer.name}" if ask.answer and arg == ask.answer else Printer(True).term(arg) for arg in ask.atom.args
    )
    atom = predicate_name(ask.atom.name, len(ask.atom.args)) + (f"({', '.join(args)})" if ask.atom.args else "")
    kind = f" in {{{_PLAIN.terms(ask.choices)}}}" if ask.choices else f" {ask.kind}" if ask.answer else ""
    return "@ask " + atom + " " + quote(ask.prompt, '"') + kind


def _facts(facts: st.Facts) -> str:
    if not facts.pred.arity:
        return "\n".join(f"{Atom.of(facts.pred, ())}." for _ in facts.rows)
    name = "¬" * Atom.of(facts.pred, ()).denied + predicate_name(facts.pred.name, facts.pred.arity)
    lines = map(", ".join, zip(*map(show_each, zip(*facts.rows, strict=True)), strict=True))
    return f"{name}(" + f").\n{name}(".join(lines) + ")." if facts.rows else ""


def _statement(statement: st.Statement) -> str:
    match statement:
        case st.Rule(notes=notes):
            text = _label(statement.label) + show_rule(statement)
            return f"{text.removesuffix('.')}  @{_notes(notes)}" if notes else text
        case st.Fact():
            return f"{_label(statement.label)}{show(statement.atom)}."
        case st.Facts():
            return _facts(statement)
        case st.Query():
            return _opening(_printer(statement.goal).formula(statement.goal)) + "?"
        case st.Example(atom, scene):
            printer = _printer(scene or TRUE, atom)
            clause = ("" if scene is None else f"{printer.formula(scene)} → ") + printer.formula(atom)
            return "@example " + _with_leading_forall(clause, printer, scene or TRUE, atom)
        case st.Command():
            return f":{statement.text}"
        case st.Origin(method, notes):
            return f"@learned {show_name(method)}{_notes(notes) if notes else ''}"
        case st.Include():
            return "@include " + quote(statement.path, '"')
        case st.FactsFile(pred, path, columns):
            name = show(Atom(pred.name, columns)) if columns else show_pred(pred)
            return f"@facts {name} from " + quote(path, '"')
        case st.TableFile(name, path, key):
            return f"@table {show_name(name)} from " + quote(path, '"') + _key(key)
        case st.Columns(name, columns, key):
            listed = ", ".join(show_name(column) + (kind and f": {kind}") for column, kind in columns)
            return f"@columns {show_name(name) if name else ''}({listed}){_key(key)}"
        case st.Declare():
            return f"@{statement.kind} " + ", ".join(map(show_pred, statement.preds))
        case st.Ask():
            return _ask(statement)
    return "@end"


_PLAIN = Printer()


def show(thing: Any) -> str:
    """A statement as a file has it; a term or formula as a fact or query has it."""
    if type(thing) is str:
        return show_name(thing)
    if type(thing) is int:
        return show_number(thing)
    if isinstance(thing, st.Statement):
        return _statement(thing)
    if isinstance(thing, Atom | Compare | Not | And | Or | Exists | ForAll):
        return (_PLAIN if isinstance(thing, Atom) else _printer(thing)).formula(thing)
    return _PLAIN.term(thing)


def show_each(values: Sequence[Any]) -> Sequence[str]:
    """The text of each value of a column. Whole numbers and plain names take no Python call each."""
    kinds = set(map(type, values))
    if kinds == {int} and max(map(abs, values)) < 2**63:
        return list(map(str, values))
    if kinds == {str} and "not" not in values and all(map(PLAIN_NAME.fullmatch, values)):
        return values
    return list(map({value: show(value) for value in set(values)}.__getitem__, values))
