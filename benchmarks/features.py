"""Everything around inference, small and large: printing, explaining, checking, saving, telling and consulting.

python -m benchmarks.features [--quick] [NAME…]

Each task is timed at two sizes, ten times apart, so that growth shows. A figure is the CPU time of the task alone, in
this process; a command's includes loading its files.
"""

import contextlib
import io
import os
import random
import sys
import tempfile
import time
from pathlib import Path
from unittest import mock

import polars as pl

import kbl
from benchmarks.processes import print_header, print_row
from kbl.shell.dispatch import execute

TASKS = {}


def task(size):
    """The function sets up a task of the size that it is given, and returns the work."""

    def register(function):
        TASKS[function.__name__] = function, size
        return function

    return register


def knowing(rules, **facts):
    kb = kbl.KnowledgeBase()
    for name, rows in facts.items():
        kb.add_facts(name, rows)
    kb.tell(rules)
    return kb


def command(*words, stdin=""):
    def run():
        errors = io.StringIO()
        with (
            open(os.devnull, "w", encoding="utf-8") as sink,
            mock.patch.multiple(sys, stdin=io.StringIO(stdin), stdout=sink, stderr=errors),
        ):
            status = execute(words)
        assert status == 0, errors.getvalue()

    return run


def sales(size):
    rng = random.Random(0)
    return [(f"sale{number}", f"shop {number % 997}", rng.randrange(10**5)) for number in range(size)]


def frame(rows):
    return pl.DataFrame(rows, ["sale", "shop", "amount"], orient="row")


def printing(size, form):
    frame(sales(size)).write_csv("sales.csv", include_header=False)
    Path("sales.kb").write_text('@facts sale/3 from "sales.csv"', encoding="utf-8")
    return command("query", "sales.kb", "-q", "sale(?id, ?shop, ?amount)", "--format", form)


@task(1_000_000)
def text(size):
    """`kbl query` prints answers, all distinct, as text"""
    return printing(size, "text")


@task(1_000_000)
def csv(size):
    """the same as CSV"""
    return printing(size, "csv")


@task(1_000_000)
def json(size):
    """the same as JSON"""
    return printing(size, "json")


@task(1_000_000)
def tuples(size):
    """`add_facts` from tuples"""
    rows = sales(size)
    return lambda: knowing("", sale=rows)


@task(1_000_000)
def from_frame(size):
    """`add_facts` from a frame"""
    rows = frame(sales(size))
    return lambda: knowing("", sale=rows)


@task(1_000_000)
def save(size):
    """`save`, facts from tuples"""
    kb = knowing("", sale=sales(size))
    return lambda: kb.save("all.kb")


@task(1_000_000)
def save_frame(size):
    """`save`, facts from a frame"""
    kb = knowing("", sale=frame(sales(size)))
    return lambda: kb.save("all.kb")


@task(200_000)
def why_deep(size):
    """`why` as text, steps of a proof"""
    kb = knowing("reach(0).\nreach(x) ∧ edge(x, y) → reach(y)", edge=[(n, n + 1) for n in range(size)])
    return lambda: str(kb.why("reach(?x)", x=size))


@task(200_000)
def why_wide(size):
    """`why` as text, members of an aggregate"""
    kb = knowing("t = sum{a : sale(s, p, a)} → total(t)", sale=sales(size))
    return lambda: str(kb.why("total(?t)"))


@task(500_000)
def why_not(size):
    """`why` of a no, facts"""
    rules = "sale(s, p, a) ∧ a > 1000000 ∧ ¬closed(p) → large(s)\nlarge(s) → alarm\nclosed('shop 1')."
    kb = knowing(rules, sale=sales(size))
    return lambda: str(kb.why("alarm"))


@task(500_000)
def check(size):
    """`check`, facts under three constraints, one of them broken"""
    rules = "sale(s, p, a) ∧ a < 0 → ⊥\nsale(s, p, a) ∧ sale(s, q, b) ∧ p ≠ q → ⊥\nsale(s, p, a) ∧ a > 90000 → ⊥"
    return knowing(rules, sale=sales(size)).check


def applicants(size):
    kb = kbl.KnowledgeBase()
    kb.add_table("applicant", pl.DataFrame({"income": [None if n % 2 else n % 20_000 for n in range(2 * size)]}))
    kb.tell("income(x, s) ∧ s ≥ 8000 → approved(x)")
    return kb


@task(50_000)
def unknowns(size):
    """what is missing, unknown answers"""
    kb = applicants(size)
    return lambda: kb.query("approved(?x)").unknown


@task(50_000)
def why_unknown(size):
    """`why` of the first 20, unknown answers"""
    kb = applicants(size)
    return lambda: str(kb.why("income(?x, 19999)"))


def chained_rules(size):
    return [f"sign{n // 2}(x) ∧ level(x, v) ∧ v > {n} ∧ ¬waived(x) → sign{n + 1}(x)" for n in range(size)]


@task(1_000)
def tell_rules(size):
    """`tell`, rules one by one"""
    kb = knowing("sign0(a). level(a, 500). waived(b).")
    return lambda: list(map(kb.tell, chained_rules(size)))


@task(5_000)
def tell_facts(size):
    """`tell`, facts one by one"""
    kb = knowing("@input sale/3\nsale(s, p, a) ∧ a > 500 → large(s)")
    return lambda: [kb.tell(f"sale({sale}, '{shop}', {amount}).") for sale, shop, amount in sales(size)]


@task(2_000)
def repl(size):
    """the REPL on a pipe, pairs of a fact and a query"""
    lines = (f"sale({sale}, '{shop}', {amount}).\nlarge({sale})?\n" for sale, shop, amount in sales(size))
    return command(stdin="@input sale/3\nsale(s, p, a) ∧ a > 500 → large(s)\n" + "".join(lines))


@task(10_000)
def fmt(size):
    """`kbl fmt`, rules"""
    Path("rules.kb").write_text("\n".join(chained_rules(size)).replace(" ∧ ", "&"), encoding="utf-8")
    return command("fmt", "rules.kb")


@task(2_000)
def consult(size):
    """a consultation of 20 questions, rules"""
    rng = random.Random(0)
    asks = [f'@ask sign{n}(x) "Has {{x}} sign {n}?"' for n in range(size // 4)]
    bodies = (" ∧ ".join(f"sign{n}(x)" for n in rng.sample(range(len(asks)), 4)) for _ in range(size))
    kb = knowing("\n".join([*asks, *(f"{body} → illness(x, {n})" for n, body in enumerate(bodies))]))

    def talk():
        consultation = kb.consult("illness(?x, ?which)", x="ann")
        while consultation.question and len(consultation.replies) < 20:
            consultation.answer(rng.random() < 0.3)

    return talk


def seconds(prepare, size):
    work = prepare(size)
    start = time.process_time()
    work()
    return f"{time.process_time() - start:.3f}"


def main(words):
    names, shrinking = [word for word in words if word != "--quick"], 10 if "--quick" in words else 1
    print_header("Task", "Size", "Seconds", "At a tenth of the size")
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        for name in names or TASKS:
            prepare, size = TASKS[name][0], TASKS[name][1] // shrinking
            seconds(prepare, max(20, size // 100))  # so that no import is timed
            print_row(prepare.__doc__, f"{size:,}", seconds(prepare, size), seconds(prepare, size // 10))


if __name__ == "__main__":
    main(sys.argv[1:])
