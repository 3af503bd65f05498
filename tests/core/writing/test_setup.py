"""New notes suit the musician's set-up."""

from dataclasses import replace

import numpy as np
import pytest

import descant
from descant import Clip, Note, Track
from descant.music.events import BEND, CONTROL, EXPRESSION, SUSTAIN, Event
from sketches import example, new_notes, reread


def with_track(clip, **changes):
    return replace(clip, tracks=(replace(clip.tracks[0], **changes),))


def in_force(clip, kind, beat):
    """The last value that the saved file gives before a note at this beat."""
    events = [event for event in reread(clip).tracks[0].events if event.data.startswith(kind) and event.beat <= beat]
    return events[-1].data[len(kind) :]


@pytest.mark.parametrize("pads", [(36, 37, 38), (0, 1, 2), (60, 96, 110)])
def test_drums_go_on_with_the_clips_own_pads_and_channel(pads):
    kick, snare, hat = pads
    notes = [Note(at / 2, 0.125, pad) for at in range(32) for pad in (hat, *[(kick,), (), (snare,), ()][at % 4])]
    take = reread(descant.extend(Clip.of([Track(notes, "Drum Rack", channel=0)]), creativity=0.8, seed=1))
    (track,) = take.tracks
    assert track.channel == 0
    assert {note.pitch for note in track.notes if note.onset >= 16} == set(pads)


def test_keyswitches_change_nothing_that_is_written():
    plain = example("melody")
    switches = [Note(0, 0.125, 12), Note(15.875, 0.125, 14), Note(31.5, 0.125, 13)]
    switched = with_track(plain, notes=[*plain.tracks[0].notes, *switches])
    assert new_notes(descant.extend(switched, seed=1)) == new_notes(descant.extend(plain, seed=1))
    for take in (descant.vary(switched, amount=1, seed=1), descant.humanize(switched, seed=1)):
        assert set(switches) <= set(take.tracks[0].notes)


@pytest.mark.parametrize("late", [0.6, 2 / 3])
def test_new_notes_swing_as_the_clip_does(late):
    straight = example("melody")
    swung = [note._replace(onset=note.onset + (late - 0.5) * (note.onset % 1 > 0)) for note in straight.tracks[0].notes]
    clip = reread(with_track(straight, notes=[note._replace(duration=0.25) for note in swung]))
    for take in (descant.extend(clip, seed=1), descant.accompany(clip, add="bass,drums", seed=1)):
        places = np.array([note.onset % 1 for note in new_notes(take)])
        assert np.mean(np.abs(places[places > 0] - late) < 0.01) > 0.8


@pytest.mark.parametrize(
    ("kind", "settings", "neutral"),
    [
        (bytes([CONTROL, SUSTAIN]), [b"\x7f"], b"\0"),
        (bytes([BEND]), [b"\x00\x70"], b"\x00\x40"),
        (bytes([CONTROL, EXPRESSION]), [b"\x6e", b"\x02"], b"\x6e"),
    ],
)
def test_new_notes_inherit_no_pedal_bend_or_fade(kind, settings, neutral):
    clip = with_track(example("melody"), events=[Event(28 + at, at, kind + value) for at, value in enumerate(settings)])
    take = descant.extend(clip, seed=1)
    assert in_force(take, kind, 31) == settings[-1]
    assert in_force(take, kind, new_notes(take)[0].onset) == neutral


def test_the_notes_after_a_fill_keep_their_bend():
    bend = bytes([BEND])
    take = descant.fill(with_track(example("melody"), events=[Event(1, 0, bend + b"\x00\x70")]), range="3-4", seed=1)
    assert in_force(take, bend, new_notes(take)[0].onset) == b"\x00\x40"
    assert in_force(take, bend, 16) == b"\x00\x70"


def test_a_flat_velocity_stays_flat():
    clip = example("melody")
    flat = with_track(clip, notes=[note._replace(velocity=100) for note in clip.tracks[0].notes])
    assert {note.velocity for note in new_notes(descant.extend(flat, seed=1))} == {100}


def test_a_new_part_is_audible_however_wild_the_draw():
    assert min(note.velocity for note in new_notes(descant.generate(bars=2, temperature=5, min_p=0, seed=1))) >= 40


def test_bends_after_the_last_note_are_kept_and_bend_no_new_note():
    bend = bytes([BEND])
    trailing = [Event(beat, 0, bend + b"\x00\x70") for beat in (30, 33, 38.5)]
    take = descant.extend(with_track(example("melody"), events=trailing), seed=1)
    assert set(trailing) <= set(take.tracks[0].events)
    assert {in_force(take, bend, note.onset) for note in new_notes(take)} == {b"\x00\x40"}
