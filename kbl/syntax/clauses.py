"""Builds facts, rules and queries from a parse tree."""

from __future__ import annotations

from dataclasses import replace

from kbl.logic.builtins import FAULTS, evaluate
from kbl.logic.formulas import FALSE, TRUE, Atom, Compare, Exists, Formula, Not, Or, conjuncts
from kbl.logic.statements import Fact, Notes, Query, Rule, Statement
from kbl.logic.terms import Value, is_value
from kbl.syntax.formulas import FormulaBuilder
from kbl.syntax.tokens import bound_names, label_text
from kbl.syntax.trees import Branch, Tree

_NO_CONCLUSION: dict[type, str] = {
    Compare: "make the value an argument, as in grade(x, A); write ← for if; end a query with ?",
    Or: "conclude one thing in each rule; end a query with ?",
    Exists: "name the thing that exists, with a constant or a term such as mother(x); end a query with ?",
}


def build_query(builder: FormulaBuilder, tree: Branch) -> list[Statement]:
    if tree.kind == "prolog_query":
        builder.spelling = "prolog"
    goal = builder.formula(tree.parts[0])
    builder.check_names()
    return [Query(goal, place=builder.place(0), bare=tuple(builder.bare))]


def build_clause(builder: FormulaBuilder, tree: Branch) -> list[Statement]:
    parts = list(tree.parts)
    label = ""
    if isinstance(parts[0], int) and builder.token(parts[0]).kind == "LABEL":
        label = label_text(builder.token(parts.pop(0)).text)
    notes = build_notes(builder, parts[1].parts[0]) if isinstance(parts[-1], Branch) and len(parts) > 1 else ()  # type: ignore[union-attr]
    body: Formula = TRUE
    match without_leading_forall(builder, parts[0]):
        case Branch("implication", (left, arrow, right)):
            kind = builder.token(arrow).kind
            if builder.lexer.prolog and kind != "NECK":
                raise builder.error(arrow, "syntax", "a rule in a .pl file is written with :-", "write head :- body.")
            builder.spelling = "prolog" if kind == "NECK" else "textbook"
            condition, conclusion = (left, right) if kind == "IMPLIES" else (right, left)
            body = builder.formula(condition)
            heads = build_conclusions(builder, conclusion)
        case conclusion:
            heads = build_conclusions(builder, conclusion)
    builder.check_names()
    place, bare = builder.place(0), tuple(builder.bare)
    if body == TRUE and heads and not notes:
        ground = [ground_atom(builder, head, tree) for head in heads]
        if all(is_value(arg) for atom in ground for arg in atom.args):
            return [Fact(atom, label, place=place, bare=bare) for atom in ground]
    return [Rule(body, heads, label, notes, prolog=builder.spelling == "prolog", place=place, bare=bare)]


def without_leading_forall(builder: FormulaBuilder, tree: Tree) -> Tree:
    """A leading ∀ covers the whole clause, wherever the brackets stand."""
    match tree:
        case Branch("group", (inside,)):
            return without_leading_forall(builder, inside)
        case Branch("quantified", (sign, inside)) if "∀" in builder.token(sign).text:
            builder.quantified += bound_names(builder.token(sign).text)
            return without_leading_forall(builder, inside)
        case Branch("implication" | "conjunction" | "disjunction", (first, *rest)):
            if not _is_condition(first):
                return Branch(tree.kind, (without_leading_forall(builder, first), *rest))
            # In `∀x ∀y(… → …) → p(x)`, the ∀ whose name comes again later is a leading one.
            later = {
                token.text.removeprefix("?") for token in builder.tokens if token.start >= builder.token(rest[0]).start
            }
            while (
                isinstance(first, Branch)
                and _is_condition(first.parts[-1])
                and "∀" in (mark := builder.token(first)).text
            ):
                if first.kind == "quantified":
                    if later.isdisjoint(bound_names(mark.text)):
                        break
                    builder.quantified += bound_names(mark.text)
                first = first.parts[-1]
            return Branch(tree.kind, (first, *rest))
    return tree


def _is_condition(tree: Tree) -> bool:
    """Whether this is `∀y(… → …)`, which can open a longer clause as its first condition."""
    quantified = False
    while isinstance(tree, Branch) and tree.kind in ("quantified", "group"):
        quantified, tree = quantified or tree.kind == "quantified", tree.parts[-1]
    return quantified and isinstance(tree, Branch) and tree.kind == "implication"


def build_conclusions(builder: FormulaBuilder, tree: Tree) -> tuple[Atom, ...]:
    if (conclusion := builder.formula(tree)) == FALSE:
        return ()
    heads = []
    for part in conjuncts(conclusion):
        if isinstance(part, Not) and isinstance(part.part, Atom):
            part = replace(part.part, denied=True)
        if not isinstance(part, Atom):
            hint = _NO_CONCLUSION.get(type(part), "state predicates, joined by ∧; end a query with ?")
            raise builder.error(tree, "bad-conclusion", f"{part} cannot be stated or concluded", hint)
        heads.append(part)
    if not heads:
        raise builder.error(
            tree, "bad-conclusion", "true says nothing", "name a predicate; for one called true, write 'true'"
        )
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
            case Branch("comparison", (key, sign, tree)) if (
                plain.is_name(key) and plain.token(sign).text == "=" and is_value(value := plain.term(tree))
            ):
                notes.append((plain.name(key), value))
            case _:
                raise builder.error(pair, "bad-note", "a note is a name and a value", "write name = value")
    return tuple(notes)
