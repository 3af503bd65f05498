"""The chord chart that fits a passage, so that the model learns to follow one."""

import numpy as np

from descant.arrays import Ints
from descant.model.fields import BEAT, DURATIONS
from descant.music.chords import parse_chord
from descant.writing.harmony import Span
from descant.writing.view import DURATION, PITCH, TICK

_QUALITIES = ("", "m", "7", "maj7", "m7", "sus4", "dim", "m7b5")
_CHORDS = [parse_chord(f"C{quality}")._replace(root=root) for root in range(12) for quality in _QUALITIES]
# A chord of four notes has to earn its fourth.
_TONES = np.array([np.isin(range(12), list(chord.classes)) / len(chord.classes) ** 0.6 for chord in _CHORDS])
_ROOTS = np.eye(12)[[chord.root for chord in _CHORDS]]
_BASS_BELOW, _ROOT_IN_THE_BASS = 48, 0.25
_ONE_CHORD = 0.92  # of the fit that two chords in the bar would have


def fitted_chart(rows: Ints, lines: Ints) -> list[Span]:
    """One chord or two for each bar in which the pitched notes `rows` sound."""
    middles = (lines[:-1] + lines[1:]) // 2
    starts, ends = (np.column_stack(pair)[..., None] for pair in ((lines[:-1], middles), (middles, lines[1:])))
    releases = rows[:, TICK] + DURATIONS[rows[:, DURATION]] * BEAT
    overlaps = np.maximum(np.minimum(releases, ends) - np.maximum(rows[:, TICK], starts), 0)
    classes, low = rows[:, PITCH] % 12, rows[:, PITCH] < _BASS_BELOW
    fits = overlaps @ (_TONES[:, classes] + _ROOT_IN_THE_BASS * low * _ROOTS[:, classes]).T

    spans = []
    for (early, late), start, middle, end in zip(
        fits, lines.tolist(), middles.tolist(), lines[1:].tolist(), strict=False
    ):
        whole = (early + late).max() >= _ONE_CHORD * (early.max() + late.max())
        for fit, first, last in (
            [(early + late, start, end)] if whole else [(early, start, middle), (late, middle, end)]
        ):
            if fit.any():
                spans.append(Span(first, last, _CHORDS[fit.argmax()]))
    return spans
