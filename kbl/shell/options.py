"""A function's typed parameters as command-line options. It serves kbl's commands and the learners alike."""

from __future__ import annotations

import argparse
import inspect
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from types import NoneType, SimpleNamespace, UnionType
from typing import Annotated, Any, Literal, NoReturn, Union, get_args, get_origin, get_type_hints

from kbl.logic.errors import KblError

NEGATIVE = re.compile(r"-\.?\d")
_SHORT = {"goal": "-q", "output": "-o"}


class UsageError(KblError):
    """A command was not called in the way that it takes."""


class HelpWanted(Exception):
    """Carries the help text."""


class Parser(argparse.ArgumentParser):
    """Raises where argparse would exit, since the REPL goes on."""

    def __init__(self, prog: str, description: str, help_command: str) -> None:
        super().__init__(prog, None, description, formatter_class=argparse.RawTextHelpFormatter, allow_abbrev=False)
        self._help_command = help_command
        self._negative_number_matcher = NEGATIVE  # so that `--weights -1,2` is a value, as from Python 3.14

    def parse(self, words: Sequence[str]) -> dict[str, Any]:
        if not any(word.startswith(("-h", "--help")) for word in words):
            self.usage = ""  # or argparse lays out the usage beforehand, in case it is wanted
        return vars(self.parse_intermixed_args(words))

    def error(self, message: str) -> NoReturn:
        raise UsageError.of("usage", message, hint=f"see `{self._help_command}`")

    def print_help(self, file: Any = None) -> NoReturn:
        raise HelpWanted(self.format_help().rstrip())

    def add_option(self, parameter: inspect.Parameter, optional: bool = False) -> None:
        kind, text = unwrap(parameter.annotation)
        name, default = parameter.name, parameter.default
        required = default is parameter.empty
        if not required and default is not None and default is not False and default not in ("", ()):
            text = f"{text} (default: {default})".strip()
        settings: dict[str, Any] = {"metavar": "FILE" if kind is Path else name.upper()}
        if kind is bool:
            settings = {"action": "store_true" if default is False else argparse.BooleanOptionalAction}
        elif get_origin(kind) is Literal:
            settings = {"choices": get_args(kind)}
        elif get_origin(kind) in (Sequence, list, tuple):
            settings = {"action": "extend", "type": _list_of(get_args(kind)[0]), "metavar": "A,B"}
        else:
            settings["type"] = kind
        flags = [*([_SHORT[name]] if name in _SHORT else []), flag_of(parameter)]
        self.add_argument(
            *flags,
            dest=name,
            required=required and not optional,
            default=argparse.SUPPRESS,
            help=text.replace("%", "%%"),
            **settings,
        )


def flag_of(parameter: inspect.Parameter) -> str:
    return "--" + parameter.name.rstrip("_").replace("_", "-")


def _list_of(kind: Callable[[str], Any]) -> Callable[[str], list[Any]]:
    def items(text: str) -> list[Any]:
        return [kind(item.strip()) for item in re.split("[,，]", text)]

    return items


def unwrap(annotation: Any) -> tuple[Any, str]:
    """The type to which text is converted, and the help that `Annotated` gives."""
    annotation, text = get_args(annotation) if get_origin(annotation) is Annotated else (annotation, "")
    if get_origin(annotation) in (Union, UnionType):
        kinds = [kind for kind in get_args(annotation) if kind is not NoneType]
        annotation = next((kind for kind in kinds if get_origin(kind) in (Sequence, list, tuple)), kinds[0])
    return annotation, text


def parameters_of(function: Callable[..., Any], *leaving_out: str) -> Iterator[inspect.Parameter]:
    """The named parameters after the first, with their annotations evaluated."""
    for parameter in list(inspect.signature(function).parameters.values())[1:]:
        if parameter.name not in leaving_out and parameter.kind is not parameter.VAR_KEYWORD:
            # One at a time, since the types of those left out may be imported only for the type checker.
            holder = SimpleNamespace(__annotations__={"type": parameter.annotation})
            hints = get_type_hints(holder, inspect.unwrap(function).__globals__, include_extras=True)
            yield parameter.replace(annotation=hints["type"])


def suggestion(word: str, names: Iterable[str], lead: str = "") -> str:
    from difflib import get_close_matches

    return "".join(f"write {lead}{name}" for name in get_close_matches(word, list(names), 1))


def summary(function: Callable[..., Any]) -> str:
    return (inspect.getdoc(function) or "").partition("\n")[0]
