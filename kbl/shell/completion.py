"""What Tab offers: commands, their options, learners, paths, directives, symbols, predicates and variables."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from prompt_toolkit.completion import CompleteEvent, Completer, Completion, PathCompleter
from prompt_toolkit.document import Document

from kbl.knowledge import KnowledgeBase
from kbl.learn import METHODS
from kbl.logic.printing import show_pred
from kbl.shell.calling import parameters_for
from kbl.shell.changing import predicates_of
from kbl.shell.commands import commands_in, find_command
from kbl.shell.options import flag_of, summary

SYMBOLS = {
    "&": "∧",
    "&&": "∧",
    "||": "∨",
    "->": "→",
    "<=": "≤",
    ">=": "≥",
    "!=": "≠",
    "\\and": "∧",
    "\\or": "∨",
    "\\not": "¬",
    "\\to": "→",
    "\\forall": "∀",
    "\\exists": "∃",
    "\\in": "∈",
    "\\notin": "∉",
    "\\bot": "⊥",
}
_DIRECTIVES = "include facts table columns input open closed ask operational function predicate example"
_PATH = re.compile(
    r"""(?:^\s*:(?:load|run|save)\s(?:.*\s)?|(?:-o|--into|--save|--resume)\s+|(?:@include|from)\s+")(\S*)$"""
)
_LAST_WORD = re.compile(r"(?:^\s*:|--|[@?\\])?(?:\w[\w-]*)?$")


class KblCompleter(Completer):
    def __init__(self, kb: KnowledgeBase) -> None:
        self._kb = kb

    def get_completions(self, document: Document, complete_event: CompleteEvent) -> Iterator[Completion]:
        before = document.text_before_cursor
        if path := _PATH.search(before):
            yield from PathCompleter().get_completions(Document(path[1]), complete_event)
            return
        word = _LAST_WORD.findall(before)[0].lstrip()
        for name, text, meaning in self._candidates(word, before.removesuffix(word)):
            if name.startswith(word):
                yield Completion(text, -len(word), display=name, display_meta=meaning)

    def _candidates(self, word: str, before: str) -> Iterable[tuple[str, str, str]]:
        """The name by which each is found, the text that it puts in, and what it means."""
        commands, earlier = {name: find_command(name, "repl") for name in commands_in("repl")}, before.split()
        if word.startswith(":") or earlier == [":help"]:
            colon = word[:1] if word.startswith(":") else ""
            return [(colon + name, f"{colon}{name} ", summary(command.function)) for name, command in commands.items()]
        if word.startswith("--") and earlier and (command := commands.get(earlier[0][1:])):
            options = [option for option in parameters_for(command, earlier[1:]) if option.kind is option.KEYWORD_ONLY]
            return [(flag, f"{flag} ", "") for flag in map(flag_of, options)]
        if earlier == [":learn"]:
            return [(method, f"{method} ", "") for method in METHODS]
        if word.startswith("@"):
            return [(f"@{name}", f"@{name} ", "") for name in _DIRECTIVES.split()]
        if word.startswith("\\"):
            return [(name, symbol, symbol) for name, symbol in SYMBOLS.items()]
        if word.startswith("?"):
            return [(name, name, "") for name in dict.fromkeys(re.findall(r"\?\w+", before))]
        return self._predicates(bare=earlier[:1] in ([":learn"], [":score"], [":discover"], [":list"]))

    def _predicates(self, bare: bool) -> Iterator[tuple[str, str, str]]:
        for pred in predicates_of(self._kb):
            signature = show_pred(pred)
            yield pred.name, signature.rpartition("/")[0] + "(" * (pred.arity > 0 and not bare), signature
