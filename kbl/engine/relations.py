"""Sets of rows. A relation never changes once it is handed out, which is what makes snapshots and undo free."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain, filterfalse, islice
from math import isqrt
from operator import itemgetter
from typing import Any, Final, Protocol

from kbl.analysis.core import Positions
from kbl.logic.terms import Row


class Index(Protocol):
    def get(self, key: Any, default: Any, /) -> Any:
        """The rows with this key: a value for one position, a tuple for several."""


class Relation(Protocol):
    def __len__(self) -> int: ...

    def __iter__(self) -> Iterator[Row]: ...

    def __contains__(self, row: object, /) -> bool: ...

    def index(self, positions: Positions) -> Index: ...

    def sample(self, count: int) -> Iterable[Row]: ...

    def memo(self) -> dict[Any, Any]:
        """For what has been worked out about these rows."""


def group_into(groups: dict[Any, list[Row]], rows: Iterable[Row], positions: Positions) -> dict[Any, list[Row]]:
    key_of, find = itemgetter(*positions), groups.get
    for row in rows:
        group = find(key := key_of(row))
        if group is None:
            groups[key] = [row]
        else:
            group.append(row)
    return groups


class RowSet(set[Row]):
    """A relation held as Python tuples."""

    _memo: dict[Any, Any] | None = None

    def memo(self) -> dict[Any, Any]:
        if self._memo is None:
            self._memo = {}
        return self._memo

    def index(self, positions: Positions) -> Any:
        memo = self._memo or self.memo()
        if positions not in memo:
            columns = memo.get("columns") if len(self) > 50 * SMALL else None  # they can find a few keys far sooner
            memo[positions] = columns.index(positions) if columns else group_into({}, self, positions)
        return memo[positions]

    def sample(self, count: int) -> Iterable[Row]:
        return islice(self, count)


EMPTY: Final = RowSet()


class Patched:
    """A large relation with a few changes laid over it. `added` is outside the base, `removed` inside."""

    def __init__(self, base: Relation, added: RowSet, removed: RowSet) -> None:
        self.base, self.added, self.removed = base, added, removed
        self._memo: dict[Any, Any] = {}

    def memo(self) -> dict[Any, Any]:
        return self._memo

    def __len__(self) -> int:
        return len(self.base) + len(self.added) - len(self.removed)

    def __iter__(self) -> Iterator[Row]:
        return chain(filterfalse(self.removed.__contains__, self.base) if self.removed else self.base, self.added)

    def __contains__(self, row: object) -> bool:
        return row in self.added or (row not in self.removed and row in self.base)

    def index(self, positions: Positions) -> Index:
        return _PatchedIndex(self, positions)

    def sample(self, count: int) -> Iterable[Row]:
        return self.base.sample(count)


class _PatchedIndex:
    def __init__(self, relation: Patched, positions: Positions) -> None:
        self._base, self._added = relation.base.index(positions), relation.added.index(positions)
        self._removed, self._thinned = relation.removed, relation.removed.index(positions)

    def get(self, key: Any, default: Any) -> Any:
        rows = self._base.get(key, ())
        if self._thinned.get(key, None):
            rows = [row for row in rows if row not in self._removed]
        added = self._added.get(key, None)
        return ([*rows, *added] if added else rows) or default


def matching(relation: Relation, positions: Positions, values: Row) -> Sequence[Row]:
    """The rows with these values at these positions, of which there is at least one."""
    return relation.index(positions).get(values[0] if len(positions) == 1 else values, ())  # type: ignore[no-any-return]


def fanout(relation: Relation, positions: Positions) -> float:
    """How many rows share a typical row's key, from the collisions in a sample. Large groups weigh more."""
    relation = relation.base if type(relation) is Patched else relation
    size, memo = len(relation), relation.memo()
    if size < 2:
        return size
    if ("fanout", positions) not in memo:
        if "sample" not in memo:
            memo["sample"] = list(relation.sample(64 + 2 * isqrt(size)))
        taken = len(memo["sample"])
        pairs = sum(len(group) * (len(group) - 1) for group in group_into({}, memo["sample"], positions).values())
        memo["fanout", positions] = 1 + (size - 1) * pairs / (taken * (taken - 1))
    return memo["fanout", positions]  # type: ignore[no-any-return]


def _layers(relation: Relation) -> tuple[Relation, RowSet, RowSet]:
    return (relation.base, relation.added, relation.removed) if type(relation) is Patched else (relation, EMPTY, EMPTY)


SMALL = 200
"""Up to this many rows, copying a relation is cheaper than patching it."""


def changed(relation: Relation, add: Collection[Row] = (), remove: Collection[Row] = ()) -> Relation:
    """The relation without `remove` and with `add`. A small change costs little however large the relation is."""
    base, added, removed = _layers(relation)
    if len(base) > SMALL and len(add) + len(remove) + len(added) + len(removed) <= SMALL + 2 * isqrt(len(base)):
        added, removed = RowSet(added.difference(remove)), RowSet(removed.union(filter(base.__contains__, remove)))
        removed.difference_update(add)
        added.update(filterfalse(base.__contains__, add))
        return Patched(base, added, removed) if added or removed else base
    if type(base) is not RowSet or hasattr(add, "book"):
        from kbl.engine.columns.relation import changed_columns

        return changed_columns(relation, add, remove, getattr(base, "book", None) or add.book)  # type: ignore[attr-defined]
    result = RowSet(relation)
    result.difference_update(remove)
    result.update(add)
    return result


def difference(old: Relation, new: Relation) -> tuple[RowSet, RowSet] | None:
    """The rows that were added and those that were removed, or None if finding them would be slow."""
    (old_base, old_added, old_removed), (new_base, new_added, new_removed) = _layers(old), _layers(new)
    if old_base is new_base:
        added = (new_added - old_added) | (old_removed - new_removed)
        return RowSet(added), RowSet((old_added - new_added) | (new_removed - old_removed))
    if max(len(old), len(new)) > 10 * SMALL:
        return None
    before, after = set(old), set(new)
    return RowSet(after - before), RowSet(before - after)
