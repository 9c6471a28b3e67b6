"""The text of names, numbers, terms and formulas."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable
from decimal import Decimal
from functools import lru_cache
from typing import Any

from kbl.logic.builtins import FUNCTIONS
from kbl.logic.formulas import (
    SET,
    And,
    Atom,
    Compare,
    Exists,
    ForAll,
    Formula,
    Not,
    Pred,
)
from kbl.logic.sizes import SUSPECT, require_writable
from kbl.logic.terms import ANY, NIL, Aggregate, Call, Compound, Term, Var, is_number, split_list

TEXTBOOK_VARIABLE = re.compile(r"[a-z][0-9]*")
PLAIN_NAME = re.compile(r"[^\W\d_\uff01-\uff5e][^\W\uff01-\uff5e]*")
HYPHENATED = re.compile(rf"(?![a-z][0-9]*-){PLAIN_NAME.pattern}(?:-[^\W\uff01-\uff5e]+)+")
QUOTES = "'\"‘’＇“”＂"
_RESERVED = {"true", "false", "and", "or"}
_ESCAPES = {"\\": "\\\\", "\n": "\\n", "\t": "\\t", "\r": "\\r"}

# How tightly each operator binds.
_SUM, _PRODUCT, _SIGN, _POWER, _OPERAND = range(5)
_INFIX = {"+": _SUM, "-": _SUM, "*": _PRODUCT, "/": _PRODUCT, "//": _PRODUCT, "mod": _PRODUCT, "**": _POWER}
_DISJUNCTION, CONJUNCTION, _NEGATION = range(3)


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
    return name if PLAIN_NAME.fullmatch(name) and name != "not" else quote(name)


def show_number(number: int | Decimal) -> str:
    # str() refuses integers of more than 4,300 digits.
    return str(number) if type(number) is int and number.bit_length() < 64 else format(Decimal(number), "f")


def show_pred(pred: Pred) -> str:
    return f"{predicate_name(pred.name, pred.arity)}/{pred.arity}"


@lru_cache(maxsize=4096)
def predicate_name(name: str, arity: int) -> str:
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
            if len(pieces) == SUSPECT:
                require_writable(root)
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
                name = "¬" * formula.denied + predicate_name(formula.name, len(formula.args))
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
        binds = CONJUNCTION if conjunction else _DISJUNCTION
        text = (" ∧ " if conjunction else " ∨ ").join(self.formula(part, CONJUNCTION) for part in formula.parts)
        return text if binds >= needs else f"({text})"
