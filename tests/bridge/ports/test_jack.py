"""`descant serve` on real JACK ports."""

import os
import signal
import subprocess
from contextlib import contextmanager

import psutil
import pytest
from websockets.sync.client import connect

from ardour import wait_until
from descant_bridge.ports.clocks import START, STOP, TICK
from served import ask, receive, send, serving, until
from support import run_descant

rtmidi = pytest.importorskip("rtmidi")
from jack_ports import listening, port  # noqa: E402

pytestmark = pytest.mark.usefixtures("jack")
CHORD = [60, 64, 67]
HELD = {"tracks": [{"notes": [[0, 9999, pitch, 90] for pitch in CHORD]}], "beats": 4}


@contextmanager
def studio(*arguments, **keywords):
    keywords = {"stdin": subprocess.PIPE, "stderr": subprocess.STDOUT, **keywords}
    with serving("--jack", *arguments, **keywords) as served:
        said(served, "Enter gives")
        with connect(served.url) as socket:
            yield served, socket


def said(served, words):
    """The next line on the terminal that has these words."""
    return next(line for line in served.process.stdout if words in line)


def typed(served, line):
    print(line, file=served.process.stdin, flush=True)


def roll(daw, socket, beats, to):
    """A DAW's clock, as fast as the bridge takes it. `to` is the beat at which the next tick will stand."""
    for _ in range(round(beats * 24)):
        daw.send_message([TICK])
    wait_until(lambda: ask(socket, type="ports.status", id="beat")[-1]["beat"] >= to - 1.01 / 24, "the ticks")


@pytest.fixture(scope="module")
def own_clock(jack):
    with studio("--bpm", 400) as (served, _), listening() as synth:
        yield served, synth


@pytest.mark.parametrize("way", ["cancel", "ports.stop", "close", "drop"])
def test_a_client_leaves_no_note_stuck(own_clock, way):
    served, synth = own_clock
    with connect(served.url) as socket:
        send(socket, type="ports.play", id=1, clip=HELD)
        assert [receive(socket)["event"] for _ in range(2)] == ["cued", "launched"]
        synth.wait_for(CHORD)
        if way == "cancel":
            assert ask(socket, type="cancel", id=1) == [{"event": "cancelled", "id": 1}]
        elif way == "ports.stop":
            send(socket, type="ports.stop", id=2)
            assert until(socket, lambda event: event["id"] == 1)[-1]["how"] == "stopped"
        else:
            socket.close() if way == "close" else socket.close_socket()
        synth.wait_for([])


def test_a_midi_file_is_played_whole(own_clock):
    served, synth = own_clock
    with connect(served.url) as socket:
        [take] = ask(socket, type="generate", options={"bars": 1}, include=["midi", "clip"])[-2:-1]
        before = len(synth.struck)
        assert ask(socket, type="ports.play", midi=take["midi"])[-1]["how"] == "finished"
    pitches = sorted(note[2] for track in take["clip"]["tracks"] for note in track["notes"])
    wait_until(lambda: sorted(synth.struck[before:]) == pitches and not synth.sounding, "every note")


def test_port_requests_name_the_field_at_fault_and_leave_the_ports_open(own_clock):
    crowded = {"tracks": [{"notes": [[0, 1, 60, 90]] * 20_001}]}
    with connect(own_clock[0].url) as socket:
        for field, request in [
            ("out", {"type": "ports.open", "out": "no such synth"}),
            ("bpm", {"type": "ports.clock", "bpm": 0}),
            ("bars", {"type": "ports.capture", "bars": -1}),
            ("clip", {"type": "ports.play"}),
            ("clip", {"type": "ports.play", "clip": crowded}),
            ("lop", {"type": "ports.play", "clip": HELD, "lop": True}),
        ]:
            assert ask(socket, **request)[-1]["field"] == field
        assert ask(socket, type="ports.open")[-1].items() >= {"out": "From Descant", "bpm": 400}.items()
        assert "From Descant:From Descant" in ask(socket, type="ports.list")[-1]["inputs"]


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_bridge_that_is_ended_leaves_no_note_stuck_and_no_process(ending):
    with (
        listening("My Synth", virtual=True) as synth,
        studio("--bpm", 400, "--out", "my syn", process_group=0) as (served, socket),
    ):
        send(socket, type="ports.play", clip=HELD)
        synth.wait_for(CHORD)
        os.killpg(served.process.pid, ending)
        synth.wait_for([])
        assert "Traceback" not in served.process.stdout.read()  # which ends only when all its processes have
        assert served.process.wait() == {signal.SIGINT: 130, signal.SIGTERM: 0}.get(ending, -ending)


def test_the_server_outlives_its_port_process():
    with listening("Keys", virtual=True) as synth, studio("--bpm", 400, "--out", "Keys") as (served, socket):
        send(socket, type="ports.play", id=1, clip=HELD)
        synth.wait_for(CHORD)
        [child] = [p for p in psutil.Process(served.process.pid).children() if "spawn_main" in " ".join(p.cmdline())]
        child.terminate()
        synth.wait_for([])
        assert until(socket, lambda event: event["event"] == "done")[-1]["how"] == "stopped"
        said(served, "ports are closed")
        assert ask(socket, type="ports.open", out="Keys")[-1]["event"] == "done"
        ask(socket, type="ports.close")
        assert "ports.open" in ask(socket, type="ports.status")[-1]["message"]


def test_a_musician_plays_and_is_answered_from_the_terminal_or_a_pedal():
    with (
        port(rtmidi.MidiOut, "DAW", virtual=True) as daw,
        listening("Monitor", virtual=True) as synth,
        studio("--in", "DAW", "--out", "Monitor", "--trigger", "cc64") as (served, socket),
    ):
        typed(served, "continue")
        assert "MIDI clock" in said(served, "nothing has been played")
        typed(served, "continue --bars 0")
        said(served, "bars: must be")

        daw.send_message([START])
        for beat, pitch in enumerate([60, 62, 64, 65, 67, 65, 64, 62]):
            daw.send_message([TICK])
            daw.send_message([0x90, pitch, 90])
            roll(daw, socket, 23 / 24, to=beat + 1)
            daw.send_message([0x80, pitch, 0])
        daw.send_message([STOP])
        said(served, "stopped")
        clip = ask(socket, type="ports.capture")[-1]["clip"]
        assert [(round(note[0]), note[2]) for note in clip["tracks"][0]["notes"]][2:5] == [(2, 64), (3, 65), (4, 67)]

        typed(served, "continue --bars 2 --seed 5")
        said(served, "It waits")
        for value in (70, 127, 0):
            daw.send_message([0xB0, 64, value])
        said(served, "It waits")
        daw.send_message([START])
        roll(daw, socket, 9, to=9)
        daw.send_message([STOP])
        [track] = ask(socket, type="continue", clip=clip, options={"bars": 2, "seed": 5})[-2]["tracks"]
        wait_until(lambda: synth.struck == [note[2] for note in track["notes"]] and not synth.sounding, "the answer")

        said(served, "stopped")
        typed(served, "vary --amount 0.2 --seed 5")
        said(served, "It waits")
        before = len(synth.struck)
        daw.send_message([START])
        roll(daw, socket, 9, to=9)
        daw.send_message([STOP])
        take = ask(socket, type="vary", clip=clip, options={"amount": 0.2, "seed": 5}, include=["clip"])[-2]
        pitches = [note[2] for note in take["clip"]["tracks"][0]["notes"]]
        wait_until(lambda: synth.struck[before:] == pitches, "the variation, with the notes that it kept")


def test_the_ports_can_be_listed_and_a_wrong_name_is_refused():
    with listening("Old Organ", virtual=True):
        assert "Old Organ" in run_descant("serve", "--jack", "--list-ports").stdout.partition("Outputs:")[2]
        refused = run_descant("serve", "--port", 0, "--jack", "--out", "piano")
    assert refused.returncode == 1 and "Old Organ" in refused.stderr and len(refused.stderr.splitlines()) == 1


def test_without_rtmidi_the_server_gives_the_install_line_and_serves_on(tmp_path):
    (tmp_path / "rtmidi.py").write_text("raise ModuleNotFoundError(name='rtmidi')")
    without = os.environ | {"PYTHONPATH": str(tmp_path)}
    with serving("--ports", env=without, stderr=subprocess.STDOUT) as served, connect(served.url) as socket:
        said(served, 'pip install ".[ports]"')
        assert 'pip install ".[ports]"' in ask(socket, type="ports.open")[-1]["message"]
        assert ask(socket, type="generate", options={"bars": 1})[-1]["event"] == "done"
