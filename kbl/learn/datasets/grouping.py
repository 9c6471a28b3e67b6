"""What the learners that invent groups of rows share."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from kbl.learn.common.declaring import unused_name
from kbl.learn.datasets.dataset import Dataset
from kbl.learn.datasets.gathering import dataset_of
from kbl.logic.formulas import Pred

if TYPE_CHECKING:
    from kbl.knowledge import KnowledgeBase


def rows_to_group(
    kb: KnowledgeBase,
    target: str | None,
    usual: str,
    table: str | None,
    attributes: Sequence[str],
    ignore: Sequence[str],
) -> tuple[Dataset, str]:
    """The rows, and a free name for their group. A `target` that is a column is left out; any other is the name."""
    pred = Pred(target or usual, 2)
    is_column = bool(target and pred in kb.state.vocabulary.columns and kb.state.facts.get(pred))
    data = dataset_of(kb, target if is_column else None, attributes=attributes, ignore=ignore, table=table)
    return data, unused_name(kb.state, usual if is_column else pred.name)
