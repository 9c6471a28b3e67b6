"""Weka's ARFF files, dense and sparse."""

from __future__ import annotations

import datetime
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from kbl.logic.errors import InputError, Place, Source
from kbl.tables.dates import as_iso
from kbl.tables.numerals import readings
from kbl.tables.table import MANY, Column, Table, quoted, require_room

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]++)\s*(\S.*)", re.IGNORECASE)
_TOKEN = re.compile(rf"{_QUOTED}|%.*|[^\s,{{}}%'\"][^\s,{{}}%]*|\S")
_BARE = r"""[^\s,{}%'"]++|'[^,'\\]*+'"""
_is_simple = re.compile(rf"(?:(?:{_BARE}),)*+(?:{_BARE}),?").fullmatch
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
_JAVA_FIELDS = {"yyyy": "%Y", "yy": "%y", "MMMM": "%B", "MMM": "%b", "M": "%m", "d": "%d", "H": "%H", "h": "%I"}
_JAVA_FIELDS |= {"m": "%M", "s": "%S", "S": "%f", "a": "%p", "Z": "%z", "X": "%z", "E": "%a"}


@dataclass
class _Attribute:
    name: str
    kind: str
    details: list[str]
    """A nominal attribute's labels, or a date's format."""

    @property
    def omitted(self) -> str:
        """What a sparse row holds where it says nothing."""
        return self.details[0] if self.kind == "nominal" else "0" if self.kind == "numeric" else "?"


def read_arff(source: Source, text: str) -> Table:
    attributes: list[_Attribute] = []
    cells: list[str] = []
    lines, in_data = [], False
    for line, content in enumerate(map(str.strip, text.split("\n")), 1):
        if not content or content[0] == "%":
            continue
        try:
            if in_data:
                cells += _row(content, attributes)
                lines.append(line)
            elif content[:5].lower() == "@data" and attributes:
                in_data = True
                require_room(text.count("\n") - line, len(attributes), len(text), Place(source, line))
            elif content[:9].lower() != "@relation":
                attributes.append(_attribute(content))
        except ValueError as error:
            raise InputError.of("bad-arff", f"row {line}: {error}", Place(source, line)) from None
    if not in_data:
        raise InputError.of("bad-arff", "the file has no @data line", Place(source), "put one after the attributes")
    table = Table(source, [], lines)
    table.columns = [_column(table, each, cells[n :: len(attributes)]) for n, each in enumerate(attributes)]
    return table


def _unquoted(token: str) -> str:
    if token[0] not in "'\"":
        return token
    text = token[1:-1]
    return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), text) if "\\" in text else text


def _tokens(content: str) -> list[str]:
    """Commas and spaces both separate, as they do for Weka."""
    tokens = [token for token in _TOKEN.findall(content) if token != "," and token[0] != "%"]
    if "'" in tokens or '"' in tokens:
        raise ValueError("a quote is never closed")
    return tokens


def _attribute(content: str) -> _Attribute:
    found = _ATTRIBUTE.fullmatch(content)
    if not found or not (tokens := _tokens(found[2])):
        raise ValueError(f"expected @attribute NAME TYPE, not {quoted(content)}")
    name, kind = _unquoted(found[1]), tokens[0].lower()
    if kind == "{" and tokens[-1] == "}" and len(tokens) > 2:
        return _Attribute(name, "nominal", tokens[1:-1])
    if kind in ("numeric", "real", "integer", "string", "date"):
        return _Attribute(name, kind if kind in ("string", "date") else "numeric", tokens[1:])
    raise ValueError(f"the type of {name} is not numeric, string, date or {{labels}}")


def _row(content: str, attributes: Sequence[_Attribute]) -> list[str]:
    if _is_simple(content) and len(cells := content.removesuffix(",").split(",")) == len(attributes):
        return cells
    cells = _tokens(content)
    if "{" in cells[1:]:
        raise ValueError("the row has a weight in braces, and kbl has no weights; make it an attribute")
    if cells[:1] == ["{"]:
        positions, stated = cells[1:-1:2], cells[2:-1:2]
        if cells[-1] != "}" or len(positions) != len(stated) or not all(map(str.isdecimal, positions)):
            raise ValueError("a sparse row is written {position value, position value}")
        if len(set(map(int, positions))) < len(positions) or max(map(int, positions), default=0) >= len(attributes):
            raise ValueError(f"each position must stand once, and be below {len(attributes)}")
        cells = [attribute.omitted for attribute in attributes]
        for position, cell in zip(positions, stated, strict=True):
            cells[int(position)] = cell
    if len(cells) != len(attributes):
        advice = "write ? for a missing one, and quote spaces"
        raise ValueError(f"{len(cells)} values for {len(attributes)} attributes; {advice}")
    return cells


def _column(table: Table, attribute: _Attribute, tokens: list[str]) -> Column:
    column = Column.of(attribute.name, tokens, "values")
    column = column.replacing([None if token == "?" else _unquoted(token) for token in column.values])
    cells = column.values
    if attribute.kind == "string":
        return replace(column, form="labels")
    if attribute.kind == "numeric" and len(cells) >= MANY:
        from kbl.tables.plain_numbers import from_text

        if "" not in cells and (numbers := from_text(column, decimal_commas=False)):
            return numbers
    read: dict[str, Any]
    if attribute.kind == "numeric":
        read, expected = readings(cells, "."), "a number"
    elif attribute.kind == "date":
        read, expected = _dates(cells, attribute.details), "a date in the declared format"
    else:
        read, expected = {label: label for label in map(_unquoted, attribute.details)}, "one of the declared labels"
    if faulty := [code for code, cell in enumerate(cells) if cell not in read]:
        message = f"{quoted(cells[faulty[0]])} is not {expected}"
        row = column.rows_with(faulty[:1])[0]
        table.diagnostics.append(table.problem("stray-cell", row, column, message, "correct it, or write ?"))
    if attribute.kind == "numeric":
        return column.replacing(list(map(read.get, cells)), "number")
    return replace(column.replacing(list(map(read.get, cells))), form="labels")


def _dates(cells: Sequence[str], details: Sequence[str]) -> dict[str, str]:
    def field(found: re.Match[str]) -> str:
        return found[1] or _JAVA_FIELDS.get(found[0]) or _JAVA_FIELDS.get(found[2], "%?")

    java = _unquoted(details[0]) if details else "yyyy-MM-dd'T'HH:mm:ss"
    layout = re.sub(r"'([^']+)'|([A-Za-z])\2*", field, java)
    moments = {}
    for cell in cells:
        try:
            moments[cell] = datetime.datetime.strptime(cell, layout)
        except (ValueError, re.error):
            break
    return dict(zip(moments, as_iso(list(moments.values())), strict=True))
