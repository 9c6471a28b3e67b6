"""Reads a whole text, going on after each faulty statement so that one pass finds every problem."""

from __future__ import annotations

from itertools import pairwise
from typing import NamedTuple

from kbl.logic.errors import Diagnostic, InputError, raise_errors
from kbl.logic.immutable import immutable
from kbl.logic.memory import collector_paused
from kbl.logic.statements import Query, Statement
from kbl.syntax import line_ends
from kbl.syntax.clauses import build_clause, build_query
from kbl.syntax.directives import build_directive
from kbl.syntax.flat_facts import FlatFacts
from kbl.syntax.formulas import FormulaBuilder
from kbl.syntax.habits import habits_in
from kbl.syntax.lexer import Lexer, Scanned, ascii_forms, continuation
from kbl.syntax.mistakes import unexpected
from kbl.syntax.prolog import build_prolog_directive
from kbl.syntax.shapes import Shapes
from kbl.syntax.tokens import ENDS_OPERAND, Token, unclosed_brackets
from kbl.syntax.trees import TooDeep, Unparsable, parse_kinds

_SHORT = 4000
"""Up to this many characters, a text has too few clauses to repay looking for their shapes."""


@immutable
class Faulty(Statement):
    """Stands for a statement that could not be read, so that the checker does not miss the names it would define."""

    names: frozenset[str]


class Parsed(NamedTuple):
    statements: list[Statement]
    diagnostics: list[Diagnostic]


class _Reader:
    def __init__(self, lexer: Lexer, by_shape: bool) -> None:
        self._lexer, self._parsed = lexer, Parsed([], [])
        self._shapes = Shapes(lexer, _probe) if by_shape else None
        self._above: list[Token] = []
        """The clause before, if the next line could have been meant to go on with it."""
        self._above_from = 0
        """Where its statements start."""

    def read(self) -> Parsed:
        lexer, flat = self._lexer, FlatFacts(self._lexer)
        while lexer.skip_blanks():
            above, self._above = self._above, []
            if above and line_ends.indented_under(lexer, above):
                self._forgotten_and(above, [], "the next one is indented under it", stopped=False)
            elif line_ends.arrow_of(above) not in ("IF", "NECK") and (facts := flat.read()):
                self._parsed.statements.extend(facts)
            elif not self._by_shape(above) and (scanned := lexer.statement()).tokens:
                self._statement(*scanned, above)
        return self._parsed

    def _by_shape(self, above: list[Token]) -> bool:
        """Whether any clauses could be read so."""
        if self._shapes is None:
            return False
        statements, unfinished = self._shapes.read(line_ends.arrow_of(above) if above else None)
        self._parsed.statements.extend(statements)
        if statements and unfinished is not None:
            self._above = self._lexer.statement_at(unfinished).tokens
            self._above_from = len(self._parsed.statements) - 1
        return bool(statements)

    def _statement(self, tokens: list[Token], stopped: bool, above: list[Token]) -> None:
        lexer = self._lexer
        try:
            statements = _build(lexer, tokens)
            if lexer.prolog and not stopped:
                place = lexer.place(tokens[-1].start, len(tokens[-1].text))
                raise InputError.of("syntax", "in a .pl file only a stop ends a clause", place, "add a stop or a comma")
        except InputError as error:
            self._parsed.diagnostics.extend(error.diagnostics)
            self._give_up(tokens, stopped)
            return
        if above and (name := line_ends.shared_variable(lexer, above, tokens)):
            self._forgotten_and(above, tokens, f"the next one also uses {name}", stopped)
            return
        if not stopped and line_ends.could_go_on(tokens):
            self._above, self._above_from = tokens, len(self._parsed.statements)
        self._parsed.statements.extend(statements)

    def _forgotten_and(self, above: list[Token], below: list[Token], evidence: str, stopped: bool) -> None:
        self._parsed.diagnostics.append(line_ends.forgotten_and(self._lexer, above, evidence))
        del self._parsed.statements[self._above_from :]
        self._give_up([*above, *below], stopped)

    def _give_up(self, tokens: list[Token], stopped: bool) -> None:
        """The lines that are indented under a faulty statement belong to it."""
        while not stopped and self._lexer.skip_blanks() and line_ends.indented_under(self._lexer, tokens):
            rest, stopped = self._lexer.statement()
            tokens += rest
        if arrow := line_ends.arrow_of(tokens):
            at = next(i for i, token in enumerate(tokens) if token.kind == arrow)
            concluded = tokens[at:] if arrow == "IMPLIES" else tokens[:at]
            tokens = [token for token, after in pairwise([*concluded, tokens[at]]) if after.kind in ("_LPAR", arrow)]
        self._parsed.statements.append(Faulty(frozenset(token.text for token in tokens)))


def _probe(text: str, prolog: bool) -> list[Statement]:
    parsed = _Reader(Lexer(text, prolog=prolog), by_shape=False).read()
    return [] if parsed.diagnostics else parsed.statements


def parse(text: str, name: str = "<text>", prolog: bool = False, first_line: int = 1) -> Parsed:
    with collector_paused():
        return _Reader(Lexer(text, name, prolog, first_line), by_shape=len(text) > _SHORT).read()


def parse_statements(text: str, name: str = "<text>", prolog: bool = False, first_line: int = 1) -> list[Statement]:
    """Like `parse`, but raises if anything is wrong."""
    parsed = parse(text, name, prolog, first_line)
    raise_errors(parsed.diagnostics)
    return parsed.statements


def parse_query(text: str) -> Query:
    """One goal; its `?` may be left out."""
    lexer = Lexer(text, "<query>")
    tokens = lexer.statement().tokens if lexer.skip_blanks() else []
    if not tokens:
        raise InputError.of("one-goal", "the query is empty", lexer.place(0), "write a goal, as in parent(tom, ?who)")
    if tokens[0].kind != "_PROLOG_QUESTION" and tokens[-1].kind != "_QUESTION":
        tokens.append(Token("_QUESTION", "", tokens[-1].end))
    (query,) = _build(lexer, tokens)
    if lexer.skip_blanks():
        raise InputError.of("one-goal", "a query is one goal", lexer.place(lexer.offset), "join conditions with ∧")
    assert isinstance(query, Query)
    return query


def is_complete(text: str) -> bool:
    """False if the text ends inside a bracket or a comment, or after an operator: more lines could finish it."""
    lexer, last = Lexer(text), Scanned([], True)
    while lexer.skip_blanks():
        last = lexer.statement()
    if strays := [token.text for token in last.tokens if token.kind == "STRAY"]:
        return not strays[-1].startswith("/*")
    return last.stopped or (last.tokens[-1].kind in ENDS_OPERAND and not unclosed_brackets(last.tokens))


def continues(line: str) -> bool:
    """Whether a line begins with a connective, and so goes on with an unstopped clause above it."""
    return continuation().match(ascii_forms(line).lstrip()) is not None


def _build(lexer: Lexer, tokens: list[Token]) -> list[Statement]:
    builder = FormulaBuilder(lexer, tokens, "prolog" if lexer.prolog else "plain")
    try:
        tree = parse_kinds(tuple([token.kind for token in tokens]))
        if tree.kind == "clause":
            return build_clause(builder, tree)
        if tree.kind in ("query", "prolog_query"):
            return build_query(builder, tree)
        if tree.kind in ("prolog_directive", "prolog_declare"):
            return build_prolog_directive(builder, tree)
        return [build_directive(builder, tree)]
    except TooDeep:
        raise builder.too_deep(0) from None
    except Unparsable as failure:
        reason = next(habits_in(lexer, tokens), None) or unexpected(lexer, tokens, failure.position)
    except InputError:
        if not (habit := next(habits_in(lexer, tokens), None)):
            raise
        reason = habit
    token, code, message, hint = reason
    raise InputError.of(code, message, lexer.place(token.start, len(token.text.partition("\n")[0]) or 1), hint)
