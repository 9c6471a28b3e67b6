"""Picks the examples of the concept that is to be learnt."""

from __future__ import annotations

from kbl.knowledge import KnowledgeBase
from kbl.learn.common.options import names_pred
from kbl.logic.errors import LearningError
from kbl.logic.formulas import Atom, Pred
from kbl.logic.printing import show, show_pred
from kbl.logic.statements import Example
from kbl.logic.values import sorted_rows

MAX_ROWS = 1000


def concept_of(example: Example) -> Pred:
    return Pred(example.atom.name, len(example.atom.args))


def examples_of(kb: KnowledgeBase, target: str | None) -> list[Example]:
    concepts = sorted({concept_of(example) for example in kb.state.examples})
    chosen = [pred for pred in concepts if target is None or names_pred(target, pred)]
    listed = ", ".join(map(show_pred, chosen or concepts))
    if not chosen and target and (rows := _rows(kb, target)):
        return rows
    if not chosen:
        hint = f"there are examples of {listed}" if concepts else "write @example color(a, red) → ripe(a)"
        raise LearningError.of("no-examples", f"there is no @example{f' of {target}' if target else ''}", hint=hint)
    if len(chosen) > 1:
        raise LearningError.of("no-target", f"there are examples of {listed}", hint="name one as the target")
    return [example for example in kb.state.examples if concept_of(example) == chosen[0]]


def _rows(kb: KnowledgeBase, target: str) -> list[Example]:
    """The stated cells of a column. With `column=value`, the rows that have another value are counterexamples."""
    name, _, wanted = map(str.strip, target.partition("="))
    column = Pred(name, 2)
    rows = sorted_rows(kb.state.facts.get(column, ())) if column in kb.state.vocabulary.columns else []
    if len(rows) > MAX_ROWS:
        message = f"{name} has {len(rows):,} rows, and this method takes at most {MAX_ROWS:,}"
        raise LearningError.of("too-large", message, hint="use id3, c45 or rules")
    if not wanted:
        return [Example(Atom(name, row)) for row in rows]
    values = [value for _, value in rows if wanted in (value, show(value))]
    return [Example(Atom(name, (key, values[0]), denied=value != values[0])) for key, value in rows if values]
