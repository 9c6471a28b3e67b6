"""Finds learnt rules that do not fit the tables, or the other learnt rules, that they have come to stand beside."""

from __future__ import annotations

from collections.abc import Container, Iterator, Sequence

from kbl.analysis.definitions import Definitions
from kbl.logic.errors import Diagnostic
from kbl.logic.formulas import Pred
from kbl.logic.printing import show_name
from kbl.logic.statements import STORED_AS, Columns, Rule, Statement

_HOLDS = {"number": "numbers", "text": "text"}


def misfits(added: Sequence[Statement], definitions: Definitions, stated: Container[Pred]) -> Iterator[Diagnostic]:
    for statement in (declarations := [own for own in added if type(own) is Columns]):
        yield from _other_types(statement, definitions)
    for table in definitions.vocabulary.tables if declarations else ():
        if table.origin and any(not set(own.preds).isdisjoint(table.preds) for own in declarations):
            yield from _absent_columns(table, definitions, stated)
    concluded = {head.pred: None for own in added if type(own) is Rule and own.origin for head in own.heads}
    for pred in filter(definitions.vocabulary.closed.__contains__, concluded):
        yield from _mixed_lists(pred, definitions.written.get(pred, ()))


def _other_types(statement: Columns, definitions: Definitions) -> Iterator[Diagnostic]:
    """A declaration without a name holds for every table, but cannot change one that has been read."""
    for name, kind in statement.columns if not statement.name else ():
        own = STORED_AS.get(kind, kind)
        for other in definitions.vocabulary.columns.get(Pred(name, 2), ()):
            theirs = dict(other.columns)[name]
            if {own, theirs} == _HOLDS.keys() and (statement.origin or other.origin):
                where = f"the table {show_name(other.name)}" if other.name else "another @columns line"
                message = f"{show_name(name)} holds {_HOLDS[own]} here, but {_HOLDS[theirs]} in {where}"
                hint = "1 and '1' differ: load the learnt rules before the table or with it, or learn again"
                yield Diagnostic("column-type", statement.place, message, hint, "warning")
                break


def _absent_columns(learnt: Columns, definitions: Definitions, stated: Container[Pred]) -> Iterator[Diagnostic]:
    vocabulary = definitions.vocabulary
    inputs = [pred for pred in learnt.preds if pred not in definitions.written]
    unfilled = [pred for pred in inputs if not (pred in stated or pred in vocabulary.open or pred in vocabulary.inputs)]
    absent = [pred for pred in unfilled if not any(table.name for table in vocabulary.columns[pred])]
    if 0 < len(absent) < len(inputs):
        names = ", ".join(show_name(pred.name) for pred in absent)
        message = f"these learnt rules read {names}, which no table has, so its cells are all unknown"
        yield Diagnostic("absent-column", learnt.place, message, "name the columns as in the training table", "warning")


def _mixed_lists(pred: Pred, rules: Sequence[Rule]) -> Iterator[Diagnostic]:
    """The lowest number decides in a list of learnt rules, so two lists under one name would give neither's answers."""
    numbered: dict[object, Rule] = {}
    for rule in rules if pred.arity == 3 and pred.name.rstrip("0123456789").endswith("_rule") else ():
        if rule.origin and (twin := numbered.setdefault(rule.heads[0].args[1], rule)).origin is not rule.origin:
            message = f"two lists of learnt rules are both called {show_name(pred.name)}, so their rules mix"
            hint = "keep only one of them, or rename it in one"
            one_file = twin.place and rule.place and twin.place.source is rule.place.source  # a saved file must open
            yield Diagnostic("mixed-lists", rule.place, message, hint, "warning" if one_file else "error")
            return
