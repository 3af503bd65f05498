import numpy as np
import pytest

from descant_training.tuning.advantages import generalised_advantages, leads, standings, step_rewards


@pytest.mark.parametrize("decay", [0, 0.9, 1])
def test_gae_is_the_decaying_sum_of_surprises(decay):
    rewards, values = np.random.default_rng(0).normal(size=(2, 9))
    surprises = [rewards[t] + (values[t + 1] if t < 8 else 0) - values[t] for t in range(9)]
    expected = [sum(decay**lag * surprise for lag, surprise in enumerate(surprises[t:])) for t in range(9)]
    assert generalised_advantages(rewards, values, decay) == pytest.approx(expected)


def test_rewards_land_on_the_checks_and_sum_to_the_final_lead():
    assert step_rewards(np.array([1.0, 3, 2, 6]), np.array([1, 2, 2, 4]), 5).tolist() == [0, 1, 1, 0, 4]


def test_the_value_head_is_told_only_of_checks_that_have_passed():
    assert standings(np.array([1.0, 3, 2, 6]), np.array([1, 2, 3, 5]), 6).sum(1).tolist() == [0, 0, 1, 3, 2, 2]


def test_a_take_leads_only_those_of_its_own_exercise(groups):
    found = leads(groups, [1] * 5)
    assert found.reshape(len(groups), -1, 4).mean(1) == pytest.approx(0)
    assert found[:, -1].std() == pytest.approx(1, abs=1e-3)
    assert not leads(groups[:1], [1, 0, 0, 0, 0]).any()  # a lone melody has no harmony to get right
