"""Each operator of generalisation alone. Other options are those of `generalize`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from kbl.knowledge import KnowledgeBase
from kbl.learn.examples.generalize import generalize
from kbl.logic.learned import Learned


def constants_to_variables(kb: KnowledgeBase, target: str | None = None, **options: Any) -> Learned:
    """The constants on which examples differ, or all those of a lone example. Equal ones become one variable."""
    return generalize(kb, target, operators=["variables"], **options)


def drop_conditions(kb: KnowledgeBase, target: str | None = None, named: Sequence[str] = (), **options: Any) -> Learned:
    """Those that are named, and those that not every example has."""
    return generalize(kb, target, operators=["drop"], drop=named, **options)


def add_disjuncts(kb: KnowledgeBase, target: str | None = None, internal: bool = False, **options: Any) -> Learned:
    """Joins whole antecedents with ∨, or if `internal` their values, as in `v ∈ {J, Q, K}`."""
    return generalize(kb, target, operators=["values" if internal else "disjoin"], **options)


def close_interval(kb: KnowledgeBase, target: str | None = None, **options: Any) -> Learned:
    """From the least of the examples' numbers to the greatest."""
    return generalize(kb, target, operators=["interval"], **options)


def climb_hierarchy(kb: KnowledgeBase, target: str | None = None, **options: Any) -> Learned:
    """To the lowest class that has all the examples' values."""
    return generalize(kb, target, operators=["climb"], **options)
