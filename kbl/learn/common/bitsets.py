"""A set of rows as a Python integer with one bit a row, so that an intersection is one `&`."""

import numpy as np

from kbl.engine.columns.keys import Array


def as_set(mask: Array) -> int:
    return int.from_bytes(np.packbits(mask, bitorder="little").tobytes(), "little")


def as_mask(members: int, count: int) -> Array:
    data = np.frombuffer(members.to_bytes(count // 8 + 1, "little"), np.uint8)
    return np.unpackbits(data, count=count, bitorder="little").view(bool)
