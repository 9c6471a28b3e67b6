"""The canonical text of terms, formulas and statements. Whatever is printed here parses back to the same thing."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from decimal import Decimal
from functools import cache, lru_cache
from typing import Any

from kbl.logic import statements as st
from kbl.logic.builtins import FUNCTIONS
from kbl.logic.formulas import (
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
    children,
)
from kbl.logic.terms import ANY, NIL, Aggregate, Call, Compound, Term, Var, is_number, split_list

TEXTBOOK_VARIABLE = re.compile(r"[a-z][0-9]*")
_NAME = re.compile(r"[^\W\d_\uff01-\uff5e][^\W\uff01-\uff5e]*")
HYPHENATED = re.compile(rf"(?![a-z][0-9]*-){_NAME.pattern}(?:-[^\W\uff01-\uff5e]+)+")
QUOTES = "'\"‘’＇“”＂"
_BRACKETS = frozenset("[]【】［］")
_RESERVED = {"true", "false", "and", "or"}
_ESCAPES = {"\\": "\\\\", "\n": "\\n", "\t": "\\t", "\r": "\\r"}

# How tightly each operator binds.
_SUM, _PRODUCT, _SIGN, _POWER, _OPERAND = range(5)
_INFIX = {"+": _SUM, "-": _SUM, "*": _PRODUCT, "/": _PRODUCT, "//": _PRODUCT, "mod": _PRODUCT, "**": _POWER}
_DISJUNCTION, _CONJUNCTION, _NEGATION = range(3)


def quote(text: str, mark: str = "'") -> str:
    if text.isprintable() and mark not in text and "\\" not in text:
        return mark + text + mark

    def escape(char: str) -> str:
        if char == mark:
            return "\\" + char
        # An accent would merge with the last letter of an escape before it.
        if char in _ESCAPES or (char.isprintable() and not unicodedata.combining(char)):
            return _ESCAPES.get(char, char)
        return f"\\u{ord(char):04x}" if ord(char) <= 0xFFFF else f"\\U{ord(char):08x}"

    return mark + "".join(map(escape, text)) + mark


def is_letter(name: str) -> bool:
    return len(name) == 1 and name.isascii() and name.isalpha()


def show_name(name: str) -> str:
    return name if _NAME.fullmatch(name) and name != "not" else quote(name)


def show_number(number: int | Decimal) -> str:
    # str() refuses integers of more than 4,300 digits.
    return str(number) if type(number) is int and number.bit_length() < 64 else format(Decimal(number), "f")


def show_pred(pred: Pred) -> str:
    return f"{_predicate_name(pred.name, pred.arity)}/{pred.arity}"


@lru_cache(maxsize=4096)
def _predicate_name(name: str, arity: int) -> str:
    if name == "not" or (not arity and name in _RESERVED):
        return quote(name)
    return name if arity and HYPHENATED.fullmatch(name) else show_name(name)


@lru_cache(maxsize=4096)
def _variable(var: Var, in_rule: bool) -> str:
    return "_" if var.anonymous else var.name if in_rule and TEXTBOOK_VARIABLE.fullmatch(var.name) else f"?{var.name}"


@lru_cache(maxsize=4096)
def _constant(name: str, in_rule: bool) -> str:
    return quote(name) if in_rule and TEXTBOOK_VARIABLE.fullmatch(name) else show_name(name)


class Printer:
    """Prints the parts of one clause. In a `→` rule `x` is a variable; elsewhere it is a constant."""

    def __init__(self, in_rule: bool = False, quoted: Iterable[str] = ()) -> None:
        self._in_rule = in_rule
        self._quoted = set(quoted)

    def term(self, term: Term, needs: int = _SUM) -> str:
        if type(term) is str:
            return quote(term) if term in self._quoted else _constant(term, self._in_rule)
        if type(term) is Var:
            return _variable(term, self._in_rule)
        if type(term) is int and 0 <= term < 2**64:
            return str(term)
        text, binds = self._term(term)
        return text if binds >= needs else f"({text})"

    def _term(self, term: Term) -> tuple[str, int]:
        if is_number(term):
            return show_number(term), _SIGN if term < 0 else _OPERAND
        match term:
            case Call(name, (left, right)) if name in _INFIX:
                binds = _INFIX[name]
                needs = (_OPERAND, _SIGN) if binds == _POWER else (binds, binds + 1)
                texts = self.term(left, needs[0]), self.term(right, needs[1])
                like_date = name == "/" and texts[0][-1].isdigit() and texts[1][0].isdigit()
                spaced = binds == _SUM or name in ("mod", "//") or like_date
                return (f" {name} " if spaced else name).join(texts), binds
            case Call("-", (operand,)):
                return "-" + self.term(operand, _POWER), _SIGN
            case Call():
                inside = self.terms(term.args)
                return f"{{{inside}}}" if term.name == SET else f"{show_name(term.name)}({inside})", _OPERAND
            case Aggregate():
                terms = ", ".join(quote(part) if type(part) is str else self.term(part) for part in term.terms)
                return f"{term.name}{{{terms} : {self.formula(term.condition)}}}", _OPERAND
            case Compound():
                return self._compound(term), _OPERAND
        return str(ANY), _OPERAND

    def _compound(self, root: Compound) -> str:
        """Without recursion, since rules can build terms of any depth."""
        pieces: list[str] = []
        waiting: list[Any] = [root]
        while waiting:
            part = waiting.pop()
            if type(part) is tuple:
                pieces.append(part[0])
            elif type(part) is not Compound:
                pieces.append(self.term(part))
            else:
                items, tail = split_list(part)
                if items or part is NIL:
                    opening, closing = "[", [("]",)] if tail is NIL else [(" | ",), tail, ("]",)]
                else:
                    evaluated = (part.name, len(part.args)) in FUNCTIONS
                    opening = (quote(part.name) if evaluated else show_name(part.name)) + "("
                    items, closing = list(part.args), [(")",)]
                pieces.append(opening)
                waiting += reversed([*[piece for item in items for piece in ((", ",), item)][1:], *closing])
        return "".join(pieces)

    def terms(self, terms: Iterable[Term]) -> str:
        return ", ".join(map(self.term, terms))

    def formula(self, formula: Formula, needs: int = _DISJUNCTION) -> str:
        match formula:
            case Atom():
                name = "¬" * formula.denied + _predicate_name(formula.name, len(formula.args))
                if formula.args:
                    return f"{name}({self.terms(formula.args)})"
                return "¬" * formula.denied + quote(formula.name) if formula.name in self._quoted else name
            case Compare():
                text = f"{self.term(formula.left)} {formula.op} {self.term(formula.right)}"
                return f"({text})" if needs == _NEGATION else text
            case Not():
                return "¬" + self.formula(formula.part, _NEGATION)
            case Exists():
                return f"∃{self.terms(formula.variables)} ({self.formula(formula.part)})"
            case ForAll():
                premise, conclusion = self.formula(formula.premise), self.formula(formula.conclusion)
                return f"∀{self.terms(formula.variables)} ({premise} → {conclusion})"
        conjunction = type(formula) is And
        if not formula.parts:
            return "true" if conjunction else "false"
        binds = _CONJUNCTION if conjunction else _DISJUNCTION
        text = (" ∧ " if conjunction else " ∨ ").join(self.formula(part, _CONJUNCTION) for part in formula.parts)
        return text if binds >= needs else f"({text})"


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


def show_rule(rule: st.Rule) -> str:
    """The rule alone, without its label and notes."""
    printer = _printer(rule.body, *rule.heads, rule=rule)
    heads = " ∧ ".join(map(printer.formula, rule.heads)) or "⊥"
    return f"{heads}." if rule.body == TRUE and rule.heads else f"{_opening(printer.formula(rule.body))} → {heads}"


def _ask(ask: st.Ask) -> str:
    args = (
        f"?{ask.answer.name}" if ask.answer and arg == ask.answer else Printer(True).term(arg) for arg in ask.atom.args
    )
    atom = _predicate_name(ask.atom.name, len(ask.atom.args)) + (f"({', '.join(args)})" if ask.atom.args else "")
    kind = f" in {{{_PLAIN.terms(ask.choices)}}}" if ask.choices else f" {ask.kind}" if ask.answer else ""
    return "@ask " + atom + " " + quote(ask.prompt, '"') + kind


def _facts(facts: st.Facts) -> str:
    if not facts.pred.arity:
        return "\n".join(f"{Atom.of(facts.pred, ())}." for _ in facts.rows)
    name = "¬" * Atom.of(facts.pred, ()).denied + _predicate_name(facts.pred.name, facts.pred.arity)
    term = cache(_PLAIN.term)
    return "\n".join([f"{name}({', '.join(map(term, row))})." for row in facts.rows])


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
            return f"@example {'' if scene is None else f'{printer.formula(scene)} → '}{printer.formula(atom)}"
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
            listed = ", ".join(f"{show_name(column)}: {kind}" for column, kind in columns)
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
