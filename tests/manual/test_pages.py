"""Runs every snippet of the READMEs and of docs/, page by page, in a scratch folder with a copy of kb/ and examples/.

- A block with `title="name"` is written to that file.
- A `kb` block must load.
- `python` blocks run in order in one namespace; one with `>>>` prompts is a doctest.
- In a `console` block each `$` line is run, with the `kbl>` lines below it as its input. The other lines are its
  stdout, or its stdout and stderr together; a line `...` matches any lines. It may fail only if they show an error.
"""

import contextlib
import doctest
import io
import os
import re
import shlex
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

import kbl
from kbl.shell.dispatch import execute

ROOT = Path(__file__).parents[2]
PAGES = sorted([*ROOT.glob("README*.md"), *ROOT.glob("docs/**/*.md")])
BLOCK = re.compile(r"^( *)```(\w+)(?: title=\"(.+?)\")?\n(.*?)^\1```$", re.M | re.S)
every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())


class Tee(io.StringIO):
    def __init__(self, copy):
        super().__init__()
        self.copy = copy

    def write(self, text):
        self.copy.write(text)
        return super().write(text)


def run_command(command, typed, monkeypatch):
    """The status, stdout, and stdout with stderr. A plain `kbl` command runs in this process, which is quicker."""
    words = shlex.split(command, comments=True)
    if words[0] != "kbl" or {"|", ">", ">>", "<", "&&", "2>&1", "2>/dev/null"}.intersection(words):
        env = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
        done = subprocess.run(command, shell=True, input=typed, capture_output=True, encoding="utf-8", env=env)
        return done.returncode, done.stdout, done.stderr + done.stdout
    both = io.StringIO()
    monkeypatch.setattr("sys.stdin", io.StringIO(typed))
    with contextlib.redirect_stdout(Tee(both)) as stdout, contextlib.redirect_stderr(both):
        status = execute(words[1:])
    return status, stdout.getvalue(), both.getvalue()


def matches(shown, printed):
    pattern = "".join(r"(?:.*\n)*?" if line.strip() == "..." else re.escape(line.rstrip()) + r"\n" for line in shown)
    return bool(re.fullmatch(pattern, "".join(f"{line.rstrip()}\n" for line in printed.splitlines() if line.strip())))


def run_console(text, where, monkeypatch):
    for entry in re.split(r"^\$ ", text.replace("\\\n", " "), flags=re.M)[1:]:
        command, *lines = entry.splitlines()
        typed = "".join(f"{line[5:]}\n" for line in lines if line.startswith("kbl> "))
        shown = [line for line in lines if line.strip() and not line.startswith("kbl> ")]
        status, stdout, both = run_command(command, typed, monkeypatch)
        problem = f"{where}: $ {command}\nexits with {status} and prints:\n{both}"
        assert status == 0 or any("error" in line for line in shown), problem
        assert matches(shown, stdout) or matches(shown, both), problem


def run_python(text, where, namespace):
    if not text.startswith(">>>"):
        exec(compile(text, where, "exec"), namespace)
        return
    test = doctest.DocTestParser().get_doctest(text, namespace, where, None, 0)
    assert doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(test, clear_globs=False).failed == 0, where
    namespace.update(test.globs)


@every_page
def test_snippets(page, tmp_path, monkeypatch):
    for folder in ("kb", "examples"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    monkeypatch.chdir(tmp_path)
    source, namespace = page.read_text(encoding="utf-8"), {"__name__": "__main__"}
    for block in BLOCK.finditer(source):
        _, language, title, text = block.groups()
        text, line = textwrap.dedent(text), source.count("\n", 0, block.start()) + 1
        path, where = Path(title or f"line-{line}.kb"), f"{page.name}:{line}"
        if title or language == "kb":
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, encoding="utf-8")
        if language == "kb":
            kbl.load(path)
        elif language == "python":
            run_python(text, where, namespace)
        elif language == "console":
            run_console(text, where, monkeypatch)


@every_page
def test_links_lead_somewhere(page):
    prose = re.sub("`.*?`", "", BLOCK.sub("", page.read_text(encoding="utf-8")))
    targets = re.findall(r"\]\((?!https?:|#)([^)#\s]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_wrong_output_is_noticed():
    assert matches(["a", "...", "d"], "a\nb\nc\nd\n")
    assert not matches(["a", "...", "d"], "a\nb\nc\n")
    assert not matches(["a"], "a\nb\n")
