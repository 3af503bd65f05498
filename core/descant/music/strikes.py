"""A performance as a listener hears its rhythm: when something is struck, and what makes each strike stand out."""

from typing import NamedTuple

import numpy as np

from descant.arrays import Doubles, Flags
from descant.music.roles import KICKS, SNARES

CUES = ("any", "long", "after a gap", "thick", "loud", "low", "new harmony", "kick", "snare")
_CHORD_SECONDS = 0.05
_HARMONY_SECONDS = 1.2  # how far before and after a strike its harmony is compared
_BASS_TOP = 57


class Strikes(NamedTuple):
    """Onsets, with the notes of a chord counted once."""

    seconds: Doubles
    cues: Doubles  # a column for each of CUES: 1 for the first, standard scores for the others
    classes: Doubles  # (strikes, 12): how long each pitch class is held


def strike_times(onsets: Doubles) -> Doubles:
    """Both in seconds and in order."""
    strike = _numbered(onsets)
    return np.bincount(strike, onsets) / np.bincount(strike)


def strikes_of(notes: Doubles, hits: Flags) -> Strikes:
    """`notes` has rows of onset and duration in seconds, pitch and velocity, in order. `hits` marks the drums."""
    onsets, durations, pitches, velocities = notes.T
    strike, seconds = _numbered(onsets), strike_times(onsets)
    firsts = np.flatnonzero(np.diff(strike, prepend=-1))

    def most(values: Doubles | Flags) -> Doubles:
        return np.maximum.reduceat(values, firsts).astype(float)

    classes = np.zeros((len(seconds), 12))
    np.add.at(classes, (strike, pitches.astype(int) % 12), durations.clip(0.1, 1) * ~hits)
    gaps = np.diff(seconds, prepend=seconds[0] - 1, append=seconds[-1] + 1)
    cues = [  # each with the least spread that is worth noticing
        (np.log(np.maximum(most(durations), gaps[1:]).clip(0.1, 2)), 0.25),
        (np.log(gaps[:-1].clip(0.1, 1)), 0.25),
        (np.log(np.bincount(strike)), 0.25),
        (most(velocities), 8),
        (most((_BASS_TOP - pitches).clip(0) * ~hits), 3),
        (_harmonic_change(seconds, classes), 0.15),
        (most(hits & np.isin(pitches, KICKS)), 0.3),
        (most(hits & np.isin(pitches, SNARES)), 0.3),
    ]
    scores = [((cue - cue.mean()) / max(cue.std(), floor)).clip(-2.5, 2.5) for cue, floor in cues]
    return Strikes(seconds, np.column_stack([np.ones(len(seconds)), *scores]), classes)


def _numbered(onsets: Doubles) -> np.typing.NDArray[np.intp]:
    return np.cumsum(np.diff(onsets, prepend=-np.inf) > _CHORD_SECONDS) - 1


def _harmonic_change(seconds: Doubles, classes: Doubles) -> Doubles:
    """For each strike, from 0 to 1: how unlike what came just before are the pitch classes from it on."""
    so_far = np.cumsum(np.vstack([np.zeros(12), classes]), 0)
    before = so_far[:-1] - so_far[np.searchsorted(seconds, seconds - _HARMONY_SECONDS)]
    after = so_far[np.searchsorted(seconds, seconds + _HARMONY_SECONDS)] - so_far[:-1]
    lengths = np.linalg.norm(before, axis=1) * np.linalg.norm(after, axis=1)
    return np.asarray(1 - np.vecdot(before, after) / (lengths + 1e-9))
