"""Calls a command's function with the words of a command line or of a `:command`.

The function's signature is the command's syntax. Keyword-only parameters are options. A goal or a target is the rest
of a `:command`'s line, and an option on the command line, where the plain words are the files to load first.
"""

from __future__ import annotations

import contextlib
import inspect
import os
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, Literal, get_origin

from kbl.logic.errors import KblError
from kbl.logic.immutable import immutable
from kbl.shell.console import Console
from kbl.shell.options import HelpWanted, Parser, UsageError, parameters_of, unwrap
from kbl.shell.session import KEY_HELP, Session

DONE, FAULTY, USAGE, INTERRUPTED = 0, 1, 2, 130
_REST = "rest of the line as "


class Quit(BaseException):
    """Ends the REPL or the script."""


@immutable
class Command:
    function: Callable[..., int | None]
    """Takes a session first. Returns an exit status, or nothing if all went well."""
    only: Literal["cli", "repl", ""] = ""
    delegate: Callable[[Sequence[str]], Callable[..., Any] | None] | None = None
    """Finds the function, such as a learner, whose own options are offered too."""


def parameters_for(command: Command, words: Sequence[str]) -> list[inspect.Parameter]:
    parameters = list(parameters_of(command.function))
    if command.delegate and (delegate := command.delegate(words)):
        parameters += parameters_of(delegate, "progress", *(parameter.name for parameter in parameters))
    return parameters


def call(session: Session, name: str, command: Command, words: Sequence[str], cli: bool) -> int:
    parameters, delegate = parameters_for(command, words), command.delegate and command.delegate(words)
    title = f"kbl {name}".strip() if cli else f":{name}"
    parser = Parser(title, inspect.getdoc(delegate or command.function) or "", f"{title} --help")
    for parameter in parameters:
        _add(parser, parameter, cli, command)
    names = {parameter.name for parameter in parameters}
    loads_first = cli and "files" not in names and len(parameters) > 0
    if loads_first:
        parser.add_argument("files", nargs="+", type=Path, metavar="FILE", help="a .kb or .pl file, or a table")
        parser.add_argument("--key", metavar="COLUMN", help=KEY_HELP)
    if cli:
        parser.add_argument("--limit", action="append", default=[], metavar="NAME=N", help="change one of the limits")

    given = parser.parse(words)
    for parameter in parameters:
        if rest := given.pop(_REST + parameter.name, None):
            if parameter.name in given:
                parser.error(f"{parameter.name.upper()} is given twice")
            given[parameter.name] = "".join(word.typed for word in rest).strip()
        if parameter.default is parameter.empty and parameter.name not in given:
            parser.error(f"the following arguments are required: {parameter.name.upper()}")
    given |= {name: session.path(value) for name, value in given.items() if isinstance(value, Path)}
    if "files" in given:
        given["files"] = list(map(session.path, given["files"]))
    for setting in given.pop("limit") if cli else ():
        from kbl.shell.limits import set_limit

        set_limit(session, setting)
    if loads_first:
        session.load(given.pop("files"), given.pop("key"))
    return command.function(session, **given) or DONE


def _add(parser: Parser, parameter: inspect.Parameter, cli: bool, command: Command) -> None:
    name, (kind, text) = parameter.name, unwrap(parameter.annotation)
    required = parameter.default is parameter.empty
    if parameter.kind is parameter.KEYWORD_ONLY or (cli and kind is str):
        parser.add_option(parameter)
    elif kind is str:
        parser.add_argument(_REST + name, nargs="*", default=[], metavar=name.upper(), help=text)
        if command.only != "repl":  # the command line's spelling works too
            parser.add_option(parameter, optional=True)
    elif get_origin(kind) is Sequence:
        parser.add_argument(name, nargs="+" if required else "*", default=[], type=Path, metavar="FILE", help=text)
    else:
        parser.add_argument(name, nargs=None if required else "?", type=kind, metavar=name.upper(), help=text)


def play(console: Console, script: Iterable[Callable[[], int]]) -> int:
    """An action that fails does not stop the rest."""
    status = DONE
    with contextlib.suppress(Quit):
        for action in script:
            if (outcome := attempt(console, action)) == INTERRUPTED:
                return outcome
            status = FAULTY if outcome else status
    return status


def attempt(console: Console, action: Callable[[], int | None]) -> int:
    """Whatever goes wrong becomes a message and an exit status. `KBL_DEBUG=1` shows where kbl itself failed."""
    try:
        return action() or DONE
    except HelpWanted as text:
        console.say(text)
        return DONE
    except KblError as error:
        console.report(error.diagnostics)
        return USAGE if isinstance(error, UsageError) else FAULTY
    except KeyboardInterrupt:
        console.note("interrupted")
        return INTERRUPTED
    except BrokenPipeError:
        raise
    except MemoryError:
        console.note("error: out of memory; the answer is not known [limit]")
    except UnicodeDecodeError:
        console.note("error: the input is not UTF-8 [unreadable]\n    fix: name the file, and its encoding is detected")
    except OSError as error:
        console.note(f"error: {error} [system]")
    except Exception as error:
        if os.environ.get("KBL_DEBUG"):
            raise
        console.note(f"error: kbl failed with {error!r} [internal]\n    fix: report it; KBL_DEBUG=1 shows the place")
    return FAULTY
