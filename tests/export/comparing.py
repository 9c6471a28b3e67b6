from pathlib import Path

import pytest

import kbl
from kbl.export.flat import answers_of
from tests.export.systems import exact_rows

SAMPLES = Path(__file__).parents[2] / "kb"
DATABASES = ["sqlite", "duckdb", "postgres", "spark"]
SYSTEMS = ["prolog", "asp", *DATABASES]


def on(*systems, but=()):
    return pytest.mark.parametrize("system", [name for name in systems or SYSTEMS if name not in but], indirect=True)


def knowing(text):
    kb = kbl.KnowledgeBase()
    kb.tell(text, name="rules.kb")
    return kb


def kbl_answers(kb, only=None):
    """The yes answers of each concluded predicate, and under `p_unknown` the undecided ones, if any."""
    expected = {}
    for pred in kb.state.program.definitions.written:
        if not pred.role and kb.state.program.modes.enumerable(pred) and (only is None or pred.name in only):
            answers = answers_of(kb.state, pred)
            expected[pred.name, pred.arity] = exact_rows(answers.certain)
            if answers.undecided:
                expected[f"{pred.name}_unknown", pred.arity] = exact_rows(answers.undecided)
    return expected


def assert_agrees(system, kb, tables=None, only=None):
    expected = kbl_answers(kb, only)
    assert any(expected.values())
    assert system.run(kb, list(expected), tables) == expected


def table_of(kb, name, key):
    """An attribute table of the knowledge base as a database would hold it."""
    (declared,) = [table for table in kb.state.vocabulary.tables if table.name == name]
    keys = [answer["x"] for answer in kb.query(f"{name}(?x)")]
    cells = {pred.name: dict(iter(kb.state.facts.get(pred, ()))) for pred in declared.preds}
    return {name: {key: keys} | {column: list(map(values.get, keys)) for column, values in cells.items()}}
