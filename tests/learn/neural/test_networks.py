"""The arithmetic of the networks, against slow and obvious referees."""

from itertools import product

import numpy as np
import polars as pl
import pytest

import kbl
from kbl import learn
from kbl.learn.neural.annealing import anneal_states
from kbl.learn.neural.delta import Training
from kbl.learn.neural.energy import EnergyNetwork
from kbl.learn.neural.network import Network
from kbl.learn.neural.units import LINEAR, PIECEWISE, RELU, SIGMOID, SOFTMAX, THRESHOLD


@pytest.mark.parametrize("unit", [THRESHOLD, SIGMOID, PIECEWISE, RELU, LINEAR])
def test_a_unit_s_formula_is_its_function(unit):
    kb, nets = kbl.KnowledgeBase(), np.array([-1e9, -2, -0.25, 0, 0.25, 2, 1e9])
    kb.add_facts("net", [(net,) for net in nets])
    kb.tell(f"net(n) → output(n, {unit.formula})")
    assert [float(answer["y"]) for answer in kb.query("output(?n, ?y)")] == pytest.approx(unit.output(nets))


@pytest.mark.parametrize("hidden", [SIGMOID, PIECEWISE, RELU])
@pytest.mark.parametrize("output", [SIGMOID, SOFTMAX, LINEAR])
def test_gradients_agree_with_differences(hidden, output):
    random, network = np.random.default_rng(0), Network([3, 5, 4, 2], hidden, output)
    start = random.normal(0, 0.5, len(network.parameters))
    inputs, wanted = random.normal(size=(7, 3)), np.eye(2)[random.integers(2, size=7)]

    def error(parameters):
        network.parameters[:] = parameters
        return network.error(network.outputs(inputs), wanted)

    differences = [(error(start + step) - error(start - step)) / 2e-6 for step in 1e-6 * np.eye(len(start))]
    error(start)
    assert network.gradient(network.signals(inputs), wanted) == pytest.approx(differences, abs=1e-6)


def test_looking_ahead_makes_the_same_updates_as_going_row_by_row():
    random = np.random.default_rng(0)
    inputs = np.column_stack([random.integers(-5, 6, (500, 3)), np.full(500, -1)]).astype(float)
    classes = (inputs[:, 0] + 2 * inputs[:, 1] > 1) ^ (random.random(500) < 0.01)
    weights = np.zeros(4)
    for row, wanted in [*zip(inputs, classes.astype(int), strict=True)] * 2:
        weights += 0.5 * (wanted - (weights @ row > 0)) * row
    training = Training(np.zeros((4, 1)), inputs, classes.astype(int), THRESHOLD, 0.5)
    training.run(2)
    assert training.layer[:, 0].tolist() == weights.tolist()


@pytest.mark.parametrize("method", ["hopfield", "boltzmann"])
def test_the_rules_settle_as_the_network_does_and_the_energy_falls(method):
    random, kb = np.random.default_rng(1), kbl.KnowledgeBase()
    kb.add_table("stored", pl.DataFrame(random.choice([0, 1], (3, 9))))
    learned = getattr(learn, method)(kb, name="memory")
    kb.add(learned)
    network = learned.details["network"]
    for start in random.choice([-1.0, 0.0, 1.0], (8, 9)):
        states = [start, *(state for _, state in network.settle(start))]
        assert (np.diff(network.energy(np.array(states))) < 0).all()
        (answer,) = kb.query("memory_recall(?s, ?f) ∧ memory_energy(?s, ?e)", s=start)
        assert answer["f"] == states[-1].tolist()
        assert float(answer["e"]) == pytest.approx(network.energy(start))


def test_annealing_ends_in_the_boltzmann_distribution():
    network = EnergyNetwork(np.array([[0, 0.8, -0.3], [0.8, 0, 0], [-0.3, 0, 0]]), np.array([0.4, 0, -0.2]))
    runs, states = np.ones((20_000, 3)), np.array(list(product([-1, 1], repeat=3)))
    anneal_states(network, runs, np.repeat([3.0, 1.0], [5, 40]), np.random.default_rng(0))
    odds = np.exp(-network.energy(states))
    assert [(runs == state).all(axis=1).mean() for state in states] == pytest.approx(odds / odds.sum(), abs=0.015)


def test_a_boltzmann_machine_learns_how_often_units_agree():
    random, kb = np.random.default_rng(0), kbl.KnowledgeBase()
    a, c = random.choice([-1, 1], (2, 400))
    b = np.where(random.random(400) < 0.85, a, -a)
    kb.add_table("seen", pl.DataFrame({"a": a, "b": b, "c": c}))
    states = np.array(list(product([-1, 1], repeat=3)))
    odds = np.exp(-learn.boltzmann(kb).details["network"].energy(states))
    rows = np.column_stack([a, b, c])
    assert states.T * (odds / odds.sum()) @ states == pytest.approx(rows.T @ rows / 400, abs=0.05)
