import csv
import io
import random
from datetime import date, datetime
from typing import get_args
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import kbl
from kbl.logic.statements import STORED_AS, ColumnType
from kbl.logic.terms import is_number, is_value
from kbl.logic.values import from_python
from kbl.tables.arrays import number_column
from kbl.tables.reading import read_table, table_from_frame

NUMBERS = ["0", "1", "12", "-3", "0.5", "1.50", "1.234", "1e3", "9007199254740993", "0.30000000000000004", ""]
ODD = [
    "007",
    "1,5",
    "1,234",
    "5%",
    "NA",
    "?",
    "x",
    "中",
    " ",
    "TRUE",
    "Total",
    "01/02/2024",
    "2024-01-15",
    'a"b',
    "a\nb",
]
PIECES = [
    *NUMBERS,
    *ODD,
    *",,,;\t\n\n\n\"'{}[]:%\\",
    "sep=",
    "# ",
    '{"a":',
    "@attribute a ",
    "real",
    "date ",
    "@data\n",
]
PREFIXES = {"csv": "", "tsv": "", "jsonl": '{"a": ', "arff": "@attribute a {x,1}\n@attribute b real\n@data\n"}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("fuzz")


def outcome(path, bulk_from=10**9, polars_from=0, **options):
    with (
        patch("kbl.tables.delimited.BULK", bulk_from),
        patch("kbl.tables.bulk.POLARS_FROM", polars_from),
        patch("kbl.tables.inference.numbers.MANY", bulk_from),
        patch("kbl.tables.arff.MANY", bulk_from),
    ):
        try:
            table = read_table(path, **options)
        except kbl.InputError as error:
            assert all(problem.place for problem in error.diagnostics)
            return str(error)
    columns = [(column.name, column.kind, list(map(repr, column.cells()))) for column in table.columns]
    assert all(len(set(column.values)) == len(column.values) for column in table.columns)
    assert all(len(cells) == len(table.lines) for *_, cells in columns)
    return columns, list(map(int, table.lines)), list(map(str, table.diagnostics))


@settings(max_examples=200)
@given(st.sampled_from(list(PREFIXES)), st.booleans(), st.lists(st.sampled_from(PIECES), max_size=25), st.booleans())
def test_any_text_gives_a_table_or_a_located_message(folder, suffix, prefixed, pieces, header):
    path = folder / f"t.{suffix}"
    path.write_bytes((PREFIXES[suffix] * prefixed + "".join(pieces)).encode())
    assert outcome(path, header=header) == outcome(path, 0, header=header) == outcome(path, 0, 10**6, header=header)


TYPES = st.sampled_from([kind for kind in get_args(ColumnType) if kind])
SPELT = [*NUMBERS, *ODD, "45306", "13/1/2024", "1/13/2024 9:30", "1.2.2024", "1/2/24", "False", "1.200,5", "9999-12-31"]
OBJECTS = [None, True, 0, 1, 2.5, 45306, [1], date(1, 1, 1), date(2024, 1, 15), datetime(2024, 1, 15, 9), *SPELT]


@settings(max_examples=200)
@given(TYPES, st.sampled_from(",;\t"), st.lists(st.sampled_from(SPELT), max_size=5))
def test_any_declared_type_gives_a_table_or_a_located_message(folder, kind, separator, cells):
    csv.writer(text := io.StringIO(), delimiter=separator).writerows([("k", "v"), *enumerate(cells)])
    (path := folder / "typed.csv").write_bytes(text.getvalue().encode())
    options = {"declared": {"v": kind}}
    assert outcome(path, **options) == outcome(path, 0, **options) == outcome(path, 0, 10**6, **options)


@settings(max_examples=200)
@given(TYPES, st.lists(st.sampled_from(OBJECTS), min_size=1, max_size=4))
def test_a_declared_type_holds_for_any_objects_or_they_are_refused(kind, cells):
    try:
        (column,) = table_from_frame({"v": cells}, "t", {"v": kind}).columns
    except kbl.InputError as error:
        assert all(problem.place for problem in error.diagnostics)
        return
    fits = {"number": is_number, "text": lambda value: type(value) is str, "any": is_value}[STORED_AS.get(kind, kind)]
    assert len(column.codes) == len(cells) and all(map(fits, column.values))


@settings(max_examples=150)
@given(
    st.lists(st.tuples(*map(st.sampled_from, [NUMBERS, NUMBERS[:3], NUMBERS + ODD])), max_size=5),
    st.sampled_from(",;\t"),
    st.sampled_from([None, "text", "number", "any"]),
    st.booleans(),
)
def test_a_large_file_is_read_as_a_small_one_is(folder, rows, separator, declared, header):
    csv.writer(text := io.StringIO(), delimiter=separator).writerows([("a", "b", "c")] * header + rows)
    path = folder / "t.csv"
    path.write_bytes(text.getvalue().encode())
    options = {"header": header, "width": 3, "declared": {"a": declared} if declared else {}}
    assert outcome(path, **options) == outcome(path, 0, **options) == outcome(path, 0, 10**6, **options)


@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
def test_many_different_cells_are_read_as_one_by_one(folder, quoting):
    chance = random.Random(0)
    makers = [
        lambda: chance.randrange(10 ** chance.randint(1, 18)),
        lambda: chance.randint(-5000, 5000),
        lambda: f"{chance.uniform(-20, 20):.2f}",
        lambda: f"{chance.uniform(0, 20):.2f}".replace(".", ","),
        lambda: chance.choice([chance.gauss(0, 1), "NA", f"{chance.random():.18e}"]),
        lambda: "".join(chance.choices('ab中",\n', k=chance.randint(1, 12))),
        lambda: "long " * chance.choice([1] * 50 + [200]),
    ]
    rows = [[make() if chance.random() < 0.9 else "" for make in makers] for _ in range(3000)]
    csv.writer(text := io.StringIO(), quoting=quoting).writerows(["abcdefg", *rows])
    path = folder / "many.csv"
    path.write_bytes(text.getvalue().encode())
    with patch("kbl.tables.delimited.table_of_rows", None):
        in_bulk = outcome(path, 200, 10_000)
    assert [kind for _, kind, _ in in_bulk[0]] == ["number"] * 5 + ["text"] * 2
    assert in_bulk == outcome(path)


@given(st.lists(st.floats(allow_infinity=False, allow_nan=False), min_size=1))
def test_floats_in_bulk_enter_as_single_ones_do(floats):
    column = number_column("x", np.array(floats))
    expected = [repr(from_python(number)) for number in floats]
    assert list(map(repr, column.cells())) == [repr(column.values[code]) for code in column.codes] == expected
