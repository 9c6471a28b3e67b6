"""How a knowledge base differs from the files that it was read from."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby
from typing import Literal

from kbl.logic import statements as st
from kbl.logic.formulas import Atom, Node, Pred, walk
from kbl.logic.terms import Compound, Row
from kbl.logic.values import sorted_rows
from kbl.store.draft import DECLARATIONS
from kbl.store.history import History
from kbl.store.state import State

_ROWS_AT_ONCE = 50_000
_NO_FILES = History()


def told(state: State, files: History = _NO_FILES) -> Iterator[st.Statement]:
    """What the state has and the files have not. With no files, that is all that a fresh load needs."""
    stated = {Pred(pred.name, pred.arity) for pred, rows in state.facts.items() if len(rows) or pred in files.batches}
    if emptied := {Pred(pred.name, pred.arity) for pred in state.facts} - stated - state.vocabulary.declared:
        yield st.Declare("input", tuple(sorted(emptied)))
    yield from _python_called(state)
    filed = set(files.statements)
    new = (statement for statement in state.written.values() if statement not in filed)
    for origin, statements in groupby(new, lambda statement: getattr(statement, "origin", None)):
        block = list(statements)
        yield from [origin, *block, st.EndLearned()] if origin else block
    labelled: dict[Pred, list[Row]] = {}
    for (pred, row), facts in state.history.labelled.items():
        labelled.setdefault(pred, []).append(row)
        yield from sorted(facts - filed, key=str)
    for pred, relation in state.facts.items():
        known = _filed_rows(files, pred).union(labelled.get(pred, ()))
        rows = sorted_rows([row for row in relation if row not in known] if known else relation)
        yield from (st.Facts(pred, rows[start : start + _ROWS_AT_ONCE]) for start in range(0, len(rows), _ROWS_AT_ONCE))


def told_rows(state: State, pred: Pred) -> set[Row]:
    return set(state.facts.get(pred, ())) - _filed_rows(state.history, pred)


def _python_called(state: State) -> Iterator[st.Declare]:
    """Without a declaration, a call to a function that is not registered would be read as a compound term."""
    vocabulary = state.vocabulary
    if not (vocabulary.functions or vocabulary.tests):
        return
    nodes = [node for rule in state.written if isinstance(rule, st.Rule) for node in walk(rule.body, *rule.heads)]
    called: dict[Literal["function", "predicate"], set[Pred]] = {
        "function": {Pred(*key) for key in vocabulary.functions} & set(_compounds_in(nodes)),
        "predicate": vocabulary.tests.keys() & {node.pred for node in nodes if type(node) is Atom},
    }
    declarations = [statement for statement in state.written if isinstance(statement, st.Declare)]
    for kind, preds in called.items():
        if preds := preds.difference(*(known.preds for known in declarations if known.kind == kind)):
            yield st.Declare(kind, tuple(sorted(preds)))


def _compounds_in(nodes: list[Node]) -> Iterator[Pred]:
    for node in (found := [node for node in nodes if type(node) is Compound]):
        yield Pred(node.name, len(node.args))
        found += (arg for arg in node.args if node.ground and type(arg) is Compound)  # `walk` does not enter it


def retracted(state: State) -> Iterator[st.Statement]:
    """What the state's files have and the state has not. A `Fact` stands for its label, and `Facts` for rows."""
    for statement in state.history.statements:
        if isinstance(statement, st.Fact):
            if statement not in state.history.labelled.get((statement.atom.pred, statement.row), ()):
                yield statement
        elif isinstance(statement, (st.Rule, st.Example, *DECLARATIONS)) and statement not in state.written:
            yield statement
    for pred in state.history.batches:
        if rows := _filed_rows(state.history, pred).difference(state.facts.get(pred, ())):
            yield st.Facts(pred, list(rows))


def _filed_rows(files: History, pred: Pred) -> set[Row]:
    return set[Row]().union(*(batch.rows for batch in files.batches.get(pred, ())))
