"""A change in the making. Nothing takes effect before `commit`, so a change that fails leaves no trace."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from functools import reduce
from itertools import starmap
from typing import Any

from kbl.analysis.library import provided
from kbl.analysis.strata import cycles_through_negation
from kbl.analysis.vocabulary import Vocabulary
from kbl.engine.model import Model
from kbl.engine.outcomes import Outcomes
from kbl.engine.program import Program
from kbl.engine.relations import EMPTY, Relation, RowSet, changed
from kbl.logic import statements as st
from kbl.logic.errors import Diagnostic, InputError, Place, raise_errors
from kbl.logic.formulas import Atom, Pred
from kbl.logic.terms import Row
from kbl.store.cells import crowded_cells
from kbl.store.dependents import settle
from kbl.store.expectations import Expectations
from kbl.store.history import Batch
from kbl.store.review import review_change
from kbl.store.state import State

DECLARATIONS = (st.Columns, st.Declare, st.Ask)


class Draft:
    """With `overriding`, a new value for a cell replaces the old one. With `fixed_rules`, rules cannot change."""

    def __init__(self, state: State, overriding: bool = False, fixed_rules: bool = False) -> None:
        model = state.outcomes.model
        self.state, self._overriding, self._fixed_rules = state, overriding, fixed_rules
        self.vocabulary, self.limits, self.history = model.program.vocabulary, model.limits, state.history
        self.diagnostics: list[Diagnostic] = []
        self.statements: list[st.Statement] = []
        """Every statement that was added, for the checker and for `kbl run`."""
        self.batches: list[Batch] = []
        self.edited = False
        self._written: dict[st.Statement, st.Statement] | None = None
        self._labelled: dict[tuple[Pred, Row], frozenset[st.Fact]] | None = None
        self._facts = dict(model.facts)
        self._unmerged: dict[Pred, list[Collection[Row]]] = {}
        self._added: dict[Pred, list[Collection[Row]]] = {}

    @property
    def written(self) -> dict[st.Statement, st.Statement]:
        if self._written is None:
            self._written = dict(self.state.written)
        return self._written

    @property
    def labelled(self) -> dict[tuple[Pred, Row], frozenset[st.Fact]]:
        if self._labelled is None:
            self._labelled = dict(self.history.labelled)
        return self._labelled

    def add(self, statements: Iterable[st.Statement]) -> None:
        """Any statements but those that name a file."""
        origin = None
        for statement in statements:
            place = statement.place
            if type(statement) is st.Facts:
                source = place.source if place and statement.lines else None
                self.add_batch(Batch(statement.pred, statement.rows, source, statement.lines))
            elif type(statement) is st.Rule:
                self._write(statement := statement.learnt_by(origin) if origin else statement)
            elif type(statement) is st.Fact:
                source, lines = (place.source, [place.line]) if place else (None, [])
                self.add_batch(Batch(statement.atom.pred, [statement.row], source, lines))
                if statement.label:
                    self._label(statement)
            elif isinstance(statement, st.Origin | st.EndLearned):
                origin = statement if isinstance(statement, st.Origin) else None
            elif origin and isinstance(statement, st.Columns | st.Declare):
                self._write(statement := replace(statement, origin=origin))
            elif isinstance(statement, (*DECLARATIONS, st.Example)):
                self._write(statement)
            self.statements.append(statement)

    def _label(self, fact: st.Fact) -> None:
        key = fact.atom.pred, fact.row
        if fact not in (known := self.labelled.get(key, frozenset())):
            self.labelled[key], self.edited = known | {fact}, True

    def _write(self, statement: st.Statement) -> None:
        written = self.written
        size, known = len(written), written.setdefault(statement, statement)  # a rule is slow to hash twice
        if len(written) == size:
            origin = getattr(known, "origin", None)
            if origin is None or origin == getattr(statement, "origin", None):
                return
            del written[known]  # a rule that is learnt again, or written by hand, no longer has its old origin
            written[statement] = statement
        self._begin_edit(statement)
        if isinstance(statement, DECLARATIONS):
            if isinstance(statement, st.Ask) and (earlier := self.vocabulary.asks.get(statement.atom.pred)):
                del written[earlier]
            self.vocabulary = self.vocabulary.declaring(statement)

    def erase(self, statement: st.Statement) -> None:
        """Take out one of `written`."""
        self._begin_edit(statement)
        del self.written[statement]
        if isinstance(statement, DECLARATIONS):
            left = [other for other in self.written if isinstance(other, DECLARATIONS)]
            self.vocabulary = reduce(Vocabulary.declaring, left, self.vocabulary.undeclared())

    def _begin_edit(self, statement: st.Statement) -> None:
        if self._fixed_rules and isinstance(statement, st.Rule):
            hint = "change the knowledge base that the case came from, or work on kb.copy()"
            raise InputError.of("case-rules", "a case cannot change rules", statement.place, hint)
        self.edited = True

    def add_batch(self, batch: Batch, distinct: Relation | None = None) -> None:
        """`distinct` is the batch's rows as a relation, if that is at hand."""
        self.batches.append(batch)
        self.add_rows(batch.pred, batch.rows if distinct is None else distinct)

    def add_rows(self, pred: Pred, rows: Collection[Row]) -> None:
        if pred in self._facts or pred in self._unmerged or type(rows) is not list:
            self._unmerged.setdefault(pred, []).append(rows)
        else:  # as for most of a case's facts, there is nothing to merge with
            self._facts[pred] = RowSet(rows)
            self._added[pred], self.edited = [rows], True

    def remove_rows(self, pred: Pred, rows: Collection[Row]) -> None:
        if len(relation := self.facts_of(pred)):
            self._facts[pred] = changed(relation, remove=rows)
            self.edited |= len(self._facts[pred]) < len(relation)
            if pred in self.history.frames and not len(self._facts[pred]):
                self.history = replace(self.history, frames={**self.history.frames, pred: ()})
        if labelled := self._labelled or self.history.labelled:
            for row in [row for row in rows if (pred, row) in labelled]:
                self.labelled.pop((pred, row), None)

    def facts_of(self, pred: Pred) -> Relation:
        relation = self._facts.get(pred, EMPTY)
        if parts := self._unmerged.pop(pred, None):
            told, size = RowSet(), len(relation)
            for part in parts:
                if hasattr(part, "book"):
                    relation = changed(relation, add=part) if len(relation) else part  # type: ignore[assignment]
                else:
                    told.update(part)
            if not len(relation):
                relation = told
            elif told and not all(map(relation.__contains__, told)):
                relation = changed(relation, add=told)
            self._facts[pred] = relation
            self.edited |= len(relation) > size
            self._added.setdefault(pred, []).extend(parts)
        return relation

    def commit(self, from_files: bool = False) -> State:
        old = self.state
        for pred in list(self._unmerged):
            self.facts_of(pred)
        if cells := self.vocabulary.value_positions:
            self._check_cells(cells)
        program, dormant = self._program()
        if cells and self._added:
            self.diagnostics += starmap(self._mistyped, Expectations.of(program).mistyped(self._added))
        self.diagnostics += review_change(self.statements, program, self._facts)
        raise_errors(self.diagnostics)
        outcomes = Outcomes(Model(program, self._facts, old.model.book, self.limits, old.model))
        edition = object() if self.edited and not from_files else old.edition
        written = old.written if self._written is None else self._written
        history = self.history if self._labelled is None else replace(self.history, labelled=self._labelled)
        return State(outcomes, written, history, edition, dormant)

    def _program(self) -> tuple[Program, tuple[st.Rule, ...]]:
        old = self.state.program
        rules, dormant, vocabulary = self._settled_rules()
        if rules is old.rules and vocabulary is old.vocabulary and provided().isdisjoint(self._added):
            return old, dormant
        taken = provided().intersection([*self._facts, *vocabulary.declared, *(h.pred for r in rules for h in r.heads)])
        if taken != vocabulary.overridden:
            vocabulary = replace(vocabulary, overridden=taken)
        # Equal rules may still differ in place and origin, which explanations show.
        if vocabulary == old.vocabulary and list(map(id, rules)) == list(map(id, old.rules)):
            return old, dormant
        program = Program(rules, vocabulary, old)
        self.diagnostics += cycles_through_negation(program.definitions, program.modes)
        return program, dormant

    def _settled_rules(self) -> tuple[Sequence[st.Rule], tuple[st.Rule, ...], Vocabulary]:
        """The rules in force and the dormant ones. A deduced rule that has just lost its grounds is erased."""
        given, asleep = self.state.program.rules, self.state.dormant
        if self._written is not None:
            asleep = tuple(rule for rule in asleep if self._written.get(rule) is rule)
            sleeping = set(map(id, asleep))
            given = tuple(r for r in self._written.values() if isinstance(r, st.Rule) and id(r) not in sleeping)
        rules, dormant, vocabulary, warnings = settle(self.state, given, asleep, self.vocabulary, self._facts)
        if rules is not given or dormant != asleep:
            kept = set(map(id, (*rules, *dormant)))
            for rule in (rule for rule in (*given, *asleep) if id(rule) not in kept):
                self.written.pop(rule, None)
        self.diagnostics += warnings
        return rules, dormant, vocabulary

    def _check_cells(self, cells: dict[Pred, int]) -> None:
        checked = self.state.vocabulary.value_positions
        suspects: dict[Pred, Any] = self._added
        if cells is not checked:
            suspects = suspects | {pred: [self.facts_of(pred)] for pred in cells if checked.get(pred) != cells[pred]}
        for pred, parts in suspects.items():
            if pred in cells and len(self._facts.get(pred, EMPTY)) > 1:
                self._check_column(pred, crowded_cells(self._facts[pred], pred.arity, cells[pred], parts))

    def _check_column(self, pred: Pred, crowded: Iterable[tuple[Row, Collection[Row]]]) -> None:
        before, overridden = self.state.facts.get(pred, EMPTY), RowSet()
        for row, rivals in crowded:
            stale = [rival for rival in rivals if rival in before]
            if self._overriding and len(stale) == len(rivals) - 1:
                overridden.update(stale)
            elif row not in before or len(stale) > 1:
                self.diagnostics.append(self._conflict(pred, row, min(set(rivals) - {row}, key=str)))
                return
        if overridden:
            self.remove_rows(pred, overridden)

    def _conflict(self, pred: Pred, row: Row, rival: Row) -> Diagnostic:
        message = f"{Atom.of(pred, row)} and {Atom.of(pred, rival)} give one cell two values"
        return Diagnostic("cell-conflict", self._place(pred, row), message, "retract or correct one of them")

    def _mistyped(self, pred: Pred, row: Row) -> Diagnostic:
        what = "text into a column of numbers" if type(row[1]) is str else "what is not text into a column of text"
        message = f"{Atom.of(pred, row)} puts {what}"
        hint = "1 and '1' are different values: write it as the other cells are, or declare the column as any"
        return Diagnostic("cell-type", self._place(pred, row), message, hint, "warning")

    def _place(self, pred: Pred, row: Row) -> Place | None:
        places = (batch.place_of(row) for batch in self.batches if batch.pred == pred)
        return next(filter(None, places), None) or self.history.cite(pred, row).place
