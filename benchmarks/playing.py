"""Stretches of real music with known bars, and a simulated player who performs them with or without a click."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

import descant
from benchmarks.harness import SHARED
from descant import Clip, Note, Track
from descant.arrays import Doubles
from descant.music.events import Meter
from descant.music.grid import EARLY, Grid
from descant.music.roles import TOGETHER, mean_voices, names_melody
from descant.music.timing import Hints
from descant_exporters.shard import read_shard

KINDS = ("melody", "chords", "drums", "band")
_METERS = ((4, 4), (3, 4), (6, 8))
_LENGTHS = (4, 4, 6, 8, 8, 8, 11, 16)  # bars
_FILE_BPM = 120


class Stretch(NamedTuple):
    kind: str
    source: str
    tracks: list[Track]  # beat 0 is a bar line, with room for a pickup after it
    bpm: float
    meter: Meter

    @property
    def bar(self) -> float:
        return 4 * self.meter[0] / self.meter[1]

    @property
    def first(self) -> float:
        return min(track.notes[0].onset for track in self.tracks)


class Take(NamedTuple):
    clip: Clip
    bpm: float  # as played, on average
    lines: Doubles  # the true bar lines, in the clip's beats


def songs(half: int) -> Iterator[tuple[str, Clip]]:
    """Every other song, with its source. Half 0 is for tuning, and half 1 for reporting."""
    for path in sorted((SHARED / "music/songs").glob("lakh-*.mid"))[half::2]:
        yield "lakh", descant.load(path)
    for path in sorted((SHARED / "music/styles").glob("*/*-lc*.mid"))[half::4]:
        yield "lieder", descant.load(path)
    for song in read_shard(SHARED / "model/corpus/valid.xz")[half::2]:
        yield song.source, song.clip()


def stretches(sources: Iterable[tuple[str, Clip]], rng: np.random.Generator) -> Iterator[Stretch]:
    """From each song, a few bars in one meter for each of KINDS that it has."""
    for source, clip in sources:
        grid = Grid(replace(clip, length=max(track.notes[-1].end for track in clip.tracks)), Hints())
        pitched = sorted((track for track in clip.tracks if not track.drums), key=lambda track: -len(track.notes))
        lines = [track for track in pitched if mean_voices(track.table) < 1.2 and np.median(track.table[:, 2]) > 54]
        choices = (
            sorted(lines, key=lambda track: not names_melody(track.name))[:1],
            [track for track in pitched if mean_voices(track.table) > 2][:1],
            [track for track in clip.tracks if track.drums],
            list(clip.tracks) if len(clip.tracks) > 1 else [],
        )
        for kind, tracks in zip(KINDS, choices, strict=True):
            if tracks and (found := _cut(tracks, grid, rng)):
                yield Stretch(kind, source, *found)


def _cut(tracks: list[Track], grid: Grid, rng: np.random.Generator) -> tuple[list[Track], float, Meter] | None:
    """Starts where the part enters after a rest if it does, so that pickups are as common as in life."""
    onsets, count = np.sort(np.concatenate([track.table[:, 0] for track in tracks])), int(rng.choice(_LENGTHS))
    sounds = np.isin(np.arange(grid.bars + count), grid.bars_of(onsets))
    entries = grid.bars_of(onsets[np.diff(onsets, prepend=-9) > 4])
    for bar in [*rng.permutation(entries).tolist(), *rng.permutation(grid.bars).tolist()]:
        meter, (start, end) = grid.meter(bar), grid.lines[[bar, bar + count]].tolist()
        bpm = float(grid.bpm((start + end) / 2))
        steady = meter in _METERS and (grid.meters[bar : bar + count] == meter).all() and 55 <= bpm <= 190
        if steady and sounds[bar : bar + count].all():
            cut = [
                replace(track, notes=notes, events=(), chunk=None, spellings=None)
                for track in tracks
                if (notes := _between(track, start, end))
            ]
            return cut, bpm, meter
    return None


def _between(track: Track, start: float, end: float) -> list[Note]:
    first, last = np.searchsorted(track.table[:, 0], [start - EARLY, end - EARLY])
    return [Note(max(t - start, 0), min(length, end - t), *rest) for t, length, *rest in track.notes[first:last]]


def with_click(stretch: Stretch, looseness: float, rng: np.random.Generator) -> Clip:
    """Each strike is off by `looseness` seconds (a standard deviation), around a lag that wanders half as far."""
    beats = np.arange(-1, 80.0)
    lag = looseness * (rng.uniform(-1, 1) + _wander(len(beats), 0.7, rng) / 2)
    seconds = beats * 60 / stretch.bpm + lag
    return _played(stretch, beats, seconds, looseness, stretch.bpm, stretch.meter, rng)


def without_click(stretch: Stretch, rng: np.random.Generator) -> Take:
    """Near the song's tempo, drifting by 1 to 4%, into a file that says 120 BPM and 4/4."""
    beats = np.arange(-1, 80.0)
    periods = 60 / stretch.bpm * rng.uniform(0.9, 1.1) * np.exp(rng.uniform(0.01, 0.04) * _wander(len(beats), 0.9, rng))
    seconds = np.cumsum(periods) + rng.uniform(0, 2)
    clip = _played(stretch, beats, seconds, rng.uniform(0.01, 0.025), _FILE_BPM, (4, 4), rng)
    last = int(max(track.notes[-1].onset for track in stretch.tracks))
    lines = np.interp(np.arange(0, beats[-1], stretch.bar), beats, seconds) * _FILE_BPM / 60
    return Take(clip, float(60 / periods[1 : last + 3].mean()), lines)


def _wander(count: int, memory: float, rng: np.random.Generator) -> Doubles:
    """A slow random curve with a standard deviation of 1."""
    weights = memory ** np.arange(40)
    return np.convolve(rng.normal(size=count + 39), weights / np.linalg.norm(weights), "valid")


def _played(
    stretch: Stretch,
    beats: Doubles,
    seconds: Doubles,
    looseness: float,
    bpm: float,
    meter: Meter,
    rng: np.random.Generator,
) -> Clip:
    onsets = np.unique(np.concatenate([track.table[:, 0] for track in stretch.tracks]))
    strikes = onsets[np.diff(onsets, prepend=-1) > TOGETHER]
    errors = rng.normal(0, looseness, len(strikes))
    tracks = []
    for track in stretch.tracks:
        table = track.table
        # The notes of a chord share most of their error.
        error = errors[np.searchsorted(strikes, table[:, 0], "right") - 1] + rng.normal(0, looseness / 3, len(table))
        times = (np.interp(np.cumsum(table[:, :2], 1), beats, seconds) + error[:, None]).clip(0)
        starts, ends = (np.rint(times * bpm / 60 * 480) / 480).T.tolist()
        velocities = (table[:, 3] + rng.normal(0, 200 * looseness, len(table))).clip(1, 127).astype(int).tolist()
        rows = zip(starts, ends, track.notes, velocities, strict=True)
        tracks.append(replace(track, notes=[Note(a, z - a, note.pitch, v) for a, z, note, v in rows]))
    return Clip.of(tracks, bpm, meter)
