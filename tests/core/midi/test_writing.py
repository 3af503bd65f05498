"""Saving, with seeded property tests of reading and writing together, and fuzzing of the reader."""

import random
from dataclasses import replace
from itertools import pairwise

import pytest

import descant
from descant import Clip, DescantError, Note, Track
from midi_bytes import TUNE, meta, midi_file, played, simple, sysex, tempo, track
from other_readers import added_events, mido_tracks, rounded, symusic_notes
from saved_files import SAVED


def random_events(rng):
    """Any soup of legal events, with few pitches and ticks so that they collide. Every note is released."""
    channel = rng.randrange(16)
    events = []
    for _ in range(rng.randrange(1, 60)):
        beat, here = rng.randrange(24) / 3, rng.choice([channel, channel, 3])
        note = beat, rng.choice([0, 1 / 3, 1, 2.5]), rng.randrange(60, 63), rng.randrange(1, 128)
        on, off = played([note], here, off=lambda c, pitch: rng.choice([[0x80 | c, pitch, 9], [0x90 | c, pitch, 0]]))[
            ::-1
        ]
        others = [
            bytes([0xB0 | here, rng.randrange(128), rng.randrange(128)]),
            bytes([0xE0 | here, 0, rng.randrange(128)]),
            bytes([0xC0 | here, rng.randrange(128)]),
            bytes([0xA0 | here, 60, 1]),
            bytes([0x80 | here, 70, 0]),
            meta(rng.randrange(1, 8), rng.randbytes(rng.choice([0, 5, 200]))),
            sysex("7e 7f 09 01"),
            tempo(rng.uniform(30, 300)),
        ]
        events += [on, off, (beat, rng.choice(others))]
    return events


@pytest.mark.parametrize("seed", range(40))
def test_any_file_is_saved_event_for_event(seed):
    rng = random.Random(seed)
    ppq = rng.choice([96, 120, 480, 960])
    data = midi_file(*(track(random_events(rng), ppq) for _ in range(rng.randrange(1, 5))), division=ppq)
    clip = descant.from_bytes(data)
    assert mido_tracks(clip.to_bytes()) == mido_tracks(data)
    assert rounded(note for track in clip.tracks for note in track.notes) == symusic_notes(data)


@pytest.mark.parametrize("seed", range(20))
def test_notes_made_in_python_come_back(seed):
    rng = random.Random(seed)
    tracks = []
    for channel in rng.sample(range(16), 3):
        notes = []
        for pitch in rng.sample(range(128), 5):
            times = sorted(rng.randrange(400) / 48 for _ in range(8))  # back to back, and some of no length
            notes += [Note(a, z - a, pitch, rng.randrange(1, 128)) for a, z in pairwise(times)]
        tracks.append(Track(notes, f"Ünïcode 音 {channel}", rng.choice([None, 0, 127]), channel))
    data = Clip.of(tracks, bpm=90, meter=(7, 8)).to_bytes()
    back = descant.from_bytes(data)
    assert [(t.name, t.program, t.channel) for t in back.tracks] == [(t.name, t.program, t.channel) for t in tracks]
    assert [rounded(t.notes) for t in back.tracks] == [rounded(t.notes) for t in tracks]
    assert symusic_notes(data) == rounded(note for t in tracks for note in t.notes)
    assert (round(back.tempos[0], 3), back.meters) == (90, {0: (7, 8)})


@pytest.mark.parametrize("kind", SAVED)
def test_a_saved_file_is_saved_again_byte_for_byte(kind):
    once = descant.from_bytes(SAVED[kind].data).to_bytes()
    assert descant.from_bytes(once).to_bytes() == once


def test_added_notes_that_touch_or_double_the_old_ones_cut_none_short():
    clip = descant.from_bytes(data := simple())
    added = [Note(3, 1, 67, 50), Note(6, 1, 67, 50), Note(*TUNE[0]), Note(*TUNE[0])]
    saved = replace(clip, tracks=[replace(clip.tracks[0], notes=[*clip.tracks[0].notes, *added])]).to_bytes()
    assert len(added_events(data, saved)[1]) == 2 * len(added)
    assert symusic_notes(saved) == rounded(TUNE + added)


def test_the_end_of_each_track_stays_where_it_was():
    assert descant.from_bytes(descant.from_bytes(simple(end=32)).to_bytes()).chunks[1][-1].beat == 32


@pytest.mark.parametrize(
    "note",
    [(-1, 1, 60, 90), (0, -1, 60, 90), (0, 1, 128, 90), (0, 1, 60, 0), (float("nan"), 1, 60, 90), (1e9, 1, 60, 9)],
)
def test_a_note_that_midi_cannot_hold_is_refused(note, tmp_path):
    with pytest.raises(DescantError, match="MIDI"):
        Clip.of([Track([Note(*note)], role="melody")]).save(tmp_path / "out.mid")
    assert not list(tmp_path.iterdir())


def mutated(data, rng):
    data = bytearray(data)
    for _ in range(rng.choice([1, 1, 2, 8])):
        at, size = rng.randrange(len(data) + 1), rng.choice([1, 1, 2, 4, 30])
        patch = rng.choice([b"", rng.randbytes(size), b"\xff" * size, b"\0" * size, data[rng.randrange(9) :][:size]])
        data[at : at + rng.choice([0, size, size])] = patch
    return bytes(data[: rng.choice([None, None, None, rng.randrange(len(data) + 1)])])


@pytest.mark.parametrize("seed", range(4))
def test_a_damaged_file_is_read_and_saved_or_else_refused(seed):
    rng, read = random.Random(seed), 0
    for saved in list(SAVED.values()) * 3:
        try:
            clip = descant.from_bytes(mutated(saved.data, rng))
            descant.inspect(clip)
            again = descant.from_bytes(clip.to_bytes())
        except DescantError as error:
            assert "\n" not in str(error)
        else:
            assert sum(len(t.notes) for t in again.tracks) == sum(len(t.notes) for t in clip.tracks)
            read += 1
    assert read > len(SAVED)
