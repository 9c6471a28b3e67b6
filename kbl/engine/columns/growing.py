"""A relation under construction, as a few sorted runs of packed rows."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from kbl.engine.codebook import Codebook
from kbl.engine.columns.index import CHUNK
from kbl.engine.columns.keys import Array, Bounds, Columns, Packer, bounds_of, missing_from, sorted_distinct
from kbl.engine.columns.relation import ColumnSet, as_columns
from kbl.engine.relations import Relation

_FLAGS_ALWAYS, _FLAGS_PER_ROW = 1 << 22, 16


class _Run:
    def __init__(self, keys: Array, owner: GrowingColumns) -> None:
        self.keys, self._packer, self._arity, self._book = keys, owner.packer, owner.arity, owner.book

    @cached_property
    def rows(self) -> ColumnSet:
        return ColumnSet(self._arity, self._packer.unpack(self.keys), self._book, self._packer.bounds)


class GrowingColumns:
    """Runs shrink geometrically, so a row is merged only a few times.

    Where the possible keys are few enough, a table of flags says which are present, and spares searching the runs.
    """

    def __init__(self, arity: int, book: Codebook) -> None:
        self.arity, self.book = arity, book
        self.packer = Packer([(0, 0)] * max(arity, 1))
        self.offered: list[Array] = []
        self.offered_rows = 0
        self._runs: list[_Run] = []
        self._flags: Array | None = None
        self._size = self.compacted = 0

    def __len__(self) -> int:
        return self._size

    def offer(self, rows: Relation) -> None:
        if len(rows):
            self.offer_columns(as_columns(rows, self.arity, self.book).columns)

    def offer_columns(self, columns: Columns) -> None:
        self.make_room([bounds_of(column) for column in columns])
        keys = self.packer.pack(columns)
        if self._flags is None and self.packer.span <= max(
            _FLAGS_ALWAYS, _FLAGS_PER_ROW * (self._size + self.offered_rows)
        ):
            self._flags = np.zeros(self.packer.span, dtype=bool)
            for run in self._runs:
                self._flags[run.keys] = True
            keys = np.concatenate([*self.offered, keys])
            self.offered, self.offered_rows = [], 0
        if self._flags is not None:
            keys = keys.compress(~self._flags.take(keys))
            self._flags[keys] = True
        if len(keys):
            self.offered.append(keys)
            self.offered_rows += len(keys)
        if self.offered_rows > 4 * self.compacted + 64 * CHUNK:  # keep repeats from filling the memory
            self.offered = [self._new_keys()]
            self.offered_rows = self.compacted = len(self.offered[0])

    def make_room(self, bounds: Sequence[Bounds]) -> None:
        old = self.packer
        if not self._size and not self.offered:
            self.packer, self._flags = (
                (old, self._flags) if old.span > 1 and old.covers(bounds) else (Packer(bounds), None)
            )
        elif not old.covers(bounds):
            self.packer, self._flags = Packer(list(map(_widened, old.bounds, bounds))), None
            self.offered = [self.packer.pack(old.unpack(keys)) for keys in self.offered]
            self._runs = [_Run(self.packer.pack(old.unpack(run.keys)), self) for run in self._runs]

    def _new_keys(self) -> Array:
        return sorted_distinct(np.concatenate(self.offered) if len(self.offered) > 1 else self.offered[0])

    def advance(self) -> ColumnSet:
        keys = self._new_keys() if self.offered else self._no_keys()
        for run in self._runs if self._flags is None else ():
            keys = missing_from(run.keys, keys)
        self.offered, self.offered_rows, self.compacted = [], 0, 0
        new = _Run(keys, self)
        if len(keys):
            self._size += len(keys)
            self._runs.append(new)
            while len(self._runs) > 1 and len(self._runs[-2].keys) < 2 * len(self._runs[-1].keys):
                self._merge(2)
        return new.rows

    def _merge(self, count: int) -> None:
        keys = np.concatenate([run.keys for run in self._runs[-count:]])
        keys.sort(kind="stable")
        self._runs[-count:] = [_Run(keys, self)]

    def _no_keys(self) -> Array:
        return self.packer.pack([np.zeros(0, dtype=np.int32)] * len(self.packer.bounds))

    def parts(self) -> list[ColumnSet]:
        return [run.rows for run in self._runs]

    def total(self) -> ColumnSet:
        if len(self._runs) == 1:
            return self._runs[0].rows
        return _Run(np.concatenate([self._no_keys(), *(run.keys for run in self._runs)]), self).rows

    def waiting(self) -> ColumnSet:
        return _Run(self._new_keys() if self.offered else self._no_keys(), self).rows


def _widened(old: Bounds, new: Bounds) -> Bounds:
    """Room for both, and for as much more as the same bits hold, so that a creeping range is seldom repacked."""
    low, high = min(old[0], new[0]), max(old[1], new[1])
    spare = (1 << (high - low).bit_length()) - 1 - (high - low)
    below = spare if new[0] < old[0] and new[1] <= old[1] else spare // 2 if new[0] < old[0] else 0
    return max(low - below, -(2**30)), min(high + spare - below, 2**30)
