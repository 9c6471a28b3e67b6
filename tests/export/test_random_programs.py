"""Random programs give the same answers everywhere, unless they are refused."""

import os
import random

import pytest

from kbl.export import ExportError, export
from kbl.logic.errors import EvaluationError, LimitError
from tests.engine.random_programs import COLUMNS, random_program
from tests.export.comparing import DATABASES, kbl_answers, knowing, on, table_of

TIMES = int(os.environ.get("KBL_EXPORT_ROUNDS", "1"))
PROGRAMS = {"prolog": 8, "asp": 10, "sqlite": 20, "duckdb": 13, "postgres": 13, "spark": 6}


@on()
def test_plain_programs(system):
    compare(system)


@on(but=["spark"])  # it takes minutes to plan some of these
@pytest.mark.parametrize("feature", ["unknowns", "caller_bound"])
def test_programs_with(system, feature):
    compare(system, **{feature: True})


def without_refused_reports(expected, script):
    """The script says which lists of unknown answers it cannot have."""
    return {pred: rows for pred, rows in expected.items() if f"-- There is no {pred[0]}: " not in script}


def compare(system, **options):
    compared = 0
    for seed in range(PROGRAMS[system.name] * TIMES):
        program = random_program(random.Random(seed), **options)
        # Without its `@input` lines, a predicate with facts is written into the script.
        tables = {name: arity for name, arity in program.arities.items() if name not in COLUMNS}
        text = "\n".join(line for line in program.text().split("\n") if not line.startswith("@input"))
        empty = [name for name in "efut" if all(fact[0] != name for fact in program.facts)]
        kb = knowing(text + "".join(f"\n@input {name}/{tables[name]}" for name in empty))
        given = {name: {f"arg{i + 1}": [] for i in range(tables[name])} for name in empty}
        if program.unknowns:
            given |= table_of(kb, "row", "id")
        expected = kbl_answers(kb)
        try:
            if system.name in DATABASES and program.unknowns:
                expected = without_refused_reports(expected, export(kb.state, "sql", system.name))
            found = system.run(kb, list(expected), given)
        except EvaluationError as error:
            assert program.caller_bound and error.diagnostics[0].code == "unbound-variable", text
        except LimitError as error:
            assert program.unknowns and error.diagnostics[0].code == "export-too-large", text
        except ExportError as error:
            assert system.name in DATABASES and ("recursion" in str(error) or "unfolds" in str(error)), text
        else:
            assert found == expected, text
            compared += 1
    assert compared
