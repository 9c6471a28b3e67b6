"""Knowledge discovery from end to end: prepare, mine, evaluate, present."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from kbl.learn.common.declaring import unused_name
from kbl.learn.common.options import Progress, require_range
from kbl.learn.datasets.dataset import Attribute, require_classes
from kbl.learn.discovery.associations import require_thresholds, tendencies
from kbl.learn.discovery.baskets import baskets_in
from kbl.learn.discovery.clusters import clustered
from kbl.learn.discovery.deviations import broken_rules, strong_rules
from kbl.learn.discovery.evaluating import Model, best_tested
from kbl.learn.discovery.items import Transactions, table_transactions
from kbl.learn.discovery.mining import frequent
from kbl.learn.discovery.preparing import Prepared, prepare, training_rows
from kbl.learn.discovery.results import Discovery
from kbl.learn.tabular.rules import learn_list
from kbl.learn.tabular.writing import Writer
from kbl.logic.errors import LearningError
from kbl.store.state import State

if TYPE_CHECKING:
    from kbl.knowledge import KnowledgeBase

_BANDS, _IMPROVEMENT, _ASSOCIATIONS = 4, 0.03, 24


def discover(
    kb: KnowledgeBase,
    target: str | None = None,
    *,
    support: float | None = None,
    confidence: float | None = None,
    holdout: float = 0.3,
    seed: int = 0,
    table: str | None = None,
    ignore: Sequence[str] = (),
    progress: Progress = None,
) -> Discovery:
    """Profile and clean a table, mine part of it, and test the findings on the share `holdout` of its rows.

    It looks for rules that predict the target, associations, clusters and deviations.
    """
    require_thresholds(support, confidence)
    require_range(0, 0.9, holdout=holdout)
    require_range(0, 2**32 - 1, seed=seed)
    say, state = progress or (lambda _: None), kb.state

    say("preparing the table")
    prepared = prepare(kb, target, table, ignore, holdout, seed)
    data, baskets = prepared.data, baskets_in(state, prepared.data)
    if baskets:
        prepared = replace(prepared, remarks=(), training=training_rows(np.arange(len(baskets)), None, holdout, seed))
    among = baskets or table_transactions(data, _BANDS, cut_from=prepared.training)

    say("mining associations")
    training, held_out = among.within(prepared.training), among.within(~prepared.training)
    itemsets = frequent(training, support)
    mined = itemsets.rules(confidence, _IMPROVEMENT)
    # A rare class has no very confident rules, and is often the one that matters.
    about = itemsets.rules(confidence or 0.5, _IMPROVEMENT, target) if target else None
    tested = best_tested(about, held_out, _ASSOCIATIONS // 2) if about else []
    tested += best_tested(mined, held_out, _ASSOCIATIONS - len(tested), without=target)
    labelled = {f"a{number}": one for number, one in enumerate(tested, 1)}
    kept = {label: one.mined for label, one in labelled.items() if one.verdict != "not confirmed"}
    lowest = replace(mined, confidence=min(mined.confidence, (about or mined).confidence))

    model = None
    if target:
        say(f"learning rules for {target}")
        model = _predicting(state, prepared, among)
    clusters: Model | str = "Baskets are not clustered."
    if not baskets:
        say("clustering")
        clusters = _clustering(state, prepared, seed)
    say("looking for deviations")
    deviations = broken_rules(strong_rules(among, support))
    return Discovery(prepared, among, model, labelled, tendencies(lowest, kept), clusters, deviations)


def _predicting(state: State, prepared: Prepared, among: Transactions) -> Model:
    """A target of measurements is predicted as its band."""
    data = prepared.data
    bands = [item for item in among.items if item.family.name == data.classes.name and item.family.kind == "bands"]
    if bands:
        name, values = unused_name(state, f"{data.classes.name}_band"), [band.value for band in bands]
        codes = np.searchsorted([band.code for band in bands], bands[0].family.codes)
        data = replace(data, target=Attribute(name, "any", values, codes))
    training = require_classes(data).take(np.flatnonzero(prepared.training))
    rules = learn_list(training)
    return Model(data, prepared.training, rules, Writer(training, "rules").ordered(state, rules))


def _clustering(state: State, prepared: Prepared, seed: int) -> Model | str:
    """The clusters, or why there are none: the other findings are worth having without them."""
    try:
        return clustered(prepared.data, unused_name(state, "cluster"), prepared.training, seed=seed)
    except LearningError as error:
        return f"No clusters: {error.diagnostics[0].message}."
