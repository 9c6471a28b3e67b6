"""The REPL, at a terminal or on a script from a pipe."""

from __future__ import annotations

import contextlib
import re
import sys
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path

from kbl.logic import statements as st
from kbl.logic.formulas import TRUE
from kbl.shell.calling import DONE, FAULTY, INTERRUPTED, attempt
from kbl.shell.changing import size_of
from kbl.shell.commands import Quit, leave, play
from kbl.shell.session import Files, Key, Session
from kbl.syntax.parser import continues, is_complete, parse_statements

COMMAND = re.compile(r"\s*[:：][^\W\d]")
_QUERY = re.compile(r"^\s*\?-|[?？]\s*(?:[%#].*)?$")
_BLANK = re.compile(r"\s*(?:[%#]|$)")
_HABITS = {"help": ":help", ":h": ":help"} | dict.fromkeys(["quit", "exit", "halt.", ":q", ":exit"], ":quit")
ONE_BY_ONE = 100
"""Of a longer run of clauses from a pipe, the earlier ones are one change, which is much quicker."""


def repl(session: Session, files: Files = (), *, key: Key = None) -> int:
    session = replace(session, lasting=True)
    if files:
        session.load(files, key)
    if not sys.stdin.isatty():
        return read_script(session, sys.stdin, "<stdin>")
    _converse(session)
    return DONE


def enter(session: Session, text: str, name: str) -> int:
    """Add the facts and rules of one entry, then carry out its queries and commands."""
    statements = parse_statements(text, name)
    if not all(isinstance(statement, st.Query | st.Command) for statement in statements):
        session.kb.tell(text, name=name, folder=Path())
        session.console.report(session.kb.diagnostics)
        general = any(isinstance(one, st.Rule) and one.body == TRUE for one in statements)
        reminder = ". That was a fact about everything; to ask instead, :undo it and end with ?" if general else ""
        session.console.acknowledge(f"told; now {size_of(session.kb)}{reminder}")
    return play(session, statements)


def _converse(session: Session) -> None:
    from kbl.shell.editor import line_editor
    from kbl.shell.terminal import Terminal

    session, editor = replace(session, console=Terminal()), line_editor(session.kb)
    session.console.note(f"{size_of(session.kb)}. Type a fact, a rule, a query or :help.")
    with contextlib.suppress(Quit):
        while sys.stdin.isatty():  # until the terminal is closed
            try:
                text = editor.prompt()
                attempt(session.console, partial(enter, session, _HABITS.get(text.strip(), text), "<input>"))
            except KeyboardInterrupt:
                continue
            except EOFError:
                attempt(session.console, partial(leave, session))


def read_script(session: Session, lines: Iterable[str], name: str) -> int:
    """As if it were typed: a faulty entry is reported and the rest goes on."""
    status = DONE
    with contextlib.suppress(Quit):
        for line, text in _gathered(_entries(lines)):
            # The blank lines make places count from the top of the script.
            outcome = attempt(session.console, partial(enter, session, "\n" * line + text, name))
            if outcome == INTERRUPTED:
                return outcome
            status = FAULTY if outcome else status
    return status


def is_entry(text: str) -> bool:
    """Whether what has been typed is whole."""
    return bool(COMMAND.match(text)) or is_complete(text)


def _asks(text: str) -> bool:
    return bool(COMMAND.match(text) or _QUERY.search(text))


def _entries(lines: Iterable[str]) -> Iterator[tuple[int, str]]:
    """Each with the number of lines above it. A question comes at once, since its sender may wait for the answer."""
    start, text, whole = 0, "", False
    for number, line in enumerate(lines):
        if text and (COMMAND.match(line) or (whole and not (_BLANK.match(line) or continues(line)))):
            yield start, text
            text = ""
        start, text = start if text else number, text + line
        whole = is_entry(text)
        if whole and _asks(text):
            yield start, text
            text = ""
    if text:
        yield start, text


def _gathered(entries: Iterable[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    waiting: list[tuple[int, str]] = []
    for entry in chain(entries, [None]):
        if entry:
            waiting.append(entry)
        if entry is None or _asks(entry[1]):
            if earlier := waiting[:-ONE_BY_ONE]:
                yield earlier[0][0], "".join(text for _, text in earlier)
            yield from waiting[-ONE_BY_ONE:]
            waiting = []
