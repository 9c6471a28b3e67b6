"""Reads files, and the files that they name, into a draft."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain, groupby
from pathlib import Path

from kbl.logic import statements as st
from kbl.logic.errors import InputError, LimitError, Place
from kbl.logic.formulas import Pred
from kbl.logic.limits import MAX_NESTING
from kbl.store.draft import Draft
from kbl.store.history import Batch, NamingFile, Reading, Root, stamp_of
from kbl.store.table_files import Earlier, Filed, load_table
from kbl.syntax.parser import parse
from kbl.tables.reading import TABLE_SUFFIXES
from kbl.tables.text import read_text


def real_path(path: Path, named_at: Place | None = None) -> Path:
    try:
        return Path(os.path.realpath(path))
    except ValueError as error:
        raise InputError.of("bad-path", f"{str(path)!r} is not a path: {error}", named_at) from None


def roots_for(paths: Iterable[str | os.PathLike[str]], key: str | None = None) -> list[Root]:
    """For rule files and tables that are given directly. `key` names a table's key column."""
    return [Root(_reading(st.Include(os.fspath(path)), key), Path(), Path.cwd()) for path in paths]


def load_text(draft: Draft, text: str, name: str = "<text>", folder: Path | None = None, first_line: int = 1) -> None:
    """Text that is given directly. Its paths are relative to `folder`; with none, it cannot read files."""
    parsed = parse(text, name, first_line=first_line)
    draft.diagnostics += parsed.diagnostics
    add_statements(draft, parsed.statements, folder)


def add_statements(draft: Draft, statements: Sequence[st.Statement], folder: Path | None = None) -> None:
    draft.add(statements)
    if directives := [statement for statement in statements if isinstance(statement, NamingFile)]:
        if folder is None:
            message, hint = "text given directly cannot read files", "load the file with kb.load"
            raise InputError.of("no-files", message, directives[0].place, hint)
        load_roots(draft, [Root(_reading(directive), folder, Path.cwd()) for directive in directives])


def load_roots(draft: Draft, roots: Iterable[Root], earlier: Earlier | None = None) -> list[st.Statement]:
    """Read them, record in the draft's history what they say, and return their statements."""
    before, statements, batches = draft.history, len(draft.statements), len(draft.batches)
    reader, new = _Reader(draft), []
    for root in roots:
        folder = root.folder if root.working_directory == Path.cwd() else root.working_directory / root.folder
        if reader.follow(root.directive, folder, 0):
            new.append(root)
    readings = reader.read_tables(earlier or Earlier())
    said, joined = draft.statements[statements:], _joined(draft.batches[batches:])
    draft.history = replace(
        before,
        roots=(*before.roots, *new),
        stamps=reader.stamps,
        followed=frozenset(reader.followed),
        readings={**before.readings, **readings},
        statements=(*before.statements, *(statement for statement in said if not _is_plain_fact(statement))),
        batches={**before.batches} | {pred: [*before.batches.get(pred, ()), *own] for pred, own in joined.items()},
    )
    return said


class _Reader:
    """A file that cannot be read is noted and passed over, so that one pass finds every problem."""

    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self.followed, self.stamps = set(draft.history.followed), dict(draft.history.stamps)
        self._tables: list[tuple[st.TableFile | st.FactsFile, Path, int]] = []
        """Each with the number of batches that came before it."""
        self._statements, self._batches = len(draft.statements), len(draft.batches)

    def follow(self, directive: NamingFile, folder: Path, depth: int) -> bool:
        """False if it has been followed before, which is what ends a cycle of includes."""
        path, place = folder / directive.path, directive.place
        real = real_path(path, place)
        if (resolved := replace(directive, path=str(real))) in self.followed:
            return False
        self.followed.add(resolved)
        try:
            self._admit(path, real, place, depth)
            if isinstance(resolved, st.Include):
                self._include(path, place, depth)
            else:
                self._tables.append((resolved, path, len(self._draft.batches)))
        except InputError as error:
            self._draft.diagnostics += error.diagnostics
        return True

    def read_tables(self, earlier: Earlier) -> dict[NamingFile, Reading]:
        """They come last, so that a `@columns` anywhere can settle their types."""
        draft, readings, stated = self._draft, dict[NamingFile, Reading](), len(self._draft.batches)
        for directive, path, before in self._tables:
            statements = [*draft.history.statements, *draft.statements[self._statements :]]
            batches = [*chain(*draft.history.batches.values()), *draft.batches[self._batches :]]
            filed = Filed(statements, batches, draft.batches[before:stated])
            try:
                readings[directive] = load_table(draft, directive, path, filed, earlier)
            except InputError as error:
                draft.diagnostics += error.diagnostics
        return readings

    def _admit(self, path: Path, real: Path, place: Place | None, depth: int) -> None:
        stamp, most = self.stamps.setdefault(real, stamp_of(real)), self._draft.limits.file_bytes
        if stamp and place and not real.is_file():  # a pipe or a device may never end
            raise InputError.of("unreadable", f"cannot read {path}: it is not an ordinary file", place, "name a file")
        if stamp and stamp.size > most:
            message = f"{path} has {stamp.size:,} bytes, and a file may have {most:,}"
            raise LimitError.of("limit", message, place, "split the file, or raise the limit `file_bytes`")
        if depth > MAX_NESTING:
            raise LimitError.of("limit", f"includes may nest {MAX_NESTING} deep", place, "include them from one file")

    def _include(self, path: Path, place: Place | None, depth: int) -> None:
        parsed = parse(read_text(path, place), str(path), path.suffix.lower() == ".pl")
        self._draft.diagnostics += parsed.diagnostics
        for names_file, statements in groupby(parsed.statements, lambda statement: isinstance(statement, NamingFile)):
            if names_file:
                for directive in statements:
                    self.follow(_reading(directive), path.parent, depth + 1)  # type: ignore[arg-type]
            else:
                self._draft.add(statements)


def _reading(directive: NamingFile, key: str | None = None) -> NamingFile:
    """To include a table is to read it as one that is named after its file."""
    path = Path(directive.path)
    if isinstance(directive, st.Include) and path.suffix.lower() in TABLE_SUFFIXES:
        return st.TableFile(path.stem, directive.path, key, place=directive.place)
    return directive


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
