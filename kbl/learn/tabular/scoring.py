"""How often rules are right. The engine runs them, with the target's stated cells hidden."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from kbl import learn
from kbl.engine.columns.relation import as_columns
from kbl.learn.common.options import Progress
from kbl.learn.datasets.cells import Keys, solve, values_of
from kbl.learn.datasets.dataset import Array, Attribute
from kbl.learn.datasets.gathering import require_among, require_target, stated_classes
from kbl.learn.tabular.splits import tally
from kbl.logic.errors import ContradictionError, LearningError
from kbl.logic.formulas import Atom, Pred
from kbl.logic.learned import Learned
from kbl.logic.printing import show, show_name
from kbl.logic.terms import Value, Var
from kbl.logic.values import sort_key
from kbl.logic.wording import counted
from kbl.store.draft import Draft

if TYPE_CHECKING:
    from kbl.knowledge import KnowledgeBase

_WIDEST_MATRIX = 30


@dataclass(frozen=True)
class Score:
    confusion: Mapping[tuple[Value, Value | None], int]
    """The rows for each stated class and answer. None stands for no answer, or more than one."""
    models: tuple[Learned, ...] = ()
    """After cross-validation, what was learnt for each fold."""

    @property
    def rows(self) -> int:
        return sum(self.confusion.values())

    @property
    def right(self) -> int:
        return sum(rows for (stated, answer), rows in self.confusion.items() if stated == answer)

    @property
    def unanswered(self) -> int:
        return sum(rows for (_, answer), rows in self.confusion.items() if answer is None)

    @property
    def accuracy(self) -> float:
        return self.right / self.rows

    def __str__(self) -> str:
        lines = [f"accuracy {self.accuracy:.1%}: {self.right:,} of {self.rows:,} rows"]
        if self.models:
            rules = sum(map(len, self.models)) / len(self.models)
            lines[0] += f", in {len(self.models)}-fold cross-validation with {rules:.1f} rules a fold"
        if self.unanswered:
            lines.append(f"rows with no single answer, counted as wrong: {self.unanswered:,}")
        return "\n".join([*lines, "", *self._matrix()])

    def _matrix(self) -> list[str]:
        classes = sorted({value for pair in self.confusion for value in pair if value is not None}, key=sort_key)
        titles: dict[Value | None, str] = {value: show(value) for value in classes}
        titles |= {None: "(none)"} if self.unanswered else {}
        if len(classes) > _WIDEST_MATRIX:
            mistakes = Counter({pair: rows for pair, rows in self.confusion.items() if pair[0] != pair[1]})
            listed = ([titles[a], titles[b], str(rows)] for (a, b), rows in mistakes.most_common(_WIDEST_MATRIX))
            return _aligned([["stated", "answer", "rows"], *listed])
        counts = ([titles[a], *(str(self.confusion.get((a, b), 0)) for b in titles)] for a in classes)
        return _aligned([["stated \\ answer", *titles.values()], *counts])


def _aligned(lines: list[list[str]]) -> list[str]:
    from wcwidth import wcswidth

    widths = [max(map(wcswidth, column)) for column in zip(*lines, strict=True)]
    padded = (
        [" " * (width - wcswidth(cell)) + cell for cell, width in zip(line, widths, strict=True)] for line in lines
    )
    return ["  ".join(line) for line in padded]


def score(kb: KnowledgeBase, target: str | None = None) -> Score:
    """The knowledge base's rules for a column, against that column's stated cells."""
    classes, keys = stated_classes(kb.state, target := require_target(kb.state, target))
    if Pred(target, 2) not in kb.state.program.definitions.written:
        hint = "load the rules beside the table, or cross-validate a learner"
        raise LearningError.of("no-rules", f"no rule concludes {show_name(target)}", hint=hint)
    return Score(_confusion(_hiding(kb, target, keys), classes, keys))


def cross_validate(
    kb: KnowledgeBase,
    target: str | None,
    method: str = "rules",
    folds: int = 10,
    *,
    seed: int = 0,
    progress: Progress = None,
    **options: Any,
) -> Score:
    """Hide the target in each stratified fold in turn, learn from the other rows, and score the fold.

    Rules that already conclude the target are set aside. `options` go to the learner.
    """
    require_among(method, list(learn.METHODS), "learner")
    classes, keys = stated_classes(kb.state, target := require_target(kb.state, target))
    if not 2 <= folds <= len(keys):
        message = f"cannot divide {counted(len(keys), 'row')} into {folds} folds"
        raise LearningError.of("bad-folds", message, hint="use at least 2 folds, and no more than there are rows")
    kb = kb.copy()
    kb.remove(kb.state.program.definitions.written.get(Pred(target, 2), []))
    confusion: Counter[tuple[Value, Value | None]] = Counter()
    models, fold_of = [], stratified_folds(classes.codes, folds, seed)
    for fold in range(folds):
        if progress:
            progress(f"fold {fold + 1} of {folds}")
        held_out = Keys(kb.state, keys.codes[fold_of == fold])
        trial = _hiding(kb, target, held_out)
        models.append(getattr(learn, method)(trial, target, **options))
        trial.add(models[-1])
        if Pred(target, 2) not in trial.state.program.definitions.written:
            raise LearningError.of("no-rules", f"{method} gives no rules for {show_name(target)} to score")
        confusion.update(_confusion(trial, classes.take(fold_of == fold), held_out))
    return Score(dict(confusion), tuple(models))


def stratified_folds(labels: Array, folds: int, seed: int) -> Array:
    """Each row's fold. Every class is dealt out evenly, in an order that the seed decides."""
    order = np.lexsort((np.random.default_rng(abs(seed)).permutation(len(labels)), labels))
    return order.argsort() % folds


def _hiding(kb: KnowledgeBase, target: str, keys: Keys) -> KnowledgeBase:
    pred, draft = Pred(target, 2), Draft(kb.state)
    cells = as_columns(kb.state.facts[pred], 2, kb.state.model.book)
    draft.remove_rows(pred, cells.keeping(np.isin(cells.columns[0], keys.codes)))
    return kb.over(draft.commit())


def _confusion(kb: KnowledgeBase, classes: Attribute, keys: Keys) -> dict[tuple[Value, Value | None], int]:
    """A cell with two concluded values is a contradiction, and so not among the certain answers."""
    pred = Pred(classes.name, 2)
    answers = values_of(kb.state, classes.name, solve(kb.state, pred, keys).certain, keys)
    assert answers is not None
    if kb.state.outcomes.view(pred).model.variant.doubts.faulty:
        with suppress(ContradictionError):  # what is left is a fault in a rule, which is for the user to see
            kb.query(Atom(pred.name, (Var("x"), Var("class"))))
    names: list[Value | None] = [None, *answers.values]
    pairs, counts = tally(
        classes.codes.astype(np.int64) * len(names) + answers.codes + 1, len(classes.values) * len(names)
    )
    cells = (divmod(pair, len(names)) for pair in pairs.tolist())
    return {(classes.values[a], names[b]): rows for (a, b), rows in zip(cells, counts.tolist(), strict=True)}
