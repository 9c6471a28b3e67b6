"""What the rules and declarations expect of facts. A fact that does not fit is matched by nothing, in silence."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cached_property

from kbl.engine.program import Program
from kbl.logic.formulas import Pred, atoms
from kbl.logic.terms import Row


class Expectations:
    def __init__(self, program: Program) -> None:
        self._rules, self._vocabulary = program.rules, program.vocabulary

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
