"""As much of a websocket client (RFC 6455) as the bridge needs. Live has none, and nothing here may block."""

from __future__ import annotations

import base64
import os
import socket
import struct
from contextlib import suppress

_TEXT, _CLOSE, _PING, _PONG = 1, 8, 9, 10
_FINAL = _MASKED = 0x80
_LONG_LENGTHS = {126: 2, 127: 8}  # how many bytes of length follow each marker


class WebSocket:
    """`receive` and `flush` raise OSError once the connection is refused or lost."""

    def __init__(self, port: int) -> None:
        self._socket = socket.socket()
        self._socket.setblocking(False)
        self._socket.connect_ex(("127.0.0.1", port))
        self._open = False
        self._incoming, self._outgoing = bytearray(), bytearray()
        self._greeting = bytearray(
            f"GET / HTTP/1.1\r\nHost: 127.0.0.1:{port}\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
            f"Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: {base64.b64encode(os.urandom(16)).decode()}\r\n\r\n",
            "ascii",
        )

    def send(self, text: str) -> None:
        self._queue(_TEXT, text.encode())

    def flush(self) -> None:
        waiting = self._outgoing if self._open else self._greeting
        with suppress(BlockingIOError):
            while waiting:
                del waiting[: self._socket.send(waiting)]

    def receive(self) -> list[bytes]:
        """The messages that have arrived whole. The bridge never splits one into several frames."""
        with suppress(BlockingIOError):
            while True:
                data = self._socket.recv(1 << 16)
                if not data:
                    raise ConnectionError("the bridge has gone")
                self._incoming += data
        if not self._open and b"\r\n\r\n" in self._incoming:
            response, _, self._incoming = self._incoming.partition(b"\r\n\r\n")
            if not response.startswith(b"HTTP/1.1 101"):
                raise ConnectionError("what listens there is not the bridge")
            self._open = True

        messages = []
        for kind, payload in iter(self._next_frame, None):
            if kind == _CLOSE:
                raise ConnectionError("the bridge has closed the connection")
            if kind == _PING:
                self._queue(_PONG, payload)
            elif kind == _TEXT:
                messages.append(payload)
        return messages

    def close(self) -> None:
        self._socket.close()

    def _next_frame(self) -> tuple[int, bytes] | None:
        data = self._incoming
        if not self._open or len(data) < 2:
            return None
        start = 2 + _LONG_LENGTHS.get(data[1], 0)
        end = start + (int.from_bytes(data[2:start], "big") if start > 2 else data[1])
        if len(data) < end:
            return None
        frame = data[0] & 0x0F, bytes(data[start:end])
        del data[:end]
        return frame

    def _queue(self, kind: int, payload: bytes) -> None:
        size = len(payload)
        if size < 126:
            length = struct.pack(">B", _MASKED | size)
        else:
            length = (
                struct.pack(">BH", _MASKED | 126, size) if size < 1 << 16 else struct.pack(">BQ", _MASKED | 127, size)
            )
        # A mask of zeros leaves the payload as it is. Masks protect proxies, and loopback has none.
        self._outgoing += bytes([_FINAL | kind]) + length + bytes(4) + payload
