"""The server's end of the pipe to a port process."""

import asyncio
import json
import multiprocessing
from collections.abc import Callable
from contextlib import suppress
from itertools import count
from threading import Thread

from descant.errors import DescantError
from descant.protocol.handler import Event
from descant_bridge.ports import process

LOST = "the MIDI ports were closed"
_CLOSING_SECONDS = 5


class Link:
    def __init__(self, jack: bool, on_event: Callable[[Event], object]) -> None:
        """`on_event` gets what the process says unasked, and lastly a `closed` event."""
        self._on_event = on_event
        self._calls: dict[int, asyncio.Future[Event]] = {}
        self._numbers = count(1)
        self.closed = asyncio.Event()
        context = multiprocessing.get_context("spawn")
        self._pipe, theirs = context.Pipe()
        self._process = context.Process(target=process.main, args=(theirs, jack), daemon=True)
        self._process.start()
        theirs.close()
        Thread(target=self._read, args=[asyncio.get_running_loop()], daemon=True).start()

    def order(self, do: str, **arguments: object) -> int:
        """Without waiting for the answer."""
        call = next(self._numbers)
        self._write(json.dumps({"do": do, "call": call, **arguments}).encode())
        return call

    async def ask(self, do: str, **arguments: object) -> Event:
        if self.closed.is_set():
            raise DescantError(LOST)
        call = self.order(do, **arguments)
        self._calls[call] = asyncio.Future()
        try:
            answer = await self._calls[call]
        finally:
            del self._calls[call]
        if "error" in answer:
            raise DescantError(*answer["error"])
        return answer

    async def close(self) -> None:
        self._write(b"")
        try:
            await asyncio.wait_for(self.closed.wait(), _CLOSING_SECONDS)
        except TimeoutError:  # it hangs in a driver
            self._process.kill()
            await self.closed.wait()

    def _write(self, data: bytes) -> None:
        with suppress(OSError):  # the process has ended, and `_read` is about to say so
            self._pipe.send_bytes(data)

    def _read(self, loop: asyncio.AbstractEventLoop) -> None:
        with suppress(RuntimeError):  # the loop has closed
            with suppress(EOFError, OSError):
                while True:
                    loop.call_soon_threadsafe(self._receive, json.loads(self._pipe.recv_bytes()))
            self._process.join()
            loop.call_soon_threadsafe(self._end)

    def _receive(self, message: Event) -> None:
        if "event" in message:
            self._on_event(message)
        elif (waiting := self._calls.get(message.pop("call"))) and not waiting.done():
            waiting.set_result(message)

    def _end(self) -> None:
        self._pipe.close()
        self.closed.set()
        for call in self._calls:
            self._receive({"call": call, "error": [LOST]})
        self._on_event({"event": "closed"})
