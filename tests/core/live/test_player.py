import random
from collections import Counter

import numpy as np
import pytest

from benchmarks.quality.live import jam, performed
from descant import DescantError, Player
from descant.music import statistics
from descant.options import MODES
from sketches import example, most_at_once, reread
from tiny_model import random_style

ON, OFF, PEDAL_DOWN, PEDAL_UP = 0x90, 0x80, (0xB0, 64, 127), (0xB0, 64, 0)


def playing(name, seed=1):
    return performed(example(name).tracks[0].notes, 0.03, np.random.default_rng(seed))


def struck(messages, channel=None):
    return [(beat, *data[1:]) for beat, data in messages if data[0] & 0xF0 == ON and channel in (None, data[0] & 15)]


def ended(messages):
    return [data[1] for _, data in messages if data[0] & 0xF0 == OFF]


def channel_of(player, name):
    return next(track.channel for track in player.tracks if track.name == name)


def test_a_live_bass_follows_the_chords_far_better_than_one_that_cannot_hear():
    def fit(played, **options):
        clips = (jam(Player(add="bass", seed=seed, **options), played, 32) for seed in range(4))
        return np.mean([statistics.harmonic_fit(c.tracks[-1].table, example("chords").tracks[0].table) for c in clips])

    assert fit(playing("chords")) > max(0.8, fit([], key="Am") + 0.2)


def test_what_was_planned_is_drawn_again_when_the_musician_plays():
    def next_bass(chord, seed):
        player = Player(add="bass", key="C", grid="1/4", density=4, seed=seed)
        player.advance(0.5)
        for pitch in chord:
            player.feed(0.6, (ON, pitch, 90))
        return [pitch % 12 for _, pitch, _ in struck(player.advance(3.9))]

    for chord in ((62, 65, 69), (64, 67, 71)):
        classes = [pitch for seed in range(6) for pitch in next_bass(chord, seed)]
        assert np.isin(classes, np.array(chord) % 12).mean() > 0.7


def test_pitched_backing_waits_to_hear_a_key_and_drums_do_not():
    player = Player(seed=1)
    messages = player.advance(7.9)
    assert struck(messages, 9)
    assert not struck(messages, channel_of(player, "Bass"))


@pytest.mark.parametrize("meter", ["3/4", "6/8", "5/4"])
def test_a_count_in_clicks_before_the_first_bar(meter):
    player = Player(mode="solo", count_in=2, meter=meter, seed=1)
    notes = struck(player.advance(2.9))
    clicks = [note for note in notes if note[0] < 0]
    assert len(clicks) == 2 * int(meter[0])
    assert [beat for beat, _, velocity in clicks if velocity == 120] == [player.start, player.start / 2]
    assert len(notes) > len(clicks)


def test_a_trade_answers_in_its_own_bars_only():
    call = [(beat + shift, message) for shift in (0, 16) for beat, message in playing("melody") if beat < 7.95]
    _, answer = jam(Player(mode="trade", turn=2, seed=1), call, 40).tracks
    assert {int(note.onset // 4) for note in answer.notes} == {2, 3, 6, 7}
    assert all(note.end <= (note.onset // 8 + 1) * 8 + 1e-6 for note in answer.notes)
    assert most_at_once(answer.notes) == 1
    assert statistics.scale_adherence(answer.table, {0, 2, 4, 5, 7, 9, 11}) > 0.9


def test_companions_come_at_once_and_end_with_their_note_or_the_pedal():
    player = Player(mode="harmonize", key="C", strict=True, seed=1)
    companions = struck(player.feed(0.3, (ON, 72, 100)))
    assert [beat for beat, _, _ in companions] == [0.3, 0.3]
    assert all((72 - pitch) % 12 in (3, 4, 5, 7, 8, 9) for _, pitch, _ in companions)
    assert not ended(player.advance(20))
    assert sorted(ended(player.feed(20, (ON, 72, 0)))) == [pitch for _, pitch, _ in companions]

    player.feed(21, PEDAL_DOWN)
    companions = struck(player.feed(21, (ON, 67, 100)))
    assert not ended(player.feed(22, (OFF, 67, 0)))
    assert sorted(ended(player.feed(23, PEDAL_UP))) == [pitch for _, pitch, _ in companions]


def test_a_solo_can_be_steered_at_once():
    player = Player(mode="solo", add="melody,bass", seed=1)
    player.advance(9.3)
    later = player.steer(register="melody=C4-C5", velocity="30-40", key="F# minor pentatonic", strict=True, density=8)
    later += player.advance(24)
    assert {pitch for _, pitch, _ in struck(later, channel_of(player, "Melody"))} <= {61, 64, 66, 69, 71}
    assert all(30 <= velocity <= 40 for _, _, velocity in struck(later))
    assert len(struck(later, channel_of(player, "Bass"))) == pytest.approx(8 * 14.7 / 4, rel=0.3)

    later = player.steer(add="cello,drums", register=None, chords="Eb", key=None, strict=None) + player.advance(40)
    assert [track.name for track in player.tracks] == ["Cello", "Drums"]
    assert {data[0] & 15 for _, data in later if data[0] & 0xF0 == ON} == {track.channel for track in player.tracks}
    assert np.mean([pitch % 12 in (3, 7, 10) for _, pitch, _ in struck(later, channel_of(player, "Cello"))]) > 0.5


def test_a_refused_change_leaves_the_jam_as_it_was():
    player = Player(mode="solo", seed=1)
    for options in ({"meter": "3/4"}, {"key": "H"}, {"register": "tuba=low"}):
        with pytest.raises(DescantError, match=f"^{next(iter(options))}: "):
            player.steer(**options)
    assert struck(player.steer(creativity=0.2) + player.advance(4))


def test_after_a_jump_the_chart_is_in_its_place():
    player = Player(mode="solo", add="bass", chords="C/C F/F G/G A/A", seed=1)
    player.advance(14.2)
    for start, root in ((4, 5), (0, 0), (1000, 7)):
        messages = player.locate(start) + player.advance(start + 3.9)
        assert {pitch % 12 for _, pitch, _ in struck(messages)} == {root}
        assert all(start <= beat <= start + 3.91 for beat, _ in messages)


def test_the_jam_saves_both_sides():
    player = Player(bpm=90, seed=1)
    sent = [message for beat, data in [(0, PEDAL_DOWN), *playing("chords")] for message in player.feed(beat, data)]
    you, *ours = (clip := reread(player.clip())).tracks
    assert clip.bpm_at(0) == pytest.approx(90)
    assert Counter(note.pitch for note in you.notes) == Counter(
        note.pitch for note in example("chords").tracks[0].notes
    )
    assert [event.data for event in you.events] == [bytes(PEDAL_DOWN)]
    assert sum(len(track.notes) for track in ours) == pytest.approx(len(struck(sent)), abs=4)  # less those just struck


def test_a_chord_struck_just_before_the_first_downbeat_is_saved():
    player = Player(count_in=1, add="bass", seed=1)
    player.feed(-0.02, (ON, 60, 90))
    player.advance(1)
    assert player.clip().tracks[0].notes == ((0, pytest.approx(1), 60, 90),)


STEERS = [
    *({"mode": mode, "add": None} for mode in MODES),
    {"add": "pad,bass"},
    {"add": "melody"},
    {"register": "C3-E3"},
    {"register": "high"},
    {"chords": "Am | F G | C"},
    {"chords": None},
    {"density": 16, "polyphony": 4},
    {"density": 0.5, "grid": "1/2"},
    {"turn": 1},
]


@pytest.mark.parametrize("seed", range(12))
def test_whatever_happens_every_note_ends_and_time_runs_on(seed):
    rng = random.Random(seed)
    player = Player(mode=MODES[seed % 4], meter=rng.choice(["4/4", "7/8", "5/4"]), count_in=seed % 2, seed=seed)
    beat, sounding, count = player.start, set(), 0

    def check(messages):
        nonlocal count
        for when, (status, *data) in messages:
            assert when <= beat + 0.3
            if status & 0xF0 in (ON, OFF):
                key = status & 15, data[0]
                assert (key in sounding) == (status & 0xF0 == OFF)
                sounding.symmetric_difference_update([key])
                count += 1

    for _ in range(250):
        beat += rng.choice([0, 0.01, 0.1, 0.5])
        check(player.advance(beat))
        assert player.next_due > beat
        chance = rng.random()
        if chance < 0.06:
            check(player.steer(**rng.choice(STEERS)))
        elif chance < 0.08:
            beat = rng.choice([0, 3.3, beat + 100])
            check(player.locate(beat))
        elif chance < 0.09:
            check(player.panic())
            assert not sounding
        else:
            key = rng.choice([0, 127, *range(55, 70)])
            message = rng.choice([(ON, key, 90)] * 4 + [(OFF, key, 0)] * 4 + [PEDAL_DOWN, PEDAL_UP, (0xF8,)])
            check(player.feed(beat - rng.choice([0, 0, 0.1]), message))
    check(player.panic())
    assert count > 20
    assert not sounding
    reread(player.clip())


@pytest.mark.parametrize("steered_in", [False, True])
def test_a_jam_can_be_steered_after_its_style_file_has_gone(tmp_path, steered_in):
    random_style("mine").save(path := tmp_path / "mine.npz")
    player = Player(mode="solo", seed=1, style=None if steered_in else f"{path}:0.5")
    if steered_in:
        player.steer(style=f"{path}:0.5")
    path.unlink()
    player.steer(bpm=90)  # as following a DAW's clock does, unasked
    assert player.bpm == 90 and struck(player.advance(4))
