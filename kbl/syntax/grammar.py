"""Lark, loaded with the grammar."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from functools import cache, lru_cache
from importlib import import_module
from importlib.util import cache_from_source
from typing import Any, NamedTuple, TypeAlias

import lark
from lark.lexer import Lexer

from kbl.logic.limits import MAX_NESTING


class Branch(NamedTuple):
    """A node of the parse tree. A leaf is the number of a token in its statement."""

    kind: str
    parts: tuple[Branch | int, ...]


Tree: TypeAlias = Branch | int

MAX_DEPTH = 2 * MAX_NESTING
"""Of brackets and operators together. Every later stage may recurse this deep."""


class Unparsable(Exception):
    def __init__(self, position: int) -> None:
        self.position = position


class TooDeep(Exception):
    pass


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


def _branch(tree: lark.Tree[lark.Token], room: int) -> Branch:
    if room < 0:
        raise TooDeep
    parts = [part.value if isinstance(part, lark.Token) else _branch(part, room - 1) for part in tree.children]
    return Branch(str(tree.data), tuple(parts))


@cache
def _parser() -> lark.Lark:
    # The tables are kept beside this module's bytecode, where whoever can write could as well replace the code.
    tables = f"{cache_from_source(__file__)}.tables"
    return lark.Lark(grammar_text(), parser="lalr", lexer=_Kinds, maybe_placeholders=False, cache=tables)


def terminal_pattern(*names: str) -> str:
    """A regular expression for any of these terminals."""
    return "|".join(_parser().get_terminal(name).pattern.to_regexp() for name in names)


@cache
def terminal(*names: str) -> re.Pattern[str]:
    return re.compile(terminal_pattern(*names))


@lru_cache(maxsize=4096)
def parse_kinds(kinds: tuple[str, ...]) -> Branch:
    """The tree depends only on the kinds of the tokens, so statements of one shape are parsed once."""
    try:
        return _branch(_parser().parse(kinds), MAX_DEPTH + 5)
    except lark.UnexpectedToken as error:
        raise Unparsable(len(kinds) if error.token.type == "$END" else error.token.value) from None
