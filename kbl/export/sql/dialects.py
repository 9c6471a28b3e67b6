"""What differs between the databases, beyond the spelling that sqlglot takes care of."""

from __future__ import annotations

import re
from dataclasses import dataclass
from decimal import Decimal
from functools import reduce

from sqlglot import exp

from kbl.export.refusals import Inexpressible
from kbl.logic.printing import show_number
from kbl.logic.terms import ANY, Value, is_number

_SUBSTITUTED = re.compile(r"(?<=\$)(?=\{)|(?<=__SENTINEL)(?=__LB__)")
"""The middle of what would be replaced even inside quotes: `${…}` by Spark, and its line mark by sqlglot."""


@dataclass(frozen=True)
class Dialect:
    name: str
    title: str
    integer_bits: int
    decimal_digits: int
    name_bytes: int = 1000
    most_unfolded: int = 2000
    """A database copies a view into each of its uses, so planning can take time exponential in their depth."""

    def literal(self, value: Value) -> exp.Expr:
        if value is ANY:
            return exp.Null()
        if type(value) is str:
            return self._text(value)
        if not is_number(value):
            raise Inexpressible("lists and compound terms")
        text = show_number(value)
        if type(value) is Decimal:
            fits = len(text.lstrip("-0").replace(".", "")) <= self.decimal_digits
        else:
            fits = int(value).bit_length() < self.integer_bits
        if not fits:
            raise Inexpressible(f"all the digits of {text}")
        number = exp.Literal(this=text.lstrip("-"), is_string=False)
        return exp.Paren(this=exp.Neg(this=number)) if value < 0 else number

    def _text(self, text: str) -> exp.Expr:
        if "\0" in text:
            raise Inexpressible("the character U+0000")
        pieces: list[exp.Expr] = [exp.Literal.string(piece) for piece in _SUBSTITUTED.split(text)]
        joined = reduce(lambda a, b: exp.DPipe(this=a, expression=b), pieces)
        return exp.Paren(this=joined) if pieces[1:] else joined

    def identifier(self, name: str) -> exp.Identifier:
        if not name or "\0" in name or len(name.encode()) > self.name_bytes or _SUBSTITUTED.search(name):
            raise Inexpressible(f"the name {name!r}", "rename it")
        return exp.Identifier(this=name, quoted=True)

    def ordered(self, text: exp.Expr) -> exp.Expr:
        """kbl orders text by code point, and PostgreSQL by the database's language."""
        return exp.Collate(this=text, expression=self.identifier("C")) if self.name == "postgres" else text


DIALECTS = {
    dialect.name: dialect
    for dialect in [
        Dialect("sqlite", "SQLite", integer_bits=64, decimal_digits=15, most_unfolded=20_000),
        Dialect("duckdb", "DuckDB", integer_bits=127, decimal_digits=37),
        Dialect("postgres", "PostgreSQL", integer_bits=400_000, decimal_digits=16_383, name_bytes=63),
        Dialect("spark", "Spark", integer_bits=127, decimal_digits=37),
    ]
}
