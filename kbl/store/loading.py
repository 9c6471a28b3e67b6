"""Reads files, and the files that they name, into a draft."""

from __future__ import annotations

from itertools import groupby
from pathlib import Path

from kbl.logic import statements as st
from kbl.logic.errors import InputError, Place
from kbl.store.draft import Draft
from kbl.syntax.parser import parse
from kbl.tables.reading import TABLE_SUFFIXES, read_table
from kbl.tables.text import read_text

_NAMING_FILES = (st.Include, st.FactsFile, st.TableFile)


def load_file(draft: Draft, path: Path, key: str | None = None, named_at: Place | None = None) -> None:
    """A rule file or a table; each is read once, however often it is named."""
    if path.resolve() in draft.files:
        return
    draft.files += (path.resolve(),)
    suffix = path.suffix.lower()
    if suffix in TABLE_SUFFIXES:
        _follow(draft, st.TableFile(path.stem, path.name, key, place=named_at), path.parent)
    else:
        load_text(draft, read_text(path, named_at), str(path), path.parent, prolog=suffix == ".pl")


def load_text(draft: Draft, text: str, name: str = "<text>", folder: Path | None = None, prolog: bool = False) -> None:
    """Paths are relative to `folder`. With none, the text cannot read files."""
    parsed = parse(text, name, prolog)
    draft.diagnostics += parsed.diagnostics
    for names_file, statements in groupby(parsed.statements, lambda statement: isinstance(statement, _NAMING_FILES)):
        if not names_file:
            draft.add(statements)
            continue
        for statement in statements:
            try:
                _follow(draft, statement, folder)  # type: ignore[arg-type]
            except InputError as error:
                draft.diagnostics += error.diagnostics


def _follow(draft: Draft, statement: st.Include | st.FactsFile | st.TableFile, folder: Path | None) -> None:
    place = statement.place
    if folder is None:
        raise InputError.of("no-files", "text given directly cannot read files", place, "load the file with kb.load")
    path = folder / statement.path
    if isinstance(statement, st.Include):
        load_file(draft, path, named_at=place)
        return
    from kbl.store import tabular  # imports NumPy

    if isinstance(statement, st.TableFile):
        tabular.add_table(draft, statement.name, read_table(path, named_at=place), statement.key, place)
    else:
        table = read_table(path, header=statement.columns is not None, named_at=place)
        tabular.add_rows(draft, statement.pred, table, statement.columns, place)
