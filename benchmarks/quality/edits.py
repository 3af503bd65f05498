"""Fill, vary and humanize, on eight bars of a melody with its chords."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np

import descant
from benchmarks.quality.material import SEEDS, Figure, Material, new_notes, only
from benchmarks.quality.parts import chord_track
from descant import Clip
from descant.arrays import Doubles
from descant.music import statistics
from descant.music.grid import EARLY
from descant.music.passages import lead_track

_PASSAGES = 60


def figures(material: Material) -> Iterator[Figure]:
    passages = list(islice(material.passages(lambda song: (lead_track(song), chord_track(song))), _PASSAGES))
    options = {"takes": SEEDS, **material.options}

    ours, real, copied = [], [], []
    for seed, (clip, lines) in enumerate(passages):
        melody = clip.tracks[0].table
        bars = np.searchsorted(lines, melody[:, 0] + EARLY)
        takes = descant.fill(clip, range="5-6", tracks=1, seed=seed, **options)
        ours.append([_filled(clip, new_notes(take, 0), melody[bars > 6]) for take in takes])
        real.append(_filled(clip, melody[np.isin(bars, (5, 6))], melody[bars > 6]))
        earlier = melody[np.isin(bars, (3, 4))] + np.array([lines[2], 0, 0, 0])
        copied.append(_filled(clip, earlier, melody[bars > 6]))
    names = ("harmonic fit", "density", "leap into bar 7")
    for name, *values in zip(names, np.nanmean(ours, 0).T, np.nanmean(real, 0), np.nanmean(copied, 0), strict=True):
        yield Figure(f"melody filled in bars 5-6: {name}", *values)

    for amount in (0.1, 0.3, 0.6, 1):
        varied = [
            [_varied(clip, take) for take in descant.vary(clip, amount=amount, tracks=1, seed=seed, **options)]
            for seed, (clip, _) in enumerate(passages)
        ]
        changed, fit = np.nanmean(varied, 0).T
        yield Figure(f"melody varied by {amount}: notes changed", changed)
        yield Figure("and its harmonic fit", fit, np.nanmean([_varied(clip, clip)[1] for clip, _ in passages]))

    played = [only(clip, 0) for clip, _ in passages if min(_feel(only(clip, 0))) > 1]
    takes = [list(map(_feel, descant.humanize(_flat(clip), seed=seed, **options))) for seed, clip in enumerate(played)]
    columns = np.mean(takes, 0).T, np.mean(list(map(_feel, played)), 0), np.mean([_feel(_flat(c)) for c in played], 0)
    for name, *values in zip(("spread of velocity", "96ths of a beat off the grid"), *columns, strict=True):
        yield Figure(f"flattened melody humanized: {name}", *values)


def _filled(clip: Clip, notes: Doubles, after: Doubles) -> list[float]:
    seam = statistics.mean_leap(np.concatenate([notes[-1:], after[:1]]))
    return [statistics.harmonic_fit(notes, clip.tracks[1].table), statistics.density(notes, 2), seam]


def _varied(clip: Clip, take: Clip) -> tuple[float, float]:
    before, after = ({(note.onset, note.pitch) for note in c.tracks[0].notes} for c in (clip, take))
    return len(before - after) / len(before), statistics.harmonic_fit(take.tracks[0].table, clip.tracks[1].table)


def _feel(clip: Clip) -> tuple[float, float]:
    notes = clip.tracks[0].table
    return notes[:, 3].std(), 8 * np.abs(notes[:, 0] * 12 - np.rint(notes[:, 0] * 12)).mean()


def _flat(clip: Clip) -> Clip:
    notes = [note._replace(onset=round(note.onset * 12) / 12, velocity=96) for note in clip.tracks[0].notes]
    return replace(clip, tracks=(replace(clip.tracks[0], notes=notes),))
