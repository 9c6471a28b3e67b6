from hypothesis import given, settings
from hypothesis import strategies as st

from tests.engine.differential import TRUTHS, check_program, completion, goal_text, random_calls
from tests.engine.forcing import LEFT_ALONE, LOWERED, constants, forced
from tests.engine.random_programs import random_program
from tests.engine.referee import NO, UNKNOWN, YES, Referee
from tests.engine.replay import loaded

randoms = st.randoms(use_true_random=True)


def test_every_threshold_of_the_engine_is_lowered_in_some_programs():
    assert constants().keys() == LOWERED.keys() | LEFT_ALONE


@settings(max_examples=100)
@given(randoms)
def test_rows_columns_referee_and_clingo_agree(peer, rng):
    peer.module("clingo")
    check_program(rng, with_clingo=True)


@settings(max_examples=60)
@given(randoms)
def test_decimals_and_large_numbers_change_nothing(rng):
    check_program(rng, explained=False, changes=1, faults=rng.random() < 0.2)


@settings(max_examples=40)
@given(randoms)
def test_upkeep_equals_starting_afresh(rng):
    check_program(rng, changes=3)


@settings(max_examples=40)
@given(randoms)
def test_unknowns_follow_kleene(rng):
    check_program(rng, unknowns=True, changes=rng.choice([0, 0, 1]))


@settings(max_examples=40)
@given(randoms)
def test_a_fault_is_raised_by_just_the_queries_that_rest_on_it(rng):
    check_program(rng, faults=True)


@settings(max_examples=40)
@given(randoms)
def test_rules_whose_caller_binds_a_variable(rng):
    check_program(rng, caller_bound=True, unknowns=rng.random() < 0.3)


@settings(max_examples=40)
@given(randoms)
def test_yes_and_no_hold_however_the_unknowns_turn_out(rng):
    program = random_program(rng, unknowns=True)
    kb, worlds = loaded(program.text()), [Referee(completion(program, rng)) for _ in range(3)]
    for name, pattern in random_calls(program, rng, 5):
        outcomes = {max(world.table(name, pattern).values()) for world in worlds}
        allowed = {TRUTHS[NO]: {NO}, TRUTHS[YES]: {YES}, TRUTHS[UNKNOWN]: {NO, YES}}
        assert outcomes <= allowed[kb.ask(goal_text(name, pattern))]


def test_part_of_a_mutual_recursion_is_not_kept_up_to_date_alone():
    """The first query derives `top` whole but `side` on demand, so the second runs `side` with `top` at hand."""
    program = """
    f(2, 3). u(3). e(3, 2).
    @input t/3
    (u(x) ∨ p(2, y) ∧ y ≠ y) ∧ t(y, y, 2) ∧ f(x, y) ∧ ¬((p(y, 0) ∨ e(y, z)) ∧ f(z, x)) ∧ top ∧
        (side(y, y) ∨ top ∧ 0 = x) → top
    p(x, x) ∧ 0 ∈ {1, 0} → top
    p(0, x) ∧ x < x ∧ top ∧ (e(x, 0) ∨ u(x) ∧ 0 > 3) → side(x, x)
    ¬(u(z) ∧ ¬(e(z, x) ∧ y = z)) ∧ p(x, 2) ∧ e(y, z) → p(x, z)
    """
    with forced({"SMALL": 1, "HEAVY": 0, "MAX_BRANCHES": 2}):
        kb = loaded(program)
        assert kb.ask("top") is TRUTHS[NO] and not len(kb.query("side(?x, ?y)"))
        kb.tell("u(9).")
        assert kb.ask("top") is TRUTHS[NO]
        kb.tell("p(1, 1).")
        assert kb.ask("top") is TRUTHS[YES]
