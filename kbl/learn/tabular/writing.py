"""Table rules as kbl rules. They declare their columns and never name the table that they were learnt from."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from itertools import count
from typing import Any

from kbl.learn.common.declaring import ROW, unused_name
from kbl.learn.datasets.dataset import Dataset, training_fit
from kbl.learn.tabular.chance import beat_chance
from kbl.learn.tabular.conditions import Condition, TableRule
from kbl.learn.tabular.lists import Judge
from kbl.logic.formulas import SET, And, Atom, Compare, Formula, Not, Pred, conjoin
from kbl.logic.learned import Learned, notes_of
from kbl.logic.printing import show_name
from kbl.logic.statements import Columns, Declare, Notes, Origin, Rule, Statement
from kbl.logic.terms import Call, Term, Var
from kbl.store.state import State
from kbl.tables import dates


class Writer:
    """Writes rules for `data.target`. `notes` go into the `@learned` line, after the target and the number of rows."""

    def __init__(self, data: Dataset, method: str, **notes: object) -> None:
        self._data, self._target = data, data.classes.name
        self._origin = Origin(method, notes_of(target=self._target, rows=len(data), **notes))
        self._plain_atom = cache(self._atom)

    def disjoint(self, rules: Sequence[TableRule], **extras: Any) -> Learned:
        """For rules of which at most one fits a row. `extras` are further fields of `Learned`."""
        heads = [(self._conclusion(value),) for value in self._data.classes.values]
        bodies = (self.body(rule.conditions) if rule.conditions else _is_empty(self._target) for rule in rules)
        written = [Rule(body, heads[rule.label], "", _fit(rule)) for body, rule in zip(bodies, rules, strict=True)]
        return self._learned(rules, written, [], [], extras)

    def ordered(self, state: State, rules: Sequence[TableRule], **extras: Any) -> Learned:
        """For a list in which the first rule that fits decides, and the last has no conditions.

        kbl's rules have no order. So each one makes a numbered proposal, and one more rule takes the lowest number.
        Proposals are closed: a rule that an empty cell leaves undecided does not fit.
        """
        *listed, default = rules
        if not listed:
            return self.disjoint(rules, **extras)
        # Two methods' rules may come to stand in one file, where their numbers must not mix.
        method = "" if self._origin.method == "rules" else f"_{self._origin.method}"
        classes, name = self._data.classes.values, unused_name(state, f"{self._target}{method}_rule")

        def proposal(number: Term, value: Term) -> Atom:
            return Atom(name, (ROW, number, value))

        written = [
            Rule(self.body(rule.conditions), (proposal(number, classes[rule.label]),), "", _fit(rule))
            for number, rule in enumerate(listed, 1)
        ]
        n, m, c, *blanks = map(Var, ["n", "m", "c", "_#1", "_#2"])
        first: Formula = And((proposal(n, c), Not(And((proposal(m, blanks[0]), Compare("<", m, n))))))
        if len({rule.label for rule in listed}) == 1:
            first = proposal(blanks[0], c)
        otherwise = conjoin([_is_empty(self._target), Not(proposal(*blanks))])
        together = TableRule((), 0, sum(rule.covers for rule in listed), sum(rule.errors for rule in listed))
        written.append(Rule(first, (self._conclusion(c),), "", _fit(together)))
        written.append(Rule(otherwise, (self._conclusion(classes[default.label]),), "", _fit(default)))
        comments = [
            *["The rows are too few to rule out that the rules fit by chance."]
            * (not beat_chance(rules, Judge(self._data))),
            "Of the numbered rules that fit a row, the lowest number decides. If none fits, the last rule does.",
        ]
        return self._learned(rules, written, [Declare("closed", (Pred(name, 3),))], comments, extras)

    def body(self, conditions: Sequence[Condition]) -> Formula:
        """The conditions as a formula about `ROW`."""
        atoms = tuple(filter(None, map(self._plain_atom, conditions)))
        if len(atoms) == len(conditions) > 1:  # a textbook tree has many such rules, and no others
            return And(atoms)
        by_attribute: dict[int, list[Condition]] = {}
        for condition in conditions:
            by_attribute.setdefault(condition.attribute, []).append(condition)
        parts: list[Formula] = []
        names = (Var(f"v{number or ''}") for number in count())
        for position, own in by_attribute.items():
            attribute = self._data.attributes[position]
            if attribute.arity == 1 or (len(own) == 1 and self._plain_atom(own[0])):
                parts += filter(None, map(self._plain_atom, own))
            else:
                value = next(names)
                tests = (_test(condition, value) for condition in sorted(own, key=lambda condition: condition.op))
                parts += [Atom(attribute.name, (ROW, value)), *tests]
        return parts[0] if len(parts) == 1 else And(tuple(parts))

    def _atom(self, condition: Condition) -> Formula | None:
        """None if the condition takes a variable for the cell."""
        attribute = self._data.attributes[condition.attribute]
        if attribute.arity == 2:
            is_value = condition.op == "∈" and condition.size == 1
            return Atom(attribute.name, (ROW, *condition.values)) if is_value else None
        atom = Atom(attribute.name, (ROW,))
        return atom if condition.values == ("true",) else Not(atom)

    def _conclusion(self, value: Term) -> Atom:
        return Atom(self._target, (ROW, value))

    def _learned(
        self,
        rules: Sequence[TableRule],
        written: Sequence[Rule],
        support: Sequence[Statement],
        comments: Sequence[str],
        extras: dict[str, Any],
    ) -> Learned:
        data = self._data
        positions = sorted({condition.attribute for rule in rules for condition in rule.conditions})
        used = [data.attributes[position] for position in positions]
        columns = {attribute.name: attribute.declared for attribute in used if attribute.plain}
        if len(columns) < len(used):
            columns |= data.columns
        # Rows are found through the columns, so some must be declared even if no rule tests them.
        columns = columns or {attribute.name: attribute.declared for attribute in data.attributes if attribute.plain}
        derived = [show_name(attribute.name) for attribute in used if attribute.name not in columns]
        right = sum(rule.covers - rule.errors for rule in rules)
        remarks = [
            training_fit(right, len(data)),
            *data.notes,
            *["No attribute tells the classes apart better than chance."] * (not used and len(data.classes.values) > 1),
            *[f"These rules need the definition of {', '.join(derived)}."] * bool(derived),
            *comments,
            *extras.pop("comments", ()),
        ]
        declared = (Columns("", (*columns.items(), (self._target, data.classes.declared))), *support)
        return Learned(self._origin, tuple(written), declared, tuple(remarks), **extras)


def _fit(rule: TableRule) -> Notes:
    return ("covers", rule.covers), ("errors", rule.errors)


def _test(condition: Condition, value: Var) -> Formula:
    if condition.op == "empty":
        return Atom("unknown", (value,))
    if condition.size > 1:
        return Compare("∈", value, Call(SET, condition.values))
    bound = condition.values[0]
    if condition.op in ("≤", ">") and type(bound) is str and (next_day := dates.day_after(bound)):
        return Compare("<" if condition.op == "≤" else "≥", value, next_day)  # so that any time of a day goes with it
    return Compare(condition.op.replace("∈", "="), value, bound)


def _is_empty(column: str) -> Formula:
    """Holds for every row that rules may fill in, whatever its table is called."""
    value = Var("v")
    return And((Atom(column, (ROW, value)), Atom("unknown", (value,))))
