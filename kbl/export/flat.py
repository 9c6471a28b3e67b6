"""The knowledge base as two-valued flat rules, which is what every target is given."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import replace

from kbl.analysis.closure import Linearised
from kbl.analysis.core import READING, Absent, CoreRule, Goal, Match, placeholders, storage_key
from kbl.analysis.definitions import Definitions, clash
from kbl.analysis.graph import upstream
from kbl.analysis.library import UNKNOWN, library_rules
from kbl.analysis.lowering import Lowering
from kbl.analysis.modes import Modes
from kbl.analysis.unknowns.three_valued import Doubts, ThreeValued
from kbl.explain.answers import Answers
from kbl.export.goals import plain_rules, spell_out_sets
from kbl.export.program import FlatProgram
from kbl.export.refusals import ExportError
from kbl.logic.formulas import DENIED, Atom, Pred, atoms, conjuncts, exposed_variables
from kbl.logic.statements import Rule
from kbl.logic.terms import Row, Var
from kbl.store.state import State


class _Definitions(Definitions):
    def __init__(self, state: State) -> None:
        super().__init__(state.rules, state.vocabulary)
        self._spelt_out: dict[Pred, Sequence[CoreRule]] = {}

    def rules(self, pred: Pred) -> Sequence[CoreRule]:
        if not self._spelt_out.get(pred):  # a helper has no rules until its caller's are lowered
            self._spelt_out[pred] = [spell_out_sets(rule) for rule in super().rules(pred)]
        return self._spelt_out[pred]


def facts_of(state: State, pred: Pred) -> Collection[Row]:
    return state.program.remembered.get(pred) or state.facts.get(storage_key(pred), ())


def answers_of(state: State, pred: Pred) -> Answers:
    """Raises what kbl would raise for a query of the whole predicate."""
    return Answers.to(state, Atom.of(pred, tuple(Var(f"x{i}") for i in range(pred.arity))))


def flatten(state: State) -> FlatProgram:
    definitions = _Definitions(state)
    modes = Modes(definitions)
    constraints = [rule for rule in state.rules if not rule.heads]
    program = FlatProgram([*definitions.written, *(_broken(definitions, *pair) for pair in enumerate(constraints))])
    _require_defined(state)
    columns = frozenset(state.vocabulary.columns)
    denials = {pred for pred in [*definitions.written, *state.facts] if pred.role == DENIED}
    denied = frozenset(Pred(pred.name, pred.arity) for pred in denials)
    three_valued = ThreeValued(definitions, modes, Doubts(gappy=columns, denied=columns & denied))

    for pred in program.wanted:
        if pred in three_valued.uncertain and modes.enumerable(pred):
            args, unknown = placeholders(pred.arity), pred.as_role("unknown")
            body = Match(three_valued.possible(pred), args), Absent(pred, args)
            program.derived[unknown] = [CoreRule(unknown, args, body)]
            program.reports.append(unknown)
    cells = [pred for pred in definitions.written if pred in state.vocabulary.value_positions]
    for pred in dict.fromkeys([*cells, *sorted(denied)]):
        answers_of(state, pred)
        program.derived[clash(pred)] = list(definitions.rules(clash(pred)))
        program.reports.append(clash(pred))

    def stored_name(goal: Goal) -> Goal:
        if isinstance(goal, READING) and not definitions.rules(key := storage_key(goal.pred)) and key != goal.pred:
            return replace(goal, pred=key)
        return goal

    source = Linearised(three_valued)
    called = [goal.pred for rules in program.derived.values() for rule in rules for goal in rule.readings]
    for pred in upstream(source, [*program.wanted, *called]):
        if rules := source.rules(pred):
            program.derived[pred] = []
        for rule in rules:
            for plain in plain_rules(replace(rule, body=tuple(map(stored_name, rule.body)))):
                program.derived.setdefault(plain.head, []).append(plain)
    return program


def is_from_library(source: Rule | None) -> bool:
    return source is not None and bool(source.heads) and source in library_rules().get(source.heads[0].pred, ())


def _broken(definitions: Definitions, number: int, constraint: Rule) -> Pred:
    """The values that break a constraint."""
    gaps = {atom.args[0] for atom, _ in atoms(constraint.body) if atom.pred == UNKNOWN}
    found = exposed_variables(*(part for part in conjuncts(constraint.body) if isinstance(part, Atom)))
    shown = [var for var in found if not var.anonymous and var not in gaps]
    pred = Pred(constraint.label or "constraint", len(shown), f"/broken{number}")
    lowering = Lowering(constraint, definitions.vocabulary)
    lowering.define(pred, shown, constraint.body)
    definitions.add(lowering.rules)
    return pred


def undefined_preds(state: State) -> set[Pred]:
    """Those that rules read, but that have no fact, rule or declaration."""
    definitions = state.program.definitions
    with state.program.lock:
        read = upstream(definitions, definitions.written)
        bare = {pred for pred in read if not (pred.role or definitions.rules(pred) or pred in state.facts)}
    return bare - state.vocabulary.declared


def _require_defined(state: State) -> None:
    """As in a query, the absence of a predicate that is nowhere defined is more likely a typo than a fact."""
    undefined = undefined_preds(state)
    for rule in state.rules:
        for atom, guarded in atoms(rule.body):
            if guarded and atom.pred in undefined:
                message = f"{atom.pred} is negated or counted, but has no fact, rule or declaration"
                hint = f"check its spelling, or declare @input {atom.pred}"
                raise ExportError.of("undefined", message, atom.place or rule.place, hint)
