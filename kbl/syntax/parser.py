"""Reads a whole text, going on after each faulty statement so that one pass finds every problem."""

from __future__ import annotations

import unicodedata
from dataclasses import dataclass, field

from kbl.logic.errors import Diagnostic, InputError, Source, raise_errors
from kbl.logic.statements import Query, Statement
from kbl.syntax.clauses import build_clause, build_query
from kbl.syntax.directives import build_directive
from kbl.syntax.flat_facts import FlatFacts
from kbl.syntax.formulas import FormulaBuilder
from kbl.syntax.grammar import Unparsable, parse_kinds
from kbl.syntax.lexer import Lexer, Token


@dataclass
class Parsed:
    statements: list[Statement] = field(default_factory=list)
    diagnostics: list[Diagnostic] = field(default_factory=list)


def _lexer(text: str, name: str, prolog: bool) -> Lexer:
    text = unicodedata.normalize("NFC", text.replace("\r\n", "\n").replace("\r", "\n"))
    return Lexer(Source(name, text), prolog)


def parse(text: str, name: str = "<text>", prolog: bool = False) -> Parsed:
    lexer, flat, parsed = _lexer(text, name, prolog), FlatFacts(), Parsed()
    while lexer.skip_blanks():
        if run := lexer.run_of_facts():
            parsed.statements += flat.read(run.text, lexer.place(run.start))
            continue
        try:
            tokens = lexer.statement().tokens
        except InputError as error:
            parsed.diagnostics += error.diagnostics
            lexer.skip_statement()
            continue
        try:
            parsed.statements += _build(lexer, tokens) if tokens else ()
        except InputError as error:
            parsed.diagnostics += error.diagnostics
    return parsed


def parse_statements(text: str, name: str = "<text>", prolog: bool = False) -> list[Statement]:
    """Like `parse`, but raises if anything is wrong."""
    parsed = parse(text, name, prolog)
    raise_errors(parsed.diagnostics)
    return parsed.statements


def parse_query(text: str) -> Query:
    """One goal; its `?` may be left out."""
    lexer = _lexer(text, "<query>", prolog=False)
    tokens = lexer.statement().tokens if lexer.skip_blanks() else []
    if not tokens or lexer.skip_blanks():
        raise InputError.of("one-goal", "a query is one goal", lexer.place(lexer.offset), "join conditions with ∧")
    if tokens[0].kind != "_PROLOG_QUESTION" and tokens[-1].kind != "_QUESTION":
        tokens.append(Token("_QUESTION", "", tokens[-1].start + len(tokens[-1].text)))
    (query,) = _build(lexer, tokens)
    assert isinstance(query, Query)
    return query


def _build(lexer: Lexer, tokens: list[Token]) -> list[Statement]:
    builder = FormulaBuilder(lexer, tokens, "prolog" if lexer.prolog else "plain")
    try:
        tree = parse_kinds(tuple([token.kind for token in tokens]))
    except Unparsable as failure:
        at = min(failure.position, len(tokens) - 1)
        raise builder.error(at, "syntax", f"{tokens[at].text} is not expected here", "check the clause") from None
    if tree.kind == "clause":
        return build_clause(builder, tree)
    if tree.kind in ("query", "prolog_query"):
        return build_query(builder, tree)
    return [] if tree.kind == "prolog_directive" else [build_directive(builder, tree)]
