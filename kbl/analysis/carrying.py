"""The arguments that a recursion hands on unchanged. Rows that differ in one of them never meet."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import chain

from kbl.analysis.core import Arg, CoreRule, Match, Positions, pick
from kbl.analysis.graph import calling
from kbl.logic.formulas import Pred
from kbl.logic.terms import Var


def carried(pred: Pred, rules: Sequence[CoreRule]) -> Positions:
    """The positions at which every conclusion has the same argument as the recursive goals that it follows from."""
    links = [(rule.args, goal.args) for rule in rules for goal in rule.readings if goal.pred == pred]
    return tuple(i for i in range(pred.arity) if all(head[i] == body[i] for head, body in links))


def passengers(pred: Pred, rules: Sequence[CoreRule]) -> Positions:
    """The carried positions that no recursive rule looks at, as x in `p(x,y) ∧ e(y,z) → p(x,z)`."""

    def rides(rule: CoreRule, arg: Arg) -> bool:
        return type(arg) is Var and list(chain(rule.args, *(goal.terms for goal in rule.body))).count(arg) == 2

    return tuple(i for i in carried(pred, rules) if all(rides(r, r.args[i]) for r in calling(pred, rules)))


def with_tickets(pred: Pred, rules: Sequence[CoreRule], riding: Positions) -> tuple[CoreRule, ...]:
    """The recursive rules, over a predicate whose first argument, the ticket, stands for all the passengers."""
    kept = (riding[0], *(i for i in range(pred.arity) if i not in riding))
    narrow = pred.as_role("ticketed", len(kept))

    def narrowed(rule: CoreRule) -> CoreRule:
        body = [Match(narrow, pick(g.args, kept)) if type(g) is Match and g.pred == pred else g for g in rule.body]
        return CoreRule(narrow, pick(rule.args, kept), tuple(body), rule.source)

    return tuple(map(narrowed, calling(pred, rules)))
