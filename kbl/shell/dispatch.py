"""Finds what the words after `kbl` ask for, and runs it."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from kbl.shell.calling import Command, attempt, call
from kbl.shell.commands import commands_in, find_command, overview
from kbl.shell.options import HelpWanted
from kbl.shell.session import Session

_HELP = """\
usage: kbl COMMAND FILE… [OPTION…]
       kbl [FILE…] [--key COLUMN]     the REPL, which also reads a script from a pipe

A rule engine and knowledge base that explains its answers and learns its rules.
A FILE is a .kb or .pl file, or a table: CSV, TSV, xlsx, ARFF, Parquet or JSON Lines.

{commands}

`kbl COMMAND --help` lists a command's options, and `kbl --version` gives the version.
Exit status: 0 done (a "no" too), 1 faulty input or a limit, 2 usage."""


def execute(words: Sequence[str], session: Session | None = None) -> int:
    """The exit status of `kbl` with these arguments."""
    session = session or Session()
    return attempt(session.console, partial(_dispatch, session, words))


def _dispatch(session: Session, words: Sequence[str]) -> int:
    match words:
        case ["help", name, *rest]:
            return _dispatch(session, [name, *rest, "--help"])
        case ["-h" | "--help" | "help", *_]:
            raise HelpWanted(_HELP.format(commands=overview("cli")))
        case ["--version"]:
            from kbl import __version__

            raise HelpWanted(f"kbl {__version__}")
        case [name, *rest] if name in commands_in("cli") or (name.isalpha() and not Path(name).exists()):
            return call(session, name, find_command(name, "cli"), rest, cli=True)
    from kbl.shell.repl import repl

    return call(session, "", Command(repl), words, cli=True)
