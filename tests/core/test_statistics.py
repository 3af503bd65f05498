import math

import numpy as np
import pytest

from descant.music import statistics


def line(pitches, step=1.0, start=0.0):
    return np.array([(start + at * step, step, pitch, 90) for at, pitch in enumerate(pitches)], float).reshape(-1, 4)


def test_repetition_counts_windows_already_played():
    assert statistics.repetition(line(range(60, 70))) == 0
    assert statistics.repetition(line([60, 62, 64, 65] * 2)) == pytest.approx(1 / 5)
    assert statistics.repetition(line([60, 62, 64, 65], start=4), before=line([60, 62, 64, 65])) == 1
    assert statistics.repetition(line([60, 62, 64, 65], 0.5, start=4), before=line([60, 62, 64, 65])) == 0
    assert math.isnan(statistics.repetition(line([60, 62])))


def test_a_chord_is_one_onset_and_leaps_follow_its_top():
    chords = np.array([(0, 1, 48, 90), (0, 1, 60, 90), (1, 1, 40, 90), (1, 1, 63, 90)], float)
    assert statistics.density(chords, 1) == 2
    assert statistics.mean_leap(chords) == 3


def test_scale_adherence_and_divergence_hold_in_any_key():
    major = np.array([0, 0, 0, 2, 2, 4, 4, 5, 7, 7, 7, 9, 9, 11])
    assert statistics.scale_adherence(line([*(major + 63), 64])) == pytest.approx(14 / 15)
    in_c, in_e = (statistics.corpus_divergence(line(major + tonic)) for tonic in (60, 64))
    assert in_c == pytest.approx(in_e)
    assert in_c < 0.05 < statistics.corpus_divergence(line(range(60, 72)))


def test_rhythmic_similarity_is_1_for_the_same_places_and_0_for_others():
    on, off = (statistics.rhythm(line([60] * 8, start=start), np.array([0, 4, 8.0])) for start in (0, 0.5))
    assert statistics.rhythmic_similarity(on, on) == pytest.approx(1)
    assert statistics.rhythmic_similarity(on, off) == 0


def test_harmonic_fit_asks_what_sounds_just_after_the_onset():
    chords = np.array([(0, 2, 60, 90), (0, 2, 64, 90), (2.05, 2, 67, 90)])
    assert statistics.harmonic_fit(line([36, 38, 43, 40]), chords) == 0.5
