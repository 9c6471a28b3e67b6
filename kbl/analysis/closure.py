"""Evaluates `p(x,y) ∧ p(y,z) → p(x,z)` one step at a time, which derives each pair far fewer times."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from kbl.analysis.core import CoreRule, Match, RuleSet, copy_rule, variables_in
from kbl.analysis.graph import Components, callees, calling
from kbl.analysis.modes import Modes
from kbl.logic.formulas import Pred
from kbl.logic.terms import Var


def _is_transitivity(rule: CoreRule) -> bool:
    if len(rule.body) != 2 or len(rule.args) != 2 or len(rule.variables) != 3:
        return False
    first, last = rule.args
    middle = rule.variables[2]
    chain = {Match(rule.head, (first, middle)), Match(rule.head, (middle, last))}
    return type(first) is type(last) is Var and first != last and set(rule.body) == chain


def _is_symmetry(rule: CoreRule) -> bool:
    return len(rule.args) == len(variables_in(rule.args)) == 2 and rule.body == (Match(rule.head, rule.args[::-1]),)


class Linearised:
    """The same relations as `rules` defines. Sound only if a predicate has no other recursive rule but symmetry."""

    def __init__(self, rules: RuleSet) -> None:
        self._original = rules
        self._components, self._modes = Components(rules), Modes(rules)
        self._rules: dict[Pred, Sequence[CoreRule]] = {}

    def rules(self, pred: Pred) -> Sequence[CoreRule]:
        rules = self._rules.get(pred)
        if rules is None:
            rules = self._rules[pred] = self._rewritten(pred)
        return rules

    def is_transitive(self, pred: Pred) -> bool:
        return self.rules(pred) is not self._original.rules(pred)

    def stepwise(self, rule: CoreRule) -> CoreRule:
        """A transitive rule with its second goal restricted to single steps, which concludes no less."""
        if not (_is_transitivity(rule) and self.is_transitive(rule.head)):
            return rule
        _, last, middle = rule.variables
        return replace(rule, body=(Match(rule.head.as_role("step"), (middle, last)), *rule.body))

    def _rewritten(self, pred: Pred) -> Sequence[CoreRule]:
        rules = self._original.rules(pred)
        if pred not in callees(rules):
            return rules
        recursive = calling(pred, rules)
        chains, mirrors = list(filter(_is_transitivity, recursive)), list(filter(_is_symmetry, recursive))
        if not chains or len(chains) + len(mirrors) < len(recursive):
            return rules
        if len(self._components[pred].preds) > 1 or not self._modes.enumerable(pred):
            return rules
        step = pred.as_role("step")
        steps = [replace(rule, head=step) for rule in rules if rule not in recursive]
        self._rules[step] = steps + [replace(rule, args=rule.args[::-1]) for rule in steps if mirrors]
        first, last, middle = chains[0].variables
        longer = replace(chains[0], body=(Match(pred, (first, middle)), Match(step, (middle, last))))
        return [copy_rule(pred, step), longer]
