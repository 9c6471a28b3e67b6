"""Turns terms and comparisons into goals whose arguments are variables or values."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from kbl.analysis.choices import Body, Choice
from kbl.analysis.core import Apply, Arg, Build, Goal, Reduce, Same
from kbl.analysis.vocabulary import Vocabulary
from kbl.logic import builtins
from kbl.logic.builtins import Builtin
from kbl.logic.formulas import (
    SET,
    Compare,
)
from kbl.logic.terms import Aggregate, Call, Compound, Term, Var, is_value


def _constant_set(term: Term) -> frozenset[Term] | None:
    constant = isinstance(term, Call) and term.name == SET and all(map(is_value, term.args))
    return frozenset(term.args) if constant else None  # type: ignore[union-attr]


@lru_cache(maxsize=4096)
def _one_of(choices: frozenset[Term]) -> Builtin:
    return Builtin("∈", "generator", lambda: choices)


@lru_cache(maxsize=4096)
def _none_of(choices: frozenset[Term]) -> Builtin:
    return Builtin("∉", "test", lambda value: value not in choices)


class Flattening(ABC):
    """`outer` is always the set of variables that mean the same thing outside the part being lowered."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._serial = 0

    @abstractmethod
    def _aggregate(self, aggregate: Aggregate, outer: frozenset[Var], result: Arg) -> Reduce:
        """An aggregate holds a formula, which is more than flattening can deal with."""

    def _fresh(self, stem: str = "") -> Var:
        self._serial += 1
        return Var(f"{stem}#v{self._serial}")

    def _is_flat(self, term: Term) -> bool:
        return type(term) is Var or (is_value(term) and not self._calls_python(term))

    def _calls_python(self, term: Term) -> bool:
        waiting = [term] if self._vocabulary.functions else []
        while waiting:
            if type(part := waiting.pop()) is Compound:
                if not self._is_pattern(part):
                    return True
                waiting += part.args
        return False

    def _flatten_all(self, terms: Sequence[Term], goals: list[Goal | Choice], outer: frozenset[Var]) -> tuple[Arg, ...]:
        return tuple([term if type(term) is Var else self._flatten(term, goals, outer) for term in terms])

    def _flatten(self, term: Term, goals: list[Goal | Choice], outer: frozenset[Var], result: Arg = None) -> Arg:
        """A variable or value for the term, adding the goals that relate the two."""
        if self._is_flat(term):
            return term
        result = self._fresh() if result is None else result
        if isinstance(term, Aggregate):
            goals.append(self._aggregate(term, outer, result))
            return result
        assert isinstance(term, Call | Compound)
        args = self._flatten_all(term.args, goals, outer)
        if self._is_pattern(term):
            goals.append(Build(args, result, term.name))
        else:
            key = term.name, len(args)
            goals.append(Apply(args, result, self._vocabulary.functions.get(key) or builtins.FUNCTIONS[key]))
        return result

    def _comparison(self, compare: Compare, outer: frozenset[Var]) -> Body:
        goals: list[Goal | Choice] = []
        left, right = compare.left, compare.right
        if compare.op == "=":
            self._equate(left, right, goals, outer)
        elif compare.op == "∈":
            member = self._flatten(left, goals, outer)
            if (choices := _constant_set(right)) is not None:
                goals.append(Apply((), member, _one_of(choices)))
            elif isinstance(right, Call) and right.name == SET:
                goals.append(Apply(self._flatten_all(right.args, goals, outer), member, builtins.ONE_OF))
            elif isinstance(right, Call) and right.name == "range":  # no need to build the list
                goals.append(Apply(self._flatten_all(right.args, goals, outer), member, builtins.IN_RANGE))
            else:
                goals.append(Apply(self._flatten_all([right], goals, outer), member, builtins.ITEM_OF))
        else:
            goals.append(Apply(self._flatten_all([left, right], goals, outer), None, builtins.COMPARISONS[compare.op]))
        assert not isinstance(goals[-1], Choice)
        goals[-1] = replace(goals[-1], shown=compare)
        return goals

    def _is_pattern(self, term: Term) -> bool:
        return type(term) is Compound and (term.name, len(term.args)) not in self._vocabulary.functions

    def _equate(self, left: Term, right: Term, goals: list[Goal | Choice], outer: frozenset[Var]) -> None:
        if isinstance(left, Compound) and isinstance(right, Compound) and not (left.ground or right.ground):
            alike = (left.name, len(left.args)) == (right.name, len(right.args))
            if alike and self._is_pattern(left):
                for pair in zip(left.args, right.args, strict=True):
                    self._equate(*pair, goals, outer)
                return
        if self._is_flat(right):
            left, right = right, left
        target = self._flatten(left, goals, outer)
        if self._is_flat(right):
            goals.append(Same((target, right)))
        else:
            self._flatten(right, goals, outer, target)

    def _opposite(self, compare: Compare, goals: list[Goal | Choice], outer: frozenset[Var]) -> Apply | None:
        """The test that holds when the comparison does not, if there is one."""
        if compare.op in builtins.COMPARISONS:
            args = self._flatten_all([compare.left, compare.right], goals, outer)
            return Apply(args, None, builtins.negated(builtins.COMPARISONS[compare.op]))
        if compare.op == "∈" and (choices := _constant_set(compare.right)) is not None:
            return Apply(self._flatten_all([compare.left], goals, outer), None, _none_of(choices))
        return None
