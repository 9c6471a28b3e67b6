"""Finds the conditions of one rule, by a beam search that tries every candidate condition at once."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np

from kbl.learn.datasets.dataset import EMPTY, Array, Dataset
from kbl.learn.tabular.conditions import Condition, Conditions, threshold, tightest
from kbl.learn.tabular.lists import Judge, Stakes, size

MOST_ROWS = 60_000
"""Counts are added up in 16 bits."""
_BEAM = 4
_PATIENCE = 6
"""The search ends after adding this many conditions without finding a better rule."""
_QUANTILES = 24
_COMMONEST_VALUES = 200


def candidates(data: Dataset) -> Iterator[Condition]:
    """Tests for quantiles of numbers and dates, for the commonest other values, and for empty cells."""
    for position, attribute in enumerate(data.attributes):
        counts = attribute.counts()
        used = np.flatnonzero(counts)
        if attribute.ordered:
            cuts = counts[used].cumsum().searchsorted(np.linspace(0, counts.sum(), _QUANTILES + 2)[:-1])
            cuts = np.unique(cuts) if len(used) > _QUANTILES else np.arange(len(used))
            for cut in cuts[cuts + 1 < len(used)]:
                bound = (threshold(attribute, used[cut], used[cut + 1]),)
                yield from (Condition(position, "≤", bound), Condition(position, ">", bound))
        else:
            commonest = used[np.argsort(-counts[used], kind="stable")[:_COMMONEST_VALUES]]
            yield from (Condition(position, "∈", (attribute.values[code],)) for code in commonest)
            yield from (Condition(position, "≠", (attribute.values[code],)) for code in commonest if len(used) > 2)
        if attribute.plain and (attribute.codes == EMPTY).any():
            yield Condition(position, "empty")


class Grower:
    """It is quickest on rows that are sorted by class, since a rule's wins then lie in few words."""

    def __init__(self, judge: Judge, conditions: Sequence[Condition]) -> None:
        self.judge, self._conditions, self._bytes = judge, conditions, (len(judge.data) + 63) // 64 * 8
        self._passing = np.stack([self._words(judge.passing(condition)) for condition in conditions], axis=1)
        self._best = lru_cache(1000)(self._search)

    def grown(self, stakes: Stakes) -> Conditions:
        """The conditions that are worth most, or nothing if none earn their price."""
        return self._best(stakes, ((),), self.judge.price)

    def regrown(self, own: Conditions, stakes: Stakes) -> Conditions:
        """The best of a rule's parts, their extensions, and a fresh start."""
        starts = dict.fromkeys([(), own, *(own[:i] + own[i + 1 :] for i in range(len(own)))])
        options = self.judge.shortened(own, stakes), self._best(stakes, tuple(starts), self.judge.price)
        return max(filter(None, options), key=lambda conditions: self.judge.worth(conditions, stakes))

    def _words(self, rows: int) -> Array:
        return np.frombuffer(rows.to_bytes(self._bytes, "little"), dtype=np.uint64)

    def _counts(self, rows: int) -> Array:
        """For each candidate, how many of the rows pass it."""
        words = self._words(rows)
        used = words.nonzero()[0]
        passing = self._passing.take(used, axis=0)
        passing &= words.take(used)[:, None]
        counts: Array = np.bitwise_count(passing).sum(axis=0, dtype=np.uint16)
        return counts

    def _search(self, stakes: Stakes, beam: Sequence[Conditions], price: float) -> Conditions:
        all_wins, all_losses = (side.bit_count() for side in stakes)
        best: Conditions = ()
        most, seen, fruitless = 0.0, set[int](), 0
        while beam and all_wins > price and fruitless < _PATIENCE:
            fruitless += 1
            covered = [self.judge.covered(conditions) for conditions in beam]
            wins, losses = (np.array([self._counts(rows & side) for rows in covered], dtype=float) for side in stakes)
            ceiling = wins - price * np.array([[size(conditions) + 1] for conditions in beam])
            if (worth := ceiling - losses).max() > most:
                parent, added = divmod(int(worth.argmax()), len(self._conditions))
                best, most, fruitless = (*beam[parent], self._conditions[added]), float(worth.max()), 0
            # One more condition can at best shed every loss and keep every win.
            sheds = losses + price < np.array([[(rows & stakes.losses).bit_count()] for rows in covered])
            hopeful = np.flatnonzero(sheds & (ceiling - price > most))
            wins, losses = wins.take(hopeful), losses.take(hopeful)
            foil_gain = wins * np.log2(wins / (wins + losses) * (all_wins + all_losses + 1) / all_wins)
            beam = self._next_beam(beam, covered, hopeful[np.argsort(-foil_gain.round(9), kind="stable")], seen)
        return self.judge.shortened(tightest(best), stakes)

    def _next_beam(
        self, beam: Sequence[Conditions], covered: list[int], ranked: Array, seen: set[int]
    ) -> list[Conditions]:
        """The best extensions that cover new sets of rows, one for each parent and attribute so that they vary."""
        chosen: dict[tuple[int, int], Conditions] = {}
        for choice in ranked[: 20 * _BEAM].tolist():
            parent, added = divmod(choice, len(self._conditions))
            condition = self._conditions[added]
            if len(chosen) < _BEAM and (parent, condition.attribute) not in chosen:
                rows = covered[parent] & self.judge.passing(condition)
                if rows not in seen:
                    seen.add(rows)
                    chosen[parent, condition.attribute] = tightest((*beam[parent], condition))
        return list(chosen.values())
