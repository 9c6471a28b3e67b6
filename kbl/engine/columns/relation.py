"""A relation held as one array of codes for each argument."""

from __future__ import annotations

import random
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import chain
from operator import itemgetter
from typing import Any, TypeVar

import numpy as np

from kbl.analysis.core import Positions
from kbl.engine.codebook import Codebook
from kbl.engine.columns.coding import decode, encode
from kbl.engine.columns.hashing import distinct
from kbl.engine.columns.index import KeyIndex
from kbl.engine.columns.keys import CHUNK, Array, Bounds, Columns, Packer, bounds_of
from kbl.engine.relations import Index, Patched, Relation, group_into
from kbl.logic.terms import Row

T = TypeVar("T")

_SCANS = 64
"""Scanning a column this many times costs about as much as sorting it once."""


class ColumnSet:
    """Its rows are distinct. A relation without arguments has one column of zeros, so that it has a length."""

    def __init__(self, arity: int, columns: Columns, book: Codebook, bounds: Sequence[Bounds] | None = None) -> None:
        self.arity, self.columns, self.book = arity, columns, book
        self._memo: dict[Any, Any] = {("bounds", position): pair for position, pair in enumerate(bounds or ())}

    @classmethod
    def of_repeating(cls, arity: int, columns: Columns, book: Codebook) -> ColumnSet:
        """From columns in which a row may stand more than once."""
        packer = Packer([bounds_of(column) for column in columns])
        return cls(arity, packer.unpack(distinct([packer.pack(columns)])), book, packer.bounds)

    def memo(self) -> dict[Any, Any]:
        return self._memo

    def cached(self, key: Any, make: Callable[[], T]) -> T:
        found: T = self._memo[key] if key in self._memo else self._memo.setdefault(key, make())
        return found

    def __len__(self) -> int:
        return len(self.columns[0])

    def pieces(self) -> Iterable[Columns]:
        """All the rows, in one or more sets of columns."""
        return [self.columns]

    def rows(self, which: Any) -> Iterator[Row]:
        decoded = [decode(column[which], self.book) for column in self.columns]
        return zip(*decoded, strict=True) if self.arity else iter([()] * len(decoded[0]))

    def __iter__(self) -> Iterator[Row]:
        return chain.from_iterable(self.rows(slice(start, start + CHUNK)) for start in range(0, len(self), CHUNK))

    def __contains__(self, row: Any) -> bool:
        if not self.arity:
            return len(self) > 0
        return bool(self.index(tuple(range(self.arity))).get(row if self.arity > 1 else row[0], ()))

    def sample(self, count: int) -> Iterable[Row]:
        return self.rows(np.array(random.Random(0).sample(range(len(self)), min(count, len(self))), dtype=np.int64))

    def index(self, positions: Positions) -> Index:
        return self.cached(positions, lambda: _LazyIndex(self, positions))

    def bounds(self, position: int) -> Bounds:
        return self.cached(("bounds", position), lambda: bounds_of(self.columns[position]))

    def by_key(self, positions: Positions) -> KeyIndex:
        return self.cached(
            ("key", positions),
            lambda: KeyIndex([self.columns[i] for i in positions], [self.bounds(i) for i in positions]),
        )

    def codes_at(self, positions: Iterable[int], values: Row) -> list[int] | None:
        """The codes that these values would have at these positions. None if one of them cannot stand there."""
        codes = []
        for position, value in zip(positions, values, strict=True):
            low, high = self.bounds(position)  # first, since a table's values get their codes when its column is read
            if (code := self.book.find(value)) is None or not low <= code <= high:
                return None
            codes.append(code)
        return codes

    def position_of(self, row: Row) -> int | None:
        """Where the row first stands in the columns."""
        if not len(self) or (codes := self.codes_at(range(self.arity), row)) is None:
            return None
        index = self.by_key(tuple(range(self.arity)))
        found = index.in_key_order(-1, self.cached("positions", lambda: np.arange(len(self))))[index.span(codes)]
        return int(found.min()) if len(found) else None

    def keeping(self, mask: Array) -> ColumnSet:
        return self if mask.all() else ColumnSet(self.arity, [c.compress(mask) for c in self.columns], self.book)

    def with_key(self, positions: Positions, codes: Sequence[int]) -> Columns:
        """The rows that have these codes. Scans for them until the scans have cost as much as an index would."""
        scans = self._memo["scans", positions] = self._memo.get(("scans", positions), 0) + 1
        if not len(self) or (scans <= _SCANS and ("key", positions) not in self._memo):
            masks = [self.columns[position] == code for position, code in zip(positions, codes, strict=True)]
            rows = np.flatnonzero(masks[0] if len(masks) == 1 else np.logical_and.reduce(masks))
            return [column.take(rows) for column in self.columns]
        index = self.by_key(positions)
        span = index.span(codes)
        return [index.in_key_order(*pair)[span] for pair in enumerate(self.columns)]

    def where(self, constants: tuple[tuple[int, int], ...], repeats: tuple[tuple[int, int], ...] = ()) -> ColumnSet:
        """The rows with given codes at some positions, and equal codes at some pairs of positions."""

        def select() -> ColumnSet:
            rows = ColumnSet(self.arity, self.with_key(*zip(*constants, strict=True)), self.book) if constants else self
            masks = [rows.columns[a] == rows.columns[b] for a, b in repeats]
            return rows.keeping(np.logical_and.reduce(masks)) if masks else rows

        return self.cached(("where", constants, repeats), select) if constants or repeats else self


class LazySet(ColumnSet):
    """Rows in some more compact form. `pieces` turns them into columns, if someone reads those."""

    def __init__(
        self,
        arity: int,
        size: int,
        pieces: Callable[[], Iterable[Columns]],
        book: Codebook,
        bounds: Sequence[Bounds] = (),
    ) -> None:
        self.arity, self.book, self._size = arity, book, size
        self._pieces: Callable[[], Iterable[Columns]] | None = pieces
        self._memo = {("bounds", position): pair for position, pair in enumerate(bounds)}

    def __len__(self) -> int:
        return self._size

    def pieces(self) -> Iterable[Columns]:
        pieces = self._pieces
        return pieces() if pieces else super().pieces()

    def __getattr__(self, name: str) -> Columns:
        if name != "columns":
            raise AttributeError(name)
        columns, done = [np.empty(self._size, dtype=np.int32) for _ in range(self.arity or 1)], 0
        for piece in self.pieces():
            if len(piece[0]) == self._size:
                columns = list(piece)
                break
            for column, codes in zip(columns, piece, strict=True):
                column[done : done + len(codes)] = codes
            done += len(piece[0])
        self.columns, self._pieces = columns, None
        return columns


class _LazyIndex:
    """Serves the row executor: decodes each group when it is first asked for, and all of them once many have been."""

    def __init__(self, relation: ColumnSet, positions: Positions) -> None:
        self._relation, self._positions = relation, positions
        self._groups: dict[Any, list[Row]] = {}
        self._whole = not len(relation)

    def get(self, key: Any, default: Any) -> Any:
        whole = self._whole  # read first: another thread may be putting all the groups in place
        group = self._groups.get(key)
        if group is None and not whole:
            if len(self._groups) * 16 > len(self._relation):
                self._groups, self._whole = group_into({}, self._relation, self._positions), True
                return self._groups.get(key, default)
            group = self._groups[key] = self._decode(key if len(self._positions) > 1 else (key,))
        return group or default

    def _decode(self, values: Row) -> list[Row]:
        relation = self._relation
        if (codes := relation.codes_at(self._positions, values)) is None:
            return []
        columns, value = relation.with_key(self._positions, codes), relation.book.value
        return list(zip(*(map(value, column.tolist()) for column in columns), strict=True))


def as_columns(rows: Collection[Row], arity: int, book: Codebook) -> ColumnSet:
    """`rows` are distinct."""
    if isinstance(rows, ColumnSet) and rows.book is book:
        return rows
    memo = rows.memo() if hasattr(rows, "memo") and len(rows) else {}
    if book not in memo:
        if type(rows) is Patched:
            memo[book] = changed_columns(rows.base, rows.added, rows.removed, book)
        else:
            columns = [encode(list(map(itemgetter(position), rows)), book) for position in range(arity)]
            memo[book] = ColumnSet(arity, columns or [np.zeros(len(rows), dtype=np.int32)], book)
        memo["columns"] = memo[book]
    return memo[book]  # type: ignore[no-any-return]


def changed_columns(relation: Relation, add: Collection[Row], remove: Collection[Row], book: Codebook) -> Relation:
    example = next(chain(relation.sample(1), remove, getattr(add, "sample", lambda _: add)(1)), None)
    if example is None:
        return relation
    arity = len(example)
    kept, added = as_columns(relation, arity, book), as_columns(add, arity, book)
    if len(remove) and len(kept):
        positions = tuple(range(len(kept.columns)))
        kept = kept.keeping(as_columns(remove, arity, book).by_key(positions).counts(kept.columns) == 0)
    if not len(added):
        return kept
    return ColumnSet.of_repeating(arity, list(map(np.concatenate, zip(kept.columns, added.columns, strict=True))), book)
