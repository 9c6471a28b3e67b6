"""Past a limit there is a clear refusal, and the knowledge base goes on working."""

import os
import subprocess
import sys
from types import SimpleNamespace

import pytest

import kbl
from kbl.engine import budget
from kbl.logic import headroom

NUMBERS = " ".join(f"n({number})." for number in range(1000))


def told(text, **limits):
    kb = kbl.KnowledgeBase(kbl.Limits(**limits))
    kb.tell(text)
    return kb


@pytest.mark.parametrize(
    "rules",
    [
        *(f"p(2).\np(x) → p({term})" for term in ["x*2", "x + x", "x/2", "concat(x, 'b')", "s(x)", "[1 | x]"]),
        *(f"p(2). p(3).\np(x) ∧ p(y) → p({term})" for term in ["x + y", "x*y", "concat(x, y)", "f(x, y)"]),
        "p([2]). p(2).\np(x) ∧ is_list(x) → p(concat(x, [1]))",
        "p(2).\np(x) ∧ x > 0 → p(x*1000)",
    ],
)
def test_an_endless_recursion_is_stopped_by_what_it_costs(rules, executor):
    kb = told(rules, invented=5000, steps=20_000)
    with pytest.raises(kbl.LimitError, match=r"→ p\((?s:.*)`invented`"):
        kb.query("p(?x)")
    assert kb.ask("p(2)") is kbl.Truth.YES


@pytest.mark.parametrize("rule", ["u + 1 < 9 → d(x, z, u + 1)", "v = (u + 1) mod 9 → d(x, z, v)"])
def test_a_bounded_recursion_may_derive_more_facts_than_an_endless_one(rule, executor):
    kb = told(f"@input e/2\ne(x, _) → d(x, x, 0)\nd(x, y, u) ∧ e(y, z) ∧ {rule}", invented=100)
    kb.add_facts("e", [(a, b) for a in range(20) for b in range(20)])
    assert len(kb.query("d(?x, ?y, 8)")) == 400


@pytest.mark.parametrize("term", ["x*x", "concat(x, x)"])
def test_a_recursion_that_doubles_its_values_meets_the_limit_on_their_size(term):
    with pytest.raises(kbl.EvaluationError, match="at most"):
        told(f"p(2).\np(x) → p({term})").query("p(?x)")


@pytest.mark.parametrize(("limit", "goal"), [("facts", "n(?a) ∧ n(?b) ∧ n(?c)"), ("seconds", "n(?a) ∧ n(?b)")])
def test_a_huge_cross_product(limit, goal):
    kb = told(NUMBERS, **{limit: 0})
    with pytest.raises(kbl.LimitError, match=f"`{limit}`"):
        kb.query(goal)
    kb.limits = kbl.Limits()
    assert len(kb.query("n(?a) ∧ n(?b)")) == 10**6


def test_a_huge_range_can_be_tested_but_not_listed(executor):
    kb = kbl.KnowledgeBase()
    assert [str(kb.ask("between(1, 10**12, ?x)", x=x)) for x in (5, 0, 1.5, "a")] == ["yes", "no", "no", "no"]
    with pytest.raises(kbl.LimitError, match="at most 10,000,000"):
        kb.query("between(1, 10**12, ?x)")


linux_only = pytest.mark.skipif(sys.platform != "linux", reason="other systems do not keep to a cap on memory")


@linux_only
@pytest.mark.parametrize(
    ("goal", "percent", "message"),
    [
        ("n(?a) ∧ n(?b) ∧ n(?c) ∧ n(?d)", 1000, "the memory ran out"),
        ("n(?a) ∧ n(?b) ∧ ?t = concat(?a, ?text, ?b)", 1000, "the memory ran out"),
        ("n(?a) ∧ n(?b) ∧ n(?c) ∧ ?t = f(?a, ?b, ?c)", 50, "stopped after taki"),
    ],
)
def test_running_out_of_memory_is_a_limit_too(goal, percent, message):
    script = f"""
import gc, resource, kbl
gc.disable()  # the memory must come back at once
kb = kbl.KnowledgeBase(kbl.Limits(memory_percent={percent}))
kb.tell({NUMBERS!r})
assert len(kb.query("n(?a) ∧ n(?b)")) == 10**6
used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + ({300 if percent > 100 else 600} << 20),) * 2)
try:
    kb.query({goal!r}, **({{"text": "a" * 2000}} if "?text" in {goal!r} else {{}}))
except kbl.LimitError as error:
    print((kept := error).diagnostics[0].message[:18])
kb.tell("n(x) ∧ n(y) ∧ x < y → below(x, y)")
print(len(kb.query("below(?x, ?y)")))
"""
    done = subprocess.run([sys.executable, "-"], input=script, capture_output=True, encoding="utf-8", timeout=120)
    assert (done.stdout, done.stderr) == (f"{message}\n499500\n", "")


@linux_only
@pytest.mark.parametrize(
    ("groups", "caps"),
    [
        ("0::/", {"memory.max": "GIGABYTE"}),
        ("0::/pods/one", {"pods/one/memory.max": "max", "pods/memory.max": "GIGABYTE"}),
        ("4:memory:/docker/a:b\n2:cpu,cpuacct:/\n0::/", {"memory/memory.limit_in_bytes": "GIGABYTE"}),
    ],
)
def test_the_cap_of_a_container_counts(groups, caps, tmp_path, monkeypatch):
    for name, text in (caps | {"cgroup": groups, "statm": "9000 1000 0 0 0 0 0"}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text.replace("GIGABYTE", str(2**30)) + "\n")
    monkeypatch.setattr(headroom, "_OWN", tmp_path)
    monkeypatch.setattr(headroom, "_GROUPS", tmp_path)
    monkeypatch.setattr(headroom, "_most_resident", headroom._most_resident.__wrapped__)
    assert headroom.free_memory() == 2**30 - 1000 * os.sysconf("SC_PAGE_SIZE")


@pytest.mark.parametrize("goal", ["n(?a) ∧ ?b = slow(?a)", "n(?a) ∧ tardy(?a)", "n(?a) ∧ ¬tardy(?a)"])
def test_the_time_is_checked_between_calls_of_a_python_function(goal, executor, monkeypatch):
    calls = []
    monkeypatch.setattr(budget, "time", SimpleNamespace(monotonic=lambda: len(calls)))  # each call takes a second
    kb = told(NUMBERS, seconds=5)
    kb.function(lambda x: calls.append(x), name="slow")
    kb.predicate(lambda x: calls.append(x), name="tardy")
    with pytest.raises(kbl.LimitError, match="5 seconds"):
        kb.query(goal)
    assert len(calls) == 6


@pytest.mark.parametrize("limit", [{"steps": 100}, {"facts": 100}])
def test_a_limit_is_an_error_that_names_the_rule(limit, executor):
    kb = told("nat(0)\nnat(x) → nat(x+1)", **limit)
    with pytest.raises(kbl.LimitError, match=r"nat\(x\) → nat\(x \+ 1\)"):
        kb.query("nat(?n)")
    assert kb.ask("nat(3)") is kbl.Truth.YES


@pytest.mark.parametrize("limit", [{"seconds": "a"}, {"facts": -1}, {"steps": None}])
def test_a_limit_is_a_number(limit):
    with pytest.raises(kbl.InputError, match=next(iter(limit))):
        kbl.Limits(**limit)


def test_the_time_limit(executor):
    with pytest.raises(kbl.LimitError, match="0 seconds"):
        told("nat(0)\nnat(x) → nat(x+1)", seconds=0).query("nat(?n)")


@pytest.mark.parametrize("goal", ["?x = 9**9**9", "?x = exp(10**9)", "?x = 0.5**(10**9)", "?x = range(1, 10**7)"])
def test_huge_values_are_refused(goal):
    with pytest.raises(kbl.KblError, match="at most"):
        kbl.KnowledgeBase().query(goal)


@pytest.mark.parametrize("pair", ["f(x, x)", "[x, x]"])
def test_a_value_that_doubles_is_refused_as_text(pair):
    kb = kbl.KnowledgeBase()
    kb.tell(f"p(z, 0). p(y, 0).\np(x, n) ∧ n < 60 → p({pair}, n + 1)")
    answers = kb.query("p(?x, 60)")
    assert len(answers) == 2
    for writing in (lambda: list(answers), answers.to_polars, lambda: str(kb.why("p(?x, 60)"))):
        with pytest.raises(kbl.LimitError, match="repeats more than"):
            writing()
    assert len(str(next(iter(kb.query("p(?x, 16)")))["x"])) > 2**17


@pytest.mark.parametrize(
    ("name", "enough", "goal"),
    [
        ("DIGITS", 200_000, "?x = 10**150000 // 10**149999"),
        ("TEXT", 20, "?x = concat(abcdefgh, abcdefgh)"),
        ("LIST", 20, "?x = length(range(1, 16))"),
        ("RANGE", 20, "?n = count{?x : ?x ∈ range(1, 16)}"),
        ("NESTING", 1000, "?x = 1 ∧ ?y = " + "f(" * 900 + "?x" + ")" * 900),
    ],
    ids=lambda part: str(part)[:7],
)
def test_the_environment_moves_a_limit_on_size(tmp_path, name, enough, goal):
    (tmp_path / "a.kb").write_text("p(a).")

    def run(setting):
        command = [sys.executable, "-m", "kbl", "query", tmp_path / "a.kb", "-q", goal, "--count"]
        return subprocess.run(command, env=os.environ | {f"KBL_MAX_{name}": setting}, capture_output=True, text=True)

    assert run(f"{enough:,}").stdout == "1\n"
    for setting in (str(enough // 2), "many"):
        refused = run(setting)
        assert refused.returncode == 1
        assert f"KBL_MAX_{name}" in refused.stderr
        assert "Traceback" not in refused.stderr
