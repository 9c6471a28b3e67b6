"""Reads a run of facts that hold nothing but values. Whatever is in doubt here is left to the parser."""

from __future__ import annotations

import re
from functools import cache

from kbl.logic.builtins import FUNCTIONS
from kbl.logic.errors import Place
from kbl.logic.formulas import DENIED, Pred
from kbl.logic.printing import HYPHENATED
from kbl.logic.statements import Facts
from kbl.logic.terms import NIL, Compound, Row, Value, make_list
from kbl.logic.values import parse_number
from kbl.syntax.grammar import terminal, terminal_pattern
from kbl.syntax.lexer import Lexer, blanks, continuation
from kbl.syntax.tokens import QUOTES, unquote

_NESTED = re.compile(rf"[(\[{QUOTES}]")
_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,99})(?:\.[0-9]+)?(?:[eE][-+]?[0-9]{1,3})?")
_MODULUS = re.compile(r" ?% *\(?\d")


class _NotFlat(Exception):
    pass


@cache
def flat_fact(prolog: bool) -> re.Pattern[str]:
    """Its groups are the name, the arguments, the stop and the blanks that follow."""
    unstopped = "(?!)" if prolog else f"(?!{continuation().pattern})"
    return re.compile(f"{terminal_pattern('FLAT_FACT')}({blanks(prolog).pattern})(?(3)|{unstopped})")


@cache
def _argument() -> re.Pattern[str]:
    text = rf"[^()\[\]{QUOTES}]++|{terminal_pattern('STRING')}"
    bracketed = "(?!)"
    for _ in range(3):
        bracketed = rf"[(\[](?:{text}|{bracketed})*+[)\]]"
    return re.compile(rf"(?:(?:[^,{text[2:]}|{bracketed}))++")


class _Values(dict[str, Value]):
    """Reads each spelling once, so that equal values also share their memory."""

    prolog = False

    def __missing__(self, spelling: str) -> Value:
        text = spelling.strip(" \t")
        value: Value
        if text.isalnum() and text[0].isalpha():
            value = self._name(text)
        elif _NUMBER.fullmatch(text):
            value = parse_number(text)
        elif terminal("STRING").fullmatch(text):
            value = unquote(text)
        elif text.startswith("[") and text.endswith("]"):
            value = make_list(self.row(text[1:-1])) if text != "[]" else NIL
        elif text.endswith(")"):
            name, _, inside = text[:-1].partition("(")
            value = Compound(self._name(name), self.row(inside))
            if name == "not" or (name, len(value.args)) in FUNCTIONS:
                raise _NotFlat
        else:
            value = self._name(text)
        self[spelling] = value
        return value

    def _name(self, text: str) -> str:
        if not terminal("NAME").fullmatch(text) or text[0] == "_" or (self.prolog and text[0].isupper()):
            raise _NotFlat
        return text

    def row(self, arguments: str) -> Row:
        spellings = _argument().findall(arguments)
        if not spellings or ",".join(spellings) != arguments or (len(spellings) == 1 and spellings[0].isspace()):
            raise _NotFlat
        return tuple(map(self.__getitem__, spellings))


class FlatFacts:
    def __init__(self, lexer: Lexer) -> None:
        self._lexer, self._values = lexer, _Values()
        self._values.prolog = lexer.prolog

    def read(self) -> list[Facts]:
        """The facts that start at the lexer's offset, which moves past them."""
        lexer = self._lexer
        text, match = lexer.text, flat_fact(lexer.prolog).match
        fact = match(text, lexer.offset)
        if not fact or not (fact[3] or "\n" in fact[4] or fact.end() == len(text)):
            return []
        found: dict[tuple[str, int], tuple[list[Row], list[int]]] = {}
        value, nested, line = self._values.__getitem__, _NESTED.search, lexer.place(lexer.offset).line
        last, margin = None, "\n" + " " * lexer.indent(lexer.offset)
        try:
            while fact:
                name, arguments, stop, gap = fact.groups()
                if not stop and gap != "\n" and not self._ends_clause(fact, margin):
                    break
                row = self._nested_row(fact) if nested(arguments) else tuple(map(value, arguments.split(",")))
                group = found.get((name, len(row)))
                if group is None:
                    self._check_name(name)
                    group = found[name, len(row)] = [], []
                group[0].append(row)
                group[1].append(line)
                line += gap.count("\n")
                last, latest, margin = fact, group, gap
                fact = match(text, fact.end())
        except _NotFlat:
            pass
        if last and not last[3] and last.end() < len(text):
            # Without a stop, what follows decides its meaning.
            del latest[0][-1], latest[1][-1]
            lexer.offset = last.start()
        elif last:
            lexer.offset = last.end()
        return [
            Facts(_pred(name, arity), rows, lines, place=Place(lexer.source, lines[0]))
            for (name, arity), (rows, lines) in found.items()
            if rows
        ]

    def _ends_clause(self, fact: re.Match[str], margin: str) -> bool:
        """For a fact with no stop, which stands after the blanks `margin`."""
        gap = fact[4]
        if _MODULUS.match(gap):
            return False
        indent = gap[gap.rfind("\n") :]
        return fact.end() == len(fact.string) or ("\n" in gap and (indent == "\n" or margin.endswith(indent)))

    def _nested_row(self, fact: re.Match[str]) -> Row:
        arguments, start = fact[2], fact.start(2)
        source = self._lexer.source.text
        if not source.startswith(arguments, start):  # full-width forms, which strings keep
            arguments = terminal("STRING").sub(lambda m: source[start + m.start() : start + m.end()], arguments)
        return self._values.row(arguments)

    def _check_name(self, name: str) -> None:
        name = name.removeprefix(DENIED)
        odd = "-" in name or name[0].isupper() if self._lexer.prolog else "-" in name and not HYPHENATED.fullmatch(name)
        if odd or name == "not":
            raise _NotFlat


def _pred(name: str, arity: int) -> Pred:
    return Pred(name[1:], arity, DENIED) if name[0] == DENIED else Pred(name, arity)
