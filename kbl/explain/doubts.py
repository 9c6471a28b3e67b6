"""Why a goal is unknown: the rules that may still give it, down to what is missing."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from itertools import takewhile

from kbl.analysis.core import Match
from kbl.explain.failures import RULES_SHOWN, Failures, Miss, holding
from kbl.explain.nearest import Mark
from kbl.explain.steps import Step, left_out, steps_below
from kbl.explain.undecided import Attempt, Pending
from kbl.logic.formulas import DENIED, TRUE, Atom, Formula
from kbl.logic.terms import ANY, Var
from kbl.logic.unify import substitute
from kbl.store.state import State


class Doubts:
    """With a `path`, which maps each atom on it to the next, nothing off the path is opened."""

    def __init__(self, state: State, path: Mapping[Pending, Pending | None] | None = None) -> None:
        self._state, self._path = state, path
        self._unopened: dict[Step, Pending] = {}
        self._opened: set[Pending] = set()

    def step(self, pending: Pending, claim: Formula) -> Step:
        root = self._unknown(claim, pending)
        for step in steps_below([root]):  # it finds the premises that each step has just been given
            if step in self._unopened:
                self._open(step, self._unopened.pop(step))
        return root

    def _unknown(self, claim: Formula, pending: Pending) -> Step:
        step = Step("unknown", claim, remark="unknown")
        self._unopened[step] = pending
        return step

    def _open(self, step: Step, pending: Pending) -> None:
        if self._path is not None and pending not in self._path:
            return
        if pending in self._opened and pending.below():
            step.remark = "unknown, as above"
            return
        self._opened.add(pending)
        attempts, others = pending.live_attempts, [*dict.fromkeys(pending.instances), pending.denial]
        if self._path is not None:
            onward = self._path[pending]
            attempts = [attempt for attempt in attempts if any(p is onward for _, p in attempt.conditions)][:1]
            others = [other for other in others if other is onward]
        for attempt in attempts[:RULES_SHOWN]:
            step.premises += self._attempt(step.claim, attempt) if _is_users(pending) else self._conditions(attempt)
        below = [other for other in others if other and other.is_open]
        step.premises += (s for other in below[:RULES_SHOWN] for s in self._instance(step.claim, other))
        step.premises += left_out(max(len(attempts) - RULES_SHOWN, 0) + max(len(below) - RULES_SHOWN, 0), "way")
        if pending.missing:
            self._describe_gap(step, pending)

    def _instance(self, claim: Formula, pending: Pending) -> Iterator[Step]:
        if _is_users(pending):
            yield self._unknown(Atom.of(pending.pred, pending.row), pending)
        else:
            yield from (step for attempt in pending.live_attempts[:1] for step in self._conditions(attempt))

    def _attempt(self, claim: Formula, attempt: Attempt) -> list[Step]:
        conditions = list(self._conditions(attempt))
        return [Step("attempt", claim, conditions, attempt.rule.source, attempt.binding, remark="may apply")]

    def _conditions(self, attempt: Attempt) -> Iterator[Step]:
        known = {var: value for var, value in attempt.binding.items() if value is not ANY or "#" in var.name}
        open_below = {id(goal): pending for goal, pending in attempt.conditions if pending.is_open}
        for goal in attempt.rule.body:
            pending = open_below.get(id(goal))
            if goal.shown is None or goal.shown == TRUE:
                yield from self._instance(TRUE, pending) if pending else ()
                continue
            claim = substitute(goal.shown, known)
            if pending and (type(goal) is Match or not _is_users(pending)):
                yield self._unknown(claim, pending)
            elif pending:
                yield Step("unknown", claim, list(self._instance(claim, pending)), remark="unknown")
            elif any(attempt.binding.get(var) is ANY for var in goal.variables):
                yield Step("untested", claim, remark="waits for a value")
            else:
                yield holding(self._state, claim)

    def _describe_gap(self, step: Step, pending: Pending) -> None:
        state, pred = self._state, pending.pred
        is_cell = pred in state.vocabulary.value_positions
        step.kind = "missing"
        step.remark = "missing: the cell is empty" if pred in state.vocabulary.columns else "missing: it is not stated"
        if not is_cell or step.premises or self._path is not None or pred not in state.program.definitions.written:
            return
        cell = pending.missing[0]
        goal = Atom(cell.name, tuple(Var(f"_#{i}") if arg is ANY else arg for i, arg in enumerate(cell.args)))
        failures = Failures(state)
        misses = sorted(failures.misses(goal), key=_progress, reverse=True)
        step.premises = failures.attempts(goal, misses[:3]) + left_out(len(misses) - 3, "rule")
        step.remark += ", and no rule fills it"
        blocker = next((s for s in step.premises[0].premises if s.kind == "failed"), None) if misses else None
        if blocker and blocker.premises and isinstance(blocker.claim, Atom):
            stated = blocker.premises[0]
            if stated.citation and blocker.claim.pred in state.vocabulary.value_positions:
                matched = any(_has_matched(miss, stated.claim) for miss in misses)
                step.remark += f": {'the nearest does not match' if matched else 'none of them matches'} {stated.claim}"


def _is_users(pending: Pending) -> bool:
    """Whether it is an atom that the user could have written, and not a helper's."""
    return pending.pred.role in ("", DENIED)


def _has_matched(miss: Miss, fact: Formula) -> bool:
    return any(substitute(condition, miss.trial.binding) == fact for condition in miss.search.conditions)


def _progress(miss: Miss) -> int:
    """How many of its leading conditions hold: for the rules of a decision tree, how deep the row gets."""
    marks = miss.trial.marks
    return len(list(takewhile(lambda position: marks[position] is Mark.HOLDS, range(len(marks)))))
