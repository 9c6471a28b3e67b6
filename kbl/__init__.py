"""kbl: a rule engine and knowledge base that explains its answers and learns its rules."""

from kbl import learn
from kbl.explain.answers import Answers
from kbl.explain.explanation import Explanation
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

__all__ = [
    "ANY",
    "Answers",
    "Compound",
    "ContradictionError",
    "Diagnostic",
    "EvaluationError",
    "Explanation",
    "InputError",
    "KblError",
    "KnowledgeBase",
    "Learned",
    "LearningError",
    "LimitError",
    "Limits",
    "Truth",
    "learn",
    "load",
]
