"""A relation under construction, as runs of packed rows."""

from __future__ import annotations

import threading
from collections.abc import Sequence

import numpy as np

from kbl.engine.codebook import Codebook
from kbl.engine.columns.hashing import KeyTable, distinct
from kbl.engine.columns.keys import CHUNK, Array, Bounds, Columns, Packer, bounds_of, kept
from kbl.engine.columns.relation import ColumnSet, LazySet, as_columns
from kbl.engine.relations import Relation

_FLAGS_ALWAYS, _FLAGS_PER_ROW = 1 << 22, 16


class GrowingColumns:
    """Where the possible keys are few enough, a table of flags says which are present; otherwise a hash table does."""

    def __init__(self, arity: int, book: Codebook) -> None:
        self._arity, self._book = arity, book
        self._packer = Packer([(0, 0)] * max(arity, 1))
        self.offered: list[Array] = []
        self.surely_offered = 0
        """How many different rows were on offer when they were last counted."""
        self._offered_rows = self._size = 0
        self._runs: list[Array] = []
        self._parts: dict[int, tuple[Array, ColumnSet]] = {}
        self._flags: Array | None = None
        self._table: KeyTable | None = None
        self._lock = threading.Lock()

    def __len__(self) -> int:
        return self._size

    def offer(self, rows: Relation) -> None:
        if len(rows):
            self.offer_columns(as_columns(rows, self._arity, self._book).columns)

    def offer_columns(self, columns: Columns) -> None:
        """Several threads may offer at once."""
        bounds, packer = [bounds_of(column) for column in columns], self._packer
        keys = packer.pack(columns) if packer.covers(bounds) else None
        with self._lock:
            if keys is None or packer is not self._packer:
                self._make_room(bounds)
                keys = self._packer.pack(columns)
            self._accept(keys)

    def _accept(self, keys: Array) -> None:
        affordable = max(_FLAGS_ALWAYS, _FLAGS_PER_ROW * (self._size + self._offered_rows))
        if self._flags is None and self._packer.span <= affordable:
            self._flags, self._table = np.zeros(self._packer.span, dtype=bool), None
            for run in self._runs:
                self._flags[run] = True
            keys = np.concatenate([*self.offered, keys])
            self.offered, self._offered_rows = [], 0
        if self._flags is not None:
            keys = kept(keys, ~self._flags.take(keys))
            self._flags[keys] = True
        if len(keys):
            self.offered.append(keys)
            self._offered_rows += len(keys)
        if self._offered_rows > 4 * self.surely_offered + 128 * CHUNK:  # keep repeats from filling the memory
            self._offered_rows = self.surely_offered = len(self._offered_keys())

    def _make_room(self, bounds: Sequence[Bounds]) -> None:
        old = self._packer
        if old.covers(bounds):
            return
        self._packer = Packer(list(map(_widened, old.bounds, bounds)) if self._size or self.offered else bounds)
        self._flags = self._table = None
        self.offered = [self._packer.pack(old.unpack(keys)) for keys in self.offered]
        self._runs = [self._packer.pack(old.unpack(run)) for run in self._runs]

    def _offered_keys(self) -> Array:
        """Each once."""
        if not self.offered:
            return self._packer.pack([np.zeros(0, dtype=np.int32)] * len(self._packer.bounds))
        self.offered = [distinct(self.offered)]
        return self.offered[0]

    def advance(self) -> ColumnSet:
        keys = self._offered_keys()
        self.offered, self._offered_rows, self.surely_offered = [], 0, 0
        if self._runs and self._flags is None:
            self._table = self._table or KeyTable.of(*self._runs)
            keys = self._table.add(keys).copy()
        if len(keys):
            self._size += len(keys)
            self._runs.append(keys)
        return self._rows(keys)

    def _merged_runs(self) -> list[Array]:
        """Runs shrink geometrically, so that a row is merged, and indexed anew, only a few times."""
        runs = self._runs
        while len(runs) > 4:
            count, size = 1, len(runs[-1])
            while count < len(runs) and len(runs[-count - 1]) < 2 * size:
                count, size = count + 1, size + len(runs[-count - 1])
            if count < 4:
                break
            runs[-count:] = [np.concatenate(runs[-count:])]
        return runs

    def _rows(self, *runs: Array) -> ColumnSet:
        packer = self._packer
        size, pieces = sum(map(len, runs)), lambda: map(packer.unpack, runs)
        return LazySet(self._arity, size, pieces, self._book, packer.bounds)

    def parts(self) -> list[ColumnSet]:
        """Each keeps its indexes for as long as its run stands."""
        with self._lock:
            self._parts = {id(run): self._parts.get(id(run)) or (run, self._rows(run)) for run in self._merged_runs()}
            return [rows for _, rows in self._parts.values()]

    def total(self) -> ColumnSet:
        return self._rows(*self._runs)

    def waiting(self) -> ColumnSet:
        return self._rows(self._offered_keys())


def _widened(old: Bounds, new: Bounds) -> Bounds:
    """Room for both, and for as much more as the same bits hold, so that a creeping range is seldom repacked."""
    low, high = min(old[0], new[0]), max(old[1], new[1])
    spare = (1 << (high - low).bit_length()) - 1 - (high - low)
    below = spare if new[0] < old[0] and new[1] <= old[1] else spare // 2 if new[0] < old[0] else 0
    return max(low - below, -(2**30)), min(high + spare - below, 2**30)
