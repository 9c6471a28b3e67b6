"""Is-a facts about predicates: beside `brick(a)`, the fact `isa(brick, block)` means `brick(x) → block(x)`."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence

import networkx as nx

from kbl.knowledge import KnowledgeBase
from kbl.learn.examples.hierarchy import is_chosen_link
from kbl.logic.formulas import Atom, Pred
from kbl.logic.statements import Declare, Rule
from kbl.logic.terms import Var
from kbl.store.state import State

_MAX_KINDS = 200
"""Of a hierarchy with more, only the kinds that the examples have and those above them get a rule."""
Kind = tuple[str, str]
"""A predicate of one argument, and the next wider one."""


def kinds_in(state: State, links: Sequence[str], in_scenes: Collection[Pred], target: Pred) -> list[Kind]:
    used = {pred.name for pred in (*in_scenes, *state.facts) if pred.arity == 1 and not pred.role}
    rows = (row for pred in state.facts if used and is_chosen_link(pred, links) for row in state.facts[pred])
    up: nx.DiGraph[str] = nx.DiGraph()
    up.add_edges_from((a, b) for a, b in rows if type(a) is str and type(b) is str and target.name not in (a, b))
    # A name with nothing above it is a kind of nothing, and those below it may be mere objects.
    own = {name for name in used if name in up and up.out_degree(name)}
    above = own.union(*(nx.descendants(up, name) for name in own))
    beside = above.union(*(nx.ancestors(up, name) for name in above - own))
    beside -= {low for name in own for low in nx.ancestors(up, name)} - above
    written = state.program.definitions.written
    stated = {(rule.body.name, pred.name) for pred in written for rule in written[pred] if isinstance(rule.body, Atom)}
    return sorted(set(up.subgraph(beside if len(beside) <= _MAX_KINDS else above).edges) - stated)


def statements_of(kinds: Sequence[Kind]) -> list[Declare | Rule]:
    x, lower = Var("x"), tuple(dict.fromkeys(Pred(low, 1) for low, _ in kinds))
    rules = [Rule(Atom(low, (x,)), (Atom(high, (x,)),)) for low, high in kinds]
    return [Declare("input", lower), *rules] if kinds else []


def with_kinds(kb: KnowledgeBase, kinds: Sequence[Kind]) -> KnowledgeBase:
    if kinds:
        kb = kb.copy()
        kb.add(statements_of(kinds))
    return kb


def kinds_below(kinds: Sequence[Kind], preds: Iterable[Pred]) -> list[Kind]:
    """Those through which these predicates are concluded."""
    up = nx.DiGraph(kinds)
    names = {pred.name for pred in preds if pred.arity == 1 and pred.name in up}
    names = names.union(*(nx.ancestors(up, name) for name in names))
    return [kind for kind in kinds if kind[1] in names]
