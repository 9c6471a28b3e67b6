"""The commands about rule files as text: check, fmt and export."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal

from kbl.logic.errors import Diagnostic, InputError, KblError
from kbl.logic.statements import Statement
from kbl.logic.wording import counted
from kbl.shell.calling import DONE, FAULTY, attempt
from kbl.shell.listing import json_text
from kbl.shell.options import UsageError
from kbl.shell.session import Files, Key, Session
from kbl.store.writing import refuse_guess, write_atomically
from kbl.syntax.parser import parse_statements
from kbl.tables.reading import TABLE_SUFFIXES
from kbl.tables.text import read_text


def check(session: Session, files: Files = (), *, key: Key = None, format: Literal["text", "json"] = "text") -> int:
    """Report mistakes, broken constraints and contradictions."""
    if not (files or session.lasting):
        raise UsageError.of("usage", "name the files to check", hint="see `kbl check --help`")
    kb, found = session.kb.copy(), []
    try:
        kb.load(*files, key=key)
        found += kb.diagnostics if files else []
        found += kb.check()
    except KblError as error:
        found += error.diagnostics
    found.sort(key=_position)
    errors, warnings = (sum(one.severity == severity for one in found) for severity in ("error", "warning"))
    if format == "json":
        session.console.say(json_text(list(map(_as_json, found))))
    else:
        for diagnostic in found:
            session.console.say(diagnostic)
        session.console.note(f"{counted(errors, 'error')}, {counted(warnings, 'warning')}" if found else "no problems")
    return FAULTY if errors else DONE


def _position(diagnostic: Diagnostic) -> tuple[str, int, int]:
    return (place.file, place.line, place.column) if (place := diagnostic.place) else ("", 0, 0)


def _as_json(diagnostic: Diagnostic) -> dict[str, Any]:
    place = diagnostic.place
    where = {
        "file": place and place.file,
        "line": (place and place.line) or None,
        "column": (place and place.column) or None,
    }
    return where | {name: getattr(diagnostic, name) for name in ("severity", "code", "message", "hint")}


def fmt(
    session: Session,
    files: Annotated[Sequence[Path], "a .kb or .pl file"],
    *,
    check: Annotated[bool, "change nothing; list the files that would change, and fail if there are any"] = False,
    stdout: Annotated[bool, "print the result and leave the files alone"] = False,
) -> int:
    """Lay files out canonically, in place, comments kept."""
    from kbl.syntax.formatting import format_text

    def format_file(path: Path) -> int:
        if path.suffix.lower() in TABLE_SUFFIXES:
            raise InputError.of("not-rules", f"{path} is a table", hint="fmt takes .kb and .pl files")
        text = read_text(path, None, session.console.note if stdout or check else refuse_guess)
        tidy = format_text(text, str(path), _is_prolog(path))
        if stdout:
            session.console.data([tidy])
        elif tidy != text and check:
            session.console.say(path)
        elif tidy != text:
            write_atomically(path, [tidy])
            session.console.note(f"formatted {path}")
        return FAULTY if check and tidy != text else DONE

    return max(attempt(session.console, partial(format_file, path)) for path in files)


def export(
    session: Session,
    *,
    to: Literal["prolog", "asp", "sql"],
    dialect: Annotated[str | None, "for SQL: sqlite, duckdb, postgres or spark"] = None,
    output: Annotated[Path | None, "write to this file"] = None,
) -> None:
    """Write the rules for another system."""
    from kbl.export import export

    text = export(session.kb.state, to, dialect)
    if output:
        session.write(output, text)
    else:
        session.console.data([text])


def statements_in(path: Path) -> list[Statement]:
    if path.suffix.lower() in TABLE_SUFFIXES:
        return []
    return parse_statements(read_text(path), str(path), _is_prolog(path))


def _is_prolog(path: Path) -> bool:
    return path.suffix.lower() == ".pl"
