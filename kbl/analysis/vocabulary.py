"""What the directives and the embedding program say about predicates."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from kbl.analysis.unregistered import registered, with_stand_ins
from kbl.logic.builtins import Builtin
from kbl.logic.formulas import Pred
from kbl.logic.statements import STORED_AS, Ask, Columns, Declare


@dataclass(frozen=True)
class Vocabulary:
    tables: tuple[Columns, ...] = ()
    inputs: frozenset[Pred] = frozenset()
    opened: frozenset[Pred] = frozenset()
    closed: frozenset[Pred] = frozenset()
    """What is not certain about these is false, so no unknown passes through them."""
    operational: frozenset[Pred] = frozenset()
    asks: Mapping[Pred, Ask] = field(default_factory=dict)
    functions: Mapping[tuple[str, int], Builtin] = field(default_factory=dict)
    """Python functions, by name and number of arguments."""
    tests: Mapping[Pred, Builtin] = field(default_factory=dict)
    """Python predicates."""
    overridden: frozenset[Pred] = frozenset()
    """Built-in and library predicates whose names the user has taken."""

    def declaring(self, statement: Columns | Declare | Ask) -> Vocabulary:
        match statement:
            case Ask():
                return replace(self, asks={**self.asks, statement.atom.pred: statement})
            case Declare("input", preds):
                return replace(self, inputs=self.inputs.union(preds))
            case Declare("open", preds):
                return replace(self, opened=self.opened.union(preds))
            case Declare("closed", preds):
                return replace(self, closed=self.closed.union(preds))
            case Declare("function"):
                return replace(self, functions=with_stand_ins(self.functions, statement))
            case Declare("predicate"):
                return replace(self, tests=with_stand_ins(self.tests, statement))
            case Declare(_, preds):
                return replace(self, operational=self.operational.union(preds))
        stored = tuple((name, STORED_AS.get(kind, kind)) for name, kind in statement.columns)
        statement = replace(statement, columns=stored)
        if any(replace(table, origin=statement.origin) == statement for table in self.tables):
            return self
        namesakes = [table for table in self.tables if table.name == statement.name != ""]
        columns = dict(column for table in [*namesakes, statement] for column in table.columns)
        others = [table for table in self.tables if table not in namesakes]
        key = statement.key or next((table.key for table in namesakes if table.key), None)
        return replace(self, tables=(*others, replace(statement, columns=tuple(columns.items()), key=key)))

    def undeclared(self) -> Vocabulary:
        """Only what the embedding program has registered."""
        return Vocabulary(functions=registered(self.functions), tests=registered(self.tests))

    @cached_property
    def columns(self) -> dict[Pred, list[Columns]]:
        """Each column, with the tables that have it."""
        owners: dict[Pred, list[Columns]] = {}
        for table in self.tables:
            for pred in table.preds:
                owners.setdefault(pred, []).append(table)
        return owners

    @cached_property
    def value_positions(self) -> dict[Pred, int]:
        """The predicates that hold one value for each key, with the argument that holds it."""
        asked = {pred: ask.atom.args.index(ask.answer) for pred, ask in self.asks.items() if ask.answer}
        return dict.fromkeys(self.columns, 1) | asked

    @cached_property
    def open(self) -> frozenset[Pred]:
        return self.opened.union(self.asks)

    @cached_property
    def declared(self) -> frozenset[Pred]:
        names = [Pred(table.name, 1) for table in self.tables if table.name]
        return self.inputs.union(self.open, self.columns, self.tests, names)
