"""A memory of solved calls, which answers a repeated call by looking it up."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from kbl.knowledge import KnowledgeBase
from kbl.learn.deductive.goals import parse_goal
from kbl.logic.errors import LearningError
from kbl.logic.formulas import TRUE, Atom, Compare, Pred, variables
from kbl.logic.learned import Learned, notes_of
from kbl.logic.statements import Notes, Origin, Rule
from kbl.logic.terms import Compound, Row, Var, is_value
from kbl.logic.values import from_python, sorted_rows, to_python
from kbl.store.dependents import Theory, listed, original
from kbl.store.fingerprints import function_fingerprint
from kbl.store.state import State

MAX_FACTS = 10_000

Pattern = tuple[Any, ...]
"""The arguments of a call, with None for each that is asked for."""


@dataclass
class _Entry:
    rows: list[Row]
    hits: int = 0


class Memory:
    """For one predicate, or one function that was registered with `kb.function`.

    It starts from what the knowledge base has remembered, and forgets everything when what the calls rest on changes.
    """

    def __init__(self, kb: KnowledgeBase, name: str, arity: int | None = None, given: int = 0) -> None:
        """Of several namesakes, it takes the one of this `arity`, or the one that fits `given` arguments."""
        self._kb, state = kb, kb.state
        functions = [Pred(own, count + 1) for own, count in state.vocabulary.functions]
        theory = Theory(state.rules, state.vocabulary, state.facts)
        known = {pred for pred in (*functions, *theory.by_head, *state.facts) if pred.name == name and not pred.role}
        found = sorted(pred for pred in known if arity in (None, pred.arity))
        found = [pred for pred in found if given and pred.arity == given + (pred in functions)] or found
        if len(found) != 1:
            choices = f"there is {', '.join(map(str, sorted(known)))}" if known else "check the name"
            problem = "more than one" if found else "no such"
            raise LearningError.of("bad-target", f"{name} names {problem} predicate or function", hint=choices)
        self.pred = found[0]
        self._is_function = self.pred in functions
        self.evaluations = self.hits = 0
        self.log: Callable[[str], object] = lambda line: None
        self._entries: dict[Pattern, _Entry] = {}
        self._state: State | None = None
        self._grounds: tuple[Notes, list[Any]] = ((), [])

    def __len__(self) -> int:
        self._refresh()
        return len(self._entries)

    def __call__(self, *args: Any) -> Any:
        """The value of the last argument, given the others; None if it has none."""
        rows = self._rows((*map(from_python, args), None))
        if rows[1:]:
            raise LearningError.of("bad-call", f"{self._goal((*rows[0][:-1], None))} has {len(rows)} answers")
        return to_python(rows[0][-1]) if rows else None

    def solve(self, goal: str | Atom) -> list[Row]:
        """The facts that fit a goal whose arguments are values and distinct variables. Those left off are asked for."""
        atom = parse_goal(goal) if isinstance(goal, str) else goal
        asked = [arg for arg in atom.args if not is_value(arg)]
        if atom.name != self.pred.name or atom.denied or asked != variables(atom):
            hint = f"call {self.pred} with values and distinct variables"
            raise LearningError.of("bad-call", f"{atom} cannot be remembered here", hint=hint)
        pattern = tuple(arg if is_value(arg) else None for arg in atom.args)
        return list(self._rows(pattern + (None,) * (self.pred.arity - len(pattern))))

    def _goal(self, pattern: Pattern) -> Atom:
        return Atom(self.pred.name, tuple(Var(f"_#{i}") if arg is None else arg for i, arg in enumerate(pattern)))

    def _rows(self, pattern: Pattern) -> list[Row]:
        if len(pattern) != self.pred.arity or (self._is_function and (pattern[-1] is not None or None in pattern[:-1])):
            raise LearningError.of("bad-call", f"{self._goal(pattern)} is not a call of {self.pred}")
        self._refresh()
        if known := self._entries.get(pattern):
            known.hits += 1
            self.hits += 1
        entry = self._entries[pattern] = known or _Entry(self._evaluate(pattern))
        shown = ", ".join(str(Atom.of(self.pred, row)) for row in entry.rows[:5]) + ", …" * bool(entry.rows[5:])
        self.log(f"{self._goal(pattern)}: {'looked up' if known else 'worked out'}: {shown or 'no answer'}")
        return entry.rows

    def _evaluate(self, pattern: Pattern) -> list[Row]:
        self.evaluations += 1
        args = tuple(Var(f"#{i}") for i in range(len(pattern)))
        goal = Compare("=", args[-1], Compound(self.pred.name, args[:-1])) if self._is_function else None
        given = {var.name: arg for var, arg in zip(args, pattern, strict=True) if arg is not None}
        answers = self._kb.query(goal or Atom(self.pred.name, args), **given)
        places = answers.goal.answer
        return sorted_rows(
            {tuple(given[v.name] if v.name in given else row[places[v.name]] for v in args) for row in answers.certain}
        )

    def _refresh(self) -> None:
        if (state := self._kb.state) is self._state:
            return
        vocabulary = state.vocabulary
        if self._is_function and (function := vocabulary.functions.get((self.pred.name, self.pred.arity - 1))):
            notes = notes_of(code=function_fingerprint(function.run))
        else:
            notes = notes_of(basis=Theory(state.rules, vocabulary, state.facts).basis(self.pred))
        grounds = notes, [original(own.run) for own in (*vocabulary.functions.values(), *vocabulary.tests.values())]
        if grounds != self._grounds:
            self._entries = dict(self._remembered(state))
        self._state, self._grounds = state, grounds

    def _remembered(self, state: State) -> Iterator[tuple[Pattern, _Entry]]:
        """The calls of which the knowledge base still has every answer."""
        calls: dict[Pattern, list[Rule]] = {}
        for rule in state.program.definitions.written.get(self.pred, ()):
            if rule.origin and rule.origin.method == "rote" and rule.body == TRUE:
                given = listed(rule.notes, "given")
                pattern = tuple(arg if i in given else None for i, arg in enumerate(rule.heads[0].args, 1))
                calls.setdefault(pattern, []).append(rule)
        for pattern, rules in calls.items():
            notes: dict[str, Any] = dict(rules[0].notes)
            if notes.get("answers", 1) == len(rules) and type(notes.get("hits")) is int:
                yield pattern, _Entry([rule.heads[0].args for rule in rules], notes["hits"])  # type: ignore[misc]

    def learned(self) -> Learned:
        """The answers as facts, each with how often its call was looked up."""
        self._refresh()
        if (count := sum(len(entry.rows) for entry in self._entries.values())) > MAX_FACTS:
            message = f"{self.pred} has {count:,} answers to remember, and the limit is {MAX_FACTS:,}"
            raise LearningError.of("too-large", message, hint="name the calls that matter")
        facts = []
        for pattern, entry in self._entries.items():
            notes = notes_of(hits=entry.hits, given=[i for i, arg in enumerate(pattern, 1) if arg is not None])
            notes += notes_of(answers=len(entry.rows)) if entry.rows[1:] else ()
            facts += [Rule(TRUE, (Atom.of(self.pred, row),), notes=notes) for row in entry.rows]
        counts = {"evaluations": self.evaluations, "hits": self.hits, "stored": len(facts)}
        summary = ", ".join(f"{name}: {number}" for name, number in counts.items())
        origin = Origin("rote", notes_of(target=self.pred.name) + self._grounds[0])
        return Learned(origin, tuple(facts), comments=(summary,), details=counts)
