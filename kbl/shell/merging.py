"""Puts learnt rules into a file that a person also edits.

Learning the same thing again replaces the earlier rules. To tell its own lines from the person's, kbl ends each block
with a comment that holds four characters of checksum for each line that it wrote.
"""

from __future__ import annotations

import base64
import hashlib
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from kbl.logic import statements as st
from kbl.logic.errors import Diagnostic, Place
from kbl.logic.learned import Learned
from kbl.syntax.parser import parse_statements

_SEAL = "% written by kbl: "


class _Block(NamedTuple):
    place: Place
    last_line: int
    subject: object


def merged(text: str, name: str, learned: Learned) -> tuple[str, list[Diagnostic]]:
    """The new text of the file, and what its owner should know."""
    lines, new = text.removesuffix("\n").split("\n") if text.strip() else [], str(learned).split("\n")
    new[-1] += f"  {_SEAL}{''.join(map(_checksum, new[:-1]))}"
    subject = _subject(learned.origin, learned.rules)
    blocks = [block for block in _blocks(parse_statements(text, name), len(lines)) if block.subject == subject]
    remarks = []
    for block in reversed(blocks):
        start, end = block.place.line - 1, block.last_line
        closing, sealed, seal = lines[end - 1].partition(_SEAL)
        own = set(re.findall("....", seal.partition(" ")[0]))
        while start and lines[start - 1].startswith("%") and _checksum(lines[start - 1]) in own:
            start -= 1
        if sealed:
            inside = [*lines[start : end - 1], closing.replace("@end", ""), seal.partition(" ")[2]]
            kept = [line for line in inside if line.strip() and _checksum(line) not in own]
            kept = [f"% {line}" if line.lstrip().startswith("@learned") else line for line in kept]
            remark = "lines that were added to the earlier rules, or edited, are kept above the new ones"
        else:
            kept = [f"% {line}" for line in lines[start:end] if line.strip() and line not in (*new, "@end")]
            remark = "the earlier rules, which may have been edited, are kept as comments"
        remarks += [Diagnostic("kept-lines", Place(block.place.source), remark, severity="warning")] * bool(kept)
        lines[start:end] = [*kept, *(new if block is blocks[0] else [])]
    if not blocks:
        lines += [""] * bool(lines) + new
    return "".join(f"{line}\n" for line in lines), remarks


def _checksum(line: str) -> str:
    return base64.b64encode(hashlib.blake2b("".join(line.split()).encode(), digest_size=3).digest()).decode()


def _subject(origin: st.Origin, statements: Sequence[st.Statement]) -> object:
    """What was learnt, and how. Rules from another example add to the earlier ones."""
    about = [note for note in origin.notes if note[0] in ("target", "example")]
    concluded = {head.pred for rule in statements if isinstance(rule, st.Rule) for head in rule.heads}
    return origin.method, about or concluded


def _blocks(statements: Sequence[st.Statement], length: int) -> Iterator[_Block]:
    marks = [number for number, one in enumerate(statements) if isinstance(one, st.Origin | st.EndLearned)]
    for first, last in pairwise([*marks, len(statements)]):
        if isinstance(origin := statements[first], st.Origin) and origin.place:
            end = statements[last] if last < len(statements) else None
            last_line = end.place.line - isinstance(end, st.Origin) if end and end.place else length
            yield _Block(origin.place, last_line, _subject(origin, statements[first:last]))
