"""What a network is to predict: one column, or several at once, as in a textbook's table of outputs y1, y2, y3."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from kbl.learn.common.declaring import ROW, unused_name
from kbl.learn.datasets.dataset import EMPTY, Attribute, Dataset
from kbl.learn.datasets.gathering import labelled_dataset, require_target
from kbl.logic.errors import LearningError
from kbl.logic.formulas import Atom, Pred
from kbl.logic.learned import Learned
from kbl.logic.printing import show_name
from kbl.logic.statements import Rule
from kbl.logic.terms import Var, make_list
from kbl.logic.wording import names_in

if TYPE_CHECKING:
    from kbl.knowledge import KnowledgeBase


def is_measured(target: Attribute) -> bool:
    """Whole numbers that repeat are class labels."""
    count, whole = len(target.values), all(type(value) is int for value in target.values)
    return target.numeric and (count > 30 or count > max(5, len(target.codes) / 2) or (count > 5 and not whole))


class Targets:
    """Several columns are learnt as one, whose classes are the combinations of values that the rows have."""

    def __init__(self, kb: KnowledgeBase, target: str | None) -> None:
        several = names_in(target) if target and Pred(target, 2) not in kb.state.vocabulary.columns else []
        given: Sequence[str | None] = list(dict.fromkeys(several)) or [target]
        self._names = [require_target(kb.state, name) for name in given]
        self._kb, self._joint = kb, unused_name(kb.state, "_".join(self._names))

    def dataset(self, attributes: Sequence[str], ignore: Sequence[str]) -> Dataset:
        names = self._names
        each = [labelled_dataset(self._kb, name, attributes, [*ignore, *{*names} - {name}]) for name in names]
        if len(each) == 1:
            return each[0]
        for target in filter(is_measured, (own.classes for own in each)):
            message = f"{show_name(target.name)} holds measurements, and several targets must all be classes"
            raise LearningError.of("bad-target", message, hint="learn one column at a time")
        data, free = each[0], set.intersection(*({a.name for a in own.attributes} for own in each))
        others = {a.name: a for a in labelled_dataset(self._kb, names[0], names[1:]).attributes}
        targets = [data.classes, *(others[name] for name in names[1:])]
        grid = np.column_stack([target.codes for target in targets])
        if not len(filled := np.flatnonzero((grid != EMPTY).all(axis=1))):
            raise LearningError.of("no-rows", "no row has a value for every target")
        combinations, codes = np.unique(grid[filled], axis=0, return_inverse=True)
        classes = [make_list([t.values[code] for t, code in zip(targets, own, strict=True)]) for own in combinations]
        keys = [data.keys[row] for row in filled.tolist()]
        data = replace(data.take(filled), attributes=tuple(a.take(filled) for a in data.attributes if a.name in free))
        columns = (*data.columns, *((target.name, target.declared) for target in targets))
        return replace(data, target=Attribute.of(self._joint, classes, codes.ravel()), keys=keys, columns=columns)

    def concluded(self, learned: Learned) -> Learned:
        """With the rules that take each column's value from the combination."""
        if len(self._names) == 1:
            return learned
        values = [Var(f"v{number}") for number in range(1, len(self._names) + 1)]
        heads = tuple(Atom(name, (ROW, value)) for name, value in zip(self._names, values, strict=True))
        return replace(learned, rules=(*learned.rules, Rule(Atom(self._joint, (ROW, make_list(values))), heads)))
