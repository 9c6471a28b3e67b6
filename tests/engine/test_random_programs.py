from hypothesis import given, settings
from hypothesis import strategies as st

from tests.engine.differential import TRUTHS, check_program, completion, goal_text, random_calls
from tests.engine.forcing import LEFT_ALONE, LOWERED, constants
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
