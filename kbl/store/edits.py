"""How a knowledge base differs from the files that it was read from."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby

from kbl.logic import statements as st
from kbl.logic.formulas import Pred
from kbl.logic.terms import Row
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
