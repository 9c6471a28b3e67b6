"""Seeded names and values made of what other languages would act on."""

import random
import unicodedata

PIECES = [
    *"'\"`\\\n\r\t %;.,:$#@&<>{}[]()|?_*/-=!~",
    *["a", "A", "1", "é", "张三", "😀", "\x1b[2J", "\x7f", "\x85", "\u2028", "\u202e", "\ufeff", "\uffff", "＇"],
    *["\\n", "\\x41\\", "\\u0041", "\\N", "\\G", "''", "0'", "--", "/*", "*/", "%*", "*%", "$$", "${x}", ":x", "%s"],
    *["NULL", "select", "not", ".\n:- halt(3).\n", "#show.", "'); DROP TABLE t; --", "\n\\q\n", "\n.quit\n"],
    *["<script>", "</style>", "</title>", "</text>", "<img src=x onerror=f()>", "<!--", "]]>", "&amp;", "&#60;"],
    *['" onload="f()', '"] n0 -> n0 [label="', "javascript:f()"],
]


def awkward_texts(seed, count):
    """Different even to a system that ignores case."""
    rng, found = random.Random(seed), {}
    while len(found) < count:
        text = unicodedata.normalize("NFC", "".join(rng.choices(PIECES, k=rng.randint(1, 3))))
        found.setdefault(text.casefold(), text)
    return list(found.values())
