"""The parts of an explanation."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from kbl.logic.formulas import TRUE, Formula
from kbl.logic.statements import Rule
from kbl.logic.terms import Value, Var
from kbl.store.history import Citation

T = TypeVar("T")


@dataclass(eq=False, slots=True, repr=False)
class Step:
    """One claim, and the steps that it rests on. Steps are shared, so they form a graph and not a tree.

    The kinds in a proof are `rule`, `fact`, `test` (a comparison or built-in), `absent` (a `¬` or `∀` that holds),
    `aggregate`, and `query` (a goal of several conditions). Those that explain a no or an unknown are `failed`,
    `unknown`, `missing`, `attempt` (a rule that was tried), `holds`, `untested`, and `more` for what is left out.
    """

    kind: str
    claim: Formula
    premises: list[Step] = field(default_factory=list)
    rule: Rule | None = None
    binding: Mapping[Var, Value] | None = None
    """The values of the rule's variables."""
    citation: Citation | None = None
    condition: Formula | None = None
    """For a step that is neither a fact nor a rule's conclusion, the condition as its rule has it."""
    remark: str = ""


def depth_first(roots: Iterable[T], below: Callable[[T], Sequence[T]]) -> Iterator[T]:
    """Each node once, in reading order. What is below a node is asked only after the node has been handed out."""
    seen: set[T] = set()
    waiting = list(roots)[::-1]
    while waiting:
        if (node := waiting.pop()) not in seen:
            seen.add(node)
            yield node
            waiting += reversed(below(node))


def steps_below(roots: Iterable[Step]) -> Iterator[Step]:
    return depth_first(roots, lambda step: step.premises)


def left_out(count: int, noun: str) -> list[Step]:
    return [Step("more", TRUE, remark=f"… and {count:,} more {noun}{'s' * (count > 1)}")] if count > 0 else []
