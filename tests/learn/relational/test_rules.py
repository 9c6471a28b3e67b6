"""The learnt rules must agree with the hidden ones on every atom, most of which are no examples."""

import pytest

import kbl
from kbl.learn import ilp
from kbl.logic.formulas import Atom
from tests.learn.relational.worlds import boards, facts, family, graph, lists, molecules, people, trains

ANCESTOR = "t(X,Y) :- parent(X,Y). t(X,Y) :- parent(X,Z), t(Z,Y)."


def without_parent(chance):
    text, atoms = family(chance)
    return "".join(line for line in text.splitlines(True) if not line.startswith("parent")), atoms


def numbers(_):
    return facts("succ", [(i, i + 1) for i in range(60)]), [(i,) for i in range(61)]


EXACT = {
    "chain": (family, "t(X,Y) :- parent(X,Z), parent(Z,Y).", 40, 3),
    "inequality": (family, "t(X,Y) :- mother(M,X), mother(M,Y), female(X), X \\= Y.", 300, 5),
    "ancestor": (family, ANCESTOR, 30, 5),
    "two steps": (
        without_parent,
        "p(X,Y) :- mother(X,Y). p(X,Y) :- father(X,Y). t(X,Y) :- p(X,Y). t(X,Y) :- p(X,Z), t(Z,Y).",
        200,
        10,
    ),
    "reachability with cycles": (graph, "t(X,Y) :- edge(X,Y). t(X,Y) :- edge(X,Z), t(Z,Y).", 100, 5),
    "step with a test": (graph, "t(X,Y) :- edge(X,Y). t(X,Y) :- edge(X,Z), open(Z), t(Z,Y).", 600, 6),
    "membership": (lists, "t(L,X) :- member(X,L).", 15, 5),
    "length": (lists, "t(L,N) :- length(L,N).", 15, 7),
    "last": (lists, "t(L,X) :- last(L,X).", 20, 7),
    "even": (numbers, "t(0). t(X) :- succ(Y,X), succ(Z,Y), t(Z).", 20, 6),
    "thresholds": (people, "t(X) :- age(X,A), A >= 18, A =< 65.", 400, 4),
    "negation and constant": (people, "t(X) :- job(X,pilot), \\+ owes(X,_).", 100, 3),
    "no such part": (trains, "t(T) :- has_car(T,_), \\+ (has_car(T,C), long(C)).", 100, 4),
    "several clauses": (
        trains,
        """t(T) :- has_car(T,A), long(A), has_load(A,B), ball(B), has_load(A,C), box(C).
           t(T) :- has_car(T,A), short(A), bare(A), two_wheels(A), has_load(A,B), pipe(B).""",
        200,
        14,
    ),
    "wide relations": (molecules, "t(M) :- atm(M,A,n,_), bond(A,B,2), atm(M,B,c,_).", 80, 4),
    "game": (boards, "t(S,P) :- cell(S,R,1,P), cell(S,R,2,P), cell(S,R,3,P).", 150, 4),
}


@pytest.mark.parametrize("name", EXACT)
def test_finds_the_hidden_rules(task, name):
    *arguments, size = EXACT[name]
    task = task(*arguments)
    learned = ilp(task.kb)
    assert task.given_by(learned) == task.true
    assert learned.details["size"] <= size
    assert learned.details["accuracy"] == 1


@pytest.mark.parametrize(
    ("world", "truth"),
    [(family, ANCESTOR), (trains, "t(T) :- has_car(T,C), long(C), bare(C), three_wheels(C).")],
    ids=["ancestor", "trains"],
)
def test_noise_is_listed_and_not_learnt(task, world, truth):
    task = task(world, truth, 150, noise=0.1)
    learned = ilp(task.kb, patience=0.15)
    assert task.given_by(learned) == task.true
    flipped = {Atom("t", row) for row, label in task.labels.items() if label != (row in task.true)}
    assert {*learned.details["missed"], *learned.details["wrong"]} == flipped != set()
    assert learned.details["accuracy"] == 1 - len(flipped) / len(task.labels)
    assert str(learned.details["missed"][0]) in str(learned)


def test_positive_examples_alone_close_the_world_and_say_so(task):
    task = task(family, "t(X,Y) :- father(X,Z), parent(Z,Y).", 10_000, negatives=False)
    learned = ilp(task.kb)
    assert task.given_by(learned) == task.true
    assert "Closed-world assumption" in str(learned)
    assert dict(learned.origin.notes)["negatives"] == len(task.rows) - len(task.true)


def test_a_large_closed_world_is_judged_whole():
    """So few pairs tell the rule from `knows` that no sample of the 4 million would have one."""
    kb = kbl.KnowledgeBase()
    knows = [(f"p{i}", f"p{(7 * i + 1) % 2000}") for i in range(2000)]
    kb.add_facts("knows", knows)
    kb.add_facts("shy", [(person,) for person, _ in knows[:20]])
    kb.add_facts("greets", knows[20:])
    learned = ilp(kb, "greets")
    assert {str(part) for part in learned.rules[0].body.parts} == {"knows(?x, ?y)", "¬shy(?x)"}
    assert dict(learned.origin.notes)["negatives"] == 2000**2 - 1980


def test_numbers_that_name_things_get_no_threshold():
    """The examples happen to be numbered by their class."""
    kb = kbl.KnowledgeBase()
    kb.add_facts("piece", [(scene, f"p{scene}") for scene in range(40)])
    kb.add_facts("red", [(f"p{scene}",) for scene in range(1, 20)])
    kb.tell("\n".join(f"@example {'¬' * (scene >= 20)}t({scene})" for scene in range(40)))
    assert list(map(str, ilp(kb))) == ["piece(x, a) ∧ red(a) → t(x)"]


def test_thresholds_are_exact_past_floating_point():
    kb, base = kbl.KnowledgeBase(), 10**30
    kb.add_facts("mass", [(f"s{i}", base + i) for i in range(60)])
    kb.add_facts("t", [(f"s{i}",) for i in range(37, 60)])
    assert list(map(str, ilp(kb, "t"))) == [f"mass(x, a) ∧ a ≥ {base + 37} → t(x)"]


def test_derived_and_python_predicates_serve_but_not_those_that_rest_on_the_target():
    kb = kbl.KnowledgeBase()
    kb.add_facts("word", [(f"w{i}", "ab"[i % 2] * (1 + i % 5)) for i in range(60)])
    kb.add_facts("t", [(f"w{i}",) for i in range(60) if i % 2 == 0 and i % 5 > 1])
    kb.tell("word(x, w) ∧ length(w) > 2 → long(x)\nt(x) → leak(x)")

    @kb.predicate
    def has_a(text):
        return "a" in text

    (rule,) = ilp(kb, "t", constants=False)
    assert {part.name for part in rule.body.parts} == {"word", "long", "has_a"}


def test_an_unknown_is_not_taken_for_false():
    kb = kbl.KnowledgeBase()
    kb.add_facts("bird", [(f"b{i}",) for i in range(40)])
    kb.add_facts("hurt", [(f"b{i}",) for i in range(20)])
    kb.add_facts("flies", [(f"b{i}",) for i in range(20, 40)])
    assert list(map(str, ilp(kb, "flies"))) == ["bird(x) ∧ ¬hurt(x) → flies(x)"]
    kb.tell("@open hurt/1")
    with pytest.raises(kbl.KblError, match="no rule"):
        ilp(kb, "flies")


def test_a_column_of_a_table_is_learnt_with_its_cells_hidden(tmp_path):
    rows = [f"r{i},{i if i % 9 else ''},{'yes' if i >= 30 and i % 9 else 'no'}" for i in range(80)]
    (tmp_path / "t.csv").write_text("\n".join(["id,age,ok", *rows]), encoding="utf-8")
    learned = ilp(kbl.load(tmp_path / "t.csv", key="id"), "ok")
    assert "age(x, a) ∧ a ≥ 30 → ok(x, yes)" in map(str, learned)
    assert not learned.details["wrong"]
    assert "@columns (age: number, ok: text)" in str(learned)
