"""Builds the terms of a statement, and sorts its names into variables and constants."""

from __future__ import annotations

import re
from typing import Any, Literal

from kbl.logic.arithmetic import OPERATIONS, PROLOG_NAMES, subtract
from kbl.logic.builtins import AGGREGATES, FUNCTIONS
from kbl.logic.errors import InputError, Place
from kbl.logic.formulas import Formula
from kbl.logic.limits import MAX_NESTING
from kbl.logic.printing import TEXTBOOK_VARIABLE, quote, show
from kbl.logic.terms import NIL, Aggregate, Call, Compound, Term, Var, is_number, is_value, make_list
from kbl.logic.values import parse_number
from kbl.syntax.lexer import Lexer
from kbl.syntax.tokens import Token, unquote
from kbl.syntax.trees import MAX_DEPTH, Branch, Tree

Spelling = Literal["plain", "textbook", "prolog"]
"""Which bare names are variables: none, `x` and `c1`, or `X` and `_x`."""

_DATE_OR_CODE = re.compile(
    r"(?:\d{4}([-/])\d\d?\1\d\d?|\d\d?([-/])\d\d?\2\d{4}|[12]\d{3}-(?:0\d|1[0-2])|\d{3,4}(?:-\d{3,4})?-\d{4,8}|0\d+)"
    r"(?!\d)(?:\.\d+)?"
)


def is_variable(name: str, spelling: Spelling) -> bool:
    if spelling == "prolog":
        return name[0].isupper() or name[0] == "_"
    return spelling == "textbook" and TEXTBOOK_VARIABLE.fullmatch(name) is not None


class TermBuilder:
    def __init__(self, lexer: Lexer, tokens: list[Token], spelling: Spelling) -> None:
        self.lexer, self.tokens, self.spelling = lexer, tokens, spelling
        self.quantified: list[str] = []
        """The names that are bound where the builder now stands."""
        self.unquantified: dict[str, int] = {}
        """Each name that stood as a term outside any quantifier of its own, with its first token."""
        self.bare: list[tuple[str, Place]] = []
        self._anonymous = 0
        self._built: dict[int, Term] = {}

    def formula(self, tree: Tree) -> Formula:
        raise NotImplementedError

    def place(self, tree: Tree) -> Place:
        token = self.token(tree)
        return self.lexer.place(token.start, len(token.text))

    def error(self, tree: Tree, code: str, message: str, hint: str) -> InputError:
        return InputError.of(code, message, self.place(tree), hint)

    def too_deep(self, tree: Tree) -> InputError:
        message = (
            f"this nests too deep: the limit is {MAX_NESTING} terms around a variable, or {MAX_DEPTH} chained operators"
        )
        return self.error(tree, "too-deep", message, "give a part a variable or a rule, or raise KBL_MAX_NESTING")

    def token(self, tree: Any) -> Token:
        """The tree's first token."""
        while type(tree) is Branch:
            tree = tree.parts[0] if tree.parts else 0
        return self.tokens[tree]  # type: ignore[no-any-return]

    def name(self, tree: Tree) -> str:
        token = self.token(tree)
        return unquote(token.text) if token.kind == "STRING" else token.text

    def is_name(self, tree: Tree) -> bool:
        return isinstance(tree, int) and self.tokens[tree].kind in ("NAME", "STRING")

    def arguments(self, parts: tuple[Any, ...], evaluating: bool | None = None) -> tuple[Term, ...]:
        return tuple([self.term(part, evaluating) for part in parts[0].parts]) if parts else ()

    def term(self, tree: Tree, evaluating: bool | None = None) -> Term:
        """In Prolog spelling operators build terms, except where `evaluating`."""
        if isinstance(tree, int):
            return self._leaf(tree)
        if self._built and id(tree) in self._built:
            return self._built.pop(id(tree))
        if evaluating is None:
            evaluating = self.spelling != "prolog"
        match tree:
            case Branch("group", (part,)):
                return self.term(part, evaluating)
            case Branch("operation", (left, sign, right)):
                return self._operation(self.token(sign).sign, (left, right), evaluating)
            case Branch("sign", (sign, part)):
                negative = self.token(sign).kind == "MINUS"
                if isinstance(part, int) and self.tokens[part].kind == "NUMBER":
                    return subtract(0, self._leaf(part)) if negative else self._leaf(part)
                return self._operation("-", (part,), evaluating) if negative else self._signed(sign, part, evaluating)
            case Branch("application", (name, *arguments)):
                args = self.arguments(tuple(arguments), evaluating)
                evaluated = evaluating and self.token(name).kind == "NAME" and (self.name(name), len(args)) in FUNCTIONS
                return (Call if evaluated else Compound)(self.name(name), args) if args else self.name(name)
            case Branch("list", (_, *parts)):
                items, tail = self.arguments(tuple(parts), None), self.term(parts[1]) if len(parts) > 1 else NIL
                if not all(map(is_value, [*items, tail][MAX_DEPTH:])):
                    raise self.too_deep(tree)
                return make_list(items, tail)  # type: ignore[no-any-return]
            case Branch("deep", branches):
                return self._deep_value(branches, evaluating)
            case Branch("aggregate", (name, terms, condition)):
                return self._aggregate(name, terms, condition)
            case Branch("set", _):
                raise self.error(
                    tree, "stray-set", "a set can only follow ∈ or ∉", "write v ∈ {a, b}, or a list: [a, b]"
                )
        hint = "make it a condition of its own: p(x, v) ∧ v > 5. For a pair write pair(a, b) or [a, b]"
        raise self.error(tree, "not-a-value", "a value is needed here, not a condition", hint)

    def _deep_value(self, branches: tuple[Any, ...], evaluating: bool) -> Term:
        """From the inside out, so that each branch finds its parts built."""
        for branch in branches:
            if branch.kind not in ("application", "list", "arguments", "sign"):
                raise self.too_deep(0)
            if branch.kind != "arguments":
                term = self._built[id(branch)] = self.term(branch, evaluating)
                if not is_value(term):
                    raise self.too_deep(0)
        return self._built.pop(id(branches[-1]))

    def _signed(self, sign: Tree, part: Tree, evaluating: bool) -> Term:
        term = self.term(part, evaluating)
        if not evaluating:
            return Compound("+", (term,))
        if type(term) is str:
            raise self.error(sign, "needs-quotes", f"+ cannot take the text {show(term)}", f"write {quote('+' + term)}")
        return term

    def _operation(self, name: str, operands: tuple[Tree, ...], evaluating: bool) -> Term:
        args = tuple([self.term(operand, evaluating) for operand in operands])
        if not evaluating:
            return Compound(name, args)
        for operand, arg in zip(operands, args, strict=True):
            if type(arg) is str:
                word = re.compile(r"\w+(?:-\w+)+").match(self.lexer.text, self.token(operands[0]).start)
                hint = f"write {quote(word[0])}" if word else "put the whole value in quotes"
                message = f"{show(arg)} is text, so {name} cannot take it"
                raise self.error(operand, "needs-quotes", message, f"{hint}; or ?{arg} if it is a variable")
        if self.spelling == "prolog" or (name, len(args)) not in OPERATIONS:
            name = PROLOG_NAMES.get(name, name)
        return subtract(0, args[0]) if len(args) == 1 and is_number(args[0]) else Call(name, args)

    def _aggregate(self, name: Tree, terms: Tree, condition: Tree) -> Aggregate:
        aggregate = Aggregate(self.name(name), self.arguments((terms,), True), self.formula(condition))
        if aggregate.name not in AGGREGATES:
            message = f"{show(aggregate.name)} is not an aggregate"
            raise self.error(name, "unknown-aggregate", message, "use one of " + ", ".join(AGGREGATES))
        if aggregate.name != "count" and len(aggregate.terms) > 1:
            raise self.error(name, "aggregate-terms", f"{aggregate.name} takes one term", "remove the others")
        for term, tree in zip(aggregate.terms, terms.parts, strict=True):  # type: ignore[union-attr]
            if type(term) is str and self.token(tree).kind == "NAME":
                message = f"{term} is a constant here, so there is nothing to aggregate"
                raise self.error(tree, "constant-for-variable", message, f"write ?{term}")
        return aggregate

    def _leaf(self, position: int) -> Term:
        kind, text, start = self.tokens[position]
        if kind == "NUMBER":
            return self._number(position)
        if kind == "STRING":
            return unquote(text)
        if kind == "BOTTOM":
            raise self.error(position, "not-a-value", f"{text} is not a value", "put it in quotes")
        if text == "_":
            self._anonymous += 1
            return Var(f"_#{self._anonymous}")
        name = text.removeprefix("?")
        if name in self.quantified:
            return Var(name)
        self.unquantified.setdefault(name, position)
        if kind == "VARIABLE" or is_variable(name, self.spelling):
            return Var(name)
        if not self.lexer.prolog:
            self.bare.append((text, self.lexer.place(start, len(text))))
        return text

    def _number(self, position: int) -> Term:
        _, text, start = self.tokens[position]
        if not self.lexer.prolog and (code := _DATE_OR_CODE.match(self.lexer.text, start)):
            effect = "lose its leading zero" if code[0].replace(".", "").isdigit() else "be worked out as arithmetic"
            place = self.lexer.place(start, len(code[0]))
            hint = f"write {quote(code[0])}" + (", or spaces around the operators" if "arithmetic" in effect else "")
            raise InputError.of("needs-quotes", f"{code[0]} would {effect}", place, hint)
        try:
            return parse_number(text)
        except ArithmeticError:
            raise self.error(position, "number-size", "this number is too long", "put it in quotes") from None
