"""Finds a name again in the text that it was typed in."""

from __future__ import annotations

import re

from kbl.logic.errors import Place
from kbl.syntax.grammar import terminal_pattern
from kbl.syntax.lexer import ascii_forms


def unquoted(place: Place | None, name: str) -> Place | None:
    """Where the name next stands on this line as an argument, with neither quotes nor `?`."""
    if place is None:
        return None
    words = re.compile(rf"{terminal_pattern('STRING')}|[%#].*|\??\w++\(?")
    for word in words.finditer(ascii_forms(place.source.line(place.line)), max(0, place.column - 1)):
        if word[0] == name:
            return place._replace(column=word.start() + 1, length=len(name))
    return None
