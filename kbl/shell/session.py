"""What a command acts on: a knowledge base, a console, and a folder for its files."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import field
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from kbl import store
from kbl.knowledge import KnowledgeBase
from kbl.logic.errors import InputError
from kbl.logic.immutable import immutable
from kbl.logic.statements import Statement
from kbl.shell.console import Console

if TYPE_CHECKING:
    from kbl.render.outline import Graph

KEY_HELP = "the column that names the rows of a table"
Key = Annotated[str | None, KEY_HELP]
Files = Annotated[Sequence[Path], "a .kb or .pl file, or a table"]
Picture = Annotated[Path | None, "write a picture: .svg, .html, .dot or .txt"]
_SCRIPT_OUTPUTS = (".kb", ".svg", ".html", ".dot")


@immutable
class Session:
    kb: KnowledgeBase = field(default_factory=KnowledgeBase)
    console: Console = field(default_factory=Console)
    saved_to: list[Path] = field(default_factory=list)
    lasting: bool = False
    """Whether more commands may follow, so that learnt rules join the knowledge base."""
    script: Path | None = None
    """The file in which the command stands, if it was not typed."""

    def path(self, name: Path) -> Path:
        """Paths are relative to the file that names them."""
        return self.script.parent / name if self.script else name

    def destination(self, path: Path, keeps_text: bool = False) -> Path:
        """The path, if it may be written. A script writes only rules and pictures, and only beside itself."""
        if not keeps_text and path.resolve() in self.kb.files:
            raise InputError.of("overwrite", f"{path} is one of the files that were read", hint="choose another name")
        if self.script and not (
            path.suffix in _SCRIPT_OUTPUTS and path.resolve().is_relative_to(self.script.resolve().parent)
        ):
            hint = f"name a file below its own folder that ends in {', '.join(_SCRIPT_OUTPUTS)}"
            raise InputError.of("script-output", f"a command in {self.script} cannot write {path}", hint=hint)
        return path

    def write(self, path: Path, text: str) -> None:
        store.writing.write_atomically(self.destination(path), [text])
        self.console.note(f"wrote {path}")

    def write_picture(self, graph: Graph, path: Path) -> None:
        from kbl.render.pictures import renderer_for

        self.write(path, renderer_for(path)(graph))

    def load(self, files: Iterable[Path], key: str | None = None) -> list[Statement]:
        statements = self.kb.load(*files, key=key)
        self.console.report(self.kb.diagnostics)
        return statements
