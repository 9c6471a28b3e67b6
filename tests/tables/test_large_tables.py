"""A large table is held in columns whose values get their codes on first use. Nothing may depend on what came first."""

from decimal import Decimal
from unittest.mock import patch

import pytest

import kbl

ROWS = 3000
RULES = "city(x, Paris) → french(x)\ncity(x, Rome) ∧ price(x, 2.5) → ⊥\ntrip(Paris). trip(Oslo). cost(2.5).\n"


def answers(goal, **parameters):
    def ask(kb):
        found = kb.query(goal, **parameters)
        return found.truth, list(found), len(found.undecided), list(map(str, found.hints))

    return ask


FIRST_USES = {
    "text": answers("city(?x, Paris)"),
    "a letter": answers("grade(?x, A)"),
    "a decimal": answers("price(?x, 2.5)"),
    "a negative number": answers("debt(?x, -3)"),
    "a whole row": answers("city(p2, Paris)"),
    "a parameter": answers("price(?x, ?p)", p=Decimal("0.5")),
    "an absence": answers("¬city(_, Paris)"),
    "a value that is not there": answers("city(?x, Oslo)"),
    "a join from a small relation": answers("trip(?c) ∧ city(?x, ?c)"),
    "a join on decimals": answers("cost(?p) ∧ price(?x, ?p)"),
    "a count": answers("?n = count{?x : city(?x, Rome)}"),
    "a rule": answers("french(?x)"),
    "a proof": lambda kb: str(kb.why("french(p2)")),
    "a failure": lambda kb: str(kb.why("french(p1)")),
    "a constraint": lambda kb: list(map(str, kb.check())),
    "a retraction": lambda kb: (kb.retract("city(p2, Paris)."), len(kb.query("french(?x)"))),
    "a retracted pattern": lambda kb: kb.retract("price(?x, 2.5)."),
    "a fact told again": lambda kb: (kb.tell("city(p2, Paris)."), len(kb.query("city(?x, ?c)")), kb.unsaved),
    "a case": lambda kb: answers("french(?x)")(kb.case("city(p1, Paris). city(p2, Rome).")),
}


@pytest.mark.parametrize("use", FIRST_USES)
def test_the_first_use_of_a_large_table_sees_all_of_it(write, use):
    lines = (
        f"p{n},{['Paris', 'Rome'][n % 2]},{'AB'[n % 2]},{n % 7 / 2},{n % 5 - 4 if n else ''}\n" for n in range(ROWS)
    )
    files = write("name,city,grade,price,debt\n" + "".join(lines)), write(RULES, "rules.kb")
    with patch("kbl.store.tabular.SMALL", ROWS):
        in_rows = kbl.load(*files, key="name")
    assert FIRST_USES[use](kbl.load(*files, key="name")) == FIRST_USES[use](in_rows)


def test_the_folder_of_told_text_may_be_a_string(write):
    kb = kbl.KnowledgeBase()
    kb.tell('@facts e/2 from "e.csv"', folder=str(write("1,2\n", "e.csv").parent))
    assert kb.ask("e(1, 2)") is kbl.Truth.YES
