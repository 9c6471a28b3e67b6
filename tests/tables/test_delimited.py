from decimal import Decimal as D

import pytest

pytestmark = pytest.mark.usefixtures("splitter")

CLEAN = "姓名,收入,负债率\n张三,12000,0.25\n李四,,0.2\n王五,4000,0.1\n"
TABLE = {"姓名": ["张三", "李四", "王五"], "收入": [12000, None, 4000], "负债率": [D("0.25"), D("0.2"), D("0.1")]}
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")

ORDINARY = {
    "clean": CLEAN,
    **{encoding: CLEAN.encode(encoding) for encoding in ("utf-8-sig", "utf-16", "utf-16-le", "utf-32", "gbk")},
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.strip(),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "decimal commas": SEMICOLONS,
    "quoted decimal commas": CLEAN.replace("0.25", '"0,25"').replace("0.2\n", '"0,2"\n').replace("0.1", '"0,1"'),
    "thousands commas": CLEAN.replace("12000", '"12,000"').replace("4000", '"4,000"'),
    "thousands points": SEMICOLONS.replace("12000", "12.000").replace("4000", "4.000"),
    "thousands spaces": SEMICOLONS.replace("12000", "12\u202f000"),
    "full-width digits": CLEAN.replace("12000", "１２０００"),
    "spaces": CLEAN.replace(",", " , ").replace("\n", "\u00a0\n"),
    "spaces round quotes": CLEAN.replace("张三,", ' "张三" ,'),
    "empty rows": "\n" + CLEAN.replace("\n", "\n\n,,\n  \n"),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "trailing separators below the header": CLEAN.replace("\n", ",\n").replace(",\n", "\n", 1),
    "excel's hint": "sep=;\n" + SEMICOLONS,
    "title": "申请人名单\n" + CLEAN,
    "title with a comma": "Applicants, 2024\n" + CLEAN,
    "comment": "# a, b, c, d\n" + CLEAN,
    "full-width commas": CLEAN.replace(",", "，"),
    "padded title": "申请人名单,,\n,,\n" + CLEAN,
    "title over semicolons": "Applicants, 2024\n" + SEMICOLONS,
    "export details": "Report\nExported,2024-01-15\nRows,3\n\n" + CLEAN,
    "totals": CLEAN + "合计,16000,\n",
}


@pytest.mark.parametrize("content", ORDINARY.values(), ids=ORDINARY)
def test_an_ordinary_file_reads_as_a_clean_one(read, content):
    assert read(content) == TABLE


def test_rows_that_are_left_out_are_named(remarks):
    assert [remark[:3] for remark in remarks(f"名单\n\n{CLEAN}合计,16000,\n")] == [
        ("note", "title-row", 1),
        ("note", "total-row", 7),
    ]


def test_a_row_that_is_only_called_total_stays(read, remarks):
    text = "firm,staff\nShell,90\nBP,70\nTotal,100\n"
    assert read(text)["firm"] == ["Shell", "BP", "Total"]
    assert remarks(text)[0][:3] == ("warning", "total-row", 4)


@pytest.mark.parametrize(
    ("text", "code", "line", "words"),
    [
        ("a,b,c\n1,2,3\n4,5\n", "ragged-row", 3, "row 3, column c"),
        ("a,b\n1,2\n3,4,5\n6,7\n", "ragged-row", 3, "row 3, column 3: '5'"),
        ("a,b\nx,1\nSmith, Jo,\ny,2\n", "ragged-row", 3, "3 of 2 cells"),
        ("a,b\nx,y,z\nu,v,w\n", "ragged-row", 2, "'z'"),
        ('a,b\n"x\ny",1\n"z,2\nw,3\n', "bad-quotes", 4, "row 4"),
        ('a,"b" c\n1,2\n', "bad-quotes", 1, "row 1"),
        ("a,b,a\n1,2,3\n", "duplicate-column", 1, "row 1, column 3: the name 'a' is also that of column 1"),
        ("a,b\nx,y\na,b\n", "repeated-header", 3, "row 3"),
        ("shop,2024\nx,1\nshop,2024\n", "repeated-header", 3, "row 3"),
        ("", "empty-table", 0, "empty"),
        ("\n ,\n", "empty-table", 0, "empty"),
    ],
)
def test_a_broken_file_is_refused_with_its_place(remarks, text, code, line, words):
    *found, message = remarks(text)[0]
    assert found == ["error", code, line]
    assert words in message


def test_bytes_that_are_no_text_are_refused(remarks):
    assert remarks(bytes(range(256)))[0][1] == "unreadable"


@pytest.mark.parametrize(
    ("name", "text", "table"),
    [
        ("t.csv", "a,b\n", {"a": [], "b": []}),
        ("t.csv", "a,b\n1,x", {"a": [1], "b": ["x"]}),
        ("t.csv", "a\nx\ny\n", {"a": ["x", "y"]}),
        ("t.csv", ",a\n0,x\n1,y\n", {"column1": [0, 1], "a": ["x", "y"]}),
        ("t.csv", "a,,c\nx,y,z\nu,v,w\n", {"a": ["x", "u"], "column2": ["y", "v"], "c": ["z", "w"]}),
        ("t.csv", "Sales\nshop,2023,2024\nx,1,2\n", {"shop": ["x"], "2023": [1], "2024": [2]}),
        ("t.csv", "a,b\nx,p;q\ny,r;s\n", {"a": ["x", "y"], "b": ["p;q", "r;s"]}),
        ("t.csv", 'a,b\n"x, ""y""\nz",1\n', {"a": ['x, "y"\nz'], "b": [1]}),
        ("t.tsv", "a\nLee, Bo\nLee, Cy\n", {"a": ["Lee, Bo", "Lee, Cy"]}),
        ("t.tsv", 'a\tb\n"Hi" he said\t5" nail\n', {"a": ['"Hi" he said'], "b": ['5" nail']}),
        ("t.csv", "a\n+AGE-x\n", {"a": ["+AGE-x"]}),
    ],
)
def test_awkward_shapes(read, name, text, table):
    assert read(text, name) == table


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        ("1\t2\n30\t4\n", [[1, 30], [2, 4]]),
        ("1 2\n30 4\n", [[1, 30], [2, 4]]),
        ("# A graph\n# from\tto\n1\t2\n", [[1], [2]]),
        ("1,5;2\n2,5;3\n", [[D("1.5"), D("2.5")], [2, 3]]),
        ("c1\t10\nc2\tJ\n007\t1.50\n", [["c1", "c2", "007"], [10, "J", D("1.5")]]),
        ("NA\t$1\n?\t$2\n", [["NA", "?"], ["$1", "$2"]]),
        ("True\t07\nFalse\t8\n", [["True", "False"], ["07", 8]]),
        ("1\t99999999999999999999\n", [[1], [99999999999999999999]]),
        ("", []),
    ],
)
def test_a_file_with_no_header(read, text, columns):
    assert list(read(text, "t.tsv", header=False, width=2).values()) == columns


def test_a_header_among_facts_is_pointed_out(remarks):
    found = remarks("src,dst\n1,2\n2,3\n", header=False, width=2)
    assert found[0][:3] == ("warning", "mixed-column", 1)


@pytest.mark.parametrize("padding", ["", ","])
def test_baskets_with_no_header_lose_no_row(read, splitter, padding):
    assert read(f"tea,milk{padding}\nrice,tea,eggs\nmilk,rice,salt\n") == {
        "item1": ["tea", "rice", "milk"],
        "item2": ["milk", "tea", "rice"],
        "item3": [None, "eggs", "salt"],
    }


def test_a_header_with_one_name_among_the_values_is_still_a_header(read):
    assert list(read("kind,name,note\nname,Ann,\nplace,Rome,old\n")) == ["kind", "name", "note"]


def test_a_separator_in_a_file_of_one_column_makes_no_new_row(remarks, splitter):
    assert [(code, line) for _, code, line, _ in remarks("a\nb\nc,d\n", header=False)] == [("ragged-row", 3)]


@pytest.mark.parametrize("name", ["day", "Order Date", "created_at", "dueDate", "入职日期"])
def test_a_spreadsheets_numbers_for_days(read, remarks, name):
    text = f"{name},salary\n45306,45000\n45292,52000\n"
    [(*found, message)] = remarks(text)
    assert found == ["warning", "date-serial", 2]
    assert "'45306' may be a spreadsheet's number for 2024-01-15" in message
    assert remarks(text, declared={name: "number"}) == []
    assert read(text, declared={name: "day_first"})[name] == ["2024-01-15", "2024-01-01"]


def test_a_header_whose_case_has_changed(read, remarks):
    assert read("SRC,Dst\n1,2\n", picked=["dst", "src"]) == {"Dst": [2], "SRC": [1]}
    assert read("x,X\n1,2\n", picked=["X"]) == {"X": [2]}
    [(*_, message)] = remarks("AMOUNT\n1\n", declared={"amount": "number"})
    assert message == "the column AMOUNT is not the declared amount, because their case differs"


@pytest.mark.parametrize("cell", ["(7)", "7-"])
def test_a_formatted_number_among_facts_is_pointed_out(remarks, cell):
    assert remarks(f"a\t1\nb\t{cell}\n", "t.tsv", header=False, width=2)[0][:3] == ("warning", "mixed-column", 2)


def test_a_guessed_encoding_is_pointed_out(remarks):
    assert [remark[:2] for remark in remarks("a,b\ncafé,1\n".encode("cp1252"))] == [("warning", "guessed-encoding")]
