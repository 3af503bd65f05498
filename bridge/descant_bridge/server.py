"""The websocket server: a shell over core's handler, with the bridge's own requests beside it."""

import asyncio
import errno
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from http import HTTPStatus

from websockets import Request, Response
from websockets.asyncio.server import ServerConnection, serve

from descant.errors import DescantError
from descant.protocol.clips import check_object
from descant.protocol.handler import TYPES, Event, Handler, check_version
from descant.protocol.live import is_live
from descant_bridge import limits
from descant_bridge.access import Access
from descant_bridge.client import Client, Message, Route
from descant_bridge.daws import Daws
from descant_bridge.library.service import LibraryService
from descant_bridge.library.store import Library
from descant_bridge.live import LiveLane
from descant_bridge.page import PageFiles, page_response
from descant_bridge.ports.service import Ports
from descant_bridge.turns import Line, Seat

DEFAULT_HOST, DEFAULT_PORT = "127.0.0.1", 7440


class Server(ABC):
    """Serves a page, and lets in the clients that `access` allows."""

    def __init__(self, page: PageFiles, access: Access) -> None:
        self._page, self._access = page, access
        self._line = Line()
        self._clients: set[Client] = set()
        self._changed, self._ending = asyncio.Event(), False

    @asynccontextmanager
    async def listening(self, host: str = DEFAULT_HOST, port: int = DEFAULT_PORT) -> AsyncIterator[int]:
        """Gives the port."""
        try:
            server = await serve(
                self._attend,
                host,
                port,
                process_request=self._screen,
                compression=None,
                max_size=2 * limits.MESSAGE_BYTES,  # up to here, a refusal leaves the connection open
                max_queue=4,
                ping_timeout=limits.SILENT_SECONDS,
                close_timeout=1,
            )
        except OSError as error:
            if error.errno == errno.EADDRINUSE:
                cause = f"port {port} is in use, perhaps by another Descant; choose one with --port (0 picks one)"
                raise DescantError(cause) from None
            raise DescantError(f"cannot listen on {host}, port {port}: {error.strerror or error}") from None
        async with server:
            yield next(iter(server.sockets)).getsockname()[1]

    async def run(self, idle_seconds: float | None = None) -> None:
        """Returns after `end`, or once no client has been connected for that long."""
        with suppress(TimeoutError):
            while not self._ending:
                self._changed.clear()
                await asyncio.wait_for(self._changed.wait(), None if self._clients else idle_seconds)

    def end(self) -> None:
        self._ending = True
        self._changed.set()

    def seat(self) -> Seat:
        return Seat(self._line)

    def _screen(self, connection: ServerConnection, request: Request) -> Response | None:
        socket = "Upgrade" in request.headers
        if refusal := self._access.refusal(request, connection.remote_address[0], socket):
            return connection.respond(HTTPStatus.FORBIDDEN, f"{refusal}\n")
        if not socket:
            return page_response(self._page, request.path) or connection.respond(HTTPStatus.NOT_FOUND, "Not found.\n")
        if len(self._clients) >= limits.CLIENTS:
            return connection.respond(HTTPStatus.SERVICE_UNAVAILABLE, f"The limit is {limits.CLIENTS} clients.\n")
        return None

    async def _attend(self, socket: ServerConnection) -> None:
        assert socket.request
        trusted = self._access.trusts(socket.request, socket.remote_address[0])
        client = Client(socket, self.seat(), self._answer, trusted)
        self._clients.add(client)
        self._changed.set()
        try:
            await self._listen(client)
        finally:
            await client.seat.settle()
            self._clients.remove(client)
            self._changed.set()

    async def _listen(self, client: Client) -> None:
        await client.listen(lambda *_: None)

    @abstractmethod
    async def _answer(self, client: Client, message: Message) -> Event:
        """What `done` holds beside the id."""


class Bridge(Server):
    def __init__(
        self, handler: Handler, page: PageFiles, access: Access, ports: Ports, library: Library | None = None
    ) -> None:
        super().__init__(page, access)
        self._handler, self._daws = handler, Daws()
        self._lanes: dict[Client, LiveLane] = {}
        self._routes = {"describe": Route(self._describe), **self._daws.routes, **ports.routes}
        if library:
            self._routes |= LibraryService(library, handler).routes

    async def _listen(self, client: Client) -> None:
        self._lanes[client] = LiveLane(self._handler, client.seat)
        try:
            await client.listen(self._daws.reply)
        finally:
            self._daws.forget(client)
            del self._lanes[client]

    async def _answer(self, client: Client, message: Message) -> Event:
        check_version(message)
        if is_live(message):
            return await self._lanes[client].answer(message)
        if isinstance(kind := message.get("type"), str) and kind in self._routes:
            answer, fields = self._routes[kind]
            if fields is not None:
                check_object(message, {"type", "id", "version", *fields})
            return await answer(client, message)
        if kind not in TYPES:
            raise DescantError(
                f"must be one of {', '.join(dict.fromkeys([*TYPES, 'jam.start', 'query', 'cancel', *self._routes]))}",
                "type",
            )
        return await client.stream(self._handler.events(message))

    async def _describe(self, _: Client, message: Message) -> Event:
        event = next(self._handler.events(message))
        return event | {"bridge": True, "daws": self._daws.names} if event["event"] == "done" else event
