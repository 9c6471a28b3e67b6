"""Which conclusions appear and vanish between two states, and the watches that are told of them."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field
from typing import Any

from kbl.engine.relations import EMPTY, difference
from kbl.explain.answers import Answers
from kbl.explain.explanation import Explanation
from kbl.explain.reasons import first_proofs
from kbl.logic.errors import EvaluationError, KblError, LimitError
from kbl.logic.formulas import Atom, Formula, Pred
from kbl.logic.learned import Learned
from kbl.logic.terms import Row
from kbl.logic.truth import Truth
from kbl.logic.values import sorted_rows
from kbl.store.arguments import checked
from kbl.store.draft import Draft
from kbl.store.state import State


@dataclass
class Changes:
    """Conclusions are what rules make certain; a fact that is merely told or retracted is not one."""

    added: list[Atom] = field(default_factory=list)
    removed: list[Atom] = field(default_factory=list)
    unlisted: list[Pred] = field(default_factory=list)
    """Predicates that may have changed, but are endless or need their arguments given."""

    def __bool__(self) -> bool:
        return bool(self.added or self.removed)

    def lines(self, limit: int | None = None) -> list[str]:
        """At most `limit` conclusions of each kind."""
        lines: list[str] = []
        for sign, atoms in (("+", self.added), ("-", self.removed)):
            lines += (f"{sign} {atom}" for atom in atoms[:limit])
            if limit is not None and len(atoms) > limit:
                lines.append(f"{sign} … and {len(atoms) - limit:,} more")
        if self.unlisted:
            lines.append(f"not compared, since they cannot be listed: {', '.join(map(str, self.unlisted))}")
        return lines or ["no conclusion changes"]

    def __str__(self) -> str:
        return "\n".join(self.lines())


def changes_between(before: State, after: State) -> Changes:
    old, new = before.program.definitions.written, after.program.definitions.written
    touched = {pred for pred in {*before.facts, *after.facts} if before.facts.get(pred) is not after.facts.get(pred)}
    touched.update(pred for pred in {*old, *new} if old.get(pred) != new.get(pred))
    # A cell makes a row of its table, and a denial settles an atom, so those reach further than the rules show.
    sweeping = before.vocabulary != after.vocabulary or any(p.role or p in after.vocabulary.columns for p in touched)
    changes = Changes()
    for pred in sorted({*old, *new}):
        if not sweeping and touched.isdisjoint(after.program.reach(pred).preds):
            continue
        try:
            added, removed = _difference(*(_certain(state, pred) for state in (before, after)))
        except (EvaluationError, LimitError):
            changes.unlisted.append(pred)
            continue
        for atoms, rows, state in ((changes.added, added, after), (changes.removed, removed, before)):
            atoms += (Atom.of(pred, row) for row in rows if row not in state.facts.get(pred, EMPTY))
    return changes


def preview(state: State, learned: Learned) -> Changes:
    """What the learnt rules would conclude. Stated cells of their target are hidden, or rules would fill none."""
    checked(learned, Learned, "what is previewed")
    hidden = Draft(state)
    for pred in {head.pred for rule in learned for head in rule.heads} & state.vocabulary.value_positions.keys():
        hidden.remove_rows(pred, state.facts.get(pred, EMPTY))
    draft = Draft(before := hidden.commit())
    draft.add(learned.statements())
    return changes_between(before, draft.commit())


def _certain(state: State, pred: Pred) -> Collection[Row]:
    return state.outcomes.view(pred).solve(pred, (), [()]).certain


def _difference(old: Any, new: Any) -> tuple[list[Row], list[Row]]:
    """The rows that were added and those that were removed; quick for a relation that was kept up to date."""
    added, removed = difference(old, new) or (set(new).difference(old), set(old).difference(new))
    return sorted_rows(added), sorted_rows(removed)


@dataclass(frozen=True)
class Event:
    """An answer to a watched pattern has appeared or vanished. `event["x"]` is the value of ?x."""

    appeared: bool
    conclusion: Formula
    answer: dict[str, Any]

    def __getitem__(self, variable: str) -> Any:
        return self.answer[variable]

    def __str__(self) -> str:
        return f"{'+' if self.appeared else '-'} {self.conclusion}"


@dataclass(eq=False)
class Watch:
    pattern: Formula
    callback: Callable[[Event], object]

    def __call__(self, before: State, after: State) -> None:
        for event in self._events(Answers.to(before, self.pattern), Answers.to(after, self.pattern)):
            try:
                self.callback(event)
            except KblError:
                raise
            except Exception as error:
                raise self._failure(error, event, after if event.appeared else before) from error

    def _events(self, old: Answers, new: Answers) -> Iterator[Event]:
        added, removed = _difference(old.certain, new.certain)
        for appeared, rows, answers in ((False, removed, old), (True, added, new)):
            for row, answer in zip(rows, answers.as_dicts(rows), strict=True):
                yield Event(appeared, answers.goal.instance(row), answer)

    def _failure(self, error: Exception, event: Event, state: State) -> EvaluationError:
        proof = Explanation(Truth.YES, first_proofs(Answers.to(state, event.conclusion))).indented()
        values = (
            " with " + ", ".join(f"{name} = {value}" for name, value in event.answer.items()) if event.answer else ""
        )
        happening = f"{event.conclusion} {'appeared' if event.appeared else 'vanished'}{values}"
        message = f"the callback for {self.pattern} raised {error!r} when {happening}:{proof}"
        return EvaluationError.of("callback", message, hint="correct the callback; the change was not made")
