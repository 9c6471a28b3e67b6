"""Constants that were meant as variables, and variables that were meant as constants."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

from kbl.analysis.checks.known import Known, symbols
from kbl.analysis.checks.places import unquoted
from kbl.analysis.library import provided
from kbl.logic.errors import Diagnostic, Place
from kbl.logic.formulas import SET, TRUE, Atom, Compare, Pred, children, variables, walk
from kbl.logic.printing import TEXTBOOK_VARIABLE, is_letter, quote
from kbl.logic.statements import Fact, Facts, Query, Rule
from kbl.logic.terms import Aggregate, Call, Compound, Row, Var


def _either(name: str, prolog: bool = False) -> str:
    variable = name.upper() if prolog and is_letter(name) else f"?{name}"
    return f"write {variable} for a variable, or {quote(name)} for a constant"


def constants_in_rule(rule: Rule, known: Known) -> Iterator[Diagnostic]:
    """A name that links two literals, and that no fact has, is most likely a variable."""
    first = dict(rule.bare[::-1])
    repeated = {name for name, place in rule.bare if place is not first[name]}
    literals: dict[str, list[Atom | Compare]] = {}
    for name, place in first.items():
        if name.startswith("_") and not known.in_facts(name):
            hint = f"write _ for any value, ?{name} for a variable, or {quote(name)} for a constant"
            yield Diagnostic("constant-for-variable", place, f"{name} is a constant here", hint, "warning")
        elif (base := name.rstrip("²³")) != name and Var(base) in walk(rule.body, *rule.heads):
            hint = f"write {base}**{2 if name[-1] == '²' else 3} for the power, or {quote(name)} for a constant"
            yield Diagnostic("constant-for-variable", place, f"{name} is a name, not a power", hint, "warning")
        elif name in repeated and name not in ("true", "false") and rule.body != TRUE and not known.holders.get(name):
            literals = literals or _literals_by_symbol(rule)
            if len(own := literals.get(name, [])) > 1 and not _is_value(name, own, known):
                message = f"{name} is a constant here, and no fact has it"
                found = Diagnostic("constant-for-variable", place, message, _either(name, rule.prolog))
                yield found if is_letter(name) else replace(found, severity="warning")


def _literals_by_symbol(rule: Rule) -> dict[str, list[Atom | Compare]]:
    found: dict[str, list[Atom | Compare]] = {}
    for node in walk(rule.body, *rule.heads):
        if isinstance(node, Atom | Compare):
            for name in set(symbols(*(term for term in children(node) if type(term) is not Aggregate))):
                found.setdefault(name, []).append(node)
    return found


def _is_value(name: str, literals: list[Atom | Compare], known: Known) -> bool:
    preds, cells = [literal.pred for literal in literals if isinstance(literal, Atom)], known.vocabulary.value_positions
    if known.in_facts(name, preds) or name in known.written.values or name in known.written.unread:
        return True
    # The cells of a table that has no rows yet may hold anything.
    in_empty_columns = (
        isinstance(literal, Atom)
        and literal.pred in cells
        and literal.args[cells[literal.pred]] == name
        and not len(known.facts.get(literal.pred, ()))
        for literal in literals
    )
    return not is_letter(name) and all(in_empty_columns)


def lone_variables(rule: Rule, known: Known) -> Iterator[Diagnostic]:
    """A variable that stands only once links nothing."""
    nodes = walk(rule.body, *rule.heads)
    counts = Counter([node for node in nodes if type(node) is Var])
    lone = {var for var, count in counts.items() if count == 1 and not var.name.startswith("_")}
    if not lone or rule.body == TRUE:
        known.linked.add(rule.shape)
        return
    for atom in (node for node in nodes if type(node) is Atom):
        concluded = any(atom is head for head in rule.heads)
        for var in (var for var in variables(atom) if var in lone):
            name = var.name
            textbook = not rule.prolog and TEXTBOOK_VARIABLE.fullmatch(name)
            if textbook and known.in_facts_of(atom.pred, name) and (place := unquoted(atom.place, name)):
                message = f"{name} is a variable here, though it is a constant in the facts of {atom.name}"
                hint = f"write {quote(name)} for the constant, or _ for any value"
                yield Diagnostic("variable-for-constant", place, message, hint, "warning")
            elif concluded:
                message = f"{name} is only in the conclusion, so the rule holds for any value of it"
                hint = f"use it in a condition; or write _ for any value, or {quote(name)} for a constant"
                yield Diagnostic("unbound-variable", unquoted(atom.place, name) or atom.place, message, hint, "warning")


def capitals_in_fact(statement: Fact | Facts | Rule, pred: Pred) -> Iterator[Diagnostic]:
    """Beside `:-` rules, a reader takes `L` for a variable. In a fact it is a constant."""
    found: dict[tuple[str, int], Place] = {}
    if not isinstance(statement, Facts):
        found = {(name, 0): place for name, place in reversed(statement.bare) if name[0].isupper() or name[0] == "_"}
    elif statement.place and statement.lines:
        for row, line in zip(statement.rows, statement.lines, strict=True):
            for name in _capitals(row):
                if place := unquoted(Place(statement.place.source, line), name):
                    found[name, line] = place
    for (name, _), place in found.items():
        message = f"{name} is a constant in a fact, though it would be a variable in the :- rules for {pred.name}"
        yield Diagnostic("constant-for-variable", place, message, _either(name))


def capitals_in_earlier_facts(rule: Rule, rows: Iterable[Row]) -> Iterator[Diagnostic]:
    """Facts that were told before the first `:-` rule. Whether they had quotes is no longer known."""
    head = rule.heads[0]
    suspects = ((row, name) for row in rows for name, count in _capitals(row).items() if count > 1 or is_letter(name))
    if suspect := min(suspects, key=str, default=None):
        fact, name = Atom.of(head.pred, suspect[0]), suspect[1]
        message, hint = f"{name} is a constant in the fact {fact}", f"for a variable, retract it and write ?{name}"
        yield Diagnostic("constant-for-variable", head.place, message, hint, "warning")


def _capitals(row: Row) -> Counter[str]:
    return Counter(name for name in symbols(*row) if name[:1].isupper())


def constants_in_query(query: Query) -> list[tuple[str, Place, Pred | None]]:
    """The bare names that the knowledge base should have seen, each with a predicate that it is an argument of.

    A list or a set brings values of its own, as in `member(a, [a, b])`; of those only capitals are asked about.
    """
    expected: dict[str, Pred | None] = {}
    for node in walk(query.goal):
        if isinstance(node, Atom | Compare):
            terms = children(node)
            pred = node.pred if isinstance(node, Atom) else None
            own_values = pred in provided() or any(type(term) is Compound for term in terms)
            for term in terms:
                if type(term) is not Aggregate and not (type(term) is Call and term.name == SET):
                    lenient = own_values or type(term) is Call
                    expected.update((name, pred) for name in symbols(term) if name[:1].isupper() or not lenient)
    return [(name, place, expected[name]) for name, place in dict(reversed(query.bare)).items() if name in expected]


def unseen_constant(name: str, place: Place) -> Diagnostic:
    message = f"{name} is a constant here, and the knowledge base has never seen it"
    hint = f"write ?{name} to ask for it, or {quote(name)} for the constant"
    return Diagnostic("unseen-constant", place, message, hint, "error" if is_letter(name) else "note")
