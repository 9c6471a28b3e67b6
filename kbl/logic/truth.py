"""The three answers."""

import enum

from kbl.logic.errors import EvaluationError


class Truth(enum.Enum):
    YES = "yes"
    NO = "no"
    UNKNOWN = "unknown"

    def __bool__(self) -> bool:
        if self is Truth.UNKNOWN:
            hint = "compare with kbl.Truth.YES or kbl.Truth.NO"
            raise EvaluationError.of("unknown-truth", "an unknown answer is neither true nor false", hint=hint)
        return self is Truth.YES

    def __str__(self) -> str:
        return self.value
