"""Shares the model among clients, who each in turn get a spell on a thread beside the event loop."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from descant.protocol.handler import Event
from descant_bridge import limits

T = TypeVar("T")
_TURN_SECONDS = 0.03  # a turn ends with the first event after this
_PATIENCE_SECONDS = 0.1


class Line:
    """Threads that run at once fight over the GIL, so each waits for the one before it, unless that takes long."""

    def __init__(self) -> None:
        self.lock = asyncio.Lock()
        self.threads = ThreadPoolExecutor(limits.CLIENTS + 1)  # it starts a new one only when none is idle


class Seat:
    """A client's place in the line. It takes one turn at a time, so it has one share however much it asks for."""

    def __init__(self, line: Line) -> None:
        self._line, self._own = line, asyncio.Lock()
        self._latest: asyncio.Future[Any] | None = None

    async def run(self, work: Callable[[], T]) -> T:
        async with self._own:
            await self.settle()
            async with self._line.lock:
                self._latest = result = asyncio.get_running_loop().run_in_executor(self._line.threads, work)
                await asyncio.wait([result], timeout=_PATIENCE_SECONDS)
            return await asyncio.shield(result)

    async def settle(self) -> None:
        """A thread cannot be interrupted, so work that was cancelled may still be under way. This waits for it."""
        if self._latest and not self._latest.done():
            await asyncio.wait([self._latest])
        self._latest = None

    async def stream(self, events: Iterator[Event], send: Callable[[Event], Awaitable[object]]) -> Event:
        """Sends each of the handler's events as it is made, except the last, which it returns.

        It takes no further turn until `send` has caught up.
        """
        loop, made, wanted = asyncio.get_running_loop(), asyncio.Queue[Event | None](), True

        def work() -> Event | None:
            end = time.perf_counter() + _TURN_SECONDS
            while wanted and time.perf_counter() < end:
                if (event := next(events))["event"] in ("done", "error"):
                    return event
                loop.call_soon_threadsafe(made.put_nowait, event)
            return None

        while True:
            turn = asyncio.create_task(self.run(work))
            turn.add_done_callback(lambda _: made.put_nowait(None))
            try:
                while event := await made.get():
                    await send(event)
            except BaseException:
                wanted = False
                turn.cancel()
                raise
            if last := turn.result():
                return last
