"""A random stretch of a song, varied so that the model never meets the same example twice, with its controls."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.random import Generator

from descant.arrays import Ints
from descant.model import fields
from descant.model.fields import BEAT, DRUMS, DURATIONS, MELODY, ON_GRID, SLOTS, BarFields, PartFields
from descant.music.keys import estimate_key
from descant.writing.view import DURATION, OFFSET, PITCH, TICK, VELOCITY
from descant_exporters.shard import UNKNOWN, Song

SHIFTS = range(-5, 7)  # semitones: every key
_LENGTHS = {4: 0.12, 8: 0.3, 16: 0.3, 32: 0.2, 64: 0.08}  # bars, and their chances
_EDGE = 3  # bars by which a stretch may overshoot either end, so that openings and endings are drawn more often
_PIANOS_AND_BASSES = {*range(8), *range(32, 40)}


@dataclass(frozen=True)
class Sketch:
    """What a passage holds, before a task is made of it."""

    lines: Ints
    bars: list[BarFields]
    parts: list[Ints]  # the rows of the chosen tracks
    controls: list[list[PartFields]]  # by part, then by bar
    harmony: Ints  # the rows of every pitched track, chosen or not


def pick(chances: dict[int, float], rng: Generator) -> int:
    return int(rng.choice(list(chances), p=list(chances.values())))


def draw_sketch(song: Song, rng: Generator, shifts: range = SHIFTS) -> Sketch | None:
    """None if the stretch is silent."""
    length = min(pick(_LENGTHS, rng), len(song.bars))
    latest = len(song.bars) - length
    first = min(max(int(rng.integers(-_EDGE, latest + _EDGE + 1)), 0), latest)
    stretch = song.excerpt(first, first + length)
    if not any(map(len, stretch.tracks)):
        return None

    # At times the controls change on the way, as they may for a musician.
    sections = [0, int(rng.integers(2, length - 2)), length] if length >= 8 and rng.random() < 0.25 else [0, length]
    pitched = [rows for kind, rows in zip(song.instruments, stretch.tracks, strict=True) if kind != DRUMS]
    keys = np.repeat(_transpose(pitched, stretch.lines[sections], rng, shifts), np.diff(sections))
    bars = _bar_fields(stretch, keys, len(song.bars) - first, rng)
    harmony = np.concatenate([np.empty((0, 5), np.int64), *pitched])

    snapped, level, steered = (rng.random() < chance for chance in (0.15, 0.1, 0.6))
    parts, controls = [], []
    for track in _chosen_tracks(stretch, rng):
        instrument, rows = song.instruments[track], stretch.tracks[track]
        rows[:, VELOCITY] = np.clip((rng.integers(19, 29) if level else rows[:, VELOCITY]) + rng.integers(-3, 3), 0, 31)
        if snapped:
            rows[:, OFFSET] = ON_GRID
        shown = [instrument == DRUMS or rng.random() < 0.75, *(rng.random(4) < 0.65 * steered)]
        by_bar = []
        for start, end in pairwise(sections):
            true = _description(rows, instrument, stretch.lines[start : end + 1])
            by_bar += [PartFields(*np.multiply(true, shown).tolist())] * (end - start)
        parts.append(rows)
        controls.append(by_bar)
    return Sketch(stretch.lines, bars, parts, controls, harmony)


def _transpose(pitched: list[Ints], edges: Ints, rng: Generator, shifts: range) -> list[int]:
    """In place. Returns each section's key field. Where the key is shown, a section may move to another."""
    shift, keyed = int(rng.choice(shifts)), rng.random() < 0.5
    keys: list[int] = []
    for section in pairwise(edges):
        views = [rows[slice(*np.searchsorted(rows[:, TICK], section))] for rows in pitched]
        if any(keys) and _key(views) and rng.random() < 0.6:
            shift = int(rng.choice(shifts))
        for rows in views:
            rows[:, PITCH] = np.clip(rows[:, PITCH] + shift, 0, 127)
        keys.append(_key(views) if keyed else 0)
    return keys


def _key(tracks: list[Ints]) -> int:
    """The key field, left open unless the notes keep to the scale."""
    weights = np.zeros(12)
    for rows in tracks:
        weights += np.bincount(rows[:, PITCH] % 12, np.sqrt(DURATIONS[rows[:, DURATION]]), 12)
    key = estimate_key(weights)
    return (
        fields.key_field(key.tonic, key.minor) if key and weights[list(key.classes)].sum() > 0.9 * weights.sum() else 0
    )


def _bar_fields(stretch: Song, keys: Ints, bars_left: int, rng: Generator) -> list[BarFields]:
    timed, counted_down = rng.random() < 0.85, rng.random() < 0.7
    return [
        BarFields(ticks, compound, fields.tempo_field(bpm) * timed, key, left * (counted_down and left <= 8))
        for (ticks, compound, bpm), key, left in zip(
            stretch.bars.tolist(), keys.tolist(), range(bars_left, 0, -1), strict=False
        )
    ]


def _chosen_tracks(stretch: Song, rng: Generator) -> list[int]:
    """One, a few or all, with a liking for what musicians most often bring: a melody, a piano, a bass."""
    kinds = np.array(stretch.instruments)
    liking = [4 if kind == MELODY else 1.7 if kind in {UNKNOWN, *_PIANOS_AND_BASSES} else 1 for kind in kinds]
    chances = np.minimum([len(rows) for rows in stretch.tracks], 3 * len(stretch.bars)) * np.array(liking)
    if chances[kinds != DRUMS].any() and rng.random() < 0.45:  # drums have more than their share of the notes
        chances[kinds == DRUMS] = 0
    count = min(pick({1: 0.36, 2: 0.14, 3: 0.14, 4: 0.14, SLOTS: 0.22}, rng), int(np.count_nonzero(chances)))
    return list(rng.choice(len(kinds), count, replace=False, p=chances / chances.sum()).tolist())


def _description(rows: Ints, instrument: int, lines: Ints) -> PartFields:
    """The controls that are true of a part in some bars."""
    rows = rows[slice(*np.searchsorted(rows[:, TICK], lines[[0, -1]]))]
    if not len(rows):
        return PartFields(1 + instrument)
    onsets = 1 + np.count_nonzero(np.diff(rows[:, TICK]))
    sounding = np.diff(np.searchsorted(rows[:, TICK], lines)) > 0
    return PartFields(
        1 + instrument,
        fields.density_field(onsets * 4 * BEAT / np.diff(lines)[sounding].sum()),
        fields.polyphony_field(len(rows) / onsets),
        0 if instrument == DRUMS else fields.register_field(rows[:, PITCH].mean()),
        fields.feel_field(rows[:, VELOCITY].std() > 1, np.mean(rows[:, OFFSET] != ON_GRID) > 0.25),
    )
