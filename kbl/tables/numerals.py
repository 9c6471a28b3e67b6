"""Numbers as people write them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from decimal import Decimal
from functools import cache

from kbl.logic.terms import Number
from kbl.logic.values import EXACT, canonical_number, parse_number

PLAIN = r"-?(?:0|[1-9][0-9]{0,999})(?:\.[0-9]{1,999})?"
"""A number as a `.kb` file has it."""
MARKS = {"decimal_point": ".", "decimal_comma": ","}
"""The column types that say how to read 1.234 and 1,234. Such a column holds numbers."""

_CURRENCIES = "$€£¥₹₩"
_NARROW = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | str.maketrans("−￥’\u00a0\u202f\u2009", "-¥'   ")
_STARTS = frozenset(f"-+−＋－(（.．,，0123456789０１２３４５６７８９￥＄{_CURRENCIES}")
_WORD_OR_DATE = re.compile(r"\d[-/:]|[^\W\d_eE]")
_CODE = re.compile(r"0[0-9]+|\+[0-9]{7,}|[0-9]{17}[Xx]")
_ADDRESS = re.compile(r"(?:(?:25[0-5]|2[0-4][0-9]|1?[0-9]{1,2})(?:\.|$)){4}")
_is_plain = re.compile(PLAIN).fullmatch
reads_either_way = re.compile(r"[^0-9]*[1-9][0-9]{0,2}[.,][0-9]{3}[^0-9]*").fullmatch
"""A number whose one mark may stand before decimals or thousands."""


@cache
def _pattern(mark: str) -> re.Pattern[str]:
    other = "," if mark == "." else "."
    thousands = rf"[1-9][0-9]{{0,2}}(?P<gap>[{other}' ])[0-9]{{3}}(?:(?P=gap)[0-9]{{3}})*"
    lakhs = rf"[1-9][0-9]?(?:[{other}][0-9]{{2}})+[{other}][0-9]{{3}}" if mark == "." else "(?!)"
    return re.compile(
        rf"(?P<bracket>\()?(?P<sign>[-+]?)(?:[{_CURRENCIES}] ?(?P<late_sign>-?))?(?=[{mark}]?[0-9])"
        rf"(?P<whole>{thousands}|{lakhs}|[0-9]*)(?:[{mark}](?P<part>[0-9]*))?(?P<exponent>[eE][-+]?[0-9]{{1,3}})?"
        rf"(?: ?(?P<percent>%)| ?[{_CURRENCIES}])?(?(bracket)\))"
    )


def read_number(cell: str, mark: str) -> Number | None:
    """`mark` stands before the decimals. `25%` is 0.25, `$1,200` is 1200, and `(5)` is -5, as in accounts."""
    if _is_plain(cell) and (mark == "." or "." not in cell):
        return parse_number(cell)
    found = len(cell) < 2000 and not _WORD_OR_DATE.search(cell) and _pattern(mark).fullmatch(cell.translate(_NARROW))
    if not found or _ADDRESS.fullmatch(cell):
        return None
    sign = "-" if found["bracket"] or "-" in (found["sign"], found["late_sign"]) else ""
    number = Decimal(f"{sign}{re.sub('[^0-9]', '', found['whole'])}.{found['part'] or ''}{found['exponent'] or ''}")
    return canonical_number(number.scaleb(-2, EXACT) if found["percent"] else number)


def plain_readings(cells: Iterable[str]) -> dict[str, Number]:
    """Those of the cells that would be numbers in a `.kb` fact."""
    return {cell: parse_number(cell) for cell in filter(_is_plain, cells)}


def readings(cells: Iterable[str], mark: str) -> dict[str, Number]:
    """Those of the cells that are numbers."""
    return {cell: number for cell in candidates(cells) if (number := read_number(cell, mark)) is not None}


def candidates(cells: Iterable[str]) -> list[str]:
    """Those of the cells that begin as a number may."""
    return [cell for cell in cells if cell and cell[0] in _STARTS]


def first_code(cells: Iterable[str]) -> str | None:
    """The first cell that has a number's digits and yet is none: `007`, a phone number, an identity number with X."""
    return next(filter(_CODE.fullmatch, cells), None)


def first_formatted(cells: Iterable[str]) -> str | None:
    """The first that a reader would take for a number, such as `(5)`, `1,200` or `5-`."""
    return next((cell for cell in cells if read_number(cell.removesuffix("-"), ".") is not None), None)


def has_units(cells: Iterable[str]) -> bool:
    return any(map("".join(cells).__contains__, f"({_CURRENCIES}"))


def mixes_currencies(cells: Iterable[str]) -> bool:
    text = "".join(cells)
    return sum(symbol in text for symbol in _CURRENCIES) > 1


def proven_mark(cells: Sequence[str]) -> str | None:
    """The decimal mark, if a sample of the cells reads as numbers with that one only."""
    marked = [cell for cell in cells[:1000] if "." in cell or "," in cell]
    fitting = [mark for mark in ".," if all(read_number(cell.strip(), mark) is not None for cell in marked)]
    return fitting[0] if len(fitting) == 1 else None
