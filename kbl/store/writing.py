"""Replaces a file whole or not at all."""

from __future__ import annotations

import os
import stat
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NoReturn

from kbl.logic.errors import Diagnostic, InputError
from kbl.store.arguments import not_unicode
from kbl.store.loading import real_path

_DESCRIPTORS = Path("/proc/self/fd")


def refuse_guess(warning: Diagnostic) -> NoReturn:
    """For a file that is read in order to be written again, where a wrong guess at its encoding would be for good."""
    raise InputError(replace(warning, severity="error"))


def write_atomically(path: Path, pieces: Iterable[str]) -> None:
    """Whatever happens, the file is afterwards the old one or the new one, whole. It keeps its mode and owner."""
    target = real_path(path)
    try:
        if target.exists() and not (target.is_file() and os.access(target, os.W_OK)):
            raise OSError(0, "it is read-only" if target.is_file() else "it is not an ordinary file")
        draft = target.with_name(f".kbl-{os.urandom(8).hex()}")
        old = target.stat() if target.exists() else None
        try:
            with open(_create(draft, 0o600 if old else 0o666), "w", encoding="utf-8", newline="\n") as file:
                file.writelines(pieces)
                file.flush()
                descriptor = file.fileno()
                if old and os.name == "posix":
                    _inherit(descriptor, old)
                os.fsync(descriptor)
                if not draft.exists():  # with a `src_dir_fd`, the link is to the file and not to its entry in /proc
                    os.link(_DESCRIPTORS / str(descriptor), draft, src_dir_fd=descriptor)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except UnicodeEncodeError as error:
        raise not_unicode(error, str(path)) from None
    except OSError as error:
        message = f"cannot write {path}: {error.strerror}"
        raise InputError.of("unwritable", message, hint="the file is unchanged; choose another path") from None


def _create(draft: Path, mode: int) -> int:
    """Where the system allows, the file has no name until it is whole, so that a killed process leaves nothing."""
    if hasattr(os, "O_TMPFILE") and _DESCRIPTORS.is_dir():
        with suppress(OSError):
            return os.open(draft.parent, os.O_TMPFILE | os.O_WRONLY, mode)
    return os.open(draft, os.O_CREAT | os.O_EXCL | os.O_WRONLY | getattr(os, "O_BINARY", 0), mode)


def _inherit(descriptor: int, old: os.stat_result) -> None:
    """Only root may give a file away, but any member of a group may keep it in that group."""
    for owner, group in ((-1, old.st_gid), (old.st_uid, -1)):
        with suppress(OSError):
            os.fchown(descriptor, owner, group)
    os.fchmod(descriptor, stat.S_IMODE(old.st_mode))
