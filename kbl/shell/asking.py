"""The commands that ask: query, why and whatif."""

from __future__ import annotations

from typing import Annotated, Literal

from kbl.explain.answers import Answers
from kbl.logic.statements import Query
from kbl.logic.wording import counted
from kbl.shell.options import UsageError
from kbl.shell.session import Picture, Session

Goal = Annotated[str, "a query, such as 'parent(tom, ?who)'"]


def query(
    session: Session,
    goal: Goal,
    *,
    count: Annotated[bool, "print only the number of yes answers"] = False,
    format: Literal["text", "json", "csv"] = "text",
) -> None:
    """Answer a query: yes, no or unknown."""
    answers, console = _answers(session, goal), session.console
    if count:
        console.say(len(answers))
        return
    from kbl.shell import listing

    if format == "text":
        console.write(listing.as_text(answers))
    elif format == "json":
        console.write(listing.as_json(answers))
    else:
        console.data(listing.as_csv(answers))
        if answers.variables and answers.unknown:
            console.note(f"left out: {counted(len(answers.unknown), 'unknown answer')}, which --format json lists")


def answer(session: Session, goal: Query) -> None:
    """A query that stands in a file or at the prompt."""
    from kbl.shell.listing import as_text

    answers = _answers(session, goal)
    session.console.write(as_text(answers))
    if len(answers) > 5:
        session.console.acknowledge(counted(len(answers), "answer"))


def _answers(session: Session, goal: str | Query) -> Answers:
    answers = session.kb.query(goal)
    session.console.report(hint for hint in answers.hints if hint not in session.kb.diagnostics)
    return answers


def why(
    session: Session,
    goal: Goal,
    *,
    format: Literal["text", "json"] = "text",
    output: Picture = None,
    first: Annotated[int, "how many answers to explain"] = 20,
) -> None:
    """Explain a yes, a no or an unknown."""
    _answers(session, goal)
    explanation = session.kb.why(goal, first)
    if output:
        session.write_picture(explanation.graph, output)
    if format == "json":
        from kbl.shell.listing import json_text

        session.console.say(json_text(explanation.to_json()))
    elif not output:
        session.console.explain(explanation)


def whatif(
    session: Session,
    given: Annotated[str, "facts or rules to suppose"] = "",
    *,
    without: Annotated[str, "facts or rules to leave out"] = "",
    goal: Annotated[str, "answer this query instead"] = "",
) -> None:
    """Show which conclusions would change, and change nothing."""
    if not (given or without):
        raise UsageError.of("usage", "say what to suppose, or what to leave out")
    supposed = session.kb.suppose(given, without)
    session.console.report(supposed.diagnostics)
    if goal:
        query(Session(supposed, session.console), goal)
    else:
        session.console.say(session.kb.what_if(given, without))
