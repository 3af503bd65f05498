from dataclasses import replace
from itertools import product

import numpy as np
import pytest

import descant
from descant import Note
from descant.music.roles import ROLES
from descant_training.tuning.measures import CHECKS, MEASURES, part_so_far
from descant_training.tuning.rewards import bands, closeness, rewards, weighed
from descant_training.tuning.settings import REWARDS
from support import EXAMPLES

MELODY, CHORDS = (descant.load(EXAMPLES / f"{name}.mid").tracks[0] for name in ("melody", "chords"))
TUNE = MELODY.notes


def earned(notes):
    clip = descant.Clip.of([replace(MELODY, notes=notes), CHORDS])
    return dict(zip(REWARDS, rewards(part_so_far(clip, 0, np.arange(9) * 4.0, 0)[-1:]), strict=True))


@pytest.mark.parametrize(
    ("reward", "notes"),
    [
        ("harmony", [note._replace(pitch=note.pitch + 1) for note in TUNE]),
        ("scale", [note._replace(pitch=note.pitch + at % 2) for at, note in enumerate(TUNE)]),
        ("rhythm", [note._replace(onset=note.onset + (note.onset >= 16) / 3) for note in TUNE]),
        ("diversity", [Note(beat, 1, 72, 90) for beat in range(32)]),
        ("diversity", [Note(beat, 1, 60 + beat * 11 % 24, 90) for beat in range(32)]),
        ("density", TUNE[::6]),
        ("density", [Note(at / 6, 1 / 6, TUNE[at % len(TUNE)].pitch, 90) for at in range(192)]),
    ],
)
def test_each_reward_prefers_a_tune_to_its_own_fault(reward, notes):
    assert earned(notes)[reward] < earned(TUNE)[reward] - 0.2


def test_silence_earns_nothing():
    assert earned([]) == dict.fromkeys(REWARDS, 0)


def test_a_reward_peaks_at_the_median_and_halves_at_the_tails():
    assert [closeness(value, (1, 3, 7)) for value in (1, 3, 7)] == [0.5, 1, 0.5]
    assert closeness(1, (1, 1, 1)) == 1 > closeness(0.9, (1, 1, 1)) > 0


def test_there_are_bands_for_every_kind_of_part():
    kinds = {f"{how} {role}, {bars} bars" for how, role, bars in product(("new", "continued"), ROLES, CHECKS)}
    assert set(bands()) == kinds
    assert {name for kind in kinds for name in bands()[kind]} == set(MEASURES)
    assert all(band == sorted(band) and np.isfinite(band).all() for kind in kinds for band in bands()[kind].values())


def test_weights_say_what_counts():
    assert weighed(np.array([np.nan, 1, 0.5, 0.2, 0.9]), [0, 1, 2, 1, 0]) == pytest.approx(0.55)
