"""Regresses a goal through its explanation: the same rules, unified with each other but not with the example."""

from __future__ import annotations

import operator
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, count
from typing import Any

import networkx as nx

from kbl.learn.common.algebra import simplify, size
from kbl.learn.common.branches import Functions, computes, rename, stem
from kbl.learn.common.subsumption import without_redundancy
from kbl.learn.deductive.explanations import Proof
from kbl.logic.builtins import COMPARISONS, FAULTS
from kbl.logic.formulas import Atom, Compare, Formula, Node, conjoin, exposed_variables, variables, walk
from kbl.logic.printing import TEXTBOOK_VARIABLE, Printer, show_rule
from kbl.logic.statements import Rule
from kbl.logic.terms import Aggregate, Call, Term, Var, is_number, is_value
from kbl.logic.unify import map_children, substitute, unify

_MAX_INLINED = 40
"""A longer expression keeps its own variable."""
_IMPLIES = {"<": operator.le, "≤": operator.le, ">": operator.ge, "≥": operator.ge}


@dataclass(frozen=True)
class Regression:
    rule: Rule
    sources: list[Rule]
    """The rule that concludes the goal, then each rule that was used below it."""
    trees: nx.DiGraph[str]
    """The explanation of the example, and its generalisation."""
    trace: list[str]


@dataclass(frozen=True)
class _Node:
    parent: int | None
    specific: Formula
    general: Formula
    rule: Rule | None


def regress(proof: Proof, example: Atom, functions: Functions) -> Regression:
    nodes: list[_Node] = []
    binding: dict[Var, Term] = {}
    pinned: set[Var] = set()
    conditions: list[Formula] = []

    def unfold(proof: Proof, parent: int | None, specific: Formula, goal: Atom | None) -> None:
        nonlocal binding
        branch, number = proof.inference.branch, len(nodes)
        names = {var: Var(f"{var.name}#{number}") for var in variables(branch.head, *branch.conditions)}
        pinned.update(names[var] for var in branch.pinned if var in names)
        head = rename(branch.head, names)
        nodes.append(_Node(parent, specific, head, branch.source))
        if goal:
            binding = _unified(binding, *zip(head.args, goal.args, strict=True))
        for part, below in zip(branch.conditions, proof.below, strict=True):
            instance, general = substitute(part, proof.inference.binding), rename(part, names)
            if below:
                assert isinstance(general, Atom)
                unfold(below, number, instance, general)
                continue
            nodes.append(_Node(number, instance, general, None))
            if isinstance(general, Compare) and _is_identity(general, pinned, functions):
                binding = _unified(binding, (general.left, general.right))
            else:
                conditions.append(general)

    unfold(proof, None, example, None)
    head, *leaves = (substitute(part, binding) for part in (nodes[0].general, *conditions))
    general = [substitute(node.general, binding) for node in nodes]
    assert isinstance(head, Atom)
    head, body = _simplified(head, leaves, pinned)
    names = _readable_names(variables(head, *body, *general))
    texts = [Printer(True).formula(rename(part, names)) for part in general]
    uses = Counter(node for node in walk(head, *body) if type(node) is Var)
    final = names | {var: Var(f"_#{i}") for i, var in enumerate(uses, 1) if uses[var] == 1 and not stem(var)}
    rule = Rule(rename(conjoin(body), final), (rename(head, final),))

    used = [(node.rule, text) for node, text in zip(nodes, texts, strict=True) if node.rule]
    trace = [f"regress {text} through {show_rule(source)}" for source, text in used]
    trace += [
        f"the leaves are {Printer(True).formula(rename(conjoin(leaves), names))}",
        f"simplified: {show_rule(rule)}",
    ]
    sources = [used[0][0], *dict.fromkeys(source for source, _ in used[1:])]
    return Regression(rule, sources, _trees(nodes, texts), trace)


def _is_identity(test: Compare, pinned: set[Var], functions: Functions) -> bool:
    sides = test.left, test.right
    return test.op == "=" and pinned.isdisjoint(variables(test)) and not any(computes(s, functions) for s in sides)


def _unified(binding: dict[Var, Term], *pairs: tuple[Term, Term]) -> dict[Var, Term]:
    """Of two variables the named one stays, and else the right one, which is nearer to the goal."""
    for pair in pairs:
        left, right = (substitute(side, binding) for side in pair)
        swap = isinstance(left, Var) and isinstance(right, Var) and not stem(right) and stem(left)
        unifier = unify([(right, left) if swap else (left, right)])
        assert unifier is not None, "the example is an instance of both sides"
        binding = {var: substitute(term, unifier) for var, term in binding.items()} | unifier
    return binding


def _simplified(head: Atom, conditions: list[Formula], pinned: set[Var]) -> tuple[Atom, list[Formula]]:
    """Facts first and tests last, with what is computed written where it is used."""
    conditions = [map_children(part, simplify) for part in conditions]
    while found := next(_inlinable(head, conditions, pinned), None):
        position, definition = found
        del conditions[position]
        head, *conditions = (  # type: ignore[assignment]
            map_children(substitute(part, definition), simplify) if definition.keys() & variables(part) else part
            for part in (head, *conditions)
        )
    conditions = list(dict.fromkeys(part for part in conditions if not _always_holds(part)))
    conditions = [part for part in conditions if not any(_is_tighter(other, part) for other in conditions)]
    conditions = without_redundancy(conditions, {*variables(head), *pinned})
    return head, sorted(conditions, key=lambda part: isinstance(part, Compare))


def _inlinable(head: Atom, conditions: list[Formula], pinned: set[Var]) -> Iterator[tuple[int, dict[Var, Term]]]:
    users: dict[Var, list[Formula]] = {}
    for part in (head, *conditions):
        for var in variables(part):
            users.setdefault(var, []).append(part)
    for position, part in enumerate(conditions):
        if not (isinstance(part, Compare) and part.op == "=") or pinned.intersection(variables(part)):
            continue
        for left, right in ((part.left, part.right), (part.right, part.left)):
            if not isinstance(left, Var) or left in variables(right):
                continue
            # An unused result stays, since computing it may be an error.
            others = [other for other in users[left] if other is not part]
            in_one_atom = len(others) == 1 and isinstance(others[0], Atom) and others[0].args.count(left) == 1
            movable = in_one_atom or (others and all(_only_reads(other, left) for other in others))
            short = isinstance(right, Call) and size(right) <= _MAX_INLINED and _has_no_aggregate(right)
            if is_number(right) or (movable and short):
                yield position, {left: right}


def _has_no_aggregate(node: Node) -> bool:
    return not any(isinstance(part, Aggregate) for part in walk(node))


def _only_reads(condition: Formula, var: Var) -> bool:
    """Whether the condition always evaluates the variable, and could not give it a value."""
    if not isinstance(condition, Compare) or not _has_no_aggregate(condition):
        return False
    sides = condition.left, condition.right
    return condition.op not in ("=", "∈") or all(isinstance(s, Call) or var not in exposed_variables(s) for s in sides)


def _always_holds(part: Formula) -> bool:
    if not (isinstance(part, Compare) and part.op in COMPARISONS and is_value(part.left) and is_value(part.right)):
        return False
    try:
        return bool(COMPARISONS[part.op].run(part.left, part.right))
    except FAULTS:
        return False


def _is_tighter(a: Any, b: Any) -> bool:
    """As `x < 5` is than `x < 9`."""
    alike = a != b and type(a) is Compare is type(b) and (a.op, a.left) == (b.op, b.left) and a.op in _IMPLIES
    return alike and is_number(a.right) and is_number(b.right) and _IMPLIES[a.op](a.right, b.right)


def _readable_names(found: list[Var]) -> dict[Var, Var]:
    names: dict[Var, Var] = {}
    taken: set[str] = set()
    for var in sorted(found, key=lambda var: not stem(var)):
        name = stem(var) or "z"
        name = name.lower() if TEXTBOOK_VARIABLE.fullmatch(name.lower()) else name
        numbered = (f"{name.rstrip('0123456789')}{number}" for number in count(2))
        taken.add(name := next(own for own in chain([name], numbered) if own not in taken))
        names[var] = Var(name)
    return names


def _trees(nodes: list[_Node], general: list[str]) -> nx.DiGraph[str]:
    graph: nx.DiGraph[str] = nx.DiGraph(roots=["specific 0", "general 0"])
    for tree, texts in (("specific", [_instance_text(node.specific) for node in nodes]), ("general", general)):
        for number, (node, text) in enumerate(zip(nodes, texts, strict=True)):
            kind = "rule" if node.rule else "fact" if isinstance(node.general, Atom) else "test"
            graph.add_node(f"{tree} {number}", text=text, kind=kind)
            if node.rule and node.rule.label:
                graph.nodes[f"{tree} {number}"]["note"] = f"by [{node.rule.label}]"
            if node.parent is not None:
                graph.add_edge(f"{tree} {node.parent}", f"{tree} {number}")
    graph.nodes["specific 0"]["title"] = "Explanation"
    graph.nodes["general 0"]["title"] = "Generalised explanation"
    return graph


def _instance_text(formula: Formula) -> str:
    return str(rename(formula, _readable_names(variables(formula))))
