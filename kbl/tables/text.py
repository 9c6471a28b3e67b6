"""A file's bytes, and those bytes as text."""

from pathlib import Path

from kbl.logic.errors import InputError, Place


def read_bytes(path: Path, named_at: Place | None = None) -> bytes:
    try:
        return path.read_bytes()
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", error)
        raise InputError.of("unreadable", f"cannot read {path}: {reason}", named_at, "check the path") from None


def read_text(path: Path, named_at: Place | None = None) -> str:
    """Every line ends in a plain line feed."""
    import chardet

    data = read_bytes(path, named_at)
    found = chardet.detect(data, encoding_era=chardet.EncodingEra.MODERN_WEB, max_bytes=len(data) + 1)
    try:
        text = data.decode(found["encoding"] or "")
    except (LookupError, UnicodeError):
        message = f"cannot read {path}: it holds control characters or bytes that are not text"
        raise InputError.of("unreadable", message, named_at, "save it as UTF-8 text") from None
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
