from dataclasses import replace

import pytest

import descant
from descant import Clip, Note, Track
from descant.music.events import Event, meter_event
from midi_bytes import TUNE, shifted


def clip_of(notes, meters=(), events=()):
    clip = Clip.of([Track([Note(*note) for note in notes], events=events)], bpm=100)
    return replace(clip, chunks=((*clip.chunks[0], *(meter_event(*change) for change in meters)),))


def lines(notes, meters=(), events=(), **options):
    return descant.inspect(clip_of(notes, meters, events), **options)["bar_lines"]


@pytest.mark.parametrize(
    ("meters", "expected"),
    [
        ([], [0, 4, 8, 12, 16]),
        ([(0, (2, 2))], [0, 4, 8, 12, 16]),
        ([(0, (7, 8))], [0, 3.5, 7, 10.5, 14, 17.5]),
        ([(8, (3, 4)), (11, (5, 4))], [0, 4, 8, 11, 16]),
        ([(6, (3, 4))], [0, 4, 6, 9, 12, 15, 18]),  # a change in mid-bar
        ([(0, (1, 4)), (1, (4, 4))], [-3, 1, 5, 9, 13, 17]),  # a pickup
        ([(0, (3, 8)), (1.5, (6, 8))], [-1.5, 1.5, 4.5, 7.5, 10.5, 13.5, 16.5]),
        ([(0, (3, 4)), (3, (4, 4))], [-1, 3, 7, 11, 15, 19]),
        ([(2, (4, 4))], [-2, 2, 6, 10, 14, 18]),  # a pickup marked by stating the meter again
        ([(4, (6, 4))], [0, 4, 10, 16]),  # whole first bars, and no pickups
        ([(0, (3, 4)), (3, (4, 4)), (7, (3, 4))], [0, 3, 7, 10, 13, 16]),
        ([(0, (1, 4)), (1, (4, 4)), (13, (3, 4))], [-3, 1, 5, 9, 13, 17]),  # the last bar is short by the pickup
        ([(0, (1, 4)), (1, (4, 4)), (9, (3, 4))], [-3, 1, 5, 9, 12, 15, 18]),
        ([(0.02, (4, 4)), (8.03, (2, 4))], [0, 4, 8, 10, 12, 14, 16]),
    ],
)
def test_bars_follow_the_meters(meters, expected):
    assert lines(TUNE, meters) == expected


@pytest.mark.parametrize(
    ("last_note", "end"),
    [((15, 1.2, 72, 90), 16), ((15, 2, 72, 90), 20), ((15.75, 0.25, 72, 90), 16), ((15.96, 0.1, 72, 90), 20)],
)
def test_the_clip_ends_after_the_last_bar_that_holds_music(last_note, end):
    assert lines([*TUNE, last_note])[-1] == end


@pytest.mark.parametrize(("onset", "lifted", "end"), [(15.5, 19.5, 20), (15.5, 16.5, 16), (14, 19.5, 16)])
def test_a_pushed_chord_under_the_pedal_owns_the_next_bar(onset, lifted, end):
    pedal = [Event(onset, 0, b"\xb0\x40\x7f"), Event(lifted, 0, b"\xb0\x40\0")]
    assert lines([*TUNE, (onset, 0.25, 72, 90)], events=pedal)[-1] == end


def test_a_length_from_a_daw_decides_the_bars():
    assert descant.inspect(replace(clip_of(TUNE), length=32))["bars"] == 8
    assert descant.inspect(replace(clip_of(TUNE), length=8))["bars"] == 2


@pytest.mark.parametrize(
    ("notes", "options", "expected"),
    [
        (TUNE, {"meter": "3/4"}, [0, 3, 6, 9, 12, 15, 18]),
        (TUNE, {"pickup": 1}, [-3, 1, 5, 9, 13, 17]),
        (TUNE, {"pickup": 0.5, "meter": "6/4"}, [-5.5, 0.5, 6.5, 12.5, 18.5]),
        (shifted(TUNE, 2), {"pickup": 0}, [-2, 2, 6, 10, 14, 18]),
        (shifted(TUNE, 0.375), {"pickup": 0}, [-3.625, 0.375, 4.375, 8.375, 12.375, 16.375]),
        ([(0.11, 1, 60, 90), *TUNE[1:]], {"pickup": 1}, [-3, 1, 5, 9, 13, 17]),
        (TUNE, {"bpm": 140}, [0, 4, 8, 12, 16]),
    ],
)
def test_options_override_the_file(notes, options, expected):
    assert lines(notes, **options) == expected


@pytest.mark.parametrize(
    ("places", "swing"),
    [
        ((0, 0.5), None),
        ((0, 2 / 3), {"note": 8, "percent": 67}),
        ((0, 0.58), {"note": 8, "percent": 58}),
        ((0, 0.3, 0.5, 0.8), {"note": 16, "percent": 60}),
        ((0, 1 / 3, 2 / 3), None),
        ((0, 0.75), None),
        ((0, 0.25, 0.5, 0.75), None),
    ],
)
def test_swing_is_told_from_triplets_and_dotted_notes(places, swing):
    summary = descant.inspect(clip_of([(beat + place, 0.1, 60, 90) for beat in range(16) for place in places]))
    assert (summary["swing"], summary["free_time"]) == (swing, False)
