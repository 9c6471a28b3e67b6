"""Splits a `:command` line, in which a goal stands as it is typed anywhere else, with its spaces and quotes."""

from __future__ import annotations

import re
from collections.abc import Iterator

from kbl.shell.options import NEGATIVE

QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|“[^”]*”|‘[^’]*’"""
_WORD = re.compile(rf"\s*((?:{QUOTED}|\S)+)")
_OPTION = re.compile(r"--[a-z].*|-[a-z]")
_COMMENT = re.compile(r"[%#](?!\s*[\d?(])")  # `?x % 2` is left for the parser to refuse


class Word(str):
    """Without the quotes around it. `typed` is the word as it stood, with the space before it."""

    typed: str


def split_words(line: str) -> Iterator[Word]:
    """Up to a comment. Inside brackets nothing is an option."""
    depth = 0
    for match in _WORD.finditer(line):
        text = match[1]
        if _COMMENT.match(line, match.start(1)):
            return
        bare = re.sub(QUOTED, "", text)
        if re.fullmatch(QUOTED, text):
            text = text[1:-1]
        elif text.startswith("-") and not NEGATIVE.match(text) and (depth or not _OPTION.fullmatch(text)):
            text = f" {text}"  # a sign or an arrow, which argparse would take for an option
        depth += len(re.findall(r"[(\[{（]", bare)) - len(re.findall(r"[)\]}）]", bare))
        word = Word(text)
        word.typed = match[0]
        yield word
