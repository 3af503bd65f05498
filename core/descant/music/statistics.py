"""Musical statistics. Each takes tables of notes (onset, duration, pitch, velocity) in order of onset.

A figure is NaN where there are too few notes to give one.
"""

import math
from collections.abc import Collection

import numpy as np

from descant.arrays import Doubles
from descant.music.keys import class_weights, fitted_scale
from descant.music.roles import TOGETHER

WINDOW_NOTES = 4
JUST_AFTER = 0.1  # beats
# The share of each degree above the tonic of the best-fitting major scale, over the pitched notes of the training
# corpus. `just quality copying` checks it.
CORPUS_DEGREES = np.array([1704, 114, 1381, 115, 1287, 959, 168, 1775, 138, 1441, 158, 760]) / 10_000


def top_line(notes: Doubles) -> Doubles:
    """The highest note of each onset."""
    onset = np.cumsum(np.diff(notes[:, 0], prepend=-1) > TOGETHER)
    order = np.lexsort((notes[:, 2], onset))
    return notes[order][np.diff(onset[order], append=math.inf) > 0]


def repetition(notes: Doubles, before: Doubles | None = None) -> float:
    """The share of four-note windows, in pitch and rhythm, that were already played, here or in `before`."""
    line = top_line(notes if before is None else np.concatenate([before, notes]))
    pitches, gaps = line[:, 2].tolist(), np.rint(np.diff(line[:, 0]) * 4).tolist()
    seen, repeated = set(), []
    for at in range(len(line) - WINDOW_NOTES + 1):
        window = (*pitches[at : at + WINDOW_NOTES], *gaps[at : at + WINDOW_NOTES - 1])
        if len(notes) and line[at, 0] >= notes[0, 0]:
            repeated.append(window in seen)
        seen.add(window)
    return _mean(repeated)


def scale_adherence(notes: Doubles, classes: Collection[int] | None = None) -> float:
    """The share of notes in some pitch classes: by default, in the diatonic scale that fits them best."""
    return _mean(np.isin(notes[:, 2] % 12, list(classes or fitted_scale(class_weights(notes)))))


def degrees(notes: Doubles) -> Doubles:
    """Note counts by semitones above the tonic of the best-fitting major scale."""
    scale = fitted_scale(class_weights(notes))
    tonic = next(tone for tone in scale if (tone + 5) % 12 in scale and (tone + 11) % 12 in scale)
    return np.bincount((notes[:, 2].astype(int) - tonic) % 12, minlength=12).astype(float)


def corpus_divergence(notes: Doubles) -> float:
    """The Jensen-Shannon divergence, in bits, of the notes' scale degrees from the training corpus's."""
    if not len(notes):
        return math.nan
    pair = np.array([degrees(notes) / len(notes), CORPUS_DEGREES]) + 1e-12
    return float((pair * np.log2(pair / pair.mean(0))).sum() / 2)


def density(notes: Doubles, bars: float) -> float:
    """Onsets a bar; a chord is one."""
    return len(top_line(notes)) / bars


def mean_leap(notes: Doubles) -> float:
    """Semitones from one note of the top line to the next."""
    return _mean(np.abs(np.diff(top_line(notes)[:, 2])))


def rhythm(notes: Doubles, lines: Doubles) -> Doubles:
    """For each bar between `lines`, 1 at the places (in 48ths of the bar) where a note begins."""
    places = np.rint(np.interp(notes[:, 0], lines, np.arange(len(lines))) * 48).astype(int)
    struck = np.zeros(len(lines) * 48)
    struck[places] = 1
    return struck.reshape(-1, 48)[:-1]


def rhythmic_similarity(first: Doubles, second: Doubles) -> float:
    """The cosine between two `rhythm` tables, each summed over its bars: 1 if both favour the same places."""
    a, b = first.sum(0), second.sum(0)
    return float(a @ b / math.sqrt((a @ a) * (b @ b))) if a.any() and b.any() else math.nan


def harmonic_fit(notes: Doubles, chords: Doubles) -> float:
    """The share of notes whose pitch class the chord part is sounding just after their onset."""
    fits = np.zeros(len(notes), bool)
    for pitch_class in range(12):
        asked, held = notes[:, 2] % 12 == pitch_class, chords[chords[:, 2] % 12 == pitch_class]
        moments = notes[asked, 0] + JUST_AFTER
        begun, ended = (np.searchsorted(np.sort(t), moments, "right") for t in (held[:, 0], held[:, 0] + held[:, 1]))
        fits[asked] = begun > ended
    return _mean(fits)


def _mean(values: np.typing.ArrayLike) -> float:
    return float(np.mean(np.asarray(values))) if np.size(values) else math.nan
