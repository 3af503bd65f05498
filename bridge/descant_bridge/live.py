"""Answers a client's jam and its queries without standing in line, so long as it asks no more than a musician would."""

import time
from collections.abc import Mapping
from functools import partial
from typing import Any

from descant.protocol.handler import Event, Handler
from descant.protocol.live import LiveSession
from descant_bridge.allowance import Allowance
from descant_bridge.turns import Seat

_SHARE, _BURST_SECONDS = 0.5, 1.0  # of one core


class LiveLane:
    def __init__(self, handler: Handler, seat: Seat) -> None:
        self._session, self._seat = LiveSession(handler), seat
        self._seconds = Allowance(_SHARE, _BURST_SECONDS)

    async def answer(self, request: Mapping[str, Any]) -> Event:
        run = self._seat.run_at_once if self._seconds.left > 0 else self._seat.run
        event, seconds = await run(partial(self._timed, request))
        self._seconds.spend(seconds)
        return event

    def _timed(self, request: Mapping[str, Any]) -> tuple[Event, float]:
        start = time.thread_time()
        return self._session.answer(request), time.thread_time() - start
