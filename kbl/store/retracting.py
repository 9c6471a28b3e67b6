"""Finds the stated facts and written rules that a retraction names."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain
from typing import Any

from kbl.analysis.core import pick
from kbl.engine.relations import EMPTY, matching
from kbl.logic import statements as st
from kbl.logic.formulas import TRUE, Atom, Exists, ForAll, Formula, Pred, variables
from kbl.logic.terms import Compound, Row, Var, is_value
from kbl.logic.unify import map_children, unify
from kbl.store.draft import Draft
from kbl.store.state import State
from kbl.syntax.parser import parse_statements

_LABEL = re.compile(r"\s*[\[【［]([^\[\]\n]+)[\]】］]\s*[.。]?\s*")


def named(state: State, text: str) -> Iterator[tuple[str | st.Statement, list[st.Statement]]]:
    """Each label or statement of the text, with what it names in the knowledge base."""
    if match := _LABEL.fullmatch(text):
        label = unicodedata.normalize("NFC", match[1].strip())
        labelled = chain(state.written, *state.history.labelled.values())
        yield f"[{label}]", [own for own in labelled if getattr(own, "label", None) == label]
        return
    for statement in parse_statements(text):
        if isinstance(statement, st.Facts):
            relation = state.facts.get(statement.pred, EMPTY)
            for row in statement.rows:
                if row not in relation:
                    yield st.Fact(Atom.of(statement.pred, row), place=statement.place), []
            yield statement, [statement]
        elif isinstance(statement, st.Fact):
            yield statement, _facts_matching(state, statement.atom)
        elif isinstance(statement, st.Rule):
            found = _rules_like(state, statement)
            if not found and statement.body == TRUE:
                found = [facts for head in statement.heads for facts in _facts_matching(state, head)]
            yield statement, found
        elif isinstance(statement, st.Columns | st.Declare):
            declarations = [own for own in state.written if isinstance(own, st.Columns | st.Declare)]
            yield statement, [own for own in declarations if replace(own, origin=None) == statement]
        else:
            yield statement, [statement] if statement in state.written else []


def _facts_matching(state: State, pattern: Atom) -> list[st.Statement]:
    relation, args = state.facts.get(pattern.pred, EMPTY), pattern.args
    bound = tuple(i for i, arg in enumerate(args) if is_value(arg))
    if len(bound) == len(args):
        return [st.Fact(pattern)] if args in relation else []
    rows: Iterable[Row] = matching(relation, bound, pick(args, bound)) if bound else relation
    if len({arg for arg in args if type(arg) is Var}) + len(bound) < len(args):
        rows = (row for row in rows if unify(zip(args, row, strict=True)) is not None)
    return [st.Facts(pattern.pred, found)] if (found := list(rows)) else []


def _rules_like(state: State, rule: st.Rule) -> list[st.Statement]:
    """The same rule but for the names of its variables. Its label and notes need not be given."""
    heads, form = [head.pred for head in rule.heads], _numbered(rule)
    return [
        own
        for own in state.written
        if isinstance(own, st.Rule)
        and [head.pred for head in own.heads] == heads
        and rule.label in ("", own.label)
        and rule.notes in ((), own.notes)
        and _numbered(own) == form
    ]


def _numbered(rule: st.Rule) -> list[Formula]:
    names = {var: Var(f"#{number}") for number, var in enumerate(variables(rule.body, *rule.heads))}

    def renamed(node: Any) -> Any:
        if isinstance(node, Exists | ForAll):
            node = replace(node, variables=tuple(names.get(var, var) for var in node.variables))
        if isinstance(node, Compound) and node.ground:
            return node
        return names[node] if isinstance(node, Var) else map_children(node, renamed)

    return [renamed(part) for part in (rule.body, *rule.heads)]


def remove(draft: Draft, statements: Iterable[st.Statement]) -> int:
    """Returns how many facts and other statements were there to remove."""
    removed, rows = 0, dict[Pred, set[Row]]()
    for statement in statements:
        if isinstance(statement, st.Facts):
            rows.setdefault(statement.pred, set()).update(statement.rows)
        elif isinstance(statement, st.Fact):
            rows.setdefault(statement.atom.pred, set()).add(statement.row)
        elif statement in draft.written:
            draft.erase(statement)
            removed += 1
    for pred, gone in rows.items():
        removed += len(draft.facts_of(pred))
        draft.remove_rows(pred, gone)
        removed -= len(draft.facts_of(pred))
    return removed
