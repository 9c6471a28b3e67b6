"""Where the knowledge came from: the files that were read, and what each of them said."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from kbl.logic.errors import Place, Source
from kbl.logic.formulas import Pred
from kbl.logic.immutable import immutable
from kbl.logic.statements import Fact, FactsFile, Include, Statement, TableFile
from kbl.logic.terms import Row


class Stamp(NamedTuple):
    """What changes when a file is edited."""

    time: int
    size: int


def stamp_of(path: Path) -> Stamp | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return Stamp(status.st_mtime_ns, status.st_size)


class Citation(NamedTuple):
    place: Place | None
    """None for a fact that came from no file or table."""
    table_row: bool = False
    label: str = ""


@dataclass(eq=False, repr=False)
class Batch:
    """Rows that came together, in their original order. With a source, `lines` has one entry a row."""

    pred: Pred
    rows: Collection[Row]
    source: Source | None = None
    lines: Sequence[int] = ()
    table_rows: bool = False

    @cached_property
    def _positions(self) -> dict[Row, int]:
        return dict(zip(reversed(list(self.rows)), range(len(self.rows) - 1, -1, -1), strict=True))

    def place_of(self, row: Row) -> Place | None:
        position = self.rows.position_of(row) if hasattr(self.rows, "position_of") else self._positions.get(row)
        return None if position is None or self.source is None else Place(self.source, int(self.lines[position]))


NamingFile = Include | FactsFile | TableFile


class Root(NamedTuple):
    """A file that the user named, and not another file."""

    directive: NamingFile
    folder: Path
    working_directory: Path


class Reading(NamedTuple):
    """How a table's file was read."""

    filed_types: Mapping[str, str]
    """Those that the files declared."""
    types: Mapping[str, str]
    """Those that were in force, with what had been told and retracted."""
    gap: int = 0
    """How many row numbers were passed over because of rows that had been told."""


@immutable
class History:
    """It records no edits, so it does not grow with them: whatever differs from the files was told or retracted."""

    roots: tuple[Root, ...] = ()
    stamps: Mapping[Path, Stamp | None] = field(default_factory=dict)
    """Every file that was read, directly or through a directive, in that order."""
    followed: frozenset[NamingFile] = frozenset()
    """The directives that read them, with real paths."""
    readings: Mapping[NamingFile, Reading] = field(default_factory=dict)
    statements: tuple[Statement, ...] = ()
    """What the files said, other than plain facts."""
    batches: Mapping[Pred, Sequence[Batch]] = field(default_factory=dict)
    labelled: Mapping[tuple[Pred, Row], frozenset[Fact]] = field(default_factory=dict)
    """The stated facts that have labels, from files or not."""
    frames: Mapping[Pred, Sequence[Batch]] = field(default_factory=dict)
    """The rows of data frames and SQL results, newest first. They count as told, and are kept only to be cited."""

    def is_edited(self, real: Path) -> bool:
        """Whether this file was read, and has changed since."""
        return real in self.stamps and self.stamps[real] != stamp_of(real)

    def cite(self, pred: Pred, row: Row) -> Citation:
        label = min((fact.label for fact in self.labelled.get((pred, row), ())), default="")
        for batch in (*self.batches.get(pred, ()), *self.frames.get(pred, ())):
            if place := batch.place_of(row):
                return Citation(place, batch.table_rows, label)
        return Citation(None, label=label)
