"""Held-out melodies cut into a prompt and its real continuation, and the figures that compare continuations."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

import numpy as np

from descant import Clip, Track
from descant.arrays import Doubles
from descant.music import statistics
from descant.music.editing import excerpt
from descant.music.grid import EARLY, Grid
from descant.music.keys import class_weights, fitted_scale
from descant.music.roles import mean_voices, names_melody
from descant.music.timing import Hints

BARS = 8
MELODY_FIGURES = ("repetition", "in scale", "density", "mean leap", "rhythmic similarity", "corpus divergence")


class Trial(NamedTuple):
    prompt: Clip
    real: Doubles  # the notes that followed
    lines: Doubles  # the bar lines of both


def stretches(clip: Clip, tracks: Sequence[Track], bars: int) -> Iterator[tuple[Clip, Doubles]]:
    """Runs of whole bars in one meter in which all of `tracks` play nearly throughout, and their bar lines."""
    grid = Grid(clip, Hints())
    if grid.free:
        return
    sounds = np.min([np.isin(np.arange(grid.bars), grid.bars_of(track.table[:, 0])) for track in tracks], 0)
    bar = grid.first_full_bar
    while bar + bars <= grid.bars:
        here, lines = sounds[bar : bar + bars], grid.lines[bar : bar + bars + 1]
        if (
            here[0]
            and here[BARS - 1]
            and here.mean() >= 0.8
            and np.ptp(np.diff(lines)) == 0
            and lines[1] - lines[0] >= 3
        ):
            start, end = lines[[0, -1]].tolist()
            yield _until(excerpt(replace(clip, tracks=tracks), start, end, EARLY), end - start), lines - start
            bar += bars
        else:
            bar += 1


def lead_track(clip: Clip) -> Track | None:
    """The track named as the melody, or else the longest single line in a singer's range."""
    lines = [
        track
        for track in clip.tracks
        if track.role == "melody" and mean_voices(track.table) < 1.2 and 55 <= np.median(track.table[:, 2]) <= 84
    ]
    return max(lines, key=lambda track: (names_melody(track.name), len(track.notes)), default=None)


def melody_trials(clips: Iterable[Clip], each: int) -> list[Trial]:
    """Up to `each` from every clip that has a melody."""
    trials = []
    for clip in clips:
        if lead := lead_track(clip):
            for whole, lines in islice(stretches(clip, [lead], 2 * BARS), each):
                notes = whole.tracks[0].table
                trials.append(Trial(_until(whole, lines[BARS]), notes[notes[:, 0] >= lines[BARS] - EARLY], lines))
    return [trial for trial in trials if _is_eight_bars(trial)]


def melody_figures(trial: Trial, notes: Doubles) -> list[float]:
    """MELODY_FIGURES for a continuation."""
    before = trial.prompt.tracks[0].table
    return [
        statistics.repetition(notes, before),
        statistics.scale_adherence(notes, fitted_scale(class_weights(before))),
        statistics.density(notes, BARS),
        statistics.mean_leap(notes),
        statistics.rhythmic_similarity(*(statistics.rhythm(table, trial.lines) for table in (before, notes))),
        statistics.corpus_divergence(notes),
    ]


def _until(clip: Clip, end: float) -> Clip:
    def cut(track: Track) -> Track:
        inside = (note for note in track.notes if note.onset < end - EARLY)
        notes = [note._replace(duration=min(note.duration, end - note.onset)) for note in inside]
        return replace(track, notes=notes, events=[event for event in track.events if event.beat <= end])

    return replace(clip, tracks=tuple(map(cut, clip.tracks)))


def _is_eight_bars(trial: Trial) -> bool:
    grid = Grid(trial.prompt, Hints())
    return not grid.free and grid.start(grid.bars) == trial.lines[BARS]
