"""Values, variables and the terms built from them."""

from __future__ import annotations

import enum
import threading
from collections.abc import Iterable
from decimal import Decimal
from typing import TYPE_CHECKING, Any, Final, TypeAlias, TypeGuard
from weakref import ref

from kbl.logic.immutable import immutable

if TYPE_CHECKING:
    from kbl.logic.formulas import Formula


class Printable:
    """Gives a piece of logic its canonical text as `str()`."""

    __slots__ = ()

    def __str__(self) -> str:
        from kbl.logic.printing import show  # the printer imports every class that it prints

        return show(self)


class Unstated(enum.Enum):
    """The value of an empty cell, or an argument of an open predicate that could be anything."""

    ANY = "_"

    __hash__ = object.__hash__

    def __repr__(self) -> str:
        return "_"

    __str__ = __repr__


ANY: Final = Unstated.ANY


class Var(Printable):
    """A variable: one object for each name. Names with `#` cannot be typed; `_#1` is the first `_` of a clause."""

    __slots__ = __match_args__ = ("name",)
    name: str

    def __new__(cls, name: str) -> Var:
        var = _VARIABLES.get(name)
        if var is None:
            var = super().__new__(cls)
            var.name = name
        return _VARIABLES.setdefault(name, var)

    def __reduce__(self) -> tuple[Any, ...]:
        return Var, (self.name,)

    def __repr__(self) -> str:
        return f"?{self.name}"

    @property
    def anonymous(self) -> bool:
        return self.name.startswith("_#")


class Compound(Printable):
    """`name(args…)`. Equal compounds are one object, so deep lists hash and compare in constant time."""

    __slots__ = ("__weakref__", "args", "ground", "name")
    __match_args__ = ("name", "args")
    name: str
    args: tuple[Term, ...]
    ground: bool

    def __new__(cls, name: str, args: tuple[Term, ...]) -> Compound:
        entry = _COMPOUNDS.get(name, {}).get(args)
        return (entry and entry()) or _interned(name, [args], all(map(is_value, args)))[0]

    @staticmethod
    def of_values(name: str, rows: Iterable[Row]) -> list[Compound]:
        """One for each row, quicker than one by one."""
        return _interned(name, rows, True)

    def __reduce__(self) -> tuple[Any, ...]:
        return Compound, (self.name, self.args)

    def __repr__(self) -> str:
        return str(self)


@immutable
class Call(Printable):
    """An operator or function that is evaluated: `v*d`, `abs(x)`."""

    name: str
    args: tuple[Term, ...]


@immutable
class Aggregate(Printable):
    """`count{p : 员工(p, d)}`."""

    name: str
    terms: tuple[Term, ...]
    condition: Formula


Number: TypeAlias = int | Decimal
Value: TypeAlias = str | int | Decimal | Compound | Unstated
Term: TypeAlias = Value | Var | Call | Aggregate
Row: TypeAlias = tuple[Value, ...]

_COMPOUNDS: Final[dict[str, dict[tuple[Term, ...], _Entry]]] = {}
_VARIABLES: dict[str, Var] = {}
_INTERNING = threading.RLock()
_UNSETTLED = frozenset([Var, Call, Aggregate])
CONS: Final = "[|]"


class _Entry(ref[Compound]):
    """A `WeakValueDictionary` would do, at several times the cost."""

    __slots__ = ("args", "entries")
    entries: dict[tuple[Term, ...], _Entry]
    args: tuple[Term, ...]


def _interned(name: str, rows: Iterable[tuple[Term, ...]], ground: bool) -> list[Compound]:
    terms, new = [], object.__new__
    with _INTERNING:
        entries = _COMPOUNDS.setdefault(name, {})
        for args in rows:
            term = new(Compound)
            entry = _Entry(term, _forget)
            term.name, entry.entries = name, entries
            term.args = entry.args = args
            term.ground = ground
            if (known := entries.setdefault(args, entry)()) is None:
                entries[args] = entry
            terms.append(known or term)
    return terms


def _forget(entry: _Entry, lock: Any = _INTERNING) -> None:
    """It also runs as Python shuts down, when this module has lost its names."""
    with lock:
        # Another thread may have made the same term again since this one died.
        if (found := entry.entries.pop(entry.args, entry)) is not entry:
            entry.entries[entry.args] = found


def is_value(term: Term) -> TypeGuard[Value]:
    """Whether a term has no variable and nothing left to evaluate."""
    return term.ground if type(term) is Compound else type(term) not in _UNSETTLED


NIL: Final = Compound("[]", ())


def is_number(term: object) -> TypeGuard[Number]:
    return type(term) is int or type(term) is Decimal


def make_list(items: Iterable[Term], tail: Term = NIL) -> Any:
    for item in reversed(list(items)):
        tail = Compound(CONS, (item, tail))
    return tail


def split_list(term: Term) -> tuple[list[Any], Term]:
    """The leading items of a list and what follows them, which is `NIL` for a proper list."""
    items = []
    while type(term) is Compound and term.name == CONS and len(term.args) == 2:
        items.append(term.args[0])
        term = term.args[1]
    return items, term
