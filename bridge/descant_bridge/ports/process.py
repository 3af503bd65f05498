"""The process that holds the ports.

Being apart from the server, it keeps time whatever the model does to the GIL, and it outlives a killed bridge for long
enough to end the notes that are sounding.
"""

import faulthandler
import json
import os
import signal
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from multiprocessing.connection import Connection
from queue import Empty, SimpleQueue
from threading import Thread
from typing import Any

import mido

from descant.errors import DescantError
from descant.live.player import Player
from descant.music.events import CONTROL, NOTE_OFF, NOTE_ON
from descant.music.summary import describe_track
from descant.protocol.clips import midi_json
from descant.protocol.handler import Event
from descant_bridge.ports.clocks import MidiClock, OwnClock
from descant_bridge.ports.devices import Devices, is_present
from descant_bridge.ports.jam import Jam
from descant_bridge.ports.player import Phrase
from descant_bridge.ports.stage import Stage
from descant_bridge.turns import tune_process

_DRAIN_SECONDS = 0.2  # a closing port drops what the driver has not passed on
_CLOSING_SECONDS = 3
_WATCH_SECONDS = 0.5
_PRESSED = 64


def main(pipe: Connection, jack: bool) -> None:
    _detach()
    tune_process()
    PortLoop(pipe, Devices(jack)).run()


def _detach() -> None:
    """From the terminal's signals, which are for the bridge, and from its screen, where ALSA and JACK would chatter."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform != "win32":
        os.setsid()
    sys.stderr = os.fdopen(os.dup(2), "w")
    for stream in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)


class PortLoop:
    """Everything that happens is queued as a call, and one thread makes the calls."""

    def __init__(self, pipe: Connection, devices: Devices) -> None:
        self._pipe, self._devices = pipe, devices
        self._calls = SimpleQueue[Callable[[], object] | None]()  # None ends the loop
        self._stage = Stage(self._send, self._tell)
        self._jam: Jam | None = None
        self._act: Stage | Jam = self._stage  # which of them has the ports
        self._named: list[Any] = []  # the ports that can be unplugged
        self._watch_at = 0.0
        self._input: Any = None
        self._output: Any = None
        self._trigger, self._trigger_down = b"", False

    def run(self) -> None:
        signal.signal(signal.SIGTERM, lambda *_: self._calls.put(None))
        Thread(target=self._read_pipe, daemon=True).start()
        try:
            while call := self._next_call():
                call()
        finally:
            self._silence()
            if self._output:
                time.sleep(_DRAIN_SECONDS)
                # RtMidi can deadlock over the GIL if a message comes as it closes. This watchdog needs no GIL.
                faulthandler.dump_traceback_later(_CLOSING_SECONDS, file=1, exit=True)
                self._input.close()
                self._output.close()

    def _next_call(self) -> Callable[[], object] | None:
        if (now := time.perf_counter()) >= self._watch_at:
            self._watch_at = now + _WATCH_SECONDS
            return self._watch
        try:
            return self._calls.get(timeout=max(min(self._act.wake_at, self._watch_at) - now, 0))
        except Empty:
            return partial(self._act.advance, time.perf_counter())

    def _watch(self) -> None:
        """A keyboard that is unplugged never lifts its keys, and no system tells of it."""
        if lost := [port.name for port in self._named if not is_present(port)]:
            self._named = []
            self._silence()
            self._act = self._stage
            self._tell({"event": "unplugged", "port": lost[0]})

    def _silence(self) -> None:
        self._stage.player.stop()
        if self._jam:
            self._jam.silence()

    def _read_pipe(self) -> None:
        with suppress(EOFError, OSError):
            while command := self._pipe.recv_bytes():
                self._calls.put(partial(self._obey, json.loads(command), time.perf_counter()))
        self._calls.put(None)

    def _obey(self, command: Event, now: float) -> None:
        self._act.advance(now)
        try:
            self._tell({"call": command["call"], **self._result(command, now)})
        except DescantError as error:
            self._tell({"call": command["call"], "error": [error.cause, error.field]})
        self._act.advance(time.perf_counter())

    def _result(self, command: Event, now: float) -> Event:
        match command:
            case {"do": "list"}:
                return self._devices.names()
            case {"do": "open", "source": source, "target": target}:
                self._input, self._output = self._devices.open(source, target, self._on_message)
                self._named = [port for port, name in [(self._input, source), (self._output, target)] if name]
            case {"do": "clock", "bpm": bpm, "meter": [count, unit]}:
                self._stage.set_clock(bpm, (count, unit), now)
            case {"do": "trigger", "kind": kind, "number": number}:
                self._trigger = bytes((kind, number))
            case {"do": "capture", "bars": bars}:
                return self._stage.captured(bars)
            case {"do": "play", "phrase": phrase}:
                self._stage.player.cue(Phrase(*phrase))
            case {"do": "stop", "number": number}:
                self._stage.player.stop(number)
            case {"do": "jam" | "steer" | "panic" | "save"}:
                return self._jam_result(command, now)
        return {"in": self._input.name, "out": self._output.name, **self._stage.status}

    def _jam_result(self, command: Event, now: float) -> Event:
        if command["do"] == "jam":
            Player(**command["options"]).advance(1)  # so that the first notes are as quick as the rest
            player = Player(**command["options"])
            clock = MidiClock() if command["follow"] else OwnClock(player.bpm, time.perf_counter(), player.start)
            self._act = self._jam = Jam(player, clock, self._send)
        assert self._jam
        player = self._jam.player
        match command:
            case {"do": "steer", "options": options}:
                self._jam.steer(options, now)
            case {"do": "panic"}:
                self._jam.panic()
            case {"do": "save"}:
                if not (clip := player.clip()).tracks:
                    raise DescantError("nothing has been played, so there is nothing to save")
                return {"midi": midi_json(clip)}
        return {"bpm": player.bpm, "tracks": list(map(describe_track, player.tracks))}

    def _on_message(self, message: mido.Message) -> None:
        """On the driver's thread."""
        self._calls.put(partial(self._receive, bytes(message.bytes()), time.perf_counter()))

    def _receive(self, message: bytes, now: float) -> None:
        kind = message[0] & 0xF0
        if bytes((NOTE_ON if kind == NOTE_OFF else kind, *message[1:2])) != self._trigger:
            self._act.receive(message, now)
            return
        down = kind != NOTE_OFF and message[2] >= (_PRESSED if kind == CONTROL else 1)
        if down and not (kind == CONTROL and self._trigger_down):  # a pedal sends many values on its way down
            self._tell({"event": "trigger"})
        self._trigger_down = down

    def _send(self, message: bytes) -> None:
        with suppress(Exception):  # some systems refuse a port that is unplugged, which `_watch` is about to say
            self._output.send(mido.Message.from_bytes(message))

    def _tell(self, event: Event) -> None:
        with suppress(OSError):  # the bridge has gone, and `_read_pipe` is about to say so
            self._pipe.send_bytes(json.dumps(event).encode())
