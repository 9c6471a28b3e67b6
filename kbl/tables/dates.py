"""Dates as people write them. kbl keeps them as ISO text, which sorts in time order."""

from __future__ import annotations

import datetime
import re
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any

_MONTH_NAMES = "january february march april may june july august september october november december"
_MONTHS = {name[:length]: number for number, name in enumerate(_MONTH_NAMES.split(), 1) for length in (3, 4, len(name))}
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?"
_DAY, _NAME, _YEAR = r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?", r"(?P<month>[a-z]{3,9})\.?", r"(?P<year>[1-9]\d{3})"
_LAYOUTS = (
    rf"{_YEAR}(?P<gap>[-/.])(?P<month>\d\d?)(?P=gap)(?P<day>\d\d?)",
    rf"{_YEAR} ?[年년] ?(?P<month>\d\d?) ?[月월] ?(?P<day>\d\d?) ?[日号일]?",
    rf"(?P<day>\d\d?)\. ?(?P<month>\d\d?)\. ?{_YEAR}",
    rf"(?P<first>\d\d?)(?P<gap>[-/])(?P<second>\d\d?)(?P=gap){_YEAR}",
    rf"{_WEEKDAY}{_DAY}[-/ ]{_NAME},?[-/ ]{_YEAR}",
    rf"{_WEEKDAY}{_NAME}[- ]{_DAY},?[- ]{_YEAR}",
)
_TIME = (
    r"(?:(?:T|,? +)(?P<hour>\d\d?)(?P<rest>:\d\d(?::\d\d(?:\.\d+)?)?) ?(?P<half>[ap]m)? ?(?P<zone>Z|UTC|[-+][\d:]+)?)?"
)
_SAMPLE = 20
DAY_FIRST = {"day_first": True, "month_first": False}
"""The column types that say how to read 01/02/2024. Such a column holds text."""

Moment = datetime.datetime
_is_iso = re.compile(r"[1-9][0-9]{3}-[0-9-]{5}(?:[T ][0-9:]{8})?").fullmatch
_is_count_of_days = re.compile(r"[1-9][0-9]{2,4}(?:\.[0-9]+)?").fullmatch
is_serial = re.compile(r"[2-5][0-9]{4}(?:\.[0-9]+)?").fullmatch
"""How a spreadsheet stores a day from 1954 to 2064."""
has_short_year = re.compile(r"(?:\d\d?/\d\d?/|\d\d\.\d\d\.|\d\d?[- ][A-Za-z]{3}[- ])\d\d(?: \d.*)?").fullmatch


@cache
def _patterns() -> list[re.Pattern[str]]:
    return [re.compile(layout + _TIME, re.IGNORECASE) for layout in _LAYOUTS]


def read_date(cell: str, day_first: bool) -> Moment | None:
    """`day_first` matters only for the likes of 01/02/2024."""
    try:
        if _is_iso(cell):
            return Moment.fromisoformat(cell)
        for pattern in _patterns():
            if found := pattern.fullmatch(cell):
                return _moment(found.groupdict(), day_first)
    except ValueError:  # there is no such day or time
        pass
    return None


def _moment(parts: dict[str, Any], day_first: bool) -> Moment:
    if "first" in parts:
        parts["day"], parts["month"] = (parts["first"], parts["second"])[:: 1 if day_first else -1]
    date = Moment(int(parts["year"]), _MONTHS.get(parts["month"].lower()) or int(parts["month"]), int(parts["day"]))
    if not parts["hour"]:
        return date
    hour = int(parts["hour"]) % 12 + 12 * (parts["half"].lower() == "pm") if parts["half"] else int(parts["hour"])
    zone = (parts["zone"] or "").upper().replace("UTC", "Z")
    return Moment.combine(date, datetime.time.fromisoformat(f"{hour:02}{parts['rest']}{zone}"))


def readings(cells: Iterable[str], day_first: bool) -> dict[str, Moment]:
    """Those of the cells that are dates."""
    return {cell: moment for cell in cells if (moment := read_date(cell, day_first))}


def from_serial(cell: str) -> Moment:
    return Moment(1899, 12, 30) + datetime.timedelta(seconds=round(float(cell) * 86_400))


def serial_readings(cells: Sequence[str]) -> dict[str, Moment]:
    """Empty unless all the cells are a spreadsheet's numbers for days."""
    are_serials = any(map(is_serial, cells)) and all(map(_is_count_of_days, cells))
    return {cell: from_serial(cell) for cell in cells} if are_serials else {}


def likeliest_readings(cells: Sequence[str]) -> tuple[dict[str, Moment], dict[str, Moment]]:
    """In the order under which more cells are dates. If both orders fit, also the cells that the other one changes."""
    moments = readings(cells, day_first=True)
    if not (other := readings((cell for cell in cells if not cell[:4].isdigit()), day_first=False)):
        return moments, {}
    other = {cell: moment for cell, moment in moments.items() if cell[:4].isdigit()} | other
    if len(other) != len(moments):
        return max(moments, other, key=len), {}
    return moments, {cell: other[cell] for cell, moment in moments.items() if other.get(cell, moment) != moment}


def declared_readings(cells: Sequence[str], day_first: bool) -> dict[str, Moment]:
    """A declared order holds for 01.02.2024 too, which otherwise has its day first."""
    dotted = re.compile(r"^(\d\d?)\. ?(\d\d?)\. ?(?=\d{4})")
    return {cell: moment for cell in cells if (moment := read_date(dotted.sub(r"\1/\2/", cell), day_first))}


def may_hold_dates(cells: Sequence[str]) -> bool:
    sample = [cell for cell in cells[:_SAMPLE] if re.search(r"\d{4}", cell)]
    return bool(readings(sample, True) or readings(sample, False))


def are_as_read(cells: Sequence[str]) -> bool:
    """Whether they are dates in just the form that reading gives them."""
    return as_iso(list(readings(cells, day_first=True).values())) == list(cells)


def day_after(day: str) -> str | None:
    """None unless it is an ISO date without a time."""
    try:
        found = datetime.date.fromisoformat(day)
        return (found + datetime.timedelta(days=1)).isoformat() if found.isoformat() == day else None
    except (ValueError, OverflowError):
        return None


def is_in_range(moment: Moment) -> bool:
    """pandas holds years that Python cannot."""
    return datetime.MINYEAR <= moment.year <= datetime.MAXYEAR


def as_iso(moments: Sequence[Moment]) -> list[str]:
    """Where every one is a midnight, they are days, as spreadsheets and data frames hold them."""
    days = not any(moment.tzinfo or moment.time() != datetime.time.min for moment in moments)
    return [(moment.date() if days else moment).isoformat() for moment in moments]
