"""The core rules of every predicate: the user's, the library's, and those that give tables their meaning."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace

from kbl.analysis.core import (
    QUERY,
    Absent,
    Apply,
    CoreRule,
    Match,
    copy_rule,
    helper_pred,
    placeholders,
    remembered,
    stated,
)
from kbl.analysis.graph import Definition
from kbl.analysis.library import library_rules
from kbl.analysis.lowering import Lowering, unstated
from kbl.analysis.vocabulary import Vocabulary
from kbl.logic.builtins import COMPARISONS
from kbl.logic.errors import Place
from kbl.logic.formulas import TRUE, Formula, Pred
from kbl.logic.statements import Columns, Rule
from kbl.logic.terms import Term, Var, is_value

_KEY, _VALUE = placeholders(2)


def clash(pred: Pred) -> Pred:
    """The rows that are also denied, or that share their cell with another value."""
    return pred.as_role("clash")


def shortcut(pred: Pred) -> Pred:
    """What the deduced rules of a predicate give. They add nothing to it, but a ground goal tries them first."""
    return pred.as_role("shortcut")


class Definitions:
    """Lowers each predicate on first use. `earlier` lends what it has already lowered."""

    def __init__(self, rules: Iterable[Rule], vocabulary: Vocabulary, earlier: Definitions | None = None) -> None:
        self.vocabulary = vocabulary
        self.written: dict[Pred, list[Rule]] = {}
        self.remembered: dict[Pred, dict[tuple[Term, ...], Rule]] = {}
        self.with_shortcut: set[Pred] = set()
        for rule in rules:
            for pred in {head.pred: None for head in rule.heads}:
                self.written.setdefault(pred, []).append(rule)
                if rule.deduced:
                    self.with_shortcut.add(pred)
                if self._is_remembered(rule):
                    self.remembered.setdefault(remembered(pred), {})[rule.heads[0].args] = rule
        self._core: dict[Pred, Sequence[CoreRule]] = {}
        self._lowered: dict[tuple[int, Pred], list[CoreRule]] = {}
        self._lent: dict[tuple[int, Pred], list[CoreRule]] = {}
        if earlier and earlier.vocabulary == vocabulary:
            self._lent = earlier._lowered or earlier._lent
        checked = earlier.written if earlier and earlier.vocabulary == vocabulary else {}
        self.revised = [pred for pred, own in self.written.items() if checked.get(pred) != own]
        """The predicates whose rules are not those of `earlier`."""
        self._tables = {self._rows_pred(table): table for table in vocabulary.tables}

    def rules(self, pred: Pred) -> Sequence[CoreRule]:
        rules = self._core.get(pred)
        if rules is None:
            rules = self._core[pred] = Definition(self._build(pred))
        return rules

    def define(self, terms: Sequence[Term], body: Formula, place: Place | None = None) -> Pred:
        """A new predicate that holds the solutions of a query."""
        pred = helper_pred("query", len(terms))
        lowering = Lowering(Rule(body, (), QUERY, place=place), self.vocabulary)
        lowering.define(pred, terms, body)
        self._core[pred] = self._own(pred, lowering.rules)
        return pred

    def add(self, rules: Sequence[CoreRule]) -> None:
        """Define new helper predicates by core rules."""
        for pred in dict.fromkeys(rule.head for rule in rules):
            self._core[pred] = tuple(rule for rule in rules if rule.head == pred)

    def _own(self, pred: Pred, rules: list[CoreRule]) -> list[CoreRule]:
        own = [rule for rule in rules if rule.head == pred]
        if len(own) < len(rules):
            self.add([rule for rule in rules if rule.head != pred])
        return own

    def _build(self, pred: Pred) -> list[CoreRule]:
        base, _, role = pred.role.rpartition("/")
        if role == "rows":
            return self._row_rules(pred) if pred in self._tables else []
        if role == "unstated":
            column = Pred(pred.name, 2)
            empty = Absent(stated(column), (_KEY, None))
            owners = self.vocabulary.columns.get(column, ())
            return [CoreRule(pred, (_KEY,), (Match(self._rows_pred(table), (_KEY,)), empty)) for table in owners]
        if role == "clash":
            return self._clash_rules(Pred(pred.name, pred.arity, base))
        if role == "shortcut":
            own = self.rules(Pred(pred.name, pred.arity, base))
            return [replace(rule, head=pred) for rule in own if rule.source is None or rule.source.deduced]
        rules = [core for r in self.source_rules(pred) if not self._is_remembered(r) for core in self._lower(r, pred)]
        if remembered(pred) in self.remembered:
            rules.append(copy_rule(pred, remembered(pred)))
        if pred.arity == 1 and (rows := pred.as_role("rows")) in self._tables:
            rules.append(CoreRule(pred, (_KEY,), (Match(rows, (_KEY,), shown=TRUE),)))
        return [copy_rule(pred, stated(pred)), *rules] if rules else []

    def _is_remembered(self, rule: Rule) -> bool:
        if rule.origin is None or rule.body != TRUE or len(rule.heads) != 1:
            return False
        return all(map(is_value, rule.heads[0].args)) and rule.heads[0].pred not in self.vocabulary.value_positions

    def source_rules(self, pred: Pred) -> Sequence[Rule]:
        if pred in self.written or pred.role or pred in self.vocabulary.overridden:
            return self.written.get(pred, ())
        return library_rules().get(pred, ())

    def _lower(self, rule: Rule, pred: Pred) -> list[CoreRule]:
        # Lowered rules keep their source alive, so its id cannot pass to another rule.
        rules = self._lent.get((id(rule), pred))
        if not rules:
            lowering = Lowering(rule, self.vocabulary)
            for head in rule.heads:
                if head.pred == pred:
                    lowering.define(pred, head.args, rule.body)
            rules = lowering.rules
        self._lowered[id(rule), pred] = rules
        return self._own(pred, rules)

    @staticmethod
    def _rows_pred(table: Columns) -> Pred:
        return Pred(table.name or repr(table.columns), 1).as_role("rows")

    def _row_rules(self, pred: Pred) -> list[CoreRule]:
        """A key with a value in any column is a row, unless it is a stated row of another table with that column.

        A table without a name, as learnt rules declare, shares the rows of the tables that it shares a column with.
        """
        table = self._tables[pred]
        members = {table.name: None} if table.name else {}
        rules = []
        for column in table.preds:
            others = [other.name for other in self.vocabulary.columns[column] if other.name not in ("", table.name)]
            elsewhere = [Absent(stated(Pred(name, 1)), (_KEY,)) for name in others if table.name]
            rules.append(CoreRule(pred, (_KEY,), (Match(stated(column), (_KEY, _VALUE), shown=TRUE), *elsewhere)))
            members.update(dict.fromkeys([] if table.name else others))
        return [copy_rule(pred, stated(Pred(name, 1))) for name in members] + rules

    def _clash_rules(self, pred: Pred) -> list[CoreRule]:
        args = placeholders(pred.arity)
        rules = [CoreRule(clash(pred), args, (Match(pred.denial, args), Match(pred, args)))]
        position = self.vocabulary.value_positions.get(pred)
        if position is not None and pred in self.written:
            other = Var("#other")
            rival = Match(pred, (*args[:position], other, *args[position + 1 :]))
            differ = Apply((args[position], other), None, COMPARISONS["≠"])
            rules.append(CoreRule(clash(pred), args, (Match(pred, args), rival, differ)))
        return rules

    def gap_finder(self, columns: Sequence[Pred]) -> Pred:
        """A new predicate that holds the name of each of these columns that has an empty cell."""
        pred = helper_pred("gaps", 1)
        self.add([CoreRule(pred, (column.name,), (Match(unstated(column), (_KEY,)),)) for column in columns])
        return pred
