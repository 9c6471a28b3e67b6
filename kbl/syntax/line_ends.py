"""Finds the `∧` that was forgotten at a line end, which would quietly make two clauses of one."""

from __future__ import annotations

import re
from itertools import pairwise

from kbl.logic.errors import Diagnostic
from kbl.logic.printing import TEXTBOOK_VARIABLE
from kbl.syntax.lexer import Lexer
from kbl.syntax.tokens import ARROWS, Token

FACT_BESIDE_CONDITIONS = (("", "IMPLIES"), ("IF", ""), ("NECK", ""))
"""The arrows of two clauses in a row, of which the fact may have been meant as a condition of the rule."""

_BLANK_LINE = re.compile(r"\n\s*\n")


def could_go_on(tokens: list[Token]) -> bool:
    """Whether a statement with no stop is of a kind that another condition or conclusion could follow."""
    directive = tokens[0].text[0] in "@:" and tokens[0].kind != "_AT_EXAMPLE"
    return not directive and "_AT" not in [token.kind for token in tokens]


def indented_under(lexer: Lexer, above: list[Token]) -> bool:
    """Whether a clause starts at the lexer's offset, further right than the statement above."""
    if lexer.text[lexer.offset - 1] == "\n" or lexer.text[lexer.offset] in "@:":
        return False
    return lexer.indent(lexer.offset) > lexer.indent(above[0].start)


def arrow_of(tokens: list[Token]) -> str:
    return next((token.kind for token in tokens if token.kind in ARROWS), "")


def shared_variable(lexer: Lexer, above: list[Token], below: list[Token]) -> str | None:
    """A name that is a variable in a rule, and also stands in the fact that is next to the rule's conditions."""
    arrows = arrow_of(above), arrow_of(below)
    if arrows not in FACT_BESIDE_CONDITIONS or below[0].text[0] in "@:[?":
        return None
    if above[0].kind == "_AT_EXAMPLE" or below[-1].kind == "_QUESTION":
        return None
    prolog = "NECK" in arrows
    shared = filter(set(_variables(below, prolog)).__contains__, _variables(above, prolog))
    # `a` and `c1` are common constants, so they count only where a condition would stand: right above a rule.
    adjacent = not _BLANK_LINE.search(lexer.text, above[-1].end, below[0].start)
    return next((name for name in shared if prolog or name[0] in "?xyz" or (adjacent and arrows[1])), None)


def _variables(tokens: list[Token], prolog: bool) -> list[str]:
    names = []
    for token, after in pairwise(tokens[1:]):
        looks_variable = token.text[0].isupper() if prolog else TEXTBOOK_VARIABLE.fullmatch(token.text)
        if token.kind == "VARIABLE" or (looks_variable and after.kind != "_LPAR"):
            names.append(token.text)
    return names


def forgotten_and(lexer: Lexer, above: list[Token], evidence: str) -> Diagnostic:
    last = above[-1]
    return Diagnostic(
        "forgotten-and",
        lexer.place(last.start, len(last.text)),
        f"the clause ends with this line, but {evidence}",
        f"end the line with {'a comma' if arrow_of(above) == 'NECK' else '∧'} to go on, or with a stop if it does end",
    )
