"""Lark, loaded with the grammar."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from functools import cache
from importlib import import_module
from importlib.util import cache_from_source
from typing import Any

import lark
from lark.lexer import Lexer


class _Kinds(Lexer):
    """Hands Lark tokens that are already scanned."""

    def __init__(self, configuration: object) -> None:
        pass

    def lex(self, kinds: Any) -> Iterator[lark.Token]:  # type: ignore[override]
        return (lark.Token(kind, position) for position, kind in enumerate(kinds))


def installed_text(path: str) -> str:
    """A file of `kbl_data`. Importing `importlib.resources` for this would take as long as a small query."""
    with open(os.path.join(next(iter(import_module("kbl_data").__path__)), path), encoding="utf-8") as file:
        return file.read()


def grammar_text() -> str:
    return installed_text("grammar/kb.lark")


@cache
def lark_parser() -> lark.Lark:
    # The tables are kept beside this module's bytecode, where whoever can write could as well replace the code.
    tables = f"{cache_from_source(__file__)}.tables"
    return lark.Lark(grammar_text(), parser="lalr", lexer=_Kinds, maybe_placeholders=False, cache=tables)


def terminal_pattern(*names: str) -> str:
    """A regular expression for any of these terminals."""
    return "|".join(lark_parser().get_terminal(name).pattern.to_regexp() for name in names)


@cache
def terminal(*names: str) -> re.Pattern[str]:
    return re.compile(terminal_pattern(*names))
