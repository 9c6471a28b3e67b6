"""Picks each atom's proof: the one of least height, ties going to the first in canonical text."""

from __future__ import annotations

import heapq
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from typing import Any, NamedTuple

from kbl.analysis.core import CoreRule, Goal, Match, Reduce, remembered, storage_key
from kbl.engine.model import Model
from kbl.engine.relations import EMPTY, matching
from kbl.explain.steps import Step
from kbl.explain.tracing import Trace, is_premise, used
from kbl.logic.formulas import TRUE, Atom, Compare, Pred
from kbl.logic.memory import collector_paused
from kbl.logic.printing import show_rule
from kbl.logic.terms import Row, Var
from kbl.logic.unify import substitute
from kbl.logic.values import row_key, sorted_rows
from kbl.store.history import History

Key = tuple[Pred, Row]
_RULE_HEIGHT = 1 << 10  # a helper predicate, which the proof does not show, adds 1


class _Instance(NamedTuple):
    head: Key
    rule: CoreRule
    binding: dict[Var, Any]
    premises: list[list[Key]]
    """For each goal of the rule, the atoms that it rests on."""


@lru_cache(maxsize=4096)
def _is_helper(pred: Pred) -> bool:
    return "/" in storage_key(pred).role


class Prover:
    def __init__(self, model: Model, history: History) -> None:
        self._model, self._history = model, history
        self._steps: dict[Key, Step] = {}
        self._rule_text = cache(lambda rule: (show_rule(rule), rule.label) if rule else ("", ""))

    @collector_paused()
    def prove(self, pred: Pred, rows: Sequence[Row]) -> list[Step]:
        """For rows that are certain."""
        derived = [row for row in rows if not self._is_stated((pred, row))]
        if derived:
            chosen = self._choose(list(self._instances(Trace(self._model, pred, derived))))
            needed, waiting = set(), [(pred, row) for row in derived]
            while waiting:
                if (key := waiting.pop()) in chosen and key not in needed:
                    needed.add(key)
                    waiting += (premise for premises in chosen[key].premises for premise in premises)
            for key, instance in chosen.items():  # premises come before their conclusions
                if key in needed:
                    self._steps[key] = self._derived(instance)
        return [self._step((pred, row)) for row in rows]

    def _is_stated(self, key: Key) -> bool:
        return any(key[1] in self._model.stored(pred) for pred in (storage_key(key[0]), remembered(key[0])))

    def _instances(self, trace: Trace) -> Iterator[_Instance]:
        for rule, rows in trace.instances:
            variables = rule.variables
            traced = [goal if is_premise(goal) else None for goal in rule.body]
            for row in rows:
                binding = dict(zip(variables, row, strict=True))
                value: Any = binding.get
                premises: list[list[Key]] = []
                for goal in traced:
                    if type(goal) is Match:
                        premises.append([(goal.pred, tuple(map(value, goal.args, goal.args)))])
                    elif type(goal) is Reduce:
                        every, group = (
                            trace.relations.get(used(goal.pred), EMPTY),
                            tuple(map(value, goal.args, goal.args)),
                        )
                        members = matching(every, tuple(range(len(group))), group) if group else every
                        premises.append([(goal.pred, member) for member in sorted_rows(members)])
                    else:
                        premises.append([])
                yield _Instance((rule.head, tuple(map(value, rule.args, rule.args))), rule, binding, premises)

    def _choose(self, instances: list[_Instance]) -> dict[Key, _Instance]:
        """Knuth's generalisation of Dijkstra's algorithm: an instance is ready once all its premises have a proof."""
        heads = {instance.head for instance in instances}
        users: dict[Key, list[int]] = {}
        unproved, ready = [], []
        for number, instance in enumerate(instances):
            derived = {key for keys in instance.premises for key in keys if key in heads}
            unproved.append(len(derived))
            for key in derived:
                users.setdefault(key, []).append(number)
            if not derived:
                ready.append((self._height(instance, 0), number))
        heapq.heapify(ready)
        chosen: dict[Key, _Instance] = {}
        while ready:
            height, level = ready[0][0], dict[Key, _Instance]()
            while ready and ready[0][0] == height:
                instance = instances[heapq.heappop(ready)[1]]
                if instance.head not in chosen:
                    rival = level.get(instance.head)
                    level[instance.head] = instance if rival is None else min(rival, instance, key=self._text_order)
            chosen.update(level)
            for number in (number for key in level for number in users.get(key, ())):
                unproved[number] -= 1
                if not unproved[number]:
                    heapq.heappush(ready, (self._height(instances[number], height), number))
        return chosen

    @staticmethod
    def _height(instance: _Instance, tallest_premise: int) -> int:
        return tallest_premise + (1 if _is_helper(instance.head[0]) else _RULE_HEIGHT)

    def _text_order(self, instance: _Instance) -> tuple[Any, ...]:
        conditions = [str(goal.shown) for goal in instance.rule.body if goal.shown]
        return self._rule_text(instance.rule.source), conditions, row_key(tuple(instance.binding.values()))

    def _step(self, key: Key) -> Step:
        if key not in self._steps:
            pred = storage_key(key[0])
            if key[1] in self._model.stored(pred):
                self._steps[key] = Step("fact", Atom.of(pred, key[1]), citation=self._history.cite(pred, key[1]))
            else:
                rule = self._model.program.definitions.remembered[remembered(pred)][key[1]]
                self._steps[key] = Step("rule", Atom.of(pred, key[1]), rule=rule, binding={})
        return self._steps[key]

    def _shown(self, keys: list[Key]) -> list[Step]:
        return [
            step for key in keys for step in (self._step(key).premises if _is_helper(key[0]) else [self._step(key)])
        ]

    def _derived(self, instance: _Instance) -> Step:
        premises = []
        for goal, keys in zip(instance.rule.body, instance.premises, strict=True):
            if type(goal) is Match and keys:
                premises += self._shown(keys)
            elif goal.shown is not None and goal.shown != TRUE:
                premises.append(self._condition(goal, instance, self._shown(keys)))
        pred, row = instance.head
        kind = "query" if _is_helper(pred) else "rule"
        return Step(kind, Atom.of(pred, row), premises, instance.rule.source, instance.binding)

    @staticmethod
    def _condition(goal: Goal, instance: _Instance, members: list[Step]) -> Step:
        assert goal.shown is not None
        kind = "aggregate" if type(goal) is Reduce else "test" if isinstance(goal.shown, Compare | Atom) else "absent"
        return Step(kind, substitute(goal.shown, instance.binding), list(dict.fromkeys(members)), condition=goal.shown)
