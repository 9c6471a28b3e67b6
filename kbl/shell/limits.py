"""Shows and changes the limits of a session."""

from __future__ import annotations

from dataclasses import asdict, replace
from typing import Annotated, Any

from kbl.logic.errors import InputError
from kbl.shell.console import table
from kbl.shell.options import UsageError
from kbl.shell.session import Session


def limit(session: Session, setting: Annotated[str, "such as seconds=10"] = "") -> None:
    """Show the limits, or change one."""
    if setting and session.script:
        raise InputError.of("script-limit", "a file cannot change the limits", hint=f"run it with --limit {setting}")
    if setting:
        set_limit(session, setting)
    else:
        limits = asdict(session.kb.limits).items()
        session.console.say(table((name, "none" if amount is None else f"{amount:,}") for name, amount in limits))


def set_limit(session: Session, setting: str) -> None:
    limits, (name, _, text) = session.kb.limits, setting.replace("=", " ").partition(" ")
    try:
        number = float(text.replace(",", ""))
        amount: Any = number if name == "seconds" else int(number)
    except (ValueError, OverflowError):
        amount = 0
    if name not in asdict(limits) or not amount > 0:
        hint = f"write NAME=N, with a positive number and one of {', '.join(asdict(limits))}"
        raise UsageError.of("usage", f"{setting} does not set a limit", hint=hint)
    session.kb.limits = replace(limits, **{name: amount})
