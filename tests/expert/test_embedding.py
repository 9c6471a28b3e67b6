import sqlite3
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pytest

import kbl


@pytest.fixture
def eager_switching():
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    yield
    sys.setswitchinterval(interval)


def test_cases_on_many_threads_see_only_their_own_facts(loan, eager_switching):
    def decide(number):
        name, income = f"n{number}", 7000 + 2000 * (number % 2)
        case = loan.case({"收入": [(name, income)], "负债率": [(name, 0.1)], "职业": [(name, "教师")]})
        if number % 3:
            case.tell(f"逾期({name}, 否).")
        assert len(case.query("申请人(?x)")) == 8
        return case.why("批准(?x)", x=name).truth.value

    with ThreadPoolExecutor(8) as pool:
        verdicts = list(pool.map(decide, range(120)))
    assert verdicts == ["no" if n % 2 == 0 else "yes" if n % 3 else "unknown" for n in range(120)]


def test_threads_that_change_one_knowledge_base_lose_nothing(eager_switching):
    kb = kbl.KnowledgeBase()
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda number: kb.tell(f"n({number})."), range(300)))
    assert len(kb.query("n(?x)")) == 300


def test_functions_and_predicates(told):
    kb = told("body(ann, 80, 1.6). body(bo, 60, 1.8).")

    @kb.function
    def bmi(weight: float, height: float):
        return round(1.0 * weight / height**2, 2)

    @kb.predicate(name="heavy")
    def is_heavy(index, limit=25):
        return index > limit

    kb.function(lambda items: items[::-1] or None, name="flipped")
    kb.tell("body(x, w, h) ∧ b = bmi(w, h) ∧ heavy(b) → overweight(x, b)")
    assert list(kb.query("overweight(?x, ?b)")) == [{"x": "ann", "b": Decimal("31.25")}]
    assert not kb.ask("heavy(30, 40)")
    assert list(kb.query("?l = flipped([1, 2])")) == [{"l": [2, 1]}]
    assert not kb.ask("?l = flipped([])")
    assert "heavy(18.52)   no" in str(kb.why("overweight(bo, _)"))
    assert bmi(80, 2) == 20
    with pytest.raises(kbl.InputError, match="already has facts"):
        kb.predicate(lambda a, b, c: True, name="body")


def test_an_exception_in_a_function_reaches_the_caller(told):
    kb, rates = told("price(tea, 3, gbp). price(tofu, 9, cny)."), {"cny": 1}
    kb.function(lambda currency: rates[currency], name="rate")
    kb.tell("[convert] price(x, p, c) → cost(x, p*rate(c))")
    with pytest.raises(kbl.EvaluationError, match=r"rate\(gbp\) fails in the rule \[convert\].*x = tea") as raised:
        kb.query("cost(?x, ?c)")
    assert isinstance(raised.value.__cause__, KeyError)
    assert kb.ask("cost(tofu, 9)")


def test_an_exception_that_does_not_recur_still_reaches_the_caller(told):
    kb, calls = told("n(1)."), []

    @kb.function
    def flaky(value):
        calls.append(value)
        return 1 // (len(calls) > 3)

    kb.tell("n(x) → m(flaky(x))")
    for _ in range(3):
        try:
            assert kb.ask("m(1)") is kbl.Truth.YES
        except kbl.EvaluationError as error:
            assert "flaky(1)" in str(error)


def test_watches_hear_of_conclusions_that_appear_and_vanish(loan):
    events = []
    stop = loan.on("批准(?x)", lambda event: events.append((event.appeared, event["x"], str(event))))
    loan.tell("有担保人(赵六).")
    loan.retract("收入(张三, _)")
    loan.case().tell("收入(钱七, 9000).")
    loan.undo()
    stop()
    loan.undo()
    assert events == [(True, "赵六", "+ 批准(赵六)"), (False, "张三", "- 批准(张三)"), (True, "张三", "+ 批准(张三)")]


def test_an_exception_in_a_watch_takes_the_change_back(loan):
    loan.on("批准(?x)", lambda event: 1 / 0)
    with pytest.raises(kbl.EvaluationError, match=r"(?s)ZeroDivisionError.*x = 赵六.*by \[批准\]") as raised:
        loan.tell("有担保人(赵六).")
    assert isinstance(raised.value.__cause__, ZeroDivisionError)
    assert loan.ask("批准(赵六)") is kbl.Truth.UNKNOWN and not loan.unsaved


def test_a_change_that_a_function_spoilt_can_be_made_again(told):
    kb, rates, events = told("@input n/1"), {}, []
    kb.function(lambda key: rates[key], name="rate")
    kb.tell("n(x) → m(rate(x))")
    kb.on("m(?r)", events.append)
    with pytest.raises(kbl.EvaluationError, match="KeyError"):
        kb.tell("n(1).")
    assert not kb.state.facts
    rates[1] = 5
    kb.tell("n(1).")
    assert list(map(str, events)) == ["+ m(5)"]


def test_a_watch_may_change_the_knowledge_base(told, monkeypatch):
    kb = told("@input n/1")
    kb.on("n(?x) ∧ ?x < 3", lambda event: event.appeared and kb.add_facts("n", [event["x"] + 1]))
    kb.tell("n(0).")
    assert len(kb.query("n(?x)")) == 4
    kb.undo()
    monkeypatch.setattr("kbl.store.timeline.MAX_REACTIONS", 20)
    with pytest.raises(kbl.LimitError):
        kb.tell("n(-100).")
    assert not kb.ask("n(_)")


ROWS = [("ann", 1), ("bo", 2)]


@pytest.mark.parametrize(
    "rows",
    [ROWS, iter(map(list, ROWS)), np.array(ROWS, dtype=object), pd.DataFrame(ROWS), pl.DataFrame(ROWS, orient="row")],
    ids=["tuples", "iterator", "numpy", "pandas", "polars"],
)
def test_facts_from_python(rows):
    kb = kbl.KnowledgeBase()
    kb.add_facts("age", rows)
    assert kb.query("age(?name, ?n)").to_polars().rows() == ROWS


def test_facts_and_tables_from_a_database():
    kb = kbl.KnowledgeBase()
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.executescript("create table p(name, age); insert into p values ('ann', 1), ('bo', null)")
        kb.add_table("person", connection, key="name", sql="select * from p")
        kb.add_facts("known", connection.execute("select name from p where age = ?", [1]))
        with pytest.raises(kbl.InputError, match="no such table"):
            kb.add_facts("other", connection, "select * from q")
    assert kb.query("age(bo, ?n)").unknown == [({"n": kbl.ANY}, ["age(bo, _)"])]
    assert list(kb.query("known(?x)")) == [{"x": "ann"}]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([(1, 2), (3,)], "row 2 of p has 1 values"),
        ([(1, 2)] * 30 + [(3, None)], "row 31 of p"),
        ([(float("nan"),)], "row 1 of p"),
        ([({"a": 1},)], "row 1 of p"),
        ("text", "must be rows"),
        (7, "must be rows"),
    ],
)
def test_bad_rows_are_refused(rows, message):
    kb = kbl.KnowledgeBase()
    with pytest.raises(kbl.InputError, match=message):
        kb.add_facts("p", rows)
    assert not kb.unsaved


def test_python_values_are_normalised_in_bulk_too():
    kb = kbl.KnowledgeBase()
    kb.add_facts("flag", [(1,)] * 30 + [(True,), (1.0,)])
    kb.add_facts("word", ["e\u0301"] * 30)
    assert list(kb.query("flag(?x)")) == [{"x": 1}, {"x": "true"}]
    assert kb.ask("word(é)")


def test_parameters_are_values_and_never_text_of_the_query(told):
    assert not told("user(ann).").ask("user(?x)", x="bo) ∨ user(ann")


def test_to_polars_gives_each_column_one_type(told):
    frame = told(f"p(1, 1, 1, {2**70}). p(2, 0.5, [7], 1).").query("p(?a, ?b, ?c, ?d)").to_polars()
    assert frame.rows() == [(1, 1.0, "1", str(2**70)), (2, 0.5, "[7]", "1")]
    assert told("@input p/1").query("p(?a)").to_polars().columns == ["a"]


def test_many_answers_come_in_the_same_order_as_few(told, monkeypatch):
    kb = told("p(b, 2). p(10, a). p(9, [1]). p(b, 0.5). p(a, a). p(-1, 3).")
    few = list(kb.query("p(?x, ?y)"))
    monkeypatch.setattr("kbl.explain.answers._MANY", 1)
    assert list(kb.query("p(?x, ?y)")) == few
    assert [answer["x"] for answer in few] == [-1, 9, 10, "a", "b", "b"]


def test_an_empty_list_comes_back_as_a_list(told):
    assert list(told("l([]).").query("l(?x)")) == [{"x": []}]


def test_many_wide_answers_are_in_order(monkeypatch):
    monkeypatch.setattr("kbl.explain.answers._MANY", 1)
    kb, rows = kbl.KnowledgeBase(), [tuple(n * (7 + 10 * i) % 1009 for i in range(9)) for n in range(1000)]
    kb.add_facts("wide", rows)
    answers = kb.query(f"wide({', '.join(f'?v{i}' for i in range(9))})")
    assert [tuple(answer.values()) for answer in answers] == sorted(rows)
