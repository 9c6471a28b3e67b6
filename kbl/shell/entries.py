"""Tells where one entry ends, at the prompt and in a script from a pipe."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple

from kbl.syntax.parser import continues, is_complete, parse

ONE_BY_ONE = 100
"""Of a longer run of clauses from a pipe, the earlier ones are one change, which is much quicker."""

_COMMAND = re.compile(r"\s*[:：][^\W\d]")
_QUERY = re.compile(r"^\s*\?-|[?？]\s*(?:[%#].*)?$")
_BLANK = re.compile(r"\s*(?:[%#]|$)")


class Entry(NamedTuple):
    lines_above: int
    text: str


def is_entry(text: str) -> bool:
    """Whether what has been typed is whole. Learnt rules stay together with their origin."""
    if text.startswith("@learned") and "\n@end" not in text:
        return False
    return bool(_COMMAND.match(text)) or is_complete(text)


def entries_of(lines: Iterable[str]) -> Iterator[Entry]:
    """A question comes without reading further, since its sender may be waiting for the answer."""
    waiting: list[Entry] = []
    for entry in chain(_single_entries(lines), [None]):
        if entry:
            waiting.append(entry)
        if entry is None or _asks(entry.text):
            if earlier := waiting[:-ONE_BY_ONE]:
                yield Entry(earlier[0].lines_above, "".join(text for _, text in earlier))
            yield from waiting[-ONE_BY_ONE:]
            waiting = []


def _single_entries(lines: Iterable[str]) -> Iterator[Entry]:
    start, text, whole = 0, "", False
    for number, line in enumerate(lines):
        if text and (_COMMAND.match(line) or (whole and not _belongs(line, text))):
            yield Entry(start, text)
            text = ""
        start, text = start if text else number, text + line
        whole = is_entry(text)
        if whole and _asks(text):
            yield Entry(start, text)
            text = ""
    if text:
        yield Entry(start, text)


def _asks(text: str) -> bool:
    return bool(_COMMAND.match(text) or _QUERY.search(text))


def _belongs(line: str, above: str) -> bool:
    """Whether the line goes on with an unstopped clause, or must be read with it for a forgotten ∧ to be noticed."""
    if _BLANK.match(above) or above.rstrip().endswith((".", "。")):
        return False
    if _BLANK.match(line) or line[0].isspace() or continues(line):
        return True
    return bool(parse(above + line).diagnostics) and not (parse(above).diagnostics or parse(line).diagnostics)
