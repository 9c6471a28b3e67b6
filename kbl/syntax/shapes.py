"""Reads clauses by their shape, which is what remains of one without its names and constants.

When a shape has come often enough, the parser reads a *probe*: the clause with a marked value in each hole. Where the
marks end up in the result says how to build every clause of that shape. A word that the lexer or the builders would
treat in a way of its own is no hole, but part of the shape. Whatever is in doubt here is left to the parser.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

from kbl.logic.builtins import AGGREGATES, FUNCTIONS
from kbl.logic.formulas import TRUE
from kbl.logic.printing import HYPHENATED, QUOTES
from kbl.logic.statements import Fact, Rule, Statement
from kbl.logic.terms import Value
from kbl.logic.values import parse_number
from kbl.syntax import line_ends
from kbl.syntax.comment_marks import MODULUS
from kbl.syntax.flat_values import NUMBER
from kbl.syntax.grammar import terminal, terminal_pattern
from kbl.syntax.lexer import Lexer, blanks, continuation
from kbl.syntax.templates import Build, compile_template
from kbl.syntax.terms import Spelling, is_variable
from kbl.syntax.tokens import TERM_OPERATORS, bound_names, unquote

_SIGHTINGS = 6
"""A template costs about as much as reading this many clauses without one."""

_MEANINGFUL = {"true", "false", "fail", "forall", *AGGREGATES, *(name for name, _ in FUNCTIONS)}
_MARK = 7_391_850_264_000
_PROBES = ("hole{}", "hole{}(", "hole-{}(", "{}", "'hole{}'", "[hole{}]")
_NAME, _FUNCTOR, _HYPHENATED, _NUMBER, _STRING, _LABEL = range(len(_PROBES))

Shape = tuple[str | int, ...]
"""The parts of a clause, with the kind of each hole in its place."""


class _Template(NamedTuple):
    build: Build
    arrow: str
    unfinished: bool
    """Whether the next line could have been meant to go on with such a clause."""


@cache
def _clause(prolog: bool) -> re.Pattern[str]:
    """Its label, the rest of it with the stop, and the blanks after it. It has no comment inside."""
    goes_on = continuation().pattern
    piece = rf"[^\n.?%#/{QUOTES}]{{1,200}}+|{terminal_pattern('STRING')}|\.(?=[0-9])|\?(?=\w)|/(?!\*)"
    line_break = rf"(?<=[∧∨→←,;&|(>-])\n|\n(?=[ \t]*+{goes_on})"
    line_end = rf"(?=\n|\Z)|(?=[%#])(?:(?<=  )|(?<= )(?!{MODULUS}))"
    return re.compile(
        rf"((?:{terminal_pattern('LABEL')})?+)((?:{piece}|{line_break}){{1,100}}+(?:(\.)(?!\w)|{line_end}))"
        rf"{blanks(prolog).pattern}(?(3)|(?!{goes_on}))"
    )


@cache
def _word() -> re.Pattern[str]:
    """What touches a `-`, `.` or `/` is one word with it, since it may be a date or a hyphenated name."""
    letter = r"\w\u0300-\u0e4e"  # and the marks that scripts write inside words
    return re.compile(rf"([?{letter}][{letter}]*+(?:[-./][{letter}]++)*+\(?|{terminal_pattern('STRING')})")


class _Holes(dict[str, str | int]):
    """For each part of a clause, the kind of hole that it is, or else the part itself."""

    def __init__(self, spelling: Spelling, prolog_file: bool) -> None:
        self.spelling, self._prolog_file = spelling, prolog_file
        self.templates: dict[Shape, _Template | None] = {}
        self.sightings: dict[Shape, int] = {}

    def __missing__(self, part: str) -> str | int:
        kind = self[part] = self._kind(part)
        return kind

    def _kind(self, part: str) -> str | int:
        name = part.removesuffix("(")
        if not name or name[0] == "_" or name in _MEANINGFUL:
            return part
        if name[0] in QUOTES:
            return _STRING
        if name[0].isdigit():
            return _NUMBER if NUMBER.fullmatch(part) else part
        if terminal("_AND", "_OR", "NOT", "COMPARE", "IN", "TIMES").match(name):
            return part
        if not terminal("NAME").fullmatch(name):
            return _HYPHENATED if name != part and not self._prolog_file and HYPHENATED.fullmatch(name) else part
        if is_variable(name, self.spelling) and (name == part or self._prolog_file):
            return part
        return _NAME if name == part else _FUNCTOR


class _Values(dict[str, Value]):
    def __missing__(self, word: str) -> Value:
        value = unquote(word) if word[0] in QUOTES else parse_number(word) if word[0].isdigit() else word.rstrip("(")
        self[word] = value
        return value


class Shapes:
    """`parse` reads a probe, and gives no statements if anything is wrong with it."""

    def __init__(self, lexer: Lexer, parse: Callable[[str, bool], Sequence[Statement]]) -> None:
        self._lexer, self._parse, self._values = lexer, parse, _Values()
        self._plain = _Holes("plain", lexer.prolog)
        self._textbook, self._prolog = _Holes("textbook", lexer.prolog), _Holes("prolog", lexer.prolog)

    def read(self, above: str | None) -> tuple[list[Statement], int | None]:
        """The clauses that start at the lexer's offset, which moves past them; and the start of an unfinished last one.

        `above` is the arrow of an unfinished clause before them.
        """
        lexer, statements, start = self._lexer, [], 0
        text, clause_at, split = lexer.text, _clause(lexer.prolog).match, _word().split
        while match := clause_at(text, lexer.offset):
            label, clause = match.group(1, 2)
            if ":-" in clause or lexer.prolog:
                holes = self._prolog
            else:  # without brackets, `p1` is most likely a predicate
                holes = self._textbook if "(" in clause or "?" in clause else self._plain
            parts = [label, *split(clause)]
            kinds = list(map(holes.__getitem__, parts))
            kinds[0] = _LABEL if label else ""
            if "∀" in clause or "∃" in clause:
                bound = set(bound_names(" ".join(terminal("QUANTIFIER").findall(clause))))
                kinds = [part if part.rstrip("(") in bound else kind for part, kind in zip(parts, kinds, strict=True)]
            template = holes.templates.get(shape := tuple(kinds)) or self._sighted(shape, holes)
            if not template or (above is not None and (above, template.arrow) in line_ends.FACT_BESIDE_CONDITIONS):
                break
            start, lexer.offset = match.span()
            statements.append(template.build(parts, start, lexer.place(start)))
            above = template.arrow if template.unfinished else None
            if above is not None and text[lexer.offset - 1] != "\n":  # the next one may be indented under it
                break
        return statements, None if above is None else start

    def _sighted(self, shape: Shape, holes: _Holes) -> _Template | None:
        holes.sightings[shape] = holes.sightings.get(shape, 0) + 1
        if holes.sightings[shape] == _SIGHTINGS:
            holes.templates[shape] = self._template(shape, holes.spelling)
        return holes.templates.get(shape)

    def _template(self, shape: Shape, spelling: Spelling) -> _Template | None:
        parts = [kind if isinstance(kind, str) else _PROBES[kind].format(_MARK + i) for i, kind in enumerate(shape)]
        probe = "".join(parts)
        statements = self._parse(probe, self._lexer.prolog)
        if len(statements) != 1 or not isinstance(statement := statements[0], Rule | Fact):
            return None
        is_rule = isinstance(statement, Rule) and (statement.body != TRUE or bool(statement.notes))
        in_prolog = self._lexer.prolog or (isinstance(statement, Rule) and statement.prolog)
        if in_prolog != (spelling == "prolog") or (spelling == "plain" and statement.bare):
            return None
        tokens, stopped = Lexer(probe, prolog=self._lexer.prolog).statement_at(0)
        if not is_rule and any(token.kind in TERM_OPERATORS or token.text in _MEANINGFUL for token in tokens):
            return None  # a fact's arithmetic is worked out as it is read
        marks = {self._values[part.strip("[]")]: i for i, part in enumerate(parts) if part != shape[i]}
        build = compile_template(statement, parts, marks, self._lexer.source.text, self._values)
        return build and _Template(build, line_ends.arrow_of(tokens), not stopped and line_ends.could_go_on(tokens))
