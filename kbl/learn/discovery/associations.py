"""Association rules. They are tendencies, so they conclude `likely(…)` unless the user accepts them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import islice
from math import log2
from typing import TYPE_CHECKING, Any

from kbl.learn.common.declaring import ROW
from kbl.learn.common.options import chosen, require_range
from kbl.learn.datasets.gathering import require_among
from kbl.learn.discovery.baskets import transactions_of
from kbl.learn.discovery.items import Transactions
from kbl.learn.discovery.mining import RANKINGS, Association, Mined, frequent
from kbl.learn.tabular.chance import beats_luck
from kbl.logic.formulas import Atom, Formula, Pred, atoms, conjoin
from kbl.logic.learned import Learned, notes_of
from kbl.logic.statements import Columns, Declare, Notes, Origin, Rule
from kbl.logic.terms import Var
from kbl.logic.values import from_python
from kbl.logic.wording import counted, names_in

if TYPE_CHECKING:
    from kbl.knowledge import KnowledgeBase

LIKELY = Pred("likely", 4)


def associations(
    kb: KnowledgeBase,
    target: str | None = None,
    *,
    support: float | None = None,
    confidence: float | None = None,
    conditions: int | None = None,
    improvement: float = 0.01,
    rank: str = "correlation",
    top: int = 50,
    accept: bool = False,
    only: Sequence[str] = (),
    basket: str | None = None,
    absent: bool = False,
    bands: int = 4,
    table: str | None = None,
    attributes: Sequence[str] = (),
    ignore: Sequence[str] = (),
) -> Learned:
    """What tends to go with what, in a table or in baskets, with support, confidence and lift.

    A rule concludes `likely(row, column, value, confidence)`; with `accept` it concludes the value itself. `only`
    keeps the rules with these labels. The target is the one column to conclude, or a predicate of baskets such as
    `bought(basket, item)`; `basket` is a column that groups rows into baskets. A rule must beat the confidence of
    every simpler one by `improvement`. The `top` ones (0: all) by correlation, confidence, lift or support are given.
    """
    require_thresholds(support, confidence)
    require_range(1, conditions=conditions)
    require_range(-1, 1, improvement=improvement)
    require_range(2, 100, bands=bands)
    require_range(0, top=top)
    ranking = chosen("rank", rank, RANKINGS)
    among = transactions_of(kb, target, basket, table, attributes, ignore, bands, absent)
    mined = frequent(among, support, conditions and conditions + 1).rules(
        confidence, improvement, concluded(among, target)
    )
    labelled = {f"a{number}": rule for number, rule in enumerate(islice(mined.ranked(ranking), top or None), 1)}
    only = names_in(only)
    for label in only:
        require_among(label, list(labelled), "rule")
    return about(target, tendencies(mined, {label: labelled[label] for label in only or labelled}, accept))


def require_thresholds(support: float | None, confidence: float | None) -> None:
    require_range(1e-9, 1, support=support)
    require_range(0, 1, confidence=confidence)


def concluded(among: Transactions, target: str | None) -> str | None:
    """The predicate that rules must conclude. With baskets, the target names the items and not a conclusion."""
    return target if any(item.family.name == target for item in among.items) else None


def tendencies(mined: Mined, labelled: dict[str, Association], accept: bool = False) -> Learned:
    among, rules = mined.among, []
    for label, rule in labelled.items():
        item = among.items[rule.conclusion]
        if accept and item.family.kind != "bands":
            stated = next(atoms(item.holds(ROW)))
            head = replace(stated[0], denied=stated[1])
        else:
            head = Atom(LIKELY.name, (ROW, item.family.name, item.value, from_python(round(rule.confidence, 3))))
        rules.append(Rule(premise(rule, among), (head,), label, measures(rule)))
    comments = [
        f"{counted(len(mined.itemsets), 'frequent itemset')} give {counted(len(mined), 'rule')}, "
        f"besides {mined.redundant:,} that a simpler rule makes redundant."
        + f" Here are {len(rules):,}; the option top gives more."
        * (len(rules) < len(mined))
    ]
    picking = log2(len(mined.itemsets) or 1)
    if lucky := sum(not beats_luck(r.rows, r.covers, r.holds, r.usual, picking) for r in labelled.values()):
        comments.append(f"For {lucky:,} of them, the rows are too few to rule out chance.")
    if not rules and mined.redundant:
        comments.append("No rule does better than chance. An improvement of -1 gives them all the same.")
    elif not rules:
        comments.append("Nothing goes together often enough. Try a lower support or confidence.")
    elif not accept:
        comments.append("These are tendencies: they conclude likely(row, column, value, confidence), and no fact.")
    elif any(rule.heads[0].pred == LIKELY for rule in rules):
        comments.append("A band of numbers cannot fill a cell, so those rules still conclude likely(…).")
    trace = [f"{counted(len(level.item), 'itemset')} of size {n}" for n, level in enumerate(mined.itemsets.levels, 1)]
    trace += (f"[{label}] {rule.text(among)}: {rule.holds} of {rule.covers} rows" for label, rule in labelled.items())
    details = {"itemsets": len(mined.itemsets), "associations": tuple(labelled.values()), "items": among.items}
    # An empty cell in a table of marks is a thing not bought, and no reason to leave a tendency open.
    closed = [LIKELY] * (not accept and any(item.family.kind == "mark" for item in among.items))
    notes = {"accepted": True} if accept else {}
    return findings("associations", mined, rules, closed, comments, notes, trace=tuple(trace), details=details)


def premise(rule: Association, among: Transactions) -> Formula:
    return conjoin(item.holds(Var(f"v{number}")) for number, item in enumerate(rule.sides(among)[0], 1))


def measures(rule: Association) -> Notes:
    return notes_of(
        support=float(f"{rule.support:.3g}"), confidence=round(rule.confidence, 3), lift=round(rule.lift, 2)
    )


def about(target: str | None, learned: Learned) -> Learned:
    """With the target in its origin, which tells these rules from those for another column."""
    notes = (*notes_of(target=target), *learned.origin.notes) if target else learned.origin.notes
    return replace(learned, origin=replace(learned.origin, notes=notes))


def findings(
    method: str,
    mined: Mined,
    rules: Sequence[Rule],
    closed: Sequence[Pred],
    comments: Iterable[str],
    notes: dict[str, Any],
    **extras: Any,
) -> Learned:
    """The rules, with what they rest on. Only the columns that they mention are declared."""
    among = mined.among
    rules = (*among.rules, *rules) if rules else ()
    used = {atom.name for rule in rules for part in (rule.body, *rule.heads) for atom, _ in atoms(part)}
    support = [
        replace(part, columns=tuple(c for c in part.columns if c[0] in used)) if isinstance(part, Columns) else part
        for part in among.support
        if rules
    ]
    support += [Declare("closed", tuple(closed))] if closed and rules else []
    noted = notes_of(rows=len(among), support=mined.support, confidence=mined.confidence, **notes)
    return Learned(Origin(method, noted), tuple(rules), tuple(support), (*comments, *among.notes), **extras)
