"""Shares the model among clients, who each in turn get a spell on a thread beside the event loop."""

import asyncio
import ctypes
import gc
import platform
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from descant.protocol.handler import Event
from descant_bridge import limits

T = TypeVar("T")
_SHARED_SECONDS, _LONE_SECONDS = 0.01, 0.25  # a turn ends with its first event after this long
_PATIENCE_SECONDS = 0.1
_M_ARENA_MAX = -8
LAST_EVENTS = ("done", "error")


def tune_process() -> None:
    """For serving. Call it once the model is loaded."""
    # NumPy lets go of the GIL at almost every call, and waits this long each time if another thread is parsing a file.
    sys.setswitchinterval(1e-4)
    gc.freeze()  # spares every later collection the walk through all that is loaded
    if platform.libc_ver()[0] == "glibc":
        # Otherwise each thread gets a heap of its own, and every heap holds on to the engines that were freed in it.
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)


class Line:
    """Threads that run at once fight over the GIL, so each waits for the one before it, unless that takes long."""

    def __init__(self) -> None:
        self.lock = asyncio.Lock()
        self.threads = ThreadPoolExecutor(2 * limits.CLIENTS + 1)  # it starts a new one only when none is idle
        self.length = 0  # turns that are waited for or under way


class Seat:
    """A client's place in the line. It takes one turn at a time, so it has one share however much it asks for."""

    def __init__(self, line: Line) -> None:
        self._line, self._own = line, asyncio.Lock()
        self._latest: asyncio.Future[Any] | None = None

    async def run(self, work: Callable[[], T]) -> T:
        self._line.length += 1
        try:
            async with self._own:
                await self.settle()
                async with self._line.lock:
                    self._latest = result = self.run_at_once(work)
                    # In processor time, or a busy computer would make every turn seem long.
                    end = time.process_time() + _PATIENCE_SECONDS
                    while not result.done() and time.process_time() < end:
                        await asyncio.wait([result], timeout=_PATIENCE_SECONDS / 2)
                return await asyncio.shield(result)
        finally:
            self._line.length -= 1

    def run_at_once(self, work: Callable[[], T]) -> asyncio.Future[T]:
        return asyncio.get_running_loop().run_in_executor(self._line.threads, work)

    async def settle(self) -> None:
        """A thread cannot be interrupted, so work that was cancelled may still be under way. This waits for it."""
        if self._latest and not self._latest.done():
            await asyncio.wait([self._latest])
        self._latest = None

    async def turn(self, events: Iterator[Event], tell: Callable[[Event], object]) -> Event:
        """Tells the handler's events as they are made, for one turn. The turn's last event is returned instead."""
        loop, wanted = asyncio.get_running_loop(), True

        def deliver(event: Event) -> None:
            if wanted:
                tell(event)

        def work() -> Event:
            start = time.perf_counter()
            while (event := next(events))["event"] not in LAST_EVENTS and wanted:
                if time.perf_counter() - start > (_SHARED_SECONDS if self._line.length > 1 else _LONE_SECONDS):
                    break
                loop.call_soon_threadsafe(deliver, event)
            return event

        try:
            last = await self.run(work)
            await asyncio.sleep(0)  # a quick thread's result can arrive ahead of the deliveries that it queued
            return last
        finally:
            wanted = False
