"""Cuts a text into statements and tokens, with the grammar's terminals. What it cannot read is a `STRAY` token."""

from __future__ import annotations

import re
import unicodedata
from functools import cache
from typing import NamedTuple

from kbl.logic.errors import Place, Source
from kbl.logic.printing import QUOTES, TEXTBOOK_VARIABLE
from kbl.syntax.comment_marks import swallows_expression
from kbl.syntax.grammar import terminal, terminal_pattern
from kbl.syntax.tokens import CLOSES, CONNECTIVES, ENDS_OPERAND, INVISIBLE, OPENS, Token

# One character for one, so that offsets hold in both texts. Quotes stay, so that a string ends alike in both.
_ASCII_FORMS = (
    {chr(code): chr(code - 0xFEE0) for code in range(0xFF01, 0xFF5F) if chr(code) not in QUOTES + "＼"}
    | dict(zip("。、【】", ".,[]", strict=True))
    | dict.fromkeys("\u3000\u00a0" + INVISIBLE, " ")
)
WIDE_FORMS = "".join(_ASCII_FORMS)
_WIDE = re.compile(f"[{WIDE_FORMS}]")

_PUNCTUATION = "_LPAR _RPAR _COMMA LSQB _RSQB _LBRACE _RBRACE"
_OPERANDS = "NOT NAME VARIABLE NUMBER BOTTOM"
_OPENERS = (
    "_AT_INCLUDE _AT_FACTS _AT_TABLE _AT_COLUMNS AT_DECLARE _AT_ASK _AT_EXAMPLE _AT_LEARNED _AT_END"
    " _PROLOG_QUESTION PROLOG_DECLARE NECK COMMAND LABEL"
)
_OPERATORS = "_AND _OR _BAR IMPLIES IF NECK COMPARE IN PLUS MINUS POWER TIMES SLASH _COLON _QUESTION _AT _FROM _KEY"
_BEFORE_LITERAL = {*CONNECTIVES, *_OPENERS.split(), "_COLON", "_LPAR", "NOT", "QUANTIFIER"}
_HYPHENS = re.compile(r"(?:-\w+)++(?=[ \t]*(?:[(∧∨→←&|;,.?\n%#]|/[\d*]|->|=>|<-|:-|(?:and|or)\b|\Z))")
_STARTS_AFRESH = re.compile(rf"[\w@\[{QUOTES}¬~∀∃]|:\w|\?-")
_INDENT = re.compile(rf"[^\S\n]*(?:[{INVISIBLE}][^\S\n]*)*")


class Scanned(NamedTuple):
    tokens: list[Token]
    stopped: bool
    """Whether it ended with a mark of its own, and not just with its line."""


def ascii_forms(text: str) -> str:
    """With full-width forms as ASCII, and invisible characters as spaces."""
    offset = len(text) if text.isascii() else 0
    while wide := _WIDE.search(text, offset):
        text, offset = text.replace(wide[0], _ASCII_FORMS[wide[0]]), wide.end()
    return text


@cache
def comments(prolog: bool) -> re.Pattern[str]:
    return terminal("COMMENT") if prolog else terminal("COMMENT", "HASH_COMMENT")


@cache
def blanks(prolog: bool) -> re.Pattern[str]:
    return re.compile(rf"\s*+(?:(?:{comments(prolog).pattern})\s*+)*+")


@cache
def _scanner(*kinds: str) -> re.Pattern[str]:
    return re.compile("|".join(f"(?P<{kind}>{terminal_pattern(kind)})" for kind in " ".join(kinds).split()))


@cache
def continuation() -> re.Pattern[str]:
    """A line that begins with a connective goes on with the clause above. `or(a, b)` is a fact."""
    return re.compile(rf"(?!\w+[(-])(?:{terminal_pattern(*sorted(CONNECTIVES))})")


class Lexer:
    def __init__(self, text: str, name: str = "<text>", prolog: bool = False, first_line: int = 1) -> None:
        text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
        self.source, self.prolog = Source(name, unicodedata.normalize("NFC", text), first_line), prolog
        self.text, self.offset = ascii_forms(self.source.text), 0
        self._counted, self._line, self._line_start = 0, first_line, 0

    def place(self, start: int, length: int = 1) -> Place:
        # Places are asked for near one another, so counting lines from the last one costs little.
        text, counted = self.text, self._counted
        if lines := text.count("\n", counted, start) if start >= counted else -text.count("\n", start, counted):
            self._line += lines
            self._line_start = text.rfind("\n", 0, start) + 1
        self._counted = start
        return tuple.__new__(Place, (self.source, self._line, start - self._line_start + 1, length))

    def indent(self, offset: int) -> int:
        """Of the line that holds this offset."""
        start = offset - self.place(offset).column + 1
        margin = _INDENT.match(self.source.text, start)[0]  # type: ignore[index]
        return len(margin.strip(INVISIBLE).expandtabs())

    def skip_blanks(self) -> bool:
        """Move to the next token; False at the end of the text."""
        self.offset = blanks(self.prolog).match(self.text, self.offset).end()  # type: ignore[union-attr]
        return self.offset < len(self.text)

    def statement_at(self, start: int) -> Scanned:
        """Without moving."""
        offset, self.offset = self.offset, start
        self.skip_blanks()
        scanned, self.offset = self.statement(), offset
        return scanned

    def statement(self) -> Scanned:
        """The tokens of the statement that starts here."""
        text = self.text
        operand = _scanner("QUANTIFIER", _PUNCTUATION, _OPERANDS, "STRING MINUS PLUS").match
        operator = _scanner(_PUNCTUATION, _OPERATORS).match
        tokens: list[Token] = []
        values = [False]  # for the statement and each open bracket, whether it holds values rather than conditions
        after_operand, previous = False, "LABEL"
        while True:
            start = self.offset
            first, second = (operator, operand) if after_operand else (operand, operator)
            match = (not tokens and _scanner(_OPENERS).match(text, start)) or first(text, start) or second(text, start)
            if match:
                kind, word = match.lastgroup or "", match[0]
            elif self._at_stop(len(values) > 1):
                self.offset += 1
                return Scanned(tokens, True)
            else:
                kind, word = "STRAY", self._stray()
                values = values if len(word) == 1 else [False]
            if kind == "NAME":
                if previous in _BEFORE_LITERAL and not values[-1] and text.startswith("-", start + len(word)):
                    word = self._hyphenated(word)
            elif kind in OPENS:
                values.append(kind != "_LPAR" or after_operand or values[-1])
            elif kind in CLOSES and len(values) > 1:
                values.pop()
            elif kind == "_COLON":
                values[-1] = False
            elif kind in ("STRING", "COMMAND", "LABEL"):
                word = self.source.text[start : start + len(word)]
            tokens.append(tuple.__new__(Token, (kind, word, start)))  # twice as quick
            end = start + len(word)
            after_operand, previous = kind in ENDS_OPERAND, kind
            self.offset = end + 1 if text[end : end + 1] == " " else end
            if kind == "COMMAND" or (kind == "_QUESTION" and len(values) == 1):
                return Scanned(tokens, True)
            if text[self.offset : self.offset + 1].strip() not in "%#/":  # no more blanks, no comment, not the end
                continue
            if after_operand and not self.prolog and swallows_expression(tokens, text, values[-1]):
                tokens.append(Token("STRAY", text[self.offset], self.offset))
                values = [False]
            if not self.skip_blanks():
                return Scanned(tokens, False)
            if "\n" in text[end : self.offset] and self._ends_with_line(tokens, len(values) > 1):
                return Scanned(tokens, False)

    def _ends_with_line(self, tokens: list[Token], bracketed: bool) -> bool:
        text, offset = self.text, self.offset
        if tokens[-1].kind not in ENDS_OPERAND:
            return text.startswith("@", offset)
        if not bracketed and not self.prolog:
            return not continuation().match(text, offset)
        # No operand can follow an operand, so a bracket or the stop is missing, and the next statement starts here.
        operator = terminal("_AND", "_OR", "COMPARE", "IN", "TIMES").match(text, offset)
        afresh = _STARTS_AFRESH.match(text, offset) and not operator
        return bool(afresh) and self.indent(offset) <= self.indent(tokens[0].start)

    def _at_stop(self, bracketed: bool) -> bool:
        following = self.text[self.offset + 1 : self.offset + 2]
        apart = not following.strip() if bracketed else not following.isdigit()
        return self.text[self.offset] == "." and apart

    def _stray(self) -> str:
        """An unclosed comment takes the rest of the text, an unclosed quote the rest of its line."""
        text, start = self.text, self.offset
        if text.startswith("/*", start):
            return text[start:]
        if text[start] not in QUOTES:
            return text[start]
        end = text.find("\n", start)
        return text[start:end] if end >= 0 else text[start:]

    def _hyphenated(self, word: str) -> str:
        rest = _HYPHENS.match(self.text, self.offset + len(word))
        return word + rest[0] if rest and not self.prolog and not TEXTBOOK_VARIABLE.fullmatch(word) else word
