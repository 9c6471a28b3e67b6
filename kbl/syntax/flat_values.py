"""The arguments of flat facts as values, a column at a time where they are alike."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from decimal import Decimal
from functools import cache

from kbl.logic.builtins import FUNCTIONS
from kbl.logic.printing import QUOTES
from kbl.logic.terms import NIL, Compound, Row, Value, make_list
from kbl.logic.values import parse_number
from kbl.syntax.grammar import terminal, terminal_pattern
from kbl.syntax.tokens import unquote

_INTEGER = r"-?(?:[1-9][0-9]{0,99}+|0)"
_DECIMAL = _INTEGER + r"\.[0-9]{0,99}[1-9]"
"""With no 0 at its end, so that it is canonical as it is."""
_NAME, _PROLOG_NAME = r"[^\W\d_]\w*+", r"(?=\w)[a-z\u2e80-\u9fff]\w*+"
NUMBER = re.compile(_INTEGER + r"(?:\.[0-9]{1,99})?(?:[eE][-+]?[0-9]{1,3})?")
_NESTED = re.compile(f"[(\\[{QUOTES}]")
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
def _column_of(spelling: str) -> re.Pattern[str]:
    return re.compile(rf"(?: *+(?:{spelling}) *+\n)++")


@cache
def _strings() -> re.Pattern[str]:
    return re.compile(f"({terminal_pattern('STRING')})")


def _cells(facts: Sequence[str]) -> list[str]:
    """Every value, every `name(` and every `)` of these facts' arguments, with a `\\r` after each fact."""
    text = ",\r,".join(facts) + ",\r"
    marks = "".join(mark for mark in QUOTES + "\\" if mark in text)
    if marks in ("'", '"', "“”"):  # then a string runs from one mark to the next
        pieces, joint = text.replace(marks[-1], marks[0]).split(marks[0]), marks[0]
    else:
        pieces, joint = _strings().split(text) if marks else [text], ""
    outside = "'".join(pieces[::2]).replace("(", "(,").replace(")", ",)").replace(",", "\n").split("'")
    if 2 * len(outside) != len(pieces) + 1:
        raise NotFlat
    pieces[::2] = outside
    return joint.join(pieces).split("\n")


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
        if text.isascii() and text.isalpha() and (text[0].islower() or not self._prolog):
            value = text
        elif NUMBER.fullmatch(text):
            value = parse_number(text)
        elif text.endswith(")"):
            name, _, inside = text[:-1].partition("(")
            (value,) = self._compounds(name, [self.row(inside)])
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

    def _compounds(self, name: str, rows: list[Row]) -> list[Compound]:
        if self._name(name) == "not" or (name, len(rows[0])) in FUNCTIONS:
            raise NotFlat
        return Compound.of_values(name, rows)

    def row(self, arguments: str) -> Row:
        if not _NESTED.search(arguments):
            spellings = arguments.split(",")
        elif ",".join(spellings := _argument().findall(arguments)) != arguments:
            raise NotFlat
        return tuple(map(self.__getitem__, spellings))

    def rows(self, facts: Sequence[str]) -> list[Row]:
        """One for each fact's arguments."""
        if len(facts) >= _MANY:
            with suppress(NotFlat):  # they are not alike
                cells = _cells(facts)
                step = len(cells) // len(facts)
                if step * len(facts) == len(cells):
                    return self._rows_until("\r", (cells[i::step] for i in range(step)))
        return list(map(self.row, facts))

    def _rows_until(self, end: str, columns: Iterator[list[str]], room: int = 3) -> list[Row]:
        values: list[Iterable[Value]] = []
        for cells in columns:
            first = cells[0].strip(" ")
            if not first.endswith(("(", ")", "\r")):
                values.append(self._column(cells))
            elif cells.count(cells[0]) < len(cells):
                break
            elif first == end:
                return list(zip(*values, strict=True))
            elif first.endswith("(") and room:
                values.append(self._compounds(first[:-1], self._rows_until(")", columns, room - 1)))
            else:
                break
        raise NotFlat

    def _column(self, spellings: list[str]) -> Iterable[Value]:
        lines = "\n".join(spellings) + "\n"
        if _column_of(_INTEGER).fullmatch(lines):
            return map(int, spellings)
        if _column_of(_PROLOG_NAME if self._prolog else _NAME).fullmatch(lines):
            return _shared(lines.split())
        if _column_of(_DECIMAL).fullmatch(lines):
            return map(Decimal, spellings)
        opening = spellings[0][: len(spellings[0]) - len(spellings[0].lstrip(" ")) + 1]
        mark = opening[-1:]
        if mark in ("'", '"', "“") and re.fullmatch(rf"(?:{opening}[^{QUOTES}\\\n]*+{mark}\n)++", lines):
            return _shared(lines.split(mark)[1::2])
        return map(self.__getitem__, spellings)
