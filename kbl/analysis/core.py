"""The plain form of rules that every rewrite reads and writes, and that the engine runs.

A core rule is a conjunction of goals whose arguments are variables or values. Its meaning is two-valued and does not
depend on the order of its goals.
"""

from __future__ import annotations

import itertools
from collections.abc import Container, Iterable, Sequence
from dataclasses import field
from functools import lru_cache
from typing import Any, Final, Protocol, TypeAlias

from kbl.logic.builtins import Builtin
from kbl.logic.formulas import Formula, Pred
from kbl.logic.immutable import immutable
from kbl.logic.printing import show_rule
from kbl.logic.statements import Rule
from kbl.logic.terms import Var

Arg: TypeAlias = Any
"""A `Var` or a value; in an `Absent`, also None for "anything"."""

Positions: TypeAlias = tuple[int, ...]


def variables_in(args: Iterable[Arg]) -> frozenset[Var]:
    return frozenset([arg for arg in args if type(arg) is Var])


_shared_variables_in = lru_cache(maxsize=256)(variables_in)  # most goals have the arguments of some other


@immutable
class _Goal:
    shown: Formula | None = field(default=None, compare=False, repr=False, kw_only=True)
    """The user's condition that this goal stands for in a proof."""
    variables: frozenset[Var] = field(init=False, compare=False, repr=False)

    def __post_init__(self) -> None:
        self.variables = _shared_variables_in(self.terms)  # type: ignore[misc]

    @property
    def terms(self) -> tuple[Arg, ...]:
        return self.args  # type: ignore[attr-defined,no-any-return]


@immutable
class Match(_Goal):
    pred: Pred
    args: tuple[Arg, ...]


@immutable
class Absent(_Goal):
    pred: Pred
    args: tuple[Arg, ...]


@immutable
class Same(_Goal):
    """Two arguments are equal; either gives the other its value."""

    args: tuple[Arg, Arg]


@immutable
class _Producer(_Goal):
    args: tuple[Arg, ...]
    result: Arg

    @property
    def terms(self) -> tuple[Arg, ...]:
        return *self.args, self.result


@immutable
class Build(_Producer):
    """`result` is the compound `name(args…)`; it is put together or taken apart."""

    name: str


@immutable
class Apply(_Producer):
    """A built-in. A test has the result None; a result that is already bound is compared."""

    builtin: Builtin


@immutable
class Reduce(_Producer):
    """An aggregate of the last column of the rows of `pred` that begin with `args`."""

    builtin: Builtin
    pred: Pred


Goal: TypeAlias = Match | Absent | Same | Build | Apply | Reduce
Reading: TypeAlias = Match | Absent | Reduce
READING: Final = (Match, Absent, Reduce)


@immutable
class CoreRule:
    head: Pred
    args: tuple[Arg, ...]
    body: tuple[Goal, ...]
    source: Rule | None = field(default=None, compare=False, repr=False)
    readings: list[Reading] = field(init=False, compare=False, repr=False)

    def __post_init__(self) -> None:
        self.readings = [goal for goal in self.body if isinstance(goal, READING)]  # type: ignore[misc]

    @property
    def calls_python(self) -> bool:
        return len(self.readings) < len(self.body) and any(type(g) is Apply and g.builtin.external for g in self.body)

    @property
    def variables(self) -> list[Var]:
        terms = itertools.chain(self.args, *(goal.terms for goal in self.body))
        return list(dict.fromkeys(term for term in terms if type(term) is Var))


QUERY: Final = "?"
"""The label of the headless rule that stands for a query."""


def describe(source: Rule | None) -> str:
    """A rule as an error message names it."""
    if source is None:
        return "a table's own rules"
    if source.label == QUERY:
        return f"the query {source.body}"
    return f"the rule {f'[{source.label}] ' if source.label else ''}{show_rule(source)}"


class RuleSet(Protocol):
    def rules(self, pred: Pred) -> Sequence[CoreRule]:
        """No rules means that the predicate's rows are stored."""


def stated(pred: Pred) -> Pred:
    """The stated facts of a predicate, without what rules conclude."""
    return pred.as_role("stated")


def remembered(pred: Pred) -> Pred:
    """The rules of a predicate that have no condition and no variable, as rote learning leaves them."""
    return pred.as_role("remembered")


def storage_key(pred: Pred) -> Pred:
    return Pred(pred.name, pred.arity, pred.role.removesuffix("/stated"))


def placeholders(count: int, stem: str = "#") -> tuple[Var, ...]:
    return tuple([Var(f"{stem}{number}") for number in range(count)])


def copy_rule(head: Pred, origin: Pred) -> CoreRule:
    args = placeholders(head.arity)
    return CoreRule(head, args, (Match(origin, args),))


def positions_bound(args: Sequence[Arg], bound: Container[Var]) -> tuple[int, ...]:
    return tuple([i for i, arg in enumerate(args) if (arg in bound if type(arg) is Var else arg is not None)])


def pick(args: Sequence[Arg], positions: Iterable[int]) -> tuple[Arg, ...]:
    return tuple([args[i] for i in positions])


_serials = itertools.count(1)


def helper_pred(role: str, arity: int) -> Pred:
    return Pred(str(next(_serials)), arity, f"/{role}")


def is_query(pred: Pred) -> bool:
    """Whether it holds the solutions of a query, or is a rewrite of such a predicate."""
    return pred.role.startswith("/query")


def is_instance(pred: Pred) -> bool:
    """Whether it holds the ways in which one rule applies, for an explanation."""
    return pred.role.startswith("/instance")
