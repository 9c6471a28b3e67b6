"""Whether a table has anything in it to learn, and enough rows to spare some for a test."""

from __future__ import annotations

from dataclasses import replace

from kbl.learn.datasets.dataset import EMPTY, Attribute, Dataset
from kbl.logic.errors import LearningError
from kbl.logic.printing import show_name

FEWEST_TO_HOLD_OUT = 20


def varies(attribute: Attribute) -> bool:
    """One value and some empty cells count: that is how a table marks presence."""
    return len(attribute.values) > 1 or bool((attribute.codes == EMPTY).any())


def require_variety(data: Dataset) -> Dataset:
    """The table without its constant columns, if there is anything in it to learn."""
    if len(data) < 2:
        raise LearningError.of("one-row", "the table has only one row, so there is no pattern to find", hint="add rows")
    if data.target and len(data.target.values) < 2:
        message = f"every row has the same {show_name(data.target.name)}, so there is nothing to tell apart"
        raise LearningError.of("constant-table", message, hint="add rows of another class")
    kept = tuple(filter(varies, data.attributes))
    if not kept:
        message = "every attribute is constant, so there is no pattern to find"
        raise LearningError.of("constant-table", message, hint="add rows or columns that differ")
    notes = [f"{show_name(a.name)} is left out: it is constant." for a in data.attributes if not varies(a)]
    return replace(data, attributes=kept, notes=(*data.notes, *notes))
