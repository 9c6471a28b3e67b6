"""Sets up the standard streams of the `kbl` command."""

import codecs
import io
import os
import sys

_SYMBOLS = "¬ ∧ ∨ → ← ≠ ≤ ≥ ∈ … ─ │ ├ └"
_PLAIN = "~ & | -> <- != <= >= in ... - | + `"


def prepare_streams() -> None:
    """Pipes carry UTF-8 in any locale, and a terminal gets its own encoding."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:  # it was closed before the start
            setattr(sys, name, open(os.devnull, mode))  # noqa: SIM115
    if isinstance(sys.stdin, io.TextIOWrapper) and not sys.stdin.isatty():
        sys.stdin.reconfigure(encoding="utf-8-sig", errors="strict")
    codecs.register_error("kbl", _spelt_out)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="kbl")


def _spelt_out(error: UnicodeError) -> tuple[str, int]:
    """For a character that the encoding lacks, as GBK lacks ¬."""
    assert isinstance(error, UnicodeEncodeError)
    char, plain = error.object[error.start], dict(zip(_SYMBOLS.split(), _PLAIN.split(), strict=True))
    return plain.get(char) or ascii(char)[1:-1], error.start + 1
