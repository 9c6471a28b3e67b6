"""Removes the differences between cells that nobody can see."""

import unicodedata
from collections.abc import Sequence
from operator import methodcaller

from kbl.tables.table import Column

_INVISIBLE = {"\u00a0": " ", "\u200b": "", "\ufeff": "", "\0": ""}


def tidy(cells: Sequence[str]) -> list[str]:
    """Without stray spaces, and with accents composed."""
    text = "".join(cells)
    if any(map(text.__contains__, _INVISIBLE)):
        cells = list(map(methodcaller("translate", str.maketrans(_INVISIBLE)), cells))
    stripped = list(map(str.strip, cells))
    return stripped if text.isascii() else composed(stripped)


def tidied(column: Column) -> Column:
    cells = tidy(column.values)
    return column.replacing(cells if all(cells) else [cell or None for cell in cells])


def composed(cells: list[str]) -> list[str]:
    if unicodedata.is_normalized("NFC", "\n".join(cells)):
        return cells
    return [unicodedata.normalize("NFC", cell) for cell in cells]
