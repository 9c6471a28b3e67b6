"""What the rules and declarations expect of facts. A fact that does not fit is matched by nothing, in silence."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cached_property, lru_cache

from kbl.engine.program import Program
from kbl.logic.errors import Diagnostic
from kbl.logic.formulas import Pred, atoms
from kbl.logic.printing import show_name, show_pred
from kbl.logic.spelling import close_names
from kbl.logic.terms import Row
from kbl.store.state import State


class Expectations:
    def __init__(self, program: Program) -> None:
        self._rules, self._vocabulary = program.rules, program.vocabulary
        self.misnaming = lru_cache(1000)(self._misnaming)

    @classmethod
    def of(cls, program: Program) -> Expectations:
        found: Expectations = program.memo.get(cls) or program.memo.setdefault(cls, cls(program))
        return found

    @cached_property
    def arities(self) -> dict[str, set[int]]:
        """The numbers of arguments with which each name is used."""
        used = (atom.pred for rule in self._rules for part in (rule.body, *rule.heads) for atom, _ in atoms(part))
        found: dict[str, set[int]] = {}
        for pred in self._vocabulary.declared.union(used):
            found.setdefault(pred.name, set()).add(pred.arity)
        return found

    @cached_property
    def sole_preds(self) -> dict[str, Pred]:
        """For each name that is used with only one number of arguments."""
        return {name: Pred(name, min(arities)) for name, arities in self.arities.items() if len(arities) == 1}

    @cached_property
    def preds(self) -> set[Pred]:
        return {Pred(name, arity) for name, arities in self.arities.items() for arity in arities}

    @cached_property
    def _holds_text(self) -> dict[Pred, bool]:
        """For each column whose tables agree that it holds text, or that it holds numbers."""
        kinds: dict[Pred, set[str]] = {}
        for table in self._vocabulary.tables:
            for name, kind in table.columns:
                kinds.setdefault(Pred(name, 2), set()).add(kind)
        return {pred: own == {"text"} for pred, own in kinds.items() if own in ({"text"}, {"number"})}

    def mistyped(self, added: Mapping[Pred, Iterable[Collection[Row]]]) -> Iterator[tuple[Pred, Row]]:
        """For each column, the first cell with a value of the other type. Coded tables were typed as they were read."""
        columns = self._holds_text
        for pred, parts in added.items():
            if (text := columns.get(pred)) is not None:
                for rows in parts:
                    if wrong := type(rows) in (list, tuple) and [r for r in rows if (type(r[1]) is str) is not text]:
                        yield pred, wrong[0]
                        break

    def _misnaming(self, pred: Pred) -> Diagnostic | None:
        """For facts that nothing reads, though something reads a name like theirs, or theirs with another arity."""
        name, declare = show_name(pred.name), f"If it is meant, declare @input {show_pred(pred)}"
        if arities := self.arities.get(pred.name):
            message = f"the facts of {name} have {pred.arity} values, but it is used with {min(arities)} arguments"
            warning = Diagnostic("wrong-arity", None, message, f"give one value an argument. {declare}", "warning")
            return None if pred.arity in arities else warning
        for close in close_names(pred.name, self.arities):
            message, hint = f"no rule or declaration uses {name}", f"did you mean {show_name(close)}? {declare}"
            return Diagnostic("unused-facts", None, message, hint, "warning")
        return None


def misnamed_facts(before: State, after: State) -> list[Diagnostic]:
    """Warnings about the predicates that have just got their first facts."""
    expected = Expectations.of(after.program)
    unread = (after.facts.keys() - expected.preds).difference(before.facts)
    return [warning for pred in sorted(unread) if (warning := expected.misnaming(pred))]
