"""Builds the `@` directives from a parse tree."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any, get_args

from kbl.logic import statements as st
from kbl.logic.formulas import Pred
from kbl.logic.terms import Var, is_value
from kbl.syntax.clauses import build_conclusions, build_notes, ground_atom, without_leading_forall
from kbl.syntax.formulas import FormulaBuilder
from kbl.syntax.trees import Branch, Tree

_TYPES = tuple(filter(None, get_args(st.ColumnType)))
_REPLY_TYPES = ("number", "text", "any")


def build_directive(builder: FormulaBuilder, tree: Branch) -> st.Statement:
    parts: tuple[Any, ...] = tree.parts
    place = builder.place(0)
    match tree.kind:
        case "include":
            return st.Include(builder.name(parts[0]), place=place)
        case "facts_file" if parts[0].kind == "signature":
            return st.FactsFile(build_signature(builder, parts[0]), builder.name(parts[1]), place=place)
        case "facts_file":
            return _facts_by_header(builder, *parts)
        case "table_file":
            name, path, *key = map(builder.name, parts)
            return st.TableFile(name, path, *key, place=place)
        case "columns":
            name = builder.name(1) if builder.is_name(1) else ""
            key_column = builder.name(-1) if builder.is_name(-1) else None
            columns = [part.parts for part in parts if isinstance(part, Branch)]
            typed = tuple((builder.name(c[0]), _column_type(builder, c[1] if c[1:] else None)) for c in columns)
            return st.Columns(name, typed, key_column, place=place)
        case "declare":
            kind: Any = builder.token(parts[0]).text[1:]
            return st.Declare(kind, tuple(build_signature(builder, part) for part in parts[1:]), place=place)
        case "ask":
            return _ask(builder, *parts)
        case "example":
            return _example(builder, parts[0])
        case "learned":
            return st.Origin(builder.name(parts[0]), build_notes(builder, parts[1]) if parts[1:] else (), place=place)
        case "command":
            return st.Command(builder.token(parts[0]).text[1:].strip(), place=place)
    return st.EndLearned(place=place)


def build_signature(builder: FormulaBuilder, tree: Branch) -> Pred:
    name, _, arity = tree.parts
    if not isinstance(arity, int) or not re.fullmatch("[0-9]{1,4}", builder.token(arity).text):
        raise builder.error(arity, "bad-arity", "this is not a number of arguments", "write it as in edge/2")
    return Pred(builder.name(name), int(builder.token(arity).text))


def _facts_by_header(builder: FormulaBuilder, tree: Branch, path: Tree) -> st.FactsFile:
    headers = [header for part in tree.parts[1:] if isinstance(part, Branch) for header in part.parts]
    if not headers or not all(isinstance(header, int) for header in headers):
        hint = "write it as in edge(src, 'target node')"
        raise builder.error(tree, "bad-columns", "the arguments must be names of columns", hint)
    columns = tuple(map(builder.name, headers))
    return st.FactsFile(Pred(builder.name(tree), len(columns)), builder.name(path), columns, place=builder.place(0))


def _column_type(builder: FormulaBuilder, tree: Tree | None, types: Sequence[str] = _TYPES) -> Any:
    if tree is None:
        return ""
    if builder.name(tree) not in types:
        hint = f"write {', '.join(types[:-1])} or {types[-1]}"
        raise builder.error(tree, "unknown-type", "this is not a type", hint)
    return builder.name(tree)


def _ask(builder: FormulaBuilder, tree: Tree, prompt: Tree, *kind: Any) -> st.Ask:
    builder.spelling = "textbook"
    atom, text = builder.atom(tree), builder.name(prompt)
    if not all(isinstance(arg, Var) for arg in atom.args) or len(set(atom.args)) < len(atom.args):
        raise builder.error(tree, "ask-arguments", "@ask takes distinct variables", "write it as in 有担保人(x)")
    if not kind:
        return st.Ask(atom, text, place=builder.place(0))
    if not atom.args:
        raise builder.error(tree, "ask-arguments", "no argument holds the answer", f"write {atom}(?v)")
    marked = [Var(token.text[1:]) for token in builder.tokens if token.kind == "VARIABLE"]
    unnamed = [var for var in marked if f"{{{var.name}}}" not in text]
    answer: Any = (unnamed or atom.args)[-1]
    if len(kind) == 1:
        return st.Ask(atom, text, answer, _column_type(builder, kind[0], _REPLY_TYPES), place=builder.place(0))
    builder.spelling = "plain"
    choices: Any = builder.arguments(kind[1].parts)
    if not choices or not all(map(is_value, choices)):
        raise builder.error(kind[0], "ask-choices", "the choices must be values", "write it as in {高, 中, 低}")
    return st.Ask(atom, text, answer, "any", choices, place=builder.place(0))


def _example(builder: FormulaBuilder, tree: Tree) -> st.Example:
    scene = None
    tree = without_leading_forall(builder, tree)
    if isinstance(tree, Branch) and tree.kind == "implication":
        left, arrow, right = tree.parts
        condition, tree = (left, right) if builder.token(arrow).kind == "IMPLIES" else (right, left)
        scene = builder.formula(condition)
    heads = build_conclusions(builder, tree)
    if len(heads) != 1:
        raise builder.error(tree, "bad-example", "an example has one conclusion", "write one @example for each")
    builder.check_names()
    return st.Example(ground_atom(builder, heads[0], tree), scene, place=builder.place(0))
