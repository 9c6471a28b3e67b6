"""A file's bytes, and those bytes as text."""

import re
from collections.abc import Callable
from pathlib import Path

from kbl.logic.errors import Diagnostic, InputError, Place

_SURE = 0.1
"""European code pages, and a line or two of GBK, get less confidence, and are sometimes mistaken for each other."""


def read_bytes(path: Path, named_at: Place | None = None) -> bytes:
    try:
        return path.read_bytes()
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", error)
        raise InputError.of("unreadable", f"cannot read {path}: {reason}", named_at, "check the path") from None


def read_text(path: Path, named_at: Place | None = None, warn: Callable[[Diagnostic], object] | None = None) -> str:
    """Every line ends in a plain line feed. `warn` is told if the bytes leave the encoding in doubt."""
    import chardet

    data = read_bytes(path, named_at)
    found = chardet.detect(data, encoding_era=chardet.EncodingEra.MODERN_WEB, max_bytes=len(data) + 1)
    try:
        text = data.decode(found["encoding"] or "")
    except (LookupError, UnicodeError):
        message = f"cannot read {path}: it holds control characters or bytes that are not text"
        raise InputError.of("unreadable", message, named_at, "save it as UTF-8 text") from None
    if warn and found["confidence"] < _SURE and (sample := re.search(r"\w{0,9}[^\0-\x7f]\w{0,9}", text)):
        message = f"{path} is not UTF-8, and its encoding is a guess: as {found['encoding']} it has “{sample[0]}”"
        warn(Diagnostic("guessed-encoding", named_at, message, "save it as UTF-8", "warning"))
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
