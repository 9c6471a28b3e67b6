"""Reads files, and the files that they name, into a draft."""

from __future__ import annotations

import os
from dataclasses import replace
from itertools import groupby
from pathlib import Path

from kbl.logic import statements as st
from kbl.logic.errors import InputError, LimitError, Place
from kbl.logic.formulas import Pred
from kbl.logic.limits import MAX_NESTING
from kbl.store.draft import Draft
from kbl.store.history import Batch, NamingFile, Root, stamp_of
from kbl.syntax.parser import parse
from kbl.tables.reading import TABLE_SUFFIXES, read_table
from kbl.tables.text import read_text


def real_path(path: Path, named_at: Place | None = None) -> Path:
    try:
        return Path(os.path.realpath(path))
    except ValueError as error:
        raise InputError.of("bad-path", f"{str(path)!r} is not a path: {error}", named_at) from None


def load_file(draft: Draft, path: Path, key: str | None = None) -> None:
    """A rule file or a table. `key` names a table's key column."""
    load_root(draft, _reading(st.Include(str(path)), key), Path())


def load_root(draft: Draft, directive: NamingFile, folder: Path) -> None:
    """Follow a directive that stands in no file, and record what it brings."""
    before, statements, batches = draft.history, len(draft.statements), len(draft.batches)
    _follow(draft, directive, folder, 0)
    if draft.history is not before:
        said = [new for new in draft.statements[statements:] if not _is_plain_fact(new)]
        draft.history = replace(
            draft.history,
            roots=(*before.roots, Root(directive, folder, Path.cwd())),
            statements=(*before.statements, *said),
            batches={**before.batches}
            | {pred: [*before.batches.get(pred, ()), *new] for pred, new in _joined(draft.batches[batches:]).items()},
        )


def load_text(draft: Draft, text: str, name: str = "<text>", folder: Path | None = None) -> None:
    """Text that is given directly. Its paths are relative to `folder`; with none, it cannot read files."""
    _add_text(draft, text, name, folder, 0)


def _add_text(draft: Draft, text: str, name: str, folder: Path | None, depth: int) -> None:
    parsed = parse(text, name, depth > 0 and name.lower().endswith(".pl"))
    draft.diagnostics += parsed.diagnostics
    for names_file, statements in groupby(parsed.statements, lambda statement: isinstance(statement, NamingFile)):
        if not names_file:
            draft.add(statements)
            continue
        for directive in statements:
            assert isinstance(directive, NamingFile)
            if folder is None:
                message, hint = "text given directly cannot read files", "load the file with kb.load"
                raise InputError.of("no-files", message, directive.place, hint)
            try:
                if depth:
                    _follow(draft, _reading(directive), folder, depth)
                else:
                    load_root(draft, _reading(directive), folder)
            except InputError as error:
                draft.diagnostics += error.diagnostics


def _reading(directive: NamingFile, key: str | None = None) -> NamingFile:
    """To include a table is to read it as one that is named after its file."""
    path = Path(directive.path)
    if isinstance(directive, st.Include) and path.suffix.lower() in TABLE_SUFFIXES:
        return st.TableFile(path.stem, directive.path, key, place=directive.place)
    return directive


def _follow(draft: Draft, directive: NamingFile, folder: Path, depth: int) -> None:
    """Each directive is followed once, however often it is given, so a cycle of includes ends."""
    path, place, history = folder / directive.path, directive.place, draft.history
    real = real_path(path, place)
    if (resolved := replace(directive, path=str(real))) in history.followed:
        return
    stamp = stamp_of(real)
    draft.history = replace(history, followed=history.followed | {resolved}, stamps={**history.stamps, real: stamp})
    if stamp and place and not real.is_file():
        raise InputError.of("unreadable", f"cannot read {path}: it is not an ordinary file", place, "check the path")
    if stamp and stamp.size > draft.limits.file_bytes:
        message = f"{path} has {stamp.size:,} bytes, and a file may have {draft.limits.file_bytes:,}"
        raise LimitError.of("limit", message, place, "split the file, or raise the limit `file_bytes`")
    if depth > MAX_NESTING:
        raise LimitError.of("limit", f"includes may nest {MAX_NESTING} deep", place, "include them from one file")
    if isinstance(directive, st.Include):
        _add_text(draft, read_text(path, place), str(path), path.parent, depth + 1)
        return
    from kbl.store import tabular  # imports NumPy

    if isinstance(directive, st.TableFile):
        tabular.add_table(draft, directive.name, read_table(path, named_at=place), directive.key, place)
    else:
        table = read_table(path, header=directive.columns is not None, named_at=place)
        tabular.add_rows(draft, directive.pred, table, directive.columns, place)


def _is_plain_fact(statement: st.Statement) -> bool:
    return isinstance(statement, st.Facts) or (isinstance(statement, st.Fact) and not statement.label)


def _joined(batches: list[Batch]) -> dict[Pred, list[Batch]]:
    """One batch for each predicate and rule file, so that citing a fact searches few."""
    groups: dict[tuple[Pred, object], list[Batch]] = {}
    for batch in batches:
        groups.setdefault((batch.pred, batch if batch.table_rows else batch.source), []).append(batch)
    joined: dict[Pred, list[Batch]] = {}
    for (pred, _), (batch, *more) in groups.items():
        if more:
            rows = [row for part in (batch, *more) for row in part.rows]
            batch = Batch(pred, rows, batch.source, [line for part in (batch, *more) for line in part.lines])
        joined.setdefault(pred, []).append(batch)
    return joined
