"""The facts among which an example is seen: its scene, laid over the knowledge base, as the engine answers for them."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from typing import Any

from kbl.analysis.core import Positions
from kbl.engine.relations import SMALL
from kbl.knowledge import KnowledgeBase
from kbl.logic.formulas import Atom, Formula, Pred
from kbl.logic.terms import Compound, Row, Value, Var
from kbl.logic.unify import map_children
from kbl.logic.values import sort_key
from kbl.store.queries import prepared

PARTS = "/parts"
"""The role of `f(term, a, b)`, which says that the term is `f(a, b)`, so that terms generalise as facts do."""
_ARGUMENT = "argument "


def with_own_values(atom: Atom) -> Atom:
    """Where the arguments are all there is to an example, each is an object that has one part: its value."""
    return replace(atom, args=tuple(Compound(f"{_ARGUMENT}{i}", (arg,)) for i, arg in enumerate(atom.args, 1)))


def is_argument(name: str) -> bool:
    return name.startswith(_ARGUMENT)


def plain(atom: Atom) -> Atom:
    """The reverse of `with_own_values`."""
    return map_children(atom, lambda arg: arg.args[0] if isinstance(arg, Compound) and is_argument(arg.name) else arg)


class EngineWorld:
    """Rows come in the order of `objects`, so that which match is found first does not depend on their names."""

    def __init__(self, kb: KnowledgeBase, objects: Iterable[Value] = ()) -> None:
        self.kb = kb
        self._ranks = {own: rank for rank, own in enumerate(dict.fromkeys(objects))}
        self._known: dict[tuple[Pred, Positions, Row], Collection[Row] | None] = {}

    def rows(self, pred: Pred, positions: Positions, values: Row) -> Collection[Row] | None:
        key = pred, positions, values
        if key not in self._known:
            self._known[key] = self._find(pred, positions, values)
        return self._known[key]

    def _find(self, pred: Pred, positions: Positions, values: Row) -> Collection[Row] | None:
        if pred.role == PARTS:
            if 0 not in positions:
                return None
            term = values[0]
            if not isinstance(term, Compound) or (term.name, 1 + len(term.args)) != pred[:2]:
                return []
            row: Any = (term, *term.args)
            return [row] if values == tuple(row[i] for i in positions) else []
        state = self.kb.state
        with state.program.lock:
            if not state.program.modes.can_call(pred, positions):
                return None
        rows = state.outcomes.view(pred).solve(pred, positions, [values]).certain
        return sorted(rows, key=self._row_order) if len(rows) <= SMALL else rows

    def _row_order(self, row: Row) -> list[tuple[Any, ...]]:
        return [(-1, self._ranks[value]) if value in self._ranks else sort_key(value) for value in row]

    def may_be_unknown(self, pred: Pred) -> bool:
        vocabulary = self.kb.state.vocabulary
        if pred.role or not (vocabulary.open or vocabulary.tables):
            return False
        return any(
            own in vocabulary.open or own in vocabulary.columns for own in self.kb.state.program.reach(pred).preds
        )

    def rules_out(self, formula: Formula, binding: Mapping[Var, Any]) -> bool:
        """Whether the formula is neither true nor unknown."""
        state, given = self.kb.state, {var.name: value for var, value in binding.items()}
        _, goal = prepared(state.program, formula, given)
        return not any(state.outcomes.view(goal.pred).solve(goal.pred, goal.bound, [goal.seed(given)]))
