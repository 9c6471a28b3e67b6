"""A consultation, with a person or with replies from a pipe."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Annotated

from kbl.explain.consultation import Consultation
from kbl.logic.errors import InputError
from kbl.shell.asking import Goal
from kbl.shell.listing import as_text
from kbl.shell.options import UsageError
from kbl.shell.session import Session

_CHANGE = re.compile(r"(?:change|修改)\s*(\d+)\s+(.+)")


def consult(
    session: Session,
    goal: Goal = "",
    *,
    save: Annotated[Path | None, "keep the replies in this file, after each one"] = None,
    resume: Annotated[Path | None, "go on with the consultation in this file"] = None,
    why: Annotated[bool, "explain the result"] = False,
) -> None:
    """Ask for what a query needs, then answer it.

    Besides an answer, a reply may be `why`, `back`, or `change N ANSWER` for an earlier question.
    """
    if bool(goal) == bool(resume):
        raise UsageError.of("usage", "give either a goal or --resume")
    save = save and session.destination(save)
    console, talk = session.console, session.kb.resume(resume) if resume else session.kb.consult(goal)
    while question := talk.question:
        try:
            _reply(session, talk, console.ask(f"{len(talk.replies) + 1}. {question} ({question.hint}) "))
        except InputError as error:
            console.report(error.diagnostics)
        except EOFError:
            break
        if save:
            talk.save(save)
    console.write(as_text(talk.result))
    if why:
        console.explain(talk.explain())


def _reply(session: Session, talk: Consultation, line: str) -> None:
    if change := _CHANGE.fullmatch(line):
        talk.change(int(change[1]), change[2])
    elif reason := talk.answer(line):
        session.console.note(reason)
