"""Codes a column whose cells are stretches of a file's bytes. It reads them eight at a time, as machine words."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from kbl.tables.arrays import Array, number_column
from kbl.tables.plain_numbers import WHOLE_DIGITS, from_bytes, joined
from kbl.tables.table import Column

_BLOCK = 1 << 15
"""So many words, and what is made of them, stay in the processor's cache."""
_LONG_CELL = 64
_FEW_ROWS = 500
_EACH_BYTE = 0x0101010101010101
_MIXER = 0x9E3779B97F4A7C15  # 2⁶⁴ divided by the golden ratio
_POWERS = 10 ** np.arange(9, dtype=np.uint64)


class Spans(NamedTuple):
    """In the order of the file, which holds no NUL and no carriage return."""

    data: bytes
    starts: Array
    lengths: Array

    def blocks(self, longest: int) -> Iterator[tuple[slice, Array, Array]]:
        """Some rows, their lengths, and for each a row of words that begins with its cell."""
        size = 8 * _words_for(longest)
        windows: Array = np.ndarray(max(0, len(self.data) - size + 1), f"V{size}", self.data, strides=(1,))
        step = 8 * _BLOCK // size
        for first in range(0, len(self.starts), step):
            starts = self.starts[rows := slice(first, first + step)].astype(np.intp)
            found = windows[starts[: starts.searchsorted(len(windows))]]
            if last := [self.data[start:].ljust(size) for start in starts[len(found) :].tolist()]:
                found = np.concatenate([found, np.frombuffer(b"".join(last), found.dtype)])
            yield rows, self.lengths[rows], found.view("<u8").reshape(len(starts), -1)


def _words_for(length: int) -> int:
    return max(1, -(-length // 8))


def column_of(cells: Spans, numeric: bool) -> Column:
    """Cells are inside their quotes. If they may be `numeric` and all are plain numbers, they are read as such."""
    longest = int(cells.lengths.max())
    if numeric and 0 < longest <= WHOLE_DIGITS and (whole := _whole_numbers(cells, longest)) is not None:
        return number_column("", whole, cells.lengths == 0)
    if longest > _LONG_CELL and longest > min(6 * cells.lengths.mean(), 4 * _LONG_CELL):
        stretches = map(slice, cells.starts.tolist(), (cells.starts + cells.lengths).tolist())
        column = Column.of("", list(map(cells.data.__getitem__, stretches)), "spelled")
        return replace(column, values=_texts(b"\r".join([*column.values, b""])), codes=np.array(column.codes, np.int32))
    spellings, codes = _coded(cells, longest)
    return (numeric and from_bytes("", spellings, codes)) or Column("", _texts(joined(spellings)), codes, "spelled")


def _whole_numbers(cells: Spans, longest: int) -> Array | None:
    """If each cell has only digits, and no needless 0 in front."""
    numbers = np.empty(len(cells.starts), dtype=np.int32 if longest < 10 else np.int64)
    for rows, lengths, words in cells.blocks(longest):
        for position, word in enumerate(words.T):
            digits, count = word ^ ord("0") * _EACH_BYTE, np.clip(lengths - 8 * position, 0, 8)
            if not position and ((digits.astype(np.uint8) == 0) & (count > 1)).any():
                return None
            digits <<= (64 - 8 * count).astype(np.uint64)
            if int(np.bitwise_or.reduce((digits + (128 - 10) * _EACH_BYTE) | digits)) & 128 * _EACH_BYTE:
                return None
            for bits, mask in (8, 0x00FF00FF00FF00FF), (16, 0x0000FFFF0000FFFF), (32, 0xFFFFFFFF):
                digits *= (10 ** (bits // 8) << bits) + 1  # joins neighbours into numbers of twice as many digits
                digits >>= bits
                digits &= mask
            numbers[rows] = numbers[rows].astype(np.uint64) * _POWERS.take(count) + digits if position else digits
    return numbers


def _coded(cells: Spans, longest: int) -> tuple[Array, Array]:
    """The different cells as byte strings, in the order of their first rows, and each row's position among them."""
    words = np.empty((len(cells.starts), _words_for(longest)), dtype="<u8")
    masks = (255 * np.tri(longest + 1, words.strides[0], -1, dtype=np.uint8)).view("<u8")
    for rows, lengths, found in cells.blocks(longest):
        np.bitwise_and(found, masks.take(lengths, axis=0), out=words[rows])
    first = _first_alike(words)
    firsts = np.flatnonzero(first == np.arange(len(first), dtype=np.int32))
    positions = np.empty(len(first), dtype=np.int32)
    positions[firsts] = np.arange(len(firsts))
    return words.take(firsts, axis=0).view(f"S{words.strides[0]}").ravel(), positions[first]


def _first_alike(words: Array) -> Array:
    """For each row, the first that equals it. One that meets another in its slot of a hash table tries a new table."""
    rows, width = np.arange(len(words), dtype=np.int32), words.shape[1]
    first, salt = np.empty_like(rows), 0
    while len(rows) > _FEW_ROWS:
        bits, salt, clashes = len(rows).bit_length(), salt + 1, []
        table = np.full(1 << bits, -1, dtype=np.int32)
        for block in np.array_split(rows, len(rows) * width // _BLOCK + 1):
            own = words.take(block, axis=0)
            slots = _hashes(own, salt, bits)
            met = table.take(slots)
            if len(new := np.flatnonzero(met < 0)[::-1]):  # of several writes to one slot, the last stays
                table[slots.take(new)] = block.take(new)
                met = table.take(slots)
            first[block] = met
            differing = np.flatnonzero(words.take(met, axis=0) != own) // width
            clashes.append(block.take(differing[np.diff(differing, prepend=-1) > 0]))
        rows = np.concatenate(clashes)
    seen: dict[bytes, int] = {}
    first[rows] = list(map(seen.setdefault, words[rows].view(f"S{8 * width}").ravel().tolist(), rows.tolist()))
    return first


def _hashes(words: Array, salt: int, bits: int) -> Array:
    mixed = np.full(len(words), salt * _MIXER % 2**64, dtype=np.uint64)
    for word in words.T:
        mixed ^= word
        mixed *= _MIXER
        mixed ^= mixed >> 32
    mixed *= _MIXER
    mixed >>= 64 - bits
    return mixed.view(np.int64)


def _texts(cells: bytes) -> list[str]:
    return cells.decode().replace('""', '"').split("\r")[:-1]
