"""Everything that a knowledge base holds at one moment. It never changes; a change makes a new one."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from kbl.analysis.vocabulary import Vocabulary
from kbl.engine.codebook import Codebook
from kbl.engine.model import Model
from kbl.engine.outcomes import Outcomes
from kbl.engine.program import Program
from kbl.engine.relations import Relation
from kbl.logic.formulas import Pred
from kbl.logic.limits import Limits
from kbl.logic.statements import Example, Rule
from kbl.store.history import History


@dataclass(eq=False, slots=True)
class State:
    outcomes: Outcomes
    history: History
    examples: tuple[Example, ...] = ()
    files: tuple[Path, ...] = ()
    """The rule files and tables that have been read."""

    @classmethod
    def empty(cls, limits: Limits) -> State:
        return cls(Outcomes(Model(Program((), Vocabulary()), {}, Codebook(), limits)), History())

    @property
    def model(self) -> Model:
        return self.outcomes.model

    @property
    def program(self) -> Program:
        return self.outcomes.model.program

    @property
    def rules(self) -> tuple[Rule, ...]:
        return tuple(self.program.rules)

    @property
    def vocabulary(self) -> Vocabulary:
        return self.program.vocabulary

    @property
    def facts(self) -> Mapping[Pred, Relation]:
        """The stated facts. A predicate that once had some keeps its entry."""
        return self.outcomes.model.facts
