"""Picks the examples of the concept that is to be learnt."""

from __future__ import annotations

from kbl.knowledge import KnowledgeBase
from kbl.learn.common.options import names_pred
from kbl.logic.errors import LearningError
from kbl.logic.formulas import TRUE, Atom, Not, Pred, conjuncts
from kbl.logic.printing import show, show_pred
from kbl.logic.statements import Example
from kbl.logic.values import sorted_rows

MAX_ROWS, MAX_CELLS = 1000, 50_000


def concept_of(example: Example) -> Pred:
    return Pred(example.atom.name, len(example.atom.args))


def examples_of(kb: KnowledgeBase, target: str | None) -> list[Example]:
    concepts = sorted({concept_of(example) for example in kb.state.examples})
    chosen = [pred for pred in concepts if target is None or names_pred(target, pred)]
    listed = ", ".join(map(show_pred, chosen or concepts))
    if not chosen and target and (unmarked := _rows(kb, target) or _clauses(kb, target)):
        return unmarked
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
    width = sum(len(table.columns) for table in kb.state.vocabulary.columns.get(column, ()) if table.name)
    _require_few(name, len(rows), min(MAX_ROWS, MAX_CELLS // max(width, 1)))
    if not wanted:
        return [Example(Atom(name, row)) for row in rows]
    values = [value for _, value in rows if wanted in (value, show(value))]
    return [Example(Atom(name, (key, values[0]), denied=value != values[0])) for key, value in rows if values]


def _clauses(kb: KnowledgeBase, target: str) -> list[Example]:
    """The target's own facts and rules, as a textbook prints its examples. Those that deny it are counterexamples.

    There are none if a rule tests or computes, for then it is a definition.
    """
    state = kb.state
    preds = {*state.facts, *(head.pred for rule in state.rules for head in rule.heads)}
    concepts = {Pred(*pred[:2]) for pred in preds if names_pred(target, Pred(*pred[:2]))}
    if len(concepts) != 1:
        return []
    wanted = (concept := concepts.pop()), concept.denial
    found = [Example(Atom.of(pred, row)) for pred in wanted for row in sorted_rows(state.facts.get(pred, ()))]
    for rule in (own for own in state.rules if not own.origin):
        scene = None if rule.body == TRUE else rule.body
        found += (Example(head, scene, place=rule.place) for head in rule.heads if head.pred in wanted)
    _require_few(target, len(found), MAX_ROWS)
    parts = (part for own in found if own.scene for part in conjuncts(own.scene))
    return found if all(isinstance(part.part if isinstance(part, Not) else part, Atom) for part in parts) else []


def _require_few(name: str, count: int, most: int) -> None:
    if count > most:
        message = f"{name} has {count:,} examples, and this method takes at most {most:,} of this size"
        raise LearningError.of("too-large", message, hint="use id3, c45 or rules for a table, and ilp for relations")
