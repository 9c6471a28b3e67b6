"""A column of cells that may spell dates."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import islice

from kbl.tables import dates
from kbl.tables.inference.words import as_words
from kbl.tables.inference.work import NO_VALUE, Work
from kbl.tables.table import Column


def as_dates(work: Work) -> Column | None:
    cells = work.column.values
    if not dates.may_hold_dates(cells):
        if all(map(dates.has_short_year, cells)):
            hint = "write years in full" + ("" if work.declared else f", or {work.declare('text')}")
            severity = "note" if work.declared else "warning"
            work.report("short-year", cells[:1], "has no century, so these dates stay text", hint, severity)
        return None
    moments, rivals = dates.likeliest_readings(cells)
    unclear = [*rivals, *(cell for cell in cells if cell not in moments and cell not in NO_VALUE)]
    if work.declared and unclear:
        if len(moments) > len(cells) / 2 and not dates.are_as_read(list(moments)):
            hint = f"for dates, {work.declare('day_first')}, or month_first"
            complaint = "is no clear date, so the dates of this text column stay as they are written"
            work.report("dates-as-text", unclear[:1], complaint, hint, "note")
        return None
    _report_order(work, moments, rivals)
    if rivals or (work.as_facts and unclear):
        return None
    return work.uniform(dict(zip(moments, dates.as_iso(list(moments.values())), strict=True)), "date")


def declared_dates(work: Work, day_first: bool | None) -> Column:
    """Whether a file spells them or a frame holds them as text. With no order, the cells must bear one out."""
    cells = as_words(work)
    if not (moments := dates.serial_readings(cells)) and day_first is not None:
        moments = dates.declared_readings(cells, day_first)
    elif not moments:
        moments, rivals = dates.likeliest_readings(cells)
        _report_order(work, moments, rivals)
    if others := [cell for cell in cells if cell not in moments]:
        order = "" if day_first is None else f" with the {'day' if day_first else 'month'} first"
        hint = "correct or empty the cell, and write years in full"
        hint += "" if order else f"; or {work.declare('text')}"
        work.report("stray-cell", others, f"is not a date{order}, as @columns declares", hint)
    read = dict(zip(moments, dates.as_iso(list(moments.values())), strict=True))
    return work.column.replacing(list(map(read.get, cells)), "date")


def _report_order(work: Work, moments: Mapping[str, dates.Moment], rivals: Mapping[str, dates.Moment]) -> None:
    for cell in islice(rivals, 1):
        hint = f"{work.declare('day_first')}, or month_first; or text, to keep them as they are"
        work.report("ambiguous-date", [cell], f"may be {moments[cell].date()} or {rivals[cell].date()}", hint)
