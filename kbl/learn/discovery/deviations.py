"""Deviations: the rows that break a rule that nearly all others keep."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from kbl.learn.common.declaring import ROW
from kbl.learn.common.options import require_range
from kbl.learn.discovery.associations import about, concluded, findings, measures, premise, require_thresholds
from kbl.learn.discovery.baskets import transactions_of
from kbl.learn.discovery.items import Item, Transactions
from kbl.learn.discovery.itemsets import unpack
from kbl.learn.discovery.mining import Association, Mined, frequent, least_confidence
from kbl.logic.formulas import Atom, Pred, conjoin
from kbl.logic.learned import Learned
from kbl.logic.printing import show
from kbl.logic.statements import Rule
from kbl.logic.terms import Value, Var
from kbl.logic.wording import counted

if TYPE_CHECKING:
    from kbl.knowledge import KnowledgeBase

DEVIATES = Pred("deviates", 3)
STRONG = 0.9
_IMPROVEMENT = 0.03
_LISTED, _TRIED = 50, 5000


class Deviation(NamedTuple):
    key: Value
    found: str
    """What the row has in place of the conclusion."""
    label: str
    rule: str
    holds: int
    covers: int


def deviations(
    kb: KnowledgeBase,
    target: str | None = None,
    *,
    support: float | None = None,
    confidence: float = STRONG,
    conditions: int = 2,
    top: int = 10,
    basket: str | None = None,
    bands: int = 4,
    table: str | None = None,
    attributes: Sequence[str] = (),
    ignore: Sequence[str] = (),
) -> Learned:
    """The rows that break strong rules, each with the rule that it breaks.

    For each of the `top` strongest rules that some row breaks, a rule concludes `deviates(row, column, expected)`,
    in this table or any other with its columns. The target is the one column to check. An empty cell breaks no rule.
    """
    require_thresholds(support, confidence)
    require_range(1, conditions=conditions, top=top)
    require_range(2, 100, bands=bands)
    among = transactions_of(kb, target, basket, table, attributes, ignore, bands)
    strong = strong_rules(among, support, confidence, conditions, concluded(among, target))
    return about(target, broken_rules(strong, top))


def strong_rules(
    among: Transactions,
    support: float | None,
    confidence: float = STRONG,
    conditions: int = 2,
    about: str | None = None,
) -> Mined:
    return frequent(among, support, conditions + 1).rules(confidence, _IMPROVEMENT, about)


def broken_rules(mined: Mined, top: int = 10) -> Learned:
    """The surest rules first. One that only finds rows that are already found is passed over."""
    among = mined.among
    rules: list[Rule] = []
    found: list[Deviation] = []
    seen = np.zeros_like(among.mined)
    for rule in islice(filter(_has_exceptions, mined.ranked(least_confidence)), _TRIED):
        breakers = among.having(rule.conditions) & among.failing(rule.conclusion) & ~seen
        if breakers.any():
            seen |= breakers
            item, label, text = among.items[rule.conclusion], f"d{len(rules) + 1}", rule.text(among)
            body = conjoin([premise(rule, among), item.fails(Var("v"))])
            rules.append(Rule(body, (Atom(DEVIATES.name, (ROW, item.family.name, item.value)),), label, measures(rule)))
            found += (
                Deviation(among.keys[row], _instead(item, row), label, text, rule.holds, rule.covers)
                for row in unpack(breakers).tolist()
            )
            if len(rules) == top:
                break
    comments = [f"{counted(len(found), 'row')} of {len(among):,} found to break a strong rule."]
    comments += (
        f"{show(one.key)} has {one.found}, against [{one.label}] {one.rule} ({one.holds:,} of {one.covers:,} rows)"
        for one in found[:_LISTED]
    )
    comments += ["For the rest, ask deviates(?row, ?column, ?expected)."] * (len(found) > _LISTED)
    return findings("deviations", mined, rules, [DEVIATES], comments, {}, details={"deviations": tuple(found)})


def _has_exceptions(rule: Association) -> bool:
    return rule.holds < rule.covers


def _instead(item: Item, row: int) -> str:
    family = item.family
    return f"no {item}" if family.kind in ("mark", "basket") else str(Item(family, int(family.codes[row])))
