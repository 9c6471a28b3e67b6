"""An explanation, as steps, as a networkx graph, as text and as JSON."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from kbl.explain.steps import Step
from kbl.logic.printing import show, show_rule
from kbl.logic.statements import Rule
from kbl.logic.truth import Truth
from kbl.render.tree import tree_lines

if TYPE_CHECKING:
    import networkx as nx


def _rule_attributes(rule: Rule) -> dict[str, Any]:
    attributes: dict[str, Any] = {"rule": show_rule(rule)}
    remarks = [f"{rule.place.file}:{rule.place.line}"] if rule.place else []
    if rule.place:
        attributes |= {"file": rule.place.file, "line": rule.place.line}
    if rule.label:
        attributes["label"] = rule.label
    if rule.origin:
        attributes["learned"] = rule.origin.method
        remarks.append(f"learnt by {rule.origin.method}")
    remarks += (f"{key} {show(value)}" for key, value in rule.notes)
    label, tail = f"[{rule.label}] " if rule.label else "", f"  ({', '.join(remarks)})" if remarks else ""
    return attributes | {"note": f"by {label}{attributes['rule']}{tail}"}


def _fact_attributes(step: Step) -> dict[str, Any]:
    assert step.citation is not None
    place, table_row, label = step.citation
    attributes: dict[str, Any] = {"label": label} if label else {}
    if place is None:
        return attributes | {"note": "given"}
    where = f"{place.file}, row {place.line}" if table_row else f"{place.file}:{place.line}"
    note = f"{f'[{label}] ' if label else ''}{where}"
    return attributes | {"file": place.file, "row" if table_row else "line": place.line, "note": note}


class Explanation:
    def __init__(self, truth: Truth, roots: Sequence[Step]) -> None:
        self.truth, self.roots = truth, roots

    @cached_property
    def graph(self) -> nx.DiGraph[str]:
        """Edges lead from each claim to what it rests on. A node is named by its claim, and has plain attributes."""
        import networkx as nx

        graph: nx.DiGraph[str] = nx.DiGraph(truth=self.truth.value)
        names: dict[Step, str] = {}
        rules: dict[int, dict[str, Any]] = {}
        waiting = list(reversed(self.roots))
        while waiting:
            if (step := waiting.pop()) in names:
                continue
            text = show(step.claim)
            name = names[step] = f"{text} #{len(names)}" if text in graph else text
            graph.add_node(name, kind=step.kind, text=text)
            if step.citation:
                graph.nodes[name].update(_fact_attributes(step))
            elif step.rule and step.kind != "query":
                if id(step.rule) not in rules:
                    rules[id(step.rule)] = _rule_attributes(step.rule)
                graph.nodes[name].update(rules[id(step.rule)])
            waiting += reversed(step.premises)
        graph.add_edges_from((name, names[premise]) for step, name in names.items() for premise in step.premises)
        graph.graph["roots"] = [names[root] for root in self.roots]
        return graph

    def to_json(self) -> dict[str, Any]:
        """Flat, with steps referring to each other by number, since a proof can be deeper than JSON readers allow."""
        graph = self.graph
        numbers = {name: number for number, name in enumerate(graph)}
        steps = [
            {"id": numbers[name], **attributes, "premises": [numbers[premise] for premise in graph.successors(name)]}
            for name, attributes in graph.nodes(data=True)
        ]
        return {"truth": self.truth.value, "roots": [numbers[root] for root in graph.graph["roots"]], "steps": steps}

    def __str__(self) -> str:
        return "\n".join(tree_lines(self.graph))
