from decimal import Decimal as D

import pytest

import kbl

pytestmark = pytest.mark.usefixtures("splitter")


def file_of(spelt, separator=","):
    return f"k{separator}v\n" + "".join(f'r{row}{separator}"{cell}"\n' for row, cell in enumerate(spelt))


def exactly(values):
    return [(type(value), str(value)) for value in values]


@pytest.mark.parametrize(
    ("spelt", "values"),
    [
        (["1", "1.0", "1.50", "-0", "1e3", "2.5E-1"], [1, 1, D("1.5"), 0, 1000, D("0.25")]),
        ([".5", "+2", "−3", "4."], [D("0.5"), 2, -3, 4]),
        (["0.1", "0.10000000000000000001"], [D("0.1"), D("0.10000000000000000001")]),
        (["0.5", "9007199254740993"], [D("0.5"), 9007199254740993]),
        (["25%", "12.5 %"], [D("0.25"), D("0.125")]),
        (["$1,200.50", "-$3", "($4)"], [D("1200.5"), -3, -4]),
        (["1,23,456", "1'000"], [123456, 1000]),
        (["1.234", "2.500"], [D("1.234"), D("2.5")]),
        (["$5", "€5"], ["$5", "€5"]),
        (["007", "12"], ["007", "12"]),
        (["+8613800138000", "13800138001"], ["+8613800138000", "13800138001"]),
        (["110101199003074518", "110101199003074519"], [110101199003074518, 110101199003074519]),
        (["110101199003074518", "11010119900307451X"], ["110101199003074518", "11010119900307451X"]),
        (["192.168.100.200", "10.100.200.250"], ["192.168.100.200", "10.100.200.250"]),
        (["1.2.10", "2.0.1"], ["1.2.10", "2.0.1"]),
        (["1", "NA", "NaN", "?", "-"], [1, None, None, None, None]),
        (["NA", "None", "-", "?", "#N/A"], ["NA", "None", "-", None, None]),
        (["TRUE", "False", "true"], ["true", "false", "true"]),
        (["e\u0301", "é"], ["é", "é"]),
        (["2024-01-05", "2024/1/5", "2024.1.5", "2024年1月5日", "5.1.2024"], ["2024-01-05"] * 5),
        (["5 Jan 2024", "05-JAN-2024", "January 5th, 2024", "Fri, 5 Jan 2024"], ["2024-01-05"] * 4),
        (["01/02/2024", "13/02/2024"], ["2024-02-01", "2024-02-13"]),
        (["01/02/2024", "01/13/2024", "n/a"], ["2024-01-02", "2024-01-13", None]),
        (["2024-01-05 00:00:00"], ["2024-01-05"]),
        (["2024-01-05 9:30", "1/15/2024 12:05 AM"], ["2024-01-05T09:30:00", "2024-01-15T00:05:00"]),
        (["2024-01-05T09:30:00Z"], ["2024-01-05T09:30:00+00:00"]),
    ],
)
def test_a_column_is_read_as_its_writer_meant_it(read, spelt, values):
    assert exactly(read(file_of(spelt))["v"]) == exactly(values)


AMBIGUOUS = [
    (["12", "13", "lots"], ",", "stray-cell", 4, "'lots' is not a number"),
    (["1.5", "inf", "2.5"], ",", "stray-cell", 3, "'inf' is not a number"),
    (["1.5", "2.5", "3,5"], ";", "stray-cell", 4, "'3,5' is not a number"),
    (["2024-02-28", "2024-02-30", "2024-03-01"], ",", "stray-cell", 3, "'2024-02-30' is not a date"),
    (["13/01/2024", "14/01/2024", "01/15/2024"], ",", "stray-cell", 4, "'01/15/2024' is not a date"),
    (["01/01/2024", "01/02/2024"], ",", "ambiguous-date", 3, "may be 2024-02-01 or 2024-01-02"),
    (["7", "1.234"], ";", "ambiguous-number", 3, "may be 1.234 or 1234"),
    (["1,234"], "\t", "ambiguous-number", 2, "may be 1234 or 1.234"),
]


@pytest.mark.parametrize(("spelt", "separator", "code", "line", "words"), AMBIGUOUS)
def test_doubt_is_an_error_that_a_declaration_settles(read, remarks, spelt, separator, code, line, words):
    text = file_of(spelt, separator)
    [(*found, message)] = remarks(text)
    assert found == ["error", code, line]
    assert message.startswith(f"row {line}, column v: ")
    assert words in message
    assert read(text, declared={"v": "text"})["v"] == spelt


@pytest.mark.parametrize(
    ("spelt", "code", "values"),
    [
        (["2", "3", "4", "5more", "5more"], "mixed-column", ["2", "3", "4", "5more", "5more"]),
        (["1", "n/a"], "missing-value", [1, None]),
        (["1/5/24", "2/5/24"], "short-year", ["1/5/24", "2/5/24"]),
    ],
)
def test_nothing_is_retyped_in_silence(read, remarks, spelt, code, values):
    assert [remark[:2] for remark in remarks(file_of(spelt))] == [("warning", code)]
    assert read(file_of(spelt))["v"] == values


@pytest.mark.parametrize(
    ("kind", "spelt", "values"),
    [
        ("number", ["007", "1.23"], [7, D("1.23")]),
        ("decimal_point", ["007", "1.234", "1,234"], [7, D("1.234"), 1234]),
        ("decimal_comma", ["007", "1.234", "1,234"], [7, 1234, D("1.234")]),
        ("date", ["13/1/2024", "2/1/2024"], ["2024-01-13", "2024-01-02"]),
        ("date", ["45306", "45307"], ["2024-01-15", "2024-01-16"]),
        ("text", ["1.10", "1.1"], ["1.10", "1.1"]),
        ("text", ["1", "2"], ["1", "2"]),
        ("any", ["10", "J", "N/A", "2024/1/5", "TRUE"], [10, "J", "N/A", "2024/1/5", "TRUE"]),
    ],
)
def test_a_declared_type_holds(read, kind, spelt, values):
    assert exactly(read(file_of(spelt, ";"), declared={"v": kind})["v"]) == exactly(values)


def test_a_word_in_a_declared_number_column_is_an_error(remarks):
    assert remarks(file_of(["a", "b"]), declared={"v": "number"})[0][:3] == ("error", "stray-cell", 2)


def test_another_column_shows_the_decimal_mark(read):
    assert read("a;b\n1.234;0.5\n")["a"] == [D("1.234")]
    assert read("a;b\n1.234;0,5\n")["a"] == [1234]


def test_every_faulty_column_is_reported_at_once(remarks):
    assert [remark[2] for remark in remarks("a,b\n1,2\nx,3\n4,y\n")] == [3, 4]


@pytest.mark.parametrize(
    ("order", "expected"),
    [("day_first", ["2024-02-01", "2024-04-03", None]), ("month_first", ["2024-01-02", "2024-03-04", None])],
)
def test_a_declared_order_settles_dates(write, splitter, order, expected):
    kb = kbl.load(write(f"@columns (day: {order})", "types.kb"), write("n,day\n1,01/02/2024\n2,3.4.2024\n3,\n"))
    assert [answer["d"] for answer in kb.query("day(?x, ?d)")] == expected[:2]
    assert kb.ask("day(t_3, _)") is kbl.Truth.UNKNOWN
    kb.save(saved := write("", "saved.kb"))
    for later in (kb, kbl.load(saved)):
        later.add_table("t", [{"day": "01/02/2024"}])
        assert kb.ask("day(t_4, ?d)", d=expected[0]) is later.ask("day(t_4, ?d)", d=expected[0]) is kbl.Truth.YES


def test_a_date_against_the_declared_order_is_refused(remarks):
    ((_, code, line, message),) = remarks("day\n01/02/2024\n01/13/2024\n", declared={"day": "day_first"})
    assert (code, line) == ("stray-cell", 3) and "with the day first" in message
