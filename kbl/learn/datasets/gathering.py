"""From a knowledge base to a dataset: which rows, and which predicates count as their attributes."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from difflib import get_close_matches
from typing import TYPE_CHECKING, Any

import numpy as np

from kbl.learn.common.declaring import declared_kind, redeclared
from kbl.learn.datasets.cells import Keys, solve, truths_of, values_of
from kbl.learn.datasets.dataset import EMPTY, Attribute, Dataset
from kbl.logic.errors import KblError, LearningError
from kbl.logic.formulas import Pred, atoms
from kbl.logic.printing import show_name
from kbl.logic.statements import Columns
from kbl.logic.wording import names_in
from kbl.store.state import State

if TYPE_CHECKING:
    from kbl.knowledge import KnowledgeBase

_ID_NAME = re.compile(r"(?i:(.*[\W_])?(id|no|nr|key|row|index|serial)\.?)|.*([a-z]I[dD]|[编序学工账单]号)")
_FEWEST_TO_IDENTIFY = 8


def dataset_of(
    kb: KnowledgeBase,
    target: str | None = None,
    *,
    attributes: Sequence[str] = (),
    ignore: Sequence[str] = (),
    table: str | None = None,
    thresholds: bool = False,
) -> Dataset:
    """The rows whose `target` cell is stated or, with no target, the rows of `table` (default: the only one).

    The attributes are the table's columns and then every other predicate that says one thing about a row. Naming
    `attributes` takes just those, identifiers included. To a learner that finds `thresholds`, dates are measurements.
    """
    state, attributes, ignore = kb.state, names_in(attributes), names_in(ignore)
    if target is None:
        owners = [_only_table(state, table)]
        classes, keys = None, _rows(state, owners[0])
    else:
        classes, keys = stated_classes(state, target)
        owners = state.vocabulary.columns[Pred(target, 2)]
    name = next((owner.name for owner in owners if owner.name), "")
    if not len(keys):
        raise LearningError.of("no-rows", f"the table {show_name(name)} has no rows")

    candidates = _candidates(state, owners, target)
    for given in [*attributes, *ignore]:
        require_among(given, [pred.name for pred in candidates], "attribute")
    found, notes = [], []
    for pred in candidates:
        if pred.name not in ignore and (not attributes or pred.name in attributes):
            match _attribute(state, pred, keys, target):
                case Attribute() as attribute:
                    found.append(attribute)
                case str(reason):
                    notes.append(f"{show_name(pred.name)} is left out: {reason}.")
    if not found:
        message = " ".join(["there is no attribute to learn from" + "." * bool(notes), *notes])
        raise LearningError.of("no-attributes", message, hint="add a column that describes the rows")
    under = _upstream(state, [Pred(attribute.name, attribute.arity) for attribute in found if not attribute.plain])
    columns = redeclared(state, filter(under.__contains__, state.vocabulary.columns))
    data = Dataset(tuple(found), classes, keys, name, tuple(notes), columns)
    return data if attributes else without_identifiers(data, thresholds)


def labelled_dataset(
    kb: KnowledgeBase,
    target: str | None,
    attributes: Sequence[str] = (),
    ignore: Sequence[str] = (),
    thresholds: bool = False,
) -> Dataset:
    """For the learners that need a target."""
    return dataset_of(kb, require_target(kb.state, target), attributes=attributes, ignore=ignore, thresholds=thresholds)


def require_target(state: State, target: str | None) -> str:
    columns = [pred.name for pred in state.vocabulary.columns]
    if not columns:
        hint = "load a table, or declare the columns of your facts with @columns"
        raise LearningError.of("no-table", "there is no table to learn from", hint=hint)
    if target is None:
        raise LearningError.of("no-target", "name the column to predict as the target", hint=_listing(columns))
    require_among(target, columns, "column")
    return target


def stated_classes(state: State, target: str) -> tuple[Attribute, Keys]:
    """The stated cells of a column, and their rows."""
    pred = Pred(require_target(state, target), 2)
    if not (stated := state.facts.get(pred)):
        raise LearningError.of("no-rows", f"no row has a value in the column {show_name(target)}")
    keys = Keys.of(state, stated)
    classes = values_of(state, target, stated, keys)
    assert classes is not None
    return replace(classes, kind=declared_kind(state, pred, classes.kind)), keys


def without_identifiers(data: Dataset, thresholds: bool) -> Dataset:
    """Leave out the attributes that only name the rows, unless nothing else is there."""
    naming = [a for position, a in enumerate(data.attributes) if _identifies(a, not position, thresholds)]
    if len(naming) == len(data.attributes):
        return data
    notes = [f"{show_name(attribute.name)} is left out: it identifies the rows." for attribute in naming]
    return replace(data, attributes=tuple(a for a in data.attributes if a not in naming), notes=(*data.notes, *notes))


def _identifies(attribute: Attribute, first: bool, thresholds: bool) -> bool:
    values: Sequence[Any] = attribute.values
    filled, named = np.count_nonzero(attribute.codes != EMPTY), bool(_ID_NAME.fullmatch(attribute.name))
    if attribute.arity == 1 or len(values) <= 0.9 * filled or filled < (3 if named else _FEWEST_TO_IDENTIFY):
        return False
    if not attribute.numeric:
        return not (thresholds and attribute.ordered)
    # Measurements are often all different too, so it takes a telling name, or row numbers in the first column.
    # Cross-validation may have taken half of those away.
    counts_rows = first and len(values) == filled and 0 <= values[0] <= 3 and values[-1] <= 2.1 * filled
    return (named or counts_rows) and all(type(value) is int for value in values[:: len(values) // 100 + 1])


def _only_table(state: State, name: str | None) -> Columns:
    tables = {table.name: table for table in state.vocabulary.tables if table.name}
    if name is not None:
        require_among(name, list(tables), "table")
        return tables[name]
    if len(tables) != 1:
        message = "there are several tables: name one" if tables else "there is no table to learn from"
        raise LearningError.of("no-table", message, hint=_listing(list(tables)) if tables else "load a table")
    return next(iter(tables.values()))


def _rows(state: State, table: Columns) -> Keys:
    """As they were read, unless cells or rules add to them."""
    pred = Pred(table.name, 1)
    read, rows = state.facts.get(pred, ()), state.outcomes.solve(pred, (), ()).certain
    return Keys.of(state, read if len(read) == len(rows) else rows)


def _listing(names: Sequence[str]) -> str:
    return "choose from " + ", ".join(map(show_name, names[:30])) + ", …" * (len(names) > 30)


def require_among(name: str, names: Sequence[str], what: str) -> None:
    if name not in names:
        close = get_close_matches(name, names, n=1)
        hint = f"did you mean {show_name(close[0])}?" if close else _listing(names)
        raise LearningError.of(f"no-{what}", f"there is no {what} {show_name(name)}", hint=hint)


def _candidates(state: State, owners: Sequence[Columns], target: str | None) -> list[Pred]:
    vocabulary = state.vocabulary
    columns = [pred for table in sorted(owners, key=lambda table: not table.name) for pred in table.preds]
    others = sorted(p for p in {*state.facts, *state.program.definitions.written} if p.arity in (1, 2) and not p.role)
    never = {Pred(table.name, 1) for table in vocabulary.tables} | {Pred(target or "", 2)}
    return [pred for pred in dict.fromkeys([*columns, *vocabulary.columns, *others]) if pred not in never]


def _upstream(state: State, preds: Iterable[Pred]) -> set[Pred]:
    """These predicates and all that the user's rules for or against them mention."""
    written, found, waiting = state.program.definitions.written, set(), list(preds)
    while waiting:
        if (pred := waiting.pop()) not in found:
            found.add(pred)
            rules = [*written.get(pred, ()), *written.get(pred.denial, ())]
            waiting += (atom.pred for rule in rules for atom, _ in atoms(rule.body))
    return found


def _attribute(state: State, pred: Pred, keys: Keys, target: str | None) -> Attribute | str | None:
    """The attribute, or why the predicate cannot be one, or None if it is not about these rows."""
    if target is not None and Pred(target, 2) in _upstream(state, [pred]):
        return f"it depends on {show_name(target)}"
    try:
        outcome = solve(state, pred, keys)
    except KblError as error:
        return error.diagnostics[0].message
    if pred.arity == 1:
        truths = truths_of(state, pred.name, outcome, keys)
        return replace(truths, plain=False) if "true" in truths.values else None
    attribute = values_of(state, pred.name, outcome.certain, keys)
    if attribute is None:
        return "a row has several values for it" if any(row[0] in keys for row in list(outcome.certain)[:9]) else None
    plain = pred in state.vocabulary.columns and pred not in state.program.definitions.written
    kind = declared_kind(state, pred, attribute.kind) if attribute.numeric else attribute.kind
    return replace(attribute, kind=kind, plain=plain) if attribute.values else None
