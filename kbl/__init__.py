"""kbl: a rule engine and knowledge base that explains its answers and learns its rules."""

from typing import TYPE_CHECKING, Any

from kbl.logic.lazy import on_first_use

if TYPE_CHECKING:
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
    __getattr__ = on_first_use(
        __name__,
        "learn",
        ANY="logic.terms",
        Answers="explain.answers",
        Changes="explain.changes",
        Compound="logic.terms",
        Consultation="explain.consultation",
        ContradictionError="logic.errors",
        Diagnostic="logic.errors",
        EvaluationError="logic.errors",
        Event="explain.changes",
        Explanation="explain.explanation",
        InputError="logic.errors",
        KblError="logic.errors",
        KnowledgeBase="knowledge",
        Learned="logic.learned",
        LearningError="logic.errors",
        LimitError="logic.errors",
        Limits="logic.limits",
        Question="explain.replies",
        Truth="logic.truth",
        UnknownAnswer="explain.answers",
        compound="logic.values",
        load="knowledge",
        __version__="version",
    )


def __dir__() -> list[str]:
    return __all__


def load_ipython_extension(ipython: Any) -> None:
    """What `%load_ext kbl` calls."""
    from kbl.shell.notebook import register

    register(ipython)
