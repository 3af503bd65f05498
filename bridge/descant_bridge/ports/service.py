"""The `ports.*` requests, for clients and for the terminal alike."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial
from itertools import count

from descant import values
from descant.errors import DescantError
from descant.music.clip import DEFAULT_METER, FASTEST_BPM, SLOWEST_BPM
from descant.protocol.clips import read_field
from descant.protocol.handler import Event
from descant_bridge import limits
from descant_bridge.client import Client, Message, Route
from descant_bridge.ports.link import LOST, Link
from descant_bridge.ports.phrases import read_phrase
from descant_bridge.turns import Seat

USUAL_BARS = 8  # to capture
read_bpm = values.number(SLOWEST_BPM, FASTEST_BPM, "BPM")
read_bars = values.whole(1, limits.CAPTURED_BARS, "bars")


class Ports:
    """There is one pair of ports, which all clients share. A phrase lives as long as the request that plays it."""

    def __init__(self, jack: bool = False) -> None:
        self.listeners: list[Callable[[Event], object]] = []  # of `transport`, `trigger`, `unplugged` and `closed`
        self._jack = jack
        self._link: Link | None = None
        self._opened_as: object = None
        self._starting = asyncio.Lock()  # one new process at a time
        self._phrases: dict[int, asyncio.Queue[Event]] = {}
        self._numbers = count(1)

    @property
    def routes(self) -> dict[str, Route]:
        def route(answer: Callable[[Message], Awaitable[Event]], *fields: str) -> Route:
            return Route(lambda _, message: answer(message), fields)

        return {
            "ports.list": route(lambda _: self.names()),
            "ports.open": route(self.open, "in", "out"),
            "ports.close": route(lambda _: self.close()),
            "ports.status": route(lambda _: self.link.ask("status")),
            "ports.clock": route(self.set_clock, "bpm", "meter"),
            "ports.capture": route(self.capture, "bars"),
            "ports.play": Route(self._play_for, ("clip", "midi", "loop", "at")),
            "ports.stop": route(lambda _: self.stop()),
        }

    @property
    def link(self) -> Link:
        if not self._link or self._link.closed.is_set():
            raise DescantError("no MIDI ports are open; send ports.open, or start descant serve with --ports")
        return self._link

    async def names(self) -> Event:
        """From a process of its own, because asking the system would hold up the notes."""
        async with self._starting:
            link = Link(self._jack, lambda _: None)
            try:
                return await link.ask("list")
            finally:
                await link.close()

    async def close(self) -> Event:
        if self._link:
            await self._link.close()
        return {}

    async def open(self, message: Message) -> Event:
        names = source, target = [read_field(message, side, values.text) for side in ("in", "out")]
        async with self._starting:
            if self._link and not self._link.closed.is_set() and names == self._opened_as:
                return await self._link.ask("status")  # opening them again would undo the DAW's connections
            link = Link(self._jack, lambda event: self._on_event(event) if self._link is link else None)
            try:
                status = await link.ask("open", source=source, target=target)
                await self.close()  # only now, so that a mistyped name leaves the old ports as they are
            except BaseException:
                await link.close()
                raise
            self._link, self._opened_as = link, names
            return status

    async def set_clock(self, message: Message) -> Event:
        bpm, meter = read_field(message, "bpm", read_bpm), read_field(message, "meter", values.meter)
        return await self.link.ask("clock", bpm=bpm, meter=meter or DEFAULT_METER)

    async def capture(self, message: Message) -> Event:
        return await self.link.ask("capture", bars=read_field(message, "bars", read_bars) or USUAL_BARS)

    async def stop(self) -> Event:
        return await self.link.ask("stop", number=None)

    async def play(self, message: Message, seat: Seat, tell: Callable[[Event], object]) -> Event:
        """Returns when the phrase has ended, and stops it if cancelled. `tell` gets `cued` and `launched` events."""
        phrase = await seat.run(partial(read_phrase, message, next(self._numbers)))
        link, news = self.link, asyncio.Queue[Event]()
        self._phrases[phrase.number] = news
        try:
            tell({"event": "cued", "rolling": (await link.ask("play", phrase=phrase))["rolling"]})
            while (event := await news.get())["event"] == "launched":
                tell({"event": "launched"})
            if event["event"] == "closed":
                raise DescantError(LOST)
            return {"how": event["how"]}
        finally:
            del self._phrases[phrase.number]
            link.order("stop", number=phrase.number)

    async def _play_for(self, client: Client, message: Message) -> Event:
        return await self.play(message, client.seat, lambda event: client.tell(event | {"id": message.get("id")}))

    def _on_event(self, event: Event) -> None:
        for number, news in self._phrases.items():
            if event["event"] == "closed" or event.get("phrase") == number:
                news.put_nowait(event)
        if event["event"] == "unplugged":
            self._opened_as = None  # so that the same names open the ports anew
        if "phrase" not in event:
            for listener in self.listeners:
                listener(event)
