"""A discovery as one web page. All of it goes through `tag`, so users' text stays text."""

from __future__ import annotations

import shlex
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np

from kbl.learn.datasets.dataset import EMPTY
from kbl.learn.discovery import figures
from kbl.learn.discovery.clusters import traits
from kbl.learn.discovery.evaluating import Model
from kbl.learn.discovery.figures import meter, ratio, tile, words
from kbl.logic.formulas import Atom
from kbl.logic.printing import show, show_name
from kbl.logic.terms import Var
from kbl.logic.wording import counted
from kbl.render.markup import Markup, page, scrolling, table, tag
from kbl.render.pictures import to_svg

if TYPE_CHECKING:
    from kbl.learn.discovery.results import Discovery

_LISTED, _WIDEST_MATRIX, _LARGEST_PICTURE = 40, 20, 25


def report(found: Discovery, knowledge_file: str) -> str:
    sections = {
        "The data": _data(found),
        **({"Prediction": _prediction(found.model)} if found.model else {}),
        "Associations": _associations(found),
        "Clusters": _clusters(found),
        "Deviations": _deviations(found),
        "The knowledge": _knowledge(found, knowledge_file),
    }
    anchors = {title: title.split()[-1].lower() for title in sections}
    return page(
        f"What is in {found.prepared.data.table or 'the table'}",
        tag("style", Markup(figures.STYLE)),
        tag("nav", *(tag("a", title, href=f"#{anchor}") for title, anchor in anchors.items())),
        tag("div", *_tiles(found), class_="tiles"),
        _list(found.summary),
        *(tag("section", tag("h2", title), *parts, id=anchors[title]) for title, parts in sections.items()),
    )


def _note(text: str) -> Markup:
    return tag("p", text, class_="note")


def _list(lines: Sequence[str]) -> Markup:
    return tag("ul", *(tag("li", line) for line in lines))


def _capped(header: Sequence[str], rows: Sequence[Sequence[object]], noun: str) -> Iterator[Markup]:
    yield table(header, rows[:_LISTED])
    if len(rows) > _LISTED:
        rest = table(header, rows[_LISTED : 25 * _LISTED])
        yield tag("details", tag("summary", f"{counted(len(rows) - _LISTED, f'more {noun}')}"), rest)


def _tiles(found: Discovery) -> Iterator[Markup]:
    prepared = found.prepared
    yield tile(f"{len(found.transactions):,}", f"rows, with {counted(len(prepared.data.attributes), 'attribute')}")
    if found.model:
        yield tile(f"{found.model.accuracy():.1%}", f"right on {'held-out' if prepared.held_out else 'training'} rows")
    verdict = "confirmed" if prepared.held_out else "untested"
    yield tile(sum(one.verdict == verdict for one in found.associations.values()), f"associations {verdict}")
    if isinstance(found.clusters, Model):
        yield tile(len(found.clusters.data.classes.values), "clusters")
    yield tile(f"{len(found.deviations.details['deviations']):,}", "rows that break a strong rule")


def _data(found: Discovery) -> Iterator[Markup]:
    data, among = found.prepared.data, found.transactions
    cuts = {item.family.name: item.family.values for item in among.items if item.family.kind == "bands"}
    rows = [
        (
            tag("b", column.name, *[tag("span", "target", class_="chip")] * (column is data.target)),
            column.kind if column.plain else "derived",
            figures.share((column.codes == EMPTY).mean()) if (column.codes == EMPTY).any() else "",
            len(column.values),
            figures.histogram(column),
            figures.typical(column),
            ", ".join(map(show, cuts.get(column.name, ()))),
        )
        for column in (*filter(None, [data.target]), *data.attributes)
    ]
    yield from _capped(["Column", "Type", "Empty", "Values", "Shape", "Typical", "Bands cut at"], rows, "column")
    yield tag("h3", "Cleaning")
    yield _list([*dict.fromkeys([*data.notes, *among.notes]), *found.prepared.remarks] or ["Nothing needed cleaning."])


def _prediction(model: Model) -> Iterator[Markup]:
    classes, held = model.data.classes, not model.training.all()
    yield _note(f"Read from the top: the first rule that fits a row decides the value of {show_name(classes.name)}.")
    rows = [
        (
            number,
            words(rule.conditions, model.data) or tag("i", "otherwise" if number > 1 else "always"),
            tag("b", show(classes.values[rule.label])),
            ratio(rule.covers - rule.errors, rule.covers),
            *[ratio(tested.covers - tested.errors, tested.covers)] * held,
        )
        for number, (rule, tested) in enumerate(zip(model.rules, model.tested_rules(), strict=True), 1)
    ]
    yield from _capped(["", "If", "Then", "Right on mined rows", *["Right on held-out rows"] * held], rows, "rule")
    if len(classes.values) <= _WIDEST_MATRIX:
        yield tag("h3", f"Stated class and answer, on {'held-out' if held else 'training'} rows")
        yield figures.matrix(list(map(show, classes.values)), model.confusion())


def _associations(found: Discovery) -> Iterator[Markup]:
    if not found.associations:
        yield _note("Nothing goes together often enough to make a rule.")
        return
    yield _note(
        "These are tendencies, not facts. Support is the share of rows with both sides. Confidence is how often the "
        "right side holds where the left does, and lift how many times commoner that is than usual. A rule is "
        "confirmed if, on the held-out rows, its lift is clearly above 1 and its confidence has not clearly fallen. "
        "One that is not confirmed is left out of the knowledge."
    )
    rows = []
    for label, one in found.associations.items():
        conditions, conclusion = one.mined.sides(found.transactions)
        rows.append(
            (
                tag("span", label, class_="note"),
                figures.joined(map(str, conditions)),
                tag("b", str(conclusion)),
                figures.share(one.mined.support),
                meter(one.mined.confidence),
                f"{one.mined.lift:.2f}",
                ratio(one.held_out.holds, one.held_out.covers),
                tag("span", one.verdict, class_=f"chip {one.verdict.split()[0]}"),
            )
        )
    yield table(["", "If", "Then likely", "Support", "Confidence", "Lift", "On held-out rows", ""], rows)


def _clusters(found: Discovery) -> Iterator[Markup]:
    model, target = found.clusters, found.prepared.data.target
    if isinstance(model, str):
        yield _note(model)
        return
    tested = "training" if model.training.all() else "held-out"
    yield _note(
        f"{model.learned.comments[0]} The rules put {model.accuracy():.1%} of {tested} rows in their own cluster."
    )
    cards = []
    for code, number in enumerate(model.data.classes.values):
        members = model.data.classes.codes == code
        rules = [rule for rule in model.rules if rule.label == code]
        described = [tag("p", words(rule.conditions, model.data) or "every row", class_="rule") for rule in rules[:3]]
        cards.append(
            tag(
                "div",
                tag("h3", f"Cluster {show(number)}"),
                tag("p", ratio(int(np.sum(members)), len(members)), " of the rows"),
                _list(traits(model.data.attributes, members) + (traits([target], members, 0) if target else [])),
                *described,
                *[_note(f"and {counted(len(rules) - 3, 'more rule')}")] * (len(rules) > 3),
                class_="card",
            )
        )
    yield tag("div", *cards, class_="cards")
    if 1 < len(graph := model.learned.details["graph"]) <= _LARGEST_PICTURE:
        yield tag("details", tag("summary", "The rules as a tree"), scrolling(to_svg(graph)))


def _deviations(found: Discovery) -> Iterator[Markup]:
    deviations = found.deviations.details["deviations"]
    if not deviations:
        yield _note("No row breaks a strong rule.")
        return
    yield _note("Each of these rows breaks a rule that at least nine in ten keep. It may be a slip, or a special case.")
    rows = [
        (
            tag("b", show(one.key)),
            one.found,
            tag("span", one.label, class_="note"),
            one.rule,
            ratio(one.holds, one.covers),
        )
        for one in deviations[: 25 * _LISTED]
    ]
    yield from _capped(["Row", "Has", "", "Against the rule", "Which holds for"], rows, "row")


def _knowledge(found: Discovery, knowledge_file: str) -> Iterator[Markup]:
    yield _note(f"The findings are rules in {knowledge_file}. Load them beside any table with these columns, and ask:")
    names = {"likely": ("column", "value", "confidence"), "deviates": ("column", "expected")}
    heads = (learned.rules[-1].heads[0].name for learned in found.findings)
    goals = (Atom(name, tuple(map(Var, ("row", *names.get(name, ["value"]))))) for name in heads)
    yield tag("pre", *(tag("div", shlex.join(["kbl", "query", knowledge_file, "TABLE", "-q", str(g)])) for g in goals))
    text = tag("pre", *(tag("div", line or " ") for line in str(found).splitlines()))
    yield tag("details", tag("summary", f"The text of {knowledge_file}"), text)
