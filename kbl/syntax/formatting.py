"""`kbl fmt`. It lays out tokens, not clauses, so names, quotes, brackets, line breaks and comments stay as typed."""

from __future__ import annotations

import re

from kbl.logic.printing import quote
from kbl.syntax.flat_facts import flat_fact
from kbl.syntax.lexer import Lexer, comments, continuation
from kbl.syntax.line_ends import arrow_of
from kbl.syntax.parser import parse_statements
from kbl.syntax.tokens import CLOSES, ENDS_OPERAND, OPENS, TERM_OPERATORS, Token, unquote

_INDENT = "    "
_CONNECTIVES = {"_AND": "∧", "_COMMA": "∧", "_OR": "∨", "_BAR": "∨", "IMPLIES": "→", "IF": "←", "NOT": "¬"}
_STRING = r"""'[^'\\]*+'|"[^"\\]*+\""""
_PLAIN_ARGUMENTS = re.compile(rf"(?:(?:\w++\(|\[)*+(?:-?\d[\d.]*+|\w++|{_STRING})[)\]]*+(?:, ?|$))++")
_QUOTED = re.compile(f"{_STRING}|[“”][^“”]*+[“”]")
_BETWEEN_COMMAS = re.compile(rf"(?:[^,'\"]++|{_STRING})++")


def format_text(text: str, name: str = "<text>", prolog: bool = False) -> str:
    """The text in canonical layout. Raises `InputError` if it cannot be read."""
    parse_statements(text, name, prolog)
    lexer = Lexer(text, name, prolog)
    pieces: list[str] = []
    end = 0
    while lexer.skip_blanks():
        start = lexer.offset
        statement, statement_end = _plain_fact(lexer) or _statement(lexer)
        if statement:
            if pieces and continuation().match(statement) and not pieces[-1].endswith((".", "?")):
                pieces[-1] += "." * (not pieces[-1].startswith(":"))  # or this one would go on with it
            pieces += [_between_statements(lexer, end, start), statement]
            end = statement_end
    pieces.append(_between_statements(lexer, end, len(lexer.text)))
    laid_out = "".join(pieces).rstrip("\n").lstrip()
    return laid_out and laid_out + "\n"


def _plain_fact(lexer: Lexer) -> tuple[str, int] | None:
    """Large files are mostly these, and they need no tokens."""
    fact = flat_fact(lexer.prolog).match(lexer.text, lexer.offset)
    if not fact or (not fact[3] and "\n" not in fact[4]):
        return None
    arguments = fact[2]
    if strings := _QUOTED.findall(arguments):
        if strings != _QUOTED.findall(lexer.source.text, *fact.span(2)):  # they hold full-width forms
            return None
        if "'" not in arguments and '"' not in arguments and arguments.isprintable():
            arguments = arguments.replace("“", '"').replace("”", '"')
    if not _PLAIN_ARGUMENTS.fullmatch(arguments):
        return None
    if "not(" in fact[0] or "-" in fact[1]:
        return None
    lexer.offset = fact.end()
    return f"{fact[1]}({', '.join(map(str.lstrip, _BETWEEN_COMMAS.findall(arguments)))}).", fact.start(4)


def _statement(lexer: Lexer) -> tuple[str, int]:
    """Its text, and where its last token ended."""
    tokens = lexer.statement().tokens
    if not tokens:
        return "", 0
    kinds = {token.kind for token in tokens}
    prolog = lexer.prolog or bool(kinds & {"NECK", "_PROLOG_QUESTION", "PROLOG_DECLARE"})
    logic = not prolog and (tokens[0].kind == "_AT_EXAMPLE" or not tokens[0].text.startswith("@"))
    pieces: list[str] = []
    values = [False]  # for each open bracket, whether its commas separate values
    previous = ""
    for i, token in enumerate(tokens):
        if token.kind in CLOSES:
            values.pop()
        word = _spelling(token, logic, values[-1])
        if i:
            indent = _INDENT * (len(values) - (token.kind in CLOSES))
            gap = _comments_and_breaks(lexer, tokens[i - 1].end, token.start, indent, most=1)
            pieces.append(gap or _space(tokens, i, previous, word, prolog))
        pieces.append(previous := word)
        if token.kind in OPENS:
            values.append(token.kind != "_LPAR" or (i > 0 and tokens[i - 1].kind in ("NAME", "STRING", "_AT")))
        elif token.kind == "_COLON":
            values[-1] = False
    return "".join(pieces) + "." * _needs_stop(tokens, prolog), tokens[-1].end


def _needs_stop(tokens: list[Token], prolog: bool) -> bool:
    """As the printer has it, facts have a stop and `→` rules none. A rule that ends with its conditions has one."""
    if tokens[-1].kind in ("_QUESTION", "COMMAND"):
        return False
    if prolog:
        return True
    if tokens[0].text.startswith("@") or any(token.kind == "_AT" for token in tokens):
        return False
    return arrow_of(tokens) != "IMPLIES"


def _spelling(token: Token, logic: bool, among_values: bool) -> str:
    kind, text, _ = token
    if kind == "STRING" and text[0] not in "'\"":
        return quote(unquote(text), '"' if text[0] in "“”＂" else "'")
    if kind == "LABEL":
        return f"[{text[1:-1].strip() or ' '}]"
    if kind == "PROLOG_DECLARE":
        return f":- {text[2:].strip()}"
    if kind == "QUANTIFIER":
        return ("∀" if "∀" in text else "∃") + ", ".join(re.findall(r"[^\s∀∃(),.:]+", text))
    if logic and kind in _CONNECTIVES and not (among_values and kind in ("_COMMA", "_BAR")):
        return _CONNECTIVES[kind]
    return token.sign if logic and kind in TERM_OPERATORS else text.rstrip()


def _space(tokens: list[Token], i: int, previous: str, word: str, prolog: bool) -> str:
    before, token = tokens[i - 1], tokens[i]
    if before.kind in ("MINUS", "PLUS") and (i < 2 or tokens[i - 2].kind not in ENDS_OPERAND):
        return " " if prolog and before.end < token.start else ""  # in Prolog, `- 1` is a term and `-1` a number
    if before.kind in OPENS or token.kind in CLOSES or word in (",", "?") or previous in ("¬", "@"):
        return ""
    if token.kind in ("_LPAR", "_LBRACE") and before.kind in ("NAME", "STRING"):
        return ""
    if token.kind == "_LPAR" and (before.kind == "PROLOG_DECLARE" or previous == "not"):
        return " " * (before.end < token.start)
    if token.kind == "_COLON" and tokens[0].kind == "_AT_COLUMNS":
        return ""
    if token.kind == "_AT":
        return "  "
    for at, sign in ((i, word), (i - 1, previous)):
        if sign in ("*", "/", "**", "^"):
            left, right = tokens[at - 1], tokens[at + 1]
            like_date = sign == "/" and right.kind == "NUMBER" and left.kind == "NUMBER"
            return " " if like_date or right.kind in ("MINUS", "PLUS") else ""
    return " "


def _between_statements(lexer: Lexer, start: int, end: int) -> str:
    if (gap := lexer.text[start:end]) in ("\n", "\n\n"):
        return gap
    gap = _comments_and_breaks(lexer, start, end, "", most=2)
    return gap if gap.endswith("\n") else gap.rstrip(" ") + "\n"


def _comments_and_breaks(lexer: Lexer, start: int, end: int, indent: str, most: int) -> str:
    """What lies between two tokens, with at most `most` line breaks in a row. Empty if it is only spaces."""
    if lexer.text[start:end] in ("", " "):
        return ""

    def breaks(until: int) -> str:
        count = min(most, lexer.text.count("\n", start, until))
        return "\n" * count + indent if count else ""

    pieces = []
    for comment in comments(lexer.prolog).finditer(lexer.text, start, end):
        pieces += [breaks(comment.start()) or "  ", lexer.source.text[comment.start() : comment.end()].rstrip()]
        start = comment.end()
    return "".join(pieces) + (breaks(end) or " " * bool(pieces))
