import datetime
import io
import sqlite3
import uuid
import zipfile
from decimal import Decimal as D

import numpy as np
import polars as pl
import pytest

import kbl
from kbl.tables.reading import read_table, table_from_frame, table_from_sql

DAYS = [datetime.date(2024, 1, 5), None, datetime.date(2023, 12, 31)]
DATA = {"id": ["007", "008", "é"], "n": [1, None, 3], "r": [0.1, 2.0, None], "day": DAYS, "ok": [True, False, None]}
TABLE = DATA | {"r": [D("0.1"), 2, None], "day": ["2024-01-05", None, "2023-12-31"], "ok": ["true", "false", None]}


@pytest.fixture
def workbook(peer):
    def workbook(merge=None, **sheets):
        book = peer.module("openpyxl").Workbook()
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
            if merge:
                sheet.merge_cells(merge)
        del book["Sheet"]
        book.save(data := io.BytesIO())
        return data.getvalue()

    return workbook


@pytest.mark.parametrize("suffix", ["csv", "parquet", "ndjson"])
def test_a_file_of_any_format_gives_the_same_table(read, suffix):
    getattr(pl.DataFrame(DATA), f"write_{suffix}")(data := io.BytesIO())
    assert read(data.getvalue(), f"t.{suffix.upper()}") == TABLE


def test_so_do_frames_and_records(peer, cells):
    pandas = peer.module("pandas").DataFrame(DATA)
    timestamps = pandas.astype({"day": "datetime64[ns]", "id": "category", "r": "float32"})
    polars = pl.DataFrame(DATA)
    narrow = polars.cast({"id": pl.Categorical, "n": pl.UInt8, "r": pl.Decimal(5, 2), "day": pl.Datetime})
    frames = pandas, pandas.convert_dtypes(), pandas.set_index("id"), timestamps, polars, polars.lazy(), narrow
    for frame in (*frames, polars.to_dicts()):
        assert cells(table_from_frame(frame, "t")) == TABLE


def test_values_at_the_edges_of_a_frame(peer, cells):
    pandas = peer.module("pandas")
    mixed = [1, 1.0, "1", True, "", "", [1, 2], float("nan")]
    data = {
        "mixed": mixed,
        "text": ["e\u0301", "é", "a\0b", "a\0c", " x", "NA", "", "12"],
        "wide": np.array([0, 2**64 - 1] * 4, dtype=np.uint64),
        "narrow": np.array([-128, 127] * 4, dtype=np.int8),
        "bins": pandas.cut([1] * 8, [0, 5]),
    }
    table = cells(table_from_frame(pandas.DataFrame(data), "t"))
    assert table["mixed"][:6] == [1, 1, "1", "true", "", ""]
    assert (str(table["mixed"][6]), table["mixed"][7]) == ("[1, 2]", None)
    assert table["text"] == ["é", "é", *data["text"][2:]]
    assert [table[name][:2] for name in ("wide", "narrow", "bins")] == [[0, 2**64 - 1], [-128, 127], ["(0, 5]"] * 2]


@pytest.mark.parametrize(
    ("frame", "words"),
    [
        (pl.DataFrame({"x": [1.0, float("inf")]}), "row 2, column x: 'inf' is not a value"),
        (pl.DataFrame({"x": [b"a"]}), "row 1, column x"),
        ([{"x": 1}, {"x": 2}, {"x": "many"}], "row 3, column x: 'many' is not a number"),
        (pl.DataFrame({"x": [1], "x ": [2]}), "column 2: the name 'x' is also that of column 1"),
        (pl.DataFrame({"x": pl.Series([0, 10**8]).cast(pl.Date)}), "row 2, column x: 'a time outside the years"),
        ({"x": [1, D("sNaN")]}, "row 2, column x: 'sNaN' is not a value"),
        (pl.Series([1]), "a Series is not a table"),
        ("t.csv", "a str is not a table"),
    ],
)
def test_a_faulty_frame_is_refused(frame, words):
    with pytest.raises(kbl.InputError, match=words):
        table_from_frame(frame, "t")


@pytest.mark.parametrize("repeats", [1, 1000])
@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ([1, 1.0, -0.0, 2.5, float("nan"), None], [1, 1, 0, D("2.5"), None, None]),
        ([2**53 + 1, 0.5], [2**53 + 1, D("0.5")]),
        ([-(2**70), 10**400], [-(2**70), 10**400]),
        ([1e23, int(1e23)], [10**23, int(1e23)]),
        ([0.1, D.from_float(0.1)], [D("0.1"), D.from_float(0.1)]),
        (["\ud800", "", "e\u0301"], ["\ud800", "", "é"]),
    ],
    ids=lambda cells: ascii(cells)[:20],
)
def test_few_or_many_objects_keep_their_exact_values(cells, given, expected, repeats):
    found = cells(table_from_frame({"x": given * repeats}, "t"))["x"]
    assert list(map(repr, found)) == list(map(repr, expected * repeats))


def test_unusual_pandas_objects(peer, cells):
    pandas = peer.module("pandas")
    assert cells(table_from_frame(pandas.DataFrame({"x": [0.5, None]}, dtype="Sparse[float]"), "t")) == {
        "x": [D("0.5"), None]
    }
    with pytest.raises(kbl.InputError, match="a Series is not a table"):
        table_from_frame(pandas.Series([1]), "t")


def test_a_frame_follows_declared_types(cells):
    frame = pl.DataFrame({"a": [1, 2], "b": ["1.5", "2"]})
    table = table_from_frame(frame, "t", {"a": "text", "b": "number"})
    assert cells(table) == {"a": ["1", "2"], "b": [D("1.5"), 2]}


@pytest.mark.parametrize("system", ["sqlite3", "duckdb"])
def test_sql(peer, cells, system):
    connection = peer.module(system).connect(":memory:")
    connection.execute('CREATE TEMP TABLE "odd ""name" (id TEXT, n BIGINT, r DOUBLE)')
    connection.execute("""INSERT INTO "odd ""name" VALUES ('007', 110101199003074518, 0.1), ('8', NULL, 2.0)""")
    whole = {"id": ["007", "8"], "n": [110101199003074518, None], "r": [D("0.1"), 2]}
    assert cells(table_from_sql(connection, 'odd "name', "t")) == whole
    assert cells(table_from_frame(connection.execute('SELECT * FROM "odd ""name"'), "t")) == whole
    query = 'select id from "odd ""name" where r > ?'
    assert cells(table_from_sql(connection, query, "t", parameters=[1])) == {"id": ["8"]}
    with pytest.raises(kbl.InputError, match="sql-error"):
        table_from_sql(connection, 'x"; DROP TABLE "odd ""name', "t")
    assert cells(table_from_sql(connection, 'odd "name', "t")) == whole


def test_a_connection_that_has_only_cursors(cells):
    class Minimal:
        cursor = sqlite3.connect(":memory:").cursor

    assert cells(table_from_sql(Minimal(), "select 1 as a", "t")) == {"a": [1]}


def test_a_uuid_is_text(cells):
    assert cells(table_from_frame([{"id": uuid.UUID(int=1)}], "t")) == {"id": ["00000000-0000-0000-0000-000000000001"]}


def test_a_sheet_with_a_title_and_a_margin(workbook, write, cells):
    rows = [["Title"], [], *([None, *row] for row in [DATA, *zip(*DATA.values(), strict=True)])]
    table = read_table(write(workbook(Notes=[["Read me"], ["first"]], Data=rows), "t.xlsx"))
    assert cells(table) == TABLE
    assert list(table.lines) == [4, 5, 6]
    assert [note.code for note in table.diagnostics] == ["title-row", "other-sheets"]


def test_a_sheet_by_name(workbook, write, cells):
    path = write(workbook(A=[["a", "b"], [1, 2]], B=[["c"], [1e-12], [0.1 + 0.2]]), "t.xlsx")
    assert cells(read_table(path.with_name("t.xlsx#B"))) == {"c": [D("1e-12"), D("0.3")]}
    with pytest.raises(kbl.InputError, match="its sheets are A, B"):
        read_table(path.with_name("t.xlsx#C"))


def test_a_declared_comma_leaves_the_numbers_of_a_sheet_alone(workbook, read):
    book = workbook(S=[["a", "b"], ["x", 1.234], ["y", "2.500"], ["z", "0,5"]])
    assert read(book, "t.xlsx", declared={"b": "decimal_comma"})["b"] == [D("1.234"), 2500, D("0.5")]


def test_text_with_a_decimal_comma_does_not_change_the_numbers_of_a_sheet(workbook, read):
    book = workbook(S=[["a", "b", "c"], [1.234, "1.234", 1.125], ["2,5", "3,75", 2.125]])
    assert read(book, "t.xlsx") == {"a": [D("1.234"), D("2.5")], "b": [1234, D("3.75")], "c": [D("1.125"), D("2.125")]}


def test_merged_cells_and_formula_errors(workbook, read, remarks):
    assert read(workbook("A2:A3", S=[["a", "b"], ["x", 1], [None, 2]]), "t.xlsx")["a"] == ["x", "x"]
    [remark] = remarks(workbook(S=[["a"], [1], ["#DIV/0!"], [2]]), "t.xlsx")
    assert remark[3].startswith("row 3, column a: '#DIV/0!' is not a number")


def test_what_a_workbook_has_lost_is_pointed_out(workbook, remarks):
    found = remarks(workbook(S=[["a", "b"], [1, 2], [110101199003074518, "=B2+1"]]), "t.xlsx")
    assert [remark[:3] for remark in found] == [("warning", "lost-digits", 3), ("warning", "no-results", 0)]


def test_an_open_document_sheet(write, cells):
    def row(*texts, span=1):
        cell = f'<table:table-cell table:number-rows-spanned="{span}" office:value-type="string">'
        cell += "<text:p>{}</text:p></table:table-cell>"
        return f"<table:table-row>{''.join(map(cell.format, texts))}</table:table-row>"

    def book(*rows):
        with zipfile.ZipFile(data := io.BytesIO(), "w") as parts:
            parts.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
            parts.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
            parts.writestr("content.xml", f'<table:table table:name="S">{"".join(rows)}</table:table>')
        return read_table(write(data.getvalue(), "t.ods"))

    table = book(row("a", "b"), row("x", "1.5"))
    assert (cells(table), table.diagnostics) == ({"a": ["x"], "b": [D("1.5")]}, [])
    assert [each.code for each in book(row("a", "b"), row("x", "1", span=2)).diagnostics] == ["merged-cells"]


@pytest.mark.parametrize(("far", "outcome"), [("AAA1000", "unnamed-column"), ("XFD1048576", "unreadable")])
def test_a_stray_cell_far_from_the_table(peer, remarks, far, outcome):
    book = peer.module("openpyxl").Workbook()
    book.active["A1"], book.active["A2"], book.active[far] = "a", "x", "stray"
    book.save(data := io.BytesIO())
    assert [remark[1] for remark in remarks(data.getvalue(), "t.xlsx")] == [outcome]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("t.jsonl", "".join(f'{{"k{n}": 1}}\n' for n in range(100))),
        ("t.arff", "".join(f"@attribute a{n} real\n" for n in range(200)) + "@data\n" + "{}\n" * 200),
        ("t.csv", "a\n" + ",".join(f"a{n}" for n in range(100)) + "\n" + "a,b\n" * 100),
    ],
    ids=["records", "sparse", "baskets"],
)
def test_a_small_file_that_stands_for_a_vast_table_is_refused(read, monkeypatch, name, text):
    monkeypatch.setattr("kbl.tables.table._MOST_CELLS", 1000)
    with pytest.raises(kbl.LimitError, match="nearly all empty"):
        read(text, name)


def test_a_parquet_file_on_which_polars_panics(remarks, capfd):
    pl.DataFrame({"x": pl.Series([[10**8]]).cast(pl.List(pl.Date))}).write_parquet(data := io.BytesIO())
    assert [remark[:2] for remark in remarks(data.getvalue(), "t.parquet")] == [("error", "unreadable")]
    assert capfd.readouterr() == ("", "")


def test_json_numbers_in_quotes_are_pointed_out(read, remarks):
    text = '{"n": "12", "zip": "02134"}\n{"n": "0.5", "zip": "90210"}\n'
    message = "row 1, column n: '12' is in quotes, so the column holds text, not numbers"
    assert remarks(text, "t.jsonl") == [("warning", "quoted-numbers", 1, message)]
    assert remarks(text, "t.jsonl", declared={"n": "text"}) == []
    assert read(text, "t.jsonl", declared={"n": "number"})["n"] == [12, D("0.5")]


def test_json_lines(read):
    text = '{"a": "1", "p": {"q": 0.12345678901234567890123}}\n\n{"a": "2", "d": "2024/1/5"}\n'
    assert read(text, "t.jsonl") == {
        "a": ["1", "2"],
        "p.q": [D("0.12345678901234567890123"), None],
        "d": [None, "2024-01-05"],
    }
    assert read('[1, "a"]\n', "t.jsonl", header=False) == {"1": [1], "2": ["a"]}


ARFF = """% A comment
@RELATION r
@attribute 'the grade' {1, 2, '3 or, more', '?'}
@attribute size REAL % in cm
@attribute\tnote string
@attribute day date "dd/MM/yyyy"
@data
1,1.50,plain,01/02/2024
'3 or, more' , -2e1 , "it\\'s 5%", ?  % a remark
{1 7, 2 '007'}
'?',?,'N/A',?
"""


def test_arff(write, cells):
    table = read_table(write(ARFF, "t.arff"))
    assert cells(table) == {
        "the grade": ["1", "3 or, more", "1", "?"],
        "size": [D("1.5"), -20, 7, None],
        "note": ["plain", "it's 5%", "007", "N/A"],
        "day": ["2024-02-01", None, None, None],
    }
    assert [column.kind for column in table.columns] == ["text", "number", "text", "text"]
    assert list(table.lines) == [8, 9, 10, 11]


@pytest.mark.parametrize(
    ("name", "text", "line", "words"),
    [
        ("t.arff", ARFF + "4,1,x,?", 12, "column the grade: '4' is not one of the declared labels"),
        ("t.arff", ARFF + "1,big,x,?", 12, "column size: 'big' is not a number"),
        ("t.arff", ARFF + "1,1,x,31/02/2024", 12, "column day"),
        ("t.arff", ARFF + "1,1,x", 12, "3 values for 4 attributes"),
        ("t.arff", ARFF + "1,1,'x,?", 12, "never closed"),
        ("t.arff", ARFF + "{4 1}", 12, "below 4"),
        ("t.arff", ARFF + "1,1,x,?,{2}", 12, "weight"),
        ("t.arff", "@attribute bag relational", 1, "the type of bag"),
        ("t.arff", "", 0, "no @data"),
        ("t.jsonl", '{"a": 1}\n{"a": }', 2, "Expecting value"),
        ("t.jsonl", '{"a": 1, "a": 2}', 1, "'a' stands twice"),
        ("t.jsonl", "1", 1, "not an object"),
        ("t.jsonl", '\n[\n{"a": 1}\n]', 2, "holds a JSON array"),
        ("t.jsonl", '{"a": 1e999999999}', 1, "is not a value"),
        ("t.jsonl", '{"a": ' + "[" * 100_000, 1, "nests too deeply"),
        ("t.xlsx", "a,b", 0, "cannot be read as a spreadsheet"),
        ("t.parquet", "a,b", 0, "not a whole Parquet file"),
    ],
    ids=lambda value: str(value)[-20:],
)
def test_a_broken_file_is_refused_with_its_place(remarks, name, text, line, words):
    [(severity, _, found, message)] = remarks(text, name)
    assert (severity, found) == ("error", line)
    assert words in message
