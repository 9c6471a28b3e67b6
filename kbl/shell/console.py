"""Where a session's text goes, and where its replies come from."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from kbl.explain.explanation import Explanation
    from kbl.logic.errors import Diagnostic
    from kbl.render.outline import Graph


def harmless(text: str) -> str:
    """With control characters spelt out, since a terminal would obey them."""
    if text.replace("\n", "").isprintable():
        return text
    from kbl.render.labels import visible

    return "\n".join(map(visible, text.split("\n")))


def widths(texts: list[str]) -> list[int]:
    """In a terminal's cells."""
    if all(map(str.isascii, texts)):
        return list(map(len, texts))
    from wcwidth import wcswidth

    return list(map(wcswidth, texts))


def padded(column: list[str], widest: int = 60) -> list[str]:
    """The cells of a table's column, filled to one width. One very long cell does not push the others apart."""
    taken = widths(column)
    full = min(max(taken, default=0), widest)
    filling = {width: " " * (2 + max(0, full - width)) for width in set(taken)}
    return [text + filling[width] for text, width in zip(column, taken, strict=True)]


def table(rows: Iterable[Iterable[object]]) -> str:
    columns = [padded([harmless(str(cell)) for cell in column]) for column in zip(*rows, strict=True)]
    return "\n".join("".join(row).rstrip() for row in zip(*columns, strict=True))


class Console:
    """Results go to stdout and everything else to stderr; replies are lines of stdin."""

    interactive = False
    """Whether a person is there to read acknowledgements and to confirm."""

    def write(self, pieces: Iterable[str]) -> None:
        """Text that is already harmless."""
        for piece in pieces:
            sys.stdout.write(piece)
        sys.stdout.flush()

    def say(self, result: object) -> None:
        self.write([harmless(f"{result}\n")])

    def data(self, pieces: Iterable[str]) -> None:
        """Text in another program's format, which is changed only for a terminal."""
        self.write(map(harmless, pieces) if sys.stdout.isatty() else pieces)

    def draw(self, graph: Graph) -> None:
        from kbl.render.tree import tree_lines

        self.say("\n".join(tree_lines(graph)))

    def explain(self, explanation: Explanation) -> None:
        self.say(explanation)

    def note(self, remark: object) -> None:
        print(harmless(str(remark)), file=sys.stderr, flush=True)

    def report(self, diagnostics: Iterable[Diagnostic]) -> None:
        for diagnostic in diagnostics:
            self.note(diagnostic)

    def progress(self) -> Callable[[str], None]:
        """Reports at most once a second, so that quick work is silent."""
        last = time.monotonic()

        def report(step: str) -> None:
            nonlocal last
            if time.monotonic() > last + 1:
                last = time.monotonic()
                self.note(step)

        return report

    def acknowledge(self, remark: str) -> None:
        if self.interactive:
            self.note(remark)

    def ask(self, prompt: str) -> str:
        """Raises EOFError when there is no more input."""
        if sys.stdin.isatty():
            from prompt_toolkit import PromptSession
            from prompt_toolkit.output import create_output

            return PromptSession[str](harmless(prompt), output=create_output(sys.stderr)).prompt().strip()
        print(harmless(prompt), end="", file=sys.stderr, flush=True)
        line = sys.stdin.readline()
        self.note(line.rstrip())
        if not line:
            raise EOFError
        return line.strip()

    def confirm(self, question: str) -> bool:
        try:
            return not self.interactive or self.ask(f"{question} [y/N] ").lower() in ("y", "yes", "是")
        except EOFError:
            return False
