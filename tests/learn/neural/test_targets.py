import polars as pl
import pytest

import kbl
from kbl.logic.errors import LearningError

TEXTBOOK = {
    "x1": [0.3, 0.7, 0.6],
    "x2": [0.8, 0.1, 0.6],
    "x3": [0.1, 0.3, 0.6],
    "y1": [1, 0, 0],
    "y2": [0, 1, 0],
    "y3": [0, 0, 1],
}
ADDER = {"a": [0, 0, 1, 1], "b": [0, 1, 0, 1], "low": [0, 1, 1, 0], "carry": [0, 0, 0, 1]}


def holding(columns):
    kb = kbl.KnowledgeBase()
    kb.add_table("t", pl.DataFrame(columns))
    return kb


@pytest.mark.parametrize(
    ("method", "columns", "targets", "options"),
    [
        ("backprop", TEXTBOOK, ["y1", "y2", "y3"], {"online": True, "hidden": [3]}),
        ("backprop", ADDER, ["low", "carry"], {}),
        ("perceptron", TEXTBOOK, ["y1", "y2", "y3"], {}),
    ],
)
def test_several_columns_are_learnt_at_once(method, columns, targets, options):
    learned = getattr(kbl.learn, method)(holding(columns), ",".join(targets), **options)
    new = holding({name: cells for name, cells in columns.items() if name not in targets})
    new.tell(str(learned))
    for name in targets:
        assert [own["v"] for own in sorted(new.query(f"{name}(?r, ?v)"), key=lambda own: own["r"])] == columns[name]


def test_measurements_are_learnt_one_column_at_a_time():
    kb = holding({"a": [n % 3 for n in range(9)], "y": [n / 7 for n in range(9)], "z": [n % 2 for n in range(9)]})
    with pytest.raises(LearningError, match="y holds measurements"):
        kbl.learn.backprop(kb, "y,z")
