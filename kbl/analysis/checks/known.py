"""The names that a knowledge base knows."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain

from kbl.analysis.definitions import Definitions
from kbl.analysis.library import provided
from kbl.logic.formulas import TRUE, Atom, Formula, Node, Pred, atoms, children
from kbl.logic.spelling import close_names
from kbl.logic.statements import Example, Rule, Statement
from kbl.logic.terms import Compound, Row
from kbl.syntax.parser import Faulty

_NAME_COMPARISONS = 30_000
"""Spent on suggestions in one review, so that thousands of undefined names do not take quadratic time."""


def symbols(*nodes: Node) -> Iterator[str]:
    """Every symbol in these nodes, those inside ground lists and compounds too."""
    waiting = list(nodes)
    while waiting:
        node = waiting.pop()
        if type(node) is str:
            yield node
        else:
            waiting += node.args if type(node) is Compound else children(node)


class Written:
    """What the rules, declarations and examples say. Each part is worked out when a check first needs it."""

    def __init__(self, rules: Sequence[Rule], definitions: Definitions, others: Iterable[Statement]) -> None:
        self.rules, self.definitions, self.vocabulary = rules, definitions, definitions.vocabulary
        self._others = others

    @cached_property
    def _scenes(self) -> list[Formula]:
        examples = [other for other in self._others if isinstance(other, Example)]
        return [part for example in examples for part in (example.atom, example.scene or TRUE)]

    @cached_property
    def unread(self) -> set[str]:
        """The words of the statements that could not be read."""
        return {name for other in self._others if isinstance(other, Faulty) for name in other.names}

    @cached_property
    def in_examples(self) -> set[Pred]:
        return {Pred(atom.name, len(atom.args)) for scene in self._scenes for atom, _ in atoms(scene)}

    @cached_property
    def conditions(self) -> set[Pred]:
        return {atom.pred for rule in self.rules for atom, _ in atoms(rule.body)}

    @cached_property
    def constants(self) -> set[str]:
        return self.values.union(*(symbols(rule.body, *rule.heads) for rule in self.rules))

    @cached_property
    def values(self) -> set[str]:
        """The constants that are as good as in a fact: in an example, a choice, or a conclusion alone."""
        choices = (choice for ask in self.vocabulary.asks.values() for choice in ask.choices)
        found = set(symbols(*self._scenes, *choices))
        for rule in self.rules:
            if concluded := Counter(name for head in rule.heads for name in set(symbols(head))):
                found |= {name for name, count in concluded.items() if count == 1}.difference(symbols(rule.body))
        return found


class Known:
    """`holds(rows, name)` says whether a symbol stands anywhere in these facts."""

    def __init__(
        self,
        written: Written,
        facts: Mapping[Pred, Collection[Row]],
        holds: Callable[[Collection[Row], str], bool],
    ) -> None:
        self.written, self.vocabulary, self.facts, self._holds = written, written.vocabulary, facts, holds
        self.judged: set[Pred] = set()
        """The predicates that were found defined, or have been reported."""
        self.linked: set[object] = set()
        """The shapes of rules in which no variable stands alone."""
        self.holders: dict[str, Pred | None] = {}
        """Each symbol that has been looked for, with a predicate whose facts have it."""
        self._comparisons = 0

    def defines(self, pred: Pred) -> bool:
        rules = self.written.definitions.written
        return (
            pred in self.facts
            or pred in rules
            or pred in self.vocabulary.declared
            or pred in provided()
            or pred.denial in self.facts
            or pred.denial in rules
            or pred in self.written.in_examples
            or pred.name in self.written.unread
        )

    @cached_property
    def _arities(self) -> dict[str, set[int]]:
        found: dict[str, set[int]] = {}
        own = (*self.facts, *self.written.definitions.written, *self.vocabulary.declared, *self.written.in_examples)
        for pred in (*own, *(pred for pred in provided() if pred.name.isidentifier())):
            found.setdefault(pred.name, set()).add(pred.arity)
        return found

    def arities(self, name: str) -> list[int]:
        return sorted(self._arities.get(name, ()))

    def suggestion(self, atom: Atom) -> str | None:
        if self._comparisons > _NAME_COMPARISONS:
            return None
        self._comparisons += len(self._arities)
        close = close_names(atom.name, self._arities)
        return min(close, key=lambda name: len(atom.args) not in self._arities[name], default=None)

    def in_facts_of(self, pred: Pred, name: str) -> bool:
        return pred in self.facts and self._holds(self.facts[pred], name)

    def in_facts(self, name: str, likely: Iterable[Pred] = ()) -> bool:
        if name not in self.holders:
            self.holders[name] = next(
                (pred for pred in chain(likely, self.facts) if self.in_facts_of(pred, name)), None
            )
        return self.holders[name] is not None
