"""Builds HTML and SVG. Whatever is not `Markup` is escaped, so users' text stays text."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from html import escape
from numbers import Number

from kbl.render.labels import visible
from kbl.render.theme import PAGE_STYLE

_NOTHING_RUNS = "default-src 'none'; style-src 'unsafe-inline'"


class Markup(str):
    """Text that already is HTML or SVG."""

    __slots__ = ()


def escaped(part: object) -> str:
    return part if type(part) is Markup else escape(visible(part))


def tag(name: str, /, *children: object, **attributes: object) -> Markup:
    """`tag("p", "a < b", class_="note")`. In an attribute's name `_` stands for `-`, and a final one is dropped."""
    opening = name
    for key, value in attributes.items():
        shown = round(value, 1) if isinstance(value, float) else value
        opening += f' {key.rstrip("_").replace("_", "-")}="{escape(visible(shown))}"'
    return Markup(f"<{opening}>{''.join(map(escaped, children))}</{name}>")


def table(header: Sequence[object], rows: Iterable[Sequence[object]]) -> Markup:
    """Numbers are set flush right, and so is the heading of a column that begins with one."""
    rows = list(rows)

    def cell(name: str, content: object, like: object) -> Markup:
        return tag(name, content, class_="number") if isinstance(like, Number) else tag(name, content)

    headings = [cell("th", name, rows[0][position] if rows else "") for position, name in enumerate(header)]
    body = [tag("tr", *(cell("td", content, content) for content in row)) for row in rows]
    return scrolling(tag("table", tag("thead", tag("tr", *headings)), tag("tbody", *body)))


def scrolling(wide: Markup) -> Markup:
    """For a picture or table that may be wider than the page."""
    return tag("div", wide, class_="scrolling")


def page(title: str, *parts: object) -> str:
    """A whole document, which loads nothing and runs nothing."""
    return (
        '<!DOCTYPE html>\n<html><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f'<meta http-equiv="Content-Security-Policy" content="{_NOTHING_RUNS}">'
        f"{tag('title', title)}<style>{PAGE_STYLE}</style></head>{tag('body', tag('h1', title), *parts)}</html>\n"
    )
