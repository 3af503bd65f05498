"""The model's vocabulary: the fields of a step, their bins, and how real values fall into them."""

import math
from bisect import bisect_left
from typing import NamedTuple

import numpy as np

from descant.arrays import Ints

STREAM_VERSION = 1
BEAT = 12  # ticks in a quarter note
FINE = 8  # offset steps in a tick
ON_GRID = FINE // 2
LONGEST_BAR = 96
NEXT_BAR = LONGEST_BAR  # the position that ends a bar
SLOTS = 16

CHART, DRUMS, MELODY = 127, 128, 129  # instruments beyond the trained General MIDI programs
DRUM_PITCHES = range(27, 88)

DURATIONS = np.r_[4, 8, 12, 16, 24:193:8, 216:385:24, 432:769:48, 864:1537:96] / (BEAT * FINE)  # in beats
_DURATION_EDGES = np.sqrt(DURATIONS[1:] * DURATIONS[:-1])
VELOCITIES = range(2, 128, 4)  # the middle of each bin
DRUM_DURATION = 4  # the bin of a sixteenth
STILL_HELD = -1  # in place of a bin, for a note that is being played
_DENSITY_EDGES = (1.5, 2.5, 3.5, 5, 6.5, 8.5, 11, 14, 18)
_POLYPHONY_EDGES = (1.1, 1.8, 3.2)

# How many values each field has, in the order of a step. Two times follow them in a step.
STEP_FIELDS = {
    "kind": 4,
    "pitch": 257, "duration": 51, "velocity": 33, "offset": 9, "source": 17, "gap": 98,
    "position": 96, "track": 17, "instrument": 131, "density": 11, "polyphony": 5, "register": 13, "feel": 5,
    "bar_ticks": 97, "compound": 2, "tempo": 25, "key": 25, "ending": 9,
}  # fmt: skip
DRAWN_FIELDS = {"pitch": 128, "duration": 50, "velocity": 32, "offset": 8, "position": 97, "track": 16}
TOLD_FIELDS = {"pitch": 257, "duration": 51, "velocity": 33, "offset": 9, "position": 97}


class GridNote(NamedTuple):
    """A note as the model sees it. Tuples sort in the order of the stream."""

    tick: int
    slot: int
    pitch: int
    duration: int  # an index into DURATIONS
    velocity: int  # MIDI velocity // 4
    offset: int  # eighths of a tick; ON_GRID is none


class PartFields(NamedTuple):
    """What a step says about its part. 0 leaves a field open."""

    instrument: int = 0  # 1 + a program, CHART, DRUMS or MELODY
    density: int = 0
    polyphony: int = 0
    register: int = 0
    feel: int = 0


class BarFields(NamedTuple):
    """What a step says about its bar. 0 leaves tempo, key and ending open."""

    ticks: int
    compound: int = 0
    tempo: int = 0
    key: int = 0
    ending: int = 0  # bars left in the piece, 8 down to 1


def tick_and_offset(beat: float) -> tuple[int, int]:
    return divmod(round(beat * BEAT * FINE) + ON_GRID, FINE)


def duration_bins(beats: np.typing.ArrayLike) -> Ints:
    return np.searchsorted(_DURATION_EDGES, np.asarray(beats)).astype(np.int64)


def tempo_field(bpm: float) -> int:
    return 1 + min(max(round(9 * math.log2(bpm / 40)), 0), 23)


def key_field(tonic: int, minor: bool) -> int:
    return 1 + tonic + 12 * minor


def density_field(onsets_in_four_beats: float) -> int:
    return 1 + bisect_left(_DENSITY_EDGES, onsets_in_four_beats)


def polyphony_field(notes_an_onset: float) -> int:
    return 1 + bisect_left(_POLYPHONY_EDGES, notes_an_onset)


def register_field(mean_pitch: float) -> int:
    return 1 + min(max(int(mean_pitch - 24) // 6, 0), 11)


def feel_field(dynamic: bool, loose: bool) -> int:
    return 1 + dynamic + 2 * loose
