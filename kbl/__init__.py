"""kbl: a rule engine and knowledge base that explains its answers and learns its rules."""

from typing import TYPE_CHECKING, Any

from kbl import learn
from kbl.explain.answers import Answers, UnknownAnswer
from kbl.explain.changes import Changes, Event
from kbl.explain.consultation import Consultation
from kbl.explain.explanation import Explanation
from kbl.explain.replies import Question
from kbl.knowledge import KnowledgeBase, load
from kbl.logic.errors import (
    ContradictionError,
    Diagnostic,
    EvaluationError,
    InputError,
    KblError,
    LearningError,
    LimitError,
)
from kbl.logic.learned import Learned
from kbl.logic.limits import Limits
from kbl.logic.terms import ANY, Compound
from kbl.logic.truth import Truth
from kbl.logic.values import compound

__all__ = [
    "ANY",
    "Answers",
    "Changes",
    "Compound",
    "Consultation",
    "ContradictionError",
    "Diagnostic",
    "EvaluationError",
    "Event",
    "Explanation",
    "InputError",
    "KblError",
    "KnowledgeBase",
    "Learned",
    "LearningError",
    "LimitError",
    "Limits",
    "Question",
    "Truth",
    "UnknownAnswer",
    "compound",
    "learn",
    "load",
]


if TYPE_CHECKING:
    __version__: str
else:

    def __getattr__(name: str) -> str:
        if name != "__version__":
            raise AttributeError(f"module 'kbl' has no attribute {name!r}")
        from importlib.metadata import version  # slow to import

        return version("kbl")


def load_ipython_extension(ipython: Any) -> None:
    """What `%load_ext kbl` calls."""
    from kbl.shell.notebook import register

    register(ipython)
