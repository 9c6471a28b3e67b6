"""What a file is made of: facts, rules, queries and directives."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import field
from typing import Final, Literal, TypeAlias

from kbl.logic.errors import Place
from kbl.logic.formulas import Atom, Formula, Pred
from kbl.logic.immutable import immutable
from kbl.logic.terms import Printable, Row, Value, Var

Notes: TypeAlias = tuple[tuple[str, Value], ...]
ColumnType: TypeAlias = Literal[
    "number", "text", "date", "boolean", "any", "decimal_point", "decimal_comma", "day_first", "month_first", ""
]
"""With no type, a column's cells decide."""
STORED_AS: Final[dict[ColumnType, ColumnType]] = {
    **dict.fromkeys(("decimal_point", "decimal_comma"), "number"),
    **dict.fromkeys(("date", "day_first", "month_first", "boolean"), "text"),
    "": "any",
}
"""The types that concern only the reader of a table, each with what its column then holds."""


@immutable
class Statement(Printable):
    place: Place | None = field(default=None, compare=False, repr=False, kw_only=True)
    bare: tuple[tuple[str, Place], ...] = field(default=(), compare=False, repr=False, kw_only=True)
    """Each constant that was typed without quotes: the checker asks whether a variable was meant."""


@immutable
class Origin(Statement):
    """`@learned id3(target = 保险类别, rows = 12)`: how the rules up to the next `@end` came about."""

    method: str
    notes: Notes = ()


@immutable
class EndLearned(Statement):
    """`@end`."""


@immutable
class Rule(Statement):
    """`[label] body → heads @(notes)`. With no heads it is a constraint; a fact with variables has the body `TRUE`."""

    body: Formula
    heads: tuple[Atom, ...]
    label: str = ""
    notes: Notes = ()
    origin: Origin | None = field(default=None, compare=False)
    prolog: bool = field(default=False, compare=False, repr=False)
    """Whether it was typed in Prolog spelling."""
    shape: object = field(default=None, compare=False, repr=False, init=False)
    """If not None, it is shared by rules that differ only in constants and in the names of atoms and compounds."""

    @property
    def deduced(self) -> bool:
        """Whether it was learnt from other rules, and so says nothing that they do not."""
        return self.origin is not None and self.origin.method in ("ebg", "rote")

    def learnt_by(self, origin: Origin) -> Rule:
        """As `replace` would give it, but several times quicker."""
        return Rule(
            self.body, self.heads, self.label, self.notes, origin, self.prolog, place=self.place, bare=self.bare
        )


@immutable
class Fact(Statement):
    atom: Atom
    label: str = ""

    @property
    def row(self) -> Row:
        return self.atom.args  # type: ignore[return-value]


@immutable
class Facts(Statement):
    """Many plain facts of one predicate, read in bulk. `lines` has one entry a row."""

    pred: Pred
    rows: Sequence[Row]
    lines: Sequence[int] = ()

    __eq__, __hash__ = object.__eq__, object.__hash__


@immutable
class Query(Statement):
    goal: Formula


@immutable
class Example(Statement):
    """`@example scene → atom`. A counterexample's atom is denied. With no scene, the knowledge base is the scene."""

    atom: Atom
    scene: Formula | None = None


@immutable
class Command(Statement):
    """A line such as `:learn id3 保险类别`, without its colon."""

    text: str


@immutable
class Include(Statement):
    path: str


@immutable
class FactsFile(Statement):
    """`@facts edge/2 from "…"`, or with `columns`, `@facts edge(src, dst) from "…"`."""

    pred: Pred
    path: str
    columns: tuple[str, ...] | None = None


@immutable
class TableFile(Statement):
    name: str
    path: str
    key: str | None = None


@immutable
class Columns(Statement):
    """The columns of an attribute table. The name may be empty. `key` is the name of the column that names the rows."""

    name: str
    columns: tuple[tuple[str, ColumnType], ...]
    key: str | None = None
    origin: Origin | None = field(default=None, repr=False)
    """Each block of learnt rules has a line of its own, which stays and goes with it. So it is for `Declare`."""

    @property
    def preds(self) -> list[Pred]:
        return [Pred(name, 2) for name, _ in self.columns]


@immutable
class Declare(Statement):
    kind: Literal["input", "open", "closed", "operational", "function", "predicate"]
    preds: tuple[Pred, ...]
    origin: Origin | None = field(default=None, repr=False)


@immutable
class Ask(Statement):
    """`@ask atom "prompt"`. With `answer`, it asks for that argument: a number, text, or one of `choices`."""

    atom: Atom
    prompt: str
    answer: Var | None = None
    kind: ColumnType = "any"
    choices: tuple[Value, ...] = ()
