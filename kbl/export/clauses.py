"""What the Prolog and ASP exports share: a file of rules and facts, predicate by predicate."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import ClassVar

from kbl.analysis.core import Absent, Apply, Arg, Build, CoreRule, Goal, Match, Reduce, Same, storage_key
from kbl.export.flat import facts_of
from kbl.export.names import by_seniority, comment, quoting, stem_of, unused
from kbl.export.program import FlatProgram
from kbl.export.refusals import Inexpressible, translating
from kbl.logic.formulas import Pred
from kbl.logic.terms import Compound
from kbl.logic.values import sorted_rows
from kbl.store.state import State


def may_have_facts(state: State) -> Callable[[Pred], bool]:
    """For a target that holds the facts too, and may be given more for what is declared."""
    vocabulary = state.vocabulary
    declared = vocabulary.declared.union(pred.denial for pred in vocabulary.open)
    return lambda pred: not pred.role or bool(facts_of(state, pred)) or storage_key(pred) in declared


class ClauseWriter(ABC):
    target: ClassVar[str]
    negation: ClassVar[str]

    def __init__(self, state: State, program: FlatProgram) -> None:
        self.state, self.program = state, program
        self.variables: dict[Arg, str] = {}
        preds = [pred for component in program.components() for pred in component]
        unread = [pred for pred in state.facts if pred not in program.derived and not pred.role.count("/")]
        read = set(map(storage_key, preds))
        self.preds = [*preds, *(pred for pred in unread if pred not in read)]
        taken: dict[int, set[Hashable]] = defaultdict(set)
        self.names = {
            pred: unused(self.allowed(stem_of(pred, program), pred.arity), taken[pred.arity])
            for pred in by_seniority(self.preds)
        }

    def allowed(self, name: str, arity: int) -> str:
        return name

    @abstractmethod
    def atom(self, pred: Pred, args: Iterable[Arg]) -> str: ...

    @abstractmethod
    def declaration(self, pred: Pred) -> list[str]: ...

    @abstractmethod
    def clauses(self, rule: CoreRule) -> list[str]: ...

    @abstractmethod
    def term(self, term: Arg) -> str: ...

    @abstractmethod
    def aggregate(self, goal: Reduce) -> str: ...

    @abstractmethod
    def call(self, goal: Apply) -> str: ...

    def terms(self, terms: Iterable[Arg]) -> str:
        return ", ".join(map(self.term, terms))

    def goal(self, goal: Goal) -> str:
        match goal:
            case Match():
                return self.atom(goal.pred, goal.args)
            case Absent():
                return f"{self.negation} {self.atom(goal.pred, goal.args)}"
            case Same():
                return " = ".join(map(self.term, goal.args))
            case Build():
                return f"{self.term(goal.result)} = {self.term(Compound(goal.name, goal.args))}"
            case Reduce():
                return self.aggregate(goal)
        return self.call(goal)

    def lines(self) -> Iterator[str]:
        for pred in sorted(self.preds, key=lambda pred: pred not in self.program.derived):
            yield ""
            if not pred.role and self.names[pred] != pred.name:
                yield comment("%", f"{pred} is called {self.names[pred]} here.")
            with translating(self.target, next((rule.source for rule in self.program.rules(pred)), None)):
                yield from self.declaration(pred)
            for quoted, rule in quoting("%", self.program.rules(pred)):
                with translating(self.target, rule.source):
                    yield from [*quoted, *self.clauses(rule)]
            for row in [] if pred in self.program.derived else sorted_rows(facts_of(self.state, pred)):
                try:
                    yield f"{self.atom(pred, row)}."
                except Inexpressible as lack:
                    raise lack.in_fact(self.target, self.state, pred, row) from None


def clause(head: str, body: list[str], separator: str) -> str:
    if not body:
        return f"{head}."
    short = f"{head} :- {f'{separator} '.join(body)}."
    return short if len(short) <= 100 else f"{head} :-\n    " + f"{separator}\n    ".join(body) + "."
