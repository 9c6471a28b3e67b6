"""Sorts and joins a long listing in NumPy, without a Python object for each answer."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from kbl.engine.columns.coding import decode
from kbl.engine.columns.keys import Array, Packer, distinct_rows, sorted_distinct
from kbl.engine.columns.relation import as_columns
from kbl.explain.answers import Answers
from kbl.logic.terms import Value
from kbl.logic.values import sort_key


def ranked_columns(answers: Answers, positions: Sequence[int]) -> tuple[list[list[Value]], list[Array]]:
    """For each position its distinct values in order, and the rank of the value in each of the sorted answers."""
    book = answers.state.model.book
    columns = as_columns(answers.certain, answers.goal.pred.arity, book).columns
    ordered, ranks = [], []
    for position in positions:
        (codes,), numbers = distinct_rows([columns[position]])
        values = decode(codes, book)
        keys: list[Any] = values if set(map(type, values)) in ({str}, {int}) else list(map(sort_key, values))
        order = sorted(range(len(values)), key=keys.__getitem__)
        ordered.append([values[number] for number in order])
        ranks.append(np.argsort(order).take(numbers))
    packer = Packer([(0, len(values) - 1) for values in ordered])
    return ordered, packer.unpack(sorted_distinct(packer.pack(ranks)))


def joined(cells: Sequence[list[str]], ranks: Sequence[Array], block: int) -> Iterator[str]:
    texts = [np.array(column, dtype=object) for column in cells]
    for start in range(0, len(ranks[0]), block):
        picked = [column.take(rank[start : start + block]) for column, rank in zip(texts, ranks, strict=True)]
        yield "".join(np.column_stack(picked).ravel().tolist())
