"""The commands that learn: learn, score and discover."""

from __future__ import annotations

import inspect
import textwrap
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

from kbl import learn as learners
from kbl.logic.errors import InputError
from kbl.logic.learned import Learned
from kbl.logic.wording import counted
from kbl.shell.options import UsageError, suggestion
from kbl.shell.session import Session
from kbl.store.writing import refuse_guess, write_atomically
from kbl.tables.text import read_text

Target = Annotated[str, "the column or predicate to learn; for ebg, the example"]
CLASSIFIERS = ("id3", "c45", "rules", "perceptron", "backprop")
PREVIEW_LINES = 20


class Method(str):
    """The name of a learner. It is one word, where plain `str` would take the rest of a `:command`."""

    def __init__(self, word: str) -> None:
        if word not in learners.METHODS:
            hint = suggestion(word, learners.METHODS) or f"choose one of {', '.join(learners.METHODS)}"
            raise UsageError.of("usage", f"there is no method {word}", hint=hint)


def learner_in(words: Sequence[str]) -> Callable[..., Learned] | None:
    return next((getattr(learners, word) for word in words if word in learners.METHODS), None)


def learn(
    session: Session,
    method: Annotated[Method, "\n".join(textwrap.wrap(", ".join(learners.METHODS)))],
    target: Target = "",
    *,
    into: Annotated[Path | None, "put the rules in this .kb file, and keep what else is there"] = None,
    trace: Annotated[bool, "show the learner's steps"] = False,
    cv: Annotated[int | None, "also cross-validate, with this many folds"] = None,
    output: Annotated[Path | None, "draw the tree or network: .svg, .html, .dot or .txt"] = None,
    curve: Annotated[Path | None, "draw the error curve: .svg"] = None,
    **options: Any,
) -> None:
    """Learn rules. `learn METHOD --help` describes a method and its own options."""
    kb, console, learner = session.kb, session.console, getattr(learners, method)
    for path, suffix in ((into, ".kb"), (curve, ".svg")):
        if path and path.suffix.lower() != suffix:
            raise UsageError.of("usage", f"{path} should be a {suffix} file")
    if cv is not None:
        if method not in CLASSIFIERS:
            raise UsageError.of("usage", f"{method} cannot be cross-validated", hint=f"use {', '.join(CLASSIFIERS)}")
        from kbl.learn.tabular.scoring import cross_validate

        console.note(cross_validate(kb, target or None, method, cv, progress=console.progress(), **options))
    learned = learner(kb, target or None, **options, **_progress(session, learner))
    if trace:
        console.note("\n".join(learned.trace))
    console.say(learned)
    if into:
        from kbl.shell.merging import merged

        text, remarks = merged(read_text(into, None, refuse_guess) if into.exists() else "", str(into), learned)
        write_atomically(session.destination(into, keeps_text=True), [text])
        console.report(remarks)
        console.note(f"wrote {counted(len(learned), 'rule')} into {into}")
    if output:
        session.write_picture(_detail(learned, "graph", "picture"), output)
    if curve:
        from kbl.render.charts import line_chart

        series = {"training": _detail(learned, "curve", "error curve")}
        session.write(curve, line_chart(series, "pass", learned.details.get("curve_label", "error")))
    if session.lasting:
        _adopt(session, learned)


def _progress(session: Session, function: Callable[..., Any]) -> dict[str, Any]:
    return {"progress": session.console.progress()} if "progress" in inspect.signature(function).parameters else {}


def _detail(learned: Learned, name: str, meaning: str) -> Any:
    if name not in learned.details:
        raise InputError.of("no-picture", f"{learned.method} has no {meaning} to draw")
    return learned.details[name]


def _adopt(session: Session, learned: Learned) -> None:
    """The preview hides stated cells, so most of it repeats the training rows; those are only counted."""
    changes, facts = session.kb.preview(learned), session.kb.state.facts
    news = [atom for atom in changes.added if atom.args not in facts.get(atom.pred, ())]
    lines = replace(changes, added=news).lines(PREVIEW_LINES)
    if repeated := len(changes.added) - len(news):
        lines.insert(0, f"the rules reproduce {counted(repeated, 'stated fact')}")
    session.kb.add(learned)
    session.console.report(session.kb.diagnostics)
    session.console.say("\n".join(f"% {line}" for line in lines))
    session.console.acknowledge(f"added {counted(len(learned), 'rule')}; :undo takes them back")


def score(session: Session, target: Annotated[str, "the column that holds the right answers"]) -> None:
    """Score the rules against a labelled table: accuracy and confusion matrix."""
    from kbl.learn.tabular.scoring import score

    session.console.say(score(session.kb, target))


def discoverer(words: Sequence[str] = ()) -> Callable[..., Any]:
    from kbl.learn.discovery.process import discover

    return discover


def discover(
    session: Session,
    target: Annotated[str, "the column to predict, if any"] = "",
    *,
    output: Annotated[Path | None, "write the report to this .html file, and its rules beside it"] = None,
    **options: Any,
) -> None:
    """Profile a table, clean it, mine it, and report."""
    found = discoverer()(session.kb, target or None, **options, progress=session.console.progress())
    session.console.say("\n".join(found.summary))
    if output:
        session.console.note(f"wrote {output} and {found.save(session.destination(output))}")
