from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

import descant
from descant import Clip, DescantError, Note, Track
from descant.music import statistics
from descant.music.events import note_table
from sketches import example, messy, most_at_once, new_notes, reread


def bars_with_notes(notes, length=4):
    return {int((note.onset + 0.05) // length) + 1 for note in notes}


@pytest.mark.parametrize("name", ["melody", "chords", "drums", "duet"])
def test_a_continuation_spans_the_bars_asked_for_in_the_clips_parts(name):
    clip = example(name)
    bars = descant.inspect(clip)["bars"]
    for take in descant.extend(clip, bars=4, takes=6, seed=1):
        assert len(take.tracks) == len(clip.tracks)
        assert {bars + 1, bars + 4} <= bars_with_notes(new_notes(take)) <= set(range(bars + 1, bars + 5))
        assert descant.inspect(reread(take))["bars"] == bars + 4


@pytest.mark.parametrize("creativity", [0, 1])
def test_even_one_note_is_continued(creativity):
    clip = Clip.of([Track([Note(0, 1, 60)])])
    assert all(map(new_notes, descant.extend(clip, bars=1, takes=8, seed=1, creativity=creativity)))


def test_takes_differ():
    assert len({tuple(new_notes(take)) for take in descant.extend(example("melody"), takes=11, seed=1)}) == 11


def test_a_melody_is_not_simply_played_again():
    clip = example("duet")
    again = {(note.onset + 32, note.pitch) for note in clip.tracks[0].notes}
    for take in descant.extend(clip, takes=8, seed=1, creativity=0):
        assert {(note.onset, note.pitch) for note in new_notes(take, 0)} != again


def test_a_daws_loop_length_says_where_the_continuation_begins():
    clip = replace(Clip.of([Track([Note(beat, 0.5, 60 + beat) for beat in range(4)])]), length=16)
    assert 5 in bars_with_notes(notes := new_notes(descant.extend(clip, bars=2, seed=1)))
    assert notes[0].onset >= 16


def test_more_parts_than_the_model_has_slots_all_go_on():
    tracks = [
        Track([Note(beat, 1, 40 + 2 * number) for beat in range(8)], f"Voice {number}", 48, number % 9)
        for number in range(20)
    ]
    assert [t.name for t in descant.extend(Clip.of(tracks), bars=2, seed=1).tracks if not t.new] == []


@pytest.mark.parametrize("seed", range(3))
def test_added_parts_get_their_own_tracks_and_always_sound(seed):
    result = descant.accompany(example("chords"), add="bass,drums,melody,pad,cello,Electric Guitar (jazz)", seed=seed)
    tracks = reread(result).tracks
    assert [track.name for track in tracks[1:]] == ["Bass", "Drums", "Melody", "Pad", "Cello", "Electric Guitar (jazz)"]
    assert [track.program for track in tracks[1:]] == [33, 0, 73, 89, 42, 26]
    assert len({track.channel for track in tracks}) == 7
    assert tracks[2].channel == 9
    assert all(len(bars_with_notes(track.notes)) >= 4 for track in tracks)
    for track, low, high in ((tracks[1], 28, 55), (tracks[3], 60, 84), (tracks[5], 36, 72)):
        assert most_at_once(track.notes) == 1
        assert all(low <= note.pitch <= high for note in track.notes)


def test_an_added_bass_follows_the_chords():
    clip = example("chords")
    takes = descant.accompany(clip, add="bass", takes=8, seed=1)
    assert np.mean([statistics.harmonic_fit(take.tracks[1].table, clip.tracks[0].table) for take in takes]) > 0.75


def test_a_fill_hears_what_follows_the_gap():
    def heights(after):
        def scale(start, pitches):
            return [Note(start + at / 2, 0.5, pitch) for at, pitch in enumerate(pitches * 4)]

        # The part spans the same range either way, so only the model can know where it is going.
        notes = [*scale(0, [48, 84, 67, 64]), *scale(8, [64, 65, 67, 65]), *scale(24, after)]
        takes = descant.fill(Clip.of([Track(notes)]), range="5-6", takes=24, seed=1)
        return np.mean([new_notes(take)[-1].pitch for take in takes])

    assert heights([76, 77, 79, 77]) > heights([52, 53, 55, 53]) + 4


def test_a_fill_writes_every_part_of_the_gap():
    result = descant.fill(example("duet"), range="5-6", seed=1)
    assert all({5} <= bars_with_notes(track.new) <= {5, 6} for track in result.tracks)


def distance(clip, other):
    before, after = (
        {(i, *note[:3]) for i, track in enumerate(c.tracks) for note in track.notes} for c in (clip, other)
    )
    return len(before ^ after)


@pytest.mark.parametrize("seed", range(4))
def test_vary_by_nothing_changes_nothing(seed):
    clip, _ = messy(seed)
    assert descant.vary(clip, amount=0, seed=seed).to_bytes() == clip.to_bytes()


@pytest.mark.parametrize("name", ["melody", "duet", "drums"])
def test_a_variation_strays_further_with_the_amount(name):
    clip = example(name)
    distances = [
        np.mean([distance(clip, take) for take in descant.vary(clip, amount=amount, takes=4, seed=1)])
        for amount in (0, 0.1, 0.3, 0.6, 1)
    ]
    assert all(near < far for near, far in pairwise(distances))


@pytest.mark.parametrize("name", ["melody", "duet"])
@pytest.mark.parametrize("amount", [0.4, 1])
def test_vary_keeps_the_rhythm_or_the_pitches(name, amount):
    def column(clip, *fields):
        return [note_table(sorted(t.notes, key=lambda n: (n.onset, n.pitch)))[:, fields].tolist() for t in clip.tracks]

    clip = example(name)
    rhythm, pitches = (descant.vary(clip, amount=amount, keep=keep, seed=1) for keep in ("rhythm", "pitches"))
    assert column(rhythm, 0, 1) == column(clip, 0, 1)
    assert column(rhythm, 2) != column(clip, 2)
    assert column(pitches, 2) == column(clip, 2)
    assert column(pitches, 0) != column(clip, 0)


@pytest.mark.parametrize("seed", range(6))
def test_humanize_keeps_the_pitches_and_their_order(seed):
    clip, _ = messy(seed)
    for before, after in zip(clip.tracks, descant.humanize(clip, seed=seed).tracks, strict=True):
        old, new = (sorted(track.notes, key=lambda note: (note.onset, note.pitch)) for track in (before, after))
        assert [note.pitch for note in new] == [note.pitch for note in old]
        assert all(abs(a.onset - b.onset) < 0.1 for a, b in zip(old, new, strict=True))


@pytest.mark.parametrize("name", ["melody", "chords", "drums"])
def test_humanize_loosens_a_flat_clip(name):
    clip = example(name)
    clip = replace(clip, tracks=[replace(t, notes=[n._replace(velocity=100) for n in t.notes]) for t in clip.tracks])
    for take in descant.humanize(clip, takes=4, seed=1):
        notes = take.tracks[0].table
        assert len(set(notes[:, 3])) >= 3
        assert np.mean(notes[:, 0] * 4 % 1 != 0) > 0.2


@pytest.mark.parametrize("bars", [1, 2, 4])
def test_no_note_hangs_over_a_loops_end(bars):
    for take in descant.generate(bars=bars, loop=True, takes=3, seed=1):
        assert all(track.notes for track in take.tracks)
        assert max(note.end for note in new_notes(take)) <= 4 * bars


def test_a_loop_leads_back_into_its_start():
    opening = [Note(at / 2, 0.5, pitch) for at, pitch in enumerate([79, 81, 79, 77] * 4 + [60, 62, 64, 62] * 8)]

    def last_pitch(loop):
        takes = descant.extend(Clip.of([Track(opening)]), bars=2, loop=loop, takes=24, seed=1)
        return np.mean([new_notes(take)[-1].pitch for take in takes])

    assert last_pitch(True) > last_pitch(False) + 2


def test_an_ending_comes_home_and_holds():
    for take in descant.generate(bars=4, key="D minor", ending=True, takes=3, seed=1):
        melody, chords, bass, _ = ([note for note in track.notes if note.onset >= 12] for track in take.tracks)
        assert [(note.onset, note.end, note.pitch % 12) for note in melody + bass] == [(12, 16, 2)] * 2
        assert {note.pitch % 12 for note in chords} <= {2, 5, 9}


def test_only_new_begins_at_beat_0():
    clip = example("duet")
    whole, alone = (descant.extend(clip, bars=2, seed=1, only_new=only) for only in (False, True))
    moved = [note._replace(onset=note.onset - 32) for note in new_notes(whole)]
    assert np.allclose(sorted(note for track in reread(alone).tracks for note in track.notes), moved)


def test_split_gives_a_clip_for_each_part_in_the_same_tempo():
    whole = descant.generate(bars=2, bpm=90, seed=1)
    pieces = list(map(reread, descant.split(whole)))
    assert [[track.name for track in piece.tracks] for piece in pieces] == [["Melody"], ["Chords"], ["Bass"], ["Drums"]]
    assert [len(piece.tracks[0].notes) for piece in pieces] == [len(track.notes) for track in whole.tracks]
    assert {descant.inspect(piece)["bpm"] for piece in pieces} == {90}


@pytest.mark.parametrize(
    ("task", "options", "field"),
    [
        (descant.fill, {}, "range"),
        (descant.fill, {"range": "8-9"}, "range"),
        (descant.fill, {"range": "1", "tracks": "7"}, "tracks"),
        (descant.accompany, {"add": "kazooo"}, "add"),
        (descant.extend, {"density": "tuba=2"}, "density"),
        (descant.extend, {"loop": True, "ending": True}, "loop"),
        (descant.extend, {"barz": 2}, "barz"),
        (descant.vary, {"amount": 2}, "amount"),
    ],
)
def test_a_refusal_names_the_option(task, options, field):
    with pytest.raises(DescantError, match=f"^{field}: "):
        task(example("melody"), **options)
