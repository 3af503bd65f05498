"""`descant jam` on real JACK ports."""

import os
import signal
import subprocess
from contextlib import ExitStack, contextmanager
from itertools import takewhile

import pytest

import descant
from ardour import wait_until
from descant_bridge.ports.clocks import START, STOP, TICK
from support import DESCANT, run_descant

rtmidi = pytest.importorskip("rtmidi")
from jack_ports import listening, port  # noqa: E402

pytestmark = pytest.mark.usefixtures("jack")


@contextmanager
def jamming(*arguments):
    command = [DESCANT, "jam", "--jack", "--seed", "1", *map(str, arguments)]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(command, process_group=0, **pipes) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextmanager
def band(*arguments):
    """Closing `plug` unplugs the keys."""
    with ExitStack() as plug, listening("Synth", virtual=True) as synth:
        keys = plug.enter_context(port(rtmidi.MidiOut, "Keys", virtual=True))
        with jamming("--in", "keys", "--out", "synth", *arguments) as process:
            said(process, "Ctrl-C")
            yield process, keys, synth, plug


def said(process, words):
    return next(line for line in process.stdout if words in line)


def typed(process, line, answer):
    print(line, file=process.stdin, flush=True)
    return said(process, answer)


def struck_on(synth, channel):
    return [message[2] for message in synth.heard if message[1] == 0x90 + channel - 1]


def test_it_counts_in_backs_the_musician_is_steered_and_saves(tmp_path):
    with band("--bpm", 240, "--add", "bass", "-o", tmp_path / "jam.mid") as (process, keys, synth, _):
        wait_until(lambda: len(struck_on(synth, 10)) == 4, "the count-in")
        for pitch in (57, 60, 64):
            keys.send_message([0x90, pitch, 90])
        wait_until(lambda: struck_on(synth, 2), "the bass")
        for pitch in (57, 60, 64):
            keys.send_message([0x80, pitch, 0])
        assert "must be" in typed(process, "--creativity 7", "creativity")
        assert "cannot change" in typed(process, "meter 3/4", "meter")
        assert "channel 10" in typed(process, "add bass,drums", "Playing")
        wait_until(lambda: len(struck_on(synth, 10)) > 4, "the drums")
        typed(process, "quit", "Wrote")
        assert process.wait() == 0
        synth.wait_for([])
    saved = {
        track.channel + 1: [note.pitch for note in track.notes] for track in descant.load(tmp_path / "jam.mid").tracks
    }
    assert sorted(saved[1]) == [57, 60, 64] and saved[2] == struck_on(synth, 2)[: len(saved[2])] and saved[10]


def test_it_follows_midi_clock_and_falls_silent_at_stop():
    with band("--follow", "--mode", "solo", "--add", "chords", "--length", 16) as (_, daw, synth, _):
        assert not synth.struck
        daw.send_message([START])
        wait_until(lambda: daw.send_message([TICK]) or synth.sounding, "the first chord")
        daw.send_message([STOP])
        synth.wait_for([])


@pytest.mark.parametrize("way", ["key up", "panic", "unplug", signal.SIGINT, signal.SIGHUP, signal.SIGKILL])
def test_no_companion_is_left_stuck(way, tmp_path):
    with band("--mode", "harmonize", "-o", tmp_path / "jam.mid") as (process, keys, synth, plug):
        keys.send_message([0x90, 72, 90])
        wait_until(lambda: len(synth.sounding) == 2, "the companions")
        if way == "key up":
            keys.send_message([0x80, 72, 0])
        elif way == "panic":
            typed(process, "", "Silenced")
        elif way == "unplug":
            plug.close()
            assert "Keys" in said(process, "unplugged") and process.wait() == 1
        else:
            os.killpg(process.pid, way)
            assert "Traceback" not in process.stdout.read()
        synth.wait_for([])
    assert way == signal.SIGKILL or len(descant.load(tmp_path / "jam.mid").tracks) == 2


def test_with_no_ports_it_says_what_to_do():
    with jamming() as process:
        opening = "".join(takewhile(lambda line: "To Descant" not in line, process.stdout))
    assert "Inputs:\n  none" in opening and "plug in a keyboard" in opening and "synth" in opening


def test_a_bad_option_is_refused_before_any_port_opens():
    result = run_descant("jam", "--mode", "loud")
    assert (result.returncode, result.stdout) == (1, "") and result.stderr.startswith("descant: mode: ")
