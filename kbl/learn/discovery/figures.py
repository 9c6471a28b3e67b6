"""The small pictures and phrases of a report."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import numpy as np

from kbl.learn.datasets.dataset import Array, Attribute, Dataset
from kbl.learn.discovery.clusters import brief
from kbl.learn.tabular.conditions import Condition
from kbl.logic.printing import show, show_name
from kbl.render.markup import Markup, table, tag
from kbl.render.theme import FAINT, MUTED, SERIES, tone_of

_BARS = 16
STYLE = f"""
h1 {{ font-size: 28px; margin-bottom: 4px; }}
h2 {{ font-size: 20px; margin-top: 40px; }}
h3 {{ font-size: 15px; margin: 20px 0 4px; }}
nav {{ display: flex; flex-wrap: wrap; gap: 4px 20px; margin-bottom: 20px; }}
nav a {{ text-decoration: none; }}
ul {{ margin: 8px 0; padding-left: 20px; overflow-wrap: anywhere; }}
summary {{ margin: 8px 0; color: {SERIES[0]}; cursor: pointer; }}
p.note {{ max-width: 900px; }}
td {{ max-width: 480px; overflow-wrap: break-word; }}
th, td {{ padding: 5px 10px; font-size: 14px; }}
section > .scrolling {{ max-height: none; }}
.tiles, .cards {{ display: grid; gap: 12px; margin: 12px 0; }}
.tiles {{ grid-template-columns: repeat(auto-fit, minmax(150px, 1fr)); }}
.cards {{ grid-template-columns: repeat(auto-fill, minmax(min(360px, 100%), 1fr)); }}
.tile, .card {{ padding: 12px 16px; border: 1px solid {FAINT}; border-radius: 10px; overflow-wrap: anywhere; }}
.tile {{ color: {MUTED}; }}
.tile b {{ display: block; color: {SERIES[0]}; font-size: 28px; }}
.card h3, .card p {{ margin: 4px 0; }}
.card {{ font-size: 14px; }}
.rule {{ padding: 3px 8px; background: {tone_of("rule").fill}; border-radius: 6px; }}
.whole {{ display: inline-block; }}
.chip {{ margin-left: 6px; padding: 1px 8px; border-radius: 9px; background: {FAINT}; font-size: 12px;
  font-weight: 400; white-space: nowrap; }}
.confirmed {{ background: {tone_of("fact").fill}; }}
.not {{ background: {tone_of("failed").fill}; }}
.meter {{ white-space: nowrap; font-variant-numeric: tabular-nums; }}
.meter svg {{ margin-right: 6px; }}
.meter .note {{ white-space: nowrap; }}
.heat {{ display: block; min-width: 36px; padding: 2px 8px; border-radius: 4px; text-align: right; }}
"""


def share(fraction: float) -> str:
    """Only none is 0%, and only all is 100%."""
    return "<1%" if 0 < fraction < 0.01 else ">99%" if 0.99 < fraction < 1 else f"{fraction:.0%}"


def tile(figure: object, meaning: str) -> Markup:
    return tag("div", tag("b", figure), meaning, class_="tile")


def meter(fraction: float, *after: object) -> Markup:
    bars = (
        tag("rect", width=48.0 * part, height=8, rx=2, fill=fill) for part, fill in ((1, FAINT), (fraction, SERIES[0]))
    )
    return tag("span", tag("svg", *bars, width=48, height=8), share(fraction), *after, class_="meter")


def ratio(part: int, whole: int) -> Markup:
    if not whole:
        return tag("span", "no rows", class_="note")
    return meter(part / whole, tag("span", f" ({part:,} of {whole:,})", class_="note"))


def histogram(column: Attribute) -> Markup:
    """Numbers from low to high; other values from the commonest down."""
    counts = column.counts()
    if not column.numeric:
        counts = np.sort(counts)[::-1][:_BARS]
    elif len(counts) > _BARS:
        numbers = np.array(column.values, float)
        places = (numbers - numbers[0]) / (numbers[-1] - numbers[0] or 1) * _BARS
        counts = np.bincount(places.astype(int).clip(max=_BARS - 1), counts)
    width, colour = min(16.0, 112 / len(counts)), SERIES[0 if column.numeric else 2]
    heights = [max(1.0, 22 * count / counts.max()) if count else 0.0 for count in counts.tolist()]
    bars = (tag("rect", x=width * i, y=22 - h, width=width - 1, height=h, fill=colour) for i, h in enumerate(heights))
    return tag("svg", *bars, width=112, height=22, style="display: block")


def typical(column: Attribute) -> str:
    if column.numeric and len(column.values) > 3:
        low, middle, high = map(brief, np.nanquantile(column.numbers(), [0, 0.5, 1]))
        return f"median {middle}, from {low} to {high}"
    counts = column.counts()
    common = np.argsort(-counts, kind="stable")[:3]
    return ", ".join(f"{show(column.values[code])[:40]} ({share(counts[code] / len(column.codes))})" for code in common)


def matrix(classes: Sequence[str], counts: Array) -> Markup:
    """A confusion matrix, each cell shaded by its share of the line."""

    def cell(line: int, column: int) -> Markup:
        count, colour = counts[line, column], SERIES[2 if line == column else 4]
        opacity = round(30 + 100 * count / counts[line].sum()) if count else 0
        return tag("span", f"{count:,}" if count else "·", class_="heat", style=f"background: {colour}{opacity:02x}")

    lines = range(len(classes))
    return table(["stated \\ answer", *classes], ([classes[i], *(cell(i, j) for j in lines)] for i in lines))


def joined(phrases: Iterable[str]) -> Markup:
    parts = [
        part
        for phrase in phrases
        for part in (tag("span", " and ", class_="note"), tag("span", phrase, class_="whole"))
    ][1:]
    return tag("span", *parts) if parts else Markup()


def words(conditions: Iterable[Condition], data: Dataset) -> Markup:
    return joined(_phrase(condition, show_name(data.attributes[condition.attribute].name)) for condition in conditions)


def _phrase(condition: Condition, name: str) -> str:
    values = ", ".join(map(show, condition.values))
    if condition.op == "empty":
        return f"{name} is empty"
    if len(condition.values) > 1:
        return f"{name} {condition.op.replace('≠', '∉')} {{{values}}}"
    return f"{name} {condition.op.replace('∈', '=')} {values}"
