"""Writes a knowledge base in another system's language. What that system cannot express exactly is refused."""

from __future__ import annotations

from importlib.util import find_spec

from kbl.export.asp import to_asp
from kbl.export.prolog import to_prolog
from kbl.export.refusals import ExportError
from kbl.logic.memory import collector_paused
from kbl.store.state import State

__all__ = ["ExportError", "export"]

DIALECTS = ("sqlite", "duckdb", "postgres", "spark")


@collector_paused()
def export(state: State, to: str, dialect: str | None = None) -> str:
    """`to` is prolog, asp or sql. SQL needs one of `DIALECTS`."""
    if to not in ("prolog", "asp", "sql"):
        raise ExportError.of("bad-target", f"cannot export to {to!r}", hint="choose prolog, asp or sql")
    if to != "sql":
        if dialect is not None:
            raise ExportError.of("bad-dialect", f"{to} has no dialects", hint="leave the dialect out")
        return to_prolog(state) if to == "prolog" else to_asp(state)
    if dialect not in DIALECTS:
        message = f"there is no SQL dialect {dialect!r}" if dialect else "SQL needs a dialect"
        raise ExportError.of("bad-dialect", message, hint=f"give --dialect with one of {', '.join(DIALECTS)}")
    if not find_spec("sqlglot"):
        raise ExportError.of("missing-extra", "exporting SQL needs sqlglot", hint="pip install 'kbl[sql]'")
    from kbl.export.sql.script import to_sql

    return to_sql(state, dialect)
