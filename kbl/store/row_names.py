"""Names for the rows of a table without a key: `t_1`, `t_2`…"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator
from itertools import chain, count, filterfalse

from kbl.logic.formulas import Pred
from kbl.logic.terms import Row
from kbl.store.draft import Draft
from kbl.store.history import Batch


def numbers_in(name: str, keys: Iterable[Row]) -> set[int]:
    numbered = re.compile(rf"{re.escape(name)}_([0-9]{{1,18}})")
    return {int(found[1]) for (key,) in keys if (found := numbered.fullmatch(str(key)))}


def numbers_stated(name: str, batches: Iterable[Batch]) -> set[int]:
    pred = Pred(name, 1)
    return numbers_in(name, chain.from_iterable(batch.rows for batch in batches if batch.pred == pred))


def highest_number(draft: Draft, name: str, ignored: Collection[int] = ()) -> int:
    """A file's rows count even if they have been retracted, so that a new row never takes an old one's name."""
    pred = Pred(name, 1)
    used = numbers_in(name, draft.facts_of(pred)) | numbers_stated(name, draft.history.batches.get(pred, ()))
    return max(used.difference(ignored), default=0)


def names_after(name: str, highest: int, taken: Collection[int] = ()) -> Iterator[str]:
    return (f"{name}_{number}" for number in filterfalse(taken.__contains__, count(highest + 1)))
