"""The one table of commands. Each is imported only when it is wanted."""

from __future__ import annotations

from importlib import import_module
from typing import Any, Literal

from kbl.logic.immutable import immutable
from kbl.shell.calling import Command
from kbl.shell.console import table
from kbl.shell.options import UsageError, suggestion, summary

Setting = Literal["cli", "repl"]


@immutable
class _Entry:
    """A `Command`, with its functions given by name."""

    function: str
    only: Literal["cli", "repl", ""] = ""
    delegate: str = ""


COMMANDS = {
    "query": _Entry("asking.query"),
    "why": _Entry("asking.why"),
    "whatif": _Entry("asking.whatif"),
    "consult": _Entry("consulting.consult"),
    "run": _Entry("scripts.run"),
    "check": _Entry("sources.check"),
    "fmt": _Entry("sources.fmt", "cli"),
    "learn": _Entry("learning.learn", delegate="learning.learner_in"),
    "score": _Entry("learning.score"),
    "discover": _Entry("learning.discover", delegate="learning.discoverer"),
    "draw": _Entry("drawing.draw"),
    "export": _Entry("sources.export"),
    "tour": _Entry("scripts.tour", "cli"),
    "load": _Entry("changing.load", "repl"),
    "reload": _Entry("changing.reload", "repl"),
    "list": _Entry("changing.listing", "repl"),
    "tell": _Entry("changing.tell", "repl"),
    "retract": _Entry("changing.retract", "repl"),
    "undo": _Entry("changing.undo", "repl"),
    "save": _Entry("changing.save", "repl"),
    "limit": _Entry("limits.limit", "repl"),
    "echo": _Entry("scripts.echo", "repl"),
    "help": _Entry("scripts.show_help", "repl"),
    "quit": _Entry("scripts.leave", "repl"),
}


def commands_in(setting: Setting) -> list[str]:
    return [name for name, entry in COMMANDS.items() if entry.only in ("", setting)]


def find_command(name: str, setting: Setting) -> Command:
    if name in commands_in(setting):
        entry = COMMANDS[name]
        return Command(_imported(entry.function), entry.only, _imported(entry.delegate) if entry.delegate else None)
    lead, helping = ("kbl ", "kbl --help") if setting == "cli" else (":", ":help")
    hint = suggestion(name, commands_in(setting), lead) or f"see `{helping}`"
    raise UsageError.of("usage", f"there is no command {lead}{name}", hint=hint)


def _imported(name: str) -> Any:
    module, function = name.split(".")
    return getattr(import_module(f"kbl.shell.{module}"), function)


def overview(setting: Setting) -> str:
    lead = "  " if setting == "cli" else ":"
    return table((lead + name, summary(find_command(name, setting).function)) for name in commands_in(setting))
