"""The forms in which a graph can be written to a file."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import PurePath

from kbl.logic.errors import InputError
from kbl.render.dot import to_dot
from kbl.render.html import to_html
from kbl.render.outline import Graph
from kbl.render.svg import to_svg
from kbl.render.tree import tree_lines

__all__ = ["renderer_for", "to_dot", "to_html", "to_svg", "to_text"]


def to_text(graph: Graph) -> str:
    return "".join(f"{line}\n" for line in tree_lines(graph))


_BY_SUFFIX: dict[str, Callable[[Graph], str]] = {".svg": to_svg, ".html": to_html, ".dot": to_dot, ".txt": to_text}


def renderer_for(path: str | PurePath) -> Callable[[Graph], str]:
    """The function that draws what the file's suffix asks for."""
    if renderer := _BY_SUFFIX.get(PurePath(path).suffix.lower()):
        return renderer
    hint = f"end its name in one of {', '.join(_BY_SUFFIX)}"
    raise InputError.of("unknown-format", f"cannot tell what kind of picture {path} should be", hint=hint)
