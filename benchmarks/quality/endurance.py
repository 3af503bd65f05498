"""A band for 128 bars from nothing, on 20 seeds. Each figure is the worst of any part in any seed."""

from collections.abc import Iterator
from itertools import groupby

import numpy as np

import descant
from benchmarks.quality.material import Figure, Material
from descant import Track
from descant.music import statistics

BARS, SEEDS = 128, 20
# What counts as dying out, flooding, drifting and sticking.
LIMITS = {
    "dies out: silent bars in a row": 4,
    "dies out: times thinner than its opening, over 16 bars": 3,
    "floods: times denser than its opening, over 16 bars": 3,
    "floods: onsets in one bar": 24,
    "drifts: semitones from its opening's mean, over 16 bars": 12,
    "sticks: one bar played in a row": 8,
    "sticks: bars in a row on one pitch or chord": 8,
}


def figures(material: Material) -> Iterator[Figure]:
    takes = (descant.generate(bars=BARS, seed=seed, **material.options) for seed in range(SEEDS))
    worst = np.max([faults(track) for take in takes for track in take.tracks], 0)
    for (name, limit), value in zip(LIMITS.items(), worst, strict=True):
        yield Figure(name, [value], target=f"at most {limit}", met=value <= limit)


def faults(track: Track) -> list[float]:
    notes = track.table
    bar_of = (notes[:, 0] // 4).astype(int)
    bars = [notes[bar_of == bar] for bar in range(BARS)]
    onsets = np.array([statistics.density(bar, 1) for bar in bars])
    stretches = onsets.reshape(-1, 16).mean(1).clip(1e-9)
    centres = np.array([notes[bar_of // 16 == stretch, 2].mean() for stretch in range(BARS // 16)])
    return [
        _longest_run([not len(bar) or None for bar in bars]),
        stretches[0] / stretches.min(),
        stretches.max() / stretches[0],
        onsets.max(),
        0 if track.drums else np.abs(centres - centres[0]).max(),
        _longest_run([[(round(onset % 4 * 12), pitch) for onset, _, pitch, _ in bar] or None for bar in bars]),
        0 if track.drums else _longest_run([_standing(bar[:, 2] % 12) for bar in bars]),
    ]


def _standing(classes: np.ndarray) -> set[float] | None:
    return set(classes) if 0 < len(set(classes)) <= 4 else None


def _longest_run(values: list[object]) -> int:
    return max((len(list(run)) for value, run in groupby(values) if value is not None), default=0)
