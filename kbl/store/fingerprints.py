"""Short digests of rules, facts and Python functions, which are the same in every process."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterable
from functools import lru_cache
from hashlib import blake2b
from types import CodeType
from typing import Any

from kbl.engine.relations import Patched, Relation
from kbl.logic.formulas import conjuncts, variables
from kbl.logic.statements import Rule
from kbl.logic.terms import Row, Var
from kbl.logic.unify import substitute


def digest(thing: object) -> str:
    return blake2b(ascii(thing).encode(), digest_size=5).hexdigest()


@lru_cache(maxsize=65_536)
def rule_fingerprint(rule: Rule) -> str:
    """Labels, notes, the names of variables and the order of unlike conditions make no difference."""
    blank = dict.fromkeys(variables(rule.body), Var("_#"))
    parts = [*rule.heads, *sorted(conjuncts(rule.body), key=lambda part: str(substitute(part, blank)))]
    numbered = {var: Var(str(number)) for number, var in enumerate(variables(*parts))}
    return digest([len(rule.heads), *(str(substitute(part, numbered)) for part in parts)])


def rows_fingerprint(relation: Relation) -> int:
    """A sum over the rows, so that a small change to a large relation costs little."""
    memo = relation.memo()
    if "fingerprint" not in memo:
        if type(relation) is Patched:
            memo["fingerprint"] = rows_fingerprint(relation.base) + _total(relation.added) - _total(relation.removed)
        else:
            memo["fingerprint"] = _total(relation)
    return int(memo["fingerprint"])


def _total(rows: Iterable[Row]) -> int:
    return sum(int(digest(row), 16) for row in rows)


def function_fingerprint(function: Callable[..., Any]) -> str:
    """Of the function's own code, and not of what it calls or reads."""
    function = inspect.unwrap(function)
    code = getattr(function, "__code__", None)
    return digest(_contents(code) if code else getattr(function, "__qualname__", type(function).__qualname__))


def _contents(thing: object) -> object:
    if isinstance(thing, CodeType):
        return thing.co_code, thing.co_names, [_contents(constant) for constant in thing.co_consts]
    return sorted(map(repr, thing)) if isinstance(thing, frozenset) else thing
