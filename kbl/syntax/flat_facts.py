"""Reads a run of facts that hold nothing but values. Whatever is in doubt here is left to the parser."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cache
from itertools import accumulate, compress, repeat

from kbl.logic.errors import Place
from kbl.logic.formulas import DENIED, Pred
from kbl.logic.printing import HYPHENATED
from kbl.logic.statements import Facts
from kbl.logic.terms import Row
from kbl.syntax.flat_values import FlatValues, NotFlat
from kbl.syntax.grammar import terminal_pattern
from kbl.syntax.lexer import WIDE_FORMS, Lexer, blanks, comments, continuation
from kbl.syntax.tokens import QUOTES

_FIRST_WINDOW, _LARGEST_WINDOW = 1 << 10, 1 << 17
"""Text is read in growing windows, so little is wasted when a run turns out to be short."""

_FEW = 60
"""Up to this many facts are not worth sorting by predicate first."""

Typed = tuple[str, str, str, str, str]
"""A fact's name, its arguments, its stop and the blanks after it; or, in the last place, text that is no fact."""


@cache
def flat_fact(prolog: bool) -> re.Pattern[str]:
    line_end = r"(?! ?% *\(?[\d.]+ *[=≠<>≤≥∈∉+*/!-])(?= *+(?:[\n%#]|\Z))"
    unstopped = ("(?!)", "") if prolog else (line_end, f"(?!{continuation().pattern})")
    fact = f"{terminal_pattern('FLAT_FACT')}(?(3)|{unstopped[0]})({blanks(prolog).pattern})(?(3)|{unstopped[1]})"
    return re.compile(fact)


@cache
def _facts_then_rest(prolog: bool) -> re.Pattern[str]:
    return re.compile(flat_fact(prolog).pattern + "|((?s:.+))")


@cache
def _strings(prolog: bool) -> re.Pattern[str]:
    return re.compile(f"(?=[%#/{QUOTES}])(?:({terminal_pattern('STRING')})|{comments(prolog).pattern})")


@cache
def _nothing_wide_in_strings() -> re.Pattern[str]:
    inside = rf"[^{QUOTES}{WIDE_FORMS}\\\n]*+"
    return re.compile(rf"""(?:[^{QUOTES}/／]++|'{inside}'|"{inside}"|“{inside}”)*+""")


class FlatFacts:
    def __init__(self, lexer: Lexer) -> None:
        self._lexer, self._values = lexer, FlatValues(lexer.prolog)
        self._found: dict[tuple[str, int], tuple[list[Row], list[int]]] = {}

    def read(self) -> list[Facts]:
        """The facts that start at the lexer's offset, which moves past them."""
        lexer = self._lexer
        first = flat_fact(lexer.prolog).match(lexer.text, lexer.offset)
        if not first or not self._is_flat(first[1], first[2]):
            return []
        size, self._found = max(_FIRST_WINDOW, 4 * len(first[0])), {}
        while self._read_window(size):
            size = max(size, min(4 * size, _LARGEST_WINDOW))
        return [
            Facts(_pred(name, arity), rows, lines, place=Place(lexer.source, lines[0]))
            for (name, arity), (rows, lines) in self._found.items()
        ]

    def _read_window(self, size: int) -> bool:
        """Whether the run may go on beyond it."""
        lexer = self._lexer
        window = self._window(size)
        typed: list[Typed] = _facts_then_rest(lexer.prolog).findall(window)
        rest = typed.pop()[4] if typed[-1][4] else ""
        cut_off = lexer.offset + size < len(lexer.text)
        # A fact with no stop is taken only if a whole flat fact follows it, and the window may have cut one short.
        whole = max(0, len(typed) - (2 if cut_off else bool(rest and typed and not typed[-1][2])))
        count = self._not_indented_under(typed, whole)
        try:
            self._take(typed[:count])
        except NotFlat:
            count = next(i for i, fact in enumerate(typed) if not self._is_flat(*fact[:2]))
            count -= bool(count and not typed[count - 1][2])
            self._take(typed[:count])
        lexer.offset += len(window) - len(rest) - sum(2 + len("".join(fact)) for fact in typed[count:])
        return cut_off and 0 < count == whole and len(rest) < size // 2

    def _window(self, size: int) -> str:
        """With its strings as they were typed, full-width forms and all."""
        lexer, start = self._lexer, self._lexer.offset
        window, typed = lexer.text[start : start + size], lexer.source.text[start : start + size]
        if window == typed or _nothing_wide_in_strings().fullmatch(typed):
            return window
        return _strings(lexer.prolog).sub(lambda m: typed[m.start() : m.end()] if m[1] else m[0], window)

    def _not_indented_under(self, typed: list[Typed], count: int) -> int:
        """How many facts come before one that has no stop and a line indented under it."""
        for i in [i for i, (_, _, stop, gap, _) in enumerate(typed[:count]) if not stop and gap[-1:] != "\n"]:
            margin = typed[i - 1][3] if i else "\n" + self._before_first()
            _, newline, indent = typed[i][3].rpartition("\n")
            if newline and not margin.endswith(newline + indent):
                return i
        return count

    def _before_first(self) -> str:
        lexer = self._lexer
        return lexer.text[lexer.offset - min(lexer.place(lexer.offset).column - 1, 200) : lexer.offset]

    def _take(self, typed: list[Typed]) -> None:
        if not typed:
            return
        names, arguments, _, gaps, _ = zip(*typed, strict=True)
        first_line = self._lexer.place(self._lexer.offset).line
        lines = list(accumulate(map(str.count, gaps[:-1], repeat("\n")), initial=first_line))
        if len(typed) <= _FEW:
            for name, row, line in [
                (self._name(n), self._values.row(a), at) for n, a, at in zip(names, arguments, lines, strict=True)
            ]:
                rows, lines = self._found.setdefault((name, len(row)), ([], []))
                rows.append(row)
                lines.append(line)
        else:
            self._take_by_name(names, arguments, lines)

    def _take_by_name(self, names: Sequence[str], arguments: Sequence[str], lines: list[int]) -> None:
        groups: dict[str, tuple[Sequence[str], list[int]]] = {names[0]: (arguments, lines)}
        if names.count(names[0]) < len(names):
            positions: dict[str, list[int]] = {name: [] for name in dict.fromkeys(names)}
            for i, name in enumerate(names):
                positions[name].append(i)
            groups = {name: ([arguments[i] for i in own], [lines[i] for i in own]) for name, own in positions.items()}
        read = [(self._name(name), self._values.rows(facts), own) for name, (facts, own) in groups.items()]
        for name, rows, lines in read:
            arities = dict.fromkeys(map(len, rows))
            for arity in arities:
                all_rows, all_lines = self._found.setdefault((name, arity), ([], []))
                chosen = [len(row) == arity for row in rows] if len(arities) > 1 else repeat(True)
                all_rows += compress(rows, chosen)
                all_lines += compress(lines, chosen)

    def _is_flat(self, name: str, arguments: str) -> bool:
        try:
            self._name(name)
            self._values.row(arguments)
        except NotFlat:
            return False
        return True

    def _name(self, typed: str) -> str:
        name = typed.removeprefix(DENIED)
        odd = "-" in name or name[0].isupper() if self._lexer.prolog else "-" in name and not HYPHENATED.fullmatch(name)
        if odd or name == "not":
            raise NotFlat
        return typed


def _pred(name: str, arity: int) -> Pred:
    return Pred(name[1:], arity, DENIED) if name[0] == DENIED else Pred(name, arity)
