import random

import pytest

import kbl
from kbl.logic.formulas import Atom
from kbl.logic.values import from_python


class Task:
    """A generated background, with atoms of `t` labelled by rules that the learner does not see."""

    def __init__(self, folder, world, truth, count, noise=0.0, negatives=True):
        chance = random.Random(0)
        text, atoms = world(chance)
        self._folder = folder
        (folder / "bk.pl").write_text(text, encoding="utf-8")
        (folder / "truth.pl").write_text(truth, encoding="utf-8")
        self.rows = list(dict.fromkeys(tuple(map(from_python, atom)) for atom in atoms))
        chance.shuffle(self.rows)
        self.true = self.holding(kbl.load(folder / "bk.pl", folder / "truth.pl"))
        chosen = [row for row in self.rows if row in self.true][:count]
        chosen += [row for row in self.rows if row not in self.true][: count if negatives else 0]
        self.labels = {row: (row in self.true) != (chance.random() < noise) for row in chosen}
        lines = (f"{'pos' if label else 'neg'}({Atom('t', row)}).\n" for row, label in self.labels.items())
        (folder / "train.pl").write_text("".join(lines), encoding="utf-8")
        self.files = [folder / "bk.pl", folder / "train.pl"]
        self.kb = kbl.load(*self.files)

    def holding(self, kb):
        pred = Atom("t", self.rows[0]).pred
        return set(kb.state.outcomes.view(pred).solve(pred, tuple(range(pred.arity)), self.rows).certain)

    def given_by(self, learned):
        """The atoms that the printed rules give, beside the background alone."""
        (self._folder / "learnt.kb").write_text(str(learned), encoding="utf-8")
        kb = kbl.load(self._folder / "bk.pl", self._folder / "learnt.kb")
        assert not kb.diagnostics
        return self.holding(kb)


@pytest.fixture
def task(tmp_path):
    return lambda *args, **options: Task(tmp_path, *args, **options)
