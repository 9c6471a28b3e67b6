"""Reads numeric examples from `@example`s, from the facts of one predicate, or from the columns of a table."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from kbl.knowledge import KnowledgeBase
from kbl.learn.common.declaring import columns_among
from kbl.learn.common.options import names_pred
from kbl.learn.common.staging import grounded
from kbl.learn.datasets.identifiers import identifiers
from kbl.logic.errors import LearningError
from kbl.logic.formulas import Atom, Pred
from kbl.logic.printing import TEXTBOOK_VARIABLE
from kbl.logic.statements import Declare, Statement
from kbl.logic.terms import Number, Row, Value, Var, is_number
from kbl.logic.values import sorted_rows


@dataclass(frozen=True)
class Points:
    rows: Sequence[tuple[Number, ...]]
    """The inputs, then the result."""
    names: Sequence[str]
    """Of the same, as a law is stated to the reader."""
    variables: Sequence[Var]
    head: Atom
    conditions: Sequence[Atom] = ()
    """For each input, the condition that reads it; none if the inputs are arguments of the head."""
    support: Sequence[Statement] = ()
    skipped: int = 0


def read_points(kb: KnowledgeBase, target: str | None, inputs: Sequence[str], result: int | None) -> Points:
    state = kb.state
    told = [grounded(example) for example in state.examples if not example.atom.denied]
    examples = sorted({atom.pred for atom, _ in told})
    stated = sorted(pred for pred, rows in state.facts.items() if pred.arity > 1 and not pred.role and len(rows))
    for preds in (examples, stated):
        if found := [pred for pred in preds if target is None or names_pred(target, pred)]:
            break
    if len(found) != 1:
        listed = ", ".join(pred.name for pred in found or [*examples, *stated])
        message = (
            "name what the law is to give" if found or not target else f"there are no examples or facts of {target}"
        )
        raise LearningError.of(
            "no-target", message, hint=f"choose from {listed}" if listed else "add @example f(0, 2, 7)"
        )
    pred, told = found[0], [(atom, facts) for atom, facts in told if atom.pred == found[0]]
    rows: list[Any] = [atom.args for atom, _ in told] or sorted_rows(state.facts[pred])
    scenes = any(facts for _, facts in told)
    keyed = pred.arity == 2 and not any(is_number(row[0]) for row in rows)
    if not (pred.arity == 2 and (keyed or scenes or pred in state.vocabulary.columns)):
        return _from_arguments(pred, rows, inputs, result)
    _require_numbers(pred.name, [row[1] for row in rows])
    attributes: dict[str, dict[Any, Any]] = {}
    if scenes:
        rows = [(number, atom.args[1]) for number, (atom, _) in enumerate(told)]
        for number, (atom, facts) in enumerate(told):
            for fact in (f for f in facts if len(f.args) == 2 and f.args[0] == atom.args[0] and not f.denied):
                attributes.setdefault(fact.name, {})[number] = fact.args[1]
    else:
        attributes = {p.name: {row[0]: row[1] for row in state.facts[p]} for p in stated if p.arity == 2 and p != pred}
        attributes = {name: own for name, own in attributes.items() if len(own) == len(state.facts[Pred(name, 2)])}
    return _from_attributes(kb, pred, rows, attributes, inputs)


def _require_numbers(what: str, values: Sequence[Value]) -> None:
    for value in values:
        if not is_number(value):
            raise LearningError.of("not-numeric", f"{what} has the value {value}, which is not a number")


def _from_arguments(pred: Pred, rows: Sequence[Any], inputs: Sequence[str], result: int | None) -> Points:
    numeric = [i for i in range(pred.arity) if any(is_number(row[i]) for row in rows)]
    positions = [str(i + 1) for i in numeric]
    for own in [*map(str, inputs), *([] if result is None else [str(result)])]:
        if own not in positions:
            hint = f"give positions, from {', '.join(positions)}"
            raise LearningError.of("bad-option", f"{pred} has no numeric argument {own}", hint=hint)
    if len(numeric) < 2:
        raise LearningError.of("not-numeric", f"{pred} does not relate two numbers", hint="write @example f(0, 2, 7)")
    last = numeric[-1] if result is None else result - 1
    used = [*(i for i in numeric if i != last and (not inputs or str(i + 1) in map(str, inputs))), last]
    for position in used:
        _require_numbers(f"argument {position + 1} of {pred}", [row[position] for row in rows])
    names = list("xyz"[: len(used)]) if len(used) <= 3 else [*(f"x{i}" for i in range(1, len(used))), "y"]
    variables = dict(zip(used, map(Var, names), strict=True))
    head = Atom(pred.name, tuple(variables.get(i, Var(f"_#{i}")) for i in range(pred.arity)))
    return Points([tuple(row[i] for i in used) for row in rows], names, list(variables.values()), head)


def _from_attributes(
    kb: KnowledgeBase,
    pred: Pred,
    rows: Sequence[Row],
    attributes: Mapping[str, Mapping[Value, Value]],
    inputs: Sequence[str],
) -> Points:
    values = {name: [own[row[0]] for row in rows if row[0] in own] for name, own in sorted(attributes.items())}
    numeric = [name for name, own in values.items() if own and all(map(is_number, own))]
    for name in set(inputs).difference(numeric):
        raise LearningError.of(
            "bad-option", f"{name} is not a numeric attribute", hint=f"there is {', '.join(numeric)}"
        )
    naming = set() if inputs else identifiers(kb, pred, counting=False)
    names = list(dict.fromkeys(inputs)) or [name for name in numeric if Pred(name, 2) not in naming] or numeric
    if not names:
        raise LearningError.of("not-numeric", f"nothing that has a {pred.name} has another numeric attribute")
    complete = [row for row in rows if all(row[0] in attributes[name] for name in names)]
    points: Any = [(*(attributes[name][row[0]] for name in names), row[1]) for row in complete]
    letters = [name[0].lower() for name in (*names, pred.name) if name]
    if len({letter for letter in letters if TEXTBOOK_VARIABLE.fullmatch(letter)}) <= len(names):
        letters = [*(f"v{i}" for i in range(1, len(names) + 1)), "y"]
    *variables, value = map(Var, letters)
    key = Var(next(name for name in ("x", "r", "k", "k0") if name not in letters))
    read = [Pred(name, 2) for name in (*names, pred.name)]
    support: list[Statement] = [*columns_among(kb.state, read)]
    if others := tuple(own for own in read[:-1] if own not in kb.state.vocabulary.columns):
        support.append(Declare("input", others))
    conditions = [Atom(name, (key, var)) for name, var in zip(names, variables, strict=True)]
    head = Atom(pred.name, (key, value))
    return Points(
        points, [*names, pred.name], [*variables, value], head, conditions, support, len(rows) - len(complete)
    )
