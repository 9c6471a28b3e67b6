"""A chunk of bindings: a column of codes for each variable that is still needed."""

from __future__ import annotations

from collections.abc import Container, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from kbl.analysis.core import Arg
from kbl.engine.codebook import Codebook
from kbl.engine.columns.keys import Array
from kbl.logic.terms import Var

Live = Container[Var]
"""The variables that later goals or the conclusion need."""


class Frame(NamedTuple):
    size: int
    columns: dict[Var, Array]
    book: Codebook

    def has(self, arg: Arg) -> bool:
        return type(arg) is not Var or arg in self.columns

    def column(self, arg: Arg) -> Array:
        return self.columns[arg] if type(arg) is Var else np.full(self.size, self.book.code(arg), dtype=np.int32)

    def taking(self, rows: Array | None, live: Live) -> Frame:
        """These rows, or all for None."""
        kept = {var: codes if rows is None else codes.take(rows) for var, codes in self.columns.items() if var in live}
        return Frame(self.size if rows is None else len(rows), kept, self.book)

    def split(self, parts: int) -> Iterator[Frame]:
        step = -(-self.size // parts)
        for start in range(0, self.size, step):
            columns = {var: codes[start : start + step] for var, codes in self.columns.items()}
            yield Frame(min(step, self.size - start), columns, self.book)

    def keeping(self, mask: Array, live: Live) -> Frame:
        return self.taking(None if mask.all() else np.flatnonzero(mask), live)

    def binding(self, args: Sequence[Arg], columns: Sequence[Array], live: Live) -> Frame:
        """Give each argument its column, or, where it has a value already, keep the rows that agree."""
        frame, agree = self._replace(columns=dict(self.columns)), np.ones(self.size, dtype=bool)
        for arg, column in zip(args, columns, strict=True):
            if frame.has(arg):
                agree &= frame.column(arg) == column
            else:
                frame.columns[arg] = column
        return frame.keeping(agree, live)
