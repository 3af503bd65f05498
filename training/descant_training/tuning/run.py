"""A tuning run from start to finish."""

import math
from collections.abc import Callable
from itertools import chain
from typing import NamedTuple

import numpy as np

from descant import DescantError
from descant.model.network import Network, load_network
from descant.model.style import Dose, Style
from descant.options import Options
from descant.writing.compose import sampling_for
from descant_training.corpus import Corpus
from descant_training.tuning.advantages import leads
from descant_training.tuning.exercises import (
    FEWEST_NOTES,
    MOST_NOTES,
    band_exercise,
    exercises,
    own_prompts,
    song_prompts,
)
from descant_training.tuning.ppo import Policy
from descant_training.tuning.rollout import roll_out
from descant_training.tuning.settings import Settings
from descant_training.tuning.trial import Trial, trial

_PIECES_A_ROUND, _MOST_PIECES = 2, 100  # each gives a prompt for every part
_ROUNDS_A_TRIAL_ROUND = 16


class Tuned(NamedTuple):
    style: Style
    before: Trial
    after: Trial


def tune(settings: Settings, corpus: Corpus | None = None, progress: Callable[[float], object] = id) -> Tuned:
    """Practises on a corpus's training songs, or else on prompts that the model writes."""
    frozen = network = load_network(settings.model)
    frozen.require("accompany")  # as most exercises do
    rng, weights, rounds = np.random.default_rng(settings.seed), list(settings.weights.values()), settings.rounds
    pieces, trial_rounds = min(rounds * _PIECES_A_ROUND, _MOST_PIECES), math.ceil(rounds / _ROUNDS_A_TRIAL_ROUND)
    if corpus:
        prompts, fresh = (song_prompts(songs, pieces, rng) for songs in (corpus.train, corpus.valid))
        if not prompts:
            raise DescantError(f"{corpus.path}: no part has from {FEWEST_NOTES} to {MOST_NOTES} notes in eight bars")
    else:
        prompts, fresh = (own_prompts(settings.model, count, rng) for count in (pieces, 6 * trial_rounds))
    exam = [band_exercise(rng), *(exercise for _ in range(trial_rounds) for exercise in exercises(fresh, rng))]

    policy = Policy(frozen.weights, sampling_for(Options(), frozen).temperature, settings.kl, settings.seed)
    how = {"weights": dict(settings.weights), "kl": settings.kl, "rounds": rounds, "seed": settings.seed}
    about = {"tuned": how | {"prompts": corpus.id if corpus else "its own"}}
    work = rounds + 2 * trial_rounds
    for done in range(rounds):
        groups = [roll_out(network, exercise, rng) for exercise in exercises(prompts, rng)]
        policy.improve(list(chain(*groups)), leads(groups, weights), min(2 * (1 - done / rounds), 1), rng)
        style = policy.adapted.style("tuned", settings.model, about)
        network = Network(frozen.weights.styled((Dose(style),)))
        progress((done + 1) / work)
    before = trial(frozen, exam, weights)
    progress(1 - trial_rounds / work)
    return Tuned(style, before, trial(network, exam, weights))
