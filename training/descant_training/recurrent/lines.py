"""A training example for melody-rnn: one line of a song, transposed."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from descant import DescantError
from descant.model.fields import DRUMS, MELODY
from descant.model.kinds import MELODY_RNN
from descant.model.lookback import Line
from descant.model.stream import Bar, Encoded
from descant.writing.view import TICK, notes_by_bar
from descant_exporters.shard import Song
from descant_training.augmentation import SHIFTS, draw_sketch
from descant_training.batches import Batches

_SUNG, _CHORDAL = 40, 0.02  # how much a melody and the top line of chords are liked, beside any other single line
_ONE_VOICE = 1.1  # notes an onset
_ENOUGH_SUNG = 100


def line_batches(songs: Sequence[Song], rows: int, length: int, seed: int) -> Batches:
    """From the songs that name their melody, if there are enough of them."""
    pitched = [song for song in songs if _pitched(song)]
    if not pitched:
        raise DescantError(f"{MELODY_RNN} learns from pitched notes, and these songs have only drums")
    sung = [song for song in pitched if MELODY in song.instruments]
    return Batches(sung if len(sung) >= _ENOUGH_SUNG else pitched, rows, length, seed, draw_line)


def draw_line(song: Song, rng: Generator, shifts: range = SHIFTS) -> Encoded | None:
    """None if the stretch that was drawn is silent."""
    track = _chosen_track(song, rng)
    sketch = draw_sketch(replace(song, instruments=[song.instruments[track]], tracks=[song.tracks[track]]), rng, shifts)
    if sketch is None:
        return None
    lines = sketch.lines.tolist()
    columns = zip(lines, sketch.bars, sketch.controls[0], notes_by_bar([(0, sketch.parts[0])], lines), strict=False)
    bars = [Bar(start, frame, [controls], notes) for start, frame, controls, notes in columns]
    sounding = np.flatnonzero([bool(bar.notes) for bar in bars])
    return Line().encode(bars[sounding[0] : sounding[-1] + 1])


def _chosen_track(song: Song, rng: Generator) -> int:
    """By its number of notes, with a strong liking for melodies and then for single lines."""
    chances = np.zeros(len(song.tracks))
    for track in _pitched(song):
        ticks = song.tracks[track][:, TICK]
        onsets = 1 + np.count_nonzero(np.diff(ticks))
        liking = _SUNG if song.instruments[track] == MELODY else 1 if len(ticks) < _ONE_VOICE * onsets else _CHORDAL
        chances[track] = liking * onsets
    return int(rng.choice(len(chances), p=chances / chances.sum()))


def _pitched(song: Song) -> list[int]:
    return [track for track, kind in enumerate(song.instruments) if kind != DRUMS and len(song.tracks[track])]
