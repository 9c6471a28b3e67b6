"""Builds facts, rules and queries from a parse tree."""

from __future__ import annotations

from dataclasses import replace

from kbl.logic.builtins import FAULTS, evaluate
from kbl.logic.formulas import TRUE, Atom, Formula, Not, conjuncts
from kbl.logic.statements import Fact, Notes, Query, Rule, Statement
from kbl.logic.terms import Value, is_value
from kbl.syntax.formulas import FormulaBuilder, quantified_names
from kbl.syntax.grammar import Branch, Tree


def build_query(builder: FormulaBuilder, tree: Branch) -> list[Statement]:
    if tree.kind == "prolog_query":
        builder.spelling = "prolog"
    goal = builder.formula(tree.parts[0])
    return [Query(goal, place=builder.place(tree), bare=tuple(builder.bare))]


def build_clause(builder: FormulaBuilder, tree: Branch) -> list[Statement]:
    parts = list(tree.parts)
    label = ""
    if isinstance(parts[0], int) and builder.token(parts[0]).kind == "LABEL":
        label = builder.token(parts.pop(0)).text[1:-1].strip()
    notes = build_notes(builder, parts[1].parts[0]) if isinstance(parts[-1], Branch) and len(parts) > 1 else ()  # type: ignore[union-attr]
    body: Formula = TRUE
    match _without_leading_forall(builder, parts[0]):
        case Branch("implication", (left, arrow, right)):
            kind = builder.token(arrow).kind
            builder.spelling = "prolog" if kind == "NECK" or builder.lexer.prolog else "textbook"
            condition, conclusion = (left, right) if kind == "IMPLIES" else (right, left)
            body = builder.formula(condition)
            heads = build_conclusions(builder, conclusion)
        case conclusion:
            heads = build_conclusions(builder, conclusion)
    place, bare = builder.place(tree), tuple(builder.bare)
    if body == TRUE and heads and not notes:
        ground = [ground_atom(builder, head, tree) for head in heads]
        if all(is_value(arg) for atom in ground for arg in atom.args):
            return [Fact(atom, label, place=place, bare=bare) for atom in ground]
    return [Rule(body, heads, label, notes, prolog=builder.spelling == "prolog", place=place, bare=bare)]


def _without_leading_forall(builder: FormulaBuilder, tree: Tree) -> Tree:
    """A leading ∀ covers the whole clause, wherever the brackets stand."""
    match tree:
        case Branch("group", (inside,)):
            return _without_leading_forall(builder, inside)
        case Branch("quantified", (sign, inside)) if "∀" in builder.token(sign).text:
            builder.quantified += quantified_names(builder.token(sign))
            return _without_leading_forall(builder, inside)
        case Branch("implication" | "conjunction" | "disjunction", (first, *rest)) if not _is_condition(first):
            return Branch(tree.kind, (_without_leading_forall(builder, first), *rest))
    return tree


def _is_condition(tree: Tree) -> bool:
    """Whether this is `∀y(… → …)` or `∀y ¬…`, which can open a longer clause as its first condition."""
    quantified = False
    while isinstance(tree, Branch) and tree.kind in ("quantified", "group"):
        quantified, tree = quantified or tree.kind == "quantified", tree.parts[-1]
    return quantified and isinstance(tree, Branch) and tree.kind == "implication"


def build_conclusions(builder: FormulaBuilder, tree: Tree) -> tuple[Atom, ...]:
    if isinstance(tree, int) and builder.token(tree).text in ("⊥", "false"):
        return ()
    heads = []
    for part in conjuncts(builder.formula(tree)):
        if isinstance(part, Not) and isinstance(part.part, Atom):
            part = replace(part.part, denied=True)
        if not isinstance(part, Atom):
            hint = "state predicates, joined by ∧; end a query with ?"
            raise builder.error(tree, "bad-conclusion", f"{part} cannot be stated or concluded", hint)
        heads.append(part)
    return tuple(heads)


def ground_atom(builder: FormulaBuilder, atom: Atom, tree: Tree) -> Atom:
    """The atom with its arithmetic worked out."""
    try:
        return replace(atom, args=tuple(map(evaluate, atom.args)))
    except FAULTS as fault:
        raise builder.error(tree, "arithmetic", f"{atom} cannot be worked out: {fault}", "correct the value") from None


def build_notes(builder: FormulaBuilder, pairs: Tree) -> Notes:
    notes: list[tuple[str, Value]] = []
    plain = FormulaBuilder(builder.lexer, builder.tokens, "plain")
    for pair in pairs.parts if isinstance(pairs, Branch) else ():
        match pair:
            case Branch("comparison", (key, _, tree)) if plain.is_name(key) and is_value(value := plain.term(tree)):
                notes.append((plain.name(key), value))
            case _:
                raise builder.error(pair, "bad-note", "a note is a name and a value", "write name = value")
    return tuple(notes)
