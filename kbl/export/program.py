"""The rules that are to be exported, and how they are rid of what a reader need not see."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from kbl.analysis.core import READING, Absent, CoreRule, Goal, Match, Reduce, Same, variables_in
from kbl.analysis.graph import ordered_components, upstream
from kbl.logic.formulas import Pred


@dataclass
class FlatProgram:
    """A predicate that is not in `derived` is stored."""

    wanted: list[Pred]
    """What the user's rules conclude, and the broken constraints."""
    reports: list[Pred] = field(default_factory=list)
    """The unknown answers and the contradictions of those."""
    derived: dict[Pred, list[CoreRule]] = field(default_factory=dict)

    def rules(self, pred: Pred) -> Sequence[CoreRule]:
        return self.derived.get(pred, ())

    def components(self) -> list[tuple[Pred, ...]]:
        """Callees first."""
        return ordered_components(upstream(self, reversed([*self.wanted, *self.reports])))


def trimmed(program: FlatProgram, may_have_rows: Callable[[Pred], bool]) -> FlatProgram:
    """Without the rules that need a stored predicate for which `may_have_rows` is false, or needless helpers."""
    _drop_empty(program, may_have_rows)
    merge_twins(program)
    return program


def _drop_empty(program: FlatProgram, may_have_rows: Callable[[Pred], bool]) -> None:
    filled: set[Pred] = set()

    def can_fire(rule: CoreRule) -> bool:
        return all(goal.pred in filled or _over_nothing(goal) is not None for goal in rule.readings)

    def shortened(rule: CoreRule) -> CoreRule:
        parts = [_over_nothing(g) if isinstance(g, READING) and g.pred not in filled else [g] for g in rule.body]
        return replace(rule, body=tuple(goal for part in parts for goal in part or ()))

    for preds in program.components():
        filled.update(pred for pred in preds if pred not in program.derived and may_have_rows(pred))
        while more := [pred for pred in preds if pred not in filled and any(map(can_fire, program.rules(pred)))]:
            filled.update(more)
        for pred in program.derived.keys() & set(preds):
            program.derived[pred] = [shortened(rule) for rule in program.rules(pred) if can_fire(rule)]


def _over_nothing(goal: Goal) -> list[Goal] | None:
    """What a goal comes to when its predicate has no rows; None if it fails."""
    if type(goal) is Reduce and goal.builtin.name in ("count", "sum"):
        return [Same((goal.result, 0))]
    return [] if type(goal) is Absent else None


def merge_twins(program: FlatProgram) -> None:
    """A helper that only copies a predicate, or has the rules of another helper, gives way to it."""
    heirs: dict[Pred, Pred] = {}
    seen: dict[object, Pred] = {}
    goals = [goal for rules in program.derived.values() for rule in rules for goal in rule.readings]
    # What is counted must be a set, which a user's table need not be.
    kept = {*program.wanted, *program.reports, *(goal.pred for goal in goals if type(goal) is Reduce)}

    def renamed(goal: Goal) -> Goal:
        return replace(goal, pred=heirs[goal.pred]) if isinstance(goal, READING) and goal.pred in heirs else goal

    for preds in program.components():
        for pred in filter(program.rules, preds):
            rules = [replace(rule, body=tuple(dict.fromkeys(map(renamed, rule.body)))) for rule in program.rules(pred)]
            program.derived[pred] = rules = list(dict.fromkeys(rules))
            if pred in kept or len(preds) > 1 or not pred.role:
                continue
            first, *others = rules
            copied = first.body[0] if len(first.body) == 1 and not others else None
            if type(copied) is Match and copied.args == first.args and len(variables_in(first.args)) == pred.arity:
                heirs[pred] = copied.pred
            elif (twin := seen.setdefault((pred.name, frozenset((r.args, r.body) for r in rules)), pred)) != pred:
                heirs[pred] = twin
