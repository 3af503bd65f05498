"""From the scores of a take to a reward, and then an advantage, for each of its steps."""

from collections.abc import Sequence

import numpy as np

from descant.arrays import Doubles, Ints
from descant_training.tuning.rewards import weighed
from descant_training.tuning.rollout import Episode


def leads(groups: Sequence[Sequence[Episode]], weights: Sequence[float]) -> Doubles:
    """(takes, CHECKS): how far each take is ahead of the others of its exercise, scaled to a spread of 1.

    So an easy prompt is not taken for good playing.
    """
    scores = [weighed(np.array([take.scores for take in takes]), weights) for takes in groups]
    ahead = np.concatenate([score - score.mean(0) for score in scores])
    return np.asarray(ahead / (ahead[:, -1].std() + 1e-6))


def step_rewards(lead: Doubles, checks: Ints, steps: int) -> Doubles:
    """Each check pays what the bars before it added to the lead, so the rewards sum to the final one."""
    return np.bincount(checks, np.diff(lead, prepend=0), steps).astype(float)


def standings(lead: Doubles, checks: Ints, steps: int) -> Doubles:
    """For the value head: at each step, the lead at the latest check, in that check's column."""
    return np.diag(lead[:-1], -1).take(np.searchsorted(checks[:-1], np.arange(steps)), 0)


def generalised_advantages(rewards: Doubles, values: Doubles, decay: float) -> Doubles:
    """GAE over one episode, with `decay` as its lambda. Nothing is discounted: every bar counts alike."""
    advantages = rewards + np.append(values[1:], 0) - values
    for step in reversed(range(len(advantages) - 1)):
        advantages[step] += decay * advantages[step + 1]
    return np.asarray(advantages)
