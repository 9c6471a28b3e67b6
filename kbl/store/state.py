"""Everything that a knowledge base holds at one moment. It never changes; a change makes a new one."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from kbl.analysis.vocabulary import Vocabulary
from kbl.engine.codebook import Codebook
from kbl.engine.model import Model
from kbl.engine.outcomes import Outcomes
from kbl.engine.program import Program
from kbl.engine.relations import Relation
from kbl.logic.formulas import Pred
from kbl.logic.limits import Limits
from kbl.logic.statements import Example, Rule, Statement
from kbl.store.history import History


@dataclass(eq=False, slots=True, repr=False)
class State:
    """Two states are equal only if they are one."""

    outcomes: Outcomes
    written: Mapping[Statement, Statement]
    """The rules, declarations and examples, in order, each mapped to itself with its place."""
    history: History
    edition: object = None
    """Stands for the changes that no file holds; None if there are none."""
    dormant: tuple[Rule, ...] = ()
    """Learnt rules that are written but not in force, since what they were deduced from is not here."""

    @classmethod
    def empty(cls, limits: Limits) -> State:
        return cls(Outcomes(Model(Program((), Vocabulary()), {}, Codebook(), limits)), {}, History())

    def remade(self, limits: Limits, earlier: Model | None = None, program: Program | None = None) -> State:
        """The same knowledge with nothing derived yet, except what can be brought up to date from `earlier`."""
        own = self.outcomes.model
        model = Model(program or own.program, own.facts, own.book, limits, earlier)
        return State(Outcomes(model), self.written, self.history, self.edition, self.dormant)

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
    def examples(self) -> tuple[Example, ...]:
        return tuple(statement for statement in self.written if isinstance(statement, Example))

    @property
    def vocabulary(self) -> Vocabulary:
        return self.outcomes.model.program.vocabulary

    @property
    def facts(self) -> Mapping[Pred, Relation]:
        """The stated facts. A predicate that once had some keeps its entry."""
        return self.outcomes.model.facts
