"""Rejects cycles through `¬` or an aggregate."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from kbl.analysis.core import Match, RuleSet, describe
from kbl.analysis.definitions import Definitions
from kbl.analysis.graph import is_recursive, ordered_components, upstream
from kbl.analysis.modes import Modes
from kbl.analysis.unknowns.three_valued import Doubts, ThreeValued
from kbl.logic.errors import Diagnostic
from kbl.logic.formulas import DENIED, Pred, atoms


def _negative_cycles(rules: RuleSet, roots: Iterable[Pred]) -> Iterator[Diagnostic]:
    """One diagnostic for each group of predicates that depend on their own absence, with the rules on a cycle."""
    edges = upstream(rules, roots)
    for preds in ordered_components(edges):
        if not is_recursive(preds, edges):
            continue
        own = set(preds)
        links = [
            (rule, goal) for pred in preds for rule in rules.rules(pred) for goal in rule.readings if goal.pred in own
        ]
        closing = next(((rule, goal) for rule, goal in links if type(goal) is not Match), None)
        if closing is None:
            continue
        import networkx as nx

        rule, goal = closing
        graph: nx.DiGraph[Pred] = nx.DiGraph()
        graph.add_edges_from((link.head, reading.pred, {"rule": link}) for link, reading in links)
        path = nx.shortest_path(graph, goal.pred, rule.head)
        cycle = [rule, *(graph.edges[edge]["rule"] for edge in nx.utils.pairwise(path))]
        sources = list(dict.fromkeys(link.source for link in cycle if link.source))
        listed = "".join(
            f"\n      {f'{source.place}: ' if source.place else ''}{describe(source)}" for source in sources
        )
        name = next((head.name for source in sources for head in source.heads), rule.head.name)
        yield Diagnostic(
            "negative-cycle",
            sources[0].place if sources else None,
            f"{name} depends on itself through ¬ or an aggregate, so it has no meaning. The cycle:{listed}",
            "let the negated or counted condition use a predicate that does not depend on this one",
        )


def cycles_through_negation(definitions: Definitions, modes: Modes) -> list[Diagnostic]:
    written = definitions.written
    if not any(under for rules in written.values() for rule in rules for _, under in atoms(rule.body)):
        return []
    cycles = list(_negative_cycles(definitions, definitions.revised))  # a new cycle passes through a new rule
    if cycles or not any(pred.role == DENIED for pred in written):
        return cycles
    # A concluded ¬p decides whether p is possible, which can close a cycle that the written rules do not show.
    columns = frozenset(definitions.vocabulary.columns)
    return list(_negative_cycles(ThreeValued(definitions, modes, Doubts(columns, columns)), written))
