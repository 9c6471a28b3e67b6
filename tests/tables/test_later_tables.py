"""The types that kbl writes down for one table must not make it misread the next."""

import datetime
from decimal import Decimal as D

import pytest

import kbl

DAYS = [datetime.date(2024, 1, 1) + datetime.timedelta(n) for n in range(0, 366, 3)]
AMERICAN = [f"{day.month}/{day.day}/{day.year}" for day in DAYS]
GERMAN = [f"{n * 17.25:,.2f}".translate(str.maketrans(",.", ".,")) for n in range(122)]


def file_of(name, cells):
    return "id;v\n" + "".join(f"{name}{n};{cell}\n" for n, cell in enumerate(cells))


def outcome(kb, path):
    """The cells of the file with the codes of its remarks, or the code of its refusal."""
    try:
        kb.add_table("orders", path, key="id")
    except kbl.InputError as error:
        return error.diagnostics[0].code
    cells = [answer["v"] for answer in kb.query("v(?k, ?v)") if answer["k"].startswith("new")]
    return cells, [remark.code for remark in kb.diagnostics]


@pytest.mark.parametrize("saved", [False, True])
@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        (["", ""], ["TRUE", "FALSE"], (["true", "false"], ["booleans"])),
        (["", ""], ["2024/2/1", "N/A"], (["2024-02-01"], ["missing-value"])),
        (["N/A", "N/A"], ["1.200,50", "25"], ([D("1200.5"), 25], [])),
        (AMERICAN, ["2/13/2024", "2/3/2024"], (["2024-02-13", "2024-02-03"], [])),
        (AMERICAN, ["2/3/2024", "2/4/2024"], "ambiguous-date"),
        (AMERICAN, ["2/13/2024", "2/14/2024", "TBD"], "stray-cell"),
        (GERMAN, ["1.200", "2.500"], "ambiguous-number"),
    ],
)
def test_a_second_file_is_read_as_it_would_be_alone(write, splitter, saved, first, second, expected):
    kb, path = kbl.KnowledgeBase(), write(file_of("new", second), "feb.csv")
    assert outcome(kb.copy(), path) == expected
    kb.add_table("orders", write(file_of("old", first), "jan.csv"), key="id")
    if saved:
        kb.save(path.with_name("saved.kb"))
        kb = kbl.load(path.with_name("saved.kb"))
    assert outcome(kb, path) == expected


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        (["90210"], ["02134", "10001"], ([2134, 10001], ["code-as-number"])),
        (["02134"], ["10001"], (["10001"], [])),
        (["soon"], ["2/3/2024"], (["2/3/2024"], ["dates-as-text"])),
        (["soon"], ["2/13/24"], (["2/13/24"], ["short-year"])),
    ],
)
def test_a_column_keeps_its_type_and_says_what_that_costs(write, first, second, expected):
    kb = kbl.KnowledgeBase()
    kb.add_table("orders", write(file_of("old", first), "jan.csv"), key="id")
    assert outcome(kb, write(file_of("new", second), "feb.csv")) == expected


def test_a_second_frame_may_spell_the_dates_that_the_first_held():
    kb = kbl.KnowledgeBase()
    for day in datetime.date(2024, 1, 15), "1/16/2024", datetime.datetime(2024, 1, 17):
        kb.add_table("t", [{"day": day}])
    assert [answer["d"] for answer in kb.query("day(_, ?d)")] == ["2024-01-15", "2024-01-16", "2024-01-17"]


@pytest.mark.parametrize("learner", ["rules", "c45"])
@pytest.mark.parametrize(
    ("trained", "new", "code", "remedy"),
    [
        (AMERICAN, ["3/4/2024", "11/5/2024"], "ambiguous-date", "month_first"),
        (GERMAN, ["80", "1.500"], "ambiguous-number", "decimal_comma"),
    ],
)
def test_learnt_rules_do_not_hide_a_doubt(write, learner, trained, new, code, remedy):
    rows = "".join(f"{cell};{'low' if n < 61 else 'high'}\n" for n, cell in enumerate(trained))
    model = write(str(getattr(kbl.learn, learner)(kbl.load(write(f"v;y\n{rows}")), "y")), "model.kb")
    table, types = write(file_of("new", new), "new.csv"), write(f"@columns (v: {remedy})", "types.kb")
    with pytest.raises(kbl.InputError, match=code):
        kbl.load(model, table)
    for files in (model, types, table), (types, table, model):
        assert [answer["y"] for answer in kbl.load(*files, key="id").query("y(?row, ?y)")] == ["low", "high"]


def test_times_that_a_frame_holds_as_text_are_not_respelt_for_learnt_rules():
    times = [{"at": f"2024-01-15 {n // 6:02}:{n % 6}0", "y": "am" if n < 72 else "pm"} for n in range(144)]
    kb = kbl.KnowledgeBase()
    kb.add_table("t", times)
    applied = kbl.KnowledgeBase()
    applied.tell(str(kbl.learn.rules(kb, "y")))
    applied.add_table("new", [{"at": "2024-01-15 09:00"}])
    assert applied.ask("y(new_1, am)") is kbl.Truth.YES
