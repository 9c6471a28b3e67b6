import random
import re
from pathlib import Path

import polars as pl
import pytest

import kbl
from kbl.learn import generalize
from kbl.learn.examples import operators
from kbl.logic.errors import LearningError
from kbl.logic.printing import show_rule

SAMPLES = Path(__file__).parents[3] / "kb"
SHAPES = """
isa(square, quad). isa(rhombus, quad). isa(quad, polygon). isa(triangle, polygon).
isa(polygon, figure). isa(circle, figure).
"""
RED_SHAPES = ["shape(a, square) ∧ color(a, red) → p(a)", "shape(b, triangle) ∧ color(b, red) → p(b)"]
FAMILY = """
parent(ann, bob). parent(bob, cy). parent(bob, di). parent(ed, fay). parent(fay, gus). parent(gus, hal).
parent(fay, ivy). male(bob). male(ed). male(gus). male(cy). male(hal).
"""


def taught(examples, background=""):
    kb = kbl.KnowledgeBase()
    kb.tell(background + "".join(f"\n@example {example}" for example in examples))
    return kb


def texts(learned):
    return [show_rule(rule) for rule in learned]


def holds(learned, scene, goal, background=""):
    """By the engine, from the text that was printed."""
    kb = kbl.KnowledgeBase()
    kb.tell(f"{background}\n{learned}\n{scene}.")
    return bool(kb.ask(goal))


def test_flush():
    learned = generalize(kbl.load(SAMPLES / "flush.kb"), "同花")
    assert texts(learned) == ["花色(x1, v) ∧ 花色(x2, v) ∧ 花色(x3, v) ∧ 花色(x4, v) → 同花(x1, x2, x3, x4)"]
    hand = "花色(h1, 黑桃) ∧ 花色(h2, 黑桃) ∧ 花色(h3, 黑桃) ∧ 花色(h4, {})"
    assert holds(learned, hand.format("黑桃"), "同花(h1, h2, h3, h4)")
    assert not holds(learned, hand.format("梅花"), "同花(h1, h2, h3, h4)")


def test_ranks_are_dropped_by_examples_or_by_name():
    kb = kbl.load(SAMPLES / "examples/five_cards.kb")
    expected = [" ∧ ".join(f"花色(x{i}, v)" for i in range(1, 6)) + " → 同花(x1, x2, x3, x4, x5)"]
    assert texts(generalize(kb)) == expected
    kb.remove(kb.state.examples[1:])
    assert texts(generalize(kb, operators=["variables"], drop=["点数"])) == expected
    assert texts(operators.drop_conditions(kb, named=["点数"])) == [expected[0].replace("v)", "红桃)")]


def test_face_cards():
    kb = kbl.load(SAMPLES / "examples/faces.kb")
    whole, internal = operators.add_disjuncts(kb), operators.add_disjuncts(kb, internal=True)
    assert texts(whole) == ["点数(x, J) ∨ 点数(x, Q) ∨ 点数(x, K) → 脸(x)"]
    assert texts(internal) == texts(generalize(kb)) == ["点数(x, v) ∧ v ∈ {J, K, Q} → 脸(x)"]
    for learned in (whole, internal):
        ranks = [*range(2, 11), *"JQKA"]
        assert [rank for rank in ranks if holds(learned, f"点数(c9, '{rank}')", "脸(c9)")] == ["J", "Q", "K"]


def test_winstons_arch():
    learned = generalize(kbl.load(SAMPLES / "examples/arch.kb"))
    assert texts(learned) == [
        "block(x) ∧ brick(y) ∧ brick(z) ∧ supports(y, x) ∧ supports(z, x) ∧ left_of(y, z)"
        " ∧ ¬touches(y, z) → arch(x, y, z)"
    ]
    assert [comment.partition(", as")[0] for comment in learned.comments] == [
        "required: supports(y, x)",
        "required: supports(z, x)",
        "forbidden: touches(y, z)",
    ]
    assert len(learned.details["scenes"]) == 6
    assert any("not every example has brick(top)" in line for line in learned.trace)


def test_an_arch_whose_parts_the_conclusion_does_not_name():
    scene = "{}(a) ∧ brick(b) ∧ brick(c) ∧ on(a, b) ∧ on(a, c) ∧ left(b, c)".format
    examples = [
        f"{scene('brick')} → arch(s1)",
        f"{scene('wedge')} → arch(s2)",
        f"{scene('brick')} ∧ touch(b, c) → ¬arch(s3)",
    ]
    assert texts(generalize(taught(examples, "brick(x) ∨ wedge(x) → block(x)"))) == [
        "block(p) ∧ on(p, q) ∧ brick(q) ∧ on(p, r) ∧ brick(r) ∧ left(r, q) ∧ ¬touch(r, q) → arch(x)"
    ]


@pytest.mark.parametrize(
    ("operator", "expected"),
    [
        (operators.constants_to_variables, ["color(x, red) ∧ shape(x, _) → p(x)"]),
        (operators.drop_conditions, ["color(x, red) → p(x)"]),
        (operators.climb_hierarchy, ["color(x, red) ∧ shape(x, v) ∧ isa_chain(v, polygon) → p(x)"]),
        (
            operators.close_interval,
            ["color(x, red) ∧ shape(x, square) → p(x)", "color(x, red) ∧ shape(x, triangle) → p(x)"],
        ),
    ],
)
def test_each_operator_alone(operator, expected):
    assert sorted(texts(operator(taught(RED_SHAPES, SHAPES)))) == expected


def test_closing_an_interval():
    kb = taught([f"age(a, {age}) ∧ pupil(a) → teen(a)" for age in (15, 13, 19)])
    assert texts(operators.close_interval(kb)) == ["pupil(x) ∧ age(x, v) ∧ 13 ≤ v ∧ v ≤ 19 → teen(x)"]
    assert texts(generalize(kb)) == ["pupil(x) → teen(x)"]


@pytest.mark.parametrize(
    "background",
    [
        SHAPES,
        SHAPES + "isa(x, y) ∧ isa(y, z) → isa(x, z)",
        SHAPES.replace("isa", "隶"),
        re.sub(r"isa\((\w+), (\w+)\)", r"includes(\2, \1)", SHAPES),
        SHAPES.replace("isa(quad", "subclass_of(quad"),
        "angular(square). angular(triangle). angular(rhombus).",
    ],
    ids=["is-a", "transitive", "any name", "class first", "two links", "one argument"],
)
def test_climbing_any_hierarchy(background):
    learned = generalize(taught(RED_SHAPES, background))
    assert holds(learned, "shape(k1, rhombus) ∧ color(k1, red)", "p(k1)", background)
    assert not holds(learned, "shape(k1, circle) ∧ color(k1, red)", "p(k1)", background)


@pytest.mark.parametrize(
    ("examples", "background", "expected"),
    [
        (
            [*RED_SHAPES, "shape(c, rhombus) ∧ color(c, red) → ¬p(c)"],
            SHAPES,
            ["color(x, red) ∧ shape(x, v) ∧ v ∈ {square, triangle} → p(x)"],
        ),
        (["p(square)", "p(rhombus)", "¬p(circle)"], SHAPES, ["isa(x, quad) → p(x)"]),
        (
            ["gp(ann, cy)", "gp(ed, gus)", "gp(ann, di)", "gp(fay, hal)"],
            FAMILY,
            ["parent(x, p) ∧ parent(p, y) → gp(x, y)"],
        ),
        (["sib(cy, di)", "sib(ivy, gus)", "¬sib(cy, cy)"], FAMILY, ["parent(p, x) ∧ parent(p, y) ∧ x ≠ y → sib(x, y)"]),
        (["at(a, pos(1, 2)) → p(a)", "at(b, pos(1, 5)) → p(b)"], "", ["at(x, pos(1, _)) → p(x)"]),
        (
            ["owns(john, c1) ∧ on(c1, table) → p(c1)", "owns(john, c2) ∧ on(c2, table) ∧ old(c2) → p(c2)"],
            "",
            ["on(x, table) ∧ owns(john, x) → p(x)"],
        ),
        (["has(t, c1) ∧ has(t, c2) ∧ red(c1) ∧ red(c2) → p(t)"], "", ["has(x, p) ∧ red(p) → p(x)"]),
        (
            ["has(t, c1) ∧ red(c1) ∧ big(c1) → p(t)", "has(t, c1) ∧ red(c1) ∧ has(t, c2) ∧ big(c2) → p(t)"],
            "",
            ["has(x, p) ∧ big(p) ∧ has(x, q) ∧ red(q) → p(x)"],
        ),
        (
            ["has(t, c1) ∧ shut(c1) → p(t)", "has(t, c1) ∧ shut(c1) ∧ has(t, c2) ∧ ajar(c2) → ¬p(t)"],
            "",
            ["has(x, p) ∧ shut(p) ∧ ¬(has(x, q) ∧ ajar(q)) → p(x)"],
        ),
        (
            [
                f"wide(a, {w}) ∧ high(a, {h}) → {'¬' * (w >= h)}p(a)"
                for w, h in [(2, 5), (7, 9), (1, 2), (5, 3), (6, 6)]
            ],
            "",
            ["high(x, v) ∧ wide(x, w) ∧ w < v → p(x)"],
        ),
        (
            [f"hour(a, {n}) → {'¬' * (n % 7 not in (1, 2, 3))}p(a)" for n in range(12)],
            "",
            ["hour(x, v) ∧ 1 ≤ v ∧ v ≤ 3 → p(x)", "hour(x, v) ∧ 8 ≤ v ∧ v ≤ 10 → p(x)"],
        ),
        (
            [
                "fur(a) ∧ barks(a) ∧ big(a) → kind(a, dog)",
                "fur(b) ∧ barks(b) → kind(b, dog)",
                "purrs(c) → kind(c, cat)",
            ],
            "",
            ["barks(x) ∧ fur(x) → kind(x, dog)", "purrs(x) → kind(x, cat)"],
        ),
        (
            ["bird(a) ∧ ¬penguin(a) → p(a)", "bird(b) ∧ ¬penguin(b) ∧ red(b) → p(b)"],
            "",
            ["bird(x) ∧ ¬penguin(x) → p(x)"],
        ),
        (
            ["p(r1)", "p(r2)", "¬p(r3)", "¬p(r4)"],
            "@columns r(a: number, b: text)\na(r1, 1). a(r2, 3). a(r3, 9). b(r1, on). b(r2, on). b(r3, on). b(r4, on).",
            ["b(x, on) ∧ a(x, v) ∧ 1 ≤ v ∧ v ≤ 3 → p(x)"],
        ),
    ],
    ids=[
        "exception to a class",
        "class of the object",
        "relations",
        "different objects",
        "terms",
        "shared constants",
        "redundancy",
        "one for two",
        "forbidden part",
        "comparison",
        "two intervals",
        "classes",
        "stated negation",
        "table",
    ],
)
def test_the_operators_together(examples, background, expected):
    assert sorted(texts(generalize(taught(examples, background)))) == expected


def test_arguments_as_attributes():
    kb = taught(["enjoy(sunny, warm, low)", "enjoy(sunny, warm, high)", "¬enjoy(rainy, cold, high)"])
    assert texts(generalize(kb)) == ["enjoy(sunny, warm, ?x)."]
    assert texts(kbl.learn.candidates(kb).details["G"]) == ["enjoy(sunny, ?x, ?y).", "enjoy(?x, warm, ?y)."]


def test_the_rows_of_a_table_are_examples():
    kb = kbl.load(SAMPLES / "insurance.csv")
    expected = ["性别(x, 女) ∧ 年龄段(x, v) ∧ v ∈ {中, 大} → 保险类别(x, A)"]
    assert texts(generalize(kb, "保险类别"))[:1] == texts(generalize(kb, "保险类别=A")) == expected


def test_a_class_is_narrowed_without_its_examples():
    kb = taught(RED_SHAPES, SHAPES)
    kb.add(generalize(kb))
    kb.remove(kb.state.examples)
    kb.tell("@example shape(c, triangle) ∧ color(c, red) → ¬p(c)")
    assert texts(generalize(kb)) == ["color(x, red) ∧ shape(x, v) ∧ isa(v, quad) → p(x)"]


def train(rng, names):
    cars = [
        {
            "size": rng.choice(["short", "long"]),
            "roof": rng.choice(["flat", "none", "peak"]),
            "shape": rng.choice(["box", "oval", "cup"]),
            "load": rng.choice(["coal", "ore", "wood"]),
            "tons": rng.randrange(100),
        }
        for _ in range(5)
    ]
    facts = [f"has({names[5]}, {name})" for name in names[:5]]
    facts += [f"{key}({name}, {value})" for name, car in zip(names, cars, strict=False) for key, value in car.items()]
    return facts, any(car["size"] == "short" and car["roof"] == "flat" for car in cars)


def trains(count, naming):
    rng, examples = random.Random(0), []
    for _ in range(count):
        names = [
            f"{word}_{naming.choice('xyz')}" for word in naming.sample(["ab", "cd", "ef", "gh", "ij", "kl", "mn"], 6)
        ]
        facts, east = train(rng, names)
        examples.append(f"{' ∧ '.join(naming.sample(facts, 30))} → {'¬' * (not east)}east({names[5]})")
    return naming.sample(examples, count)


def test_fifty_scenes_of_thirty_conditions():
    (rule,) = texts(generalize(taught(trains(50, random.Random(1)))))
    assert re.search(r"roof\((\w+), flat\) ∧ size\(\1, short\)", rule)


@pytest.mark.parametrize("count", [3, 6, 12])
def test_names_and_order_do_not_matter(count):
    assert len({tuple(texts(generalize(taught(trains(count, random.Random(seed)))))) for seed in range(3)}) == 1


@pytest.mark.parametrize("seed", range(12))
def test_the_engine_finds_the_rules_consistent_with_arbitrary_labels(seed):
    rng, scenes = random.Random(seed), set()
    for _ in range(8):
        facts = [
            f"shape(k1, {rng.choice(['square', 'rhombus', 'triangle', 'circle'])})",
            f"size(k1, {rng.randrange(4)})",
        ]
        scenes.add(" ∧ ".join(facts + [fact for fact in ("old(k1)", "on(k1, k2) ∧ old(k2)") if rng.random() < 0.5]))
    labels = {scene: number == 0 or rng.random() < 0.5 for number, scene in enumerate(sorted(scenes))}
    learned = generalize(taught([f"{scene} → {'¬' * (not label)}p(k1)" for scene, label in labels.items()], SHAPES))
    assert {scene: holds(learned, scene, "p(k1)", SHAPES) for scene in labels} == labels


def test_clashing_examples_are_named():
    kb = taught(["color(a, blue) → p(a)", "color(b, red) → p(b)", "color(c, green) → ¬p(c)", "color(d, red) → ¬p(d)"])
    with pytest.raises(LearningError, match=r"example 2 \(p\(b\).* and counterexample 4 \(¬p\(d\).* clash") as raised:
        generalize(kb)
    assert len(raised.value.diagnostics) == 1


@pytest.mark.parametrize("forgetful", [False, True], ids=["examples kept", "examples gone"])
def test_further_examples_confirm_or_revise(forgetful):
    kb = taught([f"fruit(a) ∧ color(a, red) ∧ grams(a, {n}) → {'¬' * (n > 500)}ripe(a)" for n in (100, 200, 900)])
    kb.add(first := generalize(kb))

    def after(example):
        if forgetful:
            kb.remove(kb.state.examples)
        kb.tell(f"@example {example}")
        kb.add(learned := generalize(kb))
        assert [show_rule(rule) for rule in kb.state.rules] == texts(learned)
        return learned

    confirmed = after("fruit(b) ∧ color(b, red) ∧ grams(b, 150) → ripe(b)")
    assert texts(confirmed) == texts(first) and "confirmed" in confirmed.comments[0]
    widened = after("fruit(b) ∧ color(b, yellow) ∧ grams(b, 250) → ripe(b)")
    assert texts(widened) == ["fruit(x) ∧ grams(x, v) ∧ 100 ≤ v ∧ v ≤ 250 → ripe(x)"]
    narrowed = after("fruit(b) ∧ color(b, red) ∧ grams(b, 150) ∧ mouldy(b) → ¬ripe(b)")
    assert texts(narrowed) == ["fruit(x) ∧ grams(x, v) ∧ 100 ≤ v ∧ v ≤ 250 ∧ ¬mouldy(x) → ripe(x)"]


@pytest.mark.parametrize(
    ("examples", "options"),
    [
        ([], {}),
        (["red(a) → ¬p(a)"], {}),
        (["red(a) → p(a)", "red(a) → q(a)"], {}),
        (["red(a) ∨ big(a) → p(a)"], {}),
        (["red(a) ∧ ¬red(a) → p(a)"], {}),
        (["red(a) → p(a)"], {"operators": ["guess"]}),
        (["red(a) → p(a)"], {"drop": ["blue"]}),
        (["red(a) → p(a)"], {"hierarchy": ["isa"]}),
    ],
)
def test_unusable_input(examples, options):
    with pytest.raises(kbl.KblError):
        generalize(taught(examples), **options)


def test_is_a_facts_may_order_predicates():
    kinds = "isa(sparrow, bird). isa(eagle, bird). isa(robin, bird). isa(dog, mammal). isa(bird, animal)."
    kb = taught(["sparrow(a) → flies(a)", "eagle(b) → flies(b)", "dog(c) → ¬flies(c)"], kinds)
    learned = generalize(kb)
    assert texts(learned) == ["bird(x) → flies(x)"]
    assert holds(learned, "robin(r)", "flies(r)")
    assert not holds(learned, "dog(d)", "flies(d)")
    assert not kb.state.rules
    kb.add(learned)
    assert generalize(kb).comments == ("confirmed by all 3 examples",)


def test_an_object_outside_the_conclusion_climbs_too():
    examples = [f"{top}(t) ∧ post(p) ∧ supports(p, t) → tower" for top in ("brick", "wedge")]
    learned = generalize(taught(examples, "brick(x) ∨ wedge(x) → block(x)"))
    assert "block(" in texts(learned)[0]


def test_a_fact_that_links_to_nothing_goes():
    examples = ["red(a) ∧ near(b, c) ∧ near(c, d) → p(a)", "red(a) ∧ near(b, c) ∧ big(b) ∧ big(c) → p(a)"]
    assert texts(generalize(taught(examples))) == ["red(x) → p(x)"]


@pytest.mark.parametrize(
    "text",
    [
        "点数(c1, J) → 脸(c1)\n点数(c1, Q) → 脸(c1)",
        "点数(c1, J). 点数(c2, Q). 点数(c3, 2). 脸(c1). 脸(c2). ¬脸(c3).",
    ],
)
def test_with_no_examples_the_targets_own_clauses_serve(text):
    assert texts(generalize(taught([], text), "脸")) == ["点数(x, v) ∧ v ∈ {J, Q} → 脸(x)"]


@pytest.mark.parametrize("column", [{"编号": [1, 2, 3, 4, 5]}, {"day": ["D1", "D2", "D3", "D4", "D5"]}])
def test_no_rule_rests_on_a_column_that_names_the_rows(column):
    kb = kbl.KnowledgeBase()
    weather = {"sky": ["sun", "sun", "rain", "fog", "cloud"], "play": ["yes", "yes", "no", "no", "yes"]}
    kb.add_table("t", pl.DataFrame(column | weather))
    assert texts(generalize(kb, "play")) == [
        "sky(x, v) ∧ v ∈ {fog, rain} → play(x, no)",
        "sky(x, v) ∧ v ∈ {cloud, sun} → play(x, yes)",
    ]


def test_a_column_of_names_stays_if_they_have_classes():
    kb = taught([], "".join(f"isa(s{n}, {'bird' if n % 2 else 'fish'}). " for n in range(10)))
    rows = [{"species": f"s{n}", "seen": n // 4, "flies": "yes" if n % 2 else "no"} for n in range(10)]
    kb.add_table("t", pl.DataFrame(rows))
    assert "species(x, v) ∧ isa(v, bird) → flies(x, yes)" in texts(generalize(kb, "flies"))


def test_equal_rows_of_two_classes_clash():
    kb = kbl.KnowledgeBase()
    kb.add_table("t", pl.DataFrame({"sky": ["sun", "rain", "sun"], "play": ["yes", "no", "no"]}))
    with pytest.raises(LearningError, match=r"play\(t_3, no\)\) and example 1 \(play\(t_1, yes\)\) clash"):
        generalize(kb, "play")


def test_a_table_of_too_many_cells_is_refused():
    kb = kbl.KnowledgeBase()
    kb.add_table("t", pl.DataFrame({f"c{i}": range(600) for i in range(100)}))
    with pytest.raises(LearningError, match="at most 500"):
        generalize(kb, "c0")


def test_names_may_come_in_one_text():
    kb = taught(["suit(a, hearts) ∧ suit(b, hearts) ∧ rank(a, 2) → flush(a, b)"])
    assert texts(generalize(kb, operators="variables, drop", drop="rank")) == ["suit(x, v) ∧ suit(y, v) → flush(x, y)"]


def test_a_definition_is_no_example():
    with pytest.raises(LearningError, match="no @example"):
        generalize(taught([], "age(a, 3).\nage(x, v) ∧ v < 18 → minor(x)"), "minor")


def test_lists_generalise_as_other_terms_do():
    learned = generalize(taught(["last([a, b], b)", "last([c, d], d)"]))
    assert holds(learned, "other(z)", "last([1, 2], 2)")
    assert not holds(learned, "other(z)", "last([1, 2], 1)")
