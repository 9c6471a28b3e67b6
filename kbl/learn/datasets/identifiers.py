"""The columns that only name or number a table's rows, which no rule or law should rest on."""

from __future__ import annotations

from dataclasses import replace

from kbl.knowledge import KnowledgeBase
from kbl.learn.common.staging import looks_like_object
from kbl.logic.errors import LearningError
from kbl.logic.formulas import Pred


def identifiers(kb: KnowledgeBase, target: Pred, *, counting: bool) -> set[Pred]:
    """Of the columns beside the target. With `counting`, a first column of 1, 2, 3… is one, whatever it is called."""
    facts, columns = kb.state.facts, kb.state.vocabulary.columns
    beside = (pred for table in columns.get(target, ()) for pred in table.preds if pred != target and facts.get(pred))
    if not (names := list(dict.fromkeys(pred.name for pred in beside))) or not facts.get(target):
        return set()
    from kbl.learn.datasets.gathering import dataset_of, without_identifiers  # they bring in NumPy

    try:
        data = dataset_of(kb, target.name, attributes=names)
    except LearningError:  # every other column depends on the target
        return set()
    kept = without_identifiers(data if counting else replace(data, attributes=(data.classes, *data.attributes)), True)
    labels = [
        own for own in data.attributes if len(own.values) == len(data) > 2 and all(map(looks_like_object, own.values))
    ]
    found = [own for own in data.attributes if own not in kept.attributes or own in labels]
    # Names that the knowledge base says more about, such as their class, can be generalised.
    described = {row[0] for pred in facts if found and pred.arity and pred not in columns for row in facts[pred]}
    found = [own for own in found if own.numeric or described.difference(data.keys).isdisjoint(own.values)]
    return {Pred(own.name, 2) for own in found} if len(found) < len(data.attributes) else set()
