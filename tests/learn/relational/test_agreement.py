"""On any small knowledge base, the search's own count, the reported one and that of the printed rules agree."""

import itertools
import random
import re
from decimal import Decimal

import pytest

import kbl
from kbl.learn import ilp
from kbl.logic.errors import LearningError
from kbl.logic.formulas import Atom
from kbl.logic.statements import Example
from kbl.logic.terms import Compound

KINDS = [
    ["a", "b", "x", "Y", "two words", "甲", "", "not"],
    [-2, 0, 1, 2, Decimal("2.5"), 7, 2**70],
    [0, 1, "1", "none", Compound("f", (1,)), Compound("f", ("a",))],
]


def generated(seed):
    """Facts, and labels that mostly follow the first relation."""
    chance, kb = random.Random(seed), kbl.KnowledgeBase()
    relations = []
    for name in "p", "q", "member", "r":
        kinds = chance.choices(KINDS, k=chance.choice([1, 2, 2, 3]))
        rows = [tuple(map(chance.choice, kinds)) for _ in range(chance.randint(1, 20))]
        kb.add_facts(name, rows)
        relations.append((kinds, rows))
    kinds, rows = relations[0]
    atoms = list(itertools.product(kinds[0], chance.choice(KINDS)))
    firsts, lasts = {row[0] for row in rows}, {row[-1] for row in relations[1][1]}
    return kb, {(x, y): (x in firsts and y not in lasts) != (chance.random() < 0.05) for x, y in atoms}


@pytest.mark.parametrize("seed", range(20, 40))
def test_three_counts_of_misfits_agree(seed):
    kb, labels = generated(seed)
    kb.add(Example(Atom("t", row, denied=not label)) for row, label in labels.items())
    reports = []
    try:
        learned = ilp(kb, patience=0.03, progress=reports.append)
    except LearningError:
        assert not reports
        return
    kb.tell(str(learned))
    misfits = sum((kb.ask(Atom("t", row)) is kbl.Truth.YES) != label for row, label in labels.items())
    assert misfits == dict(learned.origin.notes)["misfits"] == int(re.findall(r"(\d+) misfit", reports[-1])[0])
