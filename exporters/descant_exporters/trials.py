"""Held-out melodies cut into a prompt and its real continuation, and the figures that compare continuations."""

from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

from descant import Clip
from descant.arrays import Doubles
from descant.music import statistics
from descant.music.grid import EARLY, Grid
from descant.music.keys import class_weights, fitted_scale
from descant.music.passages import lead_track, stretches, until
from descant.music.timing import Hints

BARS = 8
MELODY_FIGURES = ("repetition", "in scale", "density", "mean leap", "rhythmic similarity", "corpus divergence")


class Trial(NamedTuple):
    prompt: Clip
    real: Doubles  # the notes that followed
    lines: Doubles  # the bar lines of both


def melody_trials(clips: Iterable[Clip], each: int) -> list[Trial]:
    """Up to `each` from every clip that has a melody."""
    trials = []
    for clip in clips:
        if lead := lead_track(clip):
            for whole, lines in islice(stretches(clip, [lead], 2 * BARS), each):
                notes = whole.tracks[0].table
                trials.append(Trial(until(whole, lines[BARS]), notes[notes[:, 0] >= lines[BARS] - EARLY], lines))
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


def _is_eight_bars(trial: Trial) -> bool:
    grid = Grid(trial.prompt, Hints())
    return not grid.free and grid.start(grid.bars) == trial.lines[BARS]
