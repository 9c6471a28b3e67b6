"""Turns one parsed clause into a function that builds every clause of its shape."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Mapping, Sequence
from dataclasses import fields
from itertools import accumulate
from typing import Any

from kbl.logic.arithmetic import subtract
from kbl.logic.errors import Place
from kbl.logic.printing import QUOTES
from kbl.logic.statements import Rule, Statement
from kbl.logic.terms import CONS, Compound, Value, make_list, split_list
from kbl.syntax.tokens import label_text

Build = Callable[[list[str], int, Place], Statement]
"""From the parts of a clause's text, and the offset and place at which it starts."""

_HEAD = """def build(parts, offset, place):
    source, line, column, _ = place
    at = list(accumulate(map(len, parts), initial=column))
    offset -= column
"""


def compile_template(
    statement: Statement, parts: Sequence[str], holes: Mapping[Value, int], typed: str, values: Mapping[str, Value]
) -> Build | None:
    """`statement` was read from `parts`; `holes` are the values that will vary, each with the number of its part.

    The function looks up the parts of a clause of `typed` in `values`. None if a hole left no trace, or it is too deep.
    """
    writer = _Writer(parts, holes)
    try:
        result = writer.expression(statement)
    except RecursionError:
        return None
    if writer.filled != set(holes.values()):
        return None
    if isinstance(statement, Rule):
        writer.lines.append(f"{result}.shape = shape")
    tools = {"accumulate": accumulate, "new": tuple.__new__, "Place": Place, "label_text": label_text}
    namespace: dict[str, Any] = {**writer.constants, **tools, "typed": typed, "values": values, "shape": object()}
    exec(_HEAD + "".join(f"    {line}\n" for line in [*writer.lines, f"return {result}"]), namespace)
    return namespace.pop("build")  # type: ignore[no-any-return]


class _Writer:
    """Writes one assignment for each part that varies. The rest is passed in, and never spliced into the source."""

    def __init__(self, parts: Sequence[str], holes: Mapping[Value, int]) -> None:
        self._parts, self._holes = parts, holes
        self._starts = list(accumulate(map(len, parts), initial=0))
        self.lines: list[str] = []
        self.constants: dict[str, Any] = {}
        self.filled: set[int] = set()

    def expression(self, thing: Any) -> str:
        if type(thing) is Place:
            return self._place(thing)
        if type(thing) in (str, int) and thing in self._holes:
            return self._hole(self._holes[thing])
        if type(thing) is int and -thing in self._holes:
            return f"{self._constant(subtract)}(0, {self._hole(self._holes[-thing])})"
        if type(thing) is tuple:
            return self._made(thing, "({},)", thing)
        if type(thing) is Compound and thing.name == CONS and len(thing.args) == 2:
            items, tail = split_list(thing)
            return self._made(thing, self._constant(make_list) + "({})", [tuple(items), tail])
        if type(thing) is Compound:
            return self._made(thing, self._constant(Compound) + "({})", [thing.name, thing.args])
        if hasattr(thing, "__dataclass_fields__"):
            given = sorted((own for own in fields(thing) if own.init), key=lambda own: bool(own.kw_only))
            keywords = [f"{own.name}=" if own.kw_only else "" for own in given]
            call = self._constant(type(thing)) + "({})"
            return self._made(thing, call, [getattr(thing, own.name) for own in given], keywords)
        return self._constant(thing)

    def _made(self, thing: Any, call: str, parts: Sequence[Any], keywords: Sequence[str] = ()) -> str:
        arguments = list(map(self.expression, parts))
        if all(argument in self.constants for argument in arguments):
            return self._constant(thing)
        name = f"made{len(self.lines)}"
        self.lines.append(
            f"{name} = {call.format(', '.join(map(str.__add__, keywords, arguments) if keywords else arguments))}"
        )
        return name

    def _constant(self, thing: Any) -> str:
        name = f"given{len(self.constants)}"
        self.constants[name] = thing
        return name

    def _hole(self, i: int) -> str:
        self.filled.add(i)
        as_typed = f"typed[offset + at[{i}] : offset + at[{i + 1}]]"  # with its full-width forms
        if self._parts[i][0] == "[":
            return f"label_text({as_typed})"
        return f"values[{as_typed}]" if self._parts[i][0] in QUOTES else f"values[parts[{i}]]"

    def _place(self, place: Place) -> str:
        line_start = sum(len(place.source.line(number)) + 1 for number in range(1, place.line))
        start = line_start + place.column - 1
        line, column = "line", self._column(start)
        if line_start:
            line, column = f"line + {place.line - 1}", f"{column} + 1 - ({self._column(line_start)})"
        i, length = bisect_right(self._starts, start) - 1, str(place.length)
        if i in self._holes.values():
            length = f"len(parts[{i}])" + " - 1" * self._parts[i].endswith("(")
        return f"new(Place, (source, {line}, {column}, {length}))"

    def _column(self, offset: int) -> str:
        """Counted along the clause's first line, as if it had no line breaks."""
        i = bisect_right(self._starts, offset) - 1
        return f"at[{i}]" + (f" + {further}" if (further := offset - self._starts[i]) else "")
