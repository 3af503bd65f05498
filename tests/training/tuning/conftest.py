import numpy as np
import pytest

import descant
from descant.model.network import load_network
from descant_training.tuning.exercises import Exercise
from descant_training.tuning.rollout import roll_out
from support import EXAMPLES


@pytest.fixture(scope="session")
def asked():
    melody, chords = (descant.load(EXAMPLES / f"{name}.mid") for name in ("melody", "chords"))
    return [
        Exercise("continue", melody, {"bars": 8}),
        Exercise("accompany", chords, {"add": "bass"}),
        # A density sets deadlines, which force positions and draw them twice.
        Exercise("generate", None, {"parts": "melody,drums", "density": "3", "meter": "3/4"}),
    ]


@pytest.fixture(scope="session")
def groups(asked):
    """The takes of each exercise, from seed 5."""
    return [roll_out(load_network("small"), exercise, np.random.default_rng(5)) for exercise in asked]
