"""A knowledge base as `.kb` text, which is the only storage format."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

from kbl.logic import statements as st
from kbl.logic.errors import InputError
from kbl.store.edits import retracted, told
from kbl.store.loading import load_roots, real_path, roots_for
from kbl.store.reloading import blank
from kbl.store.state import State
from kbl.store.timeline import Timeline
from kbl.store.writing import refuse_guess, write_atomically
from kbl.syntax.grammar import terminal_pattern
from kbl.syntax.lexer import Lexer
from kbl.syntax.lexer import comments as comment_pattern
from kbl.tables.reading import TABLE_SUFFIXES
from kbl.tables.text import read_text


def save(timeline: Timeline, path: Path) -> None:
    state, target = timeline.state, real_path(path)
    if path.suffix.lower() in (".pl", *TABLE_SUFFIXES):
        raise InputError.of("bad-suffix", f"{path} would not be read back as .kb text", hint="end its name in .kb")
    if target not in state.history.stamps or not target.exists():
        write_atomically(path, _lines(told(state)))
    elif state.history.is_edited(target):
        hint = "reload first, which keeps your changes, or save to another file"
        raise InputError.of("edited-file", f"{path} has been edited since it was read", hint=hint)
    else:
        write_atomically(path, _revised(state, target))
    timeline.saved_edition = state.edition
    if target in state.history.stamps:
        # The file now holds everything, so a later reload must not add the same changes again.
        load_roots(draft := blank(state), roots_for([path]))
        timeline.rebase(draft.commit(from_files=True), target)


def _lines(statements: Iterable[st.Statement]) -> Iterator[str]:
    return (f"{statement}\n" for statement in statements)


def _revised(state: State, target: Path) -> Iterator[str]:
    """What was told is added below the file's own text. If that is not enough, its comments and queries are kept."""
    history, text = state.history, read_text(target, None, refuse_guess)
    files = {statement.place.file for statement in history.statements if statement.place}
    names = {name for name in files for root in history.roots if real_path(root.working_directory / name) == target}
    own = [statement for statement in history.statements if statement.place and statement.place.file in names]
    is_only_root = len(history.roots) == 1 and target == next(iter(history.stamps))
    if is_only_root and not any(retracted(state)):
        yield text if text.endswith("\n") or not text else f"{text}\n"
        blocks = [statement for statement in own if isinstance(statement, st.Origin | st.EndLearned)]
        if blocks and isinstance(blocks[-1], st.Origin):
            yield f"{st.EndLearned()}\n"
        yield from _lines(told(state, history))
        return
    comments = _comments(text)
    for statement in chain(told(state), (other for other in own if isinstance(other, st.Query | st.Command))):
        line = statement.place.line if statement.place and statement.place.file in names else 0
        while comments and comments[0][0] <= line:
            yield f"{comments.popleft()[1]}\n"
        yield f"{statement}\n"
    yield from (f"{comment}\n" for _, comment in comments)


def _comments(text: str) -> deque[tuple[int, str]]:
    """Each with its line."""
    lexer = Lexer(text)
    marks = re.finditer(
        f"{terminal_pattern('STRING', 'LABEL')}|(?P<comment>{comment_pattern(False).pattern})", lexer.text
    )
    spans = (mark.span() for mark in marks if mark["comment"])
    return deque((lexer.place(start).line, lexer.source.text[start:end].rstrip()) for start, end in spans)
