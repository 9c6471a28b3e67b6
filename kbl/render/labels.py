"""Users' text made fit to show: visible, measured and wrapped."""

from __future__ import annotations

import re
import unicodedata

_MAX_LINES = 12
_WORD = re.compile(r"(?:(?:[!-~]{1,12} = [!-~]{1,20}|[!-~]{1,36})(?!\S)|\S{1,18}|\s) *")


def visible(text: object) -> str:
    """Control characters are spelt out, since terminals obey them and XML forbids them. Line breaks stay."""
    shown = str(text)
    if shown.isprintable():
        return shown
    return "".join(char if char.isprintable() or char in "\n\u3000" else ascii(char)[1:-1] for char in shown)


def _char_ems(char: str) -> float:
    if unicodedata.combining(char):
        return 0
    if char < "\u0530":
        return 0.61
    return 1.02 if "\u2e80" <= char <= "\uffff" or "←" <= char <= "⋿" else 1.25


def ems(line: str) -> float:
    """An upper bound on a line's width in a monospaced font, whichever font supplies the other scripts."""
    return sum(map(_char_ems, line))


def wrapped(text: object, width: float) -> list[str]:
    """Lines of at most `width` ems. A very long text ends in an ellipsis."""
    lines: list[str] = []
    for paragraph in visible(text).split("\n") if text != "" else ():
        lines.append("")
        for word in _WORD.finditer(paragraph):
            if lines[-1] and ems(lines[-1] + word[0].rstrip()) > width:
                lines.append("")
            lines[-1] += word[0]
            if len(lines) > _MAX_LINES:
                return [*lines[: _MAX_LINES - 1], "…"]
    return [line.rstrip() for line in lines]
