"""Shares the work between the plain and the recursive search, keeps the best program, and decides when to stop."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from kbl.engine.columns.relation import as_columns
from kbl.learn.relational.coding import Code, Fit
from kbl.learn.relational.conditions import EXAMPLE, Body, literals_in
from kbl.learn.relational.effort import Effort, Turns
from kbl.learn.relational.examples import Examples
from kbl.learn.relational.language import Language
from kbl.learn.relational.recursion import Recursion, Steps
from kbl.learn.relational.search import Search
from kbl.learn.relational.writing import written
from kbl.logic.formulas import Atom, conjuncts, variables
from kbl.logic.statements import Rule
from kbl.logic.terms import Var

_PATIENCE = 5_000_000
"""The work without a better program after which the search stops, unless finding that program took more."""
_PATIENCE_PER_BIT = 7000
"""The same once a program fits exactly: the shorter it is, the less there is left to gain."""


class Theory(NamedTuple):
    rules: tuple[Rule, ...]
    fit: Fit


class Induction:
    """`best` is always a whole program, so the search may be broken off at any moment.

    `runs` says whether the knowledge base can evaluate a recursive program.
    """

    def __init__(
        self,
        language: Language,
        examples: Examples,
        effort: Effort,
        runs: Callable[[tuple[Rule, ...]], bool],
        report: Callable[[Theory], None],
    ) -> None:
        self._language, self._effort, self._runs, self._report = language, effort, runs, report
        self.code = Code(len(examples.positives), len(examples.negatives), examples.closed)
        rows = examples.rows
        columns = as_columns(rows, examples.target.arity, language.background.book).columns
        root = {EXAMPLE: np.arange(len(rows), dtype=np.int32), **dict(zip(language.head, columns, strict=True))}
        self.plain = Search(language, root, self.code, effort)
        self._recursion = Recursion(language, root, self.code, effort)
        if language.bias.recursion:
            self.plain.on_table = self._recursion.propose
        self.best = Theory((), self.code.without_rules)
        self.exhausted = False
        self._start = self._improved = effort.spent

    def run(self, patience: float) -> None:
        turns, plain_left = Turns(self._effort), True

        def plain() -> None:
            nonlocal plain_left
            try:
                plain_left = self.plain.advance(self.best.fit.bound)
            finally:
                self._consider((), self.plain)

        def recursive() -> None:
            if found := self._recursion.advance(self.best.fit.bound):
                self._consider(*found)

        while not self.exhausted and self._effort.spent - self._improved < patience * self._patience():
            self.exhausted = not turns.take(
                plain=plain_left and plain, recursive=self._recursion.is_waiting and recursive
            )

    def _patience(self) -> float:
        fit = self.best.fit
        least = _PATIENCE if fit.misfits else min(_PATIENCE, _PATIENCE_PER_BIT * fit.bits)
        return max(least, (self._improved - self._start) / 2)

    def _consider(self, steps: Steps, search: Search) -> None:
        selection, chosen = search.selection, search.selection.best
        fit = selection.fit(chosen, sum(step.bits for step in steps))
        if not chosen or not fit.beats(self.best.fit):
            return
        bases = sorted(
            (selection.pool.candidates[place] for place in chosen), key=lambda own: -own.positive.bit_count()
        )
        rules = (*(self._rule(base.body) for base in bases), *(self._rule(*step) for step in steps))
        if not steps or self._runs(rules):
            self.best, self._improved = Theory(rules, fit), self._effort.spent
            self._report(self.best)

    def _rule(self, body: Body, call: tuple[Var, ...] = ()) -> Rule:
        """A variable that no condition binds gets one that names its type, so that the rule can list its answers."""
        language, taken = self._language, self._language.background.book.codes
        head = Atom.of(language.target, language.head)
        calls, types = [replace(head, args=call)] if call else [], []
        rule = written(body, head, calls)
        bound = set(variables(*(part for part in conjuncts(rule.body) if isinstance(part, Atom))))
        room = language.bias.conditions - literals_in(body) - len(calls)
        for var, arg in zip(language.head, rule.heads[0].args, strict=True):
            if type(arg) is Var and arg not in bound and (type_atom := language.type_of(var)):
                types.append(type_atom)
                bound.add(arg)
        return written(body, head, calls, types[:room], taken)
