"""Writes a random program in other numbers: each value times a unit, which changes nothing but the engine's coding."""

import re
from decimal import Decimal

import kbl

UNITS = [
    *(2**28, 2**29, 2**30),  # keys too wide for one integer; about the largest value that is its own code
    *(10**7 + 1, 10**14 + 1, 2**52 + 1, 2**62, 10**30 + 1),  # about what floats and machine integers hold
    *map(Decimal, ["0.1", "0.25", "0.000000007", "1234567.8901234", "0.10000000000000000001"]),
]


def scaled(text, unit):
    if unit == 1:
        return text
    text = re.sub(r"\((\w+) // (\w+)\)", r"(\1 // \2 * 1)", text).replace("count{", "1 * count{")
    text = re.sub(r"\((\w+) \* (\w+)\)", r"(\1 * (\2 // 1))", text)
    return re.sub(r"(?<![\w/])[0-4]\b", lambda digit: _times(int(digit[0]), unit), text)


def _times(value, unit):
    return f"{value * unit:f}" if isinstance(unit, Decimal) else str(value * unit)


def unscaled(row, unit):
    values = {value * unit: value for value in range(4)} | {kbl.ANY: kbl.ANY}
    return tuple(values[value] for value in row)
