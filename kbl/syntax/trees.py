"""Parse trees. A tree depends only on the kinds of the tokens, so Lark reads each sequence of kinds once."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple, TypeAlias

import lark

from kbl.logic.limits import MAX_NESTING
from kbl.syntax.grammar import lark_parser
from kbl.syntax.tokens import CLOSES, CONNECTIVES, OPENS


class Branch(NamedTuple):
    """A node of the parse tree. A leaf is the number of a token in its statement."""

    kind: str
    parts: tuple[Branch | int, ...]


Tree: TypeAlias = Branch | int
Kinds: TypeAlias = tuple[str, ...]

MAX_DEPTH = 2 * MAX_NESTING
"""Of brackets and operators together. Every later stage may recurse this deep; none recurses into a value."""

_FEW_TOKENS = 16


class Unparsable(Exception):
    def __init__(self, position: int) -> None:
        self.position = position


class TooDeep(Exception):
    pass


def _deep(tree: lark.Tree[lark.Token]) -> Branch:
    """A term too deep to recurse into, as a value may be. Its parts are all its branches, the inner ones first."""
    made: dict[int, Branch] = {}
    for inner in tree.iter_subtrees():
        parts = [part.value if isinstance(part, lark.Token) else made[id(part)] for part in inner.children]
        made[id(inner)] = Branch(str(inner.data), tuple(parts))
    return Branch("deep", tuple(made.values()))


def _branch(tree: lark.Tree[lark.Token], room: int) -> Branch:
    if room < 0 and tree.data in ("application", "list"):
        return _deep(tree)
    if room < -1:
        raise TooDeep
    parts = [part.value if isinstance(part, lark.Token) else _branch(part, room - 1) for part in tree.children]
    return Branch(str(tree.data), tuple(parts))


@lru_cache(maxsize=4096)
def _whole(kinds: Kinds) -> Branch:
    try:
        return _branch(lark_parser().parse(kinds), MAX_DEPTH + 5)
    except lark.UnexpectedToken as error:
        raise Unparsable(len(kinds) if error.token.type == "$END" else error.token.value) from None


def _grafted(tree: Tree, leaves: Sequence[Tree]) -> Tree:
    if isinstance(tree, int):
        return leaves[tree]
    return Branch(tree.kind, tuple([_grafted(part, leaves) for part in tree.parts]))


@lru_cache(maxsize=4096)
def _literal(kinds: Kinds, start: int) -> Tree:
    if len(kinds) > MAX_NESTING or (clause := _whole(kinds)).kind != "clause" or len(clause.parts) > 1:
        raise Unparsable(start)
    return _grafted(clause.parts[0], range(start, start + len(kinds)))


def _by_literals(kinds: Kinds) -> Tree:
    """Long clauses all differ, but their literals recur, and so do their outlines with a name for each literal."""
    start, end = int(kinds[0] == "LABEL"), kinds.index("_AT") if "_AT" in kinds else len(kinds)
    if len(kinds) - end > MAX_NESTING:
        raise Unparsable(end)
    outline, depth = list(kinds[:start]), 0
    leaves: list[Tree] = list(range(start))
    for i, kind in enumerate(kinds[:end]):
        if kind in OPENS:
            depth += 1
        elif kind in CLOSES:
            depth -= 1
        elif not depth and kind in CONNECTIVES:
            outline += "NAME", kind
            leaves += _literal(kinds[start:i], start), i
            start = i + 1
    leaves += _literal(kinds[start:end], start), *range(end, len(kinds))
    return _grafted(_whole((*outline, "NAME", *kinds[end:])), leaves)


@lru_cache(maxsize=4096)
def parse_kinds(kinds: Kinds) -> Branch:
    if len(kinds) > _FEW_TOKENS:
        with suppress(Unparsable):  # it is no clause, or only the whole of it can show where it goes wrong
            return _by_literals(kinds)  # type: ignore[return-value]
    return _whole(kinds)
