"""Relays `daw.get` and `daw.put` from any client to a DAW script that has registered."""

import asyncio
from itertools import count

from descant import values
from descant.errors import DescantError
from descant.protocol.clips import read_field
from descant.protocol.handler import Event
from descant_bridge import limits
from descant_bridge.client import Client, Message, Route

_LONGEST_NAME = 80
_ENVELOPE = ("type", "id", "version", "event", "call", "daw")


class Daws:
    def __init__(self) -> None:
        self._names: dict[Client, str] = {}  # in the order they registered
        self._watchers: set[Client] = set()
        self._calls: dict[int, tuple[Client, asyncio.Future[Message]]] = {}
        self._numbers = count(1)

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(self._names.values()))

    @property
    def routes(self) -> dict[str, Route]:
        relayed = Route(self._relay)
        return {
            "daw.register": Route(self._register),
            "daw.watch": Route(self._watch),
            "daw.get": relayed,
            "daw.put": relayed,
        }

    async def _register(self, client: Client, message: Message) -> Event:
        name = message.get("name")
        if not isinstance(name, str) or not 0 < len(name.strip()) <= _LONGEST_NAME:
            raise DescantError(f"must be the DAW's name, in at most {_LONGEST_NAME} characters", "name")
        self._names.pop(client, None)
        self._names[client] = name.strip()
        self._announce()
        return {}

    async def _watch(self, client: Client, _: Message) -> Event:
        self._watchers.add(client)
        client.tell({"event": "daws", "daws": self.names})
        return {}

    async def _relay(self, _: Client, message: Message) -> Event:
        if message["type"] == "daw.put" and not isinstance(message.get("clip"), dict):
            raise DescantError("must be a JSON object that holds the tracks to put", "clip")
        daw, name = self._find(read_field(message, "daw", values.text))
        number, waiting = next(self._numbers), asyncio.Future[Message]()
        self._calls[number] = daw, waiting
        try:
            daw.tell({"event": message["type"], "call": number, **_contents(message)})
            reply = await asyncio.wait_for(waiting, limits.DAW_SECONDS)
        except TimeoutError:
            cause = f"{name} did not answer in {limits.DAW_SECONDS} seconds; close any open dialog in it and try again"
            raise DescantError(cause) from None
        finally:
            del self._calls[number]
        if reply.get("error"):
            raise DescantError(f"{name}: {reply['error']}")
        return {"daw": name, **_contents(reply)}

    def reply(self, client: Client, message: Message) -> None:
        """A late reply is dropped: its asker has been told, or has gone."""
        for number, (daw, waiting) in self._calls.items():
            if daw is client and number == message.get("call") and not waiting.done():
                waiting.set_result(message)

    def forget(self, client: Client) -> None:
        self._watchers.discard(client)
        if self._names.pop(client, None):
            self._announce()
        for number in self._calls:
            self.reply(client, {"call": number, "error": "the connection was lost; check that it is still running"})

    def _find(self, wanted: str | None) -> tuple[Client, str]:
        for client, name in reversed(self._names.items()):
            if not wanted or name.lower() == wanted.lower():
                return client, name
        if self._names:
            raise DescantError(f"must be a DAW that is connected: {', '.join(self.names)}", "daw")
        raise DescantError("no DAW is connected; run `descant install DAW`, and start the Descant script in the DAW")

    def _announce(self) -> None:
        for watcher in self._watchers:
            watcher.tell({"event": "daws", "daws": self.names})


def _contents(message: Message) -> Event:
    return {name: value for name, value in message.items() if name not in _ENVELOPE}
