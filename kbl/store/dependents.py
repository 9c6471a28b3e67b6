"""Learnt rules that hold only as long as what they came from does.

An `ebg` rule notes the fingerprint of each rule that it was deduced from, and a `rote` block one fingerprint of all
that its predicate can depend on. A rule that loses its grounds in a change goes. One that is loaded without them is
dormant: it is kept and saved, concludes nothing, and wakes when they arrive.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from operator import attrgetter
from typing import Any

from kbl.analysis.unregistered import registered
from kbl.analysis.vocabulary import Vocabulary
from kbl.engine.relations import Relation
from kbl.logic.errors import Diagnostic
from kbl.logic.formulas import TRUE, Pred, atoms
from kbl.logic.immutable import immutable
from kbl.logic.printing import show_rule
from kbl.logic.statements import Notes, Rule
from kbl.logic.terms import Row, Value, split_list
from kbl.store.fingerprints import digest, function_fingerprint, rows_fingerprint, rule_fingerprint
from kbl.store.state import State

Facts = Mapping[Pred, Relation]


def listed(notes: Notes, key: str) -> list[Value]:
    return split_list(dict(notes).get(key, ""))[0]


@immutable
class _Recall:
    """A Python function that is called only for arguments whose result is not remembered."""

    __wrapped__: Callable[..., Any]
    known: dict[Row, Value]

    def __call__(self, *args: Value) -> Any:
        return self.known[args] if args in self.known else self.__wrapped__(*args)


def original(run: Callable[..., Any]) -> Callable[..., Any]:
    """A registered Python function without its memory."""
    return run.__wrapped__ if isinstance(run, _Recall) else run


class Theory:
    """The rules that were not deduced from others."""

    def __init__(self, rules: Iterable[Rule], vocabulary: Vocabulary, facts: Facts) -> None:
        self.rules = [rule for rule in rules if not rule.deduced]
        self._vocabulary, self._facts = vocabulary, facts
        self._bases: dict[Pred, str] = {}
        self.consulted: set[Pred] = set()

    def _rows(self, pred: Pred) -> Relation | None:
        self.consulted.add(pred)
        return self._facts.get(pred)

    @cached_property
    def by_fingerprint(self) -> dict[Value, Rule]:
        return {rule_fingerprint(rule): rule for rule in self.rules}

    @cached_property
    def by_head(self) -> dict[Pred, list[Rule]]:
        found: dict[Pred, list[Rule]] = {}
        for rule in self.rules:
            for pred in dict.fromkeys(head.pred for head in rule.heads):
                found.setdefault(pred, []).append(rule)
        return found

    def may_skip(self, rule: Rule) -> bool:
        """Whether a shortcut may pass over this rule's conclusions: nothing but rules and facts decides them."""
        vocabulary = self._vocabulary
        return not any(
            pred in vocabulary.value_positions
            or pred in vocabulary.closed
            or pred.denial in self.by_head
            or self._rows(pred.denial)
            for pred in (head.pred for head in rule.heads)
        )

    def basis(self, pred: Pred) -> str:
        """One fingerprint of every rule, fact, declaration and Python function that the predicate can depend on."""
        if pred not in self._bases:
            self._bases[pred] = digest(sorted(map(str, self._grounds(pred))))
        return self._bases[pred]

    def _grounds(self, root: Pred) -> set[object]:
        vocabulary, grounds = self._vocabulary, set[object]()
        reached, waiting = set(), [root]
        while waiting:
            if (pred := waiting.pop()) in reached:
                continue
            reached.add(pred)
            waiting.append(pred.denial)
            for table in vocabulary.tables:  # a value in any column makes a row, whose other cells are then unknown
                if pred in (members := [Pred(table.name, 1), *table.preds]):
                    waiting += members
            for rule in self.by_head.get(pred, ()):
                waiting += (atom.pred for atom, _ in atoms(rule.body))
                grounds.add(rule_fingerprint(rule))
                text = show_rule(rule)
                called = (own for (name, _), own in vocabulary.functions.items() if f"{name}(" in text)
                grounds.update((own.name, function_fingerprint(own.run)) for own in called)
            if rows := self._rows(pred):
                grounds.add((pred, rows_fingerprint(rows)))
            grounds.add(
                (pred, pred in vocabulary.open, pred in vocabulary.closed, vocabulary.value_positions.get(pred))
            )
            if pred in vocabulary.tests:
                grounds.add((pred, function_fingerprint(vocabulary.tests[pred].run)))
        return grounds

    def objection(self, rule: Rule) -> str | None:
        """Why a deduced rule does not hold here."""
        assert rule.origin is not None
        notes = dict(rule.origin.notes)
        if "basis" in notes and rule.heads:
            same = notes["basis"] == self.basis(rule.heads[0].pred)
            return None if same else "the rules and facts that it rests on are not as they were"
        if "code" in notes and rule.heads:
            function = registered(self._vocabulary.functions).get(_function_of(rule))
            same = function is None or notes["code"] == function_fingerprint(function.run)
            return None if same else "the Python function that it came from has changed"
        sources = [self.by_fingerprint.get(source) for source in listed(rule.notes, "from")]
        if None in sources:
            return "a rule that it was deduced from is gone"
        if not all(self.may_skip(source) for source in sources[1:] if source):
            return "it passes over a predicate that is now denied, closed or a column"
        return None


def _function_of(rule: Rule) -> tuple[str, int]:
    return rule.heads[0].name, len(rule.heads[0].args) - 1


Settled = tuple[Sequence[Rule], tuple[Rule, ...], Vocabulary, list[Diagnostic]]
"""The rules in force, the dormant ones, the vocabulary, and warnings."""


def settle(old: State, rules: Sequence[Rule], dormant: Sequence[Rule], vocabulary: Vocabulary, facts: Facts) -> Settled:
    """The rules in force after a change. If none is affected, `rules` and `vocabulary` are the same objects."""
    same_rules = rules is old.program.rules and vocabulary is old.vocabulary and not dormant
    if same_rules and all(facts.get(pred) is old.facts.get(pred) for pred in _watched(old)):
        return rules, (), vocabulary, []
    if not dormant and not any(map(attrgetter("origin"), rules)):
        return rules, (), _recalling(vocabulary, []), []

    candidates = _latest([*dormant, *rules])
    theory, were_active = Theory(candidates, vocabulary, facts), set(map(id, old.program.rules))
    replaced = _python_replaced(old.vocabulary, vocabulary)
    active, asleep, reports = [], [], dict[tuple[Any, ...], list[Rule]]()
    for rule in candidates:
        reason = theory.objection(rule) if rule.deduced else None
        if replaced and id(rule) in were_active and rule.origin and rule.origin.method == "rote":
            reason = "a Python function has been replaced"
        if reason is None:
            active.append(rule)
        elif id(rule) in were_active:
            reports.setdefault((rule.origin, "dropped", reason), []).append(rule)
        else:
            asleep.append(rule)
            if not any(rule is known for known in dormant):
                reports.setdefault((rule.origin, "inactive", reason), []).append(rule)
    warnings = [_warning(affected, fate, reason) for (_, fate, reason), affected in reports.items()]
    unchanged = list(map(id, active)) == list(map(id, rules))
    return rules if unchanged else tuple(active), tuple(asleep), _recalling(vocabulary, active), warnings


def _watched(state: State) -> set[Pred]:
    """The predicates whose facts bear on the deduced rules."""
    memo = state.program.memo
    if "watched" not in memo:
        theory = Theory(state.rules, state.vocabulary, state.facts)
        for rule in (own for own in state.rules if own.deduced):
            theory.objection(rule)
        memo["watched"] = theory.consulted
    watched: set[Pred] = memo["watched"]
    return watched


def _latest(rules: list[Rule]) -> list[Rule]:
    """Without the rules that a later round of learning has revised, or has remembered again."""
    origins = {id(rule.origin): rule.origin for rule in rules if rule.origin}.values()
    revised = {old: origin for origin in origins for old in listed(origin.notes, "revises")}
    latest: dict[object, Rule] = {}
    for rule in rules:
        if rule.origin is None:
            latest[id(rule)] = rule
        elif rule.origin.method == "rote":
            latest[rule.body, rule.heads, dict(rule.notes).get("given")] = rule
        elif not revised or revised.get(rule_fingerprint(rule), rule.origin) == rule.origin:
            latest[rule] = rule
    return list(latest.values())


def _python_replaced(old: Vocabulary, new: Vocabulary) -> bool:
    """Two functions with the same code can close over different values, so identity counts where it is known."""
    before: dict[Any, Any] = {**registered(old.functions), **registered(old.tests)}
    after: dict[Any, Any] = {**new.functions, **new.tests}
    return any(key in before and original(own.run) is not original(before[key].run) for key, own in after.items())


def _recalling(vocabulary: Vocabulary, rules: list[Rule]) -> Vocabulary:
    functions = registered(vocabulary.functions)
    known: dict[tuple[str, int], dict[Any, Any]] = {key: {} for key in functions}
    for rule in rules if known else ():
        if rule.origin and "code" in dict(rule.origin.notes) and rule.heads and rule.body == TRUE:
            known.get(_function_of(rule), {})[rule.heads[0].args[:-1]] = rule.heads[0].args[-1]
    changed = {}
    for key, function in functions.items():
        run = _Recall(original(function.run), known[key]) if known[key] else original(function.run)
        if run != function.run:
            changed[key] = replace(function, run=run)
    return replace(vocabulary, functions={**vocabulary.functions, **changed}) if changed else vocabulary


def _warning(rules: list[Rule], fate: str, reason: str) -> Diagnostic:
    others = f", with {len(rules) - 1} more" if len(rules) > 1 else ""
    message = f"the learnt rule {show_rule(rules[0]).removesuffix('.')} is {fate}{others}: {reason}"
    hint = "learn it again" if fate == "dropped" else "load what it was learnt from, or learn it again"
    return Diagnostic(f"{fate}-rule", rules[0].place, message, hint, "warning")
