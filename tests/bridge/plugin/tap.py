"""Stands between the plugin and a real bridge, and notes what they say."""

import json
import socket
import threading
from contextlib import suppress

import pytest
from websockets import ConnectionClosed
from websockets.sync.client import connect
from websockets.sync.server import serve

from ardour import wait_until
from bridge.plugin.plugin_host import Host

BEAT, BLOCK = 24000, 2000  # frames
ACCOMPANY, TRADE, HARMONIZE, SOLO = range(4)


class Tap:
    """For requests that have one answer each. `exchanges` lists those whose answers the plugin has taken in."""

    def __init__(self, bridge_port):
        self.exchanges, self.open = [], threading.Event()
        self.open.set()
        self._url, self._server = f"ws://127.0.0.1:{bridge_port}/", serve(self._relay, "127.0.0.1", 0)
        self.port = self._server.socket.getsockname()[1]

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever).start()
        return self

    def __exit__(self, *_):
        self.open.set()
        self._server.shutdown()

    def close(self):
        self._plugin.socket.shutdown(socket.SHUT_RDWR)
        self._server.shutdown()

    def _relay(self, plugin):
        self._plugin = plugin
        with connect(self._url, proxy=None) as bridge, suppress(ConnectionClosed):
            for request in plugin:
                bridge.send(request)
                answer = bridge.recv()
                self.open.wait()
                plugin.send(answer)
                plugin.ping(ack_on_close=True).wait()  # the plugin reads in order
                self.exchanges.append((json.loads(request), json.loads(answer)))

    def asked(self, kind):
        return [request for request, _ in self.exchanges if request["type"] == kind]

    def struck(self):
        """The bridge's note-ons, as (beat, message)."""
        played = [row for _, answer in self.exchanges for row in answer.get("play", ())]
        return [(beat, message) for beat, message in played if message[0] & 0xF0 == 0x90 and message[2]]


class JammingHost(Host):
    """Waits for the bridge after each block, as if that always answered in time."""

    def __init__(self, build, folder, tap):
        super().__init__(build, folder, tap.port)
        self.tap, self.patient, self._sent, self._passes, self._end = tap, True, 0, 0, None

    def block(self, beat, frames, *, playing=True, messages=(), **keywords):
        super().block(beat, frames, playing=playing, messages=messages, **keywords)
        if playing and self.patient:
            self._sent += len(messages)
            self._passes += self._end != pytest.approx(beat)
            wait_until(lambda: self._answered(beat + frames / BEAT * (1 if self.get("mode") == HARMONIZE else 2)), "it")
        self._end = beat + frames / BEAT if playing else None

    def _answered(self, until):
        exchanges = [pair for pair in self.tap.exchanges if pair[0]["id"].endswith(f" {self._passes}")]
        heard = sum(len(request["heard"]) for request in self.tap.asked("jam.play"))
        return exchanges and heard == self._sent and exchanges[-1][1]["next"] > until - 1e-6

    def jam(self, start, end, notes=()):
        self.play(start, end, notes, frames=BLOCK)

    def jam_until_a_note_sounds(self):
        beat = 0
        while not self.sounding():
            self.block(beat, BLOCK)
            beat += BLOCK / BEAT
        return beat
