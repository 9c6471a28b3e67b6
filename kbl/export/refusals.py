"""How an export says no: by the name of what the target lacks, at the rule or fact that needs it."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from kbl.analysis.core import Apply, Reduce, describe, storage_key
from kbl.logic.errors import KblError
from kbl.logic.formulas import Atom, Pred
from kbl.logic.statements import Rule
from kbl.logic.terms import Row
from kbl.store.state import State


class ExportError(KblError):
    """The target cannot give the answers that kbl gives."""


class Inexpressible(Exception):
    """Raised where the rule is not at hand; `in_rule` or `in_fact` gives it its place."""

    def __init__(self, what: str, hint: str = "") -> None:
        self.what, self.hint = what, hint

    @classmethod
    def builtin(cls, goal: Apply | Reduce) -> Inexpressible:
        name = goal.builtin.name.removeprefix("¬")
        if goal.builtin.external:
            return cls(f"the Python function {name}", "state its results as facts")
        if name in ("/", "mean"):
            return cls(f"{name} with kbl's 28 digits", "multiply instead: a < b * c for a / b < c")
        return cls("lists" if name in ("∈", "range") else f"the built-in {name}")

    def in_rule(self, target: str, source: Rule | None) -> ExportError:
        message = f"{target} cannot express {self.what}, in {describe(source)}"
        return ExportError.of("not-exportable", message, source.place if source else None, self.hint)

    def in_fact(self, target: str, state: State, pred: Pred, row: Row) -> ExportError:
        message = f"{target} cannot express {self.what}, in the fact {Atom.of(pred, row)}"
        return ExportError.of("not-exportable", message, state.history.cite(storage_key(pred), row).place, self.hint)


@contextmanager
def translating(target: str, source: Rule | None) -> Iterator[None]:
    try:
        yield
    except Inexpressible as lack:
        raise lack.in_rule(target, source) from None
