"""The one table of commands, and those among them that use it: run, tour and help."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from importlib.resources import as_file, files
from pathlib import Path
from typing import Annotated, Literal

from kbl.logic import statements as st
from kbl.logic.errors import InputError, KblError
from kbl.shell import asking, changing, consulting, drawing, learning, limits, sources
from kbl.shell.calling import DONE, Command, Quit, call, play
from kbl.shell.console import table
from kbl.shell.options import UsageError, suggestion, summary
from kbl.shell.session import Files, Key, Session
from kbl.shell.words import split_words

Setting = Literal["cli", "repl"]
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


COMMANDS = {
    "query": Command(asking.query),
    "why": Command(asking.why),
    "whatif": Command(asking.whatif),
    "consult": Command(consulting.consult),
    "run": Command(run),
    "check": Command(sources.check),
    "fmt": Command(sources.fmt, "cli"),
    "learn": Command(learning.learn, delegate=learning.learner_in),
    "score": Command(learning.score),
    "discover": Command(learning.discover, delegate=learning.discoverer),
    "draw": Command(drawing.draw),
    "export": Command(sources.export),
    "tour": Command(tour, "cli"),
    "load": Command(changing.load, "repl"),
    "reload": Command(changing.reload, "repl"),
    "list": Command(changing.listing, "repl"),
    "tell": Command(changing.tell, "repl"),
    "retract": Command(changing.retract, "repl"),
    "undo": Command(changing.undo, "repl"),
    "save": Command(changing.save, "repl"),
    "limit": Command(limits.limit, "repl"),
    "echo": Command(echo, "repl"),
    "help": Command(show_help, "repl"),
    "quit": Command(leave, "repl"),
}


def commands_in(setting: Setting) -> dict[str, Command]:
    return {name: command for name, command in COMMANDS.items() if command.only in ("", setting)}


def find_command(name: str, setting: Setting) -> Command:
    commands = commands_in(setting)
    if name in commands:
        return commands[name]
    lead, helping = ("kbl ", "kbl --help") if setting == "cli" else (":", ":help")
    hint = suggestion(name, commands, lead) or f"see `{helping}`"
    raise UsageError.of("usage", f"there is no command {lead}{name}", hint=hint)


def overview(setting: Setting) -> str:
    lead = "  " if setting == "cli" else ":"
    return table((lead + name, summary(command.function)) for name, command in commands_in(setting).items())
