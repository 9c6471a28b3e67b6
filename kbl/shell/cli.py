"""The `kbl` command."""

from __future__ import annotations

import json
import sys
from pathlib import Path

import kbl
from kbl.logic.statements import Query
from kbl.shell.console import Console
from kbl.shell.options import HelpWanted, Parser, UsageError, parameters_of


def main() -> None:
    sys.exit(execute(sys.argv[1:]))


def execute(words: list[str]) -> int:
    console = Console()
    try:
        _run(console, words)
    except HelpWanted as text:
        console.say(text)
    except kbl.KblError as error:
        console.report(error.diagnostics)
        return 2 if isinstance(error, UsageError) else 1
    return 0


def _run(console: Console, words: list[str]) -> None:
    parser = Parser("kbl", "", "kbl --help")
    parser.add_argument("command", choices=["run", "query", "why", "check", "learn"])
    own = []
    if words[:1] == ["learn"]:
        parser.add_argument("method", choices=kbl.learn.METHODS)
        if words[1:] and words[1] in kbl.learn.METHODS:
            own = list(parameters_of(getattr(kbl.learn, words[1]), "progress", "target"))
    for parameter in own:
        parser.add_option(parameter)
    parser.add_argument("files", nargs="+", type=Path)
    for flags in (["-q", "--goal"], ["--key"], ["--target"], ["--format"]):
        parser.add_argument(*flags)
    parser.add_argument("--count", action="store_true")
    parser.add_argument("--trace", action="store_true")
    given = parser.parse_intermixed_args(words)
    kb = kbl.KnowledgeBase()
    statements = kb.load(*given.files, key=given.key)
    console.report(kb.diagnostics)
    if given.command == "learn":
        options = {parameter.name: getattr(given, parameter.name) for parameter in own if parameter.name in given}
        learned = getattr(kbl.learn, given.method)(kb, given.target, **options)
        for line in learned.trace if given.trace else ():
            console.note(line)
        console.say(learned)
    elif given.command == "why":
        why = kb.why(given.goal)
        console.say(json.dumps(why.to_json(), ensure_ascii=False) if given.format == "json" else why)
    elif given.command != "check":
        for goal in [given.goal] if given.goal else [s.goal for s in statements if isinstance(s, Query)]:
            answers = kb.query(goal)
            for line in [len(answers)] if given.count else [answers.truth, *answers, *answers.unknown]:
                console.say(line)
