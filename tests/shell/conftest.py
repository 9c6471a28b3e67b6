import io
import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest

from kbl.shell.dispatch import execute

ROOT = Path(__file__).parents[2]


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    """Each test works in a folder of its own, with the samples that the tests use."""
    for name in ("loan.kb", "applicants.csv", "insurance.csv", "flush.kb", "stack.kb"):
        shutil.copy(ROOT / "kb" / name, tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("KBL_DEBUG", "1")
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))


@pytest.fixture
def write():
    def write(name, text):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text, encoding="utf-8")
        return name

    return write


@pytest.fixture
def kbl(capsys, monkeypatch):
    """The command, in this process."""

    def run(*words, stdin=""):
        monkeypatch.setattr("sys.stdin", io.StringIO(stdin))
        return Outcome(execute(words), *capsys.readouterr())

    return run


@pytest.fixture
def kbl_process():
    def run(*words, stdin="", **environment):
        command, env = [sys.executable, "-m", "kbl", *words], os.environ | environment | {"PYTHONPATH": str(ROOT)}
        done = subprocess.run(command, input=stdin, capture_output=True, encoding="utf-8", env=env)
        return Outcome(done.returncode, done.stdout, done.stderr)

    return run
