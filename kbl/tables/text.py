"""A file's bytes as text."""

from pathlib import Path

from kbl.logic.errors import InputError, Place


def read_text(path: Path, named_at: Place | None = None) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except (OSError, UnicodeError) as error:
        raise InputError.of("unreadable", f"cannot read {path}: {error}", named_at, "check the path") from None
