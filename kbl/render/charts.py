"""Line charts, as for a network's error over the epochs."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from math import ceil, floor, isfinite, log10

from kbl.render.labels import ems
from kbl.render.markup import Markup, tag
from kbl.render.svg import canvas
from kbl.render.theme import FAINT, INK, LINE, MUTED, SERIES

_LEFT, _RIGHT, _TOP, _BOTTOM = 72, 600, 40, 270


def line_chart(series: Mapping[str, Sequence[float]], x_label: str = "epoch", y_label: str = "error") -> Markup:
    """An SVG with one line for each named series, whose values stand at 1, 2, 3… Only finite ones are drawn."""
    curves = {name: [(x, y) for x, y in enumerate(values, 1) if isfinite(y)] for name, values in series.items()}
    heights = [0, *(y for curve in curves.values() for _, y in curve)]
    x_ticks = _ticks(0, max([5, *map(len, series.values())]))
    y_ticks = _ticks(min(heights), max(heights))

    def x_at(x: float) -> float:
        return _LEFT + (_RIGHT - _LEFT) * x / x_ticks[-1]

    def y_at(y: float) -> float:
        return _BOTTOM + (_TOP - _BOTTOM) * ((y - y_ticks[0]) / (y_ticks[-1] - y_ticks[0]))

    parts = [tag("text", y_label, x=_LEFT, y=_TOP - 18, fill=INK)]
    parts.append(tag("text", x_label, x=(_LEFT + _RIGHT) / 2, y=_BOTTOM + 40, text_anchor="middle", fill=INK))
    for y in y_ticks:
        parts.append(tag("line", x1=_LEFT, x2=_RIGHT, y1=y_at(y), y2=y_at(y), stroke=FAINT if y else LINE))
        parts.append(tag("text", f"{y:g}", x=_LEFT - 8, y=y_at(y) + 4, text_anchor="end"))
    parts += (tag("text", f"{x:,.0f}", x=x_at(x), y=_BOTTOM + 18, text_anchor="middle") for x in x_ticks)
    for number, (name, curve) in enumerate(curves.items()):
        colour = SERIES[number % len(SERIES)]
        kept = list(_extremes(curve))
        points = " ".join(f"{x_at(x):.1f},{y_at(y):.1f}" for x, y in kept + kept[-1:])  # a lone point shows as a dot
        rounded = {"stroke_linejoin": "round", "stroke_linecap": "round"}
        parts.append(tag("polyline", points=points, fill="none", stroke=colour, stroke_width=2, **rounded))
        parts.append(tag("text", name, x=_RIGHT + 16, y=_TOP + 4 + 18 * number, fill=colour))
    legend = max((ems(name) * 12 for name in series), default=0)
    return canvas(_RIGHT + 32 + legend, _BOTTOM + 52, tag("g", *parts, font_size=12, fill=MUTED))


def _ticks(low: float, high: float) -> list[float]:
    """About five round numbers that span the range."""
    rough = (high - low) / 5 if high - low > 1e-300 else 0.2
    unit = 10.0 ** floor(log10(rough))
    step = next(unit * factor for factor in (1, 2, 5, 10) if unit * factor >= rough)
    return [step * count for count in range(floor(low / step), max(ceil(high / step), floor(low / step) + 1) + 1)]


def _extremes(curve: list[tuple[int, float]]) -> Iterator[tuple[int, float]]:
    """The lowest and highest point of each pixel's stretch, so that a long curve stays small and keeps its spikes."""
    stretch = len(curve) // (_RIGHT - _LEFT) + 1
    for start in range(0, len(curve), stretch):
        points = sorted(curve[start : start + stretch], key=lambda point: point[1])
        yield from sorted({points[0], points[-1]})
