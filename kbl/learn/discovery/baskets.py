"""Finds what is to be mined: an attribute table, or baskets in one of their usual shapes."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from typing import TYPE_CHECKING, Any

import numpy as np

from kbl.engine.columns.coding import decode
from kbl.engine.columns.relation import as_columns
from kbl.learn.common.declaring import ROW, unused_name
from kbl.learn.datasets.dataset import EMPTY, Array, Attribute, Dataset, distinct
from kbl.learn.datasets.gathering import dataset_of
from kbl.learn.datasets.variety import require_variety
from kbl.learn.discovery.items import Family, Item, Transactions, table_transactions
from kbl.logic.errors import LearningError
from kbl.logic.formulas import Atom, Compare, Not, Pred, conjoin
from kbl.logic.printing import show_name
from kbl.logic.statements import Columns, Declare, Rule
from kbl.logic.terms import NIL, Value, Var, split_list
from kbl.logic.wording import names_in
from kbl.store.state import State

if TYPE_CHECKING:
    from kbl.knowledge import KnowledgeBase

_SEPARATOR = re.compile("[,;|，、；]")


def transactions_of(
    kb: KnowledgeBase,
    target: str | None,
    basket: str | None,
    table: str | None,
    attributes: Sequence[str],
    ignore: Sequence[str],
    bands: int,
    absent: bool = False,
) -> Transactions:
    state = kb.state
    relations = {
        pred for pred in (*state.facts, *state.program.definitions.written) if pred.arity == 2 and not pred.role
    }
    relations -= state.vocabulary.columns.keys()
    if Pred(target or "", 2) in relations:
        return _of_relation(state, Pred(target or "", 2))
    if not target and not state.vocabulary.tables and len(relations) == 1:
        return _of_relation(state, *relations)
    if basket:
        named = dataset_of(kb, table=table, attributes=[basket]).attributes
        others = dataset_of(
            kb, table=table, attributes=[target] if target else attributes, ignore=[*names_in(ignore), basket]
        )
        if len(others.attributes) > 1:
            message = f"which column holds the items of each {show_name(basket)}?"
            raise LearningError.of("no-target", message, hint="name it as the target")
        return _of_pairs(state, *named, *others.attributes)
    data = require_variety(dataset_of(kb, target, attributes=attributes, ignore=ignore, table=table))
    return baskets_in(state, data) or table_transactions(data, bands, absent)


def baskets_in(state: State, data: Dataset) -> Transactions | None:
    """For a table whose shape leaves no sense in reading it by attributes."""
    columns = data.attributes
    if data.target or not all(column.plain for column in columns):
        return None
    if len(columns) == 2 and len(columns[0].values) <= 0.75 * len(data) and not columns[1].numeric:
        pairs = columns[0].codes.astype(np.int64) * (len(columns[1].values) + 1) + columns[1].codes
        if len(distinct(pairs)[0]) >= 0.9 * len(data):
            return _of_pairs(state, *columns)
    return _of_texts(state, data) or _of_lists(state, data)


def _of_relation(state: State, pred: Pred) -> Transactions:
    """Facts such as `bought(basket, item)`, or `bought(basket, [item, item])`."""
    book = state.model.book
    (baskets, rows), (things, codes) = map(
        distinct, as_columns(state.outcomes.solve(pred, (), ()).certain, 2, book).columns
    )
    owners, items = Attribute.of("", decode(baskets, book), rows), Attribute.of("", decode(things, book), codes)
    found = _of_collections(state, replace(items, name=pred.name), owners.values, owners.codes)
    return replace(
        found or _baskets(pred.name, owners.values, owners.codes, items), support=[Declare("input", (pred,))]
    )


def _of_collections(state: State, whole: Attribute, keys: Sequence[Value], rows: Array) -> Transactions | None:
    """Each value is a basket's list of things."""
    lists = [split_list(value) for value in whole.values]
    if not lists or any(tail != NIL for _, tail in lists):
        return None
    name, thing, cell = unused_name(state, "contains"), Var("i"), Var("v")
    rule = Rule(conjoin([Atom(whole.name, (ROW, cell)), Compare("∈", thing, cell)]), (Atom(name, (ROW, thing)),))
    return replace(_unpacked(name, keys, rows, whole, [things for things, _ in lists]), rules=[rule])


def _of_texts(state: State, data: Dataset) -> Transactions | None:
    """A row for each basket, with all its things in one cell such as `bread, milk`, and at most a name beside it."""
    *names, whole = data.attributes
    if names[1:] or whole.kind != "text" or any(len(own.values) < len(data) for own in names):
        return None
    pieces = [[own for own in map(str.strip, _SEPARATOR.split(str(text))) if own] for text in whole.values]
    if (total := sum(map(len, pieces))) < 1.5 * len(pieces) or len(set(chain.from_iterable(pieces))) > 0.75 * total:
        return None
    name = unused_name(state, "contains")
    return replace(
        _unpacked(name, data.keys, np.arange(len(data)), whole, pieces),
        support=[Declare("input", (Pred(name, 2),))],
        notes=[f"Each {show_name(whole.name)} cell is taken as a basket. The rules need facts {name}(basket, thing)."],
    )


def _unpacked(
    name: str, keys: Sequence[Value], rows: Array, whole: Attribute, contents: Sequence[Sequence[Any]]
) -> Transactions:
    """`contents` has the things in each value of `whole`."""
    codes = {own: code for code, own in enumerate(dict.fromkeys(chain.from_iterable(contents)))}
    coded = [[codes[own] for own in dict.fromkeys(things)] for things in contents] + [[]]  # the last is for EMPTY
    baskets = [coded[code] for code in whole.codes.tolist()]
    things = Attribute.of("", list(codes), np.fromiter(chain.from_iterable(baskets), np.int32))
    return _baskets(name, keys, np.repeat(rows, list(map(len, baskets))), things)


def _of_pairs(state: State, basket: Attribute, item: Attribute) -> Transactions:
    """A row for each thing in each basket."""
    name, line, thing = unused_name(state, "contains"), Var("r"), Var("i")
    cells = [Atom(basket.name, (line, ROW)), Atom(item.name, (line, thing))]
    stated = [Not(Atom("unknown", (var,))) for var in (ROW, thing)]
    filled = (basket.codes != EMPTY) & (item.codes != EMPTY)
    return replace(
        _baskets(name, basket.values, basket.codes[filled], item.take(filled)),
        support=[Columns("", ((basket.name, basket.declared), (item.name, item.declared)))],
        rules=[Rule(conjoin(cells + stated), (Atom(name, (ROW, thing)),))],
        notes=[
            f"Each {show_name(basket.name)} is taken as a basket, and each {show_name(item.name)} as a thing in it."
        ],
    )


def _of_lists(state: State, data: Dataset) -> Transactions | None:
    """A row for each basket, which lists its things from the left: any column may hold any, but none stands twice."""
    columns = data.attributes
    if len(columns) < 3 or any(column.kind != "text" for column in columns):
        return None
    things = dict.fromkeys(value for column in columns for value in column.values)
    if len(things) > 0.75 * sum(len(column.values) for column in columns):
        return None
    codes = {thing: code for code, thing in enumerate(things)}
    grid = np.array([np.array([*map(codes.get, column.values), EMPTY], np.int32)[column.codes] for column in columns])
    filled, ordered = grid != EMPTY, np.sort(grid, axis=0)
    twice = ((ordered[1:] == ordered[:-1]) & (ordered[1:] != EMPTY)).any(axis=0)
    if filled.all() or (filled[1:] > filled[:-1]).any() or twice.mean() > 0.05:
        return None
    name, thing = unused_name(state, "contains"), Var("i")
    stated, head = Not(Atom("unknown", (thing,))), Atom(name, (ROW, thing))
    return replace(
        _baskets(name, data.keys, filled.nonzero()[1], Attribute.of("", list(things), grid[filled])),
        support=[Columns("", tuple((column.name, column.declared) for column in columns))],
        rules=[Rule(conjoin([Atom(column.name, (ROW, thing)), stated]), (head,)) for column in columns],
        notes=[*data.notes, "Each row is taken as a basket, and each cell as a thing in it."],
    )


def _baskets(name: str, keys: Sequence[Value], rows: Array, things: Attribute) -> Transactions:
    if len(keys) < 2 or not len(rows):
        message = f"there {'is only one basket' if len(rows) else 'are no baskets'}, so there is no pattern to find"
        raise LearningError.of("no-rows", message, hint="add baskets")
    family = Family(name, "basket", things.values, things.codes, rows)
    return Transactions.of([Item(family, code) for code in range(len(things.values))], keys)
