"""The worked cases of neural learning, with their expected numbers."""

from decimal import Decimal
from itertools import islice, product
from pathlib import Path

import numpy as np
import pytest

import kbl
from kbl import learn
from kbl.learn.neural import descent
from kbl.learn.neural.annealing import acceptance
from kbl.learn.neural.network import Network
from kbl.learn.neural.units import SIGMOID

SAMPLES = Path(__file__).parents[3] / "kb" / "neural"
P, Q = [1, 1, 1, -1, -1, -1], [1, -1, 1, -1, 1, -1]


def sample(name):
    return kbl.load(SAMPLES / f"{name}.csv")


def only(kb, goal, **parameters):
    (answer,) = kb.query(goal, **parameters)
    return answer["a"]


def test_a_hebbian_link_grows_with_agreement_and_shrinks_otherwise():
    kb = sample("states")
    learned = learn.hebb(kb, rate=0.5)
    assert [line.split("w = ")[1] for line in learned.trace[:3]] == ["0.5", "1", "0.5"]
    kb.add(learned)
    assert only(kb, "hebb_weight(xi, xj, ?a)") == Decimal("0.5")


def test_with_states_of_0_and_1_a_hebbian_link_never_shrinks():
    kb = kbl.KnowledgeBase()
    kb.tell("@columns t(a: number, b: number)\nt(r1). t(r2). a(r1, 1). b(r1, 1). a(r2, 1). b(r2, 0).")
    assert learn.hebb(kb, rate=0.5).details["curve"] == (0.5, 0.5)


def test_hebb_learns_and_in_one_pass():
    rule = str(learn.hebb(sample("and"), "y").rules[0])
    assert rule == "x1(x, v1) ∧ x2(x, v2) ∧ 4*v1 + 4*v2 > 6 → y(x, 1)"


def test_the_perceptron_learns_and_in_three_updates():
    learned = learn.perceptron(sample("and"), "y", weights=[0.5, 0.7], threshold=0.6, rate=0.4)
    assert learned.trace[:4] == (
        "pass 1, and_2: x = (0, 1), w·x − θ = 0.1, d − y = -1, so w = (0.5, 0.3), θ = 1",
        "pass 1, and_4: x = (1, 1), w·x − θ = -0.2, d − y = 1, so w = (0.9, 0.7), θ = 0.6",
        "pass 2, and_2: x = (0, 1), w·x − θ = 0.1, d − y = -1, so w = (0.9, 0.3), θ = 1",
        "pass 3: every row is right",
    )
    assert str(learned.rules[0]) == "x1(x, v1) ∧ x2(x, v2) ∧ 0.9*v1 + 0.3*v2 > 1 → y(x, 1)"


@pytest.mark.parametrize("unit", ["threshold", "sigmoid", "piecewise"])
def test_every_kind_of_unit_learns_and_but_not_xor(unit):
    assert ("converged", "true") in learn.perceptron(sample("and"), "y", unit=unit).origin.notes
    stopped = learn.perceptron(sample("xor"), "y", unit=unit)
    assert ("converged", "false") in stopped.origin.notes
    assert stopped.comments[0].startswith("Stopped after")


def test_xor_stops_as_soon_as_the_weights_repeat_and_says_why():
    learned = learn.perceptron(sample("xor"), "y", passes=10**9)
    assert len(learned.details["curve"]) == 3
    assert "The classes are not linearly separable" in learned.comments[0]


@pytest.mark.parametrize("seed", range(3))
def test_two_hidden_units_learn_xor(seed):
    assert "4 of 4" in learn.backprop(sample("xor"), "y", hidden=[2], seed=seed).comments[1]


def test_the_fixed_run_of_back_propagation():
    inputs, wanted = np.array([[0.3, 0.8, 0.1], [0.7, 0.1, 0.3], [0.6, 0.6, 0.6]]), np.eye(3)
    network = Network([3, 3, 3], SIGMOID, SIGMOID)
    for layer in network.layers:
        layer[:3] = 0.5 * np.eye(3)
    assert network.error(network.outputs(inputs), wanted) == pytest.approx(1.255759, abs=1e-6)
    curve = list(islice(descent.online(network, inputs, wanted, 0.5), 5000))
    assert curve[0] == pytest.approx(1.179417, abs=1e-6)
    assert len(curve) == 1537
    assert network.outputs(inputs).diagonal().round(3).tolist() == [0.955, 0.941, 0.938]


def test_three_samples_get_their_three_classes():
    learned = learn.backprop(sample("three"), "y", online=True, hidden=[3])
    assert learned.details["curve"][-1] < 0.01
    kb = kbl.KnowledgeBase()
    kb.tell(str(learned))
    for row, cells in enumerate([(0.3, 0.8, 0.1), (0.7, 0.1, 0.3), (0.6, 0.6, 0.6)], 1):
        kb.tell(" ".join(f"x{column}({row}, {cell})." for column, cell in enumerate(cells, 1)))
        assert only(kb, "y(?x, ?a)", x=row) == f"y{row}"


@pytest.mark.parametrize(
    ("probe", "name", "stored"), [([-1, 1, 1, -1, -1, -1], "p", P), ([1, -1, 1, 1, 1, -1], "q", Q)]
)
def test_hopfield_puts_one_wrong_unit_right(probe, name, stored):
    learned = learn.hopfield(sample("patterns"), probe=probe)
    assert learned.comments[-1] == f"The probe settles to {name} after 1 change; E goes from -2 to -14."
    kb = kbl.KnowledgeBase()
    kb.tell(str(learned))
    assert only(kb, "hopfield_recall(?s, ?a)", s=probe) == stored
    assert [only(kb, "hopfield_energy(?s, ?a)", s=state) for state in (probe, stored)] == [-2, -14]


def test_the_stable_states_are_the_patterns_and_their_negatives():
    states = np.array(list(product([-1, 1], repeat=6)))
    stable = states[~learn.hopfield(sample("patterns")).details["network"].unstable(states).any(axis=1)]
    assert sorted(stable.tolist()) == sorted([P, Q, [-s for s in P], [-s for s in Q]])


def test_only_the_winner_learns():
    learned = learn.competitive(sample("active"), weights=[0.5, 0.3, 0.2, 0.2, 0.3, 0.5], rate=0.5, passes=1)
    assert "scores (0.8, 0.5), so unit 1 wins" in learned.trace[0]
    assert learned.details["weights"].tolist() == [[0.5, 0.4, 0.1], [0.2, 0.3, 0.5]]


def test_a_rise_in_energy_is_taken_less_often_as_it_gets_colder():
    assert [acceptance(1, temperature) for temperature in (2, 1)] == pytest.approx([0.6065, 0.3679], abs=1e-4)
    assert acceptance(1, 0.1) == pytest.approx(0.000045, abs=1e-6)
    assert acceptance(-1, 0.1) == 1


def test_annealed_weights_learn_xor():
    assert "4 of 4" in learn.boltzmann(sample("xor"), "y").comments[0]
