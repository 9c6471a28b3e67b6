"""Where a session's text goes, and where its replies come from."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterable

from kbl.logic.errors import Diagnostic

# Control codes, the marks that reorder a line, and the halves of undecodable bytes.
_HARMFUL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def harmless(text: str) -> str:
    """The escapes mean the same characters inside the quotes of `.kb` text and of JSON."""
    return _HARMFUL.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


class Console:
    """Results go to stdout and everything else to stderr; replies are lines of stdin."""

    interactive = False
    """Whether a person is there to confirm."""

    def write(self, pieces: Iterable[str]) -> None:
        """Text that is already harmless."""
        sys.stdout.writelines(pieces)
        sys.stdout.flush()

    def say(self, result: object) -> None:
        self.write([harmless(f"{result}\n")])

    def data(self, pieces: Iterable[str]) -> None:
        """Text in a format that has no escapes, and so is changed only for a terminal."""
        self.write(map(harmless, pieces) if sys.stdout.isatty() else pieces)

    def note(self, remark: object) -> None:
        print(harmless(str(remark)), file=sys.stderr, flush=True)

    def report(self, diagnostics: Iterable[Diagnostic]) -> None:
        for diagnostic in diagnostics:
            self.note(diagnostic)

    def ask(self, prompt: str) -> str:
        """Raises EOFError when there is no more input."""
        print(harmless(prompt), end="", file=sys.stderr, flush=True)
        line = sys.stdin.readline()
        if not (line and sys.stdin.isatty()):
            self.note(line.rstrip())
        if not line:
            raise EOFError
        return line.strip()

    def confirm(self, question: str) -> bool:
        return not self.interactive or self.ask(f"{question} [y/N] ").lower() in ("y", "yes", "是")
