"""The console of a person at a terminal, which pages long results."""

from __future__ import annotations

import shutil
from collections.abc import Iterable, Iterator

from prompt_toolkit import HTML, PromptSession
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent

from kbl.shell.console import Console, widths


class Terminal(Console):
    interactive = True

    def write(self, pieces: Iterable[str]) -> None:
        for page in _pages(line for piece in pieces for line in piece.splitlines(keepends=True)):
            super().write(page)


def _pages(lines: Iterator[str]) -> Iterator[Iterable[str]]:
    """A screenful at a time, for as long as the reader wants more."""
    columns, rows = shutil.get_terminal_size()
    page: list[str] = []
    room = rows - 2
    for line in lines:
        if room <= 0:
            yield page
            key, page = _pressed(), []
            if key == "a":
                yield [line]
                yield lines
            if key not in (" ", "\r", "\n"):
                return
            room = rows - 2 if key == " " else 1
        page.append(line)
        room -= 1 + widths([line.rstrip("\n")])[0] // columns
    yield page


def _pressed() -> str:
    keys = KeyBindings()

    def leave(event: KeyPressEvent) -> None:
        event.app.exit(result=event.data)

    for key in (" ", "enter", "a", "q", "c-c", "c-d"):
        keys.add(key)(leave)
    keys.add("<any>")(lambda event: None)
    more = HTML("<reverse> more: Space a page, Enter a line, a all, q stop </reverse>")
    return PromptSession[str](more, key_bindings=keys, erase_when_done=True).prompt()
