"""The REPL's line editor: history, highlighting, completion, logic symbols and clauses of several lines."""

from __future__ import annotations

import os
import re
from pathlib import Path

from prompt_toolkit import PromptSession
from prompt_toolkit.filters import is_searching
from prompt_toolkit.history import FileHistory, History, InMemoryHistory
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.lexers import PygmentsLexer
from prompt_toolkit.styles import Style

from kbl.knowledge import KnowledgeBase
from kbl.shell.completion import SYMBOLS, KblCompleter
from kbl.shell.entries import is_entry
from kbl.shell.words import QUOTED
from kbl.syntax.highlight import KblLexer

# The terminal's own colours, which suit its background.
_COLOURS = {
    "pygments": "",
    "pygments.comment": "ansibrightblack italic",
    "pygments.keyword": "ansimagenta",
    "pygments.operator": "ansimagenta",
    "pygments.literal.string": "ansigreen",
    "pygments.literal.number": "ansicyan",
    "pygments.name.function": "ansiblue",
    "pygments.name.variable": "ansiyellow",
    "pygments.name.label": "italic",
}


def line_editor(kb: KnowledgeBase) -> PromptSession[str]:
    return PromptSession(
        [("bold", "kbl> ")],
        prompt_continuation="...  ",
        multiline=True,
        history=_history(),
        lexer=PygmentsLexer(KblLexer),
        style=Style.from_dict(_COLOURS),
        include_default_pygments_style=False,
        completer=KblCompleter(kb),
        complete_while_typing=False,
        reserve_space_for_menu=4,
        key_bindings=_keys,
    )


def _history() -> History:
    """Where nothing can be written, it lasts for the session."""
    try:
        path = Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local" / "state") / "kbl" / "history"
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.open("a").close()
    except (OSError, RuntimeError):
        return InMemoryHistory()
    return FileHistory(path)


def _is_logic(before_cursor: str) -> bool:
    """Whether the cursor is outside quotes, comments and commands, whose words may be paths."""
    return not re.search(r"""^\s*:\w|['"“‘%#]""", re.sub(QUOTED, "", before_cursor))


_keys = KeyBindings()


@_keys.add("enter", filter=~is_searching)
def _enter(event: KeyPressEvent) -> None:
    """Takes a chosen completion, or ends a whole entry, or begins the next line. An empty line ends any entry."""
    buffer = event.current_buffer
    if buffer.complete_state and buffer.complete_state.current_completion:
        buffer.complete_state = None
    elif is_entry(buffer.text) or not buffer.text.rpartition("\n")[2].strip():
        buffer.validate_and_handle()
    else:
        buffer.newline(copy_margin=False)


@_keys.add("escape", "enter")
def _next_line(event: KeyPressEvent) -> None:
    event.current_buffer.newline(copy_margin=False)


@_keys.add(" ")
def _space(event: KeyPressEvent) -> None:
    buffer = event.current_buffer
    before = buffer.document.text_before_cursor
    word = re.split(r"\s|(?=\\)", before)[-1]
    if word in SYMBOLS and _is_logic(before):
        buffer.delete_before_cursor(len(word))
        buffer.insert_text(SYMBOLS[word])
    buffer.insert_text(" ")


@_keys.add("~")
def _tilde(event: KeyPressEvent) -> None:
    buffer = event.current_buffer
    buffer.insert_text("¬" if _is_logic(buffer.document.text_before_cursor) else "~")
