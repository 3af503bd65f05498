"""How a part tends to play: measured on the musician's notes, or assumed of a new part."""

import math
from typing import NamedTuple

import numpy as np

from descant.model.fields import BEAT, ON_GRID
from descant.music.instruments import playable_range
from descant.music.parts import NewPart
from descant.writing.job import Job
from descant.writing.view import OFFSET, PITCH, TICK, VELOCITY, Part

_NEAR_BARS = 8
_AUDIBLE = 10  # the velocity bin below which only a part that has been there may go
_CENTRES = {"bass": 37, "melody": 72}
_BEYOND = 7  # semitones that a part may go past its own highest and lowest note


class Habits(NamedTuple):
    density: float  # onsets in four beats, over bars that sound
    busiest: float  # the same in its busiest bar
    thickness: float  # notes an onset
    stack: int  # the most notes on an onset
    centre: float  # mean pitch
    low: int
    high: int
    rest: float  # the most silent bars in a row
    standing: int  # the most bars in a row on the same pitch classes
    softest: int  # a velocity bin
    dynamic: bool
    loose: float  # the share of notes that lie off their tick


def assumed(job: Job, part: NewPart) -> Habits:
    low, high = part.pitches
    centre = _CENTRES.get(part.role, 62)
    if part.role == "chords" and part.voices > 1 and any(track.role == "melody" for track in job.clip.tracks):
        centre, high = 58, max(min(high, 74), low + 18)  # out of the melody's way
    centre = min(max(centre, low + 8), high - 10)
    thickness = {"chords": min(part.voices, 3), "drums": 1.6}.get(part.role, 1)
    rest = part.role == "melody"
    return Habits(
        part.density, part.density * 1.3, thickness, part.voices, centre, low, high, rest, 0, _AUDIBLE, True, 0
    )


def measured(job: Job, part: Part) -> Habits:
    """Over the bars around those to be written, or the whole part if it is silent there."""
    lines = job.ruler.lines
    first, last = max(job.first - _NEAR_BARS, 0), min(job.last + _NEAR_BARS, job.ruler.grid.bars)
    rows = near = part.between(lines[first], lines[last])
    if not len(near):
        rows = part.rows
    onsets, stacks = np.unique(rows[:, TICK], return_counts=True)
    bars, counts = np.unique(np.searchsorted(lines, onsets, "right") - 1, return_counts=True)
    fours = (lines[bars + 1] - lines[bars]) / (4 * BEAT)

    classes = np.bitwise_or.reduceat(1 << rows[:, PITCH] % 12, np.searchsorted(rows[:, TICK], lines[bars]))
    changes = np.flatnonzero(np.diff(classes))

    longest_rest = int(np.diff(bars, prepend=bars[0] - 1, append=max(last, bars[-1] + 1)).max()) - 1
    steady = len(near) and longest_rest <= 2 and len(bars) >= (last - bars[0]) / 2
    low, high = int(part.rows[:, PITCH].min()), int(part.rows[:, PITCH].max())
    program = job.clip.tracks[part.tracks[0]].program
    floor, ceiling = playable_range(program) if program else (24, 108)
    return Habits(
        density=float(len(onsets) / fours.sum()),
        busiest=float((counts / fours).max()),
        thickness=len(rows) / len(onsets),
        stack=int(stacks.max()),
        centre=float(rows[:, PITCH].mean()),
        low=min(low, max(low - _BEYOND, floor)),
        high=max(high, min(high + _BEYOND, ceiling)),
        rest=max(longest_rest, part.role == "melody" and len(job.clip.tracks) > 1) if steady else math.inf,
        standing=int(np.diff(changes, prepend=-1, append=len(bars) - 1).max()),
        softest=min(int(rows[:, VELOCITY].min()), _AUDIBLE),
        dynamic=bool(rows[:, VELOCITY].std() > 1),
        loose=float(np.mean(rows[:, OFFSET] != ON_GRID)),
    )
