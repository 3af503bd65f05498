"""Says what a style earns on prompts that it did not practise on."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from descant.arrays import Doubles
from descant.model.network import Network
from descant_training.tuning.exercises import Exercise
from descant_training.tuning.rewards import weighed
from descant_training.tuning.rollout import roll_out


class Trial(NamedTuple):
    rewards: Doubles  # the mean of each of REWARDS
    total: float  # their weighted mean
    spread: float  # its standard deviation over seeds


def trial(network: Network, exam: Sequence[Exercise], weights: Sequence[float]) -> Trial:
    """Every network gets the same seeds."""
    rng = np.random.default_rng(0)
    scores = np.array([[take.scores[-1] for take in roll_out(network, exercise, rng)] for exercise in exam])
    by_seed = np.nanmean(scores, 0)
    totals = weighed(by_seed, weights)
    return Trial(by_seed.mean(0), float(totals.mean()), float(totals.std(ddof=1)))
