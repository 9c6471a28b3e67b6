"""Runs the checker on a change and on a query. Every case passes through both, so the usual way is short."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any, NamedTuple

from kbl.analysis.checks import models, predicates, variables
from kbl.analysis.checks.known import Known, Written, symbols
from kbl.engine.goals import Goal
from kbl.engine.program import Program
from kbl.engine.relations import SMALL, Patched, Relation
from kbl.logic import statements as st
from kbl.logic.errors import Diagnostic, Place, raise_errors
from kbl.logic.formulas import TRUE, Pred, atoms, conjuncts
from kbl.logic.terms import Compound
from kbl.store.queries import MAX_PREPARED
from kbl.store.state import State

_SCANNED = 20_000
"""In a longer coded column, a symbol that has a code in its range counts as present."""


def _holds(rows: Any, name: str) -> bool:
    """Whether a symbol stands in these rows, or once did."""
    if type(rows) is Patched:
        return _holds(rows.added, name) or _holds(rows.base, name)
    if hasattr(rows, "book"):
        coded = ((i, codes[0]) for i in range(rows.arity) if (codes := rows.codes_at([i], (name,))))
        return any(len(rows) > _SCANNED or code in rows.columns[i] for i, code in coded)
    if len(rows) <= SMALL and name in chain.from_iterable(rows):
        return True
    memo = rows.memo()
    if "symbols" not in memo:
        values = set(chain.from_iterable(rows))
        values.update(symbols(*[value for value in values if type(value) is Compound]))
        memo["symbols"] = values
    return name in memo["symbols"]


def review_change(added: Sequence[st.Statement], program: Program, facts: Mapping[Pred, Relation]) -> list[Diagnostic]:
    """What is wrong with the added statements, in the knowledge base as it would be with them."""
    found: list[Diagnostic] = []
    stated: dict[Pred, st.Statement] = {}
    others: list[st.Statement] = []
    in_prolog = _concluded_in_prolog(program)
    for statement in added:
        if type(statement) is not st.Facts and type(statement) is not st.Fact:
            others.append(statement)
        elif _in_kb_text(statement):
            pred = statement.pred if isinstance(statement, st.Facts) else statement.atom.pred
            stated.setdefault(pred, statement)
            if pred in in_prolog:
                found += variables.capitals_in_fact(statement, pred)
    overloaded = len({pred.name for pred in stated}) < len(stated)
    if others or overloaded:
        known = Known(Written(program.rules, program.definitions, others), facts, _holds)
        found += predicates.stray_arities(stated, known) if overloaded else ()
        found += _check_statements(others, known, in_prolog, stated)
        found += models.misfits(others, program.definitions, facts)
        found.sort(key=lambda diagnostic: (place.file, place.line, place.column) if (place := diagnostic.place) else ())
    return found


def _in_kb_text(statement: st.Statement) -> bool:
    """Prolog's own spelling has no slips, nor has what was never typed."""
    return statement.place is not None and not statement.place.source.is_prolog


def _concluded_in_prolog(program: Program) -> dict[Pred, st.Rule]:
    """Each predicate that has `:-` rules, with the first of them."""
    if _concluded_in_prolog not in program.memo:
        rules = [rule for rule in reversed(program.rules) if rule.prolog and conjuncts(rule.body)]
        program.memo[_concluded_in_prolog] = {head.pred: rule for rule in rules for head in rule.heads}
    return program.memo[_concluded_in_prolog]  # type: ignore[no-any-return]


def _check_statements(
    statements: list[st.Statement], known: Known, in_prolog: dict[Pred, st.Rule], stated: Mapping[Pred, object]
) -> Iterator[Diagnostic]:
    commanded = False  # a command, such as :learn, may define what the queries after it ask about
    for statement in statements:
        if type(statement) is st.Rule and statement.place:
            yield from predicates.check_conditions(statement.body, known, statement.prolog)
            if _in_kb_text(statement):
                yield from _check_names(statement, known)
                if in_prolog:
                    yield from _check_capitals(statement, known, in_prolog, stated)
        elif type(statement) is st.Query and not commanded:
            yield from predicates.check_conditions(statement.goal, known, not _in_kb_text(statement))
            yield from _unseen_constants(variables.constants_in_query(statement), known)
        elif type(statement) is st.Command:
            commanded = True
        elif isinstance(statement, st.Declare | st.Columns):
            yield from predicates.open_and_closed(statement.preds, statement.place, known.vocabulary)
        elif type(statement) is st.Ask:
            yield from predicates.open_and_closed([statement.atom.pred], statement.place, known.vocabulary)


def _check_names(rule: st.Rule, known: Known) -> Iterator[Diagnostic]:
    if rule.origin:
        return
    if rule.bare:
        yield from variables.constants_in_rule(rule, known)
    if rule.shape is None or rule.shape not in known.linked:
        yield from variables.lone_variables(rule, known)


def _check_capitals(
    rule: st.Rule, known: Known, in_prolog: dict[Pred, st.Rule], stated: Mapping[Pred, object]
) -> Iterator[Diagnostic]:
    if not rule.heads or (pred := rule.heads[0].pred) not in in_prolog:
        return
    if rule.body == TRUE:
        yield from variables.capitals_in_fact(rule, pred)
    elif in_prolog[pred] is rule and pred in known.facts and pred not in stated:
        yield from variables.capitals_in_earlier_facts(rule, known.facts[pred].sample(1000))  # type: ignore[attr-defined]


def _unseen_constants(names: list[tuple[str, Place, Pred | None]], known: Known) -> Iterator[Diagnostic]:
    for name, place, pred in reversed(names):
        if pred in known.vocabulary.open or (pred is not None and not known.defines(pred)):
            continue  # an open predicate is asked about new things; an undefined one has its own message
        written = known.written
        if not known.in_facts(name, [pred] if pred else []) and not (
            name in written.constants or name in written.unread
        ):
            yield variables.unseen_constant(name, place)


def review_query(state: State, query: st.Query, goal: Goal) -> list[Diagnostic]:
    """Raises for an error, and returns the hints."""
    program, facts = state.program, state.facts
    kept: dict[int, _Passed] = program.memo.get(_Passed) or program.memo.setdefault(_Passed, {})
    passed = kept.get(id(query))
    if passed and passed.preds <= facts.keys() and all(_holds(facts[pred], name) for name, pred in passed.names):
        return []
    known = Known(_written(state), facts, _holds)
    negated = {atom.pred: atom for atom, _ in program.reach(goal.pred).negated}
    found = [predicates.negated_undefined(atom, known) for pred, atom in negated.items() if not known.defines(pred)]
    known.judged.update(negated)
    names = variables.constants_in_query(query)
    if query.place:
        for diagnostic in predicates.check_conditions(query.goal, known, not _in_kb_text(query)):
            found.append(replace(diagnostic, severity="error") if diagnostic.code == "wrong-arity" else diagnostic)
        found += _unseen_constants(names, known)
    raise_errors(found)
    if not found:
        if len(kept) > MAX_PREPARED:
            kept.clear()
        holders = [(name, pred) for name, _, _ in names if (pred := known.holders.get(name))]
        read = {*negated, *(atom.pred for atom, _ in atoms(query.goal)), *(pred for _, pred in holders)}
        kept[id(query)] = _Passed(query, read.intersection(facts), holders)
    return found


class _Passed(NamedTuple):
    """A query that was found sound, and what that rested on besides the rules, with which it is kept."""

    query: st.Query
    preds: set[Pred]
    names: list[tuple[str, Pred]]


def _written(state: State) -> Written:
    program = state.program
    kept: tuple[object, Written] | None = program.memo.get(Written)
    if kept is None or kept[0] is not state.written:
        kept = program.memo[Written] = state.written, Written(program.rules, program.definitions, state.written)
    return kept[1]
