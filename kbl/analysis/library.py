"""The predicates that every knowledge base has unless it defines its own."""

from functools import cache
from importlib.resources import files

from kbl.logic.builtins import TESTS
from kbl.logic.formulas import Pred
from kbl.logic.statements import Rule
from kbl.syntax.parser import parse_statements

UNKNOWN = Pred("unknown", 1)


@cache
def library_rules() -> dict[Pred, list[Rule]]:
    text = (files("kbl_data") / "kb" / "library" / "lists.kb").read_text(encoding="utf-8")
    rules: dict[Pred, list[Rule]] = {}
    for rule in parse_statements(text, "<library>"):
        assert isinstance(rule, Rule)
        rules.setdefault(rule.heads[0].pred, []).append(rule)
    return rules


@cache
def provided() -> frozenset[Pred]:
    return frozenset([UNKNOWN, *(Pred(name, 1) for name in TESTS), *library_rules()])
