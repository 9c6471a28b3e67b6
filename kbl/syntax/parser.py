"""Reads a whole text, going on after each faulty statement so that one pass finds every problem."""

from __future__ import annotations

from dataclasses import dataclass, field

from kbl.logic.errors import Diagnostic, InputError, raise_errors
from kbl.logic.memory import collector_paused
from kbl.logic.statements import Query, Statement
from kbl.syntax import line_ends, mistakes
from kbl.syntax.clauses import build_clause, build_query
from kbl.syntax.directives import build_directive
from kbl.syntax.flat_facts import FlatFacts
from kbl.syntax.formulas import FormulaBuilder
from kbl.syntax.grammar import TooDeep, Unparsable, parse_kinds
from kbl.syntax.lexer import Lexer, Scanned, ascii_forms, continuation
from kbl.syntax.prolog import build_prolog_directive
from kbl.syntax.tokens import ENDS_OPERAND, Token, unclosed_brackets


@dataclass(frozen=True)
class Faulty(Statement):
    """Stands for a statement that could not be read, so that the checker does not miss the names in it."""

    names: frozenset[str]


@dataclass
class Parsed:
    statements: list[Statement] = field(default_factory=list)
    diagnostics: list[Diagnostic] = field(default_factory=list)


def parse(text: str, name: str = "<text>", prolog: bool = False) -> Parsed:
    lexer, parsed = Lexer(text, name, prolog), Parsed()
    flat = FlatFacts(lexer)
    above: list[Token] = []  # the clause before, if it had no stop
    with collector_paused():
        while lexer.skip_blanks():
            if above and line_ends.indented_under(lexer, above):
                parsed.diagnostics.append(line_ends.forgotten_and(lexer, above, "the next one is indented under it"))
                _skip_faulty(lexer, above, parsed)
                above = []
            elif line_ends.arrow_of(above) not in ("IF", "NECK") and (facts := flat.read()):
                parsed.statements += facts
                above = []
            else:
                above = _read_statement(lexer, above, parsed)
    return parsed


def _read_statement(lexer: Lexer, above: list[Token], parsed: Parsed) -> list[Token]:
    """Returns its tokens if the next line could have been meant to go on with it."""
    tokens, stopped = lexer.statement()
    if not tokens:
        return []
    try:
        statements = _build(lexer, tokens)
        if lexer.prolog and not stopped:
            place = lexer.place(tokens[-1].start, len(tokens[-1].text))
            raise InputError.of("syntax", "in a .pl file only a stop ends a clause", place, "add a stop, or a comma")
    except InputError as error:
        parsed.diagnostics += error.diagnostics
        _skip_faulty(lexer, tokens, parsed, stopped)
        return []
    parsed.statements += statements
    if above and (name := line_ends.shared_variable(lexer, above, tokens)):
        parsed.diagnostics.append(line_ends.forgotten_and(lexer, above, f"the next one also uses {name}"))
        parsed.statements.append(Faulty(frozenset(token.text for token in [*above, *tokens])))
    return tokens if not stopped and line_ends.could_go_on(tokens) else []


def _skip_faulty(lexer: Lexer, tokens: list[Token], parsed: Parsed, stopped: bool = False) -> None:
    """The lines that are indented under a faulty statement belong to it."""
    names = {token.text for token in tokens}
    while not stopped and lexer.skip_blanks() and line_ends.indented_under(lexer, tokens):
        rest, stopped = lexer.statement()
        names.update(token.text for token in rest)
    parsed.statements.append(Faulty(frozenset(names)))


def parse_statements(text: str, name: str = "<text>", prolog: bool = False) -> list[Statement]:
    """Like `parse`, but raises if anything is wrong."""
    parsed = parse(text, name, prolog)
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
        diagnostic = mistakes.unexpected(lexer, tokens, failure.position)
    except InputError as error:
        (diagnostic,) = error.diagnostics
    raise InputError(mistakes.misread(lexer, tokens) or diagnostic)
