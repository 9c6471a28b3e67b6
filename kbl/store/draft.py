"""A change in the making. Nothing takes effect before `commit`, so a change that fails leaves no trace."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from dataclasses import replace
from typing import Any

from kbl.analysis.core import pick
from kbl.analysis.library import provided
from kbl.analysis.strata import cycles_through_negation
from kbl.engine.model import Model
from kbl.engine.outcomes import Outcomes
from kbl.engine.program import Program
from kbl.engine.relations import EMPTY, SMALL, Relation, RowSet, changed, matching
from kbl.logic import statements as st
from kbl.logic.errors import Diagnostic, raise_errors
from kbl.logic.formulas import Atom, Pred
from kbl.logic.terms import Row
from kbl.store.history import Batch, History
from kbl.store.review import review_change
from kbl.store.state import State


class Draft:
    """With `overriding`, as in a case, a new value for a cell replaces the old one."""

    def __init__(self, state: State, overriding: bool = False) -> None:
        self.state, self._overriding = state, overriding
        self.vocabulary, self.examples, self.files = state.vocabulary, state.examples, state.files
        self.limits = state.model.limits
        self.diagnostics: list[Diagnostic] = []
        self.statements: list[st.Statement] = []
        """Every statement that was added, for the checker and for `kbl run`."""
        self._rules: dict[st.Rule, None] | None = None
        self._facts = dict(state.facts)
        self._batches: list[Batch] = []
        self._added: dict[Pred, list[Collection[Row]]] = {}

    @property
    def rules(self) -> dict[st.Rule, None]:
        """An ordered set, which may be edited."""
        if self._rules is None:
            self._rules = dict.fromkeys(self.state.rules)
        return self._rules

    def add(self, statements: Iterable[st.Statement]) -> None:
        """Any statements but those that name a file."""
        origin, examples = None, []
        for statement in statements:
            self.statements.append(statement)
            place = statement.place
            match statement:
                case st.Facts():
                    self.add_batch(Batch(statement.pred, statement.rows, place and place.source, statement.lines))
                case st.Fact():
                    source, lines = (place.source, [place.line]) if place else (None, [])
                    self.add_batch(Batch(statement.atom.pred, [statement.row], source, lines, label=statement.label))
                case st.Rule():
                    self.rules.setdefault(replace(statement, origin=origin) if origin else statement)
                case st.Origin() | st.EndLearned():
                    origin = statement if isinstance(statement, st.Origin) else None
                case st.Columns() | st.Declare() | st.Ask():
                    self.vocabulary = self.vocabulary.declaring(statement)
                case st.Example():
                    examples.append(statement)
        self.examples += tuple(examples)

    def add_batch(self, batch: Batch, distinct: Relation | None = None) -> None:
        """`distinct` is the batch's rows as a relation, if that is at hand."""
        self._batches.append(batch)
        self._added.setdefault(batch.pred, []).append(batch.rows if distinct is None else distinct)

    def remove_rows(self, pred: Pred, rows: Collection[Row]) -> None:
        self._facts[pred] = changed(self.facts_of(pred), remove=rows)
        self._batches.append(Batch(pred, rows, retracted=True))

    def facts_of(self, pred: Pred) -> Relation:
        relation = self._facts.get(pred, EMPTY)
        if pred not in self._added:
            return relation
        parts = self._added.pop(pred)
        told = RowSet(row for part in parts if not hasattr(part, "book") for row in part)
        for part in [told, *(part for part in parts if hasattr(part, "book"))]:
            relation = changed(relation, add=part) if len(relation) else part  # type: ignore[assignment]
        self._facts[pred] = relation
        return relation

    def commit(self) -> State:
        old, cells = self.state, self.vocabulary.value_positions
        if cells is not old.vocabulary.value_positions:
            for pred in cells.keys() - old.vocabulary.value_positions.keys() - self._added.keys():
                self._check_cells(pred, cells[pred], [self.facts_of(pred)])
        for pred, parts in list(self._added.items()):
            self.facts_of(pred)
            if pred in cells:
                self._check_cells(
                    pred, cells[pred], parts if pred in old.vocabulary.value_positions else [self._facts[pred]]
                )
        program = self._program()
        self.diagnostics += review_change(self.statements, program, self._facts)
        raise_errors(self.diagnostics)
        model = Model(program, self._facts, old.model.book, self.limits, old.model)
        return State(Outcomes(model), History(self._batches, old.history), self.examples, self.files)

    def _program(self) -> Program:
        old, vocabulary = self.state.program, self.vocabulary
        if self._rules is None and vocabulary is old.vocabulary and provided().isdisjoint(self._facts):
            return old
        rules = old.rules if self._rules is None else tuple(self._rules)
        taken = provided().intersection([*self._facts, *vocabulary.declared, *(h.pred for r in rules for h in r.heads)])
        if taken != vocabulary.overridden:
            vocabulary = replace(vocabulary, overridden=taken)
        if vocabulary == old.vocabulary and (rules is old.rules or rules == old.rules):
            return old
        program = Program(rules, vocabulary, old)
        self.diagnostics += cycles_through_negation(program.definitions, program.modes)
        return program

    def _check_cells(self, pred: Pred, position: int, added: list[Any]) -> None:
        """A cell holds one value."""
        relation, key = self.facts_of(pred), tuple(i for i in range(pred.arity) if i != position)
        if len(relation) < 2 or (
            key and len(relation) > SMALL and hasattr(relation, "by_key") and relation.by_key(key).unique
        ):
            return
        for row in (row for part in added for row in part):
            rivals = matching(relation, key, pick(row, key)) if key else list(relation)
            if len(rivals) < 2:
                continue
            before = self.state.facts.get(pred, EMPTY)
            stale = [rival for rival in rivals if rival in before]
            if self._overriding and len(stale) == len(rivals) - 1:
                self.remove_rows(pred, stale)
            elif row not in before or len(stale) > 1:
                rival = min((rival for rival in rivals if rival != row), key=str)
                place = History(self._batches, self.state.history).cite(pred, row).place
                message = f"{Atom.of(pred, row)} and {Atom.of(pred, rival)} give one cell two values"
                self.diagnostics.append(Diagnostic("cell-conflict", place, message, "retract or correct one of them"))
                return
