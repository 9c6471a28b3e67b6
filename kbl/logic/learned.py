"""What every learner returns."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from kbl.logic.printing import show
from kbl.logic.statements import EndLearned, Notes, Origin, Rule, Statement
from kbl.logic.values import from_python


def notes_of(**notes: object) -> Notes:
    return tuple((key, from_python(value)) for key, value in notes.items())


@dataclass(frozen=True)
class Learned:
    """Ordinary rules that remember their method and data. `str()` gives them as `.kb` text."""

    origin: Origin
    rules: tuple[Rule, ...]
    support: tuple[Statement, ...] = ()
    """Declarations and facts that the rules need, such as `@columns`."""
    comments: tuple[str, ...] = ()
    """Remarks for the reader, printed as `%` lines."""
    trace: tuple[str, ...] = field(default=(), compare=False, repr=False)
    """The learner's steps, a line each."""
    details: Mapping[str, Any] = field(default_factory=dict, compare=False, repr=False)
    """What is particular to the method, such as a decision tree."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "rules", tuple(rule.learnt_by(self.origin) for rule in self.rules))

    @property
    def method(self) -> str:
        return self.origin.method

    def statements(self) -> list[Statement]:
        return [self.origin, *self.support, *self.rules, EndLearned()]

    def __iter__(self) -> Iterator[Rule]:
        return iter(self.rules)

    def __len__(self) -> int:
        return len(self.rules)

    def __str__(self) -> str:
        comments = [f"% {line}".rstrip() for comment in self.comments for line in comment.splitlines()]
        return "\n".join([*comments, *map(show, self.statements())])
