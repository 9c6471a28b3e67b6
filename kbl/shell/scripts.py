"""The commands that carry out other commands, and those that serve a script or a person: run, tour, help and quit."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from importlib.resources import as_file, files
from pathlib import Path
from typing import Annotated

from kbl.logic import statements as st
from kbl.logic.errors import InputError, KblError
from kbl.shell import asking, sources
from kbl.shell.calling import DONE, Quit, call, play
from kbl.shell.commands import find_command, overview
from kbl.shell.session import Files, Key, Session
from kbl.shell.words import split_words

Step = st.Query | st.Command

_TYPING = """\
parent(tom, bob).                  a fact
parent(x, y) → ancestor(x, y)      a rule; an unfinished line goes on, and so does Alt-Enter
ancestor(tom, ?who)?               a query
&  ||  ->  <=  >=  !=  ~           become ∧ ∨ → ≤ ≥ ≠ ¬ as you type, as do \\forall, \\exists and \\in
Tab completes, Ctrl-R searches the history, Ctrl-C stops a query, Ctrl-D leaves."""


def run(session: Session, files: Files, *, key: Key = None) -> int:
    """Load files, then carry out their queries and :commands in order."""
    if session.script:
        raise InputError.of("nested-run", "a file cannot run another", hint="use @include")
    known = any(path.resolve() in session.kb.files for path in files)
    statements = session.load(files, key)
    if known:  # loading passes over a file that it has read before
        statements = [statement for path in files for statement in sources.statements_in(path)]
    if not session.lasting:
        session = replace(session, kb=session.kb.copy())  # so that :undo cannot unload the script's own rules
    return play(session.console, (partial(_run_step, session, step) for step in steps_in(statements)))


def _run_step(session: Session, step: Step) -> int:
    """Prints the step above its result, and places an error that has no place at the step."""
    assert step.place
    if not str(step).startswith(":echo"):
        session.console.say(f"> {step}")
    try:
        return carry_out(replace(session, lasting=True, script=Path(step.place.file)), step)
    except KblError as error:
        raise type(error)(*(replace(one, place=one.place or step.place) for one in error.diagnostics)) from None
    finally:
        session.console.say("")


def steps_in(statements: Iterable[st.Statement]) -> list[Step]:
    return [statement for statement in statements if isinstance(statement, Step)]


def carry_out(session: Session, step: Step) -> int:
    if isinstance(step, st.Query):
        asking.answer(session, step)
        return DONE
    name, *words = split_words(step.text)
    return call(session, name, find_command(name, "repl"), words, cli=False)


def tour(session: Session) -> int:
    """Show kbl at work: it infers, explains and learns."""
    with as_file(files("kbl_data") / "kb" / "tour.kb") as path, contextlib.chdir(path.parent):
        return run(session, [Path(path.name)])


def echo(session: Session, text: str = "") -> None:
    """Print a line, for a script."""
    session.console.say(text)


def show_help(session: Session, topic: Annotated[str, "a command"] = "") -> int:
    """List the commands, or describe one."""
    if topic:
        name, *words = topic.removeprefix(":").split() or ["help"]
        return call(session, name, find_command(name, "repl"), [*words, "--help"], cli=False)
    session.console.say(f"{_TYPING}\n\n{overview('repl')}")
    return DONE


def leave(session: Session) -> None:
    """Leave. If there is unsaved work, ask first."""
    if not session.kb.unsaved or session.console.confirm("There is work that :save has not kept. Leave without it?"):
        raise Quit
