import random
from decimal import Decimal
from fractions import Fraction
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import kbl
from kbl.learn import fit
from kbl.logic.errors import LearningError
from kbl.logic.printing import show_rule

SAMPLES = Path(__file__).parents[3] / "kb" / "laws"


def of(points, **options):
    kb = kbl.KnowledgeBase()
    kb.add_facts("f", points)
    return fit(kb, "f", **options)


def predict(learned, *inputs):
    kb = kbl.KnowledgeBase()
    kb.tell(str(learned))
    (answer,) = kb.query(f"f({', '.join(map(str, inputs))}, ?y)")
    return answer["y"]


@pytest.mark.parametrize(("target", "law"), [("printed", "1.6*x + 2.2*y + 2.6"), ("corrected", "2*x + 3*y + 1")])
def test_the_textbook_plane(target, law):
    learned = fit(kbl.load(SAMPLES / "plane.kb"), target)
    assert show_rule(learned.rules[0]) == f"z = {law} → {target}(x, y, z)"
    assert "none is left to confirm it" in learned.comments[1]


def test_keplers_third_law():
    kb = kbl.load(SAMPLES / "planets.kb")
    kb.add(learned := fit(kb, "T", inputs=["a"]))
    assert learned.comments[0] == "T² = a³" and "RMS error 0.038" in learned.comments[1]
    kb.tell("a(Somewhere, 4).")
    assert list(kb.query("T(Somewhere, ?t)")) == [{"t": 8}]
    assert fit(kb, "a").comments[0] == "a³ = T²"


@pytest.mark.parametrize(
    ("points", "law"),
    [
        ([(x, 7) for x in range(4)], "y = 7"),
        ([(0, 32), (100, 212), (37, 98.6)], "y = 1.8*x + 32"),
        ([(32, 0), (212, 100), (50, 10)], "y = (5*x - 160)/9"),
        ([(0, 1), (1, 3), (2, 7)], "y = x² + x + 1"),
        ([(t, Decimal("4.9") * t * t) for t in (1, 2, 3)], "y = 4.9*x²"),
        ([(n, n * (n + 1) * (2 * n + 1) // 6) for n in range(6)], "y = (2*x³ + 3*x² + x)/6"),
        ([(v, 60 // v) for v in (1, 2, 3, 5)], "y = 60/x"),
        ([(0, 0), (2, 5), (3, 6), (6, 7.5), (8, 8)], "y = 10*x/(x + 2)"),
        ([(3, 6, 2), (4, 4, 2), (10, 40, 8), (12, 4, 3), (5, 20, 4)], "z = x*y/(x + y)"),
        ([(3, 4, 5), (5, 12, 13), (8, 15, 17), (7, 24, 25), (20, 21, 29)], "z² = x² + y²"),
        ([(1, 1), (4, 8), (9, 27)], "y² = x³"),
        (
            [
                (a, b, r, Fraction(6 * a * b, r * r))
                for a, b, r in [(1, 2, 1), (3, 5, 2), (7, 2, 5), (4, 9, 4), (8, 3, 10)]
            ],
            "y = 6*x1*x2/x3²",
        ),
    ],
)
def test_exact_laws(points, law):
    learned = of(points)
    assert learned.comments[0] == law and learned.details["exact"]
    assert [predict(learned, *point[:-1]) for point in points] == [Decimal(str(float(point[-1]))) for point in points]


def test_a_noisy_line_is_the_least_squares_line():
    rng = random.Random(1)
    points = [(x, round(3 * x + 10 + rng.gauss(0, 1), 2)) for x in range(15)]
    learned, (xs, ys) = of(points), np.array(points).T
    line = np.polyfit(xs, ys, 1)
    assert float(predict(learned, 100)) == pytest.approx(np.polyval(line, 100), rel=1e-5)
    assert learned.details["error"] == pytest.approx(np.sqrt(np.mean((np.polyval(line, xs) - ys) ** 2)), rel=1e-3)
    with pytest.raises(LearningError, match="no polynomial or rational law"):
        of(points, exact=True)


@pytest.mark.parametrize("truth", [lambda x: 2 * x * x - 30 * x + 5, lambda x: 100 * x / (x + 4), lambda x: 2 * x**0.5])
def test_noisy_curves_hold_beyond_their_points(truth):
    rng = random.Random(2)
    learned = of([(x, round(truth(x) + rng.gauss(0, 0.05), 3)) for x in range(1, 21)])
    assert float(predict(learned, 40)) == pytest.approx(truth(40), rel=0.02)


def test_scenes_and_irrelevant_attributes():
    kb = kbl.KnowledgeBase()
    for volts, ohms, warmth in [(6, 2, 20), (9, 3, 25), (12, 8, 19), (5, 10, 30), (7, 4, 22)]:
        kb.tell(f"@example volts(c, {volts}) ∧ ohms(c, {ohms}) ∧ temp(c, {warmth}) → amps(c, {volts / ohms})")
    assert show_rule(fit(kb).rules[0]) == "ohms(x, o) ∧ volts(x, v) ∧ a = v/o → amps(x, a)"


def test_another_argument_as_the_result_and_a_given_degree():
    assert of([(1, 0), (3, 1), (5, 2)], result=1).comments[0] == "y = 2*x + 1"
    assert of([(0, 0), (1, 1), (2, 4), (3, 9)], degree=1).comments[0] == "y = 3*x - 1"


@pytest.mark.parametrize(
    ("points", "options"),
    [
        ([(1, 2)], {}),
        ([(0, 2, 7), (6, -1, 10)], {}),
        ([(1, 1, 2), (2, 2, 4), (3, 3, 6), (4, 4, 8)], {}),
        ([(1, 1), (2, 4)], {"degree": 2}),
    ],
)
def test_no_unique_answer_is_said(points, options):
    with pytest.raises(LearningError, match="unique answer"):
        of(points, **options)


@pytest.mark.parametrize(
    ("points", "options"),
    [([(1, 2), (2, "many")], {}), ([("a", 2)], {}), ([(1, 2), (2, 10**400)], {}), ([(1, 2), (2, 3)], {"result": 5})],
)
def test_unusable_points(points, options):
    with pytest.raises(LearningError):
        of(points, **options)


@pytest.mark.parametrize(
    ("columns", "law"),
    [
        ({"id": [1, 2, 3, 4], "v": [6, 10, 12, 9], "r": [2, 5, 3, 9], "y": [3, 2, 4, 1]}, "y = v/r"),
        ({"n": [1, 2, 3, 4, 5, 6, 7, 8], "c": [2, 7, 1, 8, 2, 8, 1, 9], "y": [n**5 for n in range(1, 9)]}, "y = n⁵"),
    ],
)
def test_a_row_number_is_an_input_unless_it_is_named_as_an_identifier(columns, law):
    kb = kbl.KnowledgeBase()
    kb.add_table("t", pl.DataFrame(columns))
    assert kbl.learn.fit(kb, "y").comments[0] == law


def test_too_many_inputs_are_refused():
    kb = kbl.KnowledgeBase()
    kb.add_facts("f", [tuple(range(302))])
    with pytest.raises(kbl.KblError, match="at most 300 inputs"):
        kbl.learn.fit(kb, "f")
