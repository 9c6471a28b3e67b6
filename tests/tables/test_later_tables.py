"""The types that kbl writes down for one table must not make it misread the next."""

import datetime
import random
from decimal import Decimal as D

import pytest

import kbl
from kbl.logic.statements import Facts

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


@pytest.mark.parametrize("order", ["ab", "ba"])
def test_a_key_that_is_text_in_one_file_and_a_number_in_another_is_refused(write, order):
    write("id,v\n007,1\n120,2\n", "a.csv"), write("id,w\n120,x\n", "b.csv")
    directives = "".join(f'@table t from "{name}.csv" key id\n' for name in order)
    with pytest.raises(kbl.InputError, match="key-type"):
        kbl.load(write(directives, "t.kb"))
    kb = kbl.load(write(directives + "@columns (id: text)", "t.kb"))
    assert list(kb.query("v(?x, _) ∧ w(?x, _)")) == [{"x": "120"}]


def names(kb):
    return {answer["x"]: answer["n"] for answer in kb.query("name(?x, ?n)")}


@pytest.mark.parametrize("saved", [False, True])
def test_rows_keep_their_names_while_both_the_file_and_the_program_add_rows(write, saved):
    write("name\nann\nbo\n")
    kb = kbl.load(rules := write('@table t from "t.csv"\n', "t.kb"))
    kb.add_table("t", [{"name": "cy"}])
    if saved:
        kb.save(rules)
        assert names(kb) == names(kbl.load(rules)) == {"t_1": "ann", "t_2": "bo", "t_3": "cy"}
    write("name\nann\nbo\ndi\n")
    kb.reload()
    assert names(kb) == {"t_1": "ann", "t_2": "bo", "t_3": "cy", "t_4": "di"}


def test_a_file_after_saved_rows_goes_on_from_the_highest(write):
    kb = kbl.load(write("t(t_2). name(t_2, ann).", "saved.kb"), write("name\nbo\n"))
    assert names(kb) == {"t_2": "ann", "t_3": "bo"}


def test_a_reload_reads_a_table_with_the_types_that_were_told(write):
    kb = kbl.KnowledgeBase()
    kb.tell("@columns (v: decimal_comma)")
    kb.load(write("id,v\na,1.200\n"), key="id")
    kb.reload()
    assert list(kb.query("v(a, ?v)")) == [{"v": 1200}]


def test_a_key_is_compared_with_all_the_earlier_keys(write):
    kb = kbl.KnowledgeBase()
    for name, keys in ("a", range(100, 130)), ("b", [f"0{n}" for n in range(300)]):
        kb.add_table("t", write("id,v\n" + "".join(f"{key},1\n" for key in keys), f"{name}.csv"), key="id")
    with pytest.raises(kbl.InputError, match="key-type"):
        kb.add_table("t", write("id,v\n007,1\n120,1\n", "c.csv"), key="id")


def test_a_type_in_a_rule_file_changes_on_reload_whatever_a_frame_has_brought(write):
    write("doors,make\n2,Mini\n")
    kb = kbl.load(write('@table t from "t.csv"\n', "t.kb"))
    kb.add_table("t", [{"doors": 4}])
    write("doors,make\n5more,Van\n"), write('@table t from "t.csv"\n@columns (doors: text)\n', "t.kb")
    kb.reload()
    assert kb.ask("doors(t_1, '5more')") is kbl.Truth.YES


@pytest.mark.parametrize("seed", range(60))
def test_a_reload_of_unchanged_files_changes_nothing(write, seed):
    rng, kb = random.Random(seed), kbl.load(write("@input t/1\n@columns (day: day_first)\n", "t.kb"))

    def contents():
        return {str(own) for own in kb.statements() if not isinstance(own, Facts)}, {
            (pred, row) for pred, rows in kb.state.facts.items() for row in rows
        }

    for step in range(10):
        rows = [answer["x"] for answer in kb.query("t(?x)")]
        match rng.randrange(6):
            case 0 | 1:
                kb.add_table("t", write(f"name,day,n\na{step},1/2/2024,1\nb{step},3/4/2024,0\n", f"{step}.csv"))
            case 2:
                kb.add_table("t", [{"name": f"c{step}"}] * rng.randint(1, 2))
            case 3 if rows:
                row = rng.choice(rows)
                kb.remove([Facts(pred, [r for r in own if r[0] == row]) for pred, own in kb.state.facts.items()])
            case 4:
                kb.tell(f"t(t_{rng.randint(1, 30)}).")
            case 5:
                kb.tell(rng.choice(["@columns (day: month_first)", "@columns (n: text)", "@columns (n: boolean)"]))
        before = contents()
        kb.reload()
        assert contents() == before, step
