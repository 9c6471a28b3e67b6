"""A relation held as one array of codes for each argument."""

from __future__ import annotations

import random
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import chain
from operator import itemgetter
from typing import Any

import numpy as np

from kbl.analysis.core import Positions
from kbl.engine.codebook import Codebook
from kbl.engine.columns.coding import decode, encode
from kbl.engine.columns.index import CHUNK, KeyIndex
from kbl.engine.columns.keys import Array, Bounds, Columns, Packer, bounds_of, sorted_distinct
from kbl.engine.relations import Index, Patched, Relation, group_into
from kbl.logic.terms import Row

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
        return cls(arity, packer.unpack(sorted_distinct(packer.pack(columns))), book, packer.bounds)

    def memo(self) -> dict[Any, Any]:
        return self._memo

    def _cached(self, key: Any, make: Callable[[], Any]) -> Any:
        if key not in self._memo:
            self._memo[key] = make()
        return self._memo[key]

    def __len__(self) -> int:
        return len(self.columns[0])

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
        return self._memo.get(positions) or self._memo.setdefault(positions, _LazyIndex(self, positions))  # type: ignore[no-any-return]

    def bounds(self, position: int) -> Bounds:
        return self._cached(("bounds", position), lambda: bounds_of(self.columns[position]))  # type: ignore[no-any-return]

    def by_key(self, positions: Positions) -> KeyIndex:
        return self._cached(  # type: ignore[no-any-return]
            ("key", positions),
            lambda: KeyIndex([self.columns[i] for i in positions], [self.bounds(i) for i in positions]),
        )

    def position_of(self, row: Row) -> int | None:
        """Where the row first stands in the columns."""
        codes: list[Any] = [self.book.find(value) for value in row]
        if None in codes or not len(self):
            return None
        index = self.by_key(tuple(range(self.arity)))
        found = index.in_key_order(-1, self._cached("positions", lambda: np.arange(len(self))))[index.span(codes)]
        return int(found.min()) if len(found) else None

    def keeping(self, mask: Array) -> ColumnSet:
        return self if mask.all() else ColumnSet(self.arity, [c.compress(mask) for c in self.columns], self.book)

    def where(self, constants: tuple[tuple[int, int], ...], repeats: tuple[tuple[int, int], ...] = ()) -> ColumnSet:
        """The rows with given codes at some positions, and equal codes at some pairs of positions."""

        def select() -> ColumnSet:
            masks = [self.columns[position] == code for position, code in constants]
            return self.keeping(np.logical_and.reduce(masks + [self.columns[a] == self.columns[b] for a, b in repeats]))

        return self._cached(("where", constants, repeats), select) if constants or repeats else self


class PackedSet(ColumnSet):
    """Disjoint arrays of keys, which are unpacked only if someone reads the columns."""

    def __init__(self, arity: int, packed: Sequence[tuple[Packer, Array]], book: Codebook) -> None:
        self.arity, self.book, self._packed = arity, book, packed
        self._size = sum(len(keys) for _, keys in packed)
        self._memo = {("bounds", i): pair for i, pair in enumerate(packed[0][0].bounds)} if len(packed) == 1 else {}

    @classmethod
    def joining(cls, parts: Sequence[Relation], arity: int, book: Codebook) -> PackedSet:
        """For disjoint parts."""
        packed: list[tuple[Packer, Array]] = []
        for part in parts:
            if isinstance(part, PackedSet) and part._packed:
                packed += part._packed
            else:
                columns = as_columns(part, arity, book).columns
                packed.append((packer := Packer(list(map(bounds_of, columns))), packer.pack(columns)))
        return cls(arity, packed, book)

    def __len__(self) -> int:
        return self._size

    def __getattr__(self, name: str) -> Columns:
        if name != "columns":
            raise AttributeError(name)
        if parts := [packer.unpack(keys) for packer, keys in self._packed]:
            self.columns = parts[0] if len(parts) == 1 else list(map(np.concatenate, zip(*parts, strict=True)))
            self._packed = ()
        return self.columns


class _LazyIndex:
    """Serves the row executor: decodes each group when it is first asked for, and all of them once many have been."""

    def __init__(self, relation: ColumnSet, positions: Positions) -> None:
        self._relation, self._positions = relation, positions
        self._groups: dict[Any, list[Row]] = {}
        self._whole = not len(relation)

    def get(self, key: Any, default: Any) -> Any:
        group = self._groups.get(key)
        if group is None and not self._whole:
            if len(self._groups) * 16 > len(self._relation):
                self._groups, self._whole = group_into({}, self._relation, self._positions), True
                return self._groups.get(key, default)
            group = self._groups[key] = self._decode(key if len(self._positions) > 1 else (key,))
        return group or default

    def _decode(self, values: Row) -> list[Row]:
        relation = self._relation
        codes: list[Any] = [relation.book.find(value) for value in values]
        if None in codes:
            return []
        if len(self._groups) < _SCANS and ("key", self._positions) not in relation.memo():
            masks = [relation.columns[position] == code for position, code in zip(self._positions, codes, strict=True)]
            return list(relation.rows(np.flatnonzero(np.logical_and.reduce(masks))))
        index = relation.by_key(self._positions)
        span, value = index.span(codes), relation.book.value
        columns = (map(value, index.in_key_order(*pair)[span].tolist()) for pair in enumerate(relation.columns))
        return list(zip(*columns, strict=True))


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
