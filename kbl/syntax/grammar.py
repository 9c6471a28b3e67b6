"""Lark, loaded with the grammar."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any, NamedTuple, TypeAlias

import lark
from lark.lexer import Lexer


class Branch(NamedTuple):
    """A node of the parse tree. A leaf is the number of a token in its statement."""

    kind: str
    parts: tuple[Branch | int, ...]


Tree: TypeAlias = Branch | int


class Unparsable(Exception):
    def __init__(self, position: int, expected: set[str]) -> None:
        self.position, self.expected = position, expected


class _Kinds(Lexer):
    """Hands Lark tokens that are already scanned."""

    def __init__(self, configuration: object) -> None:
        pass

    def lex(self, kinds: Any) -> Iterator[lark.Token]:  # type: ignore[override]
        return (lark.Token(kind, position) for position, kind in enumerate(kinds))


def grammar_text() -> str:
    return (files("kbl_data") / "grammar" / "kb.lark").read_text(encoding="utf-8")


def _branch(kind: str, parts: list[Any]) -> Branch:
    return Branch(str(kind), tuple(part.value if isinstance(part, lark.Token) else part for part in parts))


class _ToBranches(lark.visitors.Transformer_NonRecursive[lark.Token, Branch]):
    def __default__(self, data: str, children: list[Any], meta: object) -> Branch:
        return _branch(data, children)


@cache
def _parser() -> lark.Lark:
    return lark.Lark(grammar_text(), parser="lalr", lexer=_Kinds, maybe_placeholders=False)


def terminal_pattern(name: str) -> str:
    return _parser().get_terminal(name).pattern.to_regexp()


@lru_cache(maxsize=4096)
def parse_kinds(kinds: tuple[str, ...]) -> Branch:
    """The tree depends only on the kinds of the tokens, so statements of one shape are parsed once."""
    try:
        return _ToBranches().transform(_parser().parse(kinds))  # type: ignore[arg-type]
    except lark.UnexpectedToken as error:
        at_end = error.token.type == "$END"
        raise Unparsable(len(kinds) if at_end else error.token.value, set(error.expected)) from None
