"""Runs a reader in a process of its own.

On a damaged file, compiled code may print a panic or abort its whole process. Python can prevent neither.
"""

from __future__ import annotations

import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from kbl.logic.errors import KblError

T = TypeVar("T")


def isolated(failure: KblError, read: Callable[..., T], *arguments: Any) -> T:
    """What `read` returns or raises. If it ends in any other way, `failure` is raised."""
    if (
        not Path(sys.executable or "").name.lower().startswith("python")
    ):  # a program that embeds Python cannot start one
        return read(*arguments)
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, [*sys.path, Path(__file__).parents[2]]))}
    task = pickle.dumps((read, arguments))
    child = subprocess.run([sys.executable, "-P", "-m", __name__], input=task, capture_output=True, env=environment)
    outcome: T | KblError = failure if child.returncode else pickle.loads(child.stdout)
    if isinstance(outcome, KblError):
        raise outcome
    return outcome


def _serve() -> None:
    read, arguments = pickle.load(sys.stdin.buffer)
    try:
        outcome = read(*arguments)
    except KblError as error:
        outcome = error
    pickle.dump(outcome, sys.stdout.buffer)


if __name__ == "__main__":
    _serve()
