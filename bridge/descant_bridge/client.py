"""One connection: reads its messages, holds it to the limits, and runs each request as a task that can be cancelled."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from websockets import ConnectionClosed
from websockets.asyncio.server import ServerConnection, broadcast

from descant.errors import DescantError
from descant.protocol.handler import Event, encode, error_event, id_of, parse_message
from descant.protocol.live import is_live
from descant_bridge import limits
from descant_bridge.allowance import Allowance
from descant_bridge.turns import LAST_EVENTS, Seat

Message = Mapping[str, Any]
Answer = Callable[["Client", Message], Awaitable[Event]]  # gives what `done` holds beside the id

_log = logging.getLogger(__name__)


class Route(NamedTuple):
    answer: Answer
    fields: Sequence[str] | None = None  # those that it takes; None leaves the checking to it


class Client:
    def __init__(self, socket: ServerConnection, seat: Seat, answer: Answer, trusted: bool = False) -> None:
        self.seat, self.trusted = seat, trusted  # with the musician's library
        self._running = asyncio.Semaphore(limits.RUNNING_REQUESTS)
        self._socket, self._answer = socket, answer
        self._requests: dict[asyncio.Task[None], tuple[object, int]] = {}  # each with its id and size
        self._allowance = Allowance(limits.MESSAGES_A_SECOND, limits.MESSAGES_AT_ONCE)

    async def listen(self, on_reply: Callable[["Client", Message], None]) -> None:
        """Until the connection ends, and its requests with it."""
        try:
            with suppress(ConnectionClosed):
                async for text in self._socket:
                    await self._receive(text, on_reply)
                    # Parsing holds the GIL, and a backlog would be read without ever giving the others a chance.
                    await asyncio.sleep(len(text) // 1_000_000 / limits.MEGABYTES_A_SECOND)
        finally:
            await _cancel(list(self._requests))

    async def send(self, event: Event) -> None:
        """Waits while the client is behind with its reading, which holds up its own requests alone."""
        try:
            async with asyncio.timeout(limits.SILENT_SECONDS):
                await self._socket.send(encode(event))
        except TimeoutError:
            self._socket.transport.abort()

    def tell(self, event: Event) -> None:
        """Sends without waiting. A client that has fallen hopelessly behind is dropped."""
        if self._socket.transport.get_write_buffer_size() > 2 * limits.MESSAGE_BYTES:
            self._socket.transport.abort()
        else:
            broadcast([self._socket], encode(event))

    async def stream(self, events: Iterator[Event]) -> Event:
        """Sends events as the model makes them, in its turns. The last is returned instead."""
        async with self._running:
            while (event := await self.seat.turn(events, self.tell))["event"] not in LAST_EVENTS:
                await self.send(event)  # so a client that falls behind gets no further turn
        return event

    async def _receive(self, text: str | bytes, on_reply: Callable[["Client", Message], None]) -> None:
        name = None
        try:
            if len(text) > limits.MESSAGE_BYTES:
                with suppress(DescantError):  # without its id, the client would wait for ever
                    name = id_of(parse_message(text))
                raise DescantError(limits.TOO_LARGE)
            message = parse_message(text)
            name = id_of(message)
            if message.get("type") == "cancel":
                await _cancel([task for task, (other, _) in self._requests.items() if other == name])
                await self.send({"event": "cancelled", "id": name})
            elif message.get("type") == "daw.reply":
                on_reply(self, message)
            elif is_live(message):  # one at a time, which keeps their order and needs no queue or rate limit
                await self.send(await self._outcome(name, message))
            else:
                self._admit(len(text))
                task = asyncio.create_task(self._serve(name, message))
                self._requests[task] = name, len(text)
                task.add_done_callback(self._requests.pop)
        except DescantError as error:
            await self.send(error_event(name, error))

    def _admit(self, size: int) -> None:
        if self._allowance.left < 1:
            raise DescantError(f"too many requests; the rate limit is {limits.MESSAGES_A_SECOND} a second")
        self._allowance.spend(1)
        if len(self._requests) >= limits.OPEN_REQUESTS:
            raise DescantError(f"the queue is full at its limit of {limits.OPEN_REQUESTS} requests; wait or cancel one")
        if size + sum(other for _, other in self._requests.values()) > limits.OPEN_BYTES:
            raise DescantError(f"the queue is full at its limit of {limits.OPEN_BYTES:,} bytes; wait or cancel one")

    async def _serve(self, name: str | int | None, message: Message) -> None:
        with suppress(ConnectionClosed):
            await self.send(await self._outcome(name, message))

    async def _outcome(self, name: str | int | None, message: Message) -> Event:
        try:
            return {"event": "done", "id": name, **await self._answer(self, message)}
        except DescantError as error:
            return error_event(name, error)
        except ConnectionClosed:
            raise
        except Exception as error:
            _log.exception("a request failed")
            return error_event(name, DescantError(f"a fault in Descant ({type(error).__name__}); please report it"))


async def _cancel(tasks: list[asyncio.Task[None]]) -> None:
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)
