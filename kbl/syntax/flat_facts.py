"""Turns a run of flat facts, which the grammar takes as one token, into rows."""

from __future__ import annotations

import re
from collections.abc import Iterator

from kbl.logic.errors import Place
from kbl.logic.formulas import Pred
from kbl.logic.statements import Facts
from kbl.logic.terms import Row, Value
from kbl.logic.values import parse_number

_FACT = re.compile(r"(\w+)\(([^)]*)\)\.?(\s*)")


class _Values(dict[str, Value]):
    """Reads each spelling once, so that equal values also share their memory."""

    def __missing__(self, spelling: str) -> Value:
        text = spelling.lstrip()
        value = text[1:-1] if text[0] in "'\"" else parse_number(text) if text[0] in "-0123456789" else text
        self[spelling] = value
        return value


class FlatFacts:
    def __init__(self) -> None:
        self._value = _Values().__getitem__

    def read(self, text: str, place: Place) -> Iterator[Facts]:
        found: dict[tuple[str, int], tuple[list[Row], list[int]]] = {}
        value, line = self._value, place.line
        for name, arguments, gap in _FACT.findall(text):
            row = tuple(map(value, arguments.split(",")))
            group = found.get((name, len(row)))
            if group is None:
                group = found[name, len(row)] = [], []
            group[0].append(row)
            group[1].append(line)
            line += gap.count("\n")
        for (name, arity), (rows, lines) in found.items():
            yield Facts(Pred(name, arity), rows, lines, place=Place(place.source, lines[0], 1, len(name)))
