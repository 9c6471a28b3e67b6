import pytest

import kbl
from kbl.tables.reading import read_table


@pytest.fixture
def write(tmp_path):
    def write(content, name="t.csv"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def cells():
    """A table as {column: cells}."""
    return lambda table: {column.name: column.cells() for column in table.columns}


@pytest.fixture
def read(write, cells):
    return lambda content, name="t.csv", **options: cells(read_table(write(content, name), **options))


@pytest.fixture
def remarks(write):
    """What reading a file has to say, refusals included, as (severity, code, line, message)."""

    def remarks(content, name="t.csv", **options):
        try:
            found = read_table(write(content, name), **options).diagnostics
        except kbl.InputError as error:
            found = error.diagnostics
        return [(each.severity, each.code, each.place and each.place.line, each.message) for each in found]

    return remarks


@pytest.fixture(params=["small", "unquoted", "polars"])
def splitter(request, monkeypatch):
    """Runs a test on each way of splitting delimited text, and of storing it."""
    if request.param != "small":
        monkeypatch.setattr("kbl.tables.delimited.BULK", 0)
        monkeypatch.setattr("kbl.tables.bulk.POLARS_FROM", 0 if request.param == "polars" else 10**6)
        monkeypatch.setattr("kbl.store.tabular.SMALL", 0)
