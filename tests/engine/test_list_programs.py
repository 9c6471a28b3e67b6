from collections import Counter

import pytest

from tests.engine.against_prolog import check_seed, prolog_answers

SEEDS = range(60)


@pytest.fixture(scope="module")
def answers(peer, tmp_path_factory):
    return prolog_answers(peer("swipl"), SEEDS, tmp_path_factory.mktemp("prolog"))


def test_most_goals_have_answers_to_compare(answers):
    assert sum(map(bool, answers.values())) > len(answers) / 2


@pytest.mark.parametrize("seed", SEEDS)
def test_answers_are_swi_prologs(answers, seed, tmp_path):
    check_seed(seed, answers, tmp_path, Counter())
