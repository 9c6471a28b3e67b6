"""Tokens. Their kinds are the names of the grammar's terminals."""

from __future__ import annotations

import re
import unicodedata
from typing import NamedTuple

from kbl.syntax.grammar import terminal

OPENS = {"_LPAR": ")", "LSQB": "]", "_LBRACE": "}"}
CLOSES = {"_RPAR", "_RSQB", "_RBRACE"}
WORDS = {"NAME", "VARIABLE", "NUMBER"}
ENDS_OPERAND = {*WORDS, *CLOSES, "STRING", "BOTTOM", "_AT_END", "STRAY"}
STARTS_OPERAND = {*WORDS, *OPENS, "STRING", "NOT", "QUANTIFIER", "BOTTOM"}
ARROWS = {"IMPLIES", "IF", "NECK"}
CONNECTIVES = {"_AND", "_OR", "_BAR", "_COMMA", *ARROWS}
TERM_OPERATORS = {"COMPARE", "IN", "PLUS", "MINUS", "TIMES", "SLASH", "POWER"}

INVISIBLE = "\u200b\u200c\u200d\u200e\u200f\u2060\ufeff"

_SPELLINGS = {"*": "× ·", "/": "÷", "-": "−", "≠": "!= <>", "≤": "<= =< ⩽", "≥": ">= ⩾", "∈": "in"}
_CANONICAL = {spelling: sign for sign, spellings in _SPELLINGS.items() for spelling in spellings.split()}
_ESCAPE = r"\\(u[0-9a-fA-F]{4}|U00(?:0[0-9a-fA-F]|10)[0-9a-fA-F]{4}|[\\'\"ntr])"
_CONTROL = {"n": "\n", "t": "\t", "r": "\r"}


class Token(NamedTuple):
    kind: str
    text: str
    start: int

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def sign(self) -> str:
        """An arithmetic or comparison operator in its canonical spelling."""
        return "∉" if self.text.startswith("not") else _CANONICAL.get(self.text, self.text)


Reason = tuple[Token, str, str, str]
"""The token at fault, a code, a message and a fix."""


def unquote(text: str) -> str:
    inside = text[1:-1]
    if text[0] == "'" and "''" in inside:
        inside = re.sub(r"\\.|''", lambda match: "'" if match[0] == "''" else match[0], inside)
    if "\\" not in inside or text[0] not in "'\"":
        return inside
    plain = re.sub(_ESCAPE, lambda m: chr(int(m[1][1:], 16)) if len(m[1]) > 1 else _CONTROL.get(m[1], m[1]), inside)
    return unicodedata.normalize("NFC", plain)


def label_text(label: str) -> str:
    inside = label[1:-1].strip()
    return unquote(inside) if terminal("STRING").fullmatch(inside) else inside


def bound_names(quantifier: str) -> list[str]:
    return re.findall(r"[^\s∀∃(),.:?]+", quantifier)


def unclosed_brackets(tokens: list[Token]) -> list[Token]:
    opened: list[Token] = []
    for token in tokens:
        if token.kind in OPENS:
            opened.append(token)
        elif token.kind in CLOSES:
            del opened[-1:]
    return opened
