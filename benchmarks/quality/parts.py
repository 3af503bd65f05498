"""A part added to eight bars of another. The baseline is the real part, a bar late.

Fit is easily bought with one long note or with clusters, so the figures beside it show what it cost.
"""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

import descant
from benchmarks.quality.material import SEEDS, Figure, Material, new_notes, only
from descant import Clip, Track
from descant.arrays import Doubles
from descant.music import statistics
from descant.music.passages import lead_track
from descant.music.roles import mean_voices

Measure = Callable[[Doubles, Doubles], Sequence[float]]  # of the added part and the given one


def figures(material: Material) -> Iterator[Figure]:
    yield from _added(
        material,
        "bass",
        lambda song: (chord_track(song), longest_track(song, "bass")),
        ("harmonic fit", "density", "mean leap", "pitch classes used"),
        lambda bass, chords: (
            statistics.harmonic_fit(bass, chords),
            statistics.density(bass, 8),
            statistics.mean_leap(bass),
            len(set(bass[:, 2] % 12)),
        ),
    )
    yield from _added(
        material,
        "chords",
        lambda song: (lead_track(song), chord_track(song)),
        ("harmonic fit", "density", "notes sounding", "pitch classes used"),
        lambda chords, melody: (
            statistics.harmonic_fit(melody, chords),
            statistics.density(chords, 8),
            mean_voices(chords),
            len(set(chords[:, 2] % 12)),
        ),
    )


def chord_track(song: Clip) -> Track | None:
    return longest_track(song, "chords")


def longest_track(song: Clip, role: str) -> Track | None:
    """The track of a role that sounds for longest."""
    return max((t for t in song.tracks if t.role == role), key=lambda track: track.table[:, 1].sum(), default=None)


def _added(
    material: Material, part: str, pick: Callable[[Clip], Sequence[Track | None]], names: Sequence[str], of: Measure
) -> Iterator[Figure]:
    ours, real, late = [], [], []
    for seed, (passage, lines) in enumerate(material.passages(pick)):
        given, theirs = (track.table for track in passage.tracks)
        takes = descant.accompany(only(passage, 0), add=part, seed=seed, takes=SEEDS, **material.options)
        ours.append([of(new_notes(take), given) for take in takes])
        real.append(of(theirs, given))
        shifted = np.column_stack([(theirs[:, 0] + lines[1]) % lines[-1], theirs[:, 1:]])
        late.append(of(shifted[shifted[:, 0].argsort()], given))
    yield Figure(f"added {part}: passages", [len(real)])
    columns = zip(names, np.nanmean(ours, 0).T, np.nanmean(real, 0), np.nanmean(late, 0), strict=True)
    for name, *values in columns:
        target = ("0.95 of real", values[0].mean() >= 0.95 * values[1]) if name == "harmonic fit" else ()
        yield Figure(f"added {part}: {name}", *values, *target)
