"""Why a goal does not hold: each rule that might have given it, nearest miss first, and the conditions that failed."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

from kbl.analysis.core import pick
from kbl.engine.relations import EMPTY, matching
from kbl.explain.answers import Answers
from kbl.explain.nearest import Mark, Search, Trial
from kbl.explain.reasons import first_proofs, is_built_in
from kbl.explain.steps import Step, left_out
from kbl.logic.builtins import FAULTS, evaluate
from kbl.logic.errors import KblError
from kbl.logic.formulas import (
    Atom,
    Compare,
    Exists,
    ForAll,
    Formula,
    Not,
    Or,
    Pred,
    conjoin,
    conjuncts,
    variables,
    walk,
)
from kbl.logic.printing import show
from kbl.logic.statements import Fact, Rule
from kbl.logic.terms import Aggregate, Call, Compound, Term, Value, Var, is_value
from kbl.logic.truth import Truth
from kbl.logic.unify import substitute, unify
from kbl.logic.values import sorted_rows
from kbl.store.state import State

RULES_SHOWN = 10
FACTS_SHOWN = 3
MAX_DEPTH = 20
MAX_RECURSION = 5
MAX_GOALS = 60
"""Failed goals that one explanation goes into."""

Binding = Mapping[Var, Value]
_OPPOSITE = {"=": "≠", "≠": "=", "<": "≥", "≥": "<", ">": "≤", "≤": ">", "∈": "∉", "∉": "∈"}
_SIDE = Var("#side")


class Miss(NamedTuple):
    rule: Rule
    search: Search
    trial: Trial


def holding(state: State, claim: Formula) -> Step:
    """A condition that holds, without its proof."""
    if isinstance(claim, Atom) and (row := Fact(claim).row) in state.facts.get(claim.pred, EMPTY):
        return Step("fact", claim, citation=state.history.cite(claim.pred, row))
    return Step("holds", claim, remark="holds")


class Failures:
    def __init__(self, state: State) -> None:
        self._state = state
        self._explained: set[Atom] = set()
        self._above: list[Pred] = []

    def step(self, formula: Formula, binding: Binding, outer: Iterable[Var] = ()) -> Step:
        """For a formula that is false with these values. `outer` has the variables that also stand outside it."""
        claim = substitute(formula, binding)
        match formula:
            case Atom():
                return self._atom(_evaluated(substitute(formula, binding)))
            case Compare():
                return self._comparison(formula, binding)
            case Not(part):
                return Step("failed", claim, self._proof(part, binding), remark="no, since this holds:")
            case ForAll(own, premise, conclusion):
                exception = self._proof(conjoin([premise, Not(conclusion)]), _without(binding, own))
                return Step("failed", claim, exception, remark="no, there is an exception:")
            case Or(parts):
                return Step("failed", claim, [self.step(part, binding, outer) for part in parts], remark="no")
            case Exists(own, part):
                formula, binding = part, _without(binding, own)
        search = Search(self._state, conjuncts(formula), outer)
        return Step("failed", claim, self._conditions(search, search.nearest(binding)), remark="no")

    def misses(self, goal: Atom) -> list[Miss]:
        """The rules whose conclusion fits the goal, nearest miss first."""
        rules = self._state.program.definitions.written.get(goal.pred, ())
        found = (self._miss(rule, head, goal) for rule in rules for head in rule.heads if head.pred == goal.pred)
        return sorted(filter(None, found), key=_nearness)

    def attempts(self, goal: Atom, misses: list[Miss]) -> list[Step]:
        self._above.append(goal.pred)
        steps = [
            Step(
                "attempt",
                goal,
                self._conditions(search, trial),
                rule,
                trial.binding,
                remark=self._verdict(search, trial),
            )
            for rule, search, trial in misses[:RULES_SHOWN]
        ]
        self._above.pop()
        return steps + left_out(len(misses) - RULES_SHOWN, "rule")

    def _verdict(self, search: Search, trial: Trial) -> str:
        (failed, doubted, _), total = trial.distance, len(trial.marks)
        if failed:
            doubt = "; other values may come nearer" if search.is_cut_short else ""
            return "fails" if total == 1 else f"fails on {failed} of {total} conditions{doubt}"
        with suppress(KblError):
            if doubted and Answers.to(self._state, conjoin(search.conditions), trial.binding).truth is Truth.NO:
                return "fails, whatever the unknown values are"
        return "is not certain" if doubted else "does not apply"

    def _miss(self, rule: Rule, head: Atom, goal: Atom) -> Miss | None:
        apart = substitute(goal, {var: Var(f"_#g{number}") for number, var in enumerate(variables(goal))})
        pairs = list(zip(apart.args, head.args, strict=True))
        unifier = unify(pair for pair in pairs if not self._is_computed(pair[1]))
        if unifier is None:
            return None
        results = [Compare("=", own, wanted) for wanted, own in pairs if self._is_computed(own) and is_value(wanted)]
        aliases = {var: term for var, term in unifier.items() if not is_value(term)}
        conditions = [substitute(part, aliases) for part in (*conjuncts(rule.body), *results)]
        search = Search(self._state, conditions, variables(substitute(head, aliases)))
        return Miss(rule, search, search.nearest({var: term for var, term in unifier.items() if is_value(term)}))

    def _is_computed(self, term: Term) -> bool:
        functions = self._state.vocabulary.functions
        return any(
            isinstance(part, Call | Aggregate) or (type(part) is Compound and (part.name, len(part.args)) in functions)
            for part in walk(term)
        )

    def _conditions(self, search: Search, trial: Trial) -> list[Step]:
        steps, barred = [], False
        for position, condition in enumerate(search.conditions):
            mark, claim = trial.marks[position], substitute(condition, trial.binding)
            barred |= mark is Mark.FAILS and isinstance(condition, Compare)
            if mark is Mark.FAILS and barred and isinstance(claim, Atom) and claim.pred in self._above:
                steps.append(Step("failed", claim, remark="no"))  # a recursion past its guard, as n > 1, says nothing
            elif mark is Mark.FAILS:
                steps.append(self.step(condition, trial.binding, search.outer))
            elif mark is Mark.HOLDS:
                steps.append(holding(self._state, claim))
            elif mark is Mark.UNKNOWN:
                steps.append(Step("unknown", claim, remark="unknown"))
            else:
                steps.append(Step("untested", claim, remark="not tested"))
        return steps

    def _atom(self, goal: Atom) -> Step:
        state, pred = self._state, goal.pred
        if is_built_in(state, pred) or any(map(self._is_computed, goal.args)):
            return Step("failed", goal, remark="no")
        if ruled_out := self._ruled_out(goal):
            return ruled_out
        if pred not in state.program.definitions.written:
            similar = self._similar(goal)
            return Step("failed", goal, similar, remark="no such fact; the nearest:" if similar else "no such fact")
        if goal in self._explained or any(_covers(general, goal) for general in self._explained):
            return Step("failed", goal, remark="no, as above")
        above = self._above
        if len(above) >= MAX_DEPTH or above.count(pred) >= MAX_RECURSION or len(self._explained) >= MAX_GOALS:
            return Step("failed", goal, remark="no; ask why of this goal to go further")
        self._explained.add(goal)
        attempts = self.attempts(goal, self.misses(goal))
        closed = f"no, since {pred} is closed and nothing makes it certain"
        remark = closed if pred in state.vocabulary.closed else "no" if attempts else "no rule's conclusion fits it"
        return Step("failed", goal, attempts, remark=remark)

    def _ruled_out(self, goal: Atom) -> Step | None:
        """A cell's value rules out all others, and `¬p` settles an open atom."""
        state, args = self._state, goal.args
        position = state.vocabulary.value_positions.get(goal.pred)
        if position is not None and all(map(is_value, args)):
            cell = replace(goal, args=(*args[:position], _SIDE, *args[position + 1 :]))
            proof = self._proof(cell, {})
            if proof and proof[0].citation:
                return Step("failed", goal, proof, remark="no, the cell holds another value:")
            if proof:
                self._explained.add(goal)
                attempts = [] if self._above else self.attempts(goal, self.misses(goal))
                return Step("failed", goal, proof + attempts, remark="no, another value is concluded:")
        denial = goal.pred.denial
        if all(map(is_value, args)) and (denial in state.facts or denial in state.program.definitions.written):
            proof = self._proof(replace(goal, denied=True), {})
            return Step("failed", goal, proof, remark="no, it is denied:") if proof else None
        return None

    def _similar(self, goal: Atom) -> list[Step]:
        """Stated facts that differ in one argument, the later the better, and agree in at least one."""
        relation = self._state.facts.get(goal.pred, EMPTY)
        bound = [i for i, arg in enumerate(goal.args) if is_value(arg)]
        for differing in reversed(bound if len(bound) > 1 else []):
            same = tuple(i for i in bound if i != differing)
            if rows := matching(relation, same, pick(goal.args, same)):
                shown = [holding(self._state, Atom.of(goal.pred, row)) for row in sorted_rows(rows)[:FACTS_SHOWN]]
                return shown + left_out(len(rows) - FACTS_SHOWN, "fact")
        return []

    def _comparison(self, compare: Compare, binding: Binding) -> Step:
        sides, proofs = [], []
        for side in (compare.left, compare.right):
            value = substitute(side, binding)
            with suppress(KblError):
                if self._is_computed(side) and not (compare.op in "∈∉" and side is compare.right):
                    answers = Answers.to(self._state, Compare("=", _SIDE, side), binding)
                    value = next((row[-1] for row in answers.certain), value)
                    if any(isinstance(part, Aggregate) for part in walk(side)):
                        proofs += first_proofs(answers)
            sides.append(value)
        remark = f"no: {show(Compare(_OPPOSITE[compare.op], sides[0], sides[1]))}" if not variables(*sides) else "no"
        return Step("failed", substitute(compare, binding), proofs, condition=compare, remark=remark)

    def _proof(self, formula: Formula, binding: Binding) -> list[Step]:
        """The proof of one solution. A fault on the way does not matter to the goal, which is false without it."""
        with suppress(KblError):
            return first_proofs(Answers.to(self._state, formula, binding))
        return []


def _covers(general: Atom, goal: Atom) -> bool:
    """Whether the goal is an instance of it, and so false for the same reasons."""
    if general.pred != goal.pred:
        return False
    apart = substitute(general, {var: Var(f"_#c{number}") for number, var in enumerate(variables(general))})
    unifier = unify(zip(apart.args, goal.args, strict=True))
    return unifier is not None and substitute(apart, unifier) == goal


def _without(binding: Binding, own: tuple[Var, ...]) -> Binding:
    return {var: value for var, value in binding.items() if var not in own}


def _evaluated(atom: Atom) -> Atom:
    with suppress(*FAULTS):
        return replace(atom, args=tuple(map(evaluate, atom.args)))
    return atom


def _nearness(miss: Miss) -> tuple[Any, ...]:
    """Ties go by the rule's text, so that the order of the rules does not show."""
    failed, doubted, gap = miss.trial.distance
    return failed + doubted, failed, -len(miss.trial.marks), gap, str(miss.rule)
