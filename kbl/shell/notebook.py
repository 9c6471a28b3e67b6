"""The `%%kbl` cell magic for Jupyter and IPython."""

from __future__ import annotations

from functools import partial
from typing import Any

from kbl.explain.explanation import Explanation
from kbl.knowledge import KnowledgeBase
from kbl.render.outline import Graph
from kbl.render.pictures import to_svg, to_text
from kbl.shell.calling import play
from kbl.shell.console import Console, harmless
from kbl.shell.repl import enter
from kbl.shell.session import Session


class Notebook(Console):
    """Shows pictures inline, and asks through the notebook's input box."""

    def draw(self, graph: Graph) -> None:
        from IPython.display import display

        forms = {"image/svg+xml": str(to_svg(graph)), "text/plain": to_text(graph)}
        display(forms, raw=True)  # type: ignore[no-untyped-call]

    def explain(self, explanation: Explanation) -> None:
        self.draw(explanation.graph)

    def ask(self, prompt: str) -> str:
        return input(harmless(prompt)).strip()


def register(ipython: Any) -> None:
    from IPython.core.error import UsageError
    from IPython.core.magic import no_var_expand

    def run(text: str, variable: str) -> None:
        if not variable.isidentifier():
            raise UsageError(f"{variable} cannot name a variable; write %%kbl or %%kbl NAME")
        kb = ipython.user_ns.setdefault(variable, KnowledgeBase())
        if not isinstance(kb, KnowledgeBase):
            raise UsageError(f"{variable} is not a knowledge base; name another variable, as in %%kbl rules")
        session = Session(kb, Notebook(), lasting=True)
        if play(session.console, [partial(enter, session, text, "<cell>")]):
            raise UsageError("kbl reported an error")

    def magic(line: str, cell: str | None = None) -> None:
        """`%%kbl [NAME]` runs a cell of kbl on the knowledge base in the variable NAME, by default `kb`.

        `%kbl :COMMAND` runs one command on `kb`.
        """
        run(line, "kb") if cell is None else run(cell, line.strip() or "kb")

    ipython.register_magic_function(no_var_expand(magic), "line_cell", "kbl")
