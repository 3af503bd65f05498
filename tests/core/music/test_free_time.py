from dataclasses import replace

import numpy as np
import pytest

import descant
from descant import Clip, Note, Track
from descant.music.barring import BY_PLACE, OVERALL, PLACES
from descant.music.barring_weights import WEIGHTS
from midi_bytes import BEAT, TUNE, shifted
from other_readers import rounded
from support import EXAMPLES, SHARED, needs_shared

MELODY, CHORDS = (track.notes for track in descant.load(EXAMPLES / "duet.mid").tracks)
WALTZ = [
    note
    for bar, root in enumerate((48, 43, 48, 41, 48, 43, 43, 48))
    for note in [(3 * bar, 1, root, 96), *((3 * bar + b, 0.5, root + up, 70) for b in (1, 2) for up in (12, 16, 19))]
]
MUSIC = {"melody": MELODY, "piano": [*MELODY, *CHORDS], "drums": BEAT + shifted(BEAT, 16), "waltz": WALTZ}


def take(notes, bpm, seed=0, start=1.3, looseness=0.015, slowing=0.0):
    """A clip that says 120 BPM, and the beat in it at which each of the player's own beats falls."""
    rng = np.random.default_rng(seed)

    def beat_at(felt):
        return start + felt * 120 / bpm * (1 + slowing * felt / 64)

    onsets = [max(beat_at(note[0]) + 2 * rng.normal(0, looseness), 0) for note in notes]
    played = [
        Note(round(onset * 480) / 480, round(length * 0.9 * 120 / bpm * 480) / 480, pitch, velocity)
        for onset, (_, length, pitch, velocity) in zip(onsets, notes, strict=True)
    ]
    return Clip.of([Track(played)], bpm=120), beat_at


@pytest.mark.parametrize("bpm", [66, 78, 97, 109])
@pytest.mark.parametrize("music", MUSIC)
def test_a_take_without_a_click_gets_its_tempo_and_bars(music, bpm):
    clip, beat_at = take(MUSIC[music], bpm, seed=bpm)
    summary, bar = descant.inspect(clip), 3 if music == "waltz" else 4
    assert summary["bpm"] == pytest.approx(bpm, rel=0.02)
    assert summary["meter"] == [bar, 4]
    assert summary["bar_lines"] == pytest.approx([beat_at(bar * line) for line in range(9)], abs=0.15)
    assert "without a click" in summary["remarks"][0]


def test_the_pulse_follows_a_player_who_slows_down():
    clip, beat_at = take(MUSIC["piano"], 104, slowing=0.12)
    assert descant.inspect(clip)["bar_lines"] == pytest.approx([beat_at(4 * bar) for bar in range(9)], abs=0.2)


@pytest.mark.parametrize("music", MUSIC)
def test_a_fast_take_may_be_heard_in_half_time_and_still_closes_on_its_bar_line(music):
    clip, beat_at = take(MUSIC[music], 138)
    summary = descant.inspect(clip)
    assert summary["bpm"] in (pytest.approx(138, rel=0.02), pytest.approx(69, rel=0.02))
    assert summary["bar_lines"][-1] == pytest.approx(beat_at(24 if music == "waltz" else 32), abs=0.15)


def test_a_file_in_one_four_has_its_tempo_trusted_and_its_bars_found():
    clip, beat_at = take(MUSIC["piano"], 120, start=0.37, looseness=0.005)
    summary = descant.inspect(Clip.of(clip.tracks, meter=(1, 4)))
    assert (summary["meter"], summary["bar_lines"][-1]) == ([4, 4], pytest.approx(beat_at(32), abs=0.05))


@pytest.mark.parametrize(("start", "end"), [(0.29, 128.29), (1.54, 129.54), (0.04, 128)])
def test_a_song_quantised_off_the_files_grid_gets_its_own_bars(start, end):
    song = [note for verse in range(4) for note in shifted(MUSIC["piano"] + MUSIC["drums"], 32 * verse)]
    summary = descant.inspect(take(song, 120, start=start, looseness=0)[0])
    assert (summary["bpm"], summary["bar_lines"][-1]) == pytest.approx((120, end), abs=0.03)


@pytest.mark.parametrize("looseness", [0, 0.02, 0.04])
@pytest.mark.parametrize("music", MUSIC)
def test_loose_playing_to_a_click_keeps_the_files_grid(music, looseness):
    for seed, lag in enumerate((0, -0.05, 0.08)):
        assert not descant.inspect(take(MUSIC[music], 120, seed, 4 + lag, looseness)[0])["free_time"]


def test_a_few_notes_or_a_daws_clip_keep_their_grid():
    assert not descant.inspect(take(TUNE[:6], 97)[0])["free_time"]
    assert not descant.inspect(replace(take(MELODY, 97)[0], length=44))["free_time"]


@pytest.mark.parametrize(
    ("options", "bpm", "first", "bar"),
    [({"bpm": 48.5}, 48.5, 0, 8), ({"pickup": 1}, 97, 1, 4), ({"bpm": 97, "meter": "3/4", "pickup": 2}, 97, 2, 3)],
)
def test_options_override_the_estimate(options, bpm, first, bar):
    clip, beat_at = take(MUSIC["piano"], 97)
    summary = descant.inspect(clip, **options)
    assert summary["bpm"] == pytest.approx(bpm, rel=0.02)
    assert summary["bar_lines"][-2] == pytest.approx(beat_at(first + (31 - first) // bar * bar), abs=0.15)


def test_a_stated_tempo_regrids_notes_that_were_saved_in_seconds():
    clip, _ = take(MELODY, 90, start=0, looseness=0)  # these fall on the file's triplets
    assert not descant.inspect(clip)["free_time"]
    assert descant.inspect(clip, bpm=90)["bar_lines"] == pytest.approx([bar * 16 / 3 for bar in range(9)], abs=0.01)


def test_a_take_is_continued_in_its_own_pulse_and_left_as_played():
    clip, beat_at = take(MUSIC["piano"], 97)
    (track,) = descant.extend(clip, bars=4, seed=1).tracks
    assert rounded(set(track.notes) - track.new) == rounded(clip.tracks[0].notes)
    sixteenths = np.array([(note.onset - beat_at(0)) * 97 / 30 for note in track.new])
    assert 127.5 < sixteenths.min() <= sixteenths.max() < 192.5
    assert np.median(np.abs(sixteenths - np.rint(sixteenths))) < 0.2


def test_the_fitted_weights_match_the_features():
    assert len(WEIGHTS) == len(PLACES) * len(BY_PLACE) + len(OVERALL)


@needs_shared
def test_no_sequenced_song_or_score_is_taken_for_a_free_take():
    paths = [*SHARED.glob("music/songs/lakh-*.mid"), *sorted(SHARED.glob("music/styles/schubert/*.mid"))[::4]]
    assert not [path.name for path in paths if descant.inspect(descant.load(path))["free_time"]]
