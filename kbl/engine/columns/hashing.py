"""A hash table that takes many keys at a time."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from kbl.engine.columns.keys import CHUNK, Array, sorted_distinct, words_of

_MIXER = np.uint64(0x9E3779B97F4A7C15)  # 2⁶⁴ divided by the golden ratio
_SLOTS_PER_KEY = 3


def _hashes(keys: Array) -> Array:
    first, *others = words_of(keys)
    mixed: Array = np.multiply(first, _MIXER, dtype=np.uint64, casting="unsafe")
    for word in others:
        mixed ^= mixed >> np.uint64(32)
        np.add(mixed, word, out=mixed, dtype=np.uint64, casting="unsafe")
        mixed *= _MIXER
    return mixed


def distinct(parts: Sequence[Array]) -> Array:
    """Each key once. May reorder a part. Integers are quick to sort, and byte strings are not."""
    wide = parts[0].dtype.kind == "S"
    if wide and len(sorted_distinct(np.concatenate(list(map(_hashes, parts))))) < sum(map(len, parts)):
        return KeyTable.of(*parts).keys
    keys = np.concatenate(parts) if len(parts) > 1 else parts[0]
    return keys if wide else sorted_distinct(keys)


class KeyTable:
    """Numbers different keys 0, 1, 2… All keys probe at once, and those that meet another key probe again."""

    def __init__(self, dtype: np.dtype[Any]) -> None:
        self._size = 0
        self._keys = np.zeros(1, dtype)
        self._slots = np.full(2, -1, dtype=np.int32)

    @classmethod
    def of(cls, *parts: Array) -> KeyTable:
        table = cls(parts[0].dtype)
        table._reserve(sum(map(len, parts)))
        for keys in parts:
            table.add(keys)
        return table

    @property
    def keys(self) -> Array:
        """In the order of their numbers. Later additions leave the array as it is."""
        return self._keys[: self._size]

    def _homes(self, keys: Array) -> Array:
        mixed = _hashes(keys)
        mixed >>= np.uint64(65 - len(self._slots).bit_length())
        return mixed.view(np.int64)

    def find(self, keys: Array) -> Array:
        """Each key's number, or -1."""
        places = self._homes(keys)
        numbers = held = self._slots.take(places)
        seeking, step = None, 0
        while len(again := np.flatnonzero((self._keys.take(held) != keys) & (held >= 0))):
            seeking, step = again if seeking is None else seeking.take(again), step + 1
            keys, places = keys.take(again), places.take(again) + step
            numbers[seeking] = held = self._slots.take(places, mode="wrap")
        return numbers

    def add(self, keys: Array) -> Array:
        """The keys that are new, each once."""
        before = self._size
        for start in range(0, len(keys), CHUNK):
            self._add(keys[start : start + CHUNK])
        return self.keys[before:]

    def _add(self, keys: Array) -> None:
        # Each key claims a slot under a provisional number. Those that get one are then numbered without gaps.
        self._reserve(self._size + len(keys))
        first = self._size
        self._keys[first : first + len(keys)] = keys
        numbers = np.arange(first, first + len(keys), dtype=np.int32)
        places = self._settle(keys, numbers)
        new = np.flatnonzero(self._slots.take(places) == numbers)
        self._size += len(new)
        if len(new) < len(keys):
            self._slots[places.take(new)] = numbers[: len(new)]
            self._keys[first : self._size] = keys.take(new)

    def _settle(self, keys: Array, numbers: Array) -> Array:
        """The slot of each key: the one that has it already, or a free one, which gets its number."""
        slots, step = self._slots, 0
        settled = places = self._homes(keys)
        seeking = None
        while True:
            free = np.flatnonzero(slots.take(places) < 0)
            slots[places.take(free)] = numbers.take(free)
            again = np.flatnonzero(self._keys.take(slots.take(places)) != keys)
            if not len(again):
                return settled
            seeking, step = again if seeking is None else seeking.take(again), step + 1
            keys, numbers = keys.take(again), numbers.take(again)
            settled[seeking] = places = (places.take(again) + step) & (len(slots) - 1)

    def _reserve(self, count: int) -> None:
        if count * _SLOTS_PER_KEY <= len(self._slots):
            return
        # Growing by much saves entering the keys again and again, but not at any price in memory.
        room = max(count, min(4 * self._size, self._size + 16 * CHUNK))
        old, self._size = self.keys, 0
        self._slots = np.full(1 << (room * _SLOTS_PER_KEY).bit_length(), -1, dtype=np.int32)
        self._keys = np.empty(len(self._slots) // _SLOTS_PER_KEY + 1, old.dtype)
        self.add(old)
