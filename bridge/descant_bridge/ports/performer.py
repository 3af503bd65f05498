"""Answers what was played: captures it, runs a task on it, and launches the result."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from descant.errors import DescantError
from descant.protocol.handler import Event, Handler
from descant_bridge.ports.service import Ports
from descant_bridge.turns import LAST_EVENTS, Seat


class Order(NamedTuple):
    task: str
    options: Mapping[str, object]
    loop: bool
    listen: int  # how many bars to capture


class Performer:
    def __init__(self, handler: Handler, ports: Ports, seat: Seat) -> None:
        self._handler, self._ports, self._seat = handler, ports, seat

    async def perform(self, order: Order, tell: Callable[[Event], object]) -> None:
        """Returns when the phrase has ended. `tell` gets the task's `start` event, then `cued` and `launched`."""
        options = {**order.options, "only_new": False, "takes": 1}
        captured: Event = {}
        if order.task == "generate":
            status = await self._ports.link.ask("status")
            options |= {"bpm": status["bpm"], "meter": status["meter"], "loop": order.loop}
        else:
            captured = await self._ports.capture({"bars": order.listen})
        request = {"type": order.task, "clip": captured.get("clip"), "options": options, "include": ["clip"]}
        start, take = await self._write(request)
        tell(start)

        if order.task in ("continue", "generate"):
            first, last, at = start["start"], start["end"], None
            notes = [track["notes"] for track in take["tracks"]]
        else:  # it lies over the captured bars, and the notes that a rewrite has kept are part of it
            first, *_, last = take["clip"]["bar_lines"]
            at = captured["at"] + first
            notes = [take["clip"]["tracks"][track["track"] - 1]["notes"] for track in take["tracks"]]
        tracks = [
            {"channel": track["channel"], "notes": [[max(onset - first, 0), *rest] for onset, *rest in played]}
            for track, played in zip(start["tracks"], notes, strict=True)
        ]
        phrase = {"clip": {"tracks": tracks, "beats": last - first}, "loop": order.loop, "at": at}
        await self._ports.play(phrase, self._seat, tell)

    async def _write(self, request: Event) -> tuple[Event, Event]:
        """The `start` and the `take`."""
        events, answer = self._handler.events(request), list[Event]()
        while not answer or answer[-1]["event"] not in LAST_EVENTS:
            answer.append(await self._seat.turn(events, answer.append))
        if answer[-1]["event"] == "error":
            raise DescantError(answer[-1]["message"].removeprefix("options."))
        return answer[0], answer[-2]
