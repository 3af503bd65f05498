"""The clock, the player and the capture together, in simulated time."""

import math
import random
from contextlib import suppress

import pytest

from descant import DescantError
from descant_bridge.ports.clocks import CONTINUE, SONG_POSITION, START, STOP, TICK
from descant_bridge.ports.player import Phrase
from descant_bridge.ports.stage import Stage

SCALE = [(beat, 0.5, 60 + beat, 90, 0) for beat in range(8)]
DRONE = [(0, 100, 48, 90, 0)]


class Studio:
    """A DAW at 60 BPM, so that seconds are beats, and a stage that is woken just when it asks to be."""

    def __init__(self):
        self.now, self.sent, self.told = 0.0, [], []
        self.stage = Stage(lambda message: self.sent.append((self.now, *message)), self.told.append)

    def wait(self, seconds):
        end = self.now + seconds
        for _ in range(100_000):
            if (wake := self.stage.wake_at) >= end - 1e-9:
                self.now = end
                return
            self.now = max(self.now, wake)
            self.stage.advance(self.now)
        pytest.fail("the stage spins")

    def send(self, *message):
        self.stage.receive(bytes(message), self.now)

    def roll(self, beats, bpm=60):
        for _ in range(round(beats * 24)):
            self.send(TICK)
            self.wait(60 / bpm / 24)

    def locate(self, beat):
        self.send(SONG_POSITION, *reversed(divmod(round(beat * 4), 128)))

    def cue(self, notes, beats=8, number=1, **keywords):
        self.stage.player.cue(Phrase(number, notes, beats, **keywords))
        self.stage.advance(self.now)

    def play(self, pitch, beats, rest=0):
        self.send(0x90, pitch, 80)
        self.roll(beats)
        self.send(0x90, pitch, 0)
        self.roll(rest)

    @property
    def struck(self):
        return [(round(time, 3), pitch) for time, status, pitch, _ in self.sent if status >= 0x90]

    @property
    def sounding(self):
        held = set()
        for _, status, pitch, _ in self.sent:
            key = (status & 0x0F, pitch)
            assert (key in held) == (status < 0x90), "a note was struck twice, or ended twice"
            held ^= {key}
        return held

    @property
    def endings(self):
        return [(event["phrase"], event["how"]) for event in self.told if event["event"] == "ended"]


@pytest.fixture
def studio():
    return Studio()


@pytest.fixture
def rolling(studio):
    studio.send(START)
    return studio


def test_a_phrase_begins_on_the_next_bar_line_and_plays_once(rolling):
    rolling.roll(1.5)
    rolling.cue(SCALE)
    rolling.roll(20)
    assert rolling.struck == [(4 + beat, 60 + beat) for beat in range(8)]
    assert [round(time, 3) for time, status, *_ in rolling.sent if status == 0x80] == [4.5 + beat for beat in range(8)]
    assert rolling.endings == [(1, "finished")]


def test_a_phrase_waits_for_the_daw_to_start(studio):
    studio.cue(SCALE)
    studio.roll(2)  # ticks alone do not mean that it plays
    assert not studio.sent
    studio.send(START)
    studio.roll(2)
    assert studio.struck == [(2, 60), (3, 61)]


def test_notes_between_ticks_keep_their_place(rolling):
    rolling.cue([(1.01, 0.1, 60, 90, 0), (2.345, 0.1, 62, 90, 0)])
    rolling.roll(4)
    assert rolling.struck == [(1.01, 60), (2.345, 62)]


def test_it_follows_a_change_of_tempo(rolling):
    rolling.cue(SCALE)
    rolling.roll(4)
    rolling.roll(4, bpm=120)
    assert [time for time, _ in rolling.struck] == [0, 1, 2, 3, 4, 4.5, 5, 5.5]
    assert rolling.stage.status["bpm"] == 120


@pytest.mark.parametrize(("meter", "line"), [((4, 4), 8), ((3, 4), 6), ((7, 8), 7)])
def test_song_position_and_meter_place_the_bar_lines(studio, meter, line):
    studio.stage.set_clock(None, meter, 0)
    studio.cue(SCALE)
    studio.locate(4.25)
    studio.send(CONTINUE)
    studio.roll(4)
    assert studio.struck[0] == (line - 4.25, 60)


def test_a_loop_repeats_without_drifting(studio):
    studio.stage.set_clock(60, (4, 4), 0)
    studio.cue([(0, 4, 60, 90, 0), (1 / 3, 1, 62, 90, 0)], beats=4, loop=True)
    studio.wait(3600)
    assert studio.struck[-2:] == [(3596, 60), (3596.333, 62)]
    assert len(studio.struck) == 1800 and studio.sounding == {(0, 60)}


def test_our_own_tempo_can_change_under_a_phrase(studio):
    studio.stage.set_clock(60, (4, 4), 0)
    studio.cue(SCALE)
    studio.wait(1.5)
    studio.stage.set_clock(120, (4, 4), studio.now)
    studio.wait(1)
    assert studio.struck == [(0, 60), (1, 61), (1.75, 62), (2.25, 63)]


def test_a_new_phrase_takes_over_at_the_bar_line(rolling):
    rolling.cue(DRONE, loop=True)
    rolling.roll(1)
    rolling.cue(SCALE, number=2)
    rolling.cue([(0, 1, 72, 90, 9)], number=3)
    rolling.roll(3.5)
    assert [(round(time, 3), *rest) for time, *rest in rolling.sent[1:]] == [(4, 0x80, 48, 64), (4, 0x99, 72, 90)]
    assert rolling.endings == [(2, "replaced"), (1, "replaced")]


def test_a_loop_joins_in_step_with_the_bars_it_was_written_over(rolling):
    rolling.roll(9)
    rolling.cue(SCALE, loop=True, at=0)
    rolling.roll(9)
    assert rolling.struck == [(12, 64), (13, 65), (14, 66), (15, 67), (16, 60), (17, 61)]


@pytest.mark.parametrize("overshoot", [0, 1 / 24])
@pytest.mark.parametrize("way", [[(SONG_POSITION, 0, 0)], [(STOP,), (SONG_POSITION, 0, 0), (CONTINUE,)], [(START,)]])
def test_a_phrase_plays_through_a_daws_shorter_loop(rolling, way, overshoot):
    rolling.cue(SCALE)
    rolling.roll(4 + overshoot)
    for message in way:
        rolling.send(*message)
    rolling.roll(4)
    assert [pitch for _, pitch in rolling.struck] == list(range(60, 68))
    assert rolling.struck[-1][0] == pytest.approx(7 + overshoot, abs=1e-3)


def test_stop_ends_the_notes_at_once_and_play_begins_the_phrase_again(rolling):
    rolling.cue(SCALE)
    rolling.roll(2.25)
    rolling.send(STOP)
    assert not rolling.sounding
    rolling.wait(7.75)
    rolling.send(START)
    rolling.roll(2)
    assert rolling.struck[3:] == [(10, 60), (11, 61)]
    assert [event["rolling"] for event in rolling.told if event["event"] == "transport"] == [True, False, True]


def test_a_lost_clock_ends_the_notes(rolling):
    rolling.cue(DRONE)
    rolling.roll(1)
    rolling.wait(1.1)
    assert rolling.struck and not rolling.sounding


def test_capture_gives_whole_bars_of_the_latest_idea(rolling):
    rolling.play(40, 1, rest=15)
    for pitch in range(60, 67):
        rolling.play(pitch, 0.5, rest=0.5)
    rolling.roll(20)
    captured = rolling.stage.captured(8)
    assert (captured["at"], captured["clip"]["beats"], captured["clip"]["bpm"]) == (16, 8, 60)
    [track] = captured["clip"]["tracks"]
    assert track["notes"] == [pytest.approx([beat, 0.5, 60 + beat, 80], abs=1e-3) for beat in range(7)]
    assert [note[2] for note in rolling.stage.captured(1)["clip"]["tracks"][0]["notes"]] == [64, 65, 66]


def test_capture_keeps_an_early_downbeat_and_a_held_note_and_leaves_a_bar_just_begun(rolling):
    rolling.roll(4 - 1 / 24)
    rolling.play(60, 1)
    rolling.send(0x90, 62, 80)
    rolling.roll(3.5)
    rolling.play(64, 0.5)
    captured = rolling.stage.captured(8)
    assert (captured["at"], captured["clip"]["beats"]) == (4, 4)
    assert [(round(onset), pitch) for onset, _, pitch, _ in captured["clip"]["tracks"][0]["notes"]] == [
        (0, 60),
        (1, 62),
    ]


def test_capture_outlasts_a_stop_until_the_next_take(rolling):
    rolling.play(60, 1, rest=3)
    rolling.send(STOP)
    rolling.wait(5)
    rolling.play(61, 1)  # not in time with anything
    assert [note[2] for note in rolling.stage.captured(8)["clip"]["tracks"][0]["notes"]] == [60]
    rolling.send(START)
    rolling.play(62, 1, rest=3)
    assert [note[2] for note in rolling.stage.captured(8)["clip"]["tracks"][0]["notes"]] == [62]


def test_capture_says_why_it_has_nothing(studio):
    studio.play(60, 1)
    with pytest.raises(DescantError, match="MIDI clock"):
        studio.stage.captured(8)


def happen_at_random(studio, rng, number):
    notes = [
        (rng.randrange(32) / 8, rng.choice([0, 0.1, 1, 9]), rng.randint(60, 63), 90, rng.randrange(2))
        for _ in range(rng.randrange(12))
    ]
    at = rng.choice([None, rng.uniform(-9, 99)])
    meter = rng.choice([(4, 4), (4, 4), (5, 8)])
    happenings = [
        lambda: studio.cue(sorted(notes), 4, number, loop=rng.random() < 0.5, at=at),
        lambda: studio.roll(rng.uniform(0, 5), rng.uniform(30, 300)),
        lambda: studio.wait(rng.uniform(0, 2)),
        lambda: studio.send(rng.choice([START, CONTINUE, STOP])),
        lambda: studio.locate(rng.uniform(0, 99)),
        lambda: studio.send(rng.choice([0x80, 0x90, 0xB0]), rng.randint(60, 62), rng.randrange(128)),
        lambda: studio.stage.player.stop(rng.choice([None, rng.randint(0, number)])),
        lambda: studio.stage.set_clock(rng.choice([None, None, 90, 140]), meter, studio.now),
    ]
    [happening] = rng.choices(happenings, [4, 8, 2, 3, 1, 4, 1, 1])
    happening()
    return happening is happenings[0]


@pytest.mark.parametrize("seed", range(30))
def test_whatever_happens_every_note_and_every_phrase_ends_once(studio, seed):
    rng, cued = random.Random(seed), []
    for number in range(200):
        cued += [number] * happen_at_random(studio, rng, number)
        if not studio.stage.status["rolling"]:
            assert not studio.sounding
    studio.stage.player.stop()
    assert studio.struck and not studio.sounding
    assert sorted(number for number, _ in studio.endings) == cued
    assert studio.stage.player.next_beat == math.inf
    with suppress(DescantError):  # a change of clock empties the capture
        tracks = studio.stage.captured(4)["clip"]["tracks"]
        assert all(0 <= note[0] < 16 and 0 <= note[1] < math.inf for track in tracks for note in track["notes"])
