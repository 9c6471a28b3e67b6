"""The REPL in a pseudo-terminal, read through a terminal emulator."""

import os
import sys
import time
from pathlib import Path

import pexpect
import pyte
import pytest
from prompt_toolkit.completion import CompleteEvent
from prompt_toolkit.document import Document

import kbl
from kbl.shell.completion import KblCompleter

UP, CTRL_C, CTRL_D = "\x1b[A", "\x03", "\x04"


class Repl:
    def __init__(self, *files, **environment):
        env = os.environ | {"TERM": "xterm", "LC_ALL": "C.UTF-8"} | environment
        self.child = pexpect.spawn(sys.executable, ["-m", "kbl", *files], env=env, encoding="utf-8")
        self.child.delaybeforesend = None
        self.screen = pyte.Screen(80, 24)
        self.screen.write_process_input = self.child.send  # answers the question of where the cursor is
        self.stream = pyte.Stream(self.screen)
        self.type("", "kbl>")

    @property
    def text(self):
        return "\n".join(line.rstrip() for line in self.screen.display).strip()

    def type(self, keys, ending):
        """Returns once the screen ends with the expected text."""
        self.child.send(keys)
        deadline = time.monotonic() + 30
        while not self.text.endswith(ending):
            assert time.monotonic() < deadline, self.text
            if self.child.expect([pexpect.TIMEOUT, r"(?s).+"], timeout=1):
                self.stream.feed(self.child.after)

    def status(self, keys):
        self.child.send(keys)
        self.child.expect(pexpect.EOF)
        return self.child.wait()


@pytest.fixture
def start():
    started = []
    yield lambda *files, **environment: started.append(Repl(*files, **environment)) or started[-1]
    for repl in started:
        repl.child.close(force=True)


def test_typing_history_and_unsaved_work(start):
    repl = start("loan.kb")
    repl.type("批\t", "kbl> 批准(")
    repl.type("x) & ~例外(x) ->\r", "kbl> 批准(x) ∧ ¬例外(x) ->\n...")
    assert len({char.fg for char in repl.screen.buffer[repl.screen.cursor.y - 1].values()}) > 2
    repl.type("好(x)\r", "5 rules\nkbl>")
    repl.type("好(张三)?\r", "yes\nkbl>")
    repl.type(CTRL_D, "[y/N]")
    repl.type(CTRL_D, "[y/N]\nkbl>")
    repl.type(":save all.kb\r", "wrote all.kb\nkbl>")
    assert repl.status(CTRL_D) == 0

    again = start("loan.kb")
    again.type(UP, "kbl> :save all.kb")
    again.type("\r", "[y/N]")
    again.type("n\r", "n\nkbl>")
    again.type(":consult 批准(赵六)\r", "为什么)")
    again.type("是\r", "yes\nkbl>")


def test_paging_and_interruption_in_a_read_only_home(start, write):
    write("n.kb", "n(0).\nn(x) ∧ x < 99 → n(x+1)\nm(0).\nm(x) → m(x+1)")
    repl = start("n.kb", "--limit", "steps=1e12", "--limit", "invented=1e12", XDG_STATE_HOME="", HOME=os.devnull)
    more = "more: Space a page, Enter a line, a all, q stop"
    repl.type("n(?x)?\r", f"20\n {more}")
    repl.type(" ", f"42\n {more}")
    repl.type("q", "42\n100 answers\nkbl>")
    repl.type("told(1). n(3)? m(?x)?\r", "yes")
    repl.type(CTRL_C, "interrupted\nkbl>")
    repl.type("told(1) & m(5)?\r", "?\nyes\nkbl>")
    repl.type("exit\r", "[y/N]")
    assert repl.status("y\r") == 0


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        (":wh", [":why ", ":whatif "]),
        (":help un", ["undo "]),
        (":learn c4", ["c45 "]),
        (":learn id3 负", ["负债率"]),
        (":learn id3 x --or", ["--order "]),
        (":load stac", ["k.kb"]),
        ("@op", ["@open ", "@operational "]),
        ("p ∧ \\fo", ["∀"]),
        ("收入(?who, 1) ∧ p(?w", ["?who"]),
        ("p ∧ ¬Safe-t", ["Safe-to-stack("]),
    ],
)
def test_completion(typed, offered):
    completer = KblCompleter(kbl.load(Path("loan.kb"), Path("stack.kb")))
    assert [one.text for one in completer.get_completions(Document(typed), CompleteEvent())] == offered
