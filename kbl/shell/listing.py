"""Answers as an aligned table, as JSON and as CSV.

Each distinct value of a column is formatted once, and lines are put together in blocks, so a million answers are quick.
"""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

from kbl.explain.answers import Answers
from kbl.logic.printing import show, show_each, show_number
from kbl.logic.terms import ANY, is_number
from kbl.logic.truth import Truth
from kbl.logic.values import sorted_rows, to_python
from kbl.shell.console import padded

BLOCK = 20_000
"""Lines in one piece of output. A longer listing is sorted by NumPy."""
_READABLE_JSON = json.JSONEncoder(ensure_ascii=False)
_FORMULA = re.compile(r"[\t\r\n]|\s*[-+=@＋－＝＠]")
_SPECIAL = re.compile(r'[-+=@＋－＝＠,;"\\]')
_NEEDS_QUOTES = re.compile(r'[,;"\t\r\n]|^$')


class Listing:
    """The `yes` answers in sorted order. `values` has a column for each variable; in a long one, no repeats."""

    def __init__(self, answers: Answers) -> None:
        positions, self._length = list(answers.goal.answer.values()), len(answers)
        self.values: list[list[Any]]
        if self._length > BLOCK:
            from kbl.explain.ranking import ranked_columns

            arity, book = answers.goal.pred.arity, answers.state.model.book
            self.values, self._ranks = ranked_columns(answers.certain, arity, positions, book)
        else:
            rows = sorted_rows(answers.certain)
            self.values = [[row[position] for row in rows] for position in positions]

    def lines(self, cells: list[list[str]]) -> Iterator[str]:
        """`cells` has a text for each of `values`, separators included."""
        if self._length <= BLOCK:
            yield "".join(chain.from_iterable(zip(*cells, strict=True)))
            return
        import numpy as np

        columns = [(np.array(texts, dtype=object), ranks) for texts, ranks in zip(cells, self._ranks, strict=True)]
        for start in range(0, self._length, BLOCK):
            picked = [texts.take(ranks[start : start + BLOCK]) for texts, ranks in columns]
            yield "".join(np.column_stack(picked).ravel().tolist())


def as_text(answers: Answers) -> Iterator[str]:
    names, unknown = [f"?{name}" for name in answers.variables], answers.unknown
    if not names or answers.truth is Truth.NO:
        missing = [atom for entry in unknown for atom in entry.missing]
        yield f"{answers.truth}\n" + (f"missing: {', '.join(missing)}\n" if missing else "")
        return
    listing = Listing(answers)
    columns = [
        [name, *(_text(entry.answer[variable]) for entry in unknown), *show_each(values)]
        for name, variable, values in zip(names, answers.variables, listing.values, strict=True)
    ]
    columns = [*map(padded, columns[:-1]), padded(columns[-1]) if unknown else columns[-1]]
    first_yes = 1 + len(unknown)
    header, *undecided = map("".join, zip(*(column[:first_yes] for column in columns), strict=True))
    cells = [column[first_yes:] for column in columns]
    yield f"{header}truth    missing\n" if unknown else f"{header}\n"
    yield from listing.lines(_between([""] * len(cells), cells, "yes\n" if unknown else "\n"))
    yield "".join(f"{row}unknown  {', '.join(entry.missing)}\n" for row, entry in zip(undecided, unknown, strict=True))


def _text(thing: Any) -> str:
    """A value as `Answers` gives it to Python."""
    return f"[{', '.join(map(_text, thing))}]" if type(thing) is list else show(thing)


def json_text(thing: object) -> str:
    """Readable in any script, unless it holds a control character, which JSON can escape only along with the rest."""
    text = _READABLE_JSON.encode(thing)
    return text if text.isprintable() else json.dumps(thing)


def _json(thing: Any) -> str:
    """Numbers keep all their digits, which `json.dumps` cannot do for a decimal."""
    if is_number(thing):
        return show_number(thing)
    if type(thing) is list:
        return f"[{', '.join(map(_json, thing))}]"
    if type(thing) is dict:
        return "{" + ", ".join(f"{_json(key)}: {_json(value)}" for key, value in thing.items()) + "}"
    return "null" if thing is ANY else json_text(thing if type(thing) is str else show(thing))


def _column(values: list[Any], spell: Callable[[Any], str], mark: str = "") -> Sequence[str]:
    """The text of each value. The commonest kinds of column take no Python call for each; `mark` encloses text."""
    kinds = set(map(type, values))
    if kinds == {int}:
        return show_each(values)
    if kinds == {str} and all(values) and (text := "".join(values)).isprintable() and not _SPECIAL.search(text):
        return [f"{mark}{value}{mark}" for value in values] if mark else values
    return list(map(spell, values))


def as_json(answers: Answers) -> Iterator[str]:
    unknown = _json([entry._asdict() for entry in answers.unknown])
    yield f'{{"truth": "{answers.truth}", "answers": ['
    if answers.variables:
        listing, keys = Listing(answers), [f"{_json(name)}: " for name in answers.variables]
        cells = [_column(values, lambda value: _json(to_python(value)), '"') for values in listing.values]
        leads = [", {" + keys[0], *(f", {key}" for key in keys[1:])]
        blocks = listing.lines(_between(leads, cells, "}"))
        yield next(blocks).removeprefix(", ")
        yield from blocks
    elif len(answers):
        yield "{}"
    yield f'], "unknown": {unknown}}}\n'


def _csv(value: Any) -> str:
    """Text that a spreadsheet would take for a formula gets an apostrophe in front."""
    if is_number(value):
        return show_number(value)
    text = value if type(value) is str else show(value)
    text = f"'{text}" if _FORMULA.match(text) else text
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def as_csv(answers: Answers) -> Iterator[str]:
    """The `yes` answers; for a query without variables, its truth."""
    if not answers.variables:
        yield f"truth\n{answers.truth}\n"
        return
    listing = Listing(answers)
    cells = [_column(values, _csv) for values in listing.values]
    yield ",".join(answers.variables) + "\n"
    yield from listing.lines(_between(["", *[","] * (len(cells) - 1)], cells, "\n"))


def _between(leads: Sequence[str], cells: Iterable[Sequence[str]], ending: str) -> list[list[str]]:
    endings = [*[""] * (len(leads) - 1), ending]
    return [[f"{lead}{cell}{end}" for cell in column] for lead, column, end in zip(leads, cells, endings, strict=True)]
