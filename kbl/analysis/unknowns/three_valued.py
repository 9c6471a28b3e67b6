"""Three-valued meaning as a rewrite into two-valued rules.

Each predicate keeps its name for what is certainly true. One that is downstream of a doubt also gets a copy for what
is possibly true. `¬p` is certain when p is not possible, and possible when p is not certain.

Open predicates and empty cells are not the only doubts. A built-in's fault and a contradiction are treated as unknown
too, so that a query is known to rest on one exactly when it leaves an answer undecided, whatever the order of work.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from kbl.analysis.choices import Choice, expand
from kbl.analysis.core import (
    Absent,
    Apply,
    Arg,
    Build,
    CoreRule,
    Goal,
    Match,
    Positions,
    Reduce,
    copy_rule,
    placeholders,
    stated,
)
from kbl.analysis.definitions import Definitions
from kbl.analysis.graph import Components, Downstream
from kbl.analysis.lowering import unstated
from kbl.analysis.modes import Modes
from kbl.analysis.unknowns.endless import Recursion, recursion_in
from kbl.analysis.unknowns.possible import ANYTHING, PossibleRule
from kbl.analysis.unknowns.regardless import regardless_rule
from kbl.analysis.unknowns.soft import unless_any
from kbl.logic.builtins import forgiving
from kbl.logic.formulas import Pred
from kbl.logic.statements import Rule
from kbl.logic.terms import ANY

Call = tuple[Pred, Positions, Positions]


@dataclass(frozen=True)
class Doubts:
    """The sources of doubt that depend on the facts. Naming more than there are costs time but changes no answer."""

    gappy: frozenset[Pred] = frozenset()
    """Columns with an empty cell."""
    denied: frozenset[Pred] = frozenset()
    """Columns for which some value is ruled out with `¬`."""
    faulty: frozenset[Rule] = frozenset()
    """Rules in which a built-in has had no result."""
    clashing: frozenset[tuple[Pred, Pred]] = frozenset()
    """Predicates with contradictory rows, each with a predicate that holds those rows."""
    through_closed: bool = False
    """Whether doubts pass through `@closed` predicates, so that faults and contradictions below them can be found."""


class ThreeValued:
    def __init__(self, definitions: Definitions, modes: Modes, doubts: Doubts) -> None:
        self.definitions, self.modes, self.doubts = definitions, modes, doubts
        self._vocabulary = definitions.vocabulary
        self._closed = frozenset() if doubts.through_closed else self._vocabulary.closed
        self.uncertain = Downstream(definitions, self._is_source, self._closed)
        self._rests_on_open = Downstream(definitions, self._vocabulary.open.__contains__, self._closed)
        self._clashing = dict(doubts.clashing)
        self._rules: dict[Pred, Sequence[CoreRule]] = {}
        self._wild: dict[Call, frozenset[int]] = {}
        self._users: dict[Call, set[Call]] = {}
        self._unsettled: list[Call] = []
        self._settling: Call | None = None
        self._aggregated: dict[Pred, Reduce] = {}
        self._regardless: dict[Pred, tuple[Pred, Positions]] = {}
        self._components = Components(definitions)

    def _is_source(self, pred: Pred) -> bool:
        if pred in self._vocabulary.open or pred in self.doubts.gappy or pred in self._clashing:
            return True
        rules = self.definitions.rules(pred)
        guessing = any(type(goal) is Apply and goal.builtin is ANYTHING for rule in rules for goal in rule.body)
        return guessing or any(map(self.is_faulty, rules))

    def is_faulty(self, rule: CoreRule) -> bool:
        faulty = self.doubts.faulty
        return bool(faulty) and any(isinstance(goal, Apply | Reduce) for goal in rule.body) and rule.source in faulty

    def is_plain_column(self, pred: Pred) -> bool:
        """Whether ANY in its possible rows stands for every value, with no exception to check."""
        return pred in self._vocabulary.columns and not (pred in self.doubts.denied or pred in self._vocabulary.open)

    def rules(self, pred: Pred) -> Sequence[CoreRule]:
        rules = self._rules.get(pred)
        if rules is None:
            if pred in self._aggregated:
                rules = self._undecided_rules(pred)
            elif pred in self._regardless:
                original, soft = self._regardless[pred]
                rules = [replace(regardless_rule(r, soft, self), head=pred) for r in self._uncontradicted(original)]
            else:
                rules = self._certain_rules(pred)
            self._rules[pred] = rules
        return rules

    def _certain_rules(self, pred: Pred) -> Sequence[CoreRule]:
        rules = self._uncontradicted(pred)
        if pred not in self.uncertain and pred not in self._closed:
            return rules
        return [replace(rule, body=tuple(g for goal in rule.body for g in self.certain(goal, rule))) for rule in rules]

    def _uncontradicted(self, pred: Pred) -> Sequence[CoreRule]:
        rules = self.definitions.rules(pred)
        if pred not in self._clashing:
            return rules
        rules = rules or [copy_rule(pred, stated(pred))]
        return [replace(rule, body=(*rule.body, Absent(self._clashing[pred], rule.args))) for rule in rules]

    def certain(self, goal: Goal, rule: CoreRule) -> list[Goal]:
        if isinstance(goal, Apply | Reduce) and self.is_faulty(rule):
            goal = replace(goal, builtin=forgiving(goal.builtin, False))
        if isinstance(goal, Reduce) and goal.pred in self.uncertain:
            return [goal, Absent(self.undecided_groups(goal), goal.args)]
        if not isinstance(goal, Absent) or goal.pred not in self.uncertain:
            return [goal]
        pred, args = goal.pred, goal.args
        if pred in self._vocabulary.open and None not in args and pred not in self._vocabulary.value_positions:
            doubted = [Absent(self._clashing[pred], args)] if pred in self._clashing else []
            return [Match(pred.denial, args, shown=goal.shown), *doubted]
        inputs = self.inputs_for(pred, [i for i, arg in enumerate(args) if arg is not None])
        if inputs == (1,) and self.is_plain_column(pred):
            return [replace(goal, pred=self.possible(pred)), Absent(self.possible(pred), (args[0], ANY))]
        return [replace(goal, pred=self.possible(pred, inputs))]

    def not_certain(self, pred: Pred, args: tuple[Arg, ...], soft: list[Arg]) -> list[Goal | Choice]:
        positions = tuple([i for i, arg in enumerate(args) if arg in soft])
        firm = tuple([i for i, arg in enumerate(args) if arg is not None and arg not in soft])
        if soft and not self.modes.can_call(pred, firm):
            return [Absent(self.regardless(pred, positions), args)]
        if ANY in args:
            return []
        return unless_any(soft if self.definitions.rules(pred) else [], [Absent(pred, args)], [])

    def regardless(self, pred: Pred, soft: Positions) -> Pred:
        """The certain rows, for a caller who may put ANY at the `soft` positions to mean "for every value"."""
        copy = pred.as_role("regardless" + ",".join(map(str, soft)))
        self._regardless[copy] = pred, soft
        return copy

    def undecided_groups(self, goal: Reduce) -> Pred:
        """The groups of an aggregate that have a row which is possible but not certain."""
        pred = goal.pred.as_role("undecided", len(goal.args))
        self._aggregated[pred] = goal
        return pred

    def _undecided_rules(self, pred: Pred) -> list[CoreRule]:
        each, row = self._aggregated[pred].pred, placeholders(self._aggregated[pred].pred.arity)
        inputs = self.inputs_for(each, range(pred.arity))
        soft = [row[i] for i in sorted(self.wild(each, inputs))]
        body = [Match(self.possible(each, inputs), row), *self.not_certain(each, row, soft)]
        return self._keep(expand(pred, row[: pred.arity], body, None), pred)

    def inputs_for(self, pred: Pred, bound: Iterable[int]) -> Positions:
        """The bound positions that a possible copy should be told about.

        Told nothing, it can be listed once for all callers. But what rests on an open predicate is far simpler when
        it knows its arguments, and only a predicate that is given a value can tell whether that value is ruled out.
        What cannot be listed must be told too, or it would have to guess which way it is being run.
        """
        if pred in self._rests_on_open or not self.modes.enumerable(pred):
            return tuple(bound)
        return tuple([i for i in bound if i in self.wild(pred)])

    def possible(self, pred: Pred, inputs: Positions = (), soft: Positions = ()) -> Pred:
        """The possible copy of a predicate. The caller fills `inputs`, and may fill the `soft` ones with ANY."""
        if not soft and pred not in self.uncertain:
            return pred
        self.wild(pred, inputs, soft)
        role = "possible" + ",".join(f"{i}{'?' * (i in soft)}" for i in inputs)
        return pred.as_role(role, pred.arity + len(self.narrowed(pred, soft)))

    def narrowed(self, pred: Pred, soft: Positions) -> Positions:
        """The soft inputs for which a possible copy has one more argument: the value that its rule needs there.

        A predicate that can be listed has none, since its listing tells the same.
        """
        return () if self.modes.enumerable(pred) else soft

    def recursion(self, rule: CoreRule) -> Recursion:
        """By the heads that the user wrote, so that an explanation's copy of a rule ends where the rule does."""
        if rule.source is None or not any(isinstance(goal, Apply | Build) for goal in rule.body):
            return Recursion()
        return recursion_in(rule, {own for head in rule.source.heads for own in self._components[head.pred].preds})

    def wild(self, pred: Pred, inputs: Positions = (), soft: Positions = ()) -> frozenset[int]:
        """The positions, other than `inputs`, at which a possible row may hold ANY: a least fixpoint."""
        if not soft and pred not in self.uncertain:
            return frozenset()
        call = pred, inputs, soft
        if call not in self._wild:
            self._wild[call], self._users[call] = frozenset(), set()
            self._unsettled.append(call)
        if self._settling:
            self._users[call].add(self._settling)
        else:
            self._settle()
        return self._wild[call]

    def _settle(self) -> None:
        try:
            while self._unsettled:
                call = self._settling = self._unsettled[-1]
                position = len(self._unsettled) - 1
                wild = self._wild[call].union(self._translate(*call))
                del self._unsettled[position]
                if wild != self._wild[call]:
                    self._wild[call] = wild
                    self._unsettled[:0] = self._users[call].difference(self._unsettled)  # once, after all their callees
        finally:
            self._settling = None

    def _translate(self, pred: Pred, inputs: Positions, soft: Positions) -> set[int]:
        head, rules, wild = self.possible(pred, inputs, soft), [], set()
        for rule in self._possible_sources(pred):
            translated = PossibleRule(rule, inputs, soft, self)
            rules += expand(head, translated.args, translated.body, rule.source)
            wild |= translated.wild
        self._rules[head] = self._keep(rules, head)
        return wild

    def _keep(self, rules: list[CoreRule], head: Pred) -> list[CoreRule]:
        """File the rules of helper predicates, and return those of `head`."""
        for pred in {rule.head for rule in rules} - {head}:
            self._rules[pred] = [rule for rule in rules if rule.head == pred]
        return [rule for rule in rules if rule.head == head]

    def guess(self, pred: Pred) -> CoreRule | None:
        """The rule for "this is not stated, so it may hold". It has a possible reading only."""
        args = placeholders(pred.arity)
        if pred in self._vocabulary.open:
            body: list[Goal] = [Apply((), arg, ANYTHING) for arg in args]
        elif pred in self.doubts.gappy:
            body = [Match(unstated(pred), args[:1]), Apply((), args[1], ANYTHING)]
        else:
            return None
        return self.unless_ruled_out(CoreRule(pred, args, tuple(body)))

    def unless_ruled_out(self, rule: CoreRule) -> CoreRule:
        """`¬p` settles an open atom or a cell's value, and a cell's value rules out all others."""
        pred, args, body = rule.head, rule.args, rule.body
        if pred in self._vocabulary.open or pred in self.doubts.denied:
            body += (Absent(pred.denial, args),)
        if (position := self._vocabulary.value_positions.get(pred)) is not None:
            body += (Absent(pred, (*args[:position], None, *args[position + 1 :])),)
        return replace(rule, body=body)

    def _possible_sources(self, pred: Pred) -> list[CoreRule]:
        own = list(self.definitions.rules(pred)) or [copy_rule(pred, stated(pred))]
        guess = self.guess(pred)
        if guess is None:
            return own
        # What is certain stays possible, although its being certain is what rules out the rest.
        certain = pred.as_role("certain")
        self._rules[certain] = [copy_rule(certain, pred)]
        doubted = [copy_rule(pred, self._clashing[pred])] if pred in self._clashing else []
        return [copy_rule(pred, certain), guess, *doubted, *map(self.unless_ruled_out, own[1:])]
