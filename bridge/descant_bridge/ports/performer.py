"""Answers what was played: captures it, runs a task on it, and launches the new notes."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from descant.errors import DescantError
from descant.protocol.handler import Event, Handler
from descant_bridge.ports.service import Ports
from descant_bridge.turns import Seat

_OVER_THE_CAPTURE = ("accompany", "fill", "vary", "humanize")


class Order(NamedTuple):
    task: str
    options: Mapping[str, object]
    loop: bool
    listen: object  # how many bars to capture


class Performer:
    def __init__(self, handler: Handler, ports: Ports, seat: Seat) -> None:
        self._handler, self._ports, self._seat = handler, ports, seat

    async def perform(self, order: Order, tell: Callable[[Event], object]) -> None:
        """Returns when the phrase has ended. `tell` gets the task's `start` event, then `cued` and `launched`."""
        options = {**order.options, "only_new": True, "takes": 1}
        request, at = Event(type=order.task, options=options), None
        if order.task == "generate":
            status = await self._ports.link.ask("status")
            options |= {"bpm": status["bpm"], "meter": status["meter"], "loop": order.loop}
        else:
            captured = await self._ports.capture({"bars": order.listen})
            request["clip"] = captured["clip"]
            # A fill's bars are only some of the captured ones, so it has no place in their round.
            at = captured["at"] if order.task in _OVER_THE_CAPTURE and not options.get("range") else None

        events: dict[str, Event] = {}

        async def keep(event: Event) -> None:
            events[event["event"]] = event

        if (last := await self._seat.stream(self._handler.events(request), keep))["event"] == "error":
            raise DescantError(last["message"].removeprefix("options."))
        tell(start := events["start"])
        pairs = zip(start["tracks"], events["take"]["tracks"], strict=True)
        tracks = [{"channel": about["channel"], "notes": new["notes"]} for about, new in pairs]
        clip = {"tracks": tracks, "beats": start["end"] - start["start"]}
        await self._ports.play({"clip": clip, "loop": order.loop, "at": at}, self._seat, tell)
