"""A saved phrase, played with no bridge. At 120 BPM a beat is 24,000 frames."""

import random

import pytest

from bridge.plugin.plugin_host import CONTROL, OFF, ON, project_of, take_of

BEAT = 24000
NOTES = [[0, 1, 60, 90], [1, 0.5, 62, 80], [1.3333, 2, 64, 70], [3.75, 0.25, 65, 60], [4, 4, 67, 100]]


@pytest.fixture
def host(offline):
    offline.load_project(project_of(take_of(NOTES)))
    return offline


def due(notes, start=0, frame=0, beat=BEAT):
    return [(frame + round((onset - start) * beat), pitch) for onset, _, pitch, _ in notes]


@pytest.mark.parametrize("meter", [(4, 4), (7, 8)])
def test_every_note_begins_and_ends_on_its_sample_whatever_the_block_sizes(host, meter):
    sizes = random.Random(1)
    while host.frame < 9 * BEAT:
        host.block(host.frame / BEAT, sizes.choice([1, 7, 64, 1000, 4096]), meter=meter)
    ons = [(round(onset * BEAT), ON, pitch, velocity) for onset, _, pitch, velocity in NOTES]
    offs = [(round((onset + duration) * BEAT), OFF, pitch, 0) for onset, duration, pitch, _ in NOTES]
    assert host.played == sorted(ons + offs)


def test_a_loop_plays_the_same_each_time_and_not_the_note_after_it(host):
    for _ in range(3):
        host.play(0, 4, frames=700)
    assert host.onsets() == [onset for turn in range(3) for onset in due(NOTES[:4], frame=turn * 4 * BEAT)]


def test_a_loop_that_wraps_inside_a_block_keeps_its_first_note(host):
    host.play(2, 3.5, frames=1000)
    host.play(400 / BEAT, 0.5, frames=1000)
    assert host.onsets() == [(1.5 * BEAT, 60)]


def test_a_jump_ends_what_sounds_and_goes_on_in_time(host):
    host.play(0, 0.5)
    host.play(3.5, 5)
    assert (BEAT // 2, OFF, 60, 0) in host.played
    assert host.onsets() == [(0, 60), *due(NOTES[3:], 3.5, BEAT // 2)]


def test_notes_follow_a_change_of_tempo(host):
    host.play(0, 1.25)
    host.play(1.25, 5, bpm=75)
    assert host.onsets() == due(NOTES[:2]) + due(NOTES[2:], 1.25, 30000, 38400)


def test_loop_repeats_the_phrase_after_its_end(host):
    host.set(loop=1)
    host.play(0, 24)
    assert host.onsets() == [onset for turn in range(3) for onset in due(NOTES, frame=turn * 8 * BEAT)]


@pytest.mark.parametrize("cause", ["stop", "bypass", "another project"])
def test_no_note_is_left_stuck(host, cause):
    host.play(0, 2)
    assert host.sounding() == {64}
    if cause == "bypass":
        host.set(dpf_bypass=1)
    if cause == "another project":
        host.load_project(project_of())
    host.block(2, 64, playing=cause != "stop")
    assert host.sounding() == set()


def test_the_tracks_own_messages_pass_untouched(offline):
    messages = [(3, ON + 2, 50, 99), (9, CONTROL, 64, 127), (20, 0xE0, 1, 70), (30, OFF + 2, 50, 33)]
    offline.block(0, 64, messages=messages)
    assert offline.played == messages


def test_switching_thru_off_still_lets_held_notes_and_the_pedal_go(offline):
    offline.block(0, 64, playing=False, messages=[(0, ON, 50, 99), (0, CONTROL, 64, 127)])
    offline.set(thru=0)
    offline.block(0, 64, playing=False, messages=[(0, ON, 51, 99), (1, OFF, 50, 0), (2, CONTROL, 64, 0)])
    assert offline.played[2:] == [(65, OFF, 50, 0), (66, CONTROL, 64, 0)]


def test_the_phrase_does_not_cut_short_a_note_that_the_musician_holds(host):
    host.play(0, 3, [[0.5, 2, 60, 50]])
    assert [message for message in host.played if message.key == 60][-1] == (2.5 * BEAT, OFF, 60, 0)


def test_a_rewritten_bar_stands_in_for_the_tracks_own(offline):
    offline.load_project(project_of(take_of([[5, 1, 70, 90]], 4, 8, replaces=True)))
    offline.play(0, 12, [[3, 2, 50, 90], [4, 1, 51, 90], [8, 1, 52, 90]])
    assert [pitch for _, pitch in offline.onsets()] == [50, 70, 52]
    assert offline.sounding() == set()


def test_the_guard_on_the_audio_thread_can_see_into_the_plugin(build, host, dead_port):
    """Saving allocates and locks, so under the guard it must fail the check that ends every test."""
    with pytest.raises(AssertionError), type(host)(build, host.home, dead_port) as other:
        other.ask("save-guarded", host.home / "state")
        offences = other.offences()
    assert min(offences.values()) > 0
