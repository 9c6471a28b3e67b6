"""A knowledge base as `.kb` text, which is the only storage format."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path

from kbl.logic import statements as st
from kbl.logic.errors import InputError
from kbl.logic.values import sorted_rows
from kbl.store.state import State


def statements_of(state: State) -> Iterator[st.Statement]:
    vocabulary = state.vocabulary
    emptied = {pred for pred, rows in state.facts.items() if not len(rows) and not pred.role} - vocabulary.declared
    yield from vocabulary.tables
    if vocabulary.inputs or emptied:
        yield st.Declare("input", tuple(sorted(vocabulary.inputs | emptied)))
    if vocabulary.opened:
        yield st.Declare("open", tuple(sorted(vocabulary.opened)))
    if vocabulary.operational:
        yield st.Declare("operational", tuple(sorted(vocabulary.operational)))
    yield from vocabulary.asks.values()
    for origin, rules in groupby(state.rules, lambda rule: rule.origin):
        yield from [origin, *rules, st.EndLearned()] if origin else rules
    yield from state.examples
    yield from (st.Facts(pred, sorted_rows(rows)) for pred, rows in state.facts.items() if len(rows))


def write_atomically(path: Path, pieces: Iterable[str]) -> None:
    """Whatever happens, the file is afterwards the old one or the new one, whole."""
    try:
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".kbl-") as folder:
            draft = Path(folder) / path.name
            with draft.open("w", encoding="utf-8", newline="\n") as file:
                file.writelines(pieces)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
    except OSError as error:
        raise InputError.of(
            "unwritable", f"cannot write {path}: {error.strerror}", hint="the file is unchanged"
        ) from None
