"""Says, in the user's words, why a statement's tokens make no statement."""

from __future__ import annotations

import re
import unicodedata

from kbl.logic.printing import QUOTES, quote
from kbl.syntax.lexer import Lexer
from kbl.syntax.tokens import (
    ARROWS,
    CLOSES,
    CONNECTIVES,
    ENDS_OPERAND,
    INVISIBLE,
    OPENS,
    STARTS_OPERAND,
    WORDS,
    Reason,
    Token,
    unclosed_brackets,
)

_DIRECTIVES = {
    "@include": '@include "common.kb"',
    "@facts": '@facts edge/2 from "edges.tsv", or @facts edge(src, dst) from "edges.csv"',
    "@table": '@table applicant from "applicants.csv" key name',
    "@columns": "@columns applicant(income: number, job: text)",
    "@input": "@input suspended/1",
    "@open": "@open fragile/1",
    "@closed": "@closed approved/1",
    "@operational": "@operational volume/2, isa/2",
    "@function": "@function bmi/2",
    "@predicate": "@predicate healthy/1",
    "@ask": '@ask insured(x) "Is {x} insured?", or @ask income(x, ?v) "Income of {x}?" number',
    "@example": "@example p(a, b), or @example scene → p(a, b)",
    "@learned": "@learned method(name = value)",
    "@end": "@end",
}


def unexpected(lexer: Lexer, tokens: list[Token], position: int) -> Reason:
    """The grammar has no way on at this position, which may be the end."""
    at_end = position == len(tokens) or not tokens[position].text
    if tokens[0].kind == "_AT":
        reason = _unknown_directive(tokens)
    elif not at_end and tokens[position].kind == "STRAY":
        reason = _stray(lexer, tokens, position)
    elif tokens[0].text in _DIRECTIVES and tokens[0].text != "@example":
        message = f"this {tokens[0].text} is incomplete" if at_end else f"{tokens[position].text} is not expected here"
        reason = tokens[position - at_end], "syntax", message, f"write it as in {_DIRECTIVES[tokens[0].text]}"
    else:
        reason = _cut_short(tokens[:position]) if at_end else _out_of_place(lexer, tokens, position)
    return reason


def _unknown_directive(tokens: list[Token]) -> Reason:
    from difflib import get_close_matches

    name = "@" + (tokens[1].text if tokens[1:] else "")
    close = get_close_matches(name.lower(), _DIRECTIVES, 1)
    hint = f"write {_DIRECTIVES[close[0]]}" if close else "use one of " + ", ".join(_DIRECTIVES)
    return tokens[0]._replace(text=name), "unknown-directive", f"{name} is not a directive", hint


def _whole_word(lexer: Lexer, token: Token) -> str:
    """The unbroken text around the token, quoted."""
    unbroken = re.compile(r"[^\s,()\[\]{}∧∨→←]{0,60}")
    left = unbroken.match(lexer.text[max(0, token.start - 60) : token.start][::-1])
    right = unbroken.match(lexer.text, token.start)
    assert left and right
    return quote(lexer.source.text[token.start - left.end() : right.end()])


def _stray(lexer: Lexer, tokens: list[Token], position: int) -> Reason:
    token, before = tokens[position], tokens[position - 1]
    mark, touches = token.text[0], position > 0 and before.end == token.start
    following = lexer.text[token.end : token.end + 2]
    if mark == "/":
        return token, "unclosed", "this comment is never closed", "end it with */"
    if mark in QUOTES:
        apostrophe = touches and before.kind == "NAME"
        hint = "put a name with an apostrophe in double quotes" if apostrophe else "close it on the same line"
        return token, "unclosed", "this quote is never closed", hint
    if mark == "#" and lexer.prolog:
        return token, "syntax", "# starts no comment in a .pl file", "use %"
    if mark in "%#":
        hint = f"write {_whole_word(lexer, token)} in quotes"
        if mark == "%" and touches and before.kind == "NUMBER" and not following[:1].isalnum():
            hint = f"write {float(before.text) / 100:.12g} for {before.text}%"
        elif mark == "%":
            hint = "write mod for a remainder"
        message = f"{mark} starts a comment, which hides the rest of this line"
        return token, "comment-mark", message, f"{hint}; before a comment, leave two spaces"
    if mark == "!" and (following[:1].isalpha() or following[:1] == "("):
        return token, "syntax", "! does not mean not", "write ¬, ~ or not"
    if mark == "!" and not (touches and before.kind in WORDS):
        hint = r"remove it, and give the later rules the opposite condition, with \+ or a comparison"
        return token, "impure", "the cut is not part of pure Prolog", hint
    if mark == "." and following[:1].isdigit() and not (touches and before.kind in WORDS):
        return token, "syntax", "a number cannot start with a point", "write a 0 before it"
    if mark in "↔⇔":
        return token, "syntax", "a rule runs one way", "write one rule with → for each direction"
    if mark in "∀∃":
        return token, "syntax", f"{mark} needs a variable", f"write it as in {mark}x (…)"
    if mark == "\x1b":
        return token, "syntax", "this is a terminal's colour code", "save the text without colours"
    shown = mark if mark.isprintable() else f"U+{ord(mark):04X} {unicodedata.name(mark, '')}".rstrip()
    return token, "syntax", f"{shown} has no meaning here", f"remove it, or write {_whole_word(lexer, token)} in quotes"


def _cut_short(tokens: list[Token]) -> Reason:
    if opened := unclosed_brackets(tokens):
        bracket = opened[-1]
        return bracket, "unclosed", f"this {bracket.text} is never closed", f"add the missing {OPENS[bracket.kind]}"
    last = tokens[-1]
    return last, "syntax", f"the clause ends after {last.text}", f"finish the clause, or remove {last.text}"


def _out_of_place(lexer: Lexer, tokens: list[Token], position: int) -> Reason:
    token, before, opened = tokens[position], tokens[position - 1], unclosed_brackets(tokens[:position])
    if position == 0:
        hint = "remove the stop that ends the line above" if token.kind in CONNECTIVES else "start with a predicate"
        return token, "syntax", f"a clause cannot start with {token.text}", hint
    if token.kind in CLOSES and not opened:
        return token, "unclosed", f"this {token.text} closes nothing", "remove it, or add the opening bracket"
    if token.kind in CLOSES and token.text != OPENS[opened[-1].kind]:
        return token, "unclosed", f"{token.text} cannot close {opened[-1].text}", f"write {OPENS[opened[-1].kind]}"
    if (
        opened
        and unclosed_brackets(tokens)
        and token.kind in (*CONNECTIVES, "_QUESTION")
        and before.kind in ENDS_OPERAND
    ):
        return _cut_short(tokens[:position])
    if before.kind not in ENDS_OPERAND:
        hint = f"add one, or remove {token.text if token.kind in CONNECTIVES else before.text}"
        return token, "syntax", f"a value or condition is missing between {before.text} and {token.text}", hint
    if token.kind in ARROWS and not opened:
        return token, "syntax", "a rule has one arrow", "join the conditions with ∧, or end the first rule with a stop"
    if set(lexer.source.text[before.end : token.start]) & set(INVISIBLE):
        return token, "syntax", f"an invisible character stands before {token.text}", "type the name again"
    if before.end == token.start and before.kind in WORDS and token.kind not in (*CONNECTIVES, *OPENS, *CLOSES):
        word = _whole_word(lexer, token)
        product = ", or * to multiply" if before.kind == "NUMBER" and token.kind in WORDS else ""
        return token, "needs-quotes", f"{word} is neither a name nor a number", f"write {word} in quotes{product}"
    in_arguments = opened and tokens[tokens.index(opened[-1]) - 1].kind in ("NAME", "STRING")
    if token.kind in STARTS_OPERAND:
        hint = "join conditions with ∧ or a comma; end a clause with a stop"
        if in_arguments or (before.kind in WORDS and token.kind in WORDS):
            hint = "add a comma or an operator, or put a name that has spaces in quotes"
        return token, "syntax", f"something is missing between {before.text} and {token.text}", hint
    hint = "separate arguments with commas; for a choice of values write v ∈ {a, b}"
    return token, "syntax", f"{token.text} is not expected here", hint if opened else "remove it, or put it in quotes"
