"""Diagnostics are data: a code, a place, a message and a remedy."""

from __future__ import annotations

from functools import cached_property
from typing import Literal, NamedTuple, Self

from kbl.logic.immutable import immutable


class Source:
    """A file, or text given directly."""

    def __init__(self, name: str, text: str = "", first_line: int = 1) -> None:
        self.name, self.text, self.first_line = name, text, first_line
        self.is_prolog = name.lower().endswith(".pl")

    def __repr__(self) -> str:
        return f"Source({self.name!r})"

    @cached_property
    def _lines(self) -> list[str]:
        return self.text.split("\n")

    def line(self, number: int) -> str:
        index = number - self.first_line
        return self._lines[index] if 0 <= index < len(self._lines) else ""


class Place(NamedTuple):
    """Lines and columns count from 1, in characters. Column 0 means the whole line, line 0 the whole file."""

    source: Source
    line: int = 0
    column: int = 0
    length: int = 1

    @property
    def file(self) -> str:
        return self.source.name

    def __str__(self) -> str:
        return ":".join([self.file, *(str(n) for n in (self.line, self.column) if n)])

    def excerpt(self) -> list[str]:
        """The line, and under it a caret that allows for wide characters."""
        from wcwidth import wcswidth

        line = self.source.line(self.line)
        if not line or not self.column:
            return [line] if line else []
        start = min(self.column - 1, 100)
        near = line[self.column - 1 - start : self.column + 99]
        shown = "".join(char if char.isprintable() or char == "\u3000" else " " for char in near)
        before, marked = shown[:start], shown[start : start + self.length]
        return [shown, " " * wcswidth(before) + "^" * max(1, wcswidth(marked))]


@immutable
class Diagnostic:
    code: str
    place: Place | None
    message: str
    hint: str = ""
    severity: Literal["error", "warning", "note"] = "error"

    def __str__(self) -> str:
        headline, *details = self.message.split("\n")
        lines = [f"{f'{self.place}: ' if self.place else ''}{self.severity}: {headline} [{self.code}]"]
        if self.place:
            lines += [f"    {line}" for line in self.place.excerpt()]
        lines += details
        if self.hint:
            lines.append(f"    fix: {self.hint}")
        return "\n".join(lines).encode(errors="backslashreplace").decode()  # a lone surrogate cannot be printed


class KblError(Exception):
    """The root of every error that kbl raises."""

    def __init__(self, *diagnostics: Diagnostic) -> None:
        super().__init__(*diagnostics)
        self.diagnostics = diagnostics

    @classmethod
    def of(cls, code: str, message: str, place: Place | None = None, hint: str = "") -> Self:
        return cls(Diagnostic(code, place, message, hint))

    def __str__(self) -> str:
        return "\n".join(map(str, self.diagnostics))


class InputError(KblError):
    """A file, a text or a value that cannot be taken as it is."""


class EvaluationError(KblError):
    """A query rests on something that cannot be worked out."""


class LimitError(KblError):
    """A limit was reached, so the answer is not known."""


class ContradictionError(KblError):
    """A query rests on both an atom and its denial, or on two values for one cell."""


class LearningError(KblError):
    """A learner cannot give rules for this input."""


def raise_errors(diagnostics: list[Diagnostic]) -> None:
    """Raise all the diagnostics together if any of them is an error."""
    if any(diagnostic.severity == "error" for diagnostic in diagnostics):
        raise InputError(*diagnostics)
