"""The REPL, at a terminal or on a script from a pipe."""

from __future__ import annotations

import contextlib
import sys
from dataclasses import replace
from functools import partial
from pathlib import Path

from kbl.logic import statements as st
from kbl.logic.formulas import TRUE
from kbl.shell.calling import DONE, Quit, attempt, play
from kbl.shell.changing import size_of
from kbl.shell.entries import entries_of
from kbl.shell.scripts import carry_out, leave, steps_in
from kbl.shell.session import Files, Key, Session
from kbl.syntax.parser import parse_statements

_HABITS = {"help": ":help", ":h": ":help"} | dict.fromkeys(["quit", "exit", "halt.", ":q", ":exit"], ":quit")


def repl(session: Session, files: Files = (), *, key: Key = None) -> int:
    if files:
        session.load(files, key)
    session = replace(session, kb=session.kb.copy(), lasting=True)  # a copy has no past, so :undo stops here
    if not sys.stdin.isatty():
        entries = (partial(enter, session, text, "<stdin>", above + 1) for above, text in entries_of(sys.stdin))
        return play(session.console, entries)
    _converse(session)
    return DONE


def enter(session: Session, text: str, name: str, first_line: int = 1) -> int:
    """Add the facts and rules of one entry, then carry out its queries and commands, up to the first error."""
    statements = parse_statements(text, name, first_line=first_line)
    if len(steps := steps_in(statements)) < len(statements):
        session.kb.tell(text, name=name, folder=Path(), first_line=first_line)
        session.console.report(session.kb.diagnostics)
        general = any(isinstance(one, st.Rule) and one.body == TRUE for one in statements)
        reminder = ". That was a fact about everything; to ask instead, :undo it and end with ?" if general else ""
        session.console.acknowledge(f"told; now {size_of(session.kb)}{reminder}")
    return max((carry_out(session, step) for step in steps), default=DONE)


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
