"""A Pygments lexer for the REPL, notebooks and docs."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, ClassVar

from pygments.lexer import RegexLexer
from pygments.token import Comment, Keyword, Name, Number, Operator, Punctuation, String, Text, Whitespace

from kbl.logic.printing import QUOTES
from kbl.syntax.grammar import terminal_pattern as either
from kbl.syntax.lexer import ascii_forms


class KblLexer(RegexLexer):
    name = "kbl"
    aliases: ClassVar[list[str]] = ["kbl", "kb"]
    filenames: ClassVar[list[str]] = ["*.kb"]

    tokens: ClassVar[dict[str, list[Any]]] = {
        "root": [
            (r"\n|[^\S\n]+", Whitespace),
            (either("COMMENT", "HASH_COMMENT") + r"|/\*[\s\S]*", Comment),
            (either("STRING") + f"|[{QUOTES}].*", String),
            (rf"^:\w+|@\w*|{either('PROLOG_DECLARE')}", Keyword),
            (f"^(?:{either('LABEL')})", Name.Label),
            (rf"(?![a-z][0-9]*-|not\b){either('NAME')}(?:-\w+)*(?=\()", Name.Function),
            (rf"{either('NAME')}(?=\{{)", Name.Builtin),
            (
                either("_AND", "_OR", "NOT", "IMPLIES", "IF", "NECK", "BOTTOM", "_PROLOG_QUESTION") + "|[∀∃]",
                Operator.Word,
            ),
            (either("COMPARE", "IN", "PLUS", "MINUS", "POWER", "TIMES", "SLASH"), Operator),
            (either("VARIABLE") + r"|(?:_|[a-z][0-9]*)\b", Name.Variable),
            (either("NUMBER"), Number),
            (either("NAME"), Name),
            (r"[()\[\]{},.:|?]", Punctuation),
            (r".", Text),
        ]
    }

    def get_tokens_unprocessed(self, text: str, stack: Any = ("root",)) -> Iterator[tuple[int, Any, str]]:
        for start, kind, word in super().get_tokens_unprocessed(ascii_forms(text), stack):
            yield start, kind, text[start : start + len(word)]
