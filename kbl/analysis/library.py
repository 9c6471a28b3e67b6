"""The predicates that every knowledge base has unless it defines its own."""

import re
from collections.abc import Iterator, Mapping
from functools import cache, cached_property

from kbl.logic.builtins import TESTS
from kbl.logic.formulas import Pred
from kbl.logic.statements import Rule
from kbl.syntax.grammar import installed_text
from kbl.syntax.parser import parse_statements

UNKNOWN = Pred("unknown", 1)


class _Library(Mapping[Pred, list[Rule]]):
    """Most knowledge bases need only its names, and those are read without parsing it."""

    def __init__(self, text: str) -> None:
        self._text = text
        conclusions = re.findall(r"(?m)(?:^|→ )'?([$\w]+)'?\(([^()\n]*)\)\.?$", text)
        self._preds = dict.fromkeys(Pred(name, arguments.count(",") + 1) for name, arguments in conclusions)

    @cached_property
    def _rules(self) -> dict[Pred, list[Rule]]:
        rules: dict[Pred, list[Rule]] = {}
        for rule in parse_statements(self._text, "<library>"):
            assert isinstance(rule, Rule)
            rules.setdefault(rule.heads[0].pred, []).append(rule)
        return rules

    def __getitem__(self, pred: Pred) -> list[Rule]:
        if pred not in self._preds:
            raise KeyError(pred)
        return self._rules[pred]

    def __iter__(self) -> Iterator[Pred]:
        return iter(self._preds)

    def __len__(self) -> int:
        return len(self._preds)


@cache
def library_rules() -> Mapping[Pred, list[Rule]]:
    return _Library(installed_text("kb/library/lists.kb"))


@cache
def provided() -> frozenset[Pred]:
    return frozenset([UNKNOWN, *(Pred(name, 1) for name in TESTS), *library_rules()])
