"""An explanation, as steps, as a networkx graph, as text, as JSON and as a picture."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, cast

from kbl.explain.steps import Step, depth_first, left_out
from kbl.logic.errors import Place
from kbl.logic.memory import collector_paused
from kbl.logic.printing import show, show_rule
from kbl.logic.statements import Rule
from kbl.logic.truth import Truth
from kbl.render.tree import tree_lines
from kbl.store.history import Citation

if TYPE_CHECKING:
    import networkx as nx

Attributes = dict[str, Any]


class Explanation:
    """`omitted` counts the answers that are not explained."""

    def __init__(self, truth: Truth, roots: Sequence[Step], omitted: int = 0) -> None:
        self.truth, self.roots, self.omitted = truth, roots, omitted

    @cached_property
    def _outline(self) -> _Outline:
        with collector_paused():
            return _Outline([*self.roots, *left_out(self.omitted, "answer")])

    @cached_property
    def graph(self) -> nx.DiGraph[str]:
        """Edges lead from each claim to what it rests on. A node is named by its text, and has plain attributes."""
        import networkx as nx

        outline = self._outline
        graph: nx.DiGraph[str] = nx.DiGraph(truth=self.truth.value, roots=outline.graph["roots"])
        with collector_paused():
            graph.add_nodes_from(outline.nodes.items())
            graph.add_edges_from((name, below) for name, branches in outline.adjacency() for below in branches)
        return graph

    def to_json(self) -> dict[str, Any]:
        """Flat, with steps referring to each other by number, since a proof can be deeper than JSON readers allow."""
        outline = self._outline
        numbers = {name: number for number, name in enumerate(outline.nodes)}
        with collector_paused():
            steps = [
                {"id": numbers[name], **outline.nodes[name], "premises": [numbers[premise] for premise in premises]}
                for name, premises in outline.adjacency()
            ]
        roots = [numbers[root] for root in outline.graph["roots"][: len(self.roots)]]
        return {"truth": self.truth.value, "roots": roots, "omitted": self.omitted, "steps": steps}

    def __str__(self) -> str:
        with collector_paused():
            return "\n".join(tree_lines(cast("nx.DiGraph[str]", self._outline)))

    __repr__ = __str__

    def _repr_svg_(self) -> str:
        from kbl.render.pictures import to_svg

        return to_svg(self.graph)

    def _repr_html_(self) -> str:
        from kbl.render.markup import Markup, tag

        return str(tag("div", Markup(self._repr_svg_()), tag("pre", str(self)), style="overflow-x: auto"))

    def indented(self) -> str:
        """The text as lines that follow a message."""
        return f"\n{self}".replace("\n", "\n    ")


class _Outline:
    """As much of a networkx graph as text needs. Importing networkx takes longer than most explanations do."""

    def __init__(self, roots: Sequence[Step]) -> None:
        self.nodes: dict[str, Attributes] = {}
        self._names: dict[Step, str] = {}
        rules: dict[int, Attributes] = {}
        for number, step in enumerate(depth_first(roots, _shown_premises)):
            attributes = _attributes(step, rules)
            text = attributes["text"]
            name = self._names[step] = f"{text} #{number}" if text in self.nodes else text
            self.nodes[name] = attributes
        self.graph = {"roots": [self._names[root] for root in roots]}

    def adjacency(self) -> Iterator[tuple[str, dict[str, Attributes]]]:
        name_of, unlabelled = self._names.__getitem__, Attributes()
        for step, name in self._names.items():
            yield name, dict.fromkeys(map(name_of, _shown_premises(step)), unlabelled)


def _is_built_in(rule: Rule | None) -> bool:
    return bool(rule and rule.place and rule.place.file == "<library>")


def _shown_premises(step: Step) -> list[Step]:
    """How the library appends two lists is no part of the user's reasoning."""
    return [] if step.premises and _is_built_in(step.rule) else step.premises


def _attributes(step: Step, rules: dict[int, Attributes]) -> Attributes:
    """`rules` keeps the attributes of each rule, which a long proof uses many times."""
    if step.kind == "more":
        return {"kind": step.kind, "text": step.remark}
    own = {"kind": step.kind, "text": show(step.claim)}
    if step.citation:
        return own | _fact_attributes(step.citation)
    if _is_built_in(step.rule):
        return own | {"note": "built in"}
    if step.rule is None or step.kind == "query":
        return own | {"note": step.remark} if step.remark else own
    rule = rules.get(id(step.rule)) or rules.setdefault(id(step.rule), _rule_attributes(step.rule))
    if step.kind == "attempt":
        return own | rule | {"text": rule["note"], "note": step.remark}
    return own | rule | {"note": f"by {rule['note']}"}


def _in_file(place: Place | None) -> Place | None:
    """Text that was given directly has a name such as `<text>`, and its line numbers say nothing."""
    return place if place and not place.file.startswith("<") else None


def _rule_attributes(rule: Rule) -> Attributes:
    attributes: Attributes = {"rule": show_rule(rule)}
    remarks = []
    if place := _in_file(rule.place):
        attributes |= {"file": place.file, "line": place.line}
        remarks.append(f"{place.file}:{place.line}")
    if rule.label:
        attributes["label"] = rule.label
    if rule.origin:
        attributes["learned"] = rule.origin.method
        remarks.append(f"learnt by {rule.origin.method}")
    remarks += (f"{key} {show(value)}" for key, value in rule.notes)
    label, tail = f"[{rule.label}] " if rule.label else "", f"  ({', '.join(remarks)})" if remarks else ""
    return attributes | {"note": f"{label}{attributes['rule']}{tail}"}


def _fact_attributes(citation: Citation) -> Attributes:
    place, table_row, label = citation
    attributes: Attributes = {"label": label} if label else {}
    where = "given"
    if place:
        attributes |= {"file": place.file, "row" if table_row else "line": place.line}
        where = f"{place.file}, row {place.line}" if table_row else f"{place.file}:{place.line}"
    return attributes | {"note": f"[{label}] {where}" if label else where}
