"""Reads a run of facts that hold nothing but values. Whatever is in doubt here is left to the parser."""

from __future__ import annotations

import re
from functools import cache, lru_cache
from itertools import accumulate, compress, repeat
from typing import NamedTuple

from kbl.logic.errors import Place
from kbl.logic.formulas import DENIED, Pred
from kbl.logic.printing import HYPHENATED, QUOTES
from kbl.logic.statements import Facts
from kbl.logic.terms import Row
from kbl.syntax.flat_values import FlatValues, NotFlat
from kbl.syntax.grammar import terminal_pattern
from kbl.syntax.lexer import WIDE_FORMS, Lexer, blanks, comments, continuation

_FIRST_WINDOW, _LARGEST_WINDOW = 1 << 10, 1 << 17
"""Text is read in growing windows, so little is wasted when a run turns out to be short."""

_FEW = 60
"""Up to this many facts are not worth sorting by predicate first."""


class _Typed(NamedTuple):
    """Facts as they were typed, a list for each part."""

    names: list[str]
    arguments: list[str]
    stops: list[str | None]
    gaps: list[str]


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
    return re.compile(rf"""(?:[^{QUOTES}/／]++|'{inside}'|"{inside}"|“{inside}”)*+(?:[{QUOTES}]{inside})?""")


class FlatFacts:
    def __init__(self, lexer: Lexer) -> None:
        self._lexer, self._values = lexer, FlatValues(lexer.prolog)
        self._found: dict[Pred, tuple[list[Row], list[int]]] = {}

    def read(self) -> list[Facts]:
        """The facts that start at the lexer's offset, which moves past them."""
        lexer = self._lexer
        first = flat_fact(lexer.prolog).match(lexer.text, lexer.offset)
        if not first or not self._is_flat(first[1], first[2]):
            return []
        size, self._found, source = max(_FIRST_WINDOW, 4 * len(first[0])), {}, lexer.source
        while self._read_window(size):
            size = max(size, min(4 * size, _LARGEST_WINDOW))
        return [
            Facts(pred, rows, lines, place=tuple.__new__(Place, (source, lines[0], 0, 1)))
            for pred, (rows, lines) in self._found.items()
        ]

    def _read_window(self, size: int) -> bool:
        """Whether the run may go on beyond it."""
        lexer = self._lexer
        window = self._window(size)
        parts = _facts_then_rest(lexer.prolog).split(window)
        rest = parts[-2] or ""
        if rest:
            del parts[-6:]
        typed = _Typed(parts[1::6], parts[2::6], parts[3::6], parts[4::6])
        found, cut_off = len(typed.names), lexer.offset + size < len(lexer.text)
        # A fact with no stop is taken only if a whole flat fact follows it, and the window may have cut one short.
        whole = max(0, found - (2 if cut_off else bool(rest and found and not typed.stops[-1])))
        count = self._not_indented_under(typed, whole)
        try:
            self._take(typed, count)
        except NotFlat:
            count = next(i for i in range(count) if not self._is_flat(typed.names[i], typed.arguments[i]))
            count -= bool(count and not typed.stops[count - 1])
            self._take(typed, count)
        brackets_left = 2 * (found - count)
        lexer.offset += len(window) - len(rest) - sum(map(len, filter(None, parts[6 * count :]))) - brackets_left
        return cut_off and 0 < count == whole and len(rest) < size // 2

    def _window(self, size: int) -> str:
        """With its strings as they were typed, full-width forms and all."""
        lexer, start = self._lexer, self._lexer.offset
        window, typed = lexer.text[start : start + size], lexer.source.text[start : start + size]
        if window == typed or _nothing_wide_in_strings().fullmatch(typed):
            return window
        return _strings(lexer.prolog).sub(lambda m: typed[m.start() : m.end()] if m[1] else m[0], window)

    def _not_indented_under(self, typed: _Typed, count: int) -> int:
        """How many facts come before one that has no stop and a line indented under it."""
        if all(typed.stops) or typed.gaps.count("\n") == len(typed.gaps):
            return count
        for i in [i for i, gap in enumerate(typed.gaps[:count]) if gap[-1:] != "\n" and not typed.stops[i]]:
            margin = typed.gaps[i - 1] if i else "\n" + self._before_first()
            _, newline, indent = typed.gaps[i].rpartition("\n")
            if newline and not margin.endswith(newline + indent):
                return i
        return count

    def _before_first(self) -> str:
        lexer = self._lexer
        return lexer.text[lexer.offset - min(lexer.place(lexer.offset).column - 1, 200) : lexer.offset]

    def _take(self, typed: _Typed, count: int) -> None:
        """All of the first `count` facts, or none of them."""
        lexer, names, arguments = self._lexer, typed.names[:count], typed.arguments[:count]
        first_line = lexer.place(lexer.offset).line
        lines = list(accumulate(map(str.count, typed.gaps, repeat("\n")), initial=first_line))[:count]
        if count > _FEW:
            self._take_by_name(names, arguments, lines)
            return
        rows = list(map(self._values.row, arguments))
        preds = list(map(_pred, names, map(len, rows), repeat(lexer.prolog)))
        for pred, row, line in zip(preds, rows, lines, strict=True):
            if found := self._found.get(pred):
                found[0].append(row)
                found[1].append(line)
            else:
                self._found[pred] = [row], [line]

    def _take_by_name(self, names: list[str], arguments: list[str], lines: list[int]) -> None:
        groups = {names[0]: (arguments, lines)}
        if names.count(names[0]) < len(names):
            positions: dict[str, list[int]] = {name: [] for name in dict.fromkeys(names)}
            for i, name in enumerate(names):
                positions[name].append(i)
            groups = {name: ([arguments[i] for i in own], [lines[i] for i in own]) for name, own in positions.items()}
        read = []
        for name, (facts, own) in groups.items():
            rows = self._values.rows(facts)
            arities = dict.fromkeys(map(len, rows))
            for arity in arities:
                chosen = [len(row) == arity for row in rows] if len(arities) > 1 else repeat(True)
                read.append((_pred(name, arity, self._lexer.prolog), compress(rows, chosen), compress(own, chosen)))
        for pred, own_rows, own_lines in read:
            all_rows, all_lines = self._found.setdefault(pred, ([], []))
            all_rows.extend(own_rows)
            all_lines.extend(own_lines)

    def _is_flat(self, name: str, arguments: str) -> bool:
        try:
            _pred(name, len(self._values.row(arguments)), self._lexer.prolog)
        except NotFlat:
            return False
        return True


@lru_cache(maxsize=4096)
def _pred(typed: str, arity: int, prolog: bool) -> Pred:
    name = typed.removeprefix(DENIED)
    odd = "-" in name or name[0].isupper() if prolog else "-" in name and not HYPHENATED.fullmatch(name)
    if odd or name == "not":
        raise NotFlat
    return Pred(name, arity, DENIED if name != typed else "")
