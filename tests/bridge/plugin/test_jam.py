"""A jam with a real bridge."""

import pytest

from bridge.plugin.plugin_host import CONTROL, OFF, OFFLINE, ON, READY, project_of, take_of
from bridge.plugin.tap import ACCOMPANY, BEAT, BLOCK, HARMONIZE, SOLO, TRADE, JammingHost

PAD, BASS_AND_DRUMS = 5, 8
CHORDS = [[4 * bar, 3.5, root + step, 80] for bar, root in enumerate([60, 65]) for step in (0, 4, 7)]


@pytest.fixture
def host(build, tmp_path, tap):
    with JammingHost(build, tmp_path, tap) as host:
        host.set(jam=1, seed=5, thru=0)
        host.wait_for(READY)
        yield host


def assert_played_on_their_samples(host, until):
    """What is due in the first block can only be played in the second."""
    due = [(max(round(beat * BEAT), BLOCK), pitch) for beat, (_, pitch, _) in host.tap.struck() if beat < until - 1e-4]
    assert host.onsets() == due != []


def test_it_accompanies_on_each_parts_channel_and_sends_no_program_change(host):
    host.set(mode=ACCOMPANY, band=BASS_AND_DRUMS)
    host.jam(0, 8, CHORDS)
    assert_played_on_their_samples(host, 8)
    assert {message.status for message in host.played} == {ON, OFF, ON + 9, OFF + 9}


def test_it_answers_in_its_turn(host):
    host.set(mode=TRADE, turn=2)
    host.jam(0, 16, [[beat, 0.5, 60 + beat, 80] for beat in range(8)])
    assert_played_on_their_samples(host, 16)
    assert host.onsets()[0][0] >= 8 * BEAT


def test_companions_come_in_the_next_block_and_end_with_the_pedal(host):
    host.set(mode=HARMONIZE)
    host.jam(0, 1)
    host.block(1, BLOCK, messages=[(0, CONTROL, 64, 127), (10, ON, 72, 90), (900, OFF, 72, 0)])
    host.jam(1 + BLOCK / BEAT, 2)
    assert {frame for frame, _ in host.onsets()} == {BEAT + BLOCK}
    assert len(host.sounding()) == 2
    host.block(2, BLOCK, messages=[(0, CONTROL, 64, 0)])
    host.block(2 + BLOCK / BEAT, BLOCK)
    assert host.sounding() == set()


def test_a_solo_is_steered_goes_round_a_loop_and_keeps_the_take_quiet(host):
    host.load_project(project_of(take_of([[1, 1, 1, 90]])) | {"chords": "Am F"})
    host.set(mode=SOLO)
    host.jam(0, 8)
    assert_played_on_their_samples(host, 8)

    host.set(softest=33, loudest=33, density=3, register=1, key=22)
    host.jam(0, 8)
    assert {message.value for message in host.played if message.frame > 9 * BEAT and message.status == ON} == {33}
    assert [request["beat"] for request in host.tap.asked("jam.locate")] == [0]
    steered = host.tap.asked("jam.steer")[-1]["options"]
    assert [steered[name] for name in ("density", "register", "key", "chords")] == ["dense", "low", "a minor", "Am F"]


@pytest.mark.parametrize("cause", ["stop", "jam off", "bypass", "panic", "lost bridge", "stalled bridge"])
def test_no_note_is_left_stuck(host, tap, cause):
    host.set(mode=SOLO, band=PAD)
    beat = host.jam_until_a_note_sounds()
    host.patient = False
    tap.open.clear()  # so that it is not the bridge that ends them
    host.set(**{"jam off": {"jam": 0}, "bypass": {"dpf_bypass": 1}, "panic": {"panic": 1}}.get(cause, {}))
    if cause == "lost bridge":
        tap.close()
        host.wait_for(OFFLINE)
    if cause == "stalled bridge":
        while host.sounding():
            host.block(beat, BLOCK)
            beat += BLOCK / BEAT
    host.block(beat, BLOCK, playing=cause != "stop")
    assert host.sounding() == set()


def test_panic_ends_the_musicians_notes_too_and_holds_until_the_song_stops(offline):
    offline.load_project(project_of(take_of([[0, 4, 60, 90], [2, 1, 62, 90]])))
    offline.play(0, 1, [[0, 9, 50, 90]])
    offline.set(panic=1)
    offline.play(1, 3)
    assert offline.sounding() == set()
    assert {(m.status - CONTROL, m.key) for m in offline.played[4:]} == {(c, k) for c in range(16) for k in (64, 123)}
    offline.stop()
    offline.play(2, 2.5)
    assert offline.sounding() == {62}
