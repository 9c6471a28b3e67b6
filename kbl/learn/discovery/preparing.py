"""The first stage of discovery: what each column holds, what is left out, and which rows are held back."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from kbl.learn.datasets.dataset import EMPTY, Array, Attribute, Dataset, distinct
from kbl.learn.datasets.gathering import dataset_of
from kbl.learn.datasets.inputs import floats
from kbl.learn.datasets.variety import FEWEST_TO_HOLD_OUT, require_variety
from kbl.logic.formulas import Pred
from kbl.logic.printing import quote, show, show_name
from kbl.logic.wording import counted

if TYPE_CHECKING:
    from kbl.knowledge import KnowledgeBase

_MOSTLY_EMPTY = 0.9
_FAR = 3
"""Tukey's outer fence, in interquartile ranges."""


@dataclass(frozen=True)
class Prepared:
    data: Dataset
    """Its notes say what was cleaned away."""
    remarks: Sequence[str]
    """What looks wrong in the table, but was left as it is."""
    training: Array
    """For each row, whether it is mined. The others are held out."""

    @property
    def held_out(self) -> int:
        return int((~self.training).sum())


def prepare(
    kb: KnowledgeBase, target: str | None, table: str | None, ignore: Sequence[str], holdout: float, seed: int
) -> Prepared:
    data = require_variety(dataset_of(kb, target, ignore=ignore, table=table))
    sparse = [a for a in data.attributes if len(a.values) > 1 and (a.codes == EMPTY).mean() > _MOSTLY_EMPTY]
    if len(sparse) < len(data.attributes) / 2:  # where most columns are sparse, that is the nature of the table
        notes = (f"{show_name(a.name)} is left out: {(a.codes == EMPTY).mean():.0%} of it is empty." for a in sparse)
        data = replace(
            data, attributes=tuple(a for a in data.attributes if a not in sparse), notes=(*data.notes, *notes)
        )
    data = replace(data, notes=(*data.notes, *_unused(kb, data)))
    columns = [*data.attributes, *filter(None, [data.target])]
    remarks = [remark for column in columns for remark in (*_spellings(column), *_far_out(column, data))]

    twins = _twins(columns)
    repeats = len(data) - int(twins.max()) - 1
    if 0 < repeats < len(data) / 4:
        remarks.append(f"Rows that repeat an earlier one: {repeats:,}. Each is mined or held out together with it.")
    else:  # among few possible rows, repeats are observations like any other
        twins = np.arange(len(data))
    return Prepared(data, remarks, training_rows(twins, data.target, holdout, seed))


def _unused(kb: KnowledgeBase, data: Dataset) -> Iterator[str]:
    facts = kb.state.facts
    for table in kb.state.vocabulary.tables:
        if table.name == data.table:
            yield from (f"{show_name(p.name)} is left out: it is empty." for p in table.preds if not facts.get(p))
    if data.target and (unlabelled := len(facts.get(Pred(data.table, 1), ())) - len(data)) > 0:
        yield f"{counted(unlabelled, 'row')} with no {show_name(data.target.name)} left out."


def _spellings(column: Attribute) -> Iterator[str]:
    variants = defaultdict(list)
    for value in column.values if column.kind == "text" else ():
        variants["".join(str(value).casefold().split())].append(quote(str(value)))
    if alike := next((group for group in variants.values() if len(group) > 1), None):
        yield f"In {show_name(column.name)}, {' and '.join(alike[:4])} differ only in case or spacing."


def _far_out(column: Attribute, data: Dataset) -> Iterator[str]:
    if not column.numeric:
        return
    numbers = floats(column)
    low, high = np.nanquantile(numbers, [0.25, 0.75])
    beyond = np.nan_to_num(np.maximum(low - numbers, numbers - high)) - _FAR * (high - low)
    # More than a few such values are a long tail, not slips.
    if high > low and 0 < (count := int((beyond > 0).sum())) <= max(1, len(data) // 100):
        row = int(beyond.argmax())
        farthest = f"{show(column.values[column.codes[row]])} in {show(data.keys[row])}"
        yield f"{show_name(column.name)} has {counted(count, 'value')} far from the rest; the farthest is {farthest}."


def _twins(columns: Sequence[Attribute]) -> Array:
    """A number for each row, which is the same for equal rows."""
    numbers = np.zeros(len(columns[0].codes), np.int64)
    for column in columns:
        numbers = distinct(numbers * (len(column.values) + 1) + column.codes + 1)[1].astype(np.int64)
        if numbers.max() + 1 == len(numbers):
            break
    return numbers


def training_rows(twins: Array, classes: Attribute | None, holdout: float, seed: int) -> Array:
    """True for the rows to mine. Each class is held out in the same proportion, and `twins` are not parted."""
    groups = int(twins.max()) + 1
    labels = np.zeros(groups, int)
    labels[twins] = classes.codes if classes else 0
    places = np.lexsort((np.random.default_rng(seed).permutation(groups), labels)).argsort()
    share = holdout if len(twins) >= FEWEST_TO_HOLD_OUT else 0
    training: Array = (np.floor((places + 1) * share) == np.floor(places * share))[twins]
    return training
