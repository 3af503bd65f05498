import numpy as np
import pytest

from descant.writing.sampler import Sampler, Sampling

CHANCES = np.array([0.5, 0.3, 0.15, 0.05])


@pytest.mark.parametrize(
    ("sampling", "weights"),
    [
        (Sampling(1), CHANCES),
        (Sampling(0.5), CHANCES**2),
        (Sampling(1, min_p=0.2), CHANCES * [1, 1, 1, 0]),
        (Sampling(1, top_p=0.7), CHANCES * [1, 1, 0, 0]),
    ],
)
def test_draws_have_the_right_distribution_and_never_a_masked_value(sampling, weights):
    sampler, logits = Sampler(sampling, np.random.default_rng(1)), np.float32([*np.log(CHANCES), -np.inf])
    counts = np.bincount([sampler.draw(logits) for _ in range(20_000)], minlength=5)
    expected = np.append(weights / weights.sum(), 0)
    assert counts / counts.sum() == pytest.approx(expected, abs=0.012)
    assert not counts[expected == 0].any()
