"""A recursion whose passengers travel 64 to a word, so that one join step moves them all."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from kbl.analysis.core import CoreRule, Match
from kbl.engine.codebook import Codebook
from kbl.engine.columns.keys import CHUNK, Array, Bounds, Columns, Packer, sorted_distinct
from kbl.engine.columns.relation import ColumnSet, LazySet, as_columns
from kbl.engine.relations import Relation
from kbl.engine.rows.codegen import Relations
from kbl.logic.terms import Var

WORD = 6
"""A word has two to this power bits."""
_MOST_WORDS, _WORDS_PER_ROW = 1 << 21, 256


def words_for(rules: Sequence[CoreRule], first: ColumnSet, inputs: Relations) -> Packer | None:
    """Numbers every word that the recursion can reach from its first rows, if those are few enough to list."""
    bounds = [(0, first.bounds(0)[1] >> WORD)]
    for position in range(1, first.arity):
        found = [first.bounds(position), *(_bounds_of(rule, position, first, inputs) for rule in rules)]
        if None in found:
            return None
        lows, highs = zip(*found, strict=True)
        bounds.append((min(lows), max(highs)))
    packer = Packer(bounds)
    return packer if packer.span <= min(_MOST_WORDS, _WORDS_PER_ROW * len(first)) else None


def _bounds_of(rule: CoreRule, position: int, first: ColumnSet, inputs: Relations) -> Bounds | None:
    """Of the codes that the rule can add to a column."""
    arg = rule.args[position]
    if type(arg) is not Var:
        return (first.book.code(arg),) * 2
    for goal in rule.readings:
        if type(goal) is Match and arg in goal.variables:
            if goal.pred != rule.head:
                return as_columns(inputs[goal.pred], goal.pred.arity, first.book).bounds(goal.args.index(arg))
            if goal.args[position] == arg:
                return first.bounds(position)
    return None


class GrowingBits:
    """Its first argument is a ticket, of which the low bits pick a bit in a word and the others help pick the word.

    In the rows that `advance` gives, one row stands for all the new bits of a word, and its ticket is its own number.
    The rules hand that on unread, so each conclusion says which bits it brings.
    """

    surely_offered = 0

    def __init__(self, words: Packer, book: Codebook) -> None:
        self._words, self._book, self._arity = words, book, len(words.bounds)
        self._held, self._fresh = np.zeros((2, words.span), dtype=np.uint64)
        self._blocks = self._masks = np.zeros(0, dtype=np.uint64)
        self._size = 0
        self.offered: list[Array] = []

    def __len__(self) -> int:
        return self._size

    def offer(self, rows: Relation) -> None:
        tickets, *rest = as_columns(rows, self._arity, self._book).columns
        self._accept([tickets >> WORD, *rest], np.uint64(1) << (tickets & (1 << WORD) - 1).astype(np.uint64))

    def offer_columns(self, columns: Columns) -> None:
        numbers, *rest = columns
        self._accept([self._blocks.take(numbers), *rest], self._masks.take(numbers))

    def _accept(self, columns: Columns, masks: Array) -> None:
        keys = self._words.pack(columns)
        masks &= ~self._held.take(keys)
        if len(new := np.flatnonzero(masks > 0)):
            keys, masks = keys.take(new), masks.take(new)
            self._held[keys] |= masks  # where a key repeats this sets only some of its bits, which `advance` makes good
            np.bitwise_or.at(self._fresh, keys, masks)
            self.offered.append(keys)

    def advance(self) -> ColumnSet:
        keys = sorted_distinct(np.concatenate([np.zeros(0, dtype=np.int32), *self.offered]))
        self.offered, self._masks = [], self._fresh.take(keys)
        self._fresh[keys] = 0
        self._held[keys] |= self._masks
        self._size += int(np.bitwise_count(self._masks).sum())
        self._blocks, *rest = self._words.unpack(keys)
        return ColumnSet(self._arity, [np.arange(len(keys), dtype=np.int32), *rest], self._book)

    def total(self) -> ColumnSet:
        return self._rows(self._held & ~self._fresh)

    def waiting(self) -> ColumnSet:
        return self._rows(self._fresh)

    def _rows(self, table: Array) -> ColumnSet:
        keys, words = np.flatnonzero(table > 0), self._words
        masks = table.take(keys).astype("<u8", copy=False)

        def pieces() -> Iterator[Columns]:
            for start in range(0, len(keys), step := CHUNK // 16 + 1):
                flags = np.unpackbits(masks[start : start + step].view(np.uint8), bitorder="little")
                bits = np.flatnonzero(flags.view(bool))
                blocks, *rest = (column.take(bits >> 6) for column in words.unpack(keys[start : start + step]))
                yield [blocks << WORD | (bits & 63).astype(np.int32), *rest]

        return LazySet(self._arity, int(np.bitwise_count(masks).sum()), pieces, self._book)
