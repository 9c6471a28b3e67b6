"""What `discover` found: as lines for a terminal, as a knowledge base, and as a report."""

from __future__ import annotations

import os
import zlib
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from kbl.learn.discovery.evaluating import Model, Tested
from kbl.learn.discovery.items import Transactions
from kbl.learn.discovery.preparing import Prepared
from kbl.learn.discovery.report import report
from kbl.logic.errors import InputError
from kbl.logic.learned import Learned
from kbl.logic.printing import show_name
from kbl.logic.wording import counted
from kbl.store.writing import write_atomically
from kbl.tables.text import read_text

_BANNER = "% Findings of kbl discover, checksum "


@dataclass(frozen=True)
class Discovery:
    """`str()` gives the findings as `.kb` text."""

    prepared: Prepared
    transactions: Transactions
    model: Model | None
    associations: Mapping[str, Tested]
    """By label. Those that the held-out rows did not confirm are not among the `tendencies`."""
    tendencies: Learned
    clusters: Model | str
    """Or why there are none."""
    deviations: Learned

    @property
    def findings(self) -> list[Learned]:
        models = [model.noted() for model in (self.model, self.clusters) if isinstance(model, Model)]
        return [learned for learned in (*models, self.tendencies, self.deviations) if learned.rules]

    @property
    def summary(self) -> tuple[str, ...]:
        return tuple(self._summary())

    def _summary(self) -> Iterator[str]:
        rows, held = len(self.transactions), self.prepared.held_out
        tested = "held-out rows" if held else "rows they were learnt from"
        yield (
            f"Mined {rows - held:,} of {rows:,} rows, and tested the findings on the other {held:,}."
            if held
            else f"Mined all {rows:,} rows. None is held out, so the findings are not tested."
        )
        if model := self.model:
            yield (
                f"Prediction: {counted(len(model.rules), 'rule')} for {show_name(model.data.classes.name)}, right on "
                f"{model.accuracy():.1%} of the {tested}; always guessing the commonest gets {model.baseline():.1%}"
                + ("." if model.accuracy() > model.baseline() else ", so they are no better than that.")
            )
        verdicts = Counter(one.verdict for one in self.associations.values())
        counts = ", ".join(f"{count} {verdict}" for verdict, count in sorted(verdicts.items()))
        best = next((one.mined for one in self.associations.values() if one.verdict != "not confirmed"), None)
        example = f" The first: {best.text(self.transactions)} ({best.confidence:.0%})." if best else ""
        yield f"Associations: {counts or 'none'}.{example}"
        yield self.clusters if isinstance(self.clusters, str) else f"Clusters: {self.clusters.learned.comments[0]}"
        yield f"Deviations: {self.deviations.comments[0]}"

    def __str__(self) -> str:
        return _signed("".join(f"\n{learned}\n" for learned in self.findings))

    def html(self, knowledge_file: str = "findings.kb") -> str:
        """A page that loads nothing and runs nothing."""
        return report(self, knowledge_file)

    def save(self, path: str | os.PathLike[str]) -> Path:
        """Write the report and, beside it, the `.kb` file, whose path is returned."""
        page = Path(path)
        if page.suffix.lower() not in (".html", ".htm"):
            raise InputError.of("unknown-format", f"the report is a web page, so {page} should end in .html")
        knowledge = page.with_suffix(".kb")
        if knowledge.is_file() and (old := read_text(knowledge)) != _signed(old.partition("\n")[2]):
            message = f"{knowledge} would be overwritten, and it holds text that discover did not write"
            raise InputError.of("would-overwrite", message, hint="give the report another name, or move that file")
        text = self.html(knowledge.name)
        write_atomically(knowledge, [str(self)])
        write_atomically(page, [text])
        return knowledge


def _signed(text: str) -> str:
    """The checksum tells an earlier run's file, which may be replaced, from one that somebody has written in."""
    return f"{_BANNER}{zlib.crc32(text.encode(errors='surrogatepass')):08x}\n{text}"
