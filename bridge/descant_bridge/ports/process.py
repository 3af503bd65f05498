"""The process that holds the ports.

Being apart from the server, it keeps time whatever the model does to the GIL, and it outlives a killed bridge for long
enough to end the notes that are sounding.
"""

import faulthandler
import gc
import json
import math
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
from descant.music.events import CONTROL, NOTE_OFF, NOTE_ON
from descant.protocol.handler import Event
from descant_bridge.ports.devices import Devices
from descant_bridge.ports.player import Phrase
from descant_bridge.ports.stage import Stage

_DRAIN_SECONDS = 0.2  # a closing port drops what the driver has not passed on
_CLOSING_SECONDS = 3
_PRESSED = 64


def main(pipe: Connection, jack: bool) -> None:
    _detach()
    gc.freeze()  # a full collection would take longer than a note may be late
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
            self._stage.player.stop()
            if self._output:
                time.sleep(_DRAIN_SECONDS)
                # RtMidi can deadlock over the GIL if a message comes as it closes. This watchdog needs no GIL.
                faulthandler.dump_traceback_later(_CLOSING_SECONDS, file=1, exit=True)
                self._input.close()
                self._output.close()

    def _next_call(self) -> Callable[[], object] | None:
        wait = max(self._stage.wake_at - time.perf_counter(), 0)
        try:
            return self._calls.get(timeout=None if wait == math.inf else wait)
        except Empty:
            return partial(self._stage.advance, time.perf_counter())

    def _read_pipe(self) -> None:
        with suppress(EOFError, OSError):
            while command := self._pipe.recv_bytes():
                self._calls.put(partial(self._obey, json.loads(command), time.perf_counter()))
        self._calls.put(None)

    def _obey(self, command: Event, now: float) -> None:
        self._stage.advance(now)
        try:
            self._tell({"call": command["call"], **self._result(command, now)})
        except DescantError as error:
            self._tell({"call": command["call"], "error": [error.cause, error.field]})
        self._stage.advance(now)

    def _result(self, command: Event, now: float) -> Event:
        match command:
            case {"do": "list"}:
                return self._devices.names()
            case {"do": "open", "source": source, "target": target}:
                self._input, self._output = self._devices.open(source, target, self._on_message)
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
        return {"in": self._input.name, "out": self._output.name, **self._stage.status}

    def _on_message(self, message: mido.Message) -> None:
        """On the driver's thread."""
        self._calls.put(partial(self._receive, bytes(message.bytes()), time.perf_counter()))

    def _receive(self, message: bytes, now: float) -> None:
        kind = message[0] & 0xF0
        if bytes((NOTE_ON if kind == NOTE_OFF else kind, *message[1:2])) != self._trigger:
            self._stage.receive(message, now)
            return
        down = kind != NOTE_OFF and message[2] >= (_PRESSED if kind == CONTROL else 1)
        if down and not (kind == CONTROL and self._trigger_down):  # a pedal sends many values on its way down
            self._tell({"event": "trigger"})
        self._trigger_down = down

    def _send(self, message: bytes) -> None:
        self._output.send(mido.Message.from_bytes(message))

    def _tell(self, event: Event) -> None:
        with suppress(OSError):  # the bridge has gone, and `_read_pipe` is about to say so
            self._pipe.send_bytes(json.dumps(event).encode())
