"""What a consultation asks, and how it reads a reply in English or Chinese."""

from __future__ import annotations

import enum
import re
import unicodedata
from dataclasses import dataclass, field, replace
from decimal import Decimal

from kbl.logic.errors import InputError
from kbl.logic.formulas import Atom
from kbl.logic.printing import show
from kbl.logic.statements import Ask
from kbl.logic.terms import ANY, Value, Var, is_number
from kbl.logic.truth import Truth
from kbl.logic.values import EXACT, from_python

Reply = Truth | Value
"""`Truth.UNKNOWN` for any question that the user cannot answer."""


class Request(enum.Enum):
    WHY = enum.auto()
    BACK = enum.auto()


_SPELLINGS: dict[Truth | Request, str] = {
    Truth.YES: "yes|y|true|yeah|yep|是|是的|对|对的|有|有的|会|能",
    Truth.NO: "no|n|false|nope|否|不|不是|不对|没|没有|无|不会|不能",
    Truth.UNKNOWN: "unknown|u|don't know|dont know|i don't know|not sure|skip|不知道|不清楚|不确定|未知|跳过",
    Request.WHY: "why|为什么|为何|为啥",
    Request.BACK: "back|上一步|返回",
}
_WORDS = {word: meaning for meaning, words in _SPELLINGS.items() for word in words.split("|")}
_NUMBER = re.compile(r"([-+]?(?:\d{1,3}(?:,\d{3})+|\d+|(?=\.\d))(?:\.\d+)?(?:e[-+]?\d{1,4})?) ?([%千万亿]?)")
_POWERS = {"": 0, "%": -2, "千": 3, "万": 4, "亿": 8}


@dataclass(frozen=True)
class Question:
    atom: Atom
    """`kbl.ANY` stands where a value is asked for."""
    ask: Ask = field(compare=False, repr=False)

    @property
    def prompt(self) -> str:
        pairs = zip(self.ask.atom.args, self.atom.args, strict=True)
        values = {var.name: value if type(value) is str else show(value) for var, value in pairs if type(var) is Var}
        return re.sub(r"\{\??(\w+)\}", lambda match: values.get(match[1], match[0]), self.ask.prompt)

    @property
    def kind(self) -> str:
        """`truth`, `choice`, `number`, `text` or `any`."""
        return "truth" if self.ask.answer is None else "choice" if self.choices else self.ask.kind

    @property
    def choices(self) -> tuple[Value, ...]:
        return self.ask.choices

    @property
    def hint(self) -> str:
        """The replies that it takes, in the language of the prompt."""
        chinese = any("\u4e00" <= char <= "\u9fff" for char in self.ask.prompt)
        yes, no, number, text, *always = (
            ("是", "否", "数字", "文字", "不知道", "为什么")
            if chinese
            else ("yes", "no", "a number", "text", "unknown", "why")
        )
        own = {"truth": [yes, no], "choice": [*map(_spelling, self.choices)], "number": [number]}.get(self.kind, [text])
        return " / ".join(own + always)

    def __str__(self) -> str:
        return self.prompt

    def fact(self, reply: Reply) -> Atom | None:
        """What the reply states, if anything."""
        if isinstance(reply, Truth):
            return None if reply is Truth.UNKNOWN else replace(self.atom, denied=reply is Truth.NO)
        return replace(self.atom, args=tuple(reply if arg is ANY else arg for arg in self.atom.args))

    def read(self, reply: object) -> Reply | Request:
        """From what a user typed, or from a Python value: True, False, None for unknown, a number."""
        meaning: Reply | Request | None
        reply = reply.item() if type(reply).__module__ == "numpy" and hasattr(reply, "item") else reply
        if isinstance(reply, str):
            meaning = self._read_text(reply.strip())
        elif reply is None or isinstance(reply, bool):
            meaning = Truth.UNKNOWN if reply is None else Truth.YES if reply else Truth.NO
        else:
            meaning = reply if isinstance(reply, Truth) else from_python(reply)
        if self.choices and meaning in (Truth.YES, Truth.NO):  # as for `in {是, 否}`
            meaning = next((c for c in self.choices if _WORDS.get(_folded(_spelling(c))) is meaning), None)
        if meaning is None or not self.takes(meaning):
            raise InputError.of("bad-reply", f"{reply!r} does not answer: {self}", hint=f"reply with {self.hint}")
        return meaning

    def takes(self, meaning: Reply | Request) -> bool:
        if isinstance(meaning, Request) or meaning is Truth.UNKNOWN:
            return True
        if isinstance(meaning, Truth) or self.kind == "truth":
            return isinstance(meaning, Truth) and self.kind == "truth"
        fits = {"choice": meaning in self.choices, "number": is_number(meaning), "text": type(meaning) is str}
        return fits.get(self.kind, True)

    def _read_text(self, text: str) -> Reply | Request | None:
        folded = _folded(text)
        for spelt in (str, _folded):
            if matches := [choice for choice in self.choices if spelt(_spelling(choice)) == spelt(text)]:
                return matches[0]
        word, number = _WORDS.get(folded), _number(folded)
        if self.kind in ("text", "any"):
            if len(text) > 1 and text[0] == text[-1] == '"':  # so that "why" can be an answer
                return from_python(text[1:-1])
            if word is not None and word not in (Truth.YES, Truth.NO) and len(folded) > 1:
                return word
            return number if number is not None and self.kind == "any" else from_python(text) if text else None
        if self.choices and type(number) is int and not any(map(is_number, self.choices)):
            return self.choices[number - 1] if 0 < number <= len(self.choices) else None
        return number if word is None else word


def _spelling(value: Value) -> str:
    return value if type(value) is str else show(value)


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold().replace("’", "'").rstrip(".。!? ")


def _number(text: str) -> Value | None:
    match = _NUMBER.fullmatch(text)
    return from_python(Decimal(match[1].replace(",", "")).scaleb(_POWERS[match[2]], EXACT)) if match else None
