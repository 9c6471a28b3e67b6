"""Habits from other languages. One of them explains a faulty statement better than the point where parsing stopped."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise

from kbl.logic.builtins import AGGREGATES
from kbl.syntax.lexer import Lexer
from kbl.syntax.prolog import INSTEAD
from kbl.syntax.tokens import ARROWS, STARTS_OPERAND, TERM_OPERATORS, WORDS, Reason, Token, unclosed_brackets

_FOREIGN = {
    **dict.fromkeys(["IF", "if", "THEN", "then", "如果", "那么"], "write conditions → conclusion"),
    **{word: f"write {word.lower()}, in small letters" for word in ("AND", "OR", "NOT")},
    "forall": "write ∀x (…), or nothing: a rule holds for all values of its variables",
    "exists": "write ∃x (…), or nothing: a variable that is only in the conditions needs just one value",
}
_FOREIGN_SIGNS = {
    "-->": "→ or ->",
    "==>": "→ or =>",
    "<->": "one rule for each direction",
    "/\\": "∧ or &",
    "\\/": "∨ or |",
}


def habits_in(lexer: Lexer, tokens: list[Token]) -> Iterator[Reason]:
    prolog = lexer.prolog or any(token.kind in ("NECK", "_PROLOG_QUESTION") for token in tokens)
    arrows = sum(token.kind in ARROWS or token.kind == "_QUESTION" for token in tokens)
    if tokens[0].kind in TERM_OPERATORS and tokens[0].text != "//" and tokens[1:] and tokens[1].start > tokens[0].end:
        message = f"a line that starts with {tokens[0].text} does not go on with the line above"
        yield tokens[0], "syntax", message, f"put {tokens[0].text} at the end of that line"
    for before, token, after in zip(tokens, tokens[1:], tokens[2:], strict=False):
        if (
            token.text == "=>"
            and before.kind in WORDS
            and (arrows > 1 or after.kind in ("NUMBER", "VARIABLE", "MINUS"))
        ):
            yield token, "arrow-for-comparison", "=> means implies, not greater or equal", "write >= or ≥"
        elif token.text == "<-" and before.kind in WORDS and (arrows > 1 or after.kind == "NUMBER"):
            yield token, "arrow-for-comparison", "<- means if, not less than minus", "put a space between < and -"
        elif token.text == "->" and prolog:
            hint = r"write (Test, Then ; \+ Test, Else), or one rule for each branch"
            yield token, "impure", "if-then-else is not part of pure Prolog", hint
        elif token.kind in ("_COLON", "_RBRACE") and len(tokens) < 500 and (name := _aggregate_around(tokens, token)):
            yield token, "syntax", f"this {name} is not written as an aggregate", f"write n = {name}{{v : p(x, v)}}"
    for token, after in pairwise(tokens):
        if token.text in _FOREIGN and token.kind == "NAME" and after.kind in STARTS_OPERAND and after.start > token.end:
            yield token, "syntax", f"{token.text} is not a word of this language", _FOREIGN[token.text]
        if (pair := lexer.text[token.start : token.start + 3]).startswith(tuple(_FOREIGN_SIGNS)):
            sign = next(sign for sign in _FOREIGN_SIGNS if pair.startswith(sign))
            yield token._replace(text=sign), "syntax", f"{sign} is not a connective", f"write {_FOREIGN_SIGNS[sign]}"
        if token.text == "//" and token is tokens[0]:
            yield token, "syntax", "// divides, and starts no comment", "use %"
        if prolog and token.text in INSTEAD and after.kind == "_LPAR" and token is not tokens[0]:
            yield token, "impure", f"{token.text} is not part of pure Prolog", INSTEAD[token.text]


def _aggregate_around(tokens: list[Token], token: Token) -> str:
    """The name in `count(x : …)` or `count{…}`, which have the wrong bracket or no colon."""
    opened = unclosed_brackets(tokens[: tokens.index(token)])
    if not opened or (name := tokens[tokens.index(opened[-1]) - 1].text) not in AGGREGATES:
        return ""
    wrong = opened[-1].kind == "_LPAR" if token.kind == "_COLON" else all(other.kind != "_COLON" for other in tokens)
    return name if wrong else ""
