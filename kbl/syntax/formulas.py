"""Sorts a parse tree's expressions into conditions and terms, and its names into variables and constants."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Literal

from kbl.logic.arithmetic import OPERATIONS, PROLOG_NAMES, subtract
from kbl.logic.builtins import AGGREGATES, FUNCTIONS
from kbl.logic.errors import InputError, Place
from kbl.logic.formulas import FALSE, SET, TRUE, Atom, Compare, Exists, ForAll, Formula, Not, conjoin, disjoin
from kbl.logic.printing import TEXTBOOK_VARIABLE
from kbl.logic.terms import NIL, Aggregate, Call, Compound, Term, Var, is_number, make_list
from kbl.logic.values import parse_number
from kbl.syntax.grammar import Branch, Tree
from kbl.syntax.lexer import Lexer, Token

Spelling = Literal["plain", "textbook", "prolog"]
"""Which bare names are variables: none, `x` and `c1`, or `X` and `_x`."""

_SIGNS = {
    "×": "*",
    "·": "*",
    "÷": "/",
    "−": "-",
    "!=": "≠",
    "<>": "≠",
    "in": "∈",
    "==": "=",
    "\\==": "≠",
    "<=": "≤",
    "=<": "≤",
    "⩽": "≤",
    ">=": "≥",
    "⩾": "≥",
    "=:=": "=",
    "=\\=": "≠",
    "is": "=",
}
_EVALUATING = {"=:=", "=\\=", "<", ">", "=<", "<=", ">=", "≤", "≥"}
_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|U00(?:0[0-9a-fA-F]|10)[0-9a-fA-F]{4}|[\\'\"ntr])")
_CONTROL = {"n": "\n", "t": "\t", "r": "\r"}


def unquote(text: str) -> str:
    inside = text[1:-1]
    if text[0] == "'":
        inside = re.sub(r"\\.|''", lambda match: "'" if match[0] == "''" else match[0], inside)
    if "\\" not in inside or text[0] not in "'\"":
        return inside
    plain = _ESCAPE.sub(lambda m: chr(int(m[1][1:], 16)) if len(m[1]) > 1 else _CONTROL.get(m[1], m[1]), inside)
    return unicodedata.normalize("NFC", plain)


def quantified_names(token: Token) -> list[str]:
    return re.findall(r"\w+", token.text)


class FormulaBuilder:
    """Builds the formulas of one statement."""

    def __init__(self, lexer: Lexer, tokens: list[Token], spelling: Spelling) -> None:
        self.lexer, self.tokens, self.spelling = lexer, tokens, spelling
        self.quantified: list[str] = []
        self.bare: list[tuple[str, Place]] = []
        self._anonymous = 0

    def place(self, tree: Tree) -> Place:
        while isinstance(tree, Branch):
            tree = tree.parts[0] if tree.parts else 0
        token = self.tokens[tree]
        return self.lexer.place(token.start, len(token.text))

    def error(self, tree: Tree, code: str, message: str, hint: str) -> InputError:
        return InputError.of(code, message, self.place(tree), hint)

    def token(self, tree: Any) -> Token:
        return self.tokens[tree]  # type: ignore[no-any-return]

    def name(self, tree: Tree) -> str:
        token = self.token(tree)
        return unquote(token.text) if token.kind == "STRING" else token.text

    def is_name(self, tree: Tree) -> bool:
        return isinstance(tree, int) and self.tokens[tree].kind in ("NAME", "STRING")

    def formula(self, tree: Tree) -> Formula:
        match tree:
            case Branch("application", _):
                return self.atom(tree)
            case Branch("conjunction", parts):
                return conjoin(map(self.formula, parts))
            case Branch("disjunction", parts):
                return disjoin(map(self.formula, parts))
            case Branch("comparison", parts):
                return conjoin(self._comparison(*parts[i : i + 3]) for i in range(0, len(parts) - 2, 2))
            case Branch("negation", (_, part)):
                return Not(self.formula(part))
            case Branch("group", (part,)):
                return self.formula(part)
            case Branch("quantified", _):
                return self._quantified(tree)
            case Branch("implication", (_, arrow, _)):
                raise self.error(arrow, "nested-arrow", "an arrow cannot stand here", "write ¬a ∨ b, or ∀y(a → b)")
            case int() if self.tokens[tree].text in ("true", "false"):
                return TRUE if self.tokens[tree].text == "true" else FALSE
        return self.atom(tree)

    def atom(self, tree: Tree) -> Atom:
        if isinstance(tree, Branch) and tree.kind == "application":
            return Atom(self.name(tree.parts[0]), self.arguments(tree.parts[1:]), False, self.place(tree))
        if self.is_name(tree):
            return Atom(self.name(tree), (), False, self.place(tree))
        raise self.error(tree, "not-a-predicate", "a predicate is needed here", "write it as name(arguments)")

    @contextmanager
    def _scope(self, names: list[str]) -> Iterator[None]:
        self.quantified += names
        yield
        del self.quantified[-len(names) :]

    def _quantified(self, tree: Branch) -> Formula:
        universal = "∀" in self.token(tree.parts[0]).text
        names: list[str] = []
        inside: Tree = tree
        while isinstance(inside, Branch) and inside.kind in ("quantified", "group"):
            if inside.kind == "quantified":
                if ("∀" in self.token(inside.parts[0]).text) != universal:
                    break
                names += quantified_names(self.token(inside.parts[0]))
            inside = inside.parts[-1]
        with self._scope(names):
            if not universal:
                return Exists(tuple(map(Var, names)), self.formula(inside))
            match inside:
                case Branch("implication", (premise, arrow, conclusion)):
                    if self.token(arrow).kind != "IMPLIES":
                        premise, conclusion = conclusion, premise
                    return ForAll(tuple(map(Var, names)), self.formula(premise), self.formula(conclusion))
                case Branch("negation", (_, part)):
                    return Not(Exists(tuple(map(Var, names)), self.formula(part)))
        raise self.error(tree, "forall-shape", "∀ needs to say what it ranges over", "write ∀y(kind(y) → …)")

    def _comparison(self, left: Tree, sign: Tree, right: Tree) -> Formula:
        text = self.token(sign).text
        op = "∉" if text.startswith("not") else _SIGNS.get(text, text)
        evaluating = self.spelling != "prolog" or text in _EVALUATING
        sides = [self.term(left, evaluating)]
        if op in "∈∉" and isinstance(right, Branch) and right.kind == "set":
            sides.append(Call(SET, self.arguments(right.parts)))
        else:
            sides.append(self.term(right, evaluating or text == "is"))
        if text in ("is", "=:=", "=\\="):
            for side in (1,) if text == "is" else (0, 1):
                if type(sides[side]) is Var:
                    sides[side] = Call("eval", (sides[side],))
        if text == "\\=":
            return Not(Compare("=", sides[0], sides[1], self.place(sign)))
        return Compare(op, sides[0], sides[1], self.place(sign))

    def arguments(self, parts: tuple[Any, ...], evaluating: bool | None = None) -> tuple[Term, ...]:
        return tuple([self.term(part, evaluating) for part in parts[0].parts]) if parts else ()

    def term(self, tree: Tree, evaluating: bool | None = None) -> Term:
        """In Prolog spelling operators build terms, except where `evaluating`."""
        if isinstance(tree, int):
            return self._leaf(tree)
        if evaluating is None:
            evaluating = self.spelling != "prolog"
        match tree:
            case Branch("group", (part,)):
                return self.term(part, evaluating)
            case Branch("operation", (left, sign, right)):
                text = self.token(sign).text
                return self._operation(_SIGNS.get(text, text), (left, right), evaluating)
            case Branch("sign", (sign, part)):
                negative = self.token(sign).kind == "MINUS"
                if isinstance(part, int) and self.tokens[part].kind == "NUMBER":
                    return subtract(0, self._leaf(part)) if negative else self._leaf(part)
                return self._operation("-", (part,), evaluating) if negative else self.term(part, evaluating)
            case Branch("application", (name, *arguments)):
                args = self.arguments(tuple(arguments), evaluating)
                evaluated = evaluating and self.token(name).kind == "NAME" and (self.name(name), len(args)) in FUNCTIONS
                return (Call if evaluated else Compound)(self.name(name), args) if args else self.name(name)
            case Branch("list", (_, *parts)):
                items = self.arguments(tuple(parts), None)
                return make_list(items, self.term(parts[1]) if len(parts) > 1 else NIL)  # type: ignore[no-any-return]
            case Branch("aggregate", (name, terms, condition)):
                return self._aggregate(name, terms, condition)
            case Branch("set", _):
                raise self.error(tree, "stray-set", "a set can only follow ∈ or ∉", "write a list: [a, b]")
        raise self.error(tree, "not-a-value", "a value is needed here, not a condition", "check the brackets")

    def _operation(self, name: str, operands: tuple[Tree, ...], evaluating: bool) -> Term:
        args = tuple(self.term(operand, evaluating) for operand in operands)
        if not evaluating:
            return Compound(name, args)
        if self.spelling == "prolog" or (name, len(args)) not in OPERATIONS:
            name = PROLOG_NAMES.get(name, name)
        for operand, arg in zip(operands, args, strict=True):
            if type(arg) is str:
                hint = "put the whole value in quotes, or write ?name for a variable"
                raise self.error(operand, "text-in-arithmetic", f"{arg} is text, so {name} cannot take it", hint)
        return subtract(0, args[0]) if len(args) == 1 and is_number(args[0]) else Call(name, args)

    def _aggregate(self, name: Tree, terms: Tree, condition: Tree) -> Aggregate:
        aggregate = Aggregate(self.name(name), self.arguments((terms,), True), self.formula(condition))
        if aggregate.name not in AGGREGATES:
            raise self.error(name, "unknown-aggregate", "this is not an aggregate", "use " + ", ".join(AGGREGATES))
        if aggregate.name != "count" and len(aggregate.terms) > 1:
            raise self.error(name, "aggregate-terms", f"{aggregate.name} takes one term", "remove the others")
        return aggregate

    def _leaf(self, position: int) -> Term:
        kind, text, start = self.tokens[position]
        if kind == "NAME":
            if text == "_":
                self._anonymous += 1
                return Var(f"_#{self._anonymous}")
            if text in self.quantified or self._is_variable(text):
                return Var(text)
            self.bare.append((text, self.lexer.place(start, len(text))))
            return text
        if kind == "VARIABLE":
            return Var(text[1:])
        if kind == "STRING":
            return unquote(text)
        if kind != "NUMBER":
            raise self.error(position, "not-a-value", f"{text} is not a value", "put it in quotes")
        try:
            return parse_number(text)
        except ArithmeticError:
            raise self.error(position, "number-size", "this number is too long", "put it in quotes") from None

    def _is_variable(self, name: str) -> bool:
        if self.spelling == "prolog":
            return name[0].isupper() or name[0] == "_"
        return self.spelling == "textbook" and TEXTBOOK_VARIABLE.fullmatch(name) is not None
