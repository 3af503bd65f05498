"""The jitter of the bridge's notes on a JACK port, beside that of a bare sender that plays at the same time."""

import itertools
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from importlib.util import find_spec
from unittest.mock import patch

import numpy as np
from websockets.sync.client import ClientConnection, connect

from ardour import jack_server
from benchmarks.harness import Row
from served import ask, send, serving

BPM, NOTES_A_BEAT, SECONDS = 125, 24, 12
SPACING = 60 / BPM / NOTES_A_BEAT
BARE_SENDER = f"""
import itertools, time, mido
port = mido.Backend("mido.backends.rtmidi/UNIX_JACK").open_output("Bare", client_name="Bare")
input("ready\\n")
start = time.perf_counter()
for step in itertools.count():
    time.sleep(max(start + step * {SPACING / 2} - time.perf_counter(), 0))
    port.send(mido.Message("note_off" if step % 2 else "note_on"))
"""


def rows() -> Iterator[Row]:
    if not (shutil.which("jackd") and find_spec("rtmidi")):
        yield Row("Port jitter", "not run: it needs jackd and python-rtmidi")
        return
    with jack_server(period=64) as jack, patch.dict(os.environ, jack):
        for work, generating in [("Port jitter at p99", False), ("The same while another client generates", True)]:
            bridge, bare = _jitters(generating)
            measured = f"{bridge:.2f} ms against a bare sender's {bare:.2f} ms: {bridge - bare:+.2f} ms"
            yield Row(work, measured, "+2 ms", bridge - bare <= 2)


def _jitters(generating: bool) -> list[float]:
    from jack_ports import NOTE_ON, listening

    notes = [[step / NOTES_A_BEAT, 0.5 / NOTES_A_BEAT, 60, 90] for step in range(4 * NOTES_A_BEAT)]
    with (
        serving("--jack", "--bpm", BPM, stdin=subprocess.DEVNULL) as served,
        subprocess.Popen([sys.executable, "-c", BARE_SENDER], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as bare,
        connect(served.url) as player,
        connect(served.url) as writer,
    ):
        try:
            next(line for line in served.process.stdout if line.startswith("Clock:"))
            bare.stdout.readline()
            with listening() as from_bridge, listening("Bare") as from_bare:
                send(player, type="ports.play", clip={"tracks": [{"notes": notes}], "beats": 4}, loop=True)
                player.recv(), player.recv()  # cued and launched
                os.write(bare.stdin.fileno(), b"\n")
                _generate(writer) if generating else time.sleep(SECONDS)
                heard = from_bridge.heard, from_bare.heard
        finally:
            bare.terminate()
    return [_jitter([seconds for seconds, status, *_ in messages if status == NOTE_ON]) for messages in heard]


def _generate(socket: ClientConnection) -> None:
    end = time.monotonic() + SECONDS
    for seed in itertools.takewhile(lambda _: time.monotonic() < end, itertools.count()):
        ask(socket, type="generate", options={"seed": seed, "bars": 16}, include=["midi"])


def _jitter(arrivals: list[float]) -> float:
    """The 99th percentile, in ms, of how far the notes stray from an even grid."""
    assert len(arrivals) > 0.9 * SECONDS / SPACING, "notes were lost"
    late = np.array(arrivals) - SPACING * np.arange(len(arrivals))
    return float(np.percentile(np.abs(late - np.median(late)), 99) * 1e3)
