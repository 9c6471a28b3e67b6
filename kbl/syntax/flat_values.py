"""The arguments of flat facts as values, a column at a time where they are alike."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterable, Sequence
from decimal import Decimal
from functools import cache

from kbl.logic.builtins import FUNCTIONS
from kbl.logic.terms import NIL, Compound, Row, Value, make_list
from kbl.logic.values import parse_number
from kbl.syntax.grammar import terminal, terminal_pattern
from kbl.syntax.tokens import QUOTES, unquote

_INTEGER = r"-?(?:[1-9][0-9]{0,99}+|0)"
NUMBER = re.compile(
    rf"{_INTEGER}(?:(?P<canonical>\.[0-9]{{0,99}}[1-9])|(?:\.[0-9]{{1,99}})?(?:[eE][-+]?[0-9]{{1,3}})?)"
)
_INTEGERS = re.compile(rf"(?: *+{_INTEGER} *+\n)++")
_SHORT_STRING = "|".join(rf"{marks[0]}[^{QUOTES},\\\n]*+{marks[1]}" for marks in ("''", '""', "“”", "‘’"))
_EVERY_COMMA_SEPARATES = re.compile(rf"(?:[^(\[{QUOTES}]++|{_SHORT_STRING})*+")
_INSIDE_QUOTES = re.compile(f"[{QUOTES}](.*)[{QUOTES}]")
_MANY = 16
"""Fewer facts than this are quicker to read one by one."""


class NotFlat(Exception):
    """Something other than a plain value, which only the parser can judge."""


@cache
def _argument() -> re.Pattern[str]:
    plain, string, bracketed = rf"()\[\]{QUOTES}", terminal_pattern("STRING"), "(?!)"
    for _ in range(3):
        bracketed = rf"[(\[](?:[^{plain}]++|{string}|{bracketed})*+[)\]]"
    return re.compile(rf"(?:[^,{plain}]++|{string}|{bracketed})++")


@cache
def _columns_of(prolog: bool) -> tuple[re.Pattern[str], re.Pattern[str]]:
    """Names, and strings with nothing to unescape, one a line."""
    initial = r"(?=\w)[a-z\u2e80-\u9fff]" if prolog else r"[^\W\d_]"
    string = rf"""'[^'\\\n]*+'|"[^"\\\n]*+"|“[^{QUOTES}\n]*+”|‘[^{QUOTES}\n]*+’"""
    return re.compile(rf"(?: *+{initial}\w*+ *+\n)++"), re.compile(rf"(?: *+(?:{string}) *+\n)++")


def split_arguments(arguments: str) -> list[str]:
    if _EVERY_COMMA_SEPARATES.fullmatch(arguments):
        return arguments.split(",")
    spellings = _argument().findall(arguments)
    if ",".join(spellings) != arguments:
        raise NotFlat
    return spellings


def _shared(texts: list[str]) -> Iterable[str]:
    """A column of few values keeps each once. For one of many, looking them up would double the time to load."""
    sample = texts[:256]
    return map(sys.intern, texts) if len(set(sample)) < 0.97 * len(sample) else texts


class FlatValues(dict[str, Value]):
    """Reads each spelling once, so that equal values also share their memory."""

    def __init__(self, prolog: bool) -> None:
        self._prolog = prolog

    def __missing__(self, spelling: str) -> Value:
        text = spelling.strip(" \t")
        value: Value
        if number := NUMBER.fullmatch(text):
            value = Decimal(text) if number["canonical"] else parse_number(text)
        elif text.endswith(")"):
            name, _, inside = text[:-1].partition("(")
            (value,) = self._compounds(name, [inside])
        elif text.startswith("[") and text.endswith("]"):
            value = make_list(self.row(text[1:-1])) if text != "[]" else NIL
        else:
            value = unquote(text) if terminal("STRING").fullmatch(text) else self._name(text)
        self[spelling] = value
        return value

    def _name(self, text: str) -> str:
        if not terminal("NAME").fullmatch(text) or text[0] == "_" or (self._prolog and text[0].isupper()):
            raise NotFlat
        return text

    def _compounds(self, name: str, insides: list[str]) -> list[Value]:
        rows = self.rows(insides)
        if self._name(name) == "not" or any((name, arity) in FUNCTIONS for arity in set(map(len, rows))):
            raise NotFlat
        return [Compound(name, row) for row in rows]

    def row(self, arguments: str) -> Row:
        return tuple(map(self.__getitem__, split_arguments(arguments)))

    def rows(self, facts: Sequence[str]) -> list[Row]:
        """One for each fact's arguments."""
        if len(facts) >= _MANY:
            spellings = split_arguments(",\n,".join(facts) + ",\n")
            step = len(spellings) // len(facts)
            if step * len(facts) == len(spellings) and spellings[step - 1 :: step].count("\n") == len(facts):
                return list(zip(*(self._column(spellings[i::step]) for i in range(step - 1)), strict=True))
        return list(map(self.row, facts))

    def _column(self, spellings: list[str]) -> Iterable[Value]:
        lines, (names, strings) = "\n".join(spellings) + "\n", _columns_of(self._prolog)
        if _INTEGERS.fullmatch(lines):
            return map(int, spellings)
        if names.fullmatch(lines):
            return _shared(lines.split())
        if strings.fullmatch(lines):
            return _shared(_INSIDE_QUOTES.findall(lines))
        name, bracket, _ = spellings[0].partition("(")
        alike = lines.count(")\n") == lines.count(f"\n{name}(") + 1 == len(spellings)
        if bracket and alike and name.strip().isidentifier():
            return self._compounds(name.strip(), [spelling[len(name) + 1 : -1] for spelling in spellings])
        return map(self.__getitem__, spellings)
