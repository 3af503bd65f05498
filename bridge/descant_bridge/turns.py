"""Shares the model among clients: each in turn gets one step of a request, on a thread beside the event loop."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")
_TURN_SECONDS = 0.02


class Seat:
    """A client's place in the line. It has one thread, so it has one share however much it asks for."""

    def __init__(self, line: asyncio.Lock) -> None:
        self._line, self._own = line, asyncio.Lock()
        self._thread = ThreadPoolExecutor(1)

    async def run(self, step: Callable[[], T]) -> T:
        """Steps that run at once fight over the GIL, so the others wait for this one, unless it is long."""
        async with self._own:
            async with self._line:
                result = asyncio.get_running_loop().run_in_executor(self._thread, step)
                await asyncio.wait([result], timeout=_TURN_SECONDS)
            return await result

    async def leave(self) -> None:
        """Returns once a step that was under way has ended."""
        try:
            await asyncio.get_running_loop().run_in_executor(self._thread, int)
        finally:
            self._thread.shutdown(wait=False)
