"""Tells a comment from a `%` or `#` that was meant as part of an expression: `40%`, `x % 2`, `C#`."""

from __future__ import annotations

import re

from kbl.syntax.tokens import CLOSES, CONNECTIVES, OPENS, TERM_OPERATORS, WORDS, Token

MODULUS = (
    r" ?% *\(?(?P<operand>\??\w+(?:\.\d+)?) *"
    r"(?:(?P<operator>[=≠<>≤≥∈∉+*/-]|!=)|[)\],.?∧∨→←&|;\n]|(?:and|or)\b|\Z)"
)


def swallows_expression(tokens: list[Token], text: str, among_values: bool) -> bool:
    """Whether a mark after the last token, an operand, touches or continues it. After two spaces it never does."""
    last = tokens[-1]
    if text.startswith(("%", "#"), last.end) and last.kind in WORDS:
        return True
    modulus = text.startswith(("%", " %"), last.end) and re.compile(MODULUS).match(text, last.end)
    if not modulus or tokens[0].text.startswith("@") or last.kind not in (*WORDS, "_RPAR"):
        return False
    operand = modulus["operand"]
    number = operand.replace(".", "").isdigit()
    if among_values or _in_comparison(tokens):
        return number or operand[0] == "?" or any(token.text == operand for token in tokens)
    return bool(modulus["operator"]) and (
        number or any(token.text == last.text for token in tokens[:-1] if token.kind in WORDS)
    )


def _in_comparison(tokens: list[Token]) -> bool:
    depth = 0
    for token in reversed(tokens):
        depth += (token.kind in CLOSES) - (token.kind in OPENS)
        if depth <= 0 and (token.kind in TERM_OPERATORS or token.kind in CONNECTIVES):
            return token.kind in TERM_OPERATORS
    return False
