"""Groups rules into stages, each of which is run to its fixpoint before the next."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import filterfalse
from typing import Any, NamedTuple

from kbl.analysis.carrying import carried
from kbl.analysis.core import CoreRule, Goal, Match, Positions, pick, placeholders
from kbl.analysis.demand import Rewritten, Use
from kbl.analysis.graph import Components, callees, invents, is_recursive, ordered_components
from kbl.logic.formulas import Pred


class Gate(NamedTuple):
    """`done` gets the rows of `wanted` once their answers are complete, so that `¬` and aggregates may read them.

    Demand can tie a negated subgoal and its caller into one stage. The stage then runs until nothing changes, opens
    the waiting gate of the lowest level in the source program, and goes on.
    """

    level: int
    done: Pred
    wanted: Pred | None
    """None for a predicate that is computed whole."""


@dataclass(eq=False)
class Stage:
    preds: tuple[Pred, ...]
    rules: tuple[CoreRule, ...]
    gates: tuple[Gate, ...] = ()
    goal: Pred | None = None
    """If set, the stage may stop as soon as this has a row."""
    compiled: dict[Any, Any] = field(default_factory=dict, repr=False)
    """The engine's plans and code for this stage."""

    def __post_init__(self) -> None:
        own = set(self.preds)
        called = dict.fromkeys(callees(self.rules) + [gate.wanted for gate in self.gates if gate.wanted])
        self.inputs = tuple(filterfalse(own.__contains__, called))
        self.recursive = not own.isdisjoint(called)
        self.inventor = next((rule for rule in self.rules if invents(rule, own)), None) if self.recursive else None

    @property
    def calls_python(self) -> bool:
        return any(rule.calls_python for rule in self.rules)

    @property
    def carried(self) -> Positions:
        """The positions on whose values the recursion may be split."""
        plain = len(self.preds) == 1 and not self.inventor and not self.calls_python
        return carried(self.preds[0], self.rules) if plain else ()


def stages_of(rules: Mapping[Pred, Sequence[CoreRule]]) -> list[Stage]:
    """For rules with no cycle through `¬` or an aggregate."""
    order = ordered_components({pred: callees(own) for pred, own in rules.items()})
    return [Stage(preds, tuple(rule for pred in preds for rule in rules[pred])) for preds in order]


def demand_stages(rewritten: Rewritten, components: Components, first_proof: bool) -> list[Stage]:
    """With `first_proof`, the recursions that the goal rests on join its stage, which ends when the goal holds."""
    rules, answers = dict(rewritten.rules), rewritten.root.answers
    goal, row = answers.as_role("proved", 0), placeholders(answers.arity)
    edges = {pred: callees(own) for pred, own in rules.items()}
    order = ordered_components(edges)
    if first_proof and (stoppable := _stoppable(order, edges, rewritten, components)):
        asked = [Match(rewritten.seeds, row)] if row else []
        rules[goal], edges[goal] = [CoreRule(goal, (), (*asked, Match(answers, row)))], [answers]
        order = ordered_components(edges | {pred: [*edges[pred], goal] for pred in stoppable})
    stages = []
    for preds in order:
        if len(preds) == 1 and preds[0] != goal:  # the usual case, which needs no gate
            stages.append(Stage(preds, tuple(rules[preds[0]])))
            continue
        gates: dict[Pred, Gate] = {}
        own = {pred: rewritten.uses.get(pred) for pred in preds}
        gated = tuple(_gated(rule, own, components, gates) for pred in preds for rule in rules[pred])
        stop = goal if goal in own else None
        stages.append(Stage((*preds, *gates), gated, tuple(sorted(gates.values(), key=lambda gate: gate.level)), stop))
    return stages


def _stoppable(
    order: list[tuple[Pred, ...]], edges: dict[Pred, list[Pred]], rewritten: Rewritten, components: Components
) -> list[Pred]:
    """Recursions that need not finish: those run on demand, and whole ones that may be infinite."""
    negated = {
        goal.pred for own in rewritten.rules.values() for r in own for goal in r.readings if type(goal) is not Match
    }
    found = []
    for preds in reversed(order):
        if not negated.isdisjoint(preds):
            negated.update(callee for pred in preds for callee in edges[pred])
        elif is_recursive(preds, edges):
            whole = [pred for pred in preds if rewritten.uses.get(pred) == Use(pred)]
            if not whole or components[whole[0]].inventing:
                found.append(preds[0])
    return found


def _gated(rule: CoreRule, own: Mapping[Pred, Use | None], components: Components, gates: dict[Pred, Gate]) -> CoreRule:
    waits: list[Goal] = []
    for goal in rule.readings:
        if type(goal) is not Match and (use := own.get(goal.pred)):
            done = goal.pred.as_role("done", len(use.bound))
            gates[done] = Gate(components[use.pred].level, done, use.wanted if use.bound else None)
            waits.append(Match(done, pick(goal.args, use.bound)))
    return replace(rule, body=(*rule.body, *waits)) if waits else rule
