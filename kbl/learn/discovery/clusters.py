"""Clusters of rows, found by scikit-learn and described by rules."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from kbl.learn.common.options import require_range
from kbl.learn.datasets.dataset import EMPTY, Array, Attribute, Dataset
from kbl.learn.datasets.grouping import rows_to_group
from kbl.learn.datasets.inputs import Inputs, floats
from kbl.learn.datasets.variety import require_variety
from kbl.learn.discovery.evaluating import Model
from kbl.learn.discovery.partitions import partition
from kbl.learn.tabular.c45 import c45_tree
from kbl.learn.tabular.conditions import tightest
from kbl.learn.tabular.showing import tree_graph
from kbl.learn.tabular.writing import Writer
from kbl.logic.learned import Learned
from kbl.logic.printing import show, show_name
from kbl.logic.wording import counted

if TYPE_CHECKING:
    from kbl.knowledge import KnowledgeBase

_CATEGORY_WEIGHT = 0.7
"""Two different values are then as far apart as two numbers that differ by one standard deviation."""
_TRAITS, _WEAK = 3, 0.25


def clusters(
    kb: KnowledgeBase,
    target: str | None = None,
    *,
    k: int | None = None,
    algorithm: str = "kmeans",
    seed: int = 0,
    table: str | None = None,
    attributes: Sequence[str] = (),
    ignore: Sequence[str] = (),
) -> Learned:
    """Group rows of numbers and text, and describe each group by rules that conclude `cluster(row, number)`.

    `algorithm` is kmeans, hierarchical, gaussian or density. Without `k`, the number of clusters is the one with the
    best silhouette. A target that is a column is left out, and compared with the clusters; any other names them.
    """
    require_range(2, 1000, k=k)
    require_range(0, 2**32 - 1, seed=seed)
    data, name = rows_to_group(kb, target, "cluster", table, attributes, ignore)
    return clustered(require_variety(data), name, np.ones(len(data), bool), k, algorithm, seed).learned


def clustered(
    data: Dataset, name: str, training: Array, k: int | None = None, algorithm: str = "kmeans", seed: int = 0
) -> Model:
    """Clusters and rules are learnt from the `training` rows, and then every row is given its cluster."""
    inputs, rows = Inputs(data), np.flatnonzero(training)
    weights = np.array([1 if one.code is None else _CATEGORY_WEIGHT for one in inputs.each])
    found = partition(lambda some: inputs.array(data.take(some)) * weights, training, k, algorithm, seed)
    numbers, codes = np.unique(found.labels, return_inverse=True)
    grouped = replace(data, target=Attribute.of(name, numbers.tolist(), codes))
    smallest = int(np.bincount(codes[rows]).min())
    tree = c45_tree(grouped.take(rows), min_rows=max(1, min(len(rows) // 50, max(smallest // 2, len(rows) // 500))))
    rules = [rule._replace(conditions=tightest(rule.conditions)) for rule in tree.leaves()]
    rules.sort(key=lambda rule: (rule.label, -rule.covers))

    agreed = sum(rule.covers - rule.errors for rule in rules)
    comments = [
        f"{counted(int(numbers.max()), 'cluster')} by {algorithm}, with a silhouette of {found.silhouette:.2f}"
        + (", which is weak: they overlap much." if found.silhouette < _WEAK else "."),
        *(_summary(grouped, code, data.target) for code in range(len(numbers))),
        f"The rules put {agreed:,} of {len(rows):,} rows ({agreed / len(rows):.1%}) in their own cluster.",
    ]
    trace = tuple(f"{count} clusters: silhouette {score:.3f}" for count, score in found.tried.items())
    details = {"graph": tree_graph(tree), "labels": found.labels, "silhouette": found.silhouette}
    writer = Writer(grouped.take(rows), "clusters", algorithm=algorithm, k=int(numbers.max()))
    learned = writer.disjoint(rules, trace=trace, details=details)
    return Model(grouped, training, rules, replace(learned, comments=(*comments, *learned.comments[1:])))


def _summary(data: Dataset, code: int, known: Attribute | None) -> str:
    members, number = data.classes.codes == code, data.classes.values[code]
    title = f"{show_name(data.classes.name)} {number}{'' if number else ' (in no cluster)'}"
    compared = traits([known], members, 0) if known else []
    return f"{title}, {counted(int(members.sum()), 'row')}: " + "; ".join(traits(data.attributes, members) + compared)


def traits(attributes: Sequence[Attribute], members: Array, least: float = 0.2) -> list[str]:
    """What sets some rows most apart from the table, by at least `least` standard deviations."""
    strongest = sorted(
        (max(_contrasts(attribute, members), default=(-1, "")) for attribute in attributes), reverse=True
    )
    return [text for contrast, text in strongest[:_TRAITS] if contrast >= least]


def _contrasts(attribute: Attribute, members: Array) -> Iterator[tuple[float, str]]:
    name = show_name(attribute.name)
    if attribute.numeric and len(attribute.values) > 2:
        numbers = floats(attribute)
        if len(own := numbers[members & (attribute.codes != EMPTY)]):
            mean, usual = float(own.mean()), float(np.nanmean(numbers))
            yield abs(mean - usual) / np.nanstd(numbers), f"{name} averages {brief(mean)} (overall {brief(usual)})"
        return
    own, everyone = attribute.counts(members) / members.sum(), attribute.counts() / len(members)
    for code in np.argsort(-own, kind="stable")[:3]:
        contrast = (own[code] - everyone[code]) / np.sqrt(everyone[code] * (1 - everyone[code]) + 0.01)
        text = f"{name} = {show(attribute.values[code])} in {own[code]:.0%} (overall {everyone[code]:.0%})"
        yield abs(contrast) if len(attribute.values) == 1 else contrast, text


def brief(number: float) -> str:
    return f"{number:,.0f}" if 100 <= abs(number) < 1e15 else f"{number:.3g}"
