"""Cuts a text into statements and tokens, with the grammar's terminals."""

from __future__ import annotations

import re
from bisect import bisect_right
from functools import cache, cached_property
from typing import NamedTuple

from kbl.logic.errors import InputError, Place, Source
from kbl.logic.limits import MAX_NESTING
from kbl.logic.printing import TEXTBOOK_VARIABLE
from kbl.syntax.grammar import terminal_pattern

# Full-width forms, one character for one, so that offsets hold in both texts.
_ASCII_FORMS = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | {
    ord(wide): ord(plain) for wide, plain in zip("\u3000。、【】“”‘’", " .,[]\"\"''", strict=True)
}
_WIDE = re.compile("[" + "".join(map(chr, _ASCII_FORMS)) + "]")

_PUNCTUATION = "_LPAR _RPAR _COMMA LSQB _RSQB _LBRACE _RBRACE"
_OPERANDS = "NOT NAME VARIABLE NUMBER BOTTOM"
_DIRECTIVES = (
    "_AT_INCLUDE _AT_FACTS _AT_TABLE _AT_COLUMNS AT_DECLARE _AT_ASK _AT_EXAMPLE _AT_LEARNED _AT_END"
    " _PROLOG_QUESTION NECK COMMAND LABEL"
)
_OPERATORS = "_AND _OR _BAR IMPLIES IF NECK COMPARE IN PLUS MINUS POWER TIMES SLASH _COLON _QUESTION _AT _FROM _KEY"
_EXPECTING = {
    "statement": f"{_DIRECTIVES} QUANTIFIER {_PUNCTUATION} {_OPERANDS} {_OPERATORS}",
    "operand": f"QUANTIFIER {_PUNCTUATION} {_OPERANDS} {_OPERATORS}",
    "operator": f"{_PUNCTUATION} {_OPERATORS} QUANTIFIER {_OPERANDS}",
}
_ENDS_OPERAND = {"NAME", "VARIABLE", "NUMBER", "STRING", "BOTTOM", "_RPAR", "_RSQB", "_RBRACE", "_AT_END"}
_OPENS, _CLOSES = {"_LPAR", "LSQB", "_LBRACE"}, {"_RPAR", "_RSQB", "_RBRACE"}
_BEFORE_LITERAL = {
    *("_AND", "_OR", "_BAR", "_COMMA", "_COLON", "_LPAR", "NOT", "IMPLIES", "IF", "NECK", "QUANTIFIER", "LABEL"),
    *_DIRECTIVES.split(),
}
_HYPHENS = re.compile(r"(?:-\w+)+(?=[ \t]*(?:[(∧∨→←&|;,.?\n%]|/\d|->|=>|<-|:-|(?:and|or)\b|\Z))")
_COMMENT = r"[%#][^\n]*|/\*(?s:.*?)\*/"
_BLANK = {False: re.compile(rf"(?:\s+|{_COMMENT})*+"), True: re.compile(r"(?:\s+|%[^\n]*|/\*(?s:.*?)\*/)*+")}


class Token(NamedTuple):
    kind: str
    text: str
    start: int


class Scanned(NamedTuple):
    tokens: list[Token]
    stopped: bool
    """Whether it ended with a mark of its own, and not just with its line."""


@cache
def _pattern(*names: str) -> re.Pattern[str]:
    return re.compile("|".join(map(terminal_pattern, names)))


@cache
def _scanner(expecting: str) -> re.Pattern[str]:
    terminals = (f"(?P<{name}>{terminal_pattern(name)})" for name in dict.fromkeys(_EXPECTING[expecting].split()))
    return re.compile("|".join([r"(?P<STRING>['\"])", r"(?P<stop>\.(?!\d))", *terminals]))


@cache
def _continuation() -> re.Pattern[str]:
    """A line that begins with a connective goes on with the clause above. `or(a, b)` is a fact."""
    return re.compile(rf"(?!\w+\()(?:{_pattern('_AND', '_OR', '_BAR', '_COMMA', 'IMPLIES', 'IF', 'NECK').pattern})")


class Lexer:
    def __init__(self, source: Source, prolog: bool) -> None:
        self.source, self.prolog = source, prolog
        plain = source.text.isascii() or not _WIDE.search(source.text)
        self.text = source.text if plain else source.text.translate(_ASCII_FORMS)
        self.offset = 0

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer("\n", self.text))]

    def place(self, start: int, length: int = 1) -> Place:
        line = bisect_right(self._line_starts, start)
        return Place(self.source, line, start - self._line_starts[line - 1] + 1, length)

    def skip_blanks(self) -> bool:
        """Move to the next token; False at the end of the text."""
        self.offset = _BLANK[self.prolog].match(self.text, self.offset).end()  # type: ignore[union-attr]
        return self.offset < len(self.text)

    def skip_statement(self) -> None:
        """After an error: move to the next line that starts afresh."""
        match = re.compile(r"\n(?=[\w@\['\"¬~∀%#(?:])").search(self.text, self.offset)
        self.offset = match.end() if match else len(self.text)

    def run_of_facts(self) -> Token | None:
        start = self.offset
        match = _pattern("FACTS").match(self.text, start, start + 200_000)
        if not match:
            return None
        text = match[0]
        # The last fact may be cut short or lack its stop, and then what follows decides its meaning.
        if not text.rstrip().endswith(".") or match.end() == start + 200_000:
            text = text[: text.rstrip().rfind("\n") + 1]
        if not text or (("'" in text or '"' in text) and not self.source.text.startswith(text, start)):
            return None
        self.offset += len(text)
        return Token("FACTS", text, start)

    def statement(self) -> Scanned:
        """The tokens of the statement that starts here."""
        text, blank = self.text, _BLANK[self.prolog].match
        scanners = {state: _scanner(state).match for state in _EXPECTING}
        tokens: list[Token] = []
        brackets: list[bool] = []  # for each open bracket, whether it holds values rather than conditions
        state, previous = "statement", "LABEL"
        while True:
            start = self.offset
            match = scanners[state](text, start)
            kind = match.lastgroup if match else None
            if match is None or kind is None:
                raise self._error("syntax", f"{text[start]!r} has no meaning here", "put it in quotes, or remove it")
            word = match[0]
            if kind == "stop":
                self.offset += 1
                return Scanned(tokens, True)
            if kind == "STRING":
                word = self._string()
            elif kind == "NAME":
                if text.startswith("-", match.end()) and previous in _BEFORE_LITERAL and True not in brackets[-1:]:
                    word = self._hyphenated(word)
            elif kind in _OPENS:
                brackets.append(kind == "LSQB" or (kind == "_LPAR" and (state == "operator" or True in brackets[-1:])))
                if len(brackets) > MAX_NESTING:
                    raise self._error("too-deep", f"brackets nest more than {MAX_NESTING} deep", "split the clause")
            elif kind in _CLOSES:
                del brackets[-1:]
            elif kind in ("COMMAND", "LABEL"):
                word = self.source.text[start : match.end()]
            tokens.append(Token(kind, word, start))
            end = self.offset = start + len(word)
            if kind == "COMMAND" or (kind == "_QUESTION" and not brackets):
                return Scanned(tokens, True)
            state, previous = "operator" if kind in _ENDS_OPERAND else "operand", kind
            self.offset = blank(text, end).end()  # type: ignore[union-attr]
            if self.offset == len(text):
                return Scanned(tokens, False)
            complete = state == "operator" and not brackets and not self.prolog and self.offset > end
            if complete and "\n" in text[end : self.offset] and not _continuation().match(text, self.offset):
                return Scanned(tokens, False)

    def _string(self) -> str:
        match = _pattern("STRING").match(self.source.text, self.offset)
        if not match:
            raise self._error("syntax", "this quote is never closed", "close it on the same line")
        return match[0]

    def _hyphenated(self, word: str) -> str:
        rest = _HYPHENS.match(self.text, self.offset + len(word))
        return word + rest[0] if rest and not self.prolog and not TEXTBOOK_VARIABLE.fullmatch(word) else word

    def _error(self, code: str, message: str, hint: str) -> InputError:
        return InputError.of(code, message, self.place(self.offset), hint)
